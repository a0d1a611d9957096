#![cfg(test)]

mod admission;
mod conversion;
mod schemas;

use capstan_vsphere_api::GROUP;
use serde_json::{Value, json};

/// An object with the given top-level fields.
fn object(version: &str, kind: &str, mut fields: Value) -> Value {
    fields["apiVersion"] = json!(format!("{GROUP}/{version}"));
    fields["kind"] = json!(kind);
    fields["metadata"]["name"] = json!("a");
    fields["metadata"]["namespace"] = json!("b");
    fields
}

fn convert(object: &Value, version: &str) -> Value {
    let api_version = format!("{GROUP}/{version}");
    capstan_vsphere_api::API
        .convert(object.clone(), &api_version)
        .unwrap()
}
