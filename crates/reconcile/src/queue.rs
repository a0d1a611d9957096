//! One controller's work queue.
//!
//! Each key runs at most once at a time. Workers are counted per lane: every key starts in a common
//! lane, where only the API server is called, and moves to its cloud account's lane once that is
//! known. A dead endpoint so fills its own lane and no other.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use capstan_cache::Key;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    Change,
    /// The initial list and resyncs.
    Routine,
}

/// `None` is the common lane.
type LaneName = Option<Arc<str>>;
type Place = (Priority, u64, Key);

#[derive(Default)]
struct Lane {
    running: usize,
    ready: BTreeSet<Place>,
}

#[derive(Default)]
struct Entry {
    state: State,
    timer: Option<(Instant, Priority)>,
}

#[derive(Default)]
enum State {
    #[default]
    Idle,
    Ready(Ticket, LaneName),
    Running {
        ticket: Ticket,
        started: Instant,
        slot: Option<LaneName>,
        again: Option<Priority>,
        /// The lane that had no room.
        blocked: Option<LaneName>,
    },
}

#[derive(Clone, Copy)]
struct Ticket {
    priority: Priority,
    number: u64,
    issued: Instant,
}

#[derive(Default)]
struct Inner {
    entries: HashMap<Key, Entry>,
    lanes: HashMap<LaneName, Lane>,
    timers: BTreeSet<(Instant, Key)>,
    tickets: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Load {
    pub changes: usize,
    pub routine: usize,
    pub running: Vec<Duration>,
    pub added: u64,
}

pub(crate) struct Queue {
    inner: Mutex<Inner>,
    changed: Notify,
    pub workers: usize,
}

impl Queue {
    pub fn new(workers: usize) -> Self {
        Self {
            inner: Mutex::default(),
            changed: Notify::new(),
            workers: workers.max(1),
        }
    }

    pub fn add(&self, key: &Key, priority: Priority) {
        self.inner.lock().add(key, priority);
        self.changed.notify_one();
    }

    /// The next key to run, and how long it waited. One task at a time may call this.
    pub async fn next(&self) -> (Key, Duration) {
        loop {
            let timer = {
                let mut inner = self.inner.lock();
                inner.fire_timers();
                if let Some(next) = inner.start(self.workers) {
                    return next;
                }
                inner.timers.first().map(|(due, _)| *due)
            };
            match timer {
                Some(due) => drop(tokio::time::timeout_at(due, self.changed.notified()).await),
                None => self.changed.notified().await,
            }
        }
    }

    /// Moves a running key to `lane`. On `false` its run must end; it keeps its turn there.
    pub fn enter(&self, key: &Key, lane: &str) -> bool {
        let wanted: LaneName = Some(lane.into());
        let mut inner = self.inner.lock();
        let Inner { entries, lanes, .. } = &mut *inner;
        let Some(State::Running { slot, blocked, .. }) = entries.get_mut(key).map(|e| &mut e.state)
        else {
            return true;
        };
        if slot.as_ref() == Some(&wanted) {
            return true;
        }
        vacate(lanes, slot.take());
        self.changed.notify_one();
        let lane = lanes.entry(wanted.clone()).or_default();
        let has_room = lane.running < self.workers;
        if has_room {
            lane.running += 1;
            *slot = Some(wanted);
        } else {
            *blocked = Some(wanted);
        }
        has_room
    }

    /// Gives up a running key's worker, while its run goes on.
    pub fn leave(&self, key: &Key) {
        let mut inner = self.inner.lock();
        let Inner { entries, lanes, .. } = &mut *inner;
        if let Some(State::Running { slot, .. }) = entries.get_mut(key).map(|e| &mut e.state) {
            vacate(lanes, slot.take());
            self.changed.notify_one();
        }
    }

    /// Ends a key's run, and replaces its timer.
    pub fn finish(&self, key: &Key, timer: Option<(Duration, Priority)>) {
        let mut inner = self.inner.lock();
        let Some(entry) = inner.entries.remove(key) else {
            return;
        };
        if let Some((due, _)) = entry.timer {
            inner.timers.remove(&(due, key.clone()));
        }
        if let Some((delay, priority)) = timer {
            let due = Instant::now() + delay;
            inner.timers.insert((due, key.clone()));
            inner.entries.entry(key.clone()).or_default().timer = Some((due, priority));
        }
        if let State::Running {
            ticket,
            slot,
            again,
            blocked,
            ..
        } = entry.state
        {
            vacate(&mut inner.lanes, slot);
            if let Some(lane) = blocked {
                inner.line_up(key, ticket, lane);
            }
            if let Some(priority) = again {
                inner.add(key, priority);
            }
        }
        self.changed.notify_one();
    }

    /// Forgets everything, once no key is running.
    pub fn clear(&self) {
        let mut inner = self.inner.lock();
        *inner = Inner {
            tickets: inner.tickets,
            ..Inner::default()
        };
    }

    pub fn load(&self) -> Load {
        let inner = self.inner.lock();
        let mut load = Load {
            added: inner.tickets,
            ..Load::default()
        };
        for entry in inner.entries.values() {
            match &entry.state {
                State::Idle => {}
                State::Ready(ticket, _) if ticket.priority == Priority::Change => load.changes += 1,
                State::Ready(..) => load.routine += 1,
                State::Running { started, .. } => load.running.push(started.elapsed()),
            }
        }
        load
    }
}

impl Inner {
    fn add(&mut self, key: &Key, priority: Priority) {
        let ticket = match &mut self.entries.entry(key.clone()).or_default().state {
            State::Running { again, .. } => {
                *again = Some(again.map_or(priority, |again| again.min(priority)));
                return;
            }
            // The change may be a pause or another endpoint, so it goes back to the common lane.
            State::Ready(ticket, lane) => {
                if let Some(lane) = self.lanes.get_mut(lane) {
                    lane.ready
                        .remove(&(ticket.priority, ticket.number, key.clone()));
                }
                Ticket {
                    priority: ticket.priority.min(priority),
                    ..*ticket
                }
            }
            State::Idle => {
                self.tickets += 1;
                Ticket {
                    priority,
                    number: self.tickets,
                    issued: Instant::now(),
                }
            }
        };
        self.line_up(key, ticket, None);
    }

    fn line_up(&mut self, key: &Key, ticket: Ticket, lane: LaneName) {
        let place = (ticket.priority, ticket.number, key.clone());
        self.lanes
            .entry(lane.clone())
            .or_default()
            .ready
            .insert(place);
        self.entries.entry(key.clone()).or_default().state = State::Ready(ticket, lane);
    }

    fn fire_timers(&mut self) {
        let now = Instant::now();
        while self.timers.first().is_some_and(|(due, _)| *due <= now)
            && let Some((_, key)) = self.timers.pop_first()
        {
            if let Some((_, priority)) = self.entries.get_mut(&key).and_then(|e| e.timer.take()) {
                self.add(&key, priority);
            }
        }
    }

    fn start(&mut self, workers: usize) -> Option<(Key, Duration)> {
        let (name, lane) = self
            .lanes
            .iter_mut()
            .filter(|(_, lane)| lane.running < workers && !lane.ready.is_empty())
            .min_by(|(_, a), (_, b)| a.ready.first().cmp(&b.ready.first()))?;
        let (_, _, key) = lane.ready.pop_first()?;
        let entry = self.entries.get_mut(&key)?;
        let State::Ready(ticket, _) = entry.state else {
            return None;
        };
        lane.running += 1;
        entry.state = State::Running {
            ticket,
            started: Instant::now(),
            slot: Some(name.clone()),
            again: None,
            blocked: None,
        };
        Some((key, ticket.issued.elapsed()))
    }
}

fn vacate(lanes: &mut HashMap<LaneName, Lane>, slot: Option<LaneName>) {
    let Some(name) = slot else { return };
    if let Some(lane) = lanes.get_mut(&name) {
        lane.running = lane.running.saturating_sub(1);
        if lane.running == 0 && lane.ready.is_empty() {
            lanes.remove(&name);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn key(name: &str) -> Key {
        Key::new("team", name)
    }

    fn ready(queue: &Queue) -> Option<String> {
        queue.next().now_or_never().map(|(key, _)| key.name)
    }

    #[tokio::test]
    async fn changes_go_ahead_of_routine_work() {
        let queue = Queue::new(10);
        for name in ["a", "b", "c"] {
            queue.add(&key(name), Priority::Routine);
        }
        queue.add(&key("c"), Priority::Change);
        let order: Vec<_> = std::iter::from_fn(|| ready(&queue)).collect();
        assert_eq!(order, ["c", "a", "b"]);
    }

    #[tokio::test]
    async fn a_key_added_while_it_runs_runs_once_more_afterwards() {
        let queue = Queue::new(10);
        queue.add(&key("a"), Priority::Change);
        ready(&queue).unwrap();
        queue.add(&key("a"), Priority::Change);
        queue.add(&key("a"), Priority::Change);
        assert_eq!(ready(&queue), None);
        queue.finish(&key("a"), None);
        assert_eq!(ready(&queue).unwrap(), "a");
        queue.finish(&key("a"), None);
        assert_eq!(ready(&queue), None);
        assert!(queue.inner.lock().entries.is_empty());
    }

    #[tokio::test]
    async fn a_dead_endpoint_fills_only_its_own_lane() {
        let queue = Queue::new(1);
        for name in ["stuck", "behind", "healthy"] {
            queue.add(&key(name), Priority::Change);
        }
        assert_eq!(ready(&queue).unwrap(), "stuck");
        assert!(queue.enter(&key("stuck"), "dead"));
        assert_eq!(ready(&queue).unwrap(), "behind");
        assert!(!queue.enter(&key("behind"), "dead"));
        queue.finish(&key("behind"), None);
        assert_eq!(ready(&queue).unwrap(), "healthy");
        assert!(queue.enter(&key("healthy"), "alive"));
        assert_eq!(ready(&queue), None);

        queue.finish(&key("stuck"), None);
        assert_eq!(ready(&queue).unwrap(), "behind");
        assert!(queue.enter(&key("behind"), "dead"));
    }

    #[tokio::test(start_paused = true)]
    async fn the_latest_timer_replaces_the_earlier_one() {
        let (queue, started) = (Queue::new(1), Instant::now());
        for seconds in [5, 60] {
            queue.add(&key("a"), Priority::Change);
            ready(&queue).unwrap();
            let timer = (Duration::from_secs(seconds), Priority::Change);
            queue.finish(&key("a"), Some(timer));
        }
        queue.next().await;
        assert_eq!(started.elapsed().as_secs(), 60);
    }
}
