//! The console, through plain HTTP and in Chromium.

mod actions;
mod journeys;
mod lists;
mod overview;
mod roles;
mod sign_in;
mod support;
mod values;
