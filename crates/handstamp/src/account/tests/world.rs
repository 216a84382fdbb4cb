//! Calls that read, decide and commit at different times, held to the model at every step.

use std::collections::{BTreeMap, HashMap};

use super::model::{Command, Model, Ticket};
use super::record::Record;
use super::{context, numbered, token};
use crate::account::check::check;
use crate::account::data::{self, Change};
use crate::account::kick::{self, Kick};
use crate::account::login::{self, Inherit, Login};
use crate::account::rotate::{self, Rotation};
use crate::account::{Context, Decision, Field, Fields, Plan, ban, logout, overview, renew};
use crate::duration::IdleTimeout;
use crate::error::{Error, Result};
use crate::reason::Reason;
use crate::settings::Settings;
use crate::time::{MINUTE, Millis, duration};

/// The longest store deadline, after which a store refuses a commit.
const DEADLINE: Millis = MINUTE;

#[derive(Default)]
pub(super) struct World {
    record: Record,
    model: Model,
    calls: Vec<Call>,
    now: Millis,
    begun: usize,
}

struct Call {
    command: Command,
    /// Also the number of a login's session.
    number: usize,
    began: Millis,
    /// The one session that the command is about, and everything.
    read: [Fields; 2],
    /// The model as it was at the read.
    saw: Model,
    decided: Option<(Plan, Millis)>,
}

impl World {
    /// Reads. A ticket's numbers count back from the newest session and its newest token.
    pub(super) fn begin(&mut self, mut command: Command) -> Option<usize> {
        let mut read = [self.record.heads(), self.record.heads()];
        if let Command::Renew(ticket)
        | Command::Increment(ticket)
        | Command::Rotate(ticket)
        | Command::Logout(ticket) = &mut command
        {
            let (number, session) = self.model.sessions.iter().rev().cycle().nth(ticket.0)?;
            *ticket = (*number, session.rotations.len().saturating_sub(ticket.1));
            read[0] = self.record.session(numbered(*number));
        }
        self.begun += 1;
        let (number, began, saw) = (self.begun, self.now, self.model.clone());
        self.calls.push(Call { command, number, began, read, saw, decided: None });
        Some(self.calls.len() - 1)
    }

    /// Takes a call one stage further, and gives its place if it has another.
    pub(super) fn advance(&mut self, which: usize) -> Option<usize> {
        let mut call = self.calls.remove(which.checked_rem(self.calls.len())?);
        self.pass(1);
        if self.now >= call.began + DEADLINE {
            return None;
        }
        if let Some((plan, at)) = call.decided.take() {
            self.commit(&call, &plan, at);
            return None;
        }
        let cx = context(self.now);
        let decided =
            call.read.iter().find_map(|read| decide(&call, read.clone(), &cx).transpose());
        let decided = decided.expect("all heads are enough for any rule");
        let refusal = decided.as_ref().err().map(Error::code);
        assert_eq!(refusal, call.saw.refusal(call.command, cx.now));
        let Ok(Some(plan)) = decided else {
            assert!(refusal.is_some() || call.saw.victims(call.command, cx.now).is_empty());
            return None;
        };
        call.decided = Some((plan, cx.now));
        self.calls.push(call);
        Some(self.calls.len() - 1)
    }

    pub(super) fn pass(&mut self, span: Millis) {
        self.now += span;
        if self.record.expires.is_some_and(|at| at <= self.now) {
            self.record = Record::default();
            self.model.bury_expired(self.now);
        }
    }

    fn commit(&mut self, call: &Call, plan: &Plan, at: Millis) {
        if !self.record.commit(plan, self.now) {
            return;
        }
        // However stale the read, the outcome must be right for the account as it is now.
        assert_eq!(self.model.refusal(call.command, at), None);
        let mut victims = self.model.victims(call.command, at);
        match call.command {
            Command::Renew(ticket) | Command::Increment(ticket) | Command::Rotate(ticket) => {
                assert!(self.model.accepts(ticket, self.now), "an ended session was revived");
            }
            // Which was used least is judged from the read. How many must go is not.
            Command::Login { .. } => {
                let chosen = call.saw.victims(call.command, at);
                assert_eq!(std::mem::replace(&mut victims, chosen).len(), victims.len());
            }
            _ => {}
        }
        assert!(victims.is_empty() || plan.revokes && plan.recalls && plan.wakes);
        let endings = self.model.apply(call.command, victims, (call.number, at));
        let mut told: Vec<(usize, Reason)> = (plan.events.iter())
            .filter_map(|event| Some((event.session_id.as_ref()?.parse().ok()?, event.reason?)))
            .collect();
        told.sort_by_key(|(number, _)| *number);
        assert_eq!(told, Vec::from_iter(BTreeMap::from_iter(endings)));
    }

    pub(super) fn compare(&self) {
        for (number, session) in &self.model.sessions {
            // Only the last eight earlier tokens are known.
            for generation in session.rotations.len().saturating_sub(8)..=session.rotations.len() {
                self.compare_token((*number, generation));
            }
        }
        let (listed, _) = overview::overview(&self.record.heads(), &context(self.now)).unwrap();
        let listed: HashMap<usize, Millis> = (listed.sessions.iter())
            .map(|session| (session.id().parse().unwrap(), session.expires_at().as_millisecond()))
            .collect();
        let live = self.model.live(self.now).map(|(number, session)| (number, session.deadline()));
        assert_eq!(listed, live.collect());
        // The record must also outlast the reason of a session that is left to run out.
        let needed = listed.values().max().map(|deadline| deadline + 30 * MINUTE);
        assert!(self.record.expires >= needed);
        let lasts_for_good = self.record.expires.is_none() && !self.record.values.is_empty();
        assert_eq!(lasts_for_good, self.model.ban.is_some());
    }

    fn compare_token(&self, ticket: Ticket) {
        let (session, id) = (&self.model.sessions[&ticket.0], numbered(ticket.0));
        assert!(session.ended.is_none() || !self.record.values.contains_key(&Field::Data(id)));
        let found = match check(self.record.session(id), &token(ticket), self.now) {
            Ok(stored) => {
                Ok(stored.entries().unwrap().get("n").map_or(0, |n| n.get().parse().unwrap()))
            }
            Err(Error::NoSession(none)) => Err(none.reason),
            Err(error) => panic!("{error}"),
        };
        let expected = match session.ending(self.now) {
            None if self.model.accepts(ticket, self.now) => Ok(session.count),
            None => Err(Reason::Rotated),
            Some((reason, at)) => {
                let kept = if reason == Reason::LoggedOut { MINUTE } else { 30 * MINUTE };
                let forgotten = self.now >= at + kept && found == Err(Reason::Unknown);
                Err(if forgotten { Reason::Unknown } else { reason })
            }
        };
        assert_eq!(found, expected, "{ticket:?} at {}", self.now);
    }
}

/// `None` if the rule needs all heads, and `Some(None)` if it has nothing to write.
fn decide(call: &Call, fields: Fields, cx: &Context) -> Result<Option<Option<Plan>>> {
    fn plan<T>(decision: Decision<T>) -> Option<Option<Plan>> {
        match decision {
            Decision::Commit(plan, _) => Some(Some(plan)),
            Decision::Done(_) => Some(None),
            Decision::ReadAllHeads => None,
        }
    }
    Ok(match call.command {
        Command::Login { device, idle, lifetime, limit, per_device } => {
            let settings = Settings { lifetime_jitter_percent: 0, ..Settings::default() };
            let idle = idle.map_or(IdleTimeout::Never, |idle| duration(idle).into());
            let login = Login::new("alice").device(device.to_string()).idle_timeout(idle);
            let login = if per_device { login.device_limit(limit) } else { login.limit(limit) };
            let mut login = login.lifetime(duration(lifetime));
            login.settle(&settings)?;
            let command = (&login, &token((call.number, 0)), &Inherit::Nothing);
            plan(login::login(fields, command, &settings, cx)?)
        }
        Command::Renew(ticket) => plan(renew::renew(fields, &token(ticket), cx)?),
        Command::Increment(ticket) => {
            plan(data::write(fields, &token(ticket), (&Change::new().increment("n", 1), 100), cx)?)
        }
        Command::Rotate(old) => {
            let tokens = (&token(old), &token((old.0, old.1 + 1)));
            plan(rotate::rotate(fields, tokens, Rotation::Now { reauthenticated: false }, cx)?)
        }
        Command::Logout(ticket) => plan(logout::logout(fields, &token(ticket), cx)?),
        Command::Kick { device } => {
            let which = device.map_or(Kick::all(), |device| Kick::all().device(device.to_string()));
            plan(kick::kick(fields, &which, cx)?)
        }
        Command::Ban(span) => plan(ban::ban(fields, ("alice", span, None), cx)?),
        Command::Unban => plan(ban::unban(fields, cx)?),
        Command::Tidy => plan(overview::tidy(fields, cx)?),
    })
}
