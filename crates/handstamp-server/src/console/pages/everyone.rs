//! Kicking everyone.

use std::convert::Infallible;
use std::time::Duration;

use askama::Template;
use axum::body::Body;
use axum::response::{Html, IntoResponse};
use futures_util::{StreamExt, stream};
use handstamp::Sessions;
use serde::Deserialize;
use tokio::time::timeout;

use super::confirm::Confirm;
use crate::api::caller::Admins;
use crate::console::access::Operator;
use crate::console::input::{Form, given};
use crate::console::page::{Failure, Frame, Page, render};
use crate::console::show::sentence;
use crate::words;

/// Well within the time after which proxies give up on a silent response.
const KEEP_ALIVE: Duration = Duration::from_secs(5);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    app_name: String,
    message: String,
}

#[derive(Template)]
#[template(path = "everyone.html")]
struct Working {
    frame: Frame,
}

#[derive(Template)]
#[template(path = "everyone-outcome.html")]
struct Outcome {
    ended: Result<String, String>,
}

pub async fn ask(operator: Operator<Admins>) -> Page {
    render(&question(operator.frame, Fields::default()))
}

/// The page's top is sent at once and its end when the work is done, so the outcome reaches the
/// operator without JavaScript, and whichever server a balancer picks next.
pub async fn kick(operator: Operator<Admins>, Form(fields): Form<Fields>) -> Page {
    let Operator { sessions, frame, .. } = operator;
    if fields.app_name.trim() != frame.app {
        let failure = Failure::invalid(format!("type {} to confirm. Nobody was kicked", frame.app));
        return question(frame, fields).failed(failure);
    }
    let mut top = Working { frame }.render()?;
    let bottom = top.split_off(top.rfind("</main>").unwrap_or(top.len()));
    // A task, so that closing the page does not leave the work half done.
    let task = tokio::spawn(work(sessions, fields.message));
    let middle = stream::unfold(Some(task), async |task| {
        let mut task = task?;
        Some(match timeout(KEEP_ALIVE, &mut task).await {
            Ok(outcome) => (outcome.unwrap_or_default(), None),
            Err(_) => ("\n".to_owned(), Some(task)),
        })
    });
    let parts = stream::iter([top]).chain(middle).chain(stream::iter([bottom]));
    let body = Body::from_stream(parts.map(Ok::<_, Infallible>));
    Ok(([("x-accel-buffering", "no")], Html(body)).into_response())
}

async fn work(sessions: Sessions, message: String) -> String {
    let ended = sessions.kick_everyone(given(&message)).await;
    Outcome { ended: ended.map(|ended| words::count(ended, "session")).map_err(sentence) }
        .to_string()
}

fn question(frame: Frame, Fields { app_name, message }: Fields) -> Confirm {
    Confirm {
        consequence: "Every session of every user ends, on every instance. Guests stay, and so \
                      does your sign-in here."
            .to_owned(),
        message: Some(message),
        app_name: Some(app_name),
        ..Confirm::new(frame, "Kick everyone?", "Kick everyone")
    }
}
