//! Login sessions shared by every instance of an application, on Redis.
//!
//! The application checks passwords. handstamp does all that follows: sliding and fixed expiry,
//! data, a list of devices, kicks, limits, bans, cookies, and the reason for every ending.
//!
//! # With axum
//!
//! ```no_run
//! use axum::{Router, routing::{get, post}};
//! use handstamp::{Login, Session, SessionLayer, Sessions, User};
//!
//! async fn login(session: Session) -> handstamp::Result<()> {
//!     // Check the password first.
//!     session.login(Login::new(42).device("web")).await?;
//!     Ok(())
//! }
//!
//! // Anyone else gets 401 with the reason.
//! async fn profile(user: User) -> String {
//!     user.id().to_string()
//! }
//!
//! #[tokio::main]
//! async fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let sessions = Sessions::open("shop", "redis://127.0.0.1").await?; // or "memory:"
//!     let app = Router::new()
//!         .route("/login", post(login))
//!         .route("/profile", get(profile))
//!         .layer(SessionLayer::new(sessions.clone()));
//!     axum::serve(tokio::net::TcpListener::bind("127.0.0.1:3000").await?, app).await?;
//!     Ok(())
//! }
//! ```
//!
//! | To | Use |
//! |---|---|
//! | log in and out, keep data | [`Session`], [`Login`], [`Change`] |
//! | require a user | [`User`], `Option<User>`, [`Passive`], [`Recent`] |
//! | list, kick and ban | [`Sessions::user`], [`Sessions::kick_users`] |
//! | set timeouts and limits | [`Settings`] |
//! | set cookie attributes, shape the 401 | [`Web`], [`WebSettings`] |
//! | slow down password guessing | [`Attempt`] |
//! | hear of logins and endings | [`Builder::on_event`], [`Sessions::events`], [`Sessions::start_sweeper`] |
//! | close a socket when its session ends | [`User::ended`] |
//! | work with tokens and no HTTP | [`Sessions`] |
//! | serve another web framework | [`web`] |
//! | count who is online, walk all accounts, look at Redis | [`inspect`] |
//!
//! # Promises
//!
//! 1. **Ended is final, everywhere.** Once a logout, kick, ban or replacing login has returned, no
//!    check that starts afterwards accepts that token on any instance.
//! 2. **Every live session can be listed and kicked.**
//! 3. **Limits hold under races.**
//! 4. **No lost update.** An acknowledged write takes effect exactly once; one that failed as
//!    [`Error::Unavailable`], at most once.
//! 5. **"Cannot tell" is not "logged out".** A store fault is a 503, and the cookie stays.
//! 6. **The client can be told why** its session ended: see [`Reason`].
//! 7. **A dump of the store or of the logs holds no usable token.**
//!
//! They reach as far as Redis keeps what it acknowledged.
//!
//! # Features
//!
//! All are on by default: `axum` (the tower layer and the extractors), `redis`, and `embedded`
//! (the `file:` and `memory:` stores). The library needs a tokio runtime.

#![warn(missing_docs)]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]
// What only one store uses is dead without it.
#![cfg_attr(not(all(feature = "redis", feature = "embedded")), allow(dead_code, unused))]

mod account;
#[cfg(feature = "axum")]
mod axum;
pub mod duration;
mod error;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
pub mod inspect;
mod lease;
mod limits;
mod reason;
mod registry;
mod sessions;
mod settings;
mod store;
mod telemetry;
mod text;
mod time;
mod token;
#[cfg(feature = "axum")]
mod tower;
pub mod web;

pub use jiff::Timestamp;

pub use self::account::data::Change;
pub use self::account::event::{Event, EventKind};
pub use self::account::info::{Issued, SessionInfo};
pub use self::account::kick::Kick;
pub use self::account::login::Login;
pub use self::account::overview::{AccountInfo, EndedSession};
pub use self::duration::IdleTimeout;
pub use self::error::{Error, Result, StoreError};
pub use self::reason::{Ban, NoSession, Reason};
pub use self::sessions::{Attempt, Builder, Kicked, Sessions, Sweeper, UserSessions};
pub use self::settings::{Limit, Overflow, Settings, Tls};
pub use self::store::EventPage;
pub use self::token::Token;
#[cfg(feature = "axum")]
pub use self::tower::{SessionFuture, SessionLayer, SessionService};
#[doc(no_inline)]
pub use self::web::{CookieSettings, Passive, Recent, SameSite, Session, User, Web, WebSettings};
