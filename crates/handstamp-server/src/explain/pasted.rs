//! The tokens in what an operator pasted.

use handstamp::inspect::tokens_in;
use handstamp::web::Request;
use handstamp::{Error, Result, Token, Web};

const MAX_PASTED_BYTES: usize = 64 * 1024;
/// What comes before a header or cookies in a curl command.
const CURL_FLAGS: [&str; 4] = [" -H ", " --header ", " -b ", " --cookie "];

pub enum Found {
    NoCookie,
    Value(Option<Token>),
}

/// Each find with its subject. Of several headers, it takes the one that a request would go by.
pub fn read(web: &Web, pasted: &str) -> Result<Vec<(String, Found)>> {
    if pasted.len() > MAX_PASTED_BYTES {
        return Err(Error::TooLarge(format!("a header is at most {MAX_PASTED_BYTES} bytes")));
    }
    let lines = format!(" {}", pasted.replace('\u{feff}', "").replace('\n', "\n "));
    let lines = CURL_FLAGS.iter().fold(lines, |lines, flag| lines.replace(flag, "\n"));
    let lines: Vec<_> = lines.lines().map(bare).filter(|line| !line.is_empty()).collect();
    let values = |name: &'static str| lines.iter().filter_map(move |line| after(name, line));
    let alone = |subject: &str, token: &str| {
        Ok(vec![(subject.to_owned(), Found::Value(Token::parse(token)))])
    };
    if let Some(token) = values("x-session-token:").next() {
        return alone("token", token);
    }
    let mut jar: Vec<_> = values("cookie:").chain(values("set-cookie:")).collect();
    // Another framework's token may end in base64's padding.
    jar.extend(lines.iter().filter(|line| {
        let name = line.trim_end_matches('=').split_once('=').map(|(name, _)| name);
        name.is_some_and(|name| !name.contains([':', ' '])) || line.starts_with(web.cookie_name())
    }));
    for line in &lines {
        let value = after("authorization:", line).unwrap_or(line);
        let request = Request::new("GET", "/", None, [("authorization", value.as_bytes())]);
        if let Some(token) = after("bearer ", value)
            && (request.has_bearer() || jar.is_empty())
        {
            return alone("bearer token", token);
        }
    }
    match lines[..] {
        [] => Err(Error::Invalid("give a token or a Cookie header".to_owned())),
        [line] if jar.is_empty() => alone("token", after("authorization:", line).unwrap_or(line)),
        _ => Ok(cookies(web, &jar.join("; "))),
    }
}

/// Without the mark of `curl -v`, and if it is quoted, only what is inside the quotes.
fn bare(line: &str) -> &str {
    let line = line.trim().trim_start_matches("> ");
    let inside = |quote: char| {
        let rest = line.strip_prefix(quote)?;
        rest.split_once(&format!("{quote} ")).map(|(inside, _)| inside).or(rest.strip_suffix(quote))
    };
    inside('\'').or_else(|| inside('"')).unwrap_or(line)
}

fn after<'a>(prefix: &str, text: &'a str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then(|| rest.trim_start())
}

fn cookies(web: &Web, header: &str) -> Vec<(String, Found)> {
    let subject = format!("cookie {}", web.cookie_name());
    let ours = tokens_in(web, header.as_bytes());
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
