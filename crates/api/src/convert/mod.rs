//! Lossless conversion between a kind's hub and its spoke.
//!
//! [`Step`]s reshape the object. Whatever they lose travels in one annotation, and is put back on
//! the way home wherever the object has not been edited meanwhile.

mod restore;
mod step;

use serde_json::{Map, Value, json};

pub use step::Step;

use crate::definition::{Definition, Spoke, Version};
use crate::path;

/// On the spoke this holds the hub object, as the Go providers write and read it. On the hub,
/// where they ignore it, it holds what only the spoke can say.
pub const CONVERSION_DATA: &str = "cluster.x-k8s.io/conversion-data";

pub(crate) fn to_spoke(definition: &Definition, spoke: &Spoke, mut object: Value) -> Value {
    let memo = take_memo(&mut object);
    let mut converted = down(definition, spoke, object.clone());

    // Upstream needs all of the spec to tell `false` and `0` from unset. Of the status it needs
    // only what the spoke cannot hold, and the rest would double every condition.
    let returned = up(definition, spoke, converted.clone());
    let mut data = without_metadata(object);
    if let Some(Value::Object(status)) = data.get_mut("status") {
        status.retain(|name, value| returned["status"].get(name) != Some(value));
    }

    if let (Some(original), Some(converts_to)) = (memo.get("original"), memo.get("convertsTo")) {
        let mut restored = converted.clone();
        restore::unedited(&mut restored, original, converts_to);
        spoke.version.schema.fit(&mut restored);
        // Admission has already run when an object is converted for storage, so a forged memo
        // must not change what the hub says.
        if up(definition, spoke, restored.clone()) == returned {
            converted = restored;
        }
    }
    put_memo(&mut converted, &data);
    converted
}

pub(crate) fn to_hub(definition: &Definition, spoke: &Spoke, mut object: Value) -> Value {
    let memo = take_memo(&mut object);
    let mut converted = up(definition, spoke, object.clone());

    if memo.is_object() {
        let original = finish(definition, &definition.hub, without_metadata(memo));
        let returned = up(definition, spoke, down(definition, spoke, original.clone()));
        restore::unedited(&mut converted, &original, &returned);
    }

    let returned = down(definition, spoke, converted.clone());
    let (original, returned) = (without_metadata(object), without_metadata(returned));
    if original != returned {
        let (original, converts_to) = restore::differences(original, returned);
        let memo = json!({ "original": original, "convertsTo": converts_to });
        put_memo(&mut converted, &memo);
    }
    converted
}

fn up(definition: &Definition, spoke: &Spoke, mut object: Value) -> Value {
    for step in &spoke.steps {
        step.up(&mut object);
    }
    finish(definition, &definition.hub, object)
}

fn down(definition: &Definition, spoke: &Spoke, mut object: Value) -> Value {
    for step in spoke.steps.iter().rev() {
        step.down(&mut object);
    }
    finish(definition, &spoke.version, object)
}

fn finish(definition: &Definition, version: &Version, mut object: Value) -> Value {
    version.schema.fit(&mut object);
    let api_version = definition.kind.api_version(version.name);
    path::put(&mut object, "apiVersion", json!(api_version));
    object
}

fn without_metadata(mut object: Value) -> Value {
    path::take(&mut object, "metadata");
    object
}

/// Anyone can edit an annotation, and one failed conversion fails every list of the kind, so an
/// unreadable memo counts as none.
fn take_memo(object: &mut Value) -> Value {
    let Some(Value::Object(annotations)) = path::get_mut(object, "metadata.annotations") else {
        return Value::Null;
    };
    let Some(memo) = annotations.remove(CONVERSION_DATA) else {
        return Value::Null;
    };
    if annotations.is_empty() {
        path::take(object, "metadata.annotations");
    }
    serde_json::from_str(memo.as_str().unwrap_or_default()).unwrap_or_default()
}

fn put_memo(object: &mut Value, memo: &Value) {
    let mut annotations = match path::take(object, "metadata.annotations") {
        Some(Value::Object(annotations)) => annotations,
        _ => Map::new(),
    };
    annotations.insert(CONVERSION_DATA.to_owned(), json!(memo.to_string()));
    path::put(object, "metadata.annotations", Value::Object(annotations));
}
