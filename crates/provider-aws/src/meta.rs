//! Small questions about objects, and small edits to them.

use capstan_api::{ObjectMeta, Watched};
use serde_json::{Value, json};

pub fn name(object: &ObjectMeta) -> &str {
    object.name.as_deref().unwrap_or_default()
}

pub fn is_deleting(object: &ObjectMeta) -> bool {
    object.deletion_timestamp.is_some()
}

pub fn annotation<'a>(object: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    Some(object.annotations.as_ref()?.get(key)?)
}

pub fn annotate(object: &mut ObjectMeta, key: &str, value: impl Into<String>) {
    let annotations = object.annotations.get_or_insert_default();
    annotations.insert(key.into(), value.into());
}

pub fn remove_annotation(object: &mut ObjectMeta, key: &str) {
    if let Some(annotations) = &mut object.annotations {
        annotations.remove(key);
    }
}

pub fn owner_reference<T: Watched>(owner: &T, version: &str) -> Value {
    json!({
        "apiVersion": T::KIND.api_version(version),
        "kind": T::KIND.kind(),
        "name": owner.meta().name,
        "uid": owner.meta().uid,
    })
}
