//! The shop as it is built, in real Chromium and over plain HTTP.

mod browsers;
mod cookies;
mod login;
mod site;
