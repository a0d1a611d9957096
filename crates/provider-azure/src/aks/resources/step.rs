//! The next write that one listed object needs.

use std::sync::Arc;

use capstan_reconcile::{Fault, Untyped, Why, Writer};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::drift::{self, APPLIED};
use super::owned::has_lost;
use super::{Item, Owner, Wanted, policy};
use crate::aso::{self, ADOPT, Metadata, RECONCILE_POLICY};

const PROFILES: &str = ".spec.agentPoolProfiles[";
const UNKNOWN_FIELD: &str = ": field not declared in schema";
const MOST_UNKNOWN_FIELDS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Step {
    None,
    Apply(Value),
    /// A merge patch, for what an apply cannot do: changing fields that others have set.
    Patch(Value),
}

/// A `guarded` resource must survive its object.
pub fn plan<O: Owner>(
    owner: &O,
    mut wanted: Wanted,
    live: Option<Arc<Untyped>>,
    guarded: bool,
) -> Item {
    if let Some(Value::Object(stated)) = wanted
        .json
        .pointer_mut("/metadata/annotations")
        .filter(|_| guarded)
    {
        stated
            .retain(|name, it| name != RECONCILE_POLICY || it.as_str().is_some_and(policy::keeps));
    }
    let clash = live.as_deref().and_then(|live| clash(owner, &wanted, live));
    let live = live.filter(|_| clash.is_none());
    let obstacle = clash.or(wanted.objection.clone());
    let step = match live.as_deref() {
        Some(live) if live.is_deleting() => Step::None,
        // A pause ends whatever is wrong with the list.
        Some(live) if obstacle.is_some() => {
            policy::running(live, guarded).map_or(Step::None, Step::Patch)
        }
        None if obstacle.is_some() => Step::None,
        live => next(owner, &wanted, live, guarded),
    };
    Item {
        wanted,
        live,
        step,
        obstacle,
    }
}

/// Why an object that has the wanted name is not for this owner.
fn clash<O: Owner>(owner: &O, wanted: &Wanted, live: &Untyped) -> Option<Why> {
    let message = match live.controller() {
        Some(_) if owner.controls(live) => return None,
        Some(other) => format!(
            "{wanted} belongs to {} {}; use another name, or refer to it without listing it",
            other.kind, other.name
        ),
        None if has_lost(owner, live) || live.asks_for_adoption() => return None,
        None => format!(
            "{wanted} exists and was not made for this object; use another name, or annotate it \
             with {ADOPT}=true to have it managed and deleted with this object"
        ),
    };
    Some(Why::new("NameClash", message))
}

fn next<O: Owner>(owner: &O, wanted: &Wanted, live: Option<&Untyped>, guarded: bool) -> Step {
    let controller = live.map(|live| live.controller().map(|it| Some(&it.uid)));
    let mark = match (live, controller) {
        // An apply would add a second controller beside the one from before a restore.
        (Some(live), Some(Some(uid))) if uid != owner.meta().uid.as_ref() => {
            let owners = aso::with_controller(live.metadata(), &owner.reference());
            return Step::Patch(json!({"metadata": {"ownerReferences": owners}}));
        }
        (_, Some(Some(_))) => drift::mark_if_due(&wanted.json, live),
        _ => drift::mark_if_due(&wanted.json, None),
    };
    if let Some(mark) = mark {
        let mut manifest = wanted.json.clone();
        let own = json!({"annotations": {APPLIED: mark}, "ownerReferences": [owner.reference()]});
        json_patch::merge(&mut manifest, &json!({"metadata": own}));
        return Step::Apply(manifest);
    }
    let Some(live) = live else {
        return Step::None;
    };
    let lingering = wanted
        .unwanted
        .iter()
        .filter(|field| !live.json["spec"][field].is_null());
    let lingering: Map<_, _> = lingering
        .map(|field| (field.to_string(), Value::Null))
        .collect();
    if !lingering.is_empty() {
        return Step::Patch(json!({"spec": lingering}));
    }
    // Last, so that ASO wakes to the spec as it is wanted now.
    policy::running(live, guarded).map_or(Step::None, Step::Patch)
}

/// Makes the write, and returns the object as an apply left it.
pub async fn take(writer: &Writer, item: &Item) -> Result<Option<Arc<Untyped>>, Fault> {
    let (kind, seen) = (&item.wanted.kind, item.live.as_ref().map(|it| &it.metadata));
    match (&item.step, seen) {
        (Step::Patch(patch), Some(seen)) => {
            writer.patch_untyped(kind, seen, patch.clone()).await?;
            Ok(None)
        }
        (Step::Apply(manifest), _) => {
            let mut manifest = manifest.clone();
            for _ in 0..MOST_UNKNOWN_FIELDS {
                match writer.apply_untyped(kind, seen, manifest.clone()).await {
                    Err(Fault::Rejected(why))
                        if aso::is_kind(kind, &aso::MANAGED_CLUSTER)
                            && drop_unknown_profile_field(&mut manifest, &why.message) => {}
                    applied => return applied,
                }
            }
            writer.apply_untyped(kind, seen, manifest).await
        }
        _ => Ok(None),
    }
}

/// A pool at a newer API version than its ManagedCluster can have fields that the cluster's
/// profiles lack. Those reach Azure through the pool's own object, once the cluster exists.
fn drop_unknown_profile_field(manifest: &mut Value, refusal: &str) -> bool {
    let path = refusal
        .split_once(PROFILES)
        .and_then(|(_, rest)| rest.split_once(UNKNOWN_FIELD));
    let Some((parent, field)) = path.and_then(|(path, _)| path.rsplit_once('.')) else {
        return false;
    };
    let parent = parent.replace(']', "").replace(['.', '['], "/");
    let parent = manifest.pointer_mut(&format!("/spec/agentPoolProfiles/{parent}"));
    (parent.and_then(Value::as_object_mut)).is_some_and(|fields| fields.remove(field).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_profiles_unknown_field_is_dropped() {
        let mut manifest =
            json!({"spec": {"typo": 1, "agentPoolProfiles": [{"gpu": {"a": 1, "b": 2}}]}});
        let mut dropped = |path: &str| {
            let refusal = format!("failed to create typed patch object (x): {path}{UNKNOWN_FIELD}");
            drop_unknown_profile_field(&mut manifest, &refusal)
        };
        assert!(!dropped(".spec.typo"));
        assert!(dropped(".spec.agentPoolProfiles[0].gpu.a"));
        assert!(!dropped(".spec.agentPoolProfiles[0].gpu.a"));
        assert_eq!(
            manifest["spec"],
            json!({"typo": 1, "agentPoolProfiles": [{"gpu": {"b": 2}}]})
        );
    }
}
