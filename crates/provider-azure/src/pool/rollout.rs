//! Decides how far a pool grows, and which instances it loses.
//!
//! Capacity only ever goes up here. Lowering it would let Azure choose the instances, and take them
//! without a drain; deleting an instance lowers it by one.

use capstan_azure_api::pool::{Amount, RollingUpdate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub replicas: usize,
    surge: usize,
    unavailable: usize,
}

impl Limits {
    pub fn new(replicas: usize, strategy: &RollingUpdate) -> Self {
        let hundredths = |amount: &Option<Amount>| amount.as_ref()?.hundredths_of(replicas);
        let surge = hundredths(&strategy.max_surge).map_or(1, |it| it.div_ceil(100));
        let unavailable = hundredths(&strategy.max_unavailable).map_or(0, |it| it / 100);
        Self {
            replicas,
            surge,
            // Percentages can both come to nothing, which would stop every update.
            unavailable: unavailable.max(usize::from(surge == 0)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Its Node is not ready, or has not been heard of.
    Unready,
    Ready,
    /// It has failed, or somebody has asked for it to go.
    Condemned,
    /// Its Machine is being drained.
    Draining,
    /// Azure is deleting it, and may or may not still count it in the capacity.
    Deleting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat {
    pub phase: Phase,
    /// Whether it has the model that the pool asks for.
    pub is_current: bool,
}

impl Seat {
    fn stays(&self) -> bool {
        matches!(self.phase, Phase::Unready | Phase::Ready)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Moves {
    /// Set only if it is above the present one.
    pub capacity: Option<usize>,
    /// Positions among the seats.
    pub remove: Vec<usize>,
}

/// `seats` are in the order in which the delete policy would have them go.
pub fn next(limits: Limits, capacity: usize, seats: &[Seat]) -> Moves {
    let Limits {
        replicas,
        surge,
        unavailable,
    } = limits;
    let with = |phase, is_current| {
        let wanted = Seat { phase, is_current };
        (0..)
            .zip(seats)
            .filter(move |(_, seat)| **seat == wanted)
            .map(|(at, _)| at)
    };
    let count = |holds: &dyn Fn(&Seat) -> bool| seats.iter().filter(|it| holds(it)).count();
    let mut remove: Vec<usize> = with(Phase::Condemned, true)
        .chain(with(Phase::Condemned, false))
        .collect();

    let current = count(&|it| it.stays() && it.is_current);
    let spare = with(Phase::Unready, true).chain(with(Phase::Ready, true));
    remove.extend(spare.take(current.saturating_sub(replicas)));

    // An outdated instance that is not ready may only seem so, and counts against the limit too.
    let (least, outdated) = (
        replicas.saturating_sub(unavailable),
        count(&|it| it.stays() && !it.is_current),
    );
    let proven = with(Phase::Ready, true).count().min(replicas);
    let budget = (proven + outdated).saturating_sub(least);
    let ready_budget = (proven + with(Phase::Ready, false).count()).saturating_sub(least);
    let old = with(Phase::Unready, false).chain(with(Phase::Ready, false).take(ready_budget));
    let old: Vec<_> = old.take(budget).collect();

    let most = replicas
        .saturating_add(surge)
        .saturating_sub(count(&|it| it.phase == Phase::Deleting));
    let wanted = (replicas + outdated - old.len()).min(most);
    remove.extend(old);
    Moves {
        capacity: (wanted > capacity).then_some(wanted),
        remove,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(replicas: usize, surge: usize, unavailable: usize) -> Limits {
        let count = |n: usize| Some(Amount::Count(n.try_into().unwrap()));
        let strategy = RollingUpdate {
            max_surge: count(surge),
            max_unavailable: count(unavailable),
            ..Default::default()
        };
        Limits::new(replicas, &strategy)
    }

    /// `r` is ready and `u` unready; a capital is up to date.
    fn decide(limits: Limits, seats: &str) -> (Option<usize>, Vec<usize>) {
        let seat = |letter: char| Seat {
            phase: match letter.to_ascii_lowercase() {
                'r' => Phase::Ready,
                'u' => Phase::Unready,
                'c' => Phase::Condemned,
                _ => Phase::Draining,
            },
            is_current: letter.is_uppercase(),
        };
        let moves = next(
            limits,
            seats.len(),
            &seats.chars().map(seat).collect::<Vec<_>>(),
        );
        (moves.capacity, moves.remove)
    }

    #[test]
    fn percentages_round_towards_availability() {
        let percent = |text: &str| Some(Amount::Percentage(text.into()));
        let of = |surge, unavailable| {
            let strategy = RollingUpdate {
                max_surge: percent(surge),
                max_unavailable: percent(unavailable),
                ..Default::default()
            };
            Limits::new(10, &strategy)
        };
        assert_eq!(of("25%", "25%"), limits(10, 3, 2));
        assert_eq!(of("0%", "5%"), limits(10, 0, 1));
    }

    #[test]
    fn an_old_instance_stays_until_a_new_one_is_ready() {
        let three = limits(3, 1, 0);
        assert_eq!(decide(three, "rrr"), (Some(4), vec![]));
        assert_eq!(decide(three, "rrrU"), (None, vec![]));
        assert_eq!(decide(three, "rrrR"), (None, vec![0]));
        assert_eq!(decide(three, "drrR"), (None, vec![]));
        assert_eq!(decide(limits(3, 0, 1), "rrr"), (None, vec![0]));
    }

    #[test]
    fn a_bad_image_is_the_first_to_go_once_corrected() {
        assert_eq!(decide(limits(3, 1, 0), "rrru"), (None, vec![3]));
    }

    #[test]
    fn lost_statuses_cost_no_instance() {
        assert_eq!(decide(limits(3, 1, 0), "uuuU"), (None, vec![]));
        assert_eq!(decide(limits(3, 1, 0), "UUU"), (None, vec![]));
    }

    #[test]
    fn shrinking_takes_the_condemned_then_the_unready_then_by_policy() {
        assert_eq!(decide(limits(3, 1, 0), "RRUC"), (None, vec![3]));
        assert_eq!(decide(limits(1, 1, 0), "RRUC"), (None, vec![3, 2, 0]));
        assert_eq!(decide(limits(0, 1, 0), "rR"), (None, vec![1, 0]));
    }

    /// Plays Azure, the kubelets and core in a random order, with the odd failure and new model.
    #[test]
    fn every_rollout_keeps_its_limits_and_ends() {
        for seed in 0..2000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let limits = limits(random.usize(0..8), random.usize(0..4), random.usize(0..4));
            let Limits {
                replicas,
                surge,
                unavailable,
            } = limits;
            let old = Seat {
                phase: Phase::Ready,
                is_current: false,
            };
            let mut seats = vec![old; random.usize(0..10)];
            let (mut capacity, ceiling) = (seats.len(), seats.len().max(replicas + surge));
            let counts_deleting = random.bool();
            let ready = |seats: &[Seat]| seats.iter().filter(|it| it.phase == Phase::Ready).count();
            for turn in 0..600 {
                let (before, moves) = (ready(&seats), next(limits, capacity, &seats));
                for at in moves.remove {
                    seats[at].phase = Phase::Draining;
                }
                capacity = moves.capacity.unwrap_or(capacity);
                let floor = before.min(replicas.saturating_sub(unavailable));
                assert!(ready(&seats) >= floor, "seed {seed}: too few in {seats:?}");
                let counted = |it: &&Seat| counts_deleting || it.phase != Phase::Deleting;
                if seats.iter().filter(counted).count() < capacity && random.bool() {
                    seats.push(Seat {
                        phase: Phase::Unready,
                        is_current: true,
                    });
                }
                assert!(seats.len() <= ceiling, "seed {seed}: too many in {seats:?}");
                if turn < 40 && random.usize(..20) == 0 {
                    seats.iter_mut().for_each(|it| it.is_current = false);
                }
                let Some(at) = random.choice(0..seats.len()) else {
                    continue;
                };
                match seats[at].phase {
                    Phase::Unready if turn < 40 && random.bool() => {
                        seats[at].phase = Phase::Condemned
                    }
                    Phase::Unready => seats[at].phase = Phase::Ready,
                    Phase::Draining => {
                        seats[at].phase = Phase::Deleting;
                        capacity -= usize::from(!counts_deleting);
                    }
                    Phase::Deleting => {
                        seats.remove(at);
                        capacity -= usize::from(counts_deleting);
                    }
                    Phase::Ready | Phase::Condemned => {}
                }
            }
            let done = Seat {
                phase: Phase::Ready,
                is_current: true,
            };
            assert_eq!(
                (capacity, seats),
                (replicas, vec![done; replicas]),
                "seed {seed}"
            );
        }
    }
}
