//! One user: their sessions, why recent ones ended, and any ban.

use askama::Template;
use futures_util::future::try_join_all;
use handstamp::{EndedSession, NoSession, SessionInfo, Timestamp, UserSessions};
use http::HeaderMap;
use serde::Deserialize;

use super::outcome::Outcome;
use crate::api::caller::AnyRole;
use crate::console::access::Operator;
use crate::console::input::Query;
use crate::console::page::{Frame, Page, render};
use crate::console::show::{self, Moment, Session, User};
use crate::words;

/// Other sessions link to their data, since an account may hold megabytes.
const SESSIONS_WITH_DATA: usize = 10;
const INLINE_DATA_BYTES: usize = 16 * 1024;

#[derive(Deserialize)]
pub struct Fields {
    id: String,
    /// Shows this session alone, with its data whatever the size.
    session: Option<String>,
}

#[derive(Template)]
#[template(path = "find.html")]
struct Find {
    frame: Frame,
}

#[derive(Template)]
#[template(path = "user.html")]
struct Shown {
    frame: Frame,
    user: User,
    /// The same id without the spaces around it, if it has any.
    trimmed: Option<User>,
    notice: Option<(&'static str, String)>,
    ban: Option<(Option<Moment>, Option<String>)>,
    profile: Option<String>,
    online: usize,
    narrowed: bool,
    sessions: Vec<Live>,
    ended: Vec<Ended>,
}

struct Live {
    session: Session,
    agent: Option<String>,
    began: Moment,
    remembered: bool,
    has_data: bool,
    size: String,
    data: Option<String>,
}

struct Ended {
    session: EndedSession,
    label: String,
    why: String,
    when: Moment,
}

pub async fn find(operator: Operator<AnyRole>) -> Page {
    render(&Find { frame: operator.frame })
}

pub async fn show(
    Operator { sessions, frame, .. }: Operator<AnyRole>,
    Query(Fields { id, session }): Query<Fields>,
    headers: HeaderMap,
) -> Page {
    let outcome = Outcome::of(&headers);
    let user = sessions.user(&id)?;
    let (account, now) = (user.info().await?, sessions.inspect().now().await?);
    let is_chosen = |live: &&SessionInfo| session.as_ref().is_none_or(|id| id == live.id());
    let chosen = account.sessions.iter().rev().filter(is_chosen).enumerate().map(|(rank, live)| {
        let fits = rank < SESSIONS_WITH_DATA && live.data_bytes() <= INLINE_DATA_BYTES;
        Live::read(&user, live, frame.acts() && (fits || session.is_some()), now)
    });
    let chosen: Vec<_> = chosen.collect();
    let sessions = try_join_all(chosen).await?;
    let profile = account.sessions.first().and_then(SessionInfo::profile_json);
    let trimmed = Some(id.trim()).filter(|trimmed| !trimmed.is_empty() && *trimmed != id);
    let page = render(&Shown {
        frame,
        trimmed: trimmed.map(|id| User { id: id.to_owned() }),
        user: User { id },
        notice: outcome.notice(),
        ban: account.ban.map(|ban| (ban.until.map(|at| Moment { at, now }), ban.message)),
        profile: profile.map(show::json),
        online: account.sessions.len(),
        narrowed: session.is_some(),
        sessions,
        ended: account.ended.into_iter().map(|session| Ended::new(session, now)).collect(),
    });
    outcome.spent_on(page)
}

impl Live {
    async fn read(
        user: &UserSessions,
        head: &SessionInfo,
        with_data: bool,
        now: Timestamp,
    ) -> handstamp::Result<Self> {
        let has_data = head.data_bytes() > 0;
        let whole = if has_data && with_data { user.session(head.id()).await?.ok() } else { None };
        Ok(Self {
            session: Session::new(head, now),
            agent: head.user_agent().map(str::to_owned),
            began: Moment { at: head.created_at(), now },
            remembered: head.is_remembered(),
            has_data,
            size: words::bytes(head.data_bytes() as u64),
            data: whole.as_ref().and_then(SessionInfo::data_json).map(show::json),
        })
    }
}

impl Ended {
    fn new(session: EndedSession, now: Timestamp) -> Self {
        Self {
            label: show::reason(session.reason),
            why: show::sentence(NoSession::from(session.reason)),
            when: Moment { at: session.at, now },
            session,
        }
    }
}
