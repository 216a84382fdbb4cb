//! The faults that Sentinel and Cluster share.

use fastrand::Rng;
use testkit::Redis;

use super::{Blow, a_while, freeze, restart};
use crate::clock::{MILLISECOND, pause};
use crate::fault::Fault;

/// `await_successor` returns when a new primary has been announced.
pub(super) fn strike(
    fault: Fault,
    (primary, replicas): (&Redis, &[&Redis]),
    await_successor: impl FnOnce(),
    rng: &mut Rng,
) -> Blow {
    let replica = rng.choice(replicas).expect("a replica");
    match fault {
        Fault::RestartReplica => return restart(replica, rng),
        Fault::FreezeReplica => return freeze(replica, rng),
        Fault::FreezePrimary => primary.freeze(),
        Fault::CrashPrimary => primary.kill(),
        Fault::CrashPrimaryAhead => {
            replicas.iter().for_each(|replica| replica.freeze());
            // Or the writes would wait in the replicas' sockets, and not be lost.
            primary.query::<()>(&["CLIENT", "KILL", "TYPE", "replica"]);
            pause(rng.i64(300..700) * MILLISECOND);
            primary.kill();
            replicas.iter().for_each(|replica| replica.thaw());
        }
        other => panic!("{other:?} cannot strike this topology"),
    }
    await_successor();
    let blow = Blow { lossy: true, ..Blow::restored_now() };
    pause(a_while(rng));
    if fault == Fault::FreezePrimary {
        primary.thaw();
    } else {
        primary.restart();
    }
    blow
}
