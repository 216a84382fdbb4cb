//! The real binary, on loopback, through HTTP.

mod attempts;
mod connections;
mod control;
mod dialects;
mod events;
mod forward_auth;
mod input;
mod keys;
mod limits;
mod operations;
mod outages;
mod proxies;
mod races;
mod sessions;
mod settings;
mod support;
mod time;
mod values;
mod visits;
