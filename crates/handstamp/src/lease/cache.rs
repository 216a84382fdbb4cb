//! The sessions that this handle holds, and which ones are worth a lease.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use tokio::time::Instant;

use crate::account::info::Stored;
use crate::settings::Settings;
use crate::store::LEASE;
use crate::text::{AccountId, SessionId, Text};
use crate::token::Token;

/// Allows for clocks that run at different rates.
const MARGIN: Duration = Duration::from_millis(50);
/// A second check this soon after the first takes a lease. A lease costs Redis several reads'
/// time, and with a longer span too many go to sessions that are not checked a third time.
const SOON_MS: u32 = 100;
/// A check this soon after a lease has run out takes the next one at once.
const AFTERMATH: Duration = Duration::from_millis(300);
/// After two writes this close together, an account is not leased for as long again.
const BUSY_MS: u32 = 1000;
/// Few enough slots that they stay in the processor's cache.
const SLOT_BITS: u32 = 14;

pub(crate) struct Cache {
    held: quick_cache::sync::Cache<(AccountId, SessionId), Held, ByBytes>,
    /// By a hash of the account. Accounts that share one only cost each other a read.
    accounts: Box<[AccountSlot]>,
    /// By a hash of the session: some bits of that hash, and when it was last checked.
    checks: Box<[AtomicU64]>,
    /// Counts the times that everything was dropped.
    resets: AtomicU64,
    wanted: bool,
    listening: AtomicBool,
    refused_at: AtomicU32,
    origin: Instant,
}

#[derive(Default)]
struct AccountSlot {
    recalls: AtomicU64,
    written_at: AtomicU32,
    busy_at: AtomicU32,
}

#[derive(Clone)]
struct Held {
    stored: Arc<Stored>,
    claim: Claim,
}

/// Taken before asking for a lease. Any recall from then on voids it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    recalls: u64,
    until: Instant,
}

impl Claim {
    fn is_recent(self, now: Instant) -> bool {
        now < self.until + AFTERMATH
    }
}

pub(crate) enum Lookup {
    Held(Arc<Stored>),
    WorthLeasing(Claim),
    Absent,
}

impl Lookup {
    pub(crate) fn claim(self) -> Option<Claim> {
        if let Self::WorthLeasing(claim) = self { Some(claim) } else { None }
    }
}

impl Cache {
    pub(crate) fn new(settings: &Settings) -> Self {
        let bytes = settings.cache_bytes;
        Self {
            held: quick_cache::sync::Cache::with_weighter(bytes / 2048, bytes as u64, ByBytes),
            accounts: (0..1 << SLOT_BITS).map(|_| AccountSlot::default()).collect(),
            checks: (0..1 << SLOT_BITS).map(|_| AtomicU64::new(0)).collect(),
            resets: AtomicU64::new(0),
            wanted: settings.leases && bytes > 0,
            listening: AtomicBool::new(false),
            refused_at: AtomicU32::new(0),
            origin: Instant::now(),
        }
    }

    pub(crate) fn look_up(&self, token: &Token) -> Lookup {
        if !self.wanted {
            return Lookup::Absent;
        }
        let now = Instant::now();
        let held = self.held.get(&(token.account, token.session));
        let lately_held = match held {
            Some(held) if self.stands(token.account, held.claim, now) => {
                return Lookup::Held(held.stored);
            }
            held => held.is_some_and(|held| held.claim.is_recent(now)),
        };
        let tick = self.tick(now);
        let repeated = self.note_check(token.session, tick) || lately_held;
        let recent = |at: &AtomicU32| tick.wrapping_sub(at.load(Relaxed)) < BUSY_MS;
        if !repeated
            || !self.listening.load(Relaxed)
            || recent(&self.refused_at)
            || recent(&self.slot(token.account).busy_at)
        {
            return Lookup::Absent;
        }
        Lookup::WorthLeasing(Claim {
            recalls: self.recalls(token.account),
            until: now + LEASE - MARGIN,
        })
    }

    pub(crate) fn hold(&self, token: &Token, stored: Arc<Stored>, claim: Claim) {
        self.held.insert((token.account, token.session), Held { stored, claim });
    }

    /// The store gave no lease, so stop asking for a while.
    pub(crate) fn refused(&self) {
        self.refused_at.store(self.tick(Instant::now()), Relaxed);
    }

    /// Drops the account's sessions, and any grant that is on its way.
    pub(crate) fn recall(&self, account: AccountId) {
        let (slot, tick) = (self.slot(account), self.tick(Instant::now()));
        slot.recalls.fetch_add(1, SeqCst);
        if tick.wrapping_sub(slot.written_at.swap(tick, Relaxed)) < BUSY_MS {
            slot.busy_at.store(tick, Relaxed);
        }
    }

    /// Drops a session that is still valid, so that its renewal is seen.
    pub(crate) fn forget(&self, token: &Token) {
        self.held.remove(&(token.account, token.session));
    }

    pub(crate) fn recall_all(&self) {
        self.resets.fetch_add(1, SeqCst);
    }

    /// Without messages every lease would cost writers a full wait, so none is taken.
    pub(crate) fn set_listening(&self, listening: bool) {
        self.listening.store(listening, Relaxed);
        self.recall_all();
    }

    /// Frees what can no longer be used.
    pub(crate) fn purge(&self) {
        let now = Instant::now();
        self.held.retain(|_, held| held.claim.is_recent(now));
    }

    fn stands(&self, account: AccountId, claim: Claim, now: Instant) -> bool {
        now < claim.until && claim.recalls == self.recalls(account)
    }

    /// Both counts only rise, so their sum changes whenever either does.
    fn recalls(&self, account: AccountId) -> u64 {
        self.slot(account).recalls.load(SeqCst) + self.resets.load(SeqCst)
    }

    /// Gives whether the session was also checked a moment ago.
    fn note_check(&self, session: SessionId, tick: u32) -> bool {
        let hash = hash(session);
        let (slot, tag) = (&self.checks[index(hash)], (hash >> SLOT_BITS) as u32);
        let last = slot.swap(u64::from(tag) << 32 | u64::from(tick), Relaxed);
        (last >> 32) as u32 == tag && tick.wrapping_sub(last as u32) < SOON_MS
    }

    fn slot(&self, account: AccountId) -> &AccountSlot {
        &self.accounts[index(hash(account))]
    }

    /// Wrapping milliseconds, which begin late enough that zero is long ago.
    fn tick(&self, now: Instant) -> u32 {
        ((now - self.origin).as_millis() as u32).wrapping_add(BUSY_MS)
    }
}

/// Ids are random already, so mixing eight of their characters is enough.
fn hash<const N: usize>(id: Text<N>) -> u64 {
    id.as_number().wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn index(hash: u64) -> usize {
    (hash >> (64 - SLOT_BITS)) as usize
}

#[derive(Clone)]
struct ByBytes;

impl quick_cache::Weighter<(AccountId, SessionId), Held> for ByBytes {
    fn weight(&self, _: &(AccountId, SessionId), held: &Held) -> u64 {
        held.stored.weight() as u64
    }
}
