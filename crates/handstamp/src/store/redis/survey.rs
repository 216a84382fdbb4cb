//! A bounded look at the keys: whose they are, and which of ours never expire.

use futures_util::future::try_join_all;
use redis::Value;
use tokio::time::Instant;

use super::Redis;
use super::fault::{Fault, is_denial, reply};
use super::names::{ANY_ACCOUNT, app_of};
use super::node::Link;
use super::scan::STEP;
use crate::store::{Key, Survey};
use crate::text::AccountId;

/// On each primary.
const MAX_STEPS: usize = 40;
/// What `PTTL` says of a key that never expires.
const NO_EXPIRY: i64 = -1;

impl Redis {
    /// `SCAN` goes in the order of the keys' hashes, so its first steps are a fair sample.
    pub(super) async fn survey_keys(&self, max: usize, deadline: Instant) -> Result<Survey, Fault> {
        let links = self.layout.links(deadline).await?;
        let share = max.div_ceil(links.len().max(1));
        let parts = links.iter().map(|(_, link)| self.survey_primary(link, share, deadline));
        let mut survey = Survey { is_whole: true, ..Survey::default() };
        for part in try_join_all(parts).await? {
            survey.accounts.extend(part.accounts);
            survey.other_apps.extend(part.other_apps);
            survey.is_whole &= part.is_whole;
        }
        survey.accounts.sort_unstable();
        survey.accounts.dedup();
        survey.lasting = self.lasting(&survey.accounts).await?;
        Ok(survey)
    }

    async fn survey_primary(
        &self,
        link: &Link,
        max: usize,
        deadline: Instant,
    ) -> Result<Survey, Fault> {
        let (mut survey, mut position) = (Survey::default(), 0);
        for _ in 0..MAX_STEPS {
            let (began, mut command) = (Instant::now(), redis::cmd("SCAN"));
            command.arg(position).arg("MATCH").arg(ANY_ACCOUNT).arg("COUNT").arg(STEP);
            let (next, keys): (u64, Vec<Vec<u8>>) = link.ask(&command, deadline).await?;
            for key in keys {
                match self.names.account(&key) {
                    Some(account) => survey.accounts.push(account),
                    None => survey.other_apps.extend(app_of(&key).map(str::to_owned)),
                }
            }
            (position, survey.is_whole) = (next, next == 0);
            let is_late = Instant::now() + 4 * began.elapsed() > deadline;
            if survey.is_whole || survey.accounts.len() >= max || is_late {
                break;
            }
        }
        Ok(survey)
    }

    async fn lasting(&self, accounts: &[AccountId]) -> Result<Option<Vec<AccountId>>, Fault> {
        let mut lasting = Vec::new();
        for batch in accounts.chunks(STEP) {
            let deadline = Instant::now() + self.layout.around.dialer.patience;
            let asked = batch.iter().map(async |account| {
                let key = self.names.key(Key::Account(*account));
                self.layout.query(&key, redis::cmd("PTTL").arg(&key), deadline).await
            });
            for (account, answer) in batch.iter().zip(try_join_all(asked).await?) {
                if matches!(&answer, Value::ServerError(error) if is_denial(error)) {
                    return Ok(None);
                }
                lasting.extend((reply::<i64>(answer)? == NO_EXPIRY).then_some(*account));
            }
        }
        Ok(Some(lasting))
    }
}
