//! `handstamp ban`, `unban` and `bans`.

use anyhow::Result;
use handstamp::Timestamp;
use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::user_path;
use super::listing::{self, Listed};
use super::output::{self, or_dash, time};
use super::remote::Remote;

#[derive(clap::Args)]
pub struct Ban {
    /// A user's id
    user: String,
    /// How long, such as 30m or 7d [default: for good]
    #[arg(long = "for", value_name = "DURATION")]
    duration: Option<String>,
    /// What the user is told
    #[arg(long, short, value_name = "TEXT")]
    message: Option<String>,
    #[command(flatten)]
    remote: Remote,
}

impl Ban {
    pub fn run(self) -> Result<()> {
        let body = json!({"duration": self.duration, "message": self.message});
        let reply = self.remote.client()?.call(Method::PUT, &path(&self.user)?, Some(body))?;
        self.remote.show(&reply, |ban: BanState| output::line(&ban.sentence(&self.user)))
    }
}

#[derive(clap::Args)]
pub struct Unban {
    /// A user's id
    user: String,
    #[command(flatten)]
    remote: Remote,
}

impl Unban {
    pub fn run(self) -> Result<()> {
        let (client, user) = (self.remote.client()?, &self.user);
        // Asked first, so that a mistyped id is not taken for success.
        let before: BanState = client.get(&path(user)?)?.read()?;
        let reply = client.call(Method::DELETE, &path(user)?, None)?;
        self.remote.show(&reply, |_: BanState| {
            let outcome = if before.banned { "is no longer banned" } else { "was not banned" };
            output::line(&format!("{user} {outcome}."))
        })
    }
}

#[derive(clap::Args)]
pub struct Bans {
    #[command(flatten)]
    remote: Remote,
}

impl Bans {
    pub fn run(self) -> Result<()> {
        listing::list(&self.remote, None, |_: &BannedUser| true)
    }
}

fn path(user: &str) -> Result<String> {
    Ok(user_path(user)? + "/ban")
}

#[derive(Deserialize)]
pub struct BanState {
    pub banned: bool,
    until: Option<Timestamp>,
    message: Option<String>,
}

impl BanState {
    pub fn sentence(&self, user: &str) -> String {
        let until = self.until.map_or("for good".to_owned(), |at| format!("until {}", time(at)));
        let told = self.message.as_ref().map_or(".".to_owned(), |text| format!(": {text}"));
        format!("{user} is banned {until}{told}")
    }
}

#[derive(Deserialize)]
struct BannedUser {
    user_id: String,
    until: Option<Timestamp>,
    message: Option<String>,
}

impl Listed for BannedUser {
    const NAME: &str = "bans";
    const HEADER: &[&str] = &["USER", "UNTIL", "MESSAGE"];

    fn id(&self) -> &str {
        &self.user_id
    }

    fn row(self) -> Vec<String> {
        vec![self.user_id, self.until.map_or("for good".to_owned(), time), or_dash(self.message)]
    }
}
