//! The request budget and the throttle that all callers of one account share.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::Fault;

/// A `Retry-After` of zero must not become a hot loop, nor a garbled one stop work for good.
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub interval: Duration,
    pub burst: u32,
}

#[derive(Debug)]
pub(crate) struct Account {
    pub service: &'static str,
    pub name: String,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    /// When the calls admitted so far will have been paid for.
    spent_until: Instant,
    paused_until: Instant,
}

type Accounts = HashMap<(&'static str, String), Arc<Account>>;
static ACCOUNTS: LazyLock<Mutex<Accounts>> = LazyLock::new(Mutex::default);

impl Account {
    pub fn named(service: &'static str, name: &str) -> Arc<Self> {
        let now = Instant::now();
        let mut accounts = ACCOUNTS.lock();
        accounts.retain(|_, account| {
            Arc::strong_count(account) > 1 || account.state.lock().paused_until > now
        });
        let account = accounts.entry((service, name.into())).or_insert_with(|| {
            Arc::new(Self {
                service,
                name: name.into(),
                state: Mutex::new(State {
                    spent_until: now,
                    paused_until: now,
                }),
            })
        });
        Arc::clone(account)
    }

    /// Waits for this call's turn, or fails while the service has asked for a pause.
    pub async fn admit(&self, budget: Budget) -> Result<(), Fault> {
        self.check_pause()?;
        let wait = {
            let now = Instant::now();
            let mut state = self.state.lock();
            state.spent_until = state.spent_until.max(now) + budget.interval;
            (state.spent_until - now).saturating_sub(budget.interval * budget.burst)
        };
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
            self.check_pause()?;
        }
        Ok(())
    }

    /// Returns the pause as it will be kept.
    pub fn pause(&self, asked: Duration) -> Duration {
        let pause = asked.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let mut state = self.state.lock();
        state.paused_until = state.paused_until.max(Instant::now() + pause);
        pause
    }

    fn check_pause(&self) -> Result<(), Fault> {
        let left = self.state.lock().paused_until - Instant::now();
        if left.is_zero() {
            Ok(())
        } else {
            Err(Fault::Throttled(left))
        }
    }
}
