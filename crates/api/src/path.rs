//! Dotted paths into JSON objects. Nothing here fails: partial objects are converted too.

use serde_json::{Map, Value};

pub(crate) fn get<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(value, |at, name| at.get(name))
}

pub(crate) fn get_mut<'a>(value: &'a mut Value, path: &str) -> Option<&'a mut Value> {
    path.split('.').try_fold(value, |at, name| at.get_mut(name))
}

pub(crate) fn take(value: &mut Value, path: &str) -> Option<Value> {
    let (parent, name) = match path.rsplit_once('.') {
        Some((parent, name)) => (get_mut(value, parent)?, name),
        None => (value, path),
    };
    parent.as_object_mut()?.remove(name)
}

/// Sets a field, making the objects above it.
pub(crate) fn put(value: &mut Value, path: &str, new: Value) {
    if value.is_null() {
        *value = Value::Object(Map::new());
    }
    let Some(fields) = value.as_object_mut() else {
        return;
    };
    match path.split_once('.') {
        Some((name, rest)) => put(fields.entry(name).or_insert(Value::Null), rest, new),
        None => drop(fields.insert(path.to_owned(), new)),
    }
}

/// Removes the field wherever it is zero. A name ending in `[]` stands for each item of that list.
pub(crate) fn remove_zero(value: &mut Value, path: &str) {
    if let Some((list, rest)) = path.split_once("[].") {
        let items = get_mut(value, list).and_then(Value::as_array_mut);
        for item in items.into_iter().flatten() {
            remove_zero(item, rest);
        }
    } else if get(value, path).is_some_and(is_zero) {
        take(value, path);
    }
}

/// Whether Go's `omitempty` would leave this out of a field that is not a pointer.
pub(crate) fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(set) => !set,
        Value::Number(number) => number.as_i64() == Some(0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}
