//! A run's summary, for people.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use crate::check::{Verdict, first_good_check};
use crate::clock::{Micros, SECOND, seconds};
use crate::history::{Call, History, Operation, Outcome};

const RECOVERY_TARGET: Micros = 2 * SECOND;
/// For each promise. One bug usually has thousands of witnesses.
const VIOLATIONS_SHOWN: usize = 3;

#[derive(Debug)]
pub struct Report<'a> {
    pub history: &'a History,
    pub verdict: &'a Verdict<'a>,
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.calls(f)?;
        self.faults(f)?;
        let Verdict { violations, losses } = self.verdict;
        writeln!(
            f,
            "  lost in failovers, as allowed: {} {losses:?}",
            losses.values().sum::<usize>()
        )?;
        writeln!(f, "  violations: {}", violations.len())?;
        self.violations(f)
    }
}

impl Report<'_> {
    fn calls(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let History { began, ended, operations, strikes } = self.history;
        let count =
            |wanted: fn(&Operation) -> bool| operations.iter().filter(|o| wanted(o)).count();
        let (total, time) = (operations.len(), seconds(ended - began));
        writeln!(f, "  {total} operations and {} faults in {time:.0} s", strikes.len())?;
        writeln!(
            f,
            "  checks: {}, of which {} valid, and {} of those under a lease",
            count(|o| matches!(o.call, Call::Check(_))),
            count(|o| matches!(o.call, Call::Check(_)) && o.is_acknowledged()),
            count(Operation::is_from_memory),
        )?;
        writeln!(
            f,
            "  acknowledged: {} logins ({} replacing), {} data writes, {} rotations, \
             {} logouts, kicks and bans",
            count(|o| o.call == Call::Login && o.is_acknowledged()),
            count(|o| !o.replaced().is_empty()),
            count(|o| matches!(o.call, Call::Write(..)) && o.is_acknowledged()),
            count(|o| matches!(o.call, Call::Rotate(_)) && o.is_acknowledged()),
            count(|o| o.call != Call::Unban && o.outcome == Outcome::Done),
        )?;
        writeln!(
            f,
            "  failed: {} unavailable, {} unconfirmed, {} with their instance",
            count(|o| o.outcome == Outcome::Unavailable),
            count(|o| o.outcome == Outcome::Unconfirmed),
            count(|o| o.outcome == Outcome::Killed),
        )
    }

    fn faults(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let History { operations, strikes, .. } = self.history;
        let mut recoveries = BTreeMap::<_, Vec<_>>::new();
        for strike in strikes {
            recoveries
                .entry(strike.fault)
                .or_default()
                .extend(first_good_check(strike, operations));
        }
        writeln!(f, "  {:<20}{:>9}  first good check: median, worst", "fault", "recovered")?;
        for (fault, times) in &mut recoveries {
            times.sort_unstable();
            let [median, worst] = [times.get(times.len() / 2), times.last()]
                .map(|time| time.map_or(f64::NAN, |time| seconds(*time)));
            let (fault, count) = (format!("{fault:?}"), times.len());
            writeln!(f, "  {fault:<20}{count:>9}  {median:>22.3} s {worst:.3} s")?;
        }
        let slow = recoveries.values().flatten().filter(|time| **time > RECOVERY_TARGET).count();
        writeln!(f, "  recoveries over the target of {} s: {slow}", seconds(RECOVERY_TARGET))?;
        let unasked =
            strikes.iter().filter(|s| s.failover.is_some() && !s.fault.replaces_primary());
        writeln!(f, "  failovers that no fault asked for: {}", unasked.count())
    }

    fn violations(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let time = |at: Micros| seconds(at - self.history.began);
        let mut by_promise = BTreeMap::<_, Vec<_>>::new();
        for violation in &self.verdict.violations {
            by_promise.entry(violation.promise).or_default().push(violation);
        }
        for (promise, violations) in by_promise {
            writeln!(f, "  promise {} ({promise:?}): {}", promise as u8, violations.len())?;
            for violation in violations.into_iter().take(VIOLATIONS_SHOWN) {
                writeln!(f, "    at {:.4} s, {}", time(violation.at), violation.what)?;
                let first =
                    violation.evidence.iter().map(|o| o.began).min().unwrap_or(violation.at);
                let strikes = self.history.strikes.iter();
                for strike in strikes.filter(|s| s.began <= violation.at && first <= s.ended) {
                    let (began, restored) = (time(strike.began), time(strike.restored));
                    writeln!(f, "      {began:.4} to {restored:.4} s  {:?}", strike.fault)?;
                }
                for Operation { instance, user, call, outcome, began, ended } in &violation.evidence
                {
                    write!(f, "      {:.4} to {:.4} s  ", time(*began), time(*ended))?;
                    writeln!(f, "instance {instance}, user {user}: {call:?} -> {outcome:?}")?;
                }
            }
        }
        Ok(())
    }
}
