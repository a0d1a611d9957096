//! `plan`: every reconciler runs once, and its mutations are noted instead of made.

use std::sync::Arc;
use std::time::Duration;

use capstan_cache::{Cause, Key, Kind, Unavailable};
use capstan_door::{Change, Why};
use capstan_lease::Leadership;
use futures::StreamExt;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::Unsupported;
use crate::context::{Context, Term};
use crate::runtime::Runner;
use crate::shared::Shared;

const SYNC_DEADLINE: Duration = Duration::from_secs(60);
const AT_ONCE: usize = 10;

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Rehearsal {
    pub objects: Vec<Rehearsed>,
    /// Declared kinds that could not be read. Objects of these kinds are not listed.
    pub unavailable: Vec<Unavailable>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Rehearsed {
    pub kind: Kind,
    pub key: Key,
    /// Leaves out status, our record and finalizers that would be added.
    pub changes: Vec<Change>,
    pub unsupported: Vec<Unsupported>,
    pub ending: Ending,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Externally managed, being moved, or deleted and released.
    #[default]
    LeftAlone,
    Converged,
    /// It stopped at a change whose result the next steps need.
    MoreWouldFollow,
    Paused(Why),
    Waiting(Why),
    Failing(Why),
}

#[derive(Default)]
pub(crate) struct Notes {
    pub changes: Vec<Change>,
    pub unsupported: Vec<Unsupported>,
    ending: Ending,
}

impl Context {
    pub(crate) fn end_rehearsal(&self, ending: Ending) {
        if let Some(notes) = &self.notes {
            notes.lock().ending = ending;
        }
    }
}

pub(crate) async fn rehearse(shared: &Arc<Shared>, runners: &[Arc<dyn Runner>]) -> Rehearsal {
    let unavailable = || {
        shared
            .sources
            .iter()
            .filter_map(|source| source.state().err())
    };
    let deadline = Instant::now() + SYNC_DEADLINE;
    while unavailable().any(|kind| kind.cause == Cause::Syncing) && Instant::now() < deadline {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    let mut rehearsal = Rehearsal {
        objects: Vec::new(),
        unavailable: unavailable().collect(),
    };
    let term = Term {
        leadership: Leadership::always(),
        ending: CancellationToken::new(),
    };
    for (position, (controller, runner)) in shared.controllers.iter().zip(runners).enumerate() {
        let kind = &controller.declaration.kind;
        let runs = shared.selected(controller).into_iter().map(|key| {
            let mut context = Context::new(shared, position, key, term.clone());
            context.notes = Some(Mutex::default());
            rehearse_one(runner.as_ref(), Arc::new(context))
        });
        let runs: Vec<_> = runs.collect();
        let objects: Vec<_> = futures::stream::iter(runs)
            .buffered(AT_ONCE)
            .collect()
            .await;
        rehearsal.objects.extend(objects);
        for (key, why) in shared.sources[controller.source].undecodable() {
            rehearsal.objects.push(Rehearsed {
                kind: kind.clone(),
                key,
                changes: Vec::new(),
                unsupported: Vec::new(),
                ending: Ending::Failing(Why::new("ObjectUndecodable", why)),
            });
        }
    }
    shared.pool.close_all().await;
    rehearsal
}

async fn rehearse_one(runner: &dyn Runner, context: Arc<Context>) -> Rehearsed {
    runner.run(&context).await;
    let notes = context
        .notes
        .as_ref()
        .map(|notes| std::mem::take(&mut *notes.lock()));
    let notes = notes.unwrap_or_default();
    Rehearsed {
        kind: context.controller().declaration.kind.clone(),
        key: context.key.clone(),
        changes: notes.changes,
        unsupported: notes.unsupported,
        ending: notes.ending,
    }
}
