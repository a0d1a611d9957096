//! From the spec of a group or network object to Resource Manager's body, and back to a status.

use serde_json::{Map, Value, json};

use crate::arm::GROUP;

pub const VNET: &str = "VirtualNetwork";
pub const SUBNET: &str = "VirtualNetworksSubnet";

/// Fields of a spec that Resource Manager never sees.
const OPERATORS_OWN: [&str; 5] = [
    "$propertyBag",
    "azureName",
    "operatorSpec",
    "originalVersion",
    "owner",
];
/// Fields that lie beside `properties`. ASO flattens the rest.
const OUTER: [&str; 6] = [
    "extendedLocation",
    "location",
    "name",
    "sku",
    "tags",
    "zones",
];
/// The lists whose entries have `properties` of their own.
const NESTED: [&str; 3] = [
    "ipConfigurations",
    "manualPrivateLinkServiceConnections",
    "privateLinkServiceConnections",
];

/// There is none for a kind that is not translated here.
pub fn id(parent: &str, kind: &str, name: &str) -> Option<String> {
    let collection = match kind {
        GROUP => "resourceGroups",
        SUBNET => "subnets",
        VNET => "providers/Microsoft.Network/virtualNetworks",
        "NatGateway" => "providers/Microsoft.Network/natGateways",
        "BastionHost" => "providers/Microsoft.Network/bastionHosts",
        "PrivateEndpoint" => "providers/Microsoft.Network/privateEndpoints",
        _ => return None,
    };
    Some(format!("{parent}/{collection}/{name}"))
}

pub fn body(spec: &Value) -> Value {
    let mut body = json!({});
    for (name, field) in spec.as_object().into_iter().flatten() {
        match name.as_str() {
            name if OPERATORS_OWN.contains(&name) => {}
            name if OUTER.contains(&name) => body[name] = field.clone(),
            name if NESTED.contains(&name) => {
                let entries = field.as_array().into_iter().flatten();
                body["properties"][name] = entries.map(self::body).collect();
            }
            "privateLinkServiceReference" => {
                body["properties"]["privateLinkServiceId"] = field["armId"].clone();
            }
            name => body["properties"][name] = resolved(field),
        }
    }
    body
}

fn resolved(field: &Value) -> Value {
    match field {
        Value::Array(items) => items.iter().map(resolved).collect(),
        _ if field["reference"].is_object() => json!({"id": field["reference"]["armId"]}),
        _ => field.clone(),
    }
}

/// The fields that providers read.
pub fn status(resource: &Value) -> Value {
    let outer = ["id", "location", "tags"].map(|name| (name, &resource[name]));
    let inner = ["addressPrefix", "addressPrefixes", "addressSpace"];
    let inner = inner.map(|name| (name, &resource["properties"][name]));
    let fields = outer
        .into_iter()
        .chain(inner)
        .filter(|(_, it)| !it.is_null());
    let fields: Map<_, _> = fields.map(|(name, it)| (name.into(), it.clone())).collect();
    fields.into()
}
