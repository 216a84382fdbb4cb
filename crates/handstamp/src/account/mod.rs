//! The rules, as pure functions: `(fields that were read, command, context) -> decision`.
//!
//! Nothing here does I/O, reads a clock or draws a random number. What keeps concurrent commits
//! right is which fields a plan guards:
//!
//! - Login, rotation, endings, bans and profiles guard and change the `account` field.
//! - A renewal or a data write guards only its own head, so neither can starve a kick.
//! - Ending a session as expired guards its head too, since a renewal may be on its way.

pub(crate) mod attempts;
pub(crate) mod ban;
pub(crate) mod check;
pub(crate) mod data;
mod edit;
pub(crate) mod event;
mod fields;
pub(crate) mod info;
mod key_list;
pub(crate) mod kick;
pub(crate) mod login;
pub(crate) mod logout;
pub(crate) mod overview;
mod plan;
pub(crate) mod profile;
mod record;
pub(crate) mod renew;
pub(crate) mod rotate;
pub(crate) mod status;
#[cfg(test)]
mod tests;
pub(crate) mod trial;

pub(crate) use fields::{Field, Fields};
pub(crate) use plan::{Context, Decision, Expiry, Plan};
