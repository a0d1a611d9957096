use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use futures::FutureExt;
use futures::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use super::{Reply, Request};
use crate::wait::until;

type Callback = Box<dyn Fn() + Send + Sync>;
type Answer = Box<dyn Fn(&Request) -> Reply + Send + Sync>;
type Edit = Box<dyn Fn(&Request, &mut Reply) + Send + Sync>;
type Observer = Box<dyn Fn(Arc<Request>) -> BoxFuture<'static, ()> + Send + Sync>;

/// Selects requests.
#[must_use]
pub struct Rule {
    matches: Box<dyn Fn(&Request) -> bool + Send + Sync>,
    skip: usize,
    times: usize,
}

impl Rule {
    /// Every request that matches. `matches` must not call the proxy.
    pub fn when(matches: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Self {
        Self {
            matches: Box::new(matches),
            skip: 0,
            times: usize::MAX,
        }
    }

    /// Lets the first `count` matches pass.
    pub fn after(mut self, count: usize) -> Self {
        self.skip = count;
        self
    }

    pub fn times(mut self, times: usize) -> Self {
        self.times = times;
        self
    }

    /// Only the `n`th match, counting from 1.
    pub fn nth(self, n: usize) -> Self {
        self.after(n.saturating_sub(1)).times(1)
    }
}

/// What happens to a selected request.
pub enum Action {
    /// Answers with [`Reply::failure`]. The server sees nothing.
    Refuse(u16),
    /// See [`Action::answer`].
    Answer(Answer),
    /// Closes the connection. The server sees nothing.
    Reset,
    /// The server acts, and the connection closes in place of its reply.
    LoseReply,
    /// Keeps the request from the server until the rule is lifted, or for good if the client leaves.
    HoldBefore,
    /// The server acts, and its reply is kept until the rule is lifted.
    HoldAfter,
    /// See [`Action::kill_before`].
    KillBefore(Callback),
    /// See [`Action::kill_after`].
    KillAfter(Callback),
    /// See [`Action::rewrite`].
    Rewrite(Edit),
    /// See [`Action::observe`].
    Observe(Observer),
    /// Answers a watch with an event that says 410 Gone.
    Expire,
    /// Makes each event of the selected watches, open or new, arrive this late.
    DelayEvents(Duration),
    /// Keeps their events until the rule is lifted.
    HoldEvents,
    /// Loses their events. When the rule is lifted, each watch that lost one ends with 410 Gone:
    /// an API server never skips an event in any other way.
    DropEvents,
}

impl Action {
    /// Answers in the server's place.
    pub fn answer(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::Answer(Box::new(answer))
    }

    /// Calls `kill`, then closes the connection. The server sees nothing.
    pub fn kill_before(kill: impl Fn() + Send + Sync + 'static) -> Self {
        Self::KillBefore(Box::new(kill))
    }

    /// Lets the server act, calls `kill`, then closes the connection in place of the reply.
    pub fn kill_after(kill: impl Fn() + Send + Sync + 'static) -> Self {
        Self::KillAfter(Box::new(kill))
    }

    /// Edits the server's whole reply. It does not suit a stream.
    pub fn rewrite(edit: impl Fn(&Request, &mut Reply) + Send + Sync + 'static) -> Self {
        Self::Rewrite(Box::new(edit))
    }

    /// Awaits `look` before the request goes on. Other rules still apply.
    pub fn observe<F>(look: impl Fn(Arc<Request>) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        Self::Observe(Box::new(move |request| look(request).boxed()))
    }

    pub(super) fn observes(&self) -> bool {
        matches!(self, Self::Observe(_))
    }

    pub(super) fn is_for_events(&self) -> bool {
        matches!(
            self,
            Self::DelayEvents(_) | Self::HoldEvents | Self::DropEvents
        )
    }
}

/// A rule in force. Dropping the handle leaves it so.
#[derive(Clone)]
pub struct RuleHandle(Arc<Active>);

struct Active {
    rule: Rule,
    action: Action,
    matched: AtomicUsize,
    hits: AtomicUsize,
    lifted: CancellationToken,
}

impl RuleHandle {
    pub(super) fn new(rule: Rule, action: Action) -> Self {
        Self(Arc::new(Active {
            rule,
            action,
            matched: AtomicUsize::new(0),
            hits: AtomicUsize::new(0),
            lifted: CancellationToken::new(),
        }))
    }

    /// How often the fault has happened. One that follows the server's reply counts only then.
    pub fn hits(&self) -> usize {
        self.0.hits.load(Ordering::SeqCst)
    }

    pub async fn wait_hits(&self, count: usize) -> Result<()> {
        until(&format!("a rule to apply {count} times"), || {
            self.hits() >= count
        })
        .await
    }

    /// Ends the rule, and releases what it holds.
    pub fn lift(&self) {
        self.0.lifted.cancel();
    }

    pub(super) fn is_lifted(&self) -> bool {
        self.0.lifted.is_cancelled()
    }

    pub(super) async fn lifted(&self) {
        self.0.lifted.cancelled().await;
    }

    pub(super) fn action(&self) -> &Action {
        &self.0.action
    }

    pub(super) fn hit(&self) {
        self.0.hits.fetch_add(1, Ordering::SeqCst);
    }

    /// Counts a match, and says whether the rule applies to it.
    pub(super) fn take(&self, request: &Request) -> bool {
        let Active { rule, matched, .. } = &*self.0;
        (rule.matches)(request)
            && (matched
                .fetch_add(1, Ordering::SeqCst)
                .checked_sub(rule.skip))
            .is_some_and(|applied| applied < rule.times)
    }
}
