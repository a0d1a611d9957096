//! What must be patched to turn a resource into what is wanted.

use serde_json::{Map, Value};

/// Maps of the user's own keys, which a patch replaces.
const REPLACED: [&str; 3] = ["labels", "tags", "additional_trusted_ca"];
/// Objects whose fields make sense only together.
const SENT_WHOLE: [&str; 2] = ["autoscaling", "node_drain_grace_period"];

/// The fields of `wanted` that `actual` does not match, or `None`.
///
/// Whatever OCM added is ignored. It leaves out empty values, so a missing field matches `""`,
/// `[]`, `{}`, `false` and zero. Lists match in any order and are sent whole.
pub fn drift(wanted: &Value, actual: &Value) -> Option<Value> {
    let Value::Object(fields) = wanted else {
        return (!matches(wanted, actual)).then(|| wanted.clone());
    };
    let differing = fields.iter().filter_map(|(name, wanted)| {
        let actual = actual.get(name).unwrap_or(&Value::Null);
        let patch = if wanted.is_null() {
            None
        } else if REPLACED.contains(&name.as_str()) {
            let same = wanted == actual || (is_empty(wanted) && is_empty(actual));
            (!same).then(|| wanted.clone())
        } else if SENT_WHOLE.contains(&name.as_str()) {
            differs_as_a_whole(wanted, actual).then(|| wanted.clone())
        } else if name == "properties" {
            drift(wanted, actual).map(|_| overlaid(actual, wanted))
        } else if name == "replicas" && actual.is_null() {
            // An autoscaled pool has no count, which is not the same as a count of zero.
            Some(wanted.clone())
        } else {
            drift(wanted, actual)
        };
        Some((name.clone(), patch?))
    });
    let patch: Map<_, _> = differing.collect();
    (!patch.is_empty()).then_some(Value::Object(patch))
}

/// A patch replaces all of a cluster's properties, OCM's own and other tools' among them.
fn overlaid(actual: &Value, wanted: &Value) -> Value {
    let maps = [actual, wanted].into_iter().filter_map(Value::as_object);
    Value::Object(maps.flat_map(Map::clone).collect())
}

fn differs_as_a_whole(wanted: &Value, actual: &Value) -> bool {
    match (minutes(wanted), minutes(actual)) {
        (Some(wanted), actual) => (wanted - actual.unwrap_or(0.0)).abs() > 1e-3,
        _ => !matches(wanted, actual),
    }
}

/// OCM may answer in another unit than it was given, or with none for zero.
fn minutes(period: &Value) -> Option<f64> {
    let unit = period.get("unit").and_then(Value::as_str);
    let in_hours = unit.is_some_and(|unit| unit.starts_with("hour"));
    Some(period.get("value")?.as_f64()? * if in_hours { 60.0 } else { 1.0 })
}

fn matches(wanted: &Value, actual: &Value) -> bool {
    match (wanted, actual) {
        (Value::Object(_), _) => drift(wanted, actual).is_none(),
        (Value::Array(wanted), Value::Array(actual)) => {
            let met = |wanted| actual.iter().any(|actual| matches(wanted, actual));
            let asked = |actual| wanted.iter().any(|wanted| matches(wanted, actual));
            wanted.iter().all(met) && actual.iter().all(asked)
        }
        (Value::Number(wanted), Value::Number(actual)) => wanted.as_f64() == actual.as_f64(),
        (_, Value::Null) => is_empty(wanted),
        _ => wanted == actual,
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(set) => !set,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_ocm_adds_omits_or_reorders_is_no_drift() {
        let wanted = json!({
            "labels": {}, "auto_repair": false, "subnet": null, "tuning_configs": [],
            "aws": {"audit_log": {"role_arn": ""}},
            "taints": [{"key": "a", "value": ""}, {"key": "b"}],
            "node_drain_grace_period": {"value": 120.0, "unit": "minutes"},
        });
        let actual = json!({
            "kind": "NodePool", "subnet": "subnet-1", "aws": {"account_id": "1"},
            "taints": [{"key": "b", "effect": "NoSchedule"}, {"key": "a"}],
            "node_drain_grace_period": {"value": 2, "unit": "hours"},
        });
        assert_eq!(drift(&wanted, &actual), None);
    }

    #[test]
    fn removals_and_changes_are_sent_in_the_form_ocm_needs() {
        for (wanted, actual) in [
            (
                json!({"labels": {"a": "1"}}),
                json!({"labels": {"a": "1", "b": "2"}}),
            ),
            (json!({"labels": {"a": ""}}), json!({})),
            (json!({"taints": []}), json!({"taints": [{"key": "a"}]})),
            (json!({"auto_repair": false}), json!({"auto_repair": true})),
            (
                json!({"replicas": 0}),
                json!({"autoscaling": {"max_replica": 3}}),
            ),
            (
                json!({"autoscaling": {"min_replica": 1, "max_replica": 4}}),
                json!({"autoscaling": {"min_replica": 1, "max_replica": 3}}),
            ),
        ] {
            assert_eq!(drift(&wanted, &actual), Some(wanted));
        }
    }

    #[test]
    fn other_properties_survive_a_patch() {
        let actual = json!({"properties": {"theirs": "1"}});
        assert_eq!(
            drift(&json!({"properties": {"ours": "2"}}), &actual),
            Some(json!({"properties": {"ours": "2", "theirs": "1"}}))
        );
    }

    #[test]
    fn only_differing_fields_are_sent() {
        let wanted = json!({"aws": {"a": 1, "b": 2}, "name": "x"});
        let actual = json!({"aws": {"a": 1, "b": 3}, "name": "x"});
        assert_eq!(drift(&wanted, &actual), Some(json!({"aws": {"b": 2}})));
    }
}
