//! The real binary, on loopback, through HTTP.

mod alerts;
mod attempts;
mod cli;
mod connections;
mod console;
mod control;
mod dialects;
mod doctor;
mod events;
mod forward_auth;
mod input;
mod keys;
mod limits;
mod manual;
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
