//! For operators' tools, such as the `handstamp` program's doctor and console. Handling
//! requests needs none of it.
//!
//! ```
//! # #[tokio::main] async fn main() -> handstamp::Result<()> {
//! # let sessions = handstamp::Sessions::open("shop", "memory:").await?;
//! for primary in sessions.inspect().store().await?.primaries {
//!     println!("{} has evicted {} keys", primary.address, primary.evictions);
//! }
//! # Ok(()) }
//! ```

pub use crate::account::status::{Census, SettingsInUse};
use crate::error::Result;
pub use crate::sessions::{AccountPage, Inspector, StoreSample};
use crate::sessions::{Builder, Sessions};
pub use crate::store::{PrimaryReport, StoreReport, Topology};
use crate::token::Token;
use crate::web::Web;
// The hidden items serve the `handstamp` program, and may change in any release.
#[doc(hidden)]
pub use crate::{limits::USERS_PER_KICK, web::visit::is_ambiguous};

/// Opens a store without becoming one of the app's instances: the handle does not note its
/// [settings](Inspector::settings_in_use), and a `file:` store must exist already. It waits for
/// the store as [`Builder::open`] does, but one that stays silent is no error.
pub async fn open(builder: Builder) -> Result<Sessions> {
    builder.open_to_inspect().await
}

/// The values of the session cookie in one `Cookie` header: `None` for each that is not a token.
#[doc(hidden)]
pub fn tokens_in(web: &Web, header: &[u8]) -> Vec<Option<Token>> {
    web.cookie_values(header).map(Token::parse).collect()
}

/// Fails, with the reason, if `id` cannot be a user id.
#[doc(hidden)]
pub fn validate_user_id(id: &str) -> Result<()> {
    crate::limits::user_id(id)
}
