//! The faults, and the order in which they come.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Topology {
    Standalone,
    Sentinel,
    Cluster,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    FreezeInstance,
    KillInstance,
    /// `CLIENT KILL TYPE pubsub` on every node, again and again.
    KillSubscribers,

    /// Kills the standalone server, and restarts it from its AOF.
    RestartServer,
    FreezeServer,
    /// Lets commits run, swallows their replies and cuts their connections.
    DropReplies,
    /// Holds commits back, cuts their connections, and delivers them after their resends.
    DeliverLate,
    CutConnections,
    DelayReplies,
    /// One instance's subscription stays open and hears nothing.
    StallSubscriber,

    /// Kills a primary, and restarts it once it has been replaced.
    CrashPrimary,
    /// The same, after replication has been cut for a moment.
    CrashPrimaryAhead,
    /// Freezes a primary, and thaws it once it has been replaced.
    FreezePrimary,
    OrderFailover,
    RestartReplica,
    FreezeReplica,
    RestartSentinel,
    Reshard,
}

use Fault::*;

const ANYWHERE: &[Fault] = &[FreezeInstance, KillInstance, KillSubscribers];
const FAILOVERS: &[Fault] = &[CrashPrimary, CrashPrimaryAhead, FreezePrimary, OrderFailover];
const ON_REPLICAS: &[Fault] = &[RestartReplica, FreezeReplica];
const ON_SERVER: &[Fault] = &[RestartServer, FreezeServer];
const ON_RELAYS: &[Fault] =
    &[DropReplies, DeliverLate, CutConnections, DelayReplies, StallSubscriber];

impl Fault {
    pub(crate) fn replaces_primary(self) -> bool {
        FAILOVERS.contains(&self)
    }
}

impl Topology {
    /// `count` faults, dealt from shuffled decks so that every kind comes about as often.
    pub fn schedule(self, count: usize, seed: u64) -> Vec<Fault> {
        let mut rng = Rng::with_seed(seed);
        let mut deal = |kinds: &[&[Fault]], count| {
            let decks = std::iter::repeat_with(|| {
                let mut deck = kinds.concat();
                rng.shuffle(&mut deck);
                deck
            });
            decks.flatten().take(count).collect::<Vec<_>>()
        };
        match self {
            Self::Standalone => deal(&[ANYWHERE, ON_SERVER, ON_RELAYS], count),
            Self::Sentinel => deal(&[ANYWHERE, FAILOVERS, ON_REPLICAS, &[RestartSentinel]], count),
            Self::Cluster => {
                // Redis 7.0 may drop slots when a primary that imported them fails over.
                let early = deal(&[ANYWHERE, FAILOVERS, ON_REPLICAS], count - count / 4);
                [early, deal(&[ANYWHERE, &[Reshard; 4]], count / 4)].concat()
            }
        }
    }
}
