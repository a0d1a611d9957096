//! EC2 shows a new resource late. A deletion that finds nothing just after a create must not
//! conclude that nothing was made.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use capstan_reconcile::Fault;
use parking_lot::Mutex;

/// By the machines' tokens.
pub struct Doubts {
    /// How long EC2 is given to show what was made.
    window: Duration,
    /// When this process first acted. An earlier one may have sent anything until then.
    began: OnceLock<Instant>,
    /// When a create was last sent whose result has not been seen, if one was.
    sent: Mutex<HashMap<String, Option<Instant>>>,
}

impl Doubts {
    pub fn new(window: Duration) -> Self {
        Self {
            window,
            began: OnceLock::new(),
            sent: Mutex::default(),
        }
    }

    /// When a create may last have been sent.
    fn last(&self, token: &str) -> Option<Instant> {
        let began = *self.began.get_or_init(Instant::now);
        self.sent.lock().get(token).copied().unwrap_or(Some(began))
    }

    pub fn is_open(&self, token: &str) -> bool {
        self.last(token)
            .is_some_and(|at| at.elapsed() < self.window)
    }

    /// `None` says that all that was sent has been seen or refused.
    pub fn set(&self, token: &str, sent: Option<Instant>) {
        self.sent.lock().insert(token.into(), sent);
    }

    /// Makes a call that creates something, which is then in doubt unless AWS refused it.
    pub async fn creating<T>(
        &self,
        token: &str,
        call: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let before = self.last(token);
        let outcome = call.await;
        let was_refused = outcome.as_ref().is_err_and(|fault| match fault {
            Fault::Transient(why) => why.reason == "InsufficientCapacity",
            Fault::Halted => false,
            _ => true,
        });
        self.set(
            token,
            if was_refused {
                before
            } else {
                Some(Instant::now())
            },
        );
        outcome
    }

    pub fn forget(&self, token: &str) {
        self.sent.lock().remove(token);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_an_earlier_process_may_have_sent_is_in_doubt() {
        let doubts = Doubts::new(Duration::from_secs(3600));
        assert!(doubts.is_open("a"));
        doubts.set("a", None);
        assert!(!doubts.is_open("a"));
        doubts.set("a", Some(Instant::now()));
        assert!(doubts.is_open("a"));
        assert!(!Doubts::new(Duration::ZERO).is_open("a"));
    }
}
