//! The clients, which make random calls on the instances and record them.

mod users;

use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;
use parking_lot::Mutex;

use self::users::Users;
use crate::clock::{MILLISECOND, Micros, now, pause};
use crate::history::{Operation, Outcome};
use crate::instance::Instance;
use crate::wire::Reply;

const WRITE_EVERY: Micros = 100 * MILLISECOND;
const READ_EVERY: Micros = 5 * MILLISECOND;

/// Readers are clients of their own, so that checks go on while every writer waits out a lease.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Reader,
    Writer,
}

/// The clients of each instance.
pub(crate) const CLIENTS: [(Role, usize); 2] = [(Role::Reader, 3), (Role::Writer, 6)];

#[derive(Default)]
pub(crate) struct Workload {
    pub operations: Mutex<Vec<Operation>>,
    users: Mutex<Users>,
    stopped: AtomicBool,
}

/// Stops the clients when dropped, and so after a panic too.
pub(crate) struct Running<'a>(pub &'a Workload);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.stopped.store(true, Ordering::Relaxed);
    }
}

impl Workload {
    pub fn client(&self, role: Role, (index, instance): (usize, &Instance), mut rng: Rng) {
        while !self.stopped.load(Ordering::Relaxed) {
            let Ok(mut connection) = instance.connect() else {
                pause(10 * MILLISECOND);
                continue;
            };
            let (mut connected, mut sent) = (true, now());
            while connected && !self.stopped.load(Ordering::Relaxed) {
                pause(match role {
                    Role::Reader => sent + rng.i64(0..2 * READ_EVERY) - now(),
                    // All writers wake on one beat, so that they really race.
                    Role::Writer => WRITE_EVERY - now() % WRITE_EVERY,
                });
                let (seat, request) = self.users.lock().choose(role, &mut rng);
                sent = now();
                let Reply { outcome, credential, began, ended } =
                    connection.call(&request).unwrap_or_else(|_| {
                        connected = false;
                        let outcome = Outcome::Killed;
                        Reply { outcome, credential: None, began: sent, ended: now() }
                    });
                let (user, call) = (request.user, request.call);
                let operation = Operation { instance: index, user, call, outcome, began, ended };
                self.users.lock().learn(seat, &operation, credential);
                self.operations.lock().push(operation);
            }
        }
    }
}
