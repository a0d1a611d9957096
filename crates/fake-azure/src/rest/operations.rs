//! Asynchronous operations.

use std::time::{Duration, Instant};

use super::error::Result;
use super::json::{at, guid, items, same, text};
use super::state::{State, is};
use super::{ArmError, Effect, Injection, path};

const DURATION: Duration = Duration::from_millis(30);

/// What is left to do once a request has been accepted.
#[derive(Clone, Default)]
pub struct Work {
    /// The resource that the request was for.
    pub target: String,
    /// What becomes `Succeeded` or `Failed`.
    pub subjects: Vec<String>,
    pub removals: Vec<String>,
}

pub struct Operation {
    pub name: String,
    pub work: Work,
    pub outcome: Option<Result>,
    due: Instant,
    injection: Option<Injection>,
}

impl State {
    /// Returns the operation's name.
    pub fn begin(&mut self, work: Work, injection: Option<Injection>) -> String {
        let name = guid();
        self.operations.push(Operation {
            name: name.clone(),
            work,
            outcome: None,
            due: Instant::now() + DURATION,
            injection,
        });
        name
    }

    pub fn running_on<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Operation> {
        let running = self.operations.iter().filter(|it| it.outcome.is_none());
        running.filter(move |it| same(path::root(&it.work.target), path::root(id)))
    }

    /// A later request to compute cancels an earlier one, and takes over what that had begun.
    pub fn preempt(&mut self, later: &mut Work) {
        for operation in &mut self.operations {
            if operation.outcome.is_none() && same(&operation.work.target, &later.target) {
                later.subjects.append(&mut operation.work.subjects);
                later.removals.append(&mut operation.work.removals);
                let message = "A more recent operation has taken its place.";
                operation.outcome = Some(Err(ArmError::new(409, "OperationPreempted", message)));
            }
        }
    }

    /// Ends the operations whose time has come.
    pub fn advance(&mut self) {
        let mut operations = std::mem::take(&mut self.operations);
        for operation in &mut operations {
            if operation.outcome.is_some() || operation.due > Instant::now() {
                continue;
            }
            let failure = match operation.injection.as_ref().map(|it| (it, it.effect())) {
                Some((injection, Effect::Hold)) if !injection.is_lifted() => continue,
                Some((_, Effect::Fail(error))) => Some(error.clone()),
                _ => None,
            };
            operation.outcome = Some(self.finish(&operation.work, failure));
        }
        self.operations = operations;
    }

    pub fn finish(&mut self, work: &Work, failure: Option<ArmError>) -> Result {
        let mut removals = work.removals.iter();
        let outcome =
            failure.map_or_else(|| removals.try_for_each(|id| self.require_unused(id)), Err);
        for id in work.subjects.iter().chain(&work.removals) {
            // A resource group that could not be deleted is as it was.
            let is_well = outcome.is_ok() || path::kind(id) == path::GROUP;
            self.set_state(id, if is_well { "Succeeded" } else { "Failed" });
        }
        if outcome.is_ok() {
            work.removals.iter().for_each(|id| self.remove(id));
        }
        outcome
    }

    /// Also renews the ETag.
    pub fn set_state(&mut self, id: &str, state: &str) {
        let Some(resource) = self.find_mut(id) else {
            return;
        };
        *at(resource, "/properties/provisioningState") = state.into();
        self.renew_etag(path::root(id));
    }

    pub fn renew_etag(&mut self, id: &str) {
        let etag = match &*path::kind(id) {
            path::MACHINE | path::SCALE_SET | path::INSTANCE => format!("\"{}\"", self.next()),
            kind if kind.starts_with(path::DNS_ZONE) => guid(),
            kind if kind.starts_with("microsoft.network/") => format!("W/\"{}\"", guid()),
            _ => return,
        };
        if let Some(resource) = self.find_mut(id) {
            *at(resource, "/etag") = etag.into();
        }
    }

    /// With all that is within it, and all that is set to be deleted with it.
    pub fn remove(&mut self, id: &str) {
        let Some(resource) = self.find(id).cloned() else {
            return;
        };
        match path::holder(id) {
            Some((parent, list)) => {
                if let Some(parent) = self.find_mut(parent) {
                    let rest = items(parent, &list).iter().filter(|it| !is(it, id));
                    *at(parent, &list) = rest.cloned().collect();
                }
            }
            None => self.resources.retain(|key, _| !path::is_within(key, id)),
        }
        for dependant in self.deleted_with(&resource) {
            self.remove(&dependant);
        }
        self.leave_scale_set(&resource);
        if text(&resource, "/type")
            .to_lowercase()
            .starts_with(path::BALANCER)
        {
            self.drop_dangling_memberships();
        }
    }
}
