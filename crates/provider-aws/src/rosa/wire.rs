//! Shaping the JSON that is sent to OCM.

use serde_json::Value;

/// Leaves out what says nothing, so that OCM applies its defaults. `false` and zero stay.
pub fn without_blanks(mut body: Value) -> Value {
    prune(&mut body);
    body
}

/// Keeps a blank only where it clears something that `actual` has.
pub fn clearing(mut body: Value, actual: &Value) -> Value {
    if let Value::Object(fields) = &mut body {
        fields.retain(|name, field| {
            *field = clearing(field.take(), &actual[name]);
            !is_blank(field) || !is_blank(&actual[name])
        });
    }
    body
}

fn prune(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.retain(|name, field| {
            // A tag or a label may have an empty value.
            if !matches!(name.as_str(), "tags" | "labels") {
                prune(field);
            }
            !is_blank(field)
        }),
        Value::Array(items) => items.iter_mut().for_each(prune),
        _ => {}
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Of these spec fields and their JSON pointers, those that are `wanted` otherwise than OCM
/// reports them. What either side leaves out is no difference.
pub fn differing(
    fields: &[(&'static str, &str)],
    wanted: &Value,
    actual: &Value,
) -> Vec<&'static str> {
    let differs = |pointer: &str| match (wanted.pointer(pointer), actual.pointer(pointer)) {
        (Some(wanted), Some(actual)) => capstan_ocm::drift(wanted, actual).is_some(),
        _ => false,
    };
    let differing = fields.iter().filter(|(_, pointer)| differs(pointer));
    differing.map(|(field, _)| *field).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_patch_has_only_the_blanks_that_clear_something() {
        let body = json!({"user": {"claim": "", "prefix": ""}, "ca": "", "rules": [], "url": "b"});
        let actual = json!({"ca": "PEM", "rules": [1], "url": "a"});
        assert_eq!(
            clearing(body, &actual),
            json!({"ca": "", "rules": [], "url": "b"})
        );
    }

    #[test]
    fn blanks_go_but_empty_tags_and_zeroes_stay() {
        let body = json!({
            "a": {"b": "", "c": null}, "list": [{"key": "k", "value": ""}],
            "tags": {"team": ""}, "labels": {}, "replicas": 0, "auto_repair": false,
        });
        let sent = json!({
            "list": [{"key": "k"}], "tags": {"team": ""}, "replicas": 0, "auto_repair": false,
        });
        assert_eq!(without_blanks(body), sent);
    }
}
