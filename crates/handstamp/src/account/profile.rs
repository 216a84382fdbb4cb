//! The profile, stored once for all of a user's sessions.

use serde_json::value::RawValue;

use super::edit::Account;
use super::fields::Fields;
use super::plan::{Context, Decision};
use crate::error::Result;

/// Gives how many sessions show the new profile. With none, nothing is stored.
pub(crate) fn set_profile(
    fields: Fields,
    profile: &RawValue,
    cx: &Context,
) -> Result<Decision<usize>> {
    let Some(mut account) = Account::open(&fields, cx)? else {
        return Ok(Decision::ReadAllHeads);
    };
    let sessions = account.live.len();
    if sessions == 0 {
        return Ok(Decision::Done(0));
    }
    account.plan.grows = account.profile.is_none_or(|old| old.get().len() < profile.get().len());
    account.set_profile(profile);
    Ok(Decision::Commit(account.finish(), sessions))
}
