//! One server, which each instance reaches through a relay of its own.

use fastrand::Rng;
use testkit::{Options, Redis, Relay};

use super::{Blow, Stage, a_while, freeze, restart};
use crate::clock::{MILLISECOND, SECOND, duration, pause};
use crate::fault::Fault;
use crate::history::INSTANCES;

/// Found in the requests of a data write, and of any change to an account.
const COMMITS: [&[u8]; 2] = [b"\"count\"", b"\"format\""];

pub(super) struct Standalone {
    relays: [Relay; INSTANCES],
    server: Redis,
}

impl Standalone {
    pub fn with(options: Options) -> Self {
        let server = Redis::with(options);
        Self { relays: std::array::from_fn(|_| Relay::to(server.port())), server }
    }
}

impl Stage for Standalone {
    fn url(&self, instance: usize) -> String {
        self.relays[instance].url()
    }

    fn nodes(&self) -> &[Redis] {
        std::slice::from_ref(&self.server)
    }

    fn strike(&self, fault: Fault, rng: &mut Rng) -> Blow {
        let relay = &self.relays[rng.usize(..INSTANCES)];
        match fault {
            Fault::RestartServer => return restart(&self.server, rng),
            Fault::FreezeServer => return freeze(&self.server, rng),
            Fault::DropReplies => {
                for commit in COMMITS.repeat(6) {
                    self.relays.iter().for_each(|relay| relay.drop_next_reply_to(commit));
                    pause(150 * MILLISECOND);
                }
            }
            Fault::DeliverLate => {
                for commit in COMMITS.repeat(2) {
                    let held = relay.hold_next_request(commit);
                    pause(200 * MILLISECOND);
                    relay.cut();
                    pause(rng.i64(0..400) * MILLISECOND);
                    held.release();
                }
            }
            Fault::CutConnections => {
                relay.refuse(true);
                relay.cut();
                pause(a_while(rng));
                relay.refuse(false);
            }
            Fault::DelayReplies => {
                relay.delay_replies(duration(a_while(rng) / 2));
                pause(2 * SECOND);
                relay.delay_replies(duration(0));
            }
            Fault::StallSubscriber => {
                relay.block_subscribers(true);
                pause(SECOND + a_while(rng));
                relay.block_subscribers(false);
            }
            other => panic!("{other:?} cannot strike a standalone server"),
        }
        Blow::restored_now()
    }

    fn wait_healthy(&self) {}
}
