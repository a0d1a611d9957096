//! The conditions that the driver keeps on every object.

use capstan_contract::{Condition, Truth};
use capstan_door::Why;

use super::Run;
use crate::Role;
use crate::access::CREDENTIALS_UNAVAILABLE;
use crate::annotations::FaultClass;
use crate::standing::{PAUSED, PROTECTED};
use crate::steps::Steps;
use crate::subject::Edits;

pub(super) const READY: &str = "Ready";
const DELETING: &str = "Deleting";

impl<S: Steps> Run<'_, S> {
    /// Adds the driver's conditions. `problem` is why the object is not ready, with the class of
    /// the fault if there was one.
    pub(super) fn describe(&self, edits: &mut Edits, problem: Option<(&Why, Option<FaultClass>)>) {
        self.describe_standing(edits);
        let declaration = &self.context.controller().declaration;
        let mut summarize = |condition: &dyn Fn(&'static str) -> Condition| {
            // Ahead of the provider's own, which so has the last word.
            if let Some((name, legacy_name)) = declaration.progress {
                edits
                    .conditions
                    .insert(0, condition(name).legacy_name(legacy_name));
            }
            edits.conditions.push(condition(READY));
        };
        let Some((why, class)) = problem else {
            summarize(&|name| Condition::new(name, Truth::True, READY));
            return;
        };
        // Not reaching the cloud says nothing against a machine that was running.
        let is_passing = matches!(class, Some(FaultClass::Transient | FaultClass::Throttled));
        let was_provisioned = declaration.contract.is_provisioned(&self.subject.json);
        let truth = match is_passing && was_provisioned && !self.is_deleting() {
            true => Truth::Unknown,
            false => Truth::False,
        };
        let unready = |name| {
            let condition = Condition::new(name, truth, why.reason.clone()).message(&why.message);
            if class.is_some() {
                condition.warning()
            } else {
                condition
            }
        };
        summarize(&unready);
        if let Some(name) = declaration
            .connection
            .filter(|_| why.reason == CREDENTIALS_UNAVAILABLE)
        {
            edits.conditions.push(unready(name));
        }
        if self.is_deleting() {
            let deleting = Condition::new(DELETING, Truth::True, why.reason.clone());
            edits
                .conditions
                .push(deleting.message(&why.message).legacy_name(None));
        }
        // Elsewhere `ready` means provisioned, which never goes back.
        if declaration.role == Role::Standalone && was_provisioned && !is_passing {
            edits.ready = Some(false);
        }
    }

    pub(super) fn describe_standing(&self, edits: &mut Edits) {
        // While the Cluster cannot be read, these conditions are all that remembers it.
        let Some(standing) = &self.standing else {
            return;
        };
        let holding =
            |name, why: &Why| Condition::new(name, Truth::True, name).message(&why.message);
        let paused = match &standing.paused {
            Some(why) => holding(PAUSED, why),
            None => Condition::new(PAUSED, Truth::False, "NotPaused"),
        };
        edits.conditions.push(paused.legacy_name(None));
        match &standing.protected {
            Some(why) => edits
                .conditions
                .push(holding(PROTECTED, why).legacy_name(None)),
            None => edits.removed_conditions.push(PROTECTED),
        }
    }
}
