//! The retry table.
//!
//! Attempts fall on fixed points after the first failure (1, 3, 7, 15 … times the first delay),
//! so a restarted manager resumes the same schedule from the stored start alone.

use std::time::Duration;

use capstan_door::{Fault, Why};
use jiff::Timestamp;

use crate::annotations::{Backoff, FORMAT, FaultClass};
use crate::clock;

const SECOND: Duration = Duration::from_secs(1);
const MINUTE: Duration = Duration::from_secs(60);
/// Bounds a stored pause, which a tenant can edit.
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    first: Duration,
    longest: Duration,
}

impl Schedule {
    pub const TRANSIENT: Self = Self {
        first: SECOND,
        longest: Duration::from_secs(5 * 60),
    };
    pub const REFUSED: Self = Self {
        first: MINUTE,
        longest: Duration::from_secs(30 * 60),
    };

    /// The time from `now` to the first point of the schedule that is later than it.
    fn next_point_in(self, since: Timestamp, now: Timestamp) -> Duration {
        let elapsed = clock::between(since, now);
        let (mut point, mut delay) = (self.first, self.first);
        while point <= elapsed && delay < self.longest {
            delay = (delay * 2).min(self.longest);
            point += delay;
        }
        if point > elapsed {
            return point - elapsed;
        }
        let past = (elapsed - point).as_nanos() % self.longest.as_nanos();
        self.longest - Duration::from_nanos(u64::try_from(past).unwrap_or_default())
    }

    /// The delay after a failure at `now`. A slow attempt can end just before a point, which is
    /// then skipped.
    pub fn delay_after_failure(self, since: Timestamp, now: Timestamp) -> Duration {
        let least = self.first - Duration::from_nanos(1);
        least + self.next_point_in(since, clock::after(now, least))
    }
}

impl Backoff {
    fn schedule(&self) -> Schedule {
        match self.class {
            FaultClass::Rejected | FaultClass::Denied => Schedule::REFUSED,
            // Up to a quarter more, drawn from what is stored so that a restart draws the same.
            FaultClass::Transient | FaultClass::Throttled => {
                let seed = self.since.subsec_nanosecond().unsigned_abs();
                let jitter = fastrand::Rng::with_seed(seed.into()).u64(0..250);
                Schedule {
                    first: SECOND + Duration::from_millis(jitter),
                    ..Schedule::TRANSIENT
                }
            }
        }
    }
}

pub(crate) fn next_attempt_in(backoff: &Backoff, now: Timestamp) -> Duration {
    match backoff.until {
        Some(until) => clock::between(now, until).min(LONGEST_PAUSE),
        None => backoff.schedule().next_point_in(backoff.since, now),
    }
}

/// One object's failures.
#[derive(Clone, Debug, Default)]
pub(crate) struct Retry {
    /// Boxed, since few objects have one.
    hold: Option<Box<Hold>>,
    /// A failure that was followed by work in progress. Services often fail only at the end of a
    /// long task, and starting that task again is no reason to start the schedule again.
    unresolved: Option<Box<Hold>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Hold {
    pub stored: Backoff,
    pub due: Timestamp,
    /// Unknown after a restart.
    pub why: Option<Why>,
}

impl Retry {
    pub fn hold(&self) -> Option<&Hold> {
        self.hold.as_deref()
    }

    /// Takes up what an earlier leader stored.
    pub fn restore(&mut self, stored: Backoff, now: Timestamp) {
        let due = clock::after(now, next_attempt_in(&stored, now));
        let why = None;
        self.hold = Some(Box::new(Hold { stored, due, why }));
    }

    /// The hold that forbids trying these inputs now, if any.
    pub fn forbids(&self, fingerprint: &str, now: Timestamp) -> Option<&Hold> {
        self.hold()
            .filter(|hold| hold.stored.fingerprint == fingerprint && now < hold.due)
    }

    pub fn failed(&mut self, fault: &Fault, fingerprint: &str, now: Timestamp) -> &Hold {
        let recurs = |hold: &Hold| {
            hold.stored.class == FaultClass::Rejected
                || hold
                    .why
                    .as_ref()
                    .is_some_and(|why| why.message == fault.why().message)
        };
        let earlier = self
            .hold
            .take()
            .into_iter()
            .chain(self.unresolved.take().filter(|hold| recurs(hold)));
        let earlier = earlier.map(|hold| hold.stored);
        let since = earlier
            .filter(|earlier| earlier.fingerprint == fingerprint)
            .map(|earlier| earlier.since)
            .fold(now, Timestamp::min);
        let (class, pause) = match fault {
            Fault::Rejected(_) => (FaultClass::Rejected, None),
            Fault::Denied(_) => (FaultClass::Denied, None),
            Fault::Throttled(pause) => (FaultClass::Throttled, Some((*pause).max(SECOND))),
            _ => (FaultClass::Transient, None),
        };
        let stored = Backoff {
            format: FORMAT,
            class,
            since,
            fingerprint: fingerprint.into(),
            until: pause.map(|pause| clock::after(now, pause)),
        };
        let delay = pause.unwrap_or_else(|| stored.schedule().delay_after_failure(since, now));
        self.hold.insert(Box::new(Hold {
            stored,
            due: clock::after(now, delay),
            why: Some(fault.why()),
        }))
    }

    pub fn progressed(&mut self) {
        self.unresolved = self.hold.take().or(self.unresolved.take());
    }

    /// Ties the hold to other inputs.
    pub fn rekey(&mut self, fingerprint: String) {
        if let Some(hold) = &mut self.hold {
            hold.stored.fingerprint = fingerprint;
        }
    }

    pub fn reset(&mut self) {
        *self = Self::default();
    }
}

/// The delay after failures that are not stored, such as those of writes to the API server.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Streak(Option<Timestamp>);

impl Streak {
    pub fn failed(&mut self, now: Timestamp) -> Duration {
        Schedule::TRANSIENT.delay_after_failure(*self.0.get_or_insert(now), now)
    }

    pub fn reset(&mut self) {
        self.0 = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: u64) -> Timestamp {
        clock::after(Timestamp::UNIX_EPOCH, Duration::from_secs(seconds))
    }

    fn rejected() -> Fault {
        Fault::rejected("Refused", "no")
    }

    /// The gaps between attempts that each fail as soon as they are due.
    fn gaps(fault: &Fault, count: usize) -> Vec<Duration> {
        let (mut retry, mut now) = (Retry::default(), at(0));
        let gap = |_| {
            let due = retry.failed(fault, "a", now).due;
            clock::between(std::mem::replace(&mut now, due), due)
        };
        (0..count).map(gap).collect()
    }

    #[test]
    fn a_refusal_doubles_from_one_minute_to_thirty() {
        let expected = [1, 2, 4, 8, 16, 30, 30, 30].map(|minutes| MINUTE * minutes);
        assert_eq!(gaps(&rejected(), 8), expected);
        assert_eq!(gaps(&Fault::denied("Denied", "no"), 8), expected);
    }

    #[test]
    fn a_transient_fault_doubles_from_one_second_to_five_minutes() {
        let gaps = gaps(&Fault::transient("Down", "no"), 12);
        assert!((SECOND..SECOND * 5 / 4).contains(&gaps[0]));
        assert_eq!(gaps[3], gaps[0] * 8);
        assert_eq!(gaps[10..], [MINUTE * 5; 2]);
    }

    #[test]
    fn a_throttle_lasts_as_long_as_asked_across_a_restart() {
        let mut retry = Retry::default();
        let stored = retry
            .failed(&Fault::Throttled(MINUTE), "a", at(0))
            .stored
            .clone();
        retry.reset();
        retry.restore(stored, at(20));
        assert_eq!(retry.forbids("a", at(20)).unwrap().due, at(60));
    }

    #[test]
    fn only_other_inputs_end_a_hold_early() {
        let mut retry = Retry::default();
        retry.failed(&rejected(), "a", at(0));
        retry.failed(&rejected(), "a", at(60));
        assert!(retry.forbids("a", at(179)).is_some());
        assert!(retry.forbids("b", at(61)).is_none());
        assert_eq!(retry.failed(&rejected(), "b", at(61)).due, at(121));
    }

    #[test]
    fn a_refusal_at_the_end_of_a_task_keeps_doubling() {
        let mut retry = Retry::default();
        retry.failed(&rejected(), "a", at(0));
        retry.progressed();
        assert!(retry.hold().is_none());
        assert_eq!(retry.failed(&rejected(), "a", at(70)).due, at(180));
    }

    #[test]
    fn a_transient_fault_at_the_end_of_a_task_keeps_doubling_only_if_it_recurs() {
        let delay_after = |second: &str| {
            let mut retry = Retry::default();
            retry.failed(&Fault::transient("Task", "no memory"), "a", at(0));
            retry.progressed();
            retry.progressed();
            let due = retry
                .failed(&Fault::transient("Task", second), "a", at(1500))
                .due;
            clock::between(at(1500), due)
        };
        assert!(delay_after("no memory") > SECOND * 2);
        assert!(delay_after("timed out") < SECOND * 2);
    }

    #[test]
    fn events_and_restarts_never_allow_six_refusals_in_28_minutes() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut retry, mut attempts) = (Retry::default(), 0);
            for second in 0..28 * 60 {
                if let (0, Some(hold)) = (random.u32(0..90), retry.hold().cloned()) {
                    retry.reset();
                    retry.restore(hold.stored, at(second));
                }
                if retry.forbids("a", at(second)).is_none() {
                    retry.failed(&rejected(), "a", at(second));
                    attempts += 1;
                }
            }
            assert!((3..=5).contains(&attempts), "seed {seed}: {attempts}");
        }
    }

    #[test]
    fn a_forged_time_delays_no_longer_than_the_table_allows() {
        let mut stored = Retry::default()
            .failed(&rejected(), "a", at(0))
            .stored
            .clone();
        stored.since = Timestamp::MAX;
        assert_eq!(next_attempt_in(&stored, at(0)), MINUTE);
        stored.since = Timestamp::MIN;
        assert!(next_attempt_in(&stored, at(0)) <= MINUTE * 30);
        stored.until = Some(Timestamp::MAX);
        assert_eq!(next_attempt_in(&stored, at(0)), LONGEST_PAUSE);
    }
}
