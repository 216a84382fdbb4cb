//! What a client and a worker say to each other: one line of JSON each way.

use serde::{Deserialize, Serialize};

use crate::clock::Micros;
use crate::history::{Call, Outcome, User};

/// The real values behind a [`Ticket`](crate::history::Ticket).
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Credential {
    pub token: String,
    pub session_id: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub user: User,
    pub call: Call,
    pub credential: Option<Credential>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Reply {
    pub outcome: Outcome,
    pub credential: Option<Credential>,
    /// Read in the worker, so that the way there and back does not blur the order of calls.
    pub began: Micros,
    pub ended: Micros,
}

pub(crate) fn line(message: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
