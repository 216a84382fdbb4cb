//! [handstamp]'s login sessions for actix-web: a middleware and the extractors.
//!
//! ```
//! use actix_web::{App, test, web};
//! use handstamp::{Login, Sessions};
//! use handstamp_actix::{Result, Session, SessionMiddleware, User};
//!
//! async fn login(session: Session) -> Result<&'static str> {
//!     // Check the password first.
//!     session.login(Login::new(42).device("web")).await?;
//!     Ok("welcome")
//! }
//!
//! // Anyone else gets 401 with the reason.
//! async fn profile(user: User) -> String {
//!     user.id().to_string()
//! }
//!
//! # actix_web::rt::System::new().block_on(async {
//! // Open the sessions once, outside `HttpServer::new`, and clone them into it.
//! let sessions = Sessions::open("shop", "memory:").await.unwrap(); // or "redis://127.0.0.1"
//! let app = App::new()
//!     .wrap(SessionMiddleware::new(sessions.clone()))
//!     .route("/login", web::post().to(login))
//!     .route("/profile", web::get().to(profile));
//!
//! let app = test::init_service(app).await;
//! let login = test::TestRequest::post().uri("/login").send_request(&app).await;
//! let cookie = login.headers().get("set-cookie").unwrap().to_str().unwrap();
//! let cookie = ("cookie", cookie.split(';').next().unwrap());
//! let profile = test::TestRequest::get().uri("/profile").insert_header(cookie);
//! assert_eq!(test::read_body(profile.send_request(&app).await).await, "42");
//! # });
//! ```
//!
//! | To | Use |
//! |---|---|
//! | log in and out, keep data | [`Session`] |
//! | require a user | [`User`], [`Passive`], [`Recent`] |
//! | let visitors in too | [`MaybeUser`] |
//! | use `?` in a handler | [`Result`] |
//!
//! Each extractor dereferences to handstamp's type of that name, which has the methods. Settings,
//! kicks, bans and events are in [handstamp] itself.

#![warn(missing_docs)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod error;
mod extract;
mod middleware;

pub use self::error::{Error, Result};
pub use self::extract::{MaybeUser, Passive, Recent, Session, User};
pub use self::middleware::SessionMiddleware;
