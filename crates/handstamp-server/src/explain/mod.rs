//! Why a token does or does not work. Explaining changes nothing, and repeats no token.

mod pasted;

use handstamp::inspect::is_ambiguous;
use handstamp::{NoSession, Reason, Result, SessionInfo, Timestamp, Token, Web};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::pasted::{Found, read};
use crate::words;

const MAX_EXPLAINED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    NoCookie,
    Ambiguous,
    NotAToken,
    NoRecord,
    Ended,
    Live,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Explanation {
    /// What is explained: `token`, `bearer token`, or `cookie` and its name.
    pub subject: String,
    pub verdict: Verdict,
    /// The answer, for people.
    pub summary: String,
    /// With `live`, unless the session is a guest's.
    pub user_id: Option<String>,
    /// With `live`: the public id.
    pub session_id: Option<String>,
    /// With `live`.
    pub expires_at: Option<Timestamp>,
    /// With `ended`: why.
    #[schema(value_type = Option<String>)]
    pub reason: Option<Reason>,
    /// With `ended`: what the kick or the ban said.
    pub message: Option<String>,
    /// With `ended`.
    pub ended_at: Option<Timestamp>,
}

/// Takes a token, `Bearer …`, cookies, or headers as lines or as curl's arguments. Gives at least
/// one explanation, and one for each token in a `Cookie` header. A verdict on the header as a
/// whole comes first.
pub async fn explain(web: &Web, pasted: &str) -> Result<Vec<Explanation>> {
    let finds = read(web, pasted)?;
    let mut tokens: Vec<&Token> = Vec::new();
    for (_, found) in &finds {
        match found {
            Found::NoCookie => break,
            Found::Value(Some(token)) if !tokens.contains(&token) => tokens.push(token),
            Found::Value(_) => {}
        }
    }
    let (tokens, mut explanations) = (tokens.len(), Vec::new());
    let mut seen = Vec::new();
    for (subject, found) in finds {
        // Repeats are left out, so that they cannot push a token that counts past the limit.
        if let Found::Value(value) = &found {
            if seen.contains(value) || seen.len() == MAX_EXPLAINED {
                continue;
            }
            seen.push(value.clone());
        }
        let explanation = match found {
            Found::NoCookie => Explanation::new(
                Verdict::NoCookie,
                "The header has no such cookie. The browser never got it, dropped it, or holds it \
                 back for its Secure, Domain, Path or SameSite; or the application has another \
                 cookie.name than this server.",
            ),
            Found::Value(None) => Explanation::new(
                Verdict::NotAToken,
                "This is not a handstamp token. It was cut short or altered, or something else \
                 issued it.",
            ),
            Found::Value(Some(token)) => match web.sessions().inspect().peek(&token).await? {
                Ok(session) => live(&session),
                Err(none) if none.reason == Reason::Unknown => no_record(web.sessions().app()),
                Err(none) => ended(none),
            },
        };
        explanations.push(Explanation { subject, ..explanation });
    }
    let users = explanations.iter().filter_map(|it| it.user_id.as_deref());
    if tokens > 0 && is_ambiguous(tokens, users) {
        let subject = format!("cookie {}", web.cookie_name());
        explanations.insert(0, Explanation { subject, ..ambiguous(tokens) });
    }
    Ok(explanations)
}

fn ambiguous(tokens: usize) -> Explanation {
    let summary = format!(
        "None of these {tokens} tokens counts: they are too many, or live for different users, so \
         a request is refused as unknown. Cookies of one name pile up when they differ in Domain \
         or Path. Clear the site's cookies."
    );
    Explanation::new(Verdict::Ambiguous, summary)
}

fn live(session: &SessionInfo) -> Explanation {
    let owner = words::owner(session.user_id());
    let left = words::span(session.time_left());
    Explanation {
        user_id: session.user_id().map(str::to_owned),
        session_id: Some(session.id().to_owned()),
        expires_at: Some(session.expires_at()),
        ..Explanation::new(Verdict::Live, format!("A live session of {owner}, with {left} left."))
    }
}

fn no_record(app: &str) -> Explanation {
    let summary = format!(
        "This store has no record of the token under the app name {app}. It was issued on another \
         Redis or under another app name, was evicted or lost in a restart, or ended so long ago \
         that the reason is forgotten."
    );
    Explanation::new(Verdict::NoRecord, summary)
}

fn ended(none: NoSession) -> Explanation {
    let when = none.at.map(|at| format!(" at {at:.0}")).unwrap_or_default();
    let told = none.message.as_ref().map(|it| format!(" The message: {it}")).unwrap_or_default();
    let summary = format!("Ended{when} as {}: {none}.{told}", none.reason);
    Explanation {
        reason: Some(none.reason),
        message: none.message,
        ended_at: none.at,
        ..Explanation::new(Verdict::Ended, summary)
    }
}

impl Explanation {
    fn new(verdict: Verdict, summary: impl Into<String>) -> Self {
        Self {
            subject: String::new(),
            verdict,
            summary: summary.into(),
            user_id: None,
            session_id: None,
            expires_at: None,
            reason: None,
            message: None,
            ended_at: None,
        }
    }
}
