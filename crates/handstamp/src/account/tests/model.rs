//! One user's login state as plain values: no encoding, no guards and no races.

use std::collections::BTreeMap;

use crate::reason::Reason;
use crate::settings::{Limit, Overflow};
use crate::time::Millis;

/// A session's number, and how often it had been rotated when the token was issued.
pub(super) type Ticket = (usize, usize);

#[derive(Clone, Copy, Debug)]
pub(super) enum Command {
    Login { device: u8, idle: Option<Millis>, lifetime: Millis, limit: Limit, per_device: bool },
    Renew(Ticket),
    Increment(Ticket),
    Rotate(Ticket),
    Logout(Ticket),
    Kick { device: Option<u8> },
    Ban(Option<Millis>),
    Unban,
    Tidy,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Model {
    pub(super) sessions: BTreeMap<usize, Session>,
    /// When it lapses.
    pub(super) ban: Option<Millis>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Session {
    pub(super) device: u8,
    pub(super) idle: Option<Millis>,
    pub(super) until: Millis,
    pub(super) seen: Millis,
    pub(super) count: i64,
    /// When each earlier token was replaced.
    pub(super) rotations: Vec<Millis>,
    /// Set by the commit that ends it or finds it expired.
    pub(super) ended: Option<(Reason, Millis)>,
}

impl Session {
    pub(super) fn deadline(&self) -> Millis {
        self.idle.map_or(self.until, |idle| self.until.min(self.seen + idle))
    }

    pub(super) fn ending(&self, now: Millis) -> Option<(Reason, Millis)> {
        let at = self.deadline();
        let reason = if at == self.until { Reason::Expired } else { Reason::Idle };
        self.ended.or((now >= at).then_some((reason, at)))
    }
}

impl Model {
    pub(super) fn live(&self, now: Millis) -> impl Iterator<Item = (usize, &Session)> {
        let all = self.sessions.iter().map(|(number, session)| (*number, session));
        all.filter(move |(_, session)| session.ending(now).is_none())
    }

    pub(super) fn accepts(&self, (number, generation): Ticket, now: Millis) -> bool {
        self.live(now)
            .any(|(live, session)| (live, session.rotations.len()) == (number, generation))
    }

    /// The error's code, if the command must fail.
    pub(super) fn refusal(&self, command: Command, now: Millis) -> Option<&'static str> {
        match command {
            Command::Login { .. } if self.ban.is_some_and(|until| now < until) => Some("banned"),
            Command::Login { limit: Limit { overflow: Overflow::Refuse, .. }, .. } => {
                (!self.victims(command, now).is_empty()).then_some("limit_reached")
            }
            Command::Renew(ticket) | Command::Increment(ticket) | Command::Rotate(ticket) => {
                (!self.accepts(ticket, now)).then_some("no_session")
            }
            _ => None,
        }
    }

    /// The live sessions that the command ends.
    pub(super) fn victims(&self, command: Command, now: Millis) -> Vec<(usize, Reason)> {
        let mut live: Vec<_> = self.live(now).collect();
        let reason = match command {
            Command::Login { device, limit, per_device, .. } => {
                live.retain(|(_, session)| !per_device || session.device == device);
                live.sort_by_key(|(_, session)| session.seen);
                live.truncate((live.len() + 1).saturating_sub(limit.max));
                Reason::Replaced
            }
            Command::Logout((wanted, generation)) => {
                live.retain(|(number, session)| {
                    let rotated = session.rotations.get(generation);
                    *number == wanted && rotated.is_none_or(|at| now < at + 60_000)
                });
                Reason::LoggedOut
            }
            Command::Kick { device } => {
                live.retain(|(_, session)| device.is_none_or(|device| device == session.device));
                Reason::Kicked
            }
            Command::Ban(_) => Reason::Banned,
            _ => return Vec::new(),
        };
        live.into_iter().map(|(number, _)| (number, reason)).collect()
    }

    /// Applies a command that was decided at `at`, and gives the endings to announce. A login's
    /// session gets the number `new`.
    pub(super) fn apply(
        &mut self,
        command: Command,
        victims: Vec<(usize, Reason)>,
        (new, at): (usize, Millis),
    ) -> Vec<(usize, Reason)> {
        if let Command::Renew(ticket) | Command::Increment(ticket) | Command::Rotate(ticket) =
            command
        {
            let session = self.sessions.get_mut(&ticket.0).unwrap();
            session.seen = session.seen.max(at);
            session.count += i64::from(matches!(command, Command::Increment(_)));
            session.rotations.extend(matches!(command, Command::Rotate(_)).then_some(at));
            return Vec::new();
        }
        let mut endings = self.bury_expired(at);
        for (number, reason) in victims {
            self.sessions.get_mut(&number).unwrap().ended = Some((reason, at));
            endings.push((number, reason));
        }
        self.ban = match command {
            Command::Ban(span) => Some(span.map_or(Millis::MAX, |span| at + span)),
            Command::Unban => None,
            _ => self.ban.filter(|until| at < *until),
        };
        if let Command::Login { device, idle, lifetime, .. } = command {
            let session =
                Session { device, idle, until: at + lifetime, seen: at, ..Session::default() };
            self.sessions.insert(new, session);
        }
        endings
    }

    pub(super) fn bury_expired(&mut self, now: Millis) -> Vec<(usize, Reason)> {
        let unburied = self.sessions.iter_mut().filter(|(_, session)| session.ended.is_none());
        unburied
            .filter_map(|(number, session)| {
                session.ended = session.ending(now);
                Some((*number, session.ended?.0))
            })
            .collect()
    }
}
