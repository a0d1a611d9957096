//! Decides which members a pool gains and loses.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Health {
    /// Its container is gone.
    Lost,
    /// It has no provider id yet, or its bootstrap failed, so nothing runs on it.
    Empty,
    /// Bootstrapping, or not heard from since a move.
    Starting,
    Available,
}

#[derive(Clone, Debug, Serialize)]
pub struct Seat {
    pub name: String,
    pub health: Health,
    /// Whether it runs the image that the pool asks for.
    pub current: bool,
    /// Annotated as the first to go.
    pub marked: bool,
    pub leaving: bool,
    pub failure_domain: Option<String>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The failure domain of each new member.
    pub add: Vec<Option<String>>,
    pub remove: Vec<String>,
}

/// Replacements come first: an outdated member that works goes only when the rest are enough.
pub fn changes(seats: &[&Seat], replicas: usize, domains: &[String], most_added: usize) -> Changes {
    let staying = seats.iter().copied().filter(|seat| !seat.leaving);
    let is_useless = |seat: &&Seat| {
        seat.health == Health::Lost || (!seat.current && seat.health == Health::Empty)
    };
    let (mut remove, mut kept): (Vec<_>, Vec<_>) = staying.partition(is_useless);
    kept.sort_by_key(|seat| (!seat.marked, seat.health, &seat.name));
    let (mut current, outdated): (Vec<_>, Vec<_>) = kept.into_iter().partition(|seat| seat.current);
    remove.extend(current.drain(..current.len().saturating_sub(replicas)));

    let is_available = |seat: &Seat| seat.health == Health::Available;
    let mut available = current
        .iter()
        .chain(&outdated)
        .filter(|seat| is_available(seat))
        .count();
    for seat in outdated {
        let left = available - usize::from(is_available(seat));
        if left >= replicas {
            available = left;
            remove.push(seat);
        }
    }

    let mut placed: Vec<_> = current
        .iter()
        .map(|seat| seat.failure_domain.clone())
        .collect();
    for _ in 0..(replicas - current.len()).min(most_added) {
        let load = |domain: &&String| {
            placed
                .iter()
                .flatten()
                .filter(|used| used == domain)
                .count()
        };
        placed.push(domains.iter().min_by_key(load).cloned());
    }
    Changes {
        add: placed.split_off(current.len()),
        remove: remove.into_iter().map(|seat| seat.name.clone()).collect(),
    }
}

/// Looks as random as upstream's, but a create that is sent twice names the same member.
pub fn member_name(pool_uid: &str, serial: u64) -> String {
    const SYMBOLS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
    let mut hasher = DefaultHasher::new();
    (pool_uid, serial).hash(&mut hasher);
    let mut random = fastrand::Rng::with_seed(hasher.finish());
    let suffix = (0..6)
        .filter_map(|_| random.choice(SYMBOLS))
        .map(|symbol| char::from(*symbol));
    format!("worker-{}", suffix.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seat(name: &str, health: Health, current: bool) -> Seat {
        Seat {
            name: name.into(),
            health,
            current,
            marked: false,
            leaving: false,
            failure_domain: Some("a".into()),
        }
    }

    fn decide(seats: &[Seat], replicas: usize) -> (usize, Vec<String>) {
        let changes = changes(&seats.iter().collect::<Vec<_>>(), replicas, &[], 10);
        (changes.add.len(), changes.remove)
    }

    #[test]
    fn new_members_fill_the_emptiest_domain_in_batches() {
        let (first, domains) = (
            seat("1", Health::Available, true),
            ["a", "b"].map(String::from),
        );
        let added = changes(&[&first], usize::MAX, &domains, 3).add;
        assert_eq!(added, ["b", "a", "b"].map(|domain| Some(domain.to_owned())));
    }

    #[test]
    fn marked_members_go_first_and_then_those_that_do_not_work() {
        let marked = Seat {
            marked: true,
            ..seat("3", Health::Available, true)
        };
        let seats = [
            seat("1", Health::Available, true),
            seat("2", Health::Starting, true),
            marked,
        ];
        assert_eq!(decide(&seats, 2), (0, vec!["3".into()]));
        assert_eq!(decide(&seats, 1), (0, vec!["3".into(), "2".into()]));
    }

    #[test]
    fn an_outdated_member_stays_until_its_replacement_works() {
        let old = || seat("old", Health::Available, false);
        assert_eq!(decide(&[old()], 1), (1, vec![]));
        assert_eq!(
            decide(&[old(), seat("new", Health::Empty, true)], 1),
            (0, vec![])
        );
        assert_eq!(
            decide(&[old(), seat("new", Health::Available, true)], 1),
            (0, vec!["old".into()])
        );
        assert_eq!(decide(&[old()], 0), (0, vec!["old".into()]));
        assert_eq!(
            decide(&[old(), seat("typo", Health::Empty, false)], 1),
            (1, vec!["typo".into()])
        );
    }

    #[test]
    fn lost_and_leaving_members_are_replaced() {
        let leaving = Seat {
            leaving: true,
            ..seat("2", Health::Available, true)
        };
        assert_eq!(
            decide(&[seat("1", Health::Lost, true), leaving], 2),
            (2, vec!["1".into()])
        );
    }
}
