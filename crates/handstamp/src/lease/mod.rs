//! Read leases: checks without the store, while kicks stay immediate.
//!
//! 1. A handle answers from memory only under a lease that is written in the account's record,
//!    and counts that lease on its own monotonic clock from before it asked.
//! 2. A write that could make a cached answer wrong returns only when every other holder has
//!    dropped the account or its lease has run out.
//! 3. Only "valid" comes from memory, and deadlines are still checked.
//! 4. A recall that overtakes its grant's reply cancels the grant.
//!
//! Safety rests on the record and on clocks' rates. Messages only make it fast.

mod cache;
mod recall;

pub(crate) use cache::{Cache, Claim, Lookup};
pub(crate) use recall::Recalls;
