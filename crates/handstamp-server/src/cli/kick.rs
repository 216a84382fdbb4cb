//! `handstamp kick`.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Error, Result, ensure};
use clap::ArgGroup;
use handstamp::inspect::validate_user_id;
use handstamp::web::percent_encode;
use http::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::client::{Client, Refusal, user_path};
use super::misuse::Misuse;
use super::remote::Remote;
use super::{id_list, output};
use crate::words::count;

/// Fewer than the API takes, so that the longest ids still fit into a request's body.
const BATCH: usize = 2500;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("whom").required(true).args(["users", "from", "everyone"])))]
pub struct Kick {
    /// Users' ids
    #[arg(value_name = "USER")]
    users: Vec<String>,
    /// A text file or one-column CSV with an id a line. - is standard input
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Every user. Guests stay
    #[arg(long)]
    everyone: bool,
    /// Do not ask before --everyone
    #[arg(long, short)]
    yes: bool,
    /// What the kicked clients are told
    #[arg(long, short, value_name = "TEXT")]
    message: Option<String>,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Default, Deserialize, Serialize)]
struct Outcome {
    ended: usize,
    #[serde(default)]
    without_session: Vec<String>,
    /// The users who may still have sessions.
    #[serde(default)]
    failed: Vec<String>,
}

impl Kick {
    pub fn run(self) -> Result<()> {
        self.users.iter().try_for_each(|user| validate_user_id(user)).map_err(Misuse::of)?;
        let client = self.remote.client()?;
        let (outcome, fault) = match (&self.from, self.users.as_slice()) {
            (Some(file), _) => self.many(&client, id_list::read(file)?)?,
            (None, []) => (self.all(&client)?, None),
            (None, [user]) => (self.one(&client, user)?, None),
            (None, users) => self.many(&client, users.to_vec())?,
        };
        let shown = self.show(&outcome);
        let Some(fault) = fault else { return shown };
        let users = count(outcome.failed.len(), "user");
        Err(fault.context(format!("{users} may still have sessions, so run this again")))
    }

    /// By the call that an `app` key may make too.
    fn one(&self, client: &Client, user: &str) -> Result<Outcome> {
        let message = self.message.as_deref().filter(|message| !message.is_empty());
        let query = message.map(|message| format!("?message={}", percent_encode(message)));
        let path = format!("{}/sessions{}", user_path(user)?, query.unwrap_or_default());
        let mut outcome: Outcome = client.call(Method::DELETE, &path, None)?.read()?;
        outcome.without_session.extend((outcome.ended == 0).then(|| user.to_owned()));
        Ok(outcome)
    }

    /// Also gives why some kicks failed, if any did.
    fn many(&self, client: &Client, mut users: Vec<String>) -> Result<(Outcome, Option<Error>)> {
        let mut seen = HashSet::new();
        users.retain(|user| seen.insert(user.clone()));
        let bar = output::progress("{wide_bar} {human_pos}/{human_len} users, {eta}", users.len())?;
        let (mut total, mut fault) = (Outcome::default(), None);
        let mut batches = users.chunks(BATCH).enumerate();
        while let Some((number, batch)) = batches.next() {
            let body = json!({"user_ids": batch, "message": self.message});
            let outcome = match client.call(Method::POST, "/v1/kicks", Some(body)) {
                Ok(reply) => reply.read()?,
                Err(error) => {
                    let outcome = match partial(&error) {
                        // One primary's fault must not spare the users on the others.
                        Some(outcome) => outcome,
                        None if number == 0 => return Err(error),
                        None => {
                            let rest = batches.by_ref().flat_map(|(_, batch)| batch);
                            let failed = batch.iter().chain(rest).cloned().collect();
                            Outcome { failed, ..Outcome::default() }
                        }
                    };
                    fault = Some(error);
                    outcome
                }
            };
            total.ended += outcome.ended;
            total.without_session.extend(outcome.without_session);
            total.failed.extend(outcome.failed);
            bar.inc(batch.len() as u64);
        }
        Ok((total, fault))
    }

    fn all(&self, client: &Client) -> Result<Outcome> {
        if !self.yes {
            ensure!(io::stdin().is_terminal(), "with no terminal to ask, --everyone needs --yes");
            output::note(&format!("Log out every user of {}? Type yes to go on.", client.url));
            let mut answer = String::new();
            io::stdin().read_line(&mut answer)?;
            ensure!(answer.trim().eq_ignore_ascii_case("yes"), "nobody was kicked");
        }
        let _spinner = output::progress("{spinner} kicking everyone, {elapsed}", 0)?;
        let body = json!({"everyone": true, "message": self.message});
        client.without_timeout().call(Method::POST, "/v1/kicks", Some(body))?.read()
    }

    fn show(&self, outcome: &Outcome) -> Result<()> {
        if self.remote.json {
            return output::json(&serde_json::to_string(outcome)?);
        }
        output::line(&format!("Ended {}.", count(outcome.ended, "session")))?;
        let lists =
            [(&outcome.without_session, "had no session"), (&outcome.failed, "may still have one")];
        for (users, what) in lists.into_iter().filter(|(users, _)| !users.is_empty()) {
            output::line(&format!("{} {what}:", count(users.len(), "user")))?;
            users.iter().try_for_each(|user| output::line(&format!("  {user}")))?;
        }
        Ok(())
    }
}

/// How far a batch came, if the server said.
fn partial(error: &Error) -> Option<Outcome> {
    Outcome::deserialize(&error.downcast_ref::<Refusal>()?.rest).ok()
}
