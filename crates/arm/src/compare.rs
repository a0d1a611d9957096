//! Whether a resource already says what we want.

use serde_json::Value;

use crate::location;

/// Within these, text is the user's own and its case counts.
const VERBATIM: &[&str] = &["description", "keyData", "settings", "tags", "userData"];

/// Whether `actual` has all that `wanted` says; see [`difference`].
pub fn covers(actual: &Value, wanted: &Value) -> bool {
    difference(actual, wanted).is_none()
}

/// The path of the first thing in `wanted` that `actual` lacks.
///
/// What Azure or others have added does not count, nor does the case of ids, names and enums, nor
/// the order of lists. Null asks for nothing, and an empty or false value is met by an absent one.
pub fn difference(actual: &Value, wanted: &Value) -> Option<String> {
    differs(actual, wanted, "", false)
}

fn differs(actual: &Value, wanted: &Value, name: &str, verbatim: bool) -> Option<String> {
    let verbatim = verbatim || VERBATIM.contains(&name);
    let is_same = match (actual, wanted) {
        (_, Value::Null) | (Value::Null, Value::Bool(false)) => true,
        // An empty tag is still a tag.
        (Value::Null, Value::String(wanted)) => {
            wanted.is_empty() && (!verbatim || VERBATIM.contains(&name))
        }
        (Value::Null | Value::Object(_), Value::Object(fields)) => {
            return fields.iter().find_map(|(name, wanted)| {
                let found = key_in(actual, name).map_or(&Value::Null, |key| &actual[key]);
                let is_label = name.starts_with('/') && found.is_null();
                let below = differs(found, wanted, name, verbatim);
                // A map keyed by ids says something by its keys alone.
                let below = below.or(is_label.then(String::new).filter(|_| !wanted.is_null()))?;
                Some(format!("/{name}{below}"))
            });
        }
        (Value::Null, Value::Array(wanted)) => wanted.is_empty(),
        (Value::Array(actual), Value::Array(wanted)) => {
            return list_differs(actual, wanted, verbatim);
        }
        (Value::String(actual), Value::String(wanted)) => match name {
            _ if verbatim => actual.trim() == wanted.trim(),
            "location" => location(actual) == location(wanted),
            _ => actual.to_lowercase() == wanted.to_lowercase(),
        },
        (Value::Number(actual), Value::Number(wanted)) => actual.as_f64() == wanted.as_f64(),
        _ => actual == wanted,
    };
    (!is_same).then(String::new)
}

fn list_differs(actual: &[Value], wanted: &[Value], verbatim: bool) -> Option<String> {
    let has = |list: &[Value], item| {
        list.iter()
            .any(|it| differs(it, item, "", verbatim).is_none())
    };
    let lacking = wanted.iter().enumerate().find_map(|(index, item)| {
        let Some(label) = label(item) else {
            return (!has(actual, item)).then(|| format!("/{index}"));
        };
        let below = match actual.iter().find(|it| is_same_entry(it, item)) {
            Some(found) => differs(found, item, "", verbatim)?,
            None => String::new(),
        };
        let label = &item[label];
        let label = label.as_str().map_or(label.to_string(), Into::into);
        Some(format!("/{label}{below}"))
    });
    let is_surplus = |item| !Value::is_object(item) && !has(wanted, item);
    lacking.or(actual.iter().any(is_surplus).then(String::new))
}

/// The field that tells an entry from the others of its list.
pub(crate) fn label(entry: &Value) -> Option<&'static str> {
    let mut labels = ["name", "id", "lun"].into_iter();
    labels.find(|label| !entry[label].is_null())
}

pub(crate) fn is_same_entry(actual: &Value, wanted: &Value) -> bool {
    label(wanted).is_some_and(|label| covers(&actual[label], &wanted[label]))
}

/// How an object spells a key. Those that are tags or ids come back in any case.
pub(crate) fn key_in<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    let fields = object.as_object()?;
    let folded = || {
        let name = name.to_lowercase();
        fields.keys().find(|key| key.to_lowercase() == name)
    };
    let exact = fields.get_key_value(name).map(|(key, _)| key);
    exact.or_else(folded).map(String::as_str)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn defaults_case_and_order_do_not_count() {
        let actual = json!({
            "location": "westeurope",
            "zones": ["2", "1"],
            "tags": {"name": "Web", "theirs": "x"},
            "identities": {"/subscriptions/s/resourcegroups/G": {"clientId": "c"}},
            "rules": [
                {"name": "theirs", "port": 1},
                {"name": "SSH", "port": 22.0, "protocol": "Tcp", "pool": {"id": "/A/b"}, "idle": 4},
            ],
        });
        let wanted = json!({
            "location": "West Europe",
            "zones": ["1", "2"],
            "tags": {"Name": "Web"},
            "identities": {"/subscriptions/s/resourceGroups/g": {}},
            "rules": [{"name": "ssh", "port": 22, "protocol": "TCP", "pool": {"id": "/a/B"}}],
            "description": "", "floating": false, "servers": [], "dns": {"label": ""}, "anything": null,
        });
        assert_eq!(difference(&actual, &wanted), None);
    }

    #[test]
    fn a_real_difference_is_found() {
        let actual = json!({
            "zones": ["1", "2"],
            "tags": {"a": "web"},
            "floating": true,
            "rules": [{"name": "ssh", "port": 22}],
            "disks": [{"lun": 0, "size": 1}],
        });
        for (wanted, path) in [
            (json!({"zones": ["1"]}), "/zones"),
            (json!({"zones": ["1", "2", "3"]}), "/zones/2"),
            (json!({"tags": {"a": "Web"}}), "/tags/a"),
            (json!({"tags": {"empty": ""}}), "/tags/empty"),
            (json!({"floating": false}), "/floating"),
            (
                json!({"rules": [{"name": "ssh", "port": 23}]}),
                "/rules/ssh/port",
            ),
            (json!({"rules": [{"name": "web"}]}), "/rules/web"),
            (json!({"disks": [{"lun": 0, "size": 2}]}), "/disks/0/size"),
            (json!({"identities": {"/id": {}}}), "/identities//id"),
        ] {
            assert_eq!(difference(&actual, &wanted).as_deref(), Some(path));
        }
    }
}
