//! Small questions about an object's metadata, and small edits to it.

use serde_json::{Value, json};

use crate::{ObjectMeta, Watched};

pub fn name(object: &ObjectMeta) -> &str {
    object.name.as_deref().unwrap_or_default()
}

pub fn is_deleting(object: &ObjectMeta) -> bool {
    object.deletion_timestamp.is_some()
}

pub fn has_finalizer(object: &ObjectMeta, finalizer: &str) -> bool {
    object.finalizers.iter().flatten().any(|it| it == finalizer)
}

pub fn label<'a>(object: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    Some(object.labels.as_ref()?.get(key)?)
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

/// A reference that does not make `owner` the controller.
pub fn owner_reference<T: Watched>(owner: &T, version: &str) -> Value {
    json!({
        "apiVersion": T::KIND.api_version(version),
        "kind": T::KIND.kind(),
        "name": owner.meta().name,
        "uid": owner.meta().uid,
    })
}

/// A reference that makes `owner` the controller, whose foreground deletion waits for the object.
pub fn controller_reference<T: Watched>(owner: &T, version: &str) -> Value {
    let mut reference = owner_reference(owner, version);
    reference["controller"] = true.into();
    reference["blockOwnerDeletion"] = true.into();
    reference
}
