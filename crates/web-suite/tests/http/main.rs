//! The middleware over real sockets. Each test runs on axum and on actix-web, against two instances
//! on a Redis of its own. A failure's thread name says which framework it was.

mod app;
mod harness;

mod bearer;
mod client_address;
mod cookie_settings;
mod cookies_in;
mod cookies_out;
mod cross_site;
mod denial;
mod logins;
mod outage;
mod rotation;
mod sockets;
mod time;
mod values;
mod writes;
