//! `handstamp sessions`.

use anyhow::Result;
use handstamp::Timestamp;
use serde::Deserialize;

use super::bans::BanState;
use super::client::user_path;
use super::listing::{self, Listed};
use super::output::{self, or_dash, time};
use super::remote::Remote;

const AGENT_CHARS: usize = 60;

#[derive(clap::Args)]
pub struct Sessions {
    /// A user's id
    user: Option<String>,
    /// List guests too
    #[arg(long, conflicts_with = "user")]
    guests: bool,
    /// Stop after this many
    #[arg(long, value_name = "N", conflicts_with = "user")]
    limit: Option<usize>,
    #[command(flatten)]
    remote: Remote,
}

impl Sessions {
    pub fn run(self) -> Result<()> {
        let Some(user) = &self.user else {
            let wanted = |session: &Session| self.guests || session.user_id.is_some();
            return listing::list(&self.remote, self.limit, wanted);
        };
        let reply = self.remote.client()?.get(&user_path(user)?)?;
        self.remote.show(&reply, |account| show(user, account))
    }
}

fn show(user: &str, Account { sessions, ended, ban }: Account) -> Result<()> {
    if ban.banned {
        output::line(&ban.sentence(user))?;
    }
    if sessions.is_empty() {
        output::line(&format!("{user} has no live session."))?;
    } else {
        output::table(Session::HEADER, sessions.into_iter().map(Session::row))?;
    }
    if ended.is_empty() {
        return Ok(());
    }
    let row = |Ended { id, device, reason, message, by, at }| {
        vec![time(at), id, or_dash(device), reason, or_dash(by), or_dash(message)]
    };
    output::line("")?;
    let header = ["ENDED", "SESSION", "DEVICE", "REASON", "BY", "MESSAGE"];
    output::table(&header, ended.into_iter().map(row))
}

#[derive(Deserialize)]
struct Account {
    sessions: Vec<Session>,
    ended: Vec<Ended>,
    ban: BanState,
}

#[derive(Deserialize)]
struct Ended {
    id: String,
    device: Option<String>,
    reason: String,
    message: Option<String>,
    by: Option<String>,
    at: Timestamp,
}

#[derive(Deserialize)]
struct Session {
    id: String,
    user_id: Option<String>,
    device: Option<String>,
    ip: Option<String>,
    user_agent: Option<String>,
    last_seen_at: Timestamp,
    expires_at: Timestamp,
}

impl Listed for Session {
    const NAME: &str = "sessions";
    const HEADER: &[&str] =
        &["USER", "SESSION", "DEVICE", "ADDRESS", "LAST SEEN", "EXPIRES", "USER AGENT"];

    fn id(&self) -> &str {
        &self.id
    }

    fn row(self) -> Vec<String> {
        let agent = self.user_agent.map(|agent| match agent.char_indices().nth(AGENT_CHARS) {
            Some((cut, _)) => format!("{}…", &agent[..cut]),
            None => agent,
        });
        vec![
            or_dash(self.user_id),
            self.id,
            or_dash(self.device),
            or_dash(self.ip),
            time(self.last_seen_at),
            time(self.expires_at),
            or_dash(agent),
        ]
    }
}
