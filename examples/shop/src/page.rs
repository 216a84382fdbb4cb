//! What all pages share.

use askama::Template;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY};
use axum::response::{Html, IntoResponse, Response};
use handstamp::Reason;

type Asset = ([(&'static str, &'static str); 1], &'static str);

pub const STYLE: Asset = ([("content-type", "text/css")], include_str!("../static/shop.css"));
pub const SCRIPT: Asset =
    ([("content-type", "text/javascript")], include_str!("../static/ended.js"));

/// A template as a response.
pub struct Page<T>(pub T);

impl<T: Template> IntoResponse for Page<T> {
    fn into_response(self) -> Response {
        let headers = [
            // So that Back does not show a page from before the logout.
            (CACHE_CONTROL, "no-store"),
            (CONTENT_SECURITY_POLICY, "default-src 'self'; img-src data:; frame-ancestors 'none'"),
        ];
        let html = self.0.render().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
        (headers, html.map(Html)).into_response()
    }
}

/// The endings that a user should be told of, in the shop's words.
pub const ENDINGS: &[(Reason, &str)] = &[
    (Reason::LoggedOut, "You have signed out."),
    (Reason::Replaced, "Your account was signed in on another device."),
    (Reason::Kicked, "This session was ended from another device."),
    (Reason::Idle, "You were away for a while."),
    (Reason::Expired, "Your session reached its time limit."),
    (Reason::Banned, "Your account is suspended."),
    (Reason::Stolen, "Your session was used from two places, so we ended it."),
];

pub fn explain(reason: Reason) -> Option<&'static str> {
    ENDINGS.iter().find(|(known, _)| *known == reason).map(|(_, sentence)| *sentence)
}

/// A short name for a `User-Agent`. The order matters: Edge also says Chrome, and Chrome Safari.
pub fn browser_name(user_agent: Option<&str>) -> String {
    let first = |names: &[(&str, &'static str)]| {
        let found = names.iter().find(|(mark, _)| user_agent.is_some_and(|ua| ua.contains(mark)));
        found.map(|(_, name)| *name)
    };
    let browsers =
        [("Edg", "Edge"), ("Firefox", "Firefox"), ("Chrome", "Chrome"), ("Safari", "Safari")];
    let systems = [
        ("Android", "Android"),
        ("iPhone", "iOS"),
        ("Mac", "macOS"),
        ("Windows", "Windows"),
        ("Linux", "Linux"),
    ];
    match (first(&browsers), first(&systems)) {
        (Some(browser), Some(system)) => format!("{browser} on {system}"),
        _ => user_agent.unwrap_or("Unknown browser").to_owned(),
    }
}
