//! The users and tokens that all clients share, and the choice of the next call.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;

use super::Role;
use crate::history::{Call, Operation, Outcome, Ticket, User};
use crate::wire::{Credential, Request};

/// Writers race on these.
const BUSY: Range<usize> = 0..4;
const MIDDLING: Range<usize> = 4..12;
/// Written seldom enough to be leased.
const CALM: Range<usize> = 12..24;
/// Ended tokens stay in use too: they are the ones that must not work.
const TOKENS_KEPT: usize = 5;
/// A new user then takes the seat, so first logins keep happening and no history grows long.
const LOGINS_PER_USER: usize = 40;

pub(super) struct Users {
    seats: Vec<Seat>,
    next_user: User,
    next_key: u32,
}

#[derive(Default)]
struct Seat {
    user: User,
    logins: usize,
    /// Newest first.
    tokens: VecDeque<(User, Ticket, Credential)>,
    /// Guesses, which only keep most calls from being refused.
    seems_banned: bool,
    seems_logged_in: bool,
}

impl Default for Users {
    fn default() -> Self {
        let seats: Vec<_> = (0..).take(CALM.end).map(Seat::of).collect();
        Self { next_user: seats.len() as User, seats, next_key: 0 }
    }
}

impl Users {
    pub fn choose(&mut self, role: Role, rng: &mut Rng) -> (usize, Request) {
        let group = match (role, rng.u8(..100)) {
            (Role::Writer, ..72) | (Role::Reader, ..15) => BUSY,
            (Role::Writer, ..95) | (Role::Reader, ..40) => MIDDLING,
            _ => CALM,
        };
        let index = rng.usize(group);
        let seat = &mut self.seats[index];
        if seat.logins >= LOGINS_PER_USER {
            *seat = Seat { tokens: std::mem::take(&mut seat.tokens), ..Seat::of(self.next_user) };
            self.next_user += 1;
        }
        let age = if rng.u8(..100) < 55 { 0 } else { rng.usize(..TOKENS_KEPT) };
        let held = seat.tokens.get(age).or(seat.tokens.front());
        let call = match (role, held.map(|(_, ticket, _)| *ticket)) {
            (Role::Reader, Some(ticket)) if rng.u8(..100) < 92 => Call::Check(ticket),
            (Role::Reader, _) => Call::List,
            (Role::Writer, _) if seat.seems_banned && rng.bool() => Call::Unban,
            (Role::Writer, Some(ticket)) if seat.seems_logged_in || rng.bool() => {
                self.next_key += 1;
                change(ticket, self.next_key, rng)
            }
            (Role::Writer, _) => Call::Login,
        };
        let request = match held.filter(|_| call.ticket().is_some()) {
            Some((user, _, held)) => Request { user: *user, call, credential: Some(held.clone()) },
            None => Request { user: seat.user, call, credential: None },
        };
        seat.logins += usize::from(call == Call::Login);
        (index, request)
    }

    pub fn learn(&mut self, seat: usize, operation: &Operation, credential: Option<Credential>) {
        let seat = &mut self.seats[seat];
        if let Some((ticket, credential)) = operation.issued().zip(credential) {
            seat.tokens.push_front((operation.user, ticket, credential));
            seat.tokens.truncate(TOKENS_KEPT);
        }
        let newest = seat.tokens.front().map(|(_, ticket, _)| *ticket);
        match (operation.call, &operation.outcome) {
            (_, Outcome::Issued { .. }) => seat.seems_logged_in = true,
            (call, Outcome::NoSession(_)) if call.ticket() == newest => {
                seat.seems_logged_in = false;
            }
            (Call::Ban, _) | (_, Outcome::Banned) => seat.seems_banned = true,
            (Call::Unban, Outcome::Done) => seat.seems_banned = false,
            _ => {}
        }
    }
}

impl Seat {
    fn of(user: User) -> Self {
        Self { user, ..Self::default() }
    }
}

fn change(ticket: Ticket, key: u32, rng: &mut Rng) -> Call {
    match rng.u8(..100) {
        ..52 => Call::Write(ticket, key),
        52..70 => Call::Login,
        70..79 => Call::Rotate(ticket),
        79..87 => Call::Logout(ticket),
        87..92 => Call::KickSession(ticket),
        92..97 => Call::KickAll,
        97..99 => Call::Ban,
        _ => Call::Unban,
    }
}
