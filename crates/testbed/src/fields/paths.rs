//! Field paths in schemas and in objects.

use serde_json::Value;

/// The paths of the leaves below `schema`, which lies at `path`.
pub(super) fn leaves(schema: &Value, path: &str) -> Vec<String> {
    let fields = |schema: &Value| schema["properties"].as_object().map_or(0, |it| it.len());
    let inner = [&schema["items"], &schema["additionalProperties"]];
    if let Some(inner) = inner.into_iter().find(|inner| fields(inner) > 0) {
        return leaves(inner, &format!("{path}[]"));
    }
    if fields(schema) == 0 {
        return Vec::from_iter((!path.is_empty()).then(|| path.to_owned()));
    }
    let dot = if path.is_empty() { "" } else { "." };
    let fields = schema["properties"].as_object().into_iter().flatten();
    fields
        .flat_map(|(name, field)| leaves(field, &format!("{path}{dot}{name}")))
        .collect()
}

pub(super) fn is_within(field: &str, path: &str) -> bool {
    let rest = field.strip_prefix(path);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// What `spec` sets at `path`. Empty text and empty lists set nothing.
pub(super) fn values<'a>(spec: &'a Value, path: &str) -> Vec<&'a Value> {
    let mut found = vec![spec];
    for step in path.split('.') {
        let name = step.trim_end_matches("[]");
        found = found.iter().filter_map(|it| it.get(name)).collect();
        if name != step {
            found = found.into_iter().flat_map(members).collect();
        }
    }
    found.retain(|it| !it.is_null() && *it != "" && it.as_array().is_none_or(|it| !it.is_empty()));
    found
}

/// The one value at `path`, or a list of them if the path has `[]`.
pub(super) fn value(spec: &Value, path: &str) -> Value {
    match values(spec, path).as_slice() {
        [only] if !path.contains("[]") => (*only).clone(),
        all => all.iter().copied().cloned().collect(),
    }
}

fn members(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(map) => map.values().collect(),
        _ => Vec::new(),
    }
}

/// All the text, numbers and keys in a value.
pub(super) fn scalars(value: &Value) -> Vec<String> {
    let keys = value.as_object().into_iter().flat_map(|map| map.keys());
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(_) | Value::Object(_) => {
            let inner = members(value).into_iter().flat_map(scalars);
            keys.cloned().chain(inner).collect()
        }
        other => vec![other.to_string()],
    }
}

pub(super) fn is_same(wanted: &Value, observed: &Value) -> bool {
    match (wanted, observed) {
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_same(a, b))
        }
        (Value::Number(_) | Value::Bool(_), Value::String(text)) => {
            text.parse::<Value>().is_ok_and(|parsed| parsed == *wanted)
        }
        _ => wanted == observed,
    }
}

/// Whether a refusal holds `spec.<path>`, whichever item of a list it is about.
pub(super) fn is_named(message: &str, path: &str) -> bool {
    let mut parts = message.split('[');
    let start = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once(']').map_or(part, |(_, after)| after));
    let message: String = [start].into_iter().chain(rest).collect();
    message.contains(&format!("spec.{}", path.replace("[]", "")))
}
