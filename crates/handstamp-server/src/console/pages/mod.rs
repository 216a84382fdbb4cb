//! One module for each page, beside the template of the same name.

pub mod actions;
pub mod bans;
mod confirm;
pub mod events;
pub mod everyone;
pub mod explain;
mod listing;
mod outcome;
pub mod overview;
pub mod selection;
pub mod sessions;
pub mod sign_in;
pub mod user;
