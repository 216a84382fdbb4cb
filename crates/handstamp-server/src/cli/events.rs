//! `handstamp events`.

use std::io::BufRead;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use handstamp::Timestamp;
use handstamp::web::percent_encode;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::client::{Client, Refusal};
use super::output::{self, or_dash, time};
use super::remote::Remote;

const PAGE: usize = 1000;
const BETWEEN_TRIES: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Events {
    /// Show events as they happen, from now on
    #[arg(long, short)]
    follow: bool,
    /// Only this user's
    #[arg(long, value_name = "ID")]
    user: Option<String>,
    /// How many of the latest to show
    #[arg(long, value_name = "N", default_value_t = 50, conflicts_with = "follow")]
    limit: usize,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Deserialize)]
struct Page {
    events: Vec<Box<RawValue>>,
    cursor: Option<String>,
}

#[derive(Deserialize)]
struct Event {
    r#type: String,
    user_id: String,
    session_id: Option<String>,
    reason: Option<String>,
    by: String,
    at: Timestamp,
}

impl Events {
    pub fn run(self) -> Result<()> {
        let client = self.remote.client()?;
        if self.follow { self.follow(&client) } else { self.latest(&client) }
    }

    fn latest(&self, client: &Client) -> Result<()> {
        let spinner = output::progress("{spinner} reading the log, {elapsed}", 0)?;
        let (mut latest, mut before) = (Vec::new(), String::new());
        let size = if self.user.is_some() { PAGE } else { self.limit.min(PAGE) };
        while latest.len() < self.limit {
            let page: Page =
                client.get(&format!("/v1/events/latest?limit={size}{before}"))?.read()?;
            for json in page.events {
                latest.extend(self.wanted(json.get())?.map(|event| (event, json)));
            }
            let Some(cursor) = page.cursor else { break };
            before = format!("&before={}", percent_encode(&cursor));
        }
        latest.truncate(self.limit);
        drop(spinner);
        if latest.is_empty() && !self.remote.json {
            return output::line("No events.");
        }
        self.heading()?;
        latest.into_iter().rev().try_for_each(|(event, json)| self.print(event, json.get()))
    }

    /// Ends only with an error that waiting cannot cure.
    fn follow(&self, client: &Client) -> Result<()> {
        let (mut stream, mut cursor) = (client.stream("/v1/events/stream")?, String::new());
        output::note(&format!("Following the events of {}.", client.url));
        self.heading()?;
        loop {
            self.relay(stream, &mut cursor)?;
            output::note("The connection was lost. Waiting to go on from the last event.");
            let query = if cursor.is_empty() { "" } else { "?after=" };
            let path = format!("/v1/events/stream{query}{}", percent_encode(&cursor));
            stream = loop {
                sleep(BETWEEN_TRIES);
                match client.stream(&path) {
                    Ok(stream) => break stream,
                    Err(error) if is_final(&error) => return Err(error),
                    Err(_) => {}
                }
            };
        }
    }

    /// Prints server-sent events until their stream ends. Half a message counts for nothing.
    fn relay(&self, stream: impl BufRead, cursor: &mut String) -> Result<()> {
        let mut message: Vec<String> = Vec::new();
        for line in stream.lines().map_while(Result::ok) {
            if !line.is_empty() {
                message.push(line);
                continue;
            }
            let field = |name| message.iter().find_map(|it| it.strip_prefix(name)).map(str::trim);
            if field("event:") == Some("trimmed") {
                output::note("Some events were dropped from the log before they were read.");
            } else if let Some(json) = field("data:")
                && let Some(event) = self.wanted(json)?
            {
                self.print(event, json)?;
            }
            if let Some(id) = field("id:") {
                id.clone_into(cursor);
            }
            message.clear();
        }
        Ok(())
    }

    fn wanted(&self, json: &str) -> Result<Option<Event>> {
        let event: Event = serde_json::from_str(json)?;
        Ok(self.user.as_ref().is_none_or(|user| *user == event.user_id).then_some(event))
    }

    fn heading(&self) -> Result<()> {
        if self.remote.json {
            return Ok(());
        }
        row(["TIME", "EVENT", "REASON", "SESSION", "BY", "USER"].map(str::to_owned))
    }

    fn print(&self, event: Event, json: &str) -> Result<()> {
        if self.remote.json {
            return output::json(json);
        }
        let Event { r#type, user_id, session_id, reason, by, at } = event;
        row([time(at), r#type, or_dash(reason), or_dash(session_id), by, user_id])
    }
}

/// Of fixed widths, since later rows are not known yet.
fn row([at, kind, reason, session, by, user]: [String; 6]) -> Result<()> {
    output::line(&format!("{at:20}  {kind:15}  {reason:10}  {session:16}  {by:11}  {user}"))
}

fn is_final(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Refusal>().is_some_and(|refusal| refusal.status < 500)
}
