use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::{Refusal, Request};
use crate::path::is_zero;

const TOPOLOGY_DRY_RUN: &str = "topology.cluster.x-k8s.io/dry-run";

/// Whether this is ClusterClass asking what a change would do. It takes both the dry run and the
/// annotation.
pub fn is_topology_dry_run(request: &Request) -> bool {
    let annotations = &request.object["metadata"]["annotations"];
    request.dry_run && annotations.get(TOPOLOGY_DRY_RUN).is_some()
}

/// Refuses each field below `field` that differs. `false` and `0` equal a missing field, since
/// clients of older versions drop them.
pub fn immutable<T: Serialize>(field: &str, old: &T, new: &T) -> Vec<Refusal> {
    match (serde_json::to_value(old), serde_json::to_value(new)) {
        (Ok(old), Ok(new)) => {
            let refuse = |field| Refusal::new(field, "is immutable; create a new object instead");
            changed(field, &old, &new).into_iter().map(refuse).collect()
        }
        (Err(error), _) | (_, Err(error)) => vec![Refusal::new(field, error.to_string())],
    }
}

/// Refuses changes to a template's `spec.template.spec`, except in a ClusterClass dry run.
pub fn immutable_template<T: Serialize>(request: &Request, old: &T, new: &T) -> Vec<Refusal> {
    if is_topology_dry_run(request) {
        return Vec::new();
    }
    immutable("spec.template.spec", old, new)
}

fn changed(field: &str, old: &Value, new: &Value) -> Vec<String> {
    match (old, new) {
        (Value::Object(before), Value::Object(after)) => {
            let names: BTreeSet<_> = before.keys().chain(after.keys()).collect();
            let below = |name: &String| changed(&format!("{field}.{name}"), &old[name], &new[name]);
            names.into_iter().flat_map(below).collect()
        }
        (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
            let pairs = before.iter().zip(after).enumerate();
            pairs
                .flat_map(|(index, (old, new))| changed(&format!("{field}[{index}]"), old, new))
                .collect()
        }
        (Value::Null, zero @ (Value::Bool(_) | Value::Number(_)))
        | (zero @ (Value::Bool(_) | Value::Number(_)), Value::Null)
            if is_zero(zero) =>
        {
            Vec::new()
        }
        _ if old == new => Vec::new(),
        _ => vec![field.to_owned()],
    }
}
