use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tokio::time::Instant;
use tracing::Instrument;

use crate::account::{Account, Budget};
use crate::{Change, Fault, guard, metrics};

const DEFAULT_DEADLINE: Duration = Duration::from_secs(30);
const DEFAULT_BUDGET: Budget = Budget {
    interval: Duration::from_millis(5),
    burst: 400,
};

/// The way to one account of one service. Doors to the same account share its budget and throttle.
///
/// The futures handed to it must do nothing until they are polled.
#[derive(Clone, Debug)]
pub struct Door {
    account: Arc<Account>,
    budget: Budget,
    deadline: Duration,
}

impl Door {
    /// Allows 200 calls a second in bursts of 400, and 30 s for each. `account` appears in
    /// conditions, so it must hold no secret.
    pub fn new(service: &'static str, account: &str) -> Self {
        Self {
            account: Account::named(service, account),
            budget: DEFAULT_BUDGET,
            deadline: DEFAULT_DEADLINE,
        }
    }

    #[must_use]
    pub fn with_budget(mut self, per_second: u32, burst: u32) -> Self {
        self.budget = Budget {
            interval: Duration::from_secs(1) / per_second.max(1),
            burst: burst.max(1),
        };
        self
    }

    /// The same door with another deadline, for a long poll or an image pull.
    #[must_use]
    pub fn within(&self, deadline: Duration) -> Self {
        Self {
            deadline,
            ..self.clone()
        }
    }

    /// Makes a call that changes none of the user's resources. Logins belong here too.
    pub fn read<T>(
        &self,
        operation: &'static str,
        call: impl Future<Output = Result<T, Fault>>,
    ) -> impl Future<Output = Result<T, Fault>> {
        // Here and below: each enclosing future would otherwise copy the call on the stack.
        let call = Box::pin(call);
        async move {
            self.account.admit(self.budget).await?;
            self.send(operation, call).await
        }
    }

    /// Makes a mutation. A rehearsal notes it and ends with [`Fault::Halted`].
    pub fn change<T>(
        &self,
        change: Change,
        call: impl Future<Output = Result<T, Fault>>,
    ) -> impl Future<Output = Result<T, Fault>> {
        let mutation = self.mutate(change, Box::pin(call));
        async { mutation.await?.ok_or(Fault::Halted) }
    }

    /// Makes a mutation that later steps do not depend on. A rehearsal notes it and goes on.
    pub fn adjust(
        &self,
        change: Change,
        call: impl Future<Output = Result<(), Fault>>,
    ) -> impl Future<Output = Result<(), Fault>> {
        let mutation = self.mutate(change, Box::pin(call));
        async { mutation.await.map(drop) }
    }

    async fn mutate<T>(
        &self,
        change: Change,
        call: impl Future<Output = Result<T, Fault>>,
    ) -> Result<Option<T>, Fault> {
        let guard = guard::current()?;
        self.account.admit(self.budget).await?;
        if !guard.permit(&change).await? {
            return Ok(None);
        }
        // Asked at every poll: a process frozen while connecting must not send once thawed.
        let mut call = pin!(call);
        let fenced = poll_fn(|context| {
            if guard.leads() {
                call.as_mut().poll(context)
            } else {
                Poll::Ready(Err(Fault::Halted))
            }
        });
        let reply = self.send(change.operation, fenced).await?;
        tracing::info!(
            operation = change.operation,
            resource = change.target,
            "Made a change"
        );
        Ok(Some(reply))
    }

    async fn send<T>(
        &self,
        operation: &'static str,
        call: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let Account { service, name, .. } = &*self.account;
        let span = tracing::info_span!(
            "cloud_call",
            otel.name = format_args!("{service} {operation}"),
            otel.kind = "client",
            service,
            operation,
            result = tracing::field::Empty,
        );
        let started = Instant::now();
        let reply = tokio::time::timeout(self.deadline, call)
            .instrument(span.clone())
            .await;
        let reply = match reply {
            Ok(Err(Fault::Throttled(asked))) => Err(Fault::Throttled(self.account.pause(asked))),
            Ok(reply) => reply,
            Err(_) => Err(Fault::transient(
                "TimedOut",
                format!(
                    "{service} at {name} did not answer {operation} within {:?}",
                    self.deadline
                ),
            )),
        };
        let result = reply.as_ref().map_or_else(Fault::class, |_| "success");
        span.record("result", result);
        metrics::observe(service, operation, result, started.elapsed());
        reply
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use futures::future::BoxFuture;

    use super::*;
    use crate::{Guard, guarded, unguarded};

    struct Switch {
        permits: bool,
        leads: AtomicBool,
    }

    impl Guard for Switch {
        fn permit<'a>(&'a self, _: &'a Change) -> BoxFuture<'a, Result<bool, Fault>> {
            Box::pin(async { Ok(self.permits) })
        }
        fn leads(&self) -> bool {
            self.leads.load(Ordering::SeqCst)
        }
    }

    fn switch(permits: bool) -> Arc<Switch> {
        let leads = AtomicBool::new(true);
        Arc::new(Switch { permits, leads })
    }

    async fn must_not_run() -> Result<(), Fault> {
        panic!("the call was made")
    }

    fn change() -> Change {
        Change::create("Create", "server a")
    }

    #[tokio::test(start_paused = true)]
    async fn a_throttle_pauses_its_whole_account_and_no_other() {
        let asked = Duration::from_secs(20);
        let first = Door::new("throttle", "a");
        let reply = first.read("Get", async { Err::<(), _>(Fault::Throttled(asked)) });
        assert_eq!(reply.await, Err(Fault::Throttled(asked)));
        drop(first);

        let same = Door::new("throttle", "a");
        let refused = same.read("Get", must_not_run()).await;
        assert_eq!(refused, Err(Fault::Throttled(asked)));
        let other = Door::new("throttle", "b");
        assert_eq!(other.read("Get", async { Ok(1) }).await, Ok(1));
        tokio::time::advance(asked).await;
        assert_eq!(same.read("Get", async { Ok(2) }).await, Ok(2));
    }

    #[tokio::test(start_paused = true)]
    async fn calls_beyond_the_burst_wait_their_turn() {
        let door = Door::new("budget", "a").with_budget(10, 5);
        let started = Instant::now();
        for _ in 0..25 {
            door.read("Get", async { Ok(()) }).await.unwrap();
        }
        assert_eq!(started.elapsed(), Duration::from_secs(2));
    }

    #[tokio::test(start_paused = true)]
    async fn a_silent_service_meets_the_deadline() {
        let door = Door::new("deadline", "a");
        let reply: Result<(), _> = door.read("Get", std::future::pending()).await;
        assert_eq!(reply.unwrap_err().why().reason, "TimedOut");
    }

    #[tokio::test]
    async fn a_mutation_needs_a_guard() {
        let door = Door::new("guard", "a");
        assert!(door.change(change(), must_not_run()).await.is_err());
        let open = unguarded(door.change(change(), async { Ok(1) })).await;
        assert_eq!(open, Ok(1));
    }

    #[tokio::test]
    async fn a_rehearsal_makes_no_call() {
        let door = Door::new("rehearsal", "a");
        let changed = guarded(switch(false), door.change(change(), must_not_run())).await;
        assert_eq!(changed, Err(Fault::Halted));
        let adjusted = guarded(switch(false), door.adjust(change(), must_not_run())).await;
        assert_eq!(adjusted, Ok(()));
    }

    #[tokio::test]
    async fn a_mutation_stops_where_the_lease_ran_out() {
        let guard = switch(true);
        let call = async {
            guard.leads.store(false, Ordering::SeqCst);
            tokio::task::yield_now().await;
            must_not_run().await
        };
        let door = Door::new("fence", "a");
        let reply = guarded(guard.clone(), door.change(change(), call)).await;
        assert_eq!(reply, Err(Fault::Halted));
    }
}
