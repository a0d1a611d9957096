//! Edits that never panic, whatever shape a request has.

pub use capstan_testbed::plane::{items, text};
use serde_json::{Value, json};

/// The place at a pointer, which is made if it is missing.
pub fn at<'a>(value: &'a mut Value, pointer: &str) -> &'a mut Value {
    pointer.split('/').skip(1).fold(value, |value, name| {
        if !value.is_object() {
            *value = json!({});
        }
        &mut value[name]
    })
}

pub fn items_mut<'a>(value: &'a mut Value, pointer: &str) -> &'a mut [Value] {
    let list = value.pointer_mut(pointer).and_then(Value::as_array_mut);
    list.map_or(&mut [], Vec::as_mut_slice)
}

pub fn get<'a>(value: &'a Value, pointer: &str) -> &'a Value {
    value.pointer(pointer).unwrap_or(&Value::Null)
}

pub fn has(value: &Value, pointer: &str) -> bool {
    !get(value, pointer).is_null()
}

/// Adds what is missing.
pub fn default(value: &mut Value, defaults: &Value) {
    match defaults.as_object() {
        _ if value.is_null() => value.clone_from(defaults),
        Some(defaults) if value.is_object() => {
            for (name, defaults) in defaults {
                default(&mut value[name], defaults);
            }
        }
        _ => {}
    }
}

/// Applies a JSON merge patch.
pub fn merge(value: &mut Value, patch: &Value) {
    match patch.as_object() {
        Some(fields) if value.is_object() => {
            for (name, patch) in fields {
                merge(&mut value[name], patch);
            }
        }
        _ => value.clone_from(patch),
    }
}

/// Visits every object, outer ones first. Tags and settings are the user's own, and are passed over.
pub fn each_object(value: &mut Value, visit: &mut impl FnMut(&mut serde_json::Map<String, Value>)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| each_object(it, visit)),
        Value::Object(fields) => {
            visit(fields);
            let own = fields.iter_mut().filter(|(name, _)| !is_opaque(name));
            own.for_each(|(_, field)| each_object(field, visit));
        }
        _ => {}
    }
}

pub fn is_opaque(name: &str) -> bool {
    matches!(name, "tags" | "settings" | "protectedSettings")
}

pub fn same(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b)
}

pub fn guid() -> String {
    uuid::Uuid::new_v4().to_string()
}
