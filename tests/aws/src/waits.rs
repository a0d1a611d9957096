//! Waits that end early when the object is refused, and that show what AWS said.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use capstan_testbed::plane::{Ref, condition, items, text};
use capstan_testbed::wait::{PATIENCE, Poll};
use serde_json::{Value, json};

use crate::Bed;

/// A back-off and its condition are written apart.
const NEW_REFUSAL: Duration = Duration::from_secs(5);
/// One that stood before the wait may be about to go.
const OLD_REFUSAL: Duration = Duration::from_secs(20);
const QUIET: Duration = Duration::from_millis(700);
const ROUNDS_TO_COME_TO_REST: usize = 3;

/// The back-off of a fault that does not pass by itself.
fn refusal(object: &Value) -> Option<String> {
    let backoff = object["metadata"]["annotations"]["capstan.dev/backoff"].as_str()?;
    let class = &serde_json::from_str::<Value>(backoff).ok()?["class"];
    (class == "rejected" || class == "denied").then(|| backoff.into())
}

fn conditions(object: &Value) -> String {
    let line = |it: &Value| {
        let [name, status, reason, message] =
            ["/type", "/status", "/reason", "/message"].map(|field| text(it, field));
        format!("  {name}={status} {reason}: {message}\n")
    };
    items(object, "/status/conditions")
        .iter()
        .map(line)
        .collect()
}

impl Bed {
    /// Waits until the object exists and `holds`, and returns it.
    pub async fn wait(
        &self,
        object: impl Into<Ref>,
        what: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let holds = |object: Option<&Value>| object.is_some_and(&holds);
        Ok(self
            .poll(object.into(), what, holds)
            .await?
            .unwrap_or_default())
    }

    /// Waits until `Ready` is true, for the present spec if the condition says which it is for.
    pub async fn ready(&self, object: &Value) -> Result<Value> {
        let holds = |object: &Value| {
            let ready = condition(object, "Ready");
            let seen = &ready["observedGeneration"];
            ready["status"] == "True"
                && (seen.is_null() || *seen == object["metadata"]["generation"])
        };
        self.wait(object, "ready", holds).await
    }

    /// Waits until a condition has this reason, and returns its message.
    pub async fn says(&self, object: &Value, name: &str, reason: &str) -> Result<String> {
        let holds = |object: &Value| condition(object, name)["reason"] == reason;
        let object = self
            .wait(object, &format!("{name}: {reason}"), holds)
            .await?;
        Ok(text(condition(&object, name), "/message").into())
    }

    /// Waits until `Ready` is not true, with these words in its message.
    pub async fn not_ready(&self, object: &Value, words: &str) -> Result<Value> {
        let holds = |object: &Value| {
            let ready = condition(object, "Ready");
            ready["status"] != "True" && text(ready, "/message").contains(words)
        };
        self.wait(object, &format!("not ready: {words}"), holds)
            .await
    }

    /// Waits until the value at a JSON pointer is `wanted`.
    pub async fn shows(&self, object: &Value, pointer: &str, wanted: Value) -> Result<Value> {
        let holds = |object: &Value| *object.pointer(pointer).unwrap_or(&Value::Null) == wanted;
        self.wait(object, &format!("{pointer} = {wanted}"), holds)
            .await
    }

    /// Waits until the object backs off, and returns the class of the fault.
    pub async fn fault_class(&self, object: &Value) -> Result<String> {
        let pointer = "/metadata/annotations/capstan.dev~1backoff";
        let holds = |object: &Value| !text(object, pointer).is_empty();
        let object = self.wait(object, "a back-off", holds).await?;
        let backoff: Value = serde_json::from_str(text(&object, pointer))?;
        Ok(text(&backoff, "/class").into())
    }

    pub async fn gone(&self, object: impl Into<Ref>) -> Result<()> {
        self.poll(object.into(), "gone", |it| it.is_none())
            .await
            .map(drop)
    }

    /// Deletes an object, and waits until it is gone.
    pub async fn delete(&self, object: &Value) -> Result<()> {
        self.plane.delete(object).await?;
        self.gone(object).await
    }

    /// Repeats `check`, as of the account, until it succeeds. It gives up if `object` is refused.
    pub async fn until<T>(
        &self,
        object: &Value,
        what: &str,
        check: impl AsyncFn() -> Result<T>,
    ) -> Result<T> {
        self.repeat(object.into(), what, async |_| check().await)
            .await
    }

    pub(crate) async fn poll(
        &self,
        object: Ref,
        what: &str,
        holds: impl Fn(Option<&Value>) -> bool,
    ) -> Result<Option<Value>> {
        let check = async |seen: Option<Value>| {
            ensure!(holds(seen.as_ref()), "it is not so");
            Ok(seen)
        };
        self.repeat(object, what, check).await
    }

    async fn repeat<T>(
        &self,
        object: Ref,
        what: &str,
        check: impl AsyncFn(Option<Value>) -> Result<T>,
    ) -> Result<T> {
        let mut poll = Poll::new(PATIENCE / 2);
        let mut standing: Option<(Option<String>, Instant)> = None;
        loop {
            let seen = self.plane.find(&object).await?;
            let error = match check(seen.clone()).await {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let seen = seen.unwrap_or_default();
            let (refusal, now) = (refusal(&seen), Instant::now());
            let deadline = match &standing {
                Some((before, deadline)) if *before == refusal => *deadline,
                Some(_) => now + NEW_REFUSAL,
                None => now + OLD_REFUSAL,
            };
            let is_refused = refusal.is_some() && now > deadline;
            standing = Some((refusal, deadline));
            if is_refused || !self.aws.gaps().is_empty() || !poll.again().await {
                let (conditions, evidence) = (conditions(&seen), self.evidence());
                return Err(anyhow!(
                    "waiting for {object}: {what}: {error:#}\n{conditions}{evidence}"
                ));
            }
        }
    }

    /// AWS's last errors and calls, and the end of the manager's log.
    pub fn evidence(&self) -> String {
        let calls = self.aws.calls();
        let mut errors: Vec<_> = calls
            .iter()
            .filter(|it| it.error.is_some())
            .map(ToString::to_string)
            .collect();
        errors.dedup();
        let actions: Vec<_> = calls.iter().map(|it| it.action.clone()).collect();
        let last = |lines: &[String], count: usize, between: &str| {
            lines[lines.len().saturating_sub(count)..].join(between)
        };
        format!(
            "Not simulated: {:?}\nLast errors:\n  {}\nLast calls: {}\n{}:\n{}",
            self.aws.gaps(),
            last(&errors, 5, "\n  "),
            last(&actions, 20, " "),
            self.manager.log_path().display(),
            self.manager.log_tail(8),
        )
    }

    /// Succeeds once a restarted manager reconciles everything in the namespace with no write to
    /// Kubernetes or AWS. The manager must also have kept within its role and its IAM policy.
    pub async fn assert_at_rest(&self) -> Result<()> {
        let mut changes = Value::Null;
        for _ in 0..ROUNDS_TO_COME_TO_REST {
            self.quiet().await?;
            let (writes, mutations) = (self.manager.writes()?.len(), self.aws.mutations().len());
            self.manager.restart().await?;
            self.quiet().await?;
            let writes = self.manager.writes()?.split_off(writes);
            let mutations = self.aws.mutations().split_off(mutations);
            if writes.is_empty() && mutations.is_empty() {
                return self.assert_within_bounds();
            }
            let mutations: Vec<_> = mutations.iter().map(ToString::to_string).collect();
            changes = json!({"writes": format!("{writes:?}"), "mutations": mutations});
        }
        Err(anyhow!("the manager never came to rest: {changes}"))
    }

    /// Succeeds if the account holds only what it began with.
    pub async fn assert_account_empty(&self) -> Result<()> {
        let left = self.aws.inventory().await?;
        ensure!(left.is_empty(), "left in the account: {left:#?}");
        self.assert_within_bounds()
    }

    fn assert_within_bounds(&self) -> Result<()> {
        let refused = self
            .manager
            .requests()?
            .into_iter()
            .find(|it| it.code == 403);
        ensure!(
            refused.is_none(),
            "the role lacks a permission: {refused:?}"
        );
        let (gaps, ungranted) = (self.aws.gaps(), self.aws.ungranted());
        ensure!(gaps.is_empty(), "not simulated: {gaps:?}");
        ensure!(
            ungranted.is_empty(),
            "clusterawsadm does not grant {ungranted:?}"
        );
        Ok(())
    }

    /// Waits until the manager has reconciled, and has then been idle or merely reading for a while.
    async fn quiet(&self) -> Result<()> {
        let (mut poll, mut last) = (Poll::new(PATIENCE / 2), (None, Instant::now()));
        loop {
            let metrics = self.manager.metrics().await?;
            let sum = |name, labels: &[_]| metrics.sum(name, labels).unwrap_or_default();
            let is_idle = sum("controller_runtime_reconcile_total", &[]) > 0.0
                && sum("capstan_controller_state", &[("state", "syncing")]) == 0.0
                && sum("controller_runtime_active_workers", &[]) == 0.0;
            let counts = Some((self.manager.writes()?.len(), self.aws.mutations().len()));
            if last.0 != counts {
                last = (counts, Instant::now());
            } else if is_idle && last.1.elapsed() > QUIET {
                return Ok(());
            }
            let in_time = poll.again().await.then_some(());
            in_time.with_context(|| format!("the manager is never idle\n{}", self.evidence()))?;
        }
    }
}
