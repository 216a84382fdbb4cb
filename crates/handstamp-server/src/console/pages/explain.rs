//! Why a pasted token or Cookie header does or does not work. The page never repeats it.

use askama::Template;
use serde::Deserialize;

use crate::api::caller::Viewers;
use crate::console::access::Operator;
use crate::console::input::Form;
use crate::console::page::{Failure, Frame, Page, render};
use crate::console::show::User;
use crate::console::state::State;
use crate::explain::{Explanation, Verdict, explain};
use crate::text::printable;

#[derive(Deserialize)]
pub struct Fields {
    pasted: String,
}

#[derive(Template)]
#[template(path = "explain.html")]
struct Explain {
    frame: Frame,
    answers: Vec<Answer>,
    failure: Option<Failure>,
}

struct Answer {
    tone: &'static str,
    verdict: &'static str,
    subject: String,
    summary: String,
    user: Option<User>,
}

pub async fn ask(Operator { frame, .. }: Operator<Viewers>) -> Page {
    render(&Explain { frame, answers: Vec::new(), failure: None })
}

pub async fn answer(
    Operator { frame, .. }: Operator<Viewers>,
    console: State,
    Form(Fields { pasted }): Form<Fields>,
) -> Page {
    match explain(&console.server.web, &pasted).await.map_err(Failure::from) {
        Ok(explained) => {
            let answers = explained.into_iter().map(Answer::new).collect();
            render(&Explain { frame, answers, failure: None })
        }
        Err(failure) => failure.with_page(&Explain {
            frame,
            answers: Vec::new(),
            failure: Some(failure.clone()),
        }),
    }
}

impl Answer {
    fn new(Explanation { subject, verdict, summary, user_id, .. }: Explanation) -> Self {
        let (tone, verdict) = match verdict {
            Verdict::NoCookie => ("warning", "No such cookie"),
            Verdict::Ambiguous => ("bad", "None of these counts"),
            Verdict::NotAToken => ("warning", "Not one of our tokens"),
            Verdict::NoRecord => ("warning", "No record in this store"),
            Verdict::Ended => ("bad", "Ended"),
            Verdict::Live => ("good", "Live"),
        };
        let (subject, summary) = (printable(&subject), printable(&summary));
        Self { tone, verdict, subject, summary, user: user_id.map(|id| User { id }) }
    }
}
