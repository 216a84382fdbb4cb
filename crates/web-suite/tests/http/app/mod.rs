//! The application under test, once for each framework.
//!
//! | Path | Takes | Answers |
//! |---|---|---|
//! | `/open` | nothing | `open` |
//! | `/me`, `/nested/me` | `User` | the user's id |
//! | `/maybe` | the framework's safe optional user | the id, or `nobody` |
//! | `/option` | `Option<User>` | the same |
//! | `/passive`, `/recent` | `Passive`, `Recent<2>` | the id |
//! | `/outside` | `User`, with no middleware | |
//! | `/broken` | as below, under a middleware that then fails | 500 |
//! | any other | `Session` | what the test's [script] gives |

pub mod on_actix;
pub mod on_axum;
pub mod script;

use handstamp::User;

/// What the script's handler says of its own response.
const CACHEABLE: [(&str, &str); 2] = [("cache-control", "public, max-age=60"), ("vary", "Accept")];

fn name(user: Option<&User>) -> String {
    user.map_or("nobody", User::id).to_owned()
}
