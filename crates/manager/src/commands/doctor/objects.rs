//! What one object's conditions and annotations say about its progress.

use std::collections::HashMap;
use std::time::Duration;

use capstan_cache::Key;
use capstan_contract::names::MANAGED_BY_ANNOTATION;
use capstan_reconcile::annotations::{Backoff, FaultClass, ORPHAN, PROTECT};
use capstan_reconcile::{Declaration, Role};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Event;
use serde_json::Value;

use super::{Finding, Severity, elapsed, roughly};
use crate::Manager;
use crate::commands::inventory::{Inventory, Object};

const UNPAUSE: &str = "unpause it, unless a move is under way";

/// The latest Warning Event about each object, by UID. It has the service's own words, which a
/// condition leaves out. Events expire, so their absence is no finding.
pub(super) async fn last_warnings(
    manager: &Manager,
    inventory: &Inventory<'_>,
) -> HashMap<String, String> {
    let events = inventory.warnings(&manager.program()).await;
    let mut events = events.unwrap_or_default();
    events.sort_by_key(|event| event.event_time.as_ref().map(|time| time.0));
    let about = |event: Event| event.involved_object.uid.zip(event.message);
    events.into_iter().filter_map(about).collect()
}

pub(super) fn examine(
    declaration: &Declaration,
    object: &Object,
    warnings: &HashMap<String, String>,
    now: Timestamp,
    patience: Duration,
) -> Option<Finding> {
    let metadata = &object.metadata;
    let mut annotations = metadata.annotations.iter().flatten();
    if declaration.role == Role::Cluster && annotations.any(|it| it.0 == MANAGED_BY_ANNOTATION) {
        return None;
    }
    let finding = |state, since: Option<Timestamp>, why: String, cure: String| Finding {
        severity: match since.is_some_and(|since| elapsed(since, now) >= patience) {
            true => Severity::Problem,
            false => Severity::Note,
        },
        subject: format!("{} {}", declaration.kind.kind(), Key::of(metadata)),
        state,
        since,
        why,
        cure,
    };
    let holding = |name| condition(object, name).filter(|it| it["status"] == "True");
    let unready = condition(object, "Ready").filter(|it| it["status"] != "True");
    let mut why = unready.map_or("no condition says why".into(), explanation);
    let backoff = Backoff::read(metadata).filter(|_| holding("Paused").is_none());
    let warning = metadata.uid.as_ref().and_then(|uid| warnings.get(uid));
    if let Some((warning, unready)) = warning.zip(unready).filter(|_| backoff.is_some()) {
        // An Event about the present failure starts with the condition's message.
        let message = unready["message"].as_str().filter(|it| !it.is_empty());
        why += message
            .and_then(|it| warning.strip_prefix(it))
            .unwrap_or_default();
    }

    let mut finding = if let Some(deleted) = &metadata.deletion_timestamp {
        let finalizers = metadata.finalizers.as_deref().unwrap_or_default();
        let is_ours = |name: &String| declaration.finalizer == Some(name.as_str());
        let (why, cure) = if !finalizers.iter().any(is_ours) {
            let why = format!("it is held by {}", finalizers.join(", "));
            (
                why,
                "delete what still uses it, or ask the controller that holds it".into(),
            )
        } else if let Some(paused) = holding("Paused") {
            (explanation(paused), UNPAUSE.into())
        } else if let Some(protected) = holding("Protected") {
            let cure = format!(
                "lift {PROTECT} to destroy it, or set {ORPHAN}=true on each object whose resources are to stay"
            );
            (explanation(protected), cure)
        } else {
            let cure = backoff.as_ref().map(|backoff| retry_cure(backoff, now));
            let cure = cure.unwrap_or("see to what it waits for".into());
            let cure = format!("{cure}; {ORPHAN}=true lets it go and leaves what it made");
            (why, cure)
        };
        finding("Deleting", Some(deleted.0), why, cure)
    } else if let Some(paused) = holding("Paused") {
        Finding {
            severity: Severity::Note,
            ..finding(
                "Paused",
                changed(paused),
                explanation(paused),
                UNPAUSE.into(),
            )
        }
    } else if let Some(backoff) = &backoff {
        let cure = retry_cure(backoff, now);
        finding("BackingOff", Some(backoff.since), why, cure)
    } else if let Some(unready) = unready {
        let cure = "see to what it waits for; it goes on by itself".into();
        finding("Waiting", changed(unready), why, cure)
    } else if declaration.role != Role::Standalone && condition(object, "Ready").is_none() {
        finding(
            "NotReconciled",
            metadata.creation_timestamp.as_ref().map(|time| time.0),
            "no manager has reported on it".into(),
            "check that a manager leads, and that its --namespace, --watch-filter and \
             --feature-gates take this object in; its log names objects that it cannot read"
                .into(),
        )
    } else {
        return None;
    };
    if backoff.is_some_and(|it| matches!(it.class, FaultClass::Rejected | FaultClass::Denied)) {
        finding.severity = Severity::Problem;
    }
    Some(finding)
}

fn retry_cure(backoff: &Backoff, now: Timestamp) -> String {
    let cure = match backoff.class {
        FaultClass::Rejected => "correct the object or what it refers to, which retries at once",
        FaultClass::Denied => "correct the credentials, which retries at once",
        FaultClass::Throttled => "wait, or raise the account's request quota",
        _ => "check that the service is up and can be reached from the manager",
    };
    let (class, next) = (backoff.class.as_str(), backoff.next_attempt_in(now));
    format!("{cure} ({class}; next attempt in {})", roughly(next))
}

/// At v1beta1, a kind that also has v1beta2 keeps the current conditions one level down.
fn condition<'a>(object: &'a Object, name: &str) -> Option<&'a Value> {
    let status = &object.status;
    [&status["v1beta2"]["conditions"], &status["conditions"]]
        .into_iter()
        .filter_map(Value::as_array)
        .flatten()
        .find(|condition| condition["type"] == name)
}

fn explanation(condition: &Value) -> String {
    let parts = ["reason", "message"].map(|field| condition[field].as_str());
    let parts: Vec<_> = parts
        .into_iter()
        .flatten()
        .filter(|it| !it.is_empty())
        .collect();
    parts.join(": ")
}

fn changed(condition: &Value) -> Option<Timestamp> {
    condition["lastTransitionTime"].as_str()?.parse().ok()
}
