use std::future::pending;
use std::time::Duration;

use tokio::sync::watch;

use crate::clock::Moment;

/// Timers stand still during a suspend, so a long wait looks at the clock this often.
const RECHECK: Duration = Duration::from_secs(1);

/// One unbroken period of leading.
#[derive(Clone, Copy, Debug, Default)]
struct Term {
    number: u64,
    until: Moment,
}

impl Term {
    fn is_running(&self) -> bool {
        Moment::now() < self.until
    }
}

/// Whether this process may act. It runs out by itself, even if the elector never runs again.
#[derive(Clone, Debug)]
pub struct Leadership {
    term: watch::Receiver<Term>,
    only: Option<u64>,
}

impl Leadership {
    /// For a process that runs without leader election.
    pub fn always() -> Self {
        Self {
            term: watch::channel(Term {
                number: 0,
                until: Moment::NEVER,
            })
            .1,
            only: None,
        }
    }

    /// Reads the clock at each call. Ask immediately before every mutation.
    pub fn is_held(&self) -> bool {
        self.covers(&self.term.borrow())
    }

    /// A handle that is never held again once the present term ends. Work that holds it cannot
    /// resume, with what it read before, after another process has led in between.
    #[must_use]
    pub fn this_term(&self) -> Self {
        Self {
            term: self.term.clone(),
            only: self.only.or(Some(self.term.borrow().number)),
        }
    }

    /// Returns once leadership is held.
    pub async fn acquired(&self) {
        let ended = self
            .term
            .clone()
            .wait_for(|term| self.covers(term))
            .await
            .is_err();
        if ended {
            pending::<()>().await;
        }
    }

    /// Returns once the term running at this call has ended, even if another has begun since.
    pub fn lost(&self) -> impl Future<Output = ()> + Send + use<> {
        let mut this = self.this_term();
        async move {
            while this.is_held() {
                let wait = this.term.borrow().until.remaining().min(RECHECK);
                tokio::select! {
                    Ok(()) = this.term.changed() => {}
                    () = tokio::time::sleep(wait) => {}
                }
            }
        }
    }

    fn covers(&self, term: &Term) -> bool {
        self.only.is_none_or(|number| number == term.number) && term.is_running()
    }
}

/// The elector's side of [`Leadership`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Mandate(watch::Sender<Term>);

impl Mandate {
    pub fn leadership(&self) -> Leadership {
        Leadership {
            term: self.0.subscribe(),
            only: None,
        }
    }

    pub fn is_held(&self) -> bool {
        self.0.borrow().is_running()
    }

    /// Extends the running term, or begins another if it has run out.
    pub fn hold_until(&self, until: Moment) {
        self.0.send_modify(|term| {
            term.number += u64::from(!term.is_running());
            term.until = until;
        });
    }

    pub fn end(&self) {
        self.0.send_modify(|term| term.until = Moment::default());
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt as _;

    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[tokio::test]
    async fn always_is_held_and_never_lost() {
        let leadership = Leadership::always().this_term();
        leadership.acquired().await;
        assert!(leadership.is_held());
        assert!(leadership.lost().now_or_never().is_none());
    }

    #[test]
    fn runs_out_with_no_task_running() {
        let mandate = Mandate::default();
        assert!(!mandate.leadership().is_held());
        mandate.hold_until(Moment::now() + Duration::from_millis(20));
        std::thread::sleep(Duration::from_millis(21));
        assert!(!mandate.leadership().is_held());
    }

    #[tokio::test]
    async fn lost_returns_at_expiry_after_the_elector_is_gone() {
        let mandate = Mandate::default();
        let leadership = mandate.leadership();
        mandate.hold_until(Moment::now() + Duration::from_millis(20));
        drop(mandate);
        leadership.lost().await;
        assert!(!leadership.is_held());
        assert!(leadership.acquired().now_or_never().is_none());
    }

    #[tokio::test]
    async fn a_renewal_continues_the_term_and_a_gap_ends_it() {
        let mandate = Mandate::default();
        let leadership = mandate.leadership();
        mandate.hold_until(Moment::now() + HOUR);
        let (first, lost) = (leadership.this_term(), leadership.lost());
        mandate.hold_until(Moment::now() + 2 * HOUR);
        assert!(first.is_held());

        mandate.end();
        mandate.hold_until(Moment::now() + HOUR);
        assert!(leadership.is_held());
        assert!(!first.is_held() && !first.this_term().is_held());
        assert!(lost.now_or_never().is_some());
    }
}
