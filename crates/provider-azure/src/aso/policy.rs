//! The two reasons to override an ASO object's reconcile policy, and the way back.

use capstan_reconcile::Untyped;
use serde_json::{Value, json};

use crate::aso::{Metadata, RECONCILE_POLICY, SKIP};

/// The policy that an override replaced, or "" if there was none.
pub const SAVED: &str = "sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy";
pub const MANAGE: &str = "manage";
const DETACH: &str = "detach-on-delete";

/// Whether ASO leaves the resource in Azure when its object is deleted.
pub fn keeps(policy: &str) -> bool {
    [SKIP, DETACH].contains(&policy)
}

/// The user's policy. One that no override sets was set since, and stands.
pub fn own(object: &Untyped) -> &str {
    let current = object.annotation(RECONCILE_POLICY).unwrap_or_default();
    let saved = object.annotation(SAVED).filter(|_| keeps(current));
    saved.unwrap_or(current)
}

/// The patch that stops ASO, if it is not stopped.
pub fn paused(object: &Untyped) -> Option<Value> {
    let is_stopped = object.annotation(RECONCILE_POLICY) == Some(SKIP);
    (!is_stopped).then(|| patch(SKIP, Some(own(object))))
}

/// The patch to the policy of an object that is not paused, if it has another. A `guarded` one
/// must survive in Azure even if garbage collection deletes it, as a foreground deletion does.
pub fn running(object: &Untyped, guarded: bool) -> Option<Value> {
    running_as(object, own(object), guarded)
}

/// As [`running`], for an object whose policy is ours to choose.
pub fn running_as(object: &Untyped, own: &str, guarded: bool) -> Option<Value> {
    let (policy, saved) = match guarded && !keeps(own) {
        true => (DETACH, Some(own)),
        false => (own, None),
    };
    let current = object.annotation(RECONCILE_POLICY).unwrap_or_default();
    ((current, object.annotation(SAVED)) != (policy, saved)).then(|| patch(policy, saved))
}

fn patch(policy: &str, saved: Option<&str>) -> Value {
    let policy = Some(policy).filter(|policy| !policy.is_empty());
    json!({"metadata": {"annotations": {RECONCILE_POLICY: policy, SAVED: saved}}})
}

#[cfg(test)]
mod tests {
    use capstan_api::Watched;

    use super::*;

    #[test]
    fn any_run_of_overrides_ends_at_the_users_policy() {
        for own in [
            json!({}),
            json!({RECONCILE_POLICY: "manage"}),
            json!({RECONCILE_POLICY: SKIP}),
        ] {
            let start = json!({"metadata": {"annotations": own}});
            let mut json = start.clone();
            let steps: [fn(&Untyped) -> Option<Value>; 4] = [
                |it| running(it, true),
                paused,
                |it| running(it, true),
                |it| running(it, false),
            ];
            for step in steps {
                let patch = step(&Untyped::decode("", json.clone()).unwrap());
                json_patch::merge(&mut json, &patch.unwrap_or(json!({})));
                assert_eq!(step(&Untyped::decode("", json.clone()).unwrap()), None);
            }
            assert_eq!(json, start);
        }
    }
}
