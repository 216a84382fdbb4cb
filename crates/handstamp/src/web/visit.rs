//! One request's session, from the headers that came in to those that go out.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use futures_util::future::try_join_all;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::{Request, Session, User, Web};
use crate::account::info::Issued;
use crate::account::rotate::{self, Rotation};
use crate::error::{Error, Result};
use crate::reason::{NoSession, Reason};
use crate::sessions::Sessions;
use crate::time::millis;
use crate::token::Token;

/// Bounds the store calls of one request.
const MAX_TOKENS: usize = 8;

/// Whether none of a request's session cookies counts, given how many different `tokens` they hold
/// and the `users` of the live ones. A sibling host may have planted one, so two users are too
/// many, and so are more tokens than are read.
pub fn is_ambiguous<'a>(tokens: usize, users: impl IntoIterator<Item = &'a str>) -> bool {
    let mut users = users.into_iter();
    tokens > MAX_TOKENS || users.next().is_some_and(|first| users.any(|other| other != first))
}

/// One request's session state, shared by its extractors. Cheap to clone.
#[derive(Clone)]
pub struct Visit(pub(super) Arc<Inner>);

pub(super) struct Inner {
    pub(super) web: Web,
    pub(super) tokens: SmallVec<[Token; 1]>,
    /// Why there is no session, if that is plain without asking the store.
    hopeless: Option<Reason>,
    pub(super) by_bearer: bool,
    pub(super) cross_site: bool,
    state: Mutex<State>,
    /// Parallel writes of one handler must not each start a guest.
    pub(super) writing: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    /// The session, and whether finding it counted as activity.
    found: Option<(Result<Issued, NoSession>, bool)>,
    headers: ResponseHeaders,
}

/// What an adapter must add to the response.
#[derive(Default)]
#[non_exhaustive]
pub struct ResponseHeaders {
    /// Append it as `Set-Cookie`.
    pub set_cookie: Option<String>,
    /// Replace `Cache-Control` with `no-store`.
    pub no_store: bool,
    /// Append `Vary: Cookie`.
    pub vary_cookie: bool,
}

impl Visit {
    pub(super) fn new(web: Web, request: &Request<'_>) -> Self {
        let alone = request.issued.or(request.bearer);
        let cookies = request.cookies.iter().filter(|_| alone.is_none());
        let values = cookies.flat_map(|header| web.0.cookie.values(header)).chain(alone);
        let (mut tokens, mut hopeless) = (SmallVec::new(), Some(Reason::Missing));
        for value in values {
            match Token::parse(value) {
                Some(token) if tokens.contains(&token) => {}
                // An unread cookie could be another user's, so none of them counts.
                Some(_) if is_ambiguous(tokens.len() + 1, []) => {
                    hopeless = Some(Reason::Unknown);
                    break;
                }
                Some(token) => {
                    tokens.push(token);
                    hopeless = None;
                }
                None => hopeless = hopeless.and(Some(Reason::Unknown)),
            }
        }
        let by_bearer = request.bearer.is_some();
        let cross_site = !by_bearer && web.0.cross_site.refuses(request);
        let (state, writing) = Default::default();
        Self(Arc::new(Inner { web, tokens, hopeless, by_bearer, cross_site, state, writing }))
    }

    /// The settings that the visit runs under.
    pub fn web(&self) -> &Web {
        &self.0.web
    }

    /// The logged-in user, or [`Error::NoSession`]. Counts as activity unless `passive`.
    pub async fn user(&self, passive: bool) -> Result<User> {
        let Issued { token, session } = self.load(!passive).await??;
        if session.user_id().is_none() {
            return Err(Reason::Guest.into());
        }
        Ok(User::new(self.clone(), token, session))
    }

    /// Like [`user`](Self::user), with `None` for no session. A store fault stays an error.
    pub async fn optional_user(&self, passive: bool) -> Result<Option<User>> {
        match self.user(passive).await {
            Err(Error::NoSession(_)) => Ok(None),
            user => user.map(Some),
        }
    }

    /// The session, which need not exist yet. `peer` is the address at the other end of the
    /// connection.
    pub fn session(
        &self,
        request: &Request<'_>,
        peer: Option<IpAddr>,
    ) -> impl Future<Output = Result<Session>> + Send + use<> {
        let ip = request.client(peer, self.web().settings().trusted_proxies);
        let user_agent =
            request.user_agent.map(|agent| String::from_utf8_lossy(agent).into_owned());
        let visit = self.clone();
        async move {
            let _ = visit.load(true).await?;
            Ok(Session::new(visit, ip.map(|ip| ip.to_canonical()), user_agent))
        }
    }

    /// What to add to the response. Call it once, when the handler is done.
    pub fn headers(&self) -> ResponseHeaders {
        std::mem::take(&mut self.0.state.lock().headers)
    }

    pub(super) fn sessions(&self) -> &Sessions {
        self.web().sessions()
    }

    pub(super) fn current(&self) -> Result<Issued, NoSession> {
        let state = self.0.state.lock();
        state.found.as_ref().map_or(Err(Reason::Missing.into()), |(found, _)| found.clone())
    }

    pub(super) fn set_current(&self, current: Result<Issued, NoSession>) {
        self.0.state.lock().found = Some((current, true));
    }

    /// A client that sent a bearer token gets no cookie, and finds its new token in the body.
    pub(super) fn set_cookie(&self, cookie: String) {
        let headers = &mut self.0.state.lock().headers;
        headers.set_cookie = Some(cookie).filter(|_| !self.0.by_bearer);
        headers.no_store = true;
    }

    pub(super) fn issue(&self, issued: Issued) {
        self.set_cookie(self.web().set_cookie(&issued));
        self.set_current(Ok(issued));
    }

    async fn load(&self, active: bool) -> Result<Result<Issued, NoSession>> {
        {
            let mut state = self.0.state.lock();
            state.headers.vary_cookie = true;
            if let Some((found, _)) =
                state.found.as_ref().filter(|(_, was_active)| *was_active || !active)
            {
                return Ok(found.clone());
            }
        }
        if self.0.cross_site && !self.0.tokens.is_empty() {
            return Err(Error::CrossSite);
        }
        let mut found = match (self.0.hopeless, self.0.tokens.as_slice()) {
            (Some(reason), _) => Err(reason.into()),
            (None, [token]) => self.check(token, active).await?,
            (None, _) => Box::pin(self.choose(active)).await?,
        };
        if let (Ok(issued), Some(every), true) =
            (&mut found, self.web().settings().rotate_every, active)
        {
            Box::pin(self.rotate_if_due(issued, millis(every))).await;
        }
        self.0.state.lock().found = Some((found.clone(), active));
        Ok(found)
    }

    async fn check(&self, token: &Token, active: bool) -> Result<Result<Issued, NoSession>> {
        let checked = self.sessions().check_as(token, active).await?;
        Ok(checked.map(|session| Issued { token: token.clone(), session }))
    }

    /// Browsers send several cookies of one name when they differ in Domain or Path, in an order
    /// that says nothing, and a sibling host may have planted one.
    async fn choose(&self, active: bool) -> Result<Result<Issued, NoSession>> {
        let all = try_join_all(self.0.tokens.iter().map(|token| self.check(token, false))).await?;
        let users = all.iter().flatten().filter_map(|issued| issued.session.user_id());
        if is_ambiguous(all.len(), users) {
            return Ok(Err(Reason::Unknown.into()));
        }
        // A user beats a guest and the newer beats the older; failing those, the latest ending.
        let best = all.into_iter().max_by_key(|found| match found {
            Ok(Issued { session, .. }) => {
                (true, session.user_id().is_some(), Some(session.created_at()))
            }
            Err(none) => (false, false, none.at),
        });
        match best.unwrap_or(Err(Reason::Unknown.into())) {
            Ok(issued) if active => self.check(&issued.token, true).await,
            best => Ok(best),
        }
    }

    /// A failure is let pass: the old token still works, and the next request tries again.
    async fn rotate_if_due(&self, current: &mut Issued, every: i64) {
        let session = &current.session;
        if self.0.by_bearer || !rotate::is_due(&session.stored.head, every, session.as_of) {
            return;
        }
        let grace = millis(self.web().settings().rotation_grace);
        let rotated =
            self.sessions().rotate_as(&current.token, Rotation::Periodic { every, grace }).await;
        // The handler goes on with the old token: only the client's use may start the grace.
        if let Some(issued) = rotated.ok().filter(|issued| issued.token != current.token) {
            self.set_cookie(self.web().set_cookie(&issued));
            current.session = issued.session;
        }
    }
}

impl fmt::Debug for Visit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Visit").finish_non_exhaustive()
    }
}

/// Leaves out the cookie, which holds the token.
impl fmt::Debug for ResponseHeaders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseHeaders").finish_non_exhaustive()
    }
}
