//! Each call of a history, made on the library's public API.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::FutureExt;
use handstamp::{
    Change, Error, Event, Issued, Limit, Login, Reason, Result, SessionInfo, Sessions, Settings,
    Token,
};
use parking_lot::Mutex;

use crate::clock::{MILLISECOND, duration};
use crate::history::{Call, DEADLINE, Data, Outcome, Ticket, User, limit_of};
use crate::wire::{Credential, Request};

pub(crate) const APP: &str = "faultrun";
pub(super) const COUNT: &str = "count";

pub(super) type Answer = (Outcome, Option<Credential>);

pub(super) struct App {
    pub sessions: Sessions,
    /// What the logins under way have replaced, by the name that each acts as.
    replaced: Arc<Mutex<HashMap<String, Vec<u64>>>>,
    logins: AtomicU64,
}

impl App {
    pub async fn open(store: &str) -> Result<Self> {
        let replaced = Arc::<Mutex<HashMap<String, Vec<u64>>>>::default();
        let heard = replaced.clone();
        let listener = move |event: &Event| {
            if let (Some(Reason::Replaced), Some(id)) = (event.reason, &event.session_id) {
                heard.lock().entry(event.by.clone()).or_default().push(fingerprint(id));
            }
        };
        let settings =
            Settings { leases: true, store_deadline: duration(DEADLINE), ..Settings::default() };
        let builder = Sessions::builder(APP, store).settings(settings).on_event(listener);
        let sessions = builder.open_without_waiting().await?;
        while let Err(Error::Unavailable(_)) = sessions.ready().await {
            tokio::time::sleep(duration(50 * MILLISECOND)).await;
        }
        Ok(Self { sessions, replaced, logins: AtomicU64::new(0) })
    }

    pub async fn call(&self, request: &Request) -> Result<Answer> {
        let (sessions, user) = (&self.sessions, self.sessions.user(request.user)?);
        let outcome = match request.call {
            Call::Login => return self.login(request.user, limit_of(request.user)).await,
            Call::Rotate(_) => {
                return Ok(issued(&sessions.rotate(&token(request)?).await?, vec![]));
            }
            Call::Check(_) => self.check(&token(request)?).await?,
            Call::Write(_, key) => {
                let change = Change::new().set(key.to_string(), &1)?.increment(COUNT, 1);
                valid(&sessions.write(&token(request)?, change).await?, false)?
            }
            Call::List => Outcome::Listed(
                user.sessions().await?.iter().map(|s| fingerprint(s.id())).collect(),
            ),
            Call::Logout(_) => done(sessions.logout(&token(request)?).await?),
            Call::KickSession(_) => done(user.kick_session(&held(request)?.session_id).await?),
            Call::KickAll => done(user.kick().await?),
            Call::Ban => done(user.ban(None, None).await?),
            Call::Unban => done(user.unban().await?),
        };
        Ok((outcome, None))
    }

    pub async fn login(&self, user: User, limit: Limit) -> Result<Answer> {
        let name = self.logins.fetch_add(1, Ordering::Relaxed).to_string();
        let login = self.sessions.acting_as(&name).login(Login::new(user).limit(limit)).await;
        let replaced = self.replaced.lock().remove(&name).unwrap_or_default();
        Ok(issued(&login?, replaced))
    }

    async fn check(&self, token: &Token) -> Result<Outcome> {
        let mut check = pin!(self.sessions.check(token));
        // On one thread, an answer that needs no wait cannot have come from Redis.
        match check.as_mut().now_or_never() {
            Some(checked) => valid(&checked??, true),
            None => valid(&check.await??, false),
        }
    }
}

pub(super) fn failure(error: Error) -> Outcome {
    match error {
        Error::NoSession(none) => Outcome::NoSession(none.reason),
        Error::Banned(_) => Outcome::Banned,
        Error::LimitReached { .. } => Outcome::LimitReached,
        Error::Unavailable(_) => Outcome::Unavailable,
        Error::Unconfirmed => Outcome::Unconfirmed,
        other => Outcome::Unexpected(other.to_string()),
    }
}

pub(super) fn token(request: &Request) -> Result<Token> {
    Token::parse(&held(request)?.token).ok_or(Error::Invalid("not a token".into()))
}

fn held(request: &Request) -> Result<&Credential> {
    request.credential.as_ref().ok_or(Error::Invalid("the call needs a credential".into()))
}

fn issued(issued: &Issued, replaced: Vec<u64>) -> Answer {
    let (token, session_id) = (issued.token.reveal(), issued.session.id().to_owned());
    let ticket = Ticket { session: fingerprint(&session_id), token: fingerprint(&token) };
    (Outcome::Issued { ticket, replaced }, Some(Credential { token, session_id }))
}

fn valid(session: &SessionInfo, from_memory: bool) -> Result<Outcome> {
    let json = session.data_json().map_or("{}", |data| data.get());
    let mut entries: BTreeMap<&str, usize> = serde_json::from_str(json)?;
    let count = entries.remove(COUNT).unwrap_or(0);
    let mut keys: Vec<u32> =
        entries.into_keys().map(serde_json::from_str).collect::<Result<_, _>>()?;
    keys.sort_unstable();
    Ok(Outcome::Valid { data: Data { count, keys }, from_memory })
}

fn done<T>(_: T) -> Outcome {
    Outcome::Done
}

fn fingerprint(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
