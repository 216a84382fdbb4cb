//! `handstamp explain`.

use std::io::{self, BufRead, IsTerminal, Read};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use http::Method;
use serde_json::json;

use super::misuse::Misuse;
use super::output;
use super::remote::Remote;
use crate::api::diagnosis::Explained;
use crate::explain::Verdict;
use crate::text;

const NOT_LIVE: u8 = 3;
/// Past the server's limit, so that it is the server that refuses.
const MAX_READ: u64 = 256 * 1024;

#[derive(clap::Args)]
pub struct Explain {
    /// Taken only to be refused: the parser's own refusal would repeat the token.
    #[arg(hide = true)]
    misplaced: Vec<String>,
    #[command(flatten)]
    remote: Remote,
}

impl Explain {
    pub fn run(self) -> Result<ExitCode> {
        ensure!(
            self.misplaced.is_empty(),
            Misuse::of(
                "give the token on standard input: `ps` and the shell's history show arguments"
            )
        );
        let client = self.remote.client()?;
        let body = json!({"text": pasted().context("standard input")?});
        let reply = client.call(Method::POST, "/v1/explain", Some(body))?;
        self.remote.show(&reply, |Explained { explanations }| {
            let mut lines = explanations.iter().map(|it| format!("{}: {}", it.subject, it.summary));
            lines.try_for_each(|line| output::line(&line))
        })?;
        // A token that comes after a verdict on the whole header opens nothing.
        let explanations = reply.read::<Explained>()?.explanations;
        let verdicts = explanations.iter().map(|it| it.verdict);
        let is_live = verdicts
            .take_while(|it| !matches!(it, Verdict::NoCookie | Verdict::Ambiguous))
            .any(|it| it == Verdict::Live);
        Ok(if is_live { ExitCode::SUCCESS } else { NOT_LIVE.into() })
    }
}

fn pasted() -> Result<String> {
    let (mut input, mut bytes) = (io::stdin().lock().take(MAX_READ), Vec::new());
    if io::stdin().is_terminal() {
        output::note("Paste a token or headers, and end with an empty line.");
        // Lines that were left unread would go to the shell.
        while input.read_until(b'\n', &mut bytes)? > "\r\n".len() {}
    } else {
        input.read_to_end(&mut bytes)?;
    }
    text::decode(&bytes)
}
