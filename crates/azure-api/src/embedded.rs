//! Objects of Azure Service Operator (ASO) inside `spec.resources`, and which may stand there.

use std::borrow::Cow;

use capstan_api::admission::{Refusal, is_dns_subdomain};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The groups in which ASO has kinds that are not named after an ARM API version.
const GROUPS_WITH_V1: [&str; 4] = ["dbformysql", "dbforpostgresql", "entra", "sql"];

/// A whole manifest, of any ASO kind at any version.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Embedded(pub Value);

impl JsonSchema for Embedded {
    fn schema_name() -> Cow<'static, str> {
        "Embedded".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
    }
}

impl Embedded {
    /// The string at a JSON pointer, or "".
    pub fn text(&self, pointer: &str) -> &str {
        let found = self.0.pointer(pointer).and_then(Value::as_str);
        found.unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.text("/metadata/name")
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        (self.group_and_version().0, self.text("/kind")) == (group, kind)
    }

    fn group_and_version(&self) -> (&str, &str) {
        self.text("/apiVersion").split_once('/').unwrap_or_default()
    }
}

pub fn is_aso_group(group: &str) -> bool {
    group.ends_with(".azure.com") && is_dns_subdomain(group)
}

/// Other operators also have groups under `azure.com`, but only ASO dates its versions.
pub fn is_aso_api(group: &str, version: &str) -> bool {
    let is_dated = ["v1api", "v1beta", "v"].iter().any(|prefix| {
        let date = version.strip_prefix(prefix).and_then(|rest| rest.get(..8));
        date.is_some_and(|date| date.bytes().all(|c| c.is_ascii_digit()))
    });
    let service = group.strip_suffix(".azure.com").unwrap_or_default();
    is_aso_group(group)
        && version.bytes().all(|c| c.is_ascii_alphanumeric())
        && (is_dated || (version == "v1" && GROUPS_WITH_V1.contains(&service)))
}

/// What is wrong with the `spec.resources` of an object in `namespace`.
pub fn refusals(resources: &[Embedded], namespace: &str) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for (index, resource) in resources.iter().enumerate() {
        let mut refuse = |field: &str, message: String| {
            let field = format!("spec.resources[{index}].{field}");
            refusals.push(Refusal::new(field, message));
        };
        let (group, version) = resource.group_and_version();
        let (kind, name) = (resource.text("/kind"), resource.name());
        if !is_aso_api(group, version) {
            let message = format!(
                "{:?} is not an API of Azure Service Operator, such as \
                 resources.azure.com/v1api20200601; create other objects by themselves",
                resource.text("/apiVersion")
            );
            refuse("apiVersion", message);
        }
        if kind.is_empty() || kind.len() > 63 || !kind.bytes().all(|c| c.is_ascii_alphanumeric()) {
            let message = format!("{kind:?} is not the name of a kind, such as ResourceGroup");
            refuse("kind", message);
        }
        let is_same = |other: &Embedded| other.is(group, kind) && other.name() == name;
        if !is_dns_subdomain(name) {
            let message = format!(
                "{name:?} must be lowercase letters, digits, '-' and '.'; \
                 put any other name for Azure in spec.azureName"
            );
            refuse("metadata.name", message);
        } else if let Some(first) = resources.iter().take(index).position(is_same) {
            let message = format!("spec.resources[{first}] is also {kind} {name}; remove one");
            refuse("metadata.name", message);
        }
        let metadata = &resource.0["metadata"];
        let stated = &metadata["namespace"];
        if !(stated.is_null() || stated == "" || stated == namespace) {
            let message = format!("{stated} is not this object's namespace; leave it out");
            refuse("metadata.namespace", message);
        }
        let owners = &metadata["ownerReferences"];
        if !owners.is_null() && owners.as_array().is_none_or(|list| !list.is_empty()) {
            let message = "is set by the provider; leave it out".into();
            refuse("metadata.ownerReferences", message);
        }
        for field in ["metadata.annotations", "metadata.labels", "spec"] {
            let value = resource.0.pointer(&format!("/{}", field.replace('.', "/")));
            if value.is_some_and(|value| !value.is_object() && !value.is_null()) {
                refuse(field, "must be a map".into());
            }
        }
    }
    refusals
}
