//! Why a token does or does not work. Explaining changes nothing, and repeats no token.

use handstamp::{Error, NoSession, Reason, Result, SessionInfo, Timestamp, Token, Web};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::words;

const MAX_PASTED_BYTES: usize = 64 * 1024;
const MAX_EXPLAINED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    NoCookie,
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

/// Takes a token, `Bearer …`, or a `Cookie` or `Authorization` header with or without its name.
/// Gives at least one explanation, and one for each token in a `Cookie` header.
pub async fn explain(web: &Web, pasted: &str) -> Result<Vec<Explanation>> {
    let mut explanations = Vec::new();
    for (subject, found) in read(web, pasted)?.into_iter().take(MAX_EXPLAINED) {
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
            Found::Value(Some(token)) => match web.sessions().peek(&token).await? {
                Ok(session) => live(&session),
                Err(none) if none.reason == Reason::Unknown => no_record(web.sessions().app()),
                Err(none) => ended(none),
            },
        };
        explanations.push(Explanation { subject, ..explanation });
    }
    Ok(explanations)
}

enum Found {
    NoCookie,
    Value(Option<Token>),
}

fn read(web: &Web, pasted: &str) -> Result<Vec<(String, Found)>> {
    if pasted.len() > MAX_PASTED_BYTES {
        return Err(Error::TooLarge(format!("a header is at most {MAX_PASTED_BYTES} bytes")));
    }
    let text = pasted.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let text = ["\"", "'"].iter().fold(text, |text, quote| {
        text.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)).unwrap_or(text)
    });
    if text.is_empty() {
        return Err(Error::Invalid("give a token or a Cookie header".to_owned()));
    }
    let text = after("authorization:", text).unwrap_or(text);
    if let Some(token) = after("bearer ", text) {
        return Ok(vec![("bearer token".to_owned(), Found::Value(Token::parse(token)))]);
    }
    match after("cookie:", text).or(after("set-cookie:", text)) {
        Some(header) => Ok(cookies(web, header)),
        // Another framework's token may end in base64's padding.
        None if text.trim_end_matches('=').contains('=') || text.starts_with(web.cookie_name()) => {
            Ok(cookies(web, text))
        }
        None => Ok(vec![("token".to_owned(), Found::Value(Token::parse(text)))]),
    }
}

fn after<'a>(prefix: &str, text: &'a str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then(|| rest.trim_start())
}

fn cookies(web: &Web, header: &str) -> Vec<(String, Found)> {
    let subject = format!("cookie {}", web.cookie_name());
    let ours = web.tokens_in(header.as_bytes());
    if !ours.is_empty() {
        return ours.into_iter().map(|token| (subject.clone(), Found::Value(token))).collect();
    }
    // A token under another name is the likeliest cause, and what the operator came to ask about.
    let strays = header.split(';').filter_map(|pair| {
        let (name, value) = pair.split_once('=')?;
        let token = Token::parse(value.trim().trim_matches('"'))?;
        // No token is this short, so the name cannot hold one.
        let name = Some(name.trim()).filter(|name| name.len() <= 48).unwrap_or("of another name");
        Some((format!("cookie {name}"), Found::Value(Some(token))))
    });
    [(subject, Found::NoCookie)].into_iter().chain(strays).collect()
}

fn live(session: &SessionInfo) -> Explanation {
    let owner = session.user_id().map_or("a guest".to_owned(), |id| format!("the user {id}"));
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
