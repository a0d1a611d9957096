//! Waits that give up early, and then show what the manager was doing.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use capstan_testbed::plane::{condition, text};
use capstan_testbed::wait::{PATIENCE, Poll};
use serde_json::Value;

use crate::Bed;

const BACKOFF: &str = "/metadata/annotations/capstan.dev~1backoff";
/// How long a refusal may stand. A test may just have removed the cause of one that was there.
const OLD_REFUSAL: Duration = Duration::from_secs(20);
const NEW_REFUSAL: Duration = Duration::from_secs(4);
const QUIET: Duration = Duration::from_millis(1500);

fn class(backoff: &str) -> String {
    let backoff: Value = serde_json::from_str(backoff).unwrap_or_default();
    text(&backoff, "/class").into()
}

impl Bed {
    /// Fails if the object is refused for good before `holds`.
    pub async fn wait(
        &self,
        kind: &str,
        name: &str,
        what: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        self.watch(kind, name, what, |it| !it.is_null() && holds(it))
            .await
    }

    pub async fn ready(&self, kind: &str, name: &str) -> Result<Value> {
        let holds = |it: &Value| condition(it, "Ready")["status"] == "True";
        self.wait(kind, name, "ready", holds).await
    }

    pub async fn paused(&self, kind: &str, name: &str) -> Result<Value> {
        let holds = |it: &Value| condition(it, "Paused")["status"] == "True";
        self.wait(kind, name, "paused", holds).await
    }

    pub async fn gone(&self, kind: &str, name: &str) -> Result<()> {
        let gone = self.watch(kind, name, "gone", Value::is_null);
        gone.await.map(drop)
    }

    /// Waits until the object is not ready for this reason, and returns the message.
    pub async fn held(&self, kind: &str, name: &str, reason: &str) -> Result<String> {
        let holds = |it: &Value| condition(it, "Ready")["reason"] == reason;
        let object = self.wait(kind, name, reason, holds).await?;
        Ok(text(condition(&object, "Ready"), "/message").into())
    }

    /// Waits until the object backs off, and returns the class of the fault, such as `rejected`.
    pub async fn fault_class(&self, kind: &str, name: &str) -> Result<String> {
        let holds = |it: &Value| !text(it, BACKOFF).is_empty();
        let object = self.wait(kind, name, "backing off", holds).await?;
        Ok(class(text(&object, BACKOFF)))
    }

    /// Waits for an Event with this reason about the objects of that name.
    pub async fn event(&self, name: &str, reason: &str) -> Result<String> {
        let mut poll = Poll::new(PATIENCE);
        loop {
            let events = self.plane.events(&self.namespace, name).await?;
            if let Some(event) = events.iter().find(|it| it["reason"] == reason) {
                return Ok(event.to_string());
            }
            if !poll.again().await {
                bail!("{name} has no Event {reason}\n{}", self.story());
            }
        }
    }

    pub async fn until(&self, what: &str, mut holds: impl FnMut() -> bool) -> Result<()> {
        let mut poll = Poll::new(PATIENCE);
        while !holds() {
            if !poll.again().await {
                bail!("timed out waiting for {what}\n{}", self.story());
            }
        }
        Ok(())
    }

    /// Passes once a restart, which reconciles every object, has caused no write. Azure must not
    /// change at all.
    pub async fn at_rest(&self) -> Result<()> {
        let (mutations, mut writes) = (self.subscription.mutations().len(), Vec::new());
        for _ in 0..3 {
            let before = self.manager.writes()?.len();
            self.manager.restart().await?;
            self.quiet().await?;
            let sent = self.subscription.mutations().split_off(mutations);
            if !sent.is_empty() {
                bail!("the manager changed Azure at rest: {sent:#?}");
            }
            writes = self.manager.writes()?.split_off(before);
            if writes.is_empty() {
                return Ok(());
            }
        }
        bail!("the manager keeps writing: {writes:#?}")
    }

    /// Waits until the manager has reconciled, and has then done nothing for a while.
    async fn quiet(&self) -> Result<()> {
        let (mut poll, mut last) = (Poll::new(PATIENCE), (None, Instant::now()));
        while poll.again().await {
            let metrics = self.manager.metrics().await?;
            let runs = metrics.sum("controller_runtime_reconcile_total", &[]);
            let busy = metrics.sum("controller_runtime_active_workers", &[]);
            let activity = Some((runs, self.subscription.requests().len()));
            if activity != last.0 || runs <= Some(0.0) || busy > Some(0.0) {
                last = (activity, Instant::now());
            } else if last.1.elapsed() > QUIET {
                return Ok(());
            }
        }
        bail!("the manager does not come to rest\n{}", self.story())
    }

    /// An object that does not exist is null.
    async fn watch(
        &self,
        kind: &str,
        name: &str,
        what: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let mut poll = Poll::new(PATIENCE);
        let mut standing: Option<(String, Instant)> = None;
        loop {
            let object = self.plane.find(self.named(kind, name)).await?;
            let object = object.unwrap_or_default();
            if holds(&object) {
                return Ok(object);
            }
            let backoff = text(&object, BACKOFF);
            let limit = match &standing {
                None => Instant::now() + OLD_REFUSAL,
                Some((seen, limit)) if seen == backoff => *limit,
                Some(_) => Instant::now() + NEW_REFUSAL,
            };
            standing = Some((backoff.into(), limit));
            let is_refused = matches!(&*class(backoff), "rejected" | "denied");
            if (is_refused && Instant::now() > limit) || !poll.again().await {
                let status = &object["status"];
                bail!(
                    "{kind} {name} is not {what}: {backoff}\n{status}\n{}",
                    self.story()
                );
            }
        }
    }

    /// The last mutations and the end of the manager's log.
    pub fn story(&self) -> String {
        let mutations = self.subscription.mutations();
        let last = mutations.iter().skip(mutations.len().saturating_sub(8));
        let lines = last.map(|it| format!("{} {} {}\n", it.status, it.method, it.path));
        lines.chain([self.manager.log_tail(12)]).collect()
    }
}
