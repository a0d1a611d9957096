//! Whether a live object needs applying again, judged without a write.

use aws_lc_rs::digest;
use capstan_reconcile::Untyped;
use serde_json::Value;

use crate::aso::Metadata;

/// On each ASO object: a digest of the manifest that was last applied, then `@` and the generation
/// at which a difference in its spec was last applied over, if that ever happened.
pub const APPLIED: &str = "capstan.dev/applied";

/// The value of [`APPLIED`] to apply the manifest with, or `None` if that would change nothing.
pub fn mark_if_due(manifest: &Value, live: Option<&Untyped>) -> Option<String> {
    let digest = digest_of(manifest);
    let Some(live) = live else {
        return Some(digest);
    };
    let mark = live.annotation(APPLIED).unwrap_or_default();
    if mark.split('@').next() != Some(&digest) {
        return Some(digest);
    }
    // A difference that survives an apply is a webhook's doing, and would survive the next.
    let retried = format!("{digest}@{}", live.metadata.generation.unwrap_or_default());
    let spec_holds = covers(&live.json["spec"], &manifest["spec"]) || mark == retried;
    let metadata_holds = ["labels", "annotations"]
        .iter()
        .all(|map| covers(&live.json["metadata"][map], &manifest["metadata"][map]));
    (!spec_holds || !metadata_holds).then_some(retried)
}

fn digest_of(manifest: &Value) -> String {
    let mut sorted = manifest.clone();
    sorted.sort_all_objects();
    let digest = digest::digest(&digest::SHA256, sorted.to_string().as_bytes());
    hex::encode(digest.as_ref().get(..8).unwrap_or_default())
}

/// Whether `live` says all that `wanted` does. ASO adds defaults and drops what is empty.
fn covers(live: &Value, wanted: &Value) -> bool {
    match (live, wanted) {
        (_, Value::Null) => true,
        (Value::Object(_) | Value::Null, Value::Object(fields)) => {
            fields.iter().all(|(name, it)| covers(&live[name], it))
        }
        (Value::Array(live), Value::Array(wanted)) => {
            live.len() == wanted.len() && live.iter().zip(wanted).all(|(a, b)| covers(a, b))
        }
        (Value::Null, Value::Array(items)) => items.is_empty(),
        (Value::Null, Value::String(text)) => text.is_empty(),
        (Value::Number(live), Value::Number(wanted)) => live.as_f64() == wanted.as_f64(),
        _ => live == wanted,
    }
}

#[cfg(test)]
mod tests {
    use capstan_api::Watched;
    use serde_json::json;

    use super::*;

    fn live(mark: &str, generation: i64, spec: Value) -> Untyped {
        let metadata = json!({"generation": generation, "annotations": {APPLIED: mark}});
        Untyped::decode("", json!({"metadata": metadata, "spec": spec})).unwrap()
    }

    #[test]
    fn defaults_and_dropped_empties_are_no_drift() {
        let manifest =
            json!({"spec": {"zones": [], "tags": {}, "price": 1.0, "rules": [{"a": 1}]}});
        let mark = mark_if_due(&manifest, None).unwrap();
        let spec = json!({"azureName": "a", "price": 1, "rules": [{"a": 1, "b": 2}]});
        assert_eq!(mark_if_due(&manifest, Some(&live(&mark, 1, spec))), None);
    }

    #[test]
    fn a_field_that_left_the_manifest_is_noticed() {
        let before = json!({"spec": {"a": 1, "b": 2}});
        let object = live(
            &mark_if_due(&before, None).unwrap(),
            1,
            before["spec"].clone(),
        );
        assert!(mark_if_due(&json!({"spec": {"a": 1}}), Some(&object)).is_some());
    }

    #[test]
    fn a_rewritten_value_is_applied_over_once_for_each_generation() {
        let manifest = json!({"spec": {"location": "West Europe"}});
        let due = |mark: &str, generation| {
            let spec = json!({"location": "westeurope"});
            mark_if_due(&manifest, Some(&live(mark, generation, spec)))
        };
        let retried = due(&mark_if_due(&manifest, None).unwrap(), 1).unwrap();
        assert_eq!(due(&retried, 1), None);
        assert!(due(&retried, 2).is_some());
    }

    #[test]
    fn a_stored_mark_still_matches() {
        let manifest = json!({"spec": {"location": "westeurope"}});
        let object = live("8f8c34ef9b8283ca", 1, manifest["spec"].clone());
        assert_eq!(mark_if_due(&manifest, Some(&object)), None);
    }
}
