//! The body that changes our part of a resource and keeps everybody else's.

use serde_json::Value;

use crate::compare::{is_same_entry, key_in, label};
use crate::{Resource, covers};

/// Read-only wherever they occur.
const ANYWHERE: &[&str] = &[
    "etag",
    "exactVersion",
    "instanceView",
    "provisioningState",
    "resourceGuid",
    "timeCreated",
];

/// The other read-only properties: by kind and by the list or object that they are in.
const READ_ONLY: &[(&str, &str, &[&str])] = &[
    ("availabilitySets", "", &["statuses"]),
    (
        "loadBalancers",
        "backendAddressPools",
        &[
            "backendIPConfigurations",
            "inboundNatRules",
            "loadBalancingRules",
            "outboundRule",
            "outboundRules",
        ],
    ),
    (
        "loadBalancers",
        "frontendIPConfigurations",
        &[
            "inboundNatPools",
            "inboundNatRules",
            "loadBalancingRules",
            "outboundRules",
        ],
    ),
    (
        "loadBalancers",
        "inboundNatRules",
        &["backendIPConfiguration"],
    ),
    (
        "loadBalancers",
        "loadBalancerBackendAddresses",
        &[
            "inboundNatRulesPortMapping",
            "networkInterfaceIPConfiguration",
        ],
    ),
    ("loadBalancers", "probes", &["loadBalancingRules"]),
    ("inboundNatRules", "", &["backendIPConfiguration"]),
    (
        "networkInterfaces",
        "",
        &[
            "dscpConfiguration",
            "hostedWorkloads",
            "macAddress",
            "primary",
            "privateEndpoint",
            "tapConfigurations",
            "virtualMachine",
            "vnetEncryptionSupported",
        ],
    ),
    (
        "networkInterfaces",
        "dnsSettings",
        &[
            "appliedDnsServers",
            "internalDomainNameSuffix",
            "internalFqdn",
        ],
    ),
    (
        "networkSecurityGroups",
        "",
        &[
            "defaultSecurityRules",
            "flowLogs",
            "networkInterfaces",
            "subnets",
        ],
    ),
    (
        "privateDnsZones",
        "",
        &[
            "internalId",
            "maxNumberOfRecordSets",
            "maxNumberOfVirtualNetworkLinks",
            "maxNumberOfVirtualNetworkLinksWithRegistration",
            "numberOfRecordSets",
            "numberOfVirtualNetworkLinks",
            "numberOfVirtualNetworkLinksWithRegistration",
        ],
    ),
    ("A", "", &["fqdn", "isAutoRegistered"]),
    ("AAAA", "", &["fqdn", "isAutoRegistered"]),
    ("publicIPAddresses", "", &["ipConfiguration"]),
    ("routeTables", "", &["subnets"]),
    ("virtualMachines", "", &["managedBy", "resources", "vmId"]),
    (
        "virtualMachines",
        "dataDisks",
        &["diskIOPSReadWrite", "diskMBpsReadWrite"],
    ),
    ("virtualMachineScaleSets", "", &["uniqueId"]),
    ("virtualMachineScaleSets", "extensions", &["id"]),
    ("virtualNetworkLinks", "", &["virtualNetworkLinkState"]),
    (
        "virtualNetworkPeerings",
        "",
        &["remoteVirtualNetworkEncryption"],
    ),
];

/// `existing` without what is read-only, and with `wanted` laid over it.
///
/// In a list of named entries the others' stay, and one of ours is replaced whole if it differs.
/// Any other list is replaced, and null removes a field.
pub fn merged(existing: &Resource, wanted: &Value) -> Value {
    let mut body = existing.json.clone();
    let kind = existing.id.kind();
    strip(&mut body, kind.rsplit('/').next().unwrap_or_default(), "");
    remove(&mut body, &["id", "name", "systemData", "type"]);
    overlay(&mut body, wanted);
    body
}

fn remove(object: &mut Value, names: &[&str]) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|name, _| !names.contains(&name.as_str()));
    }
}

fn strip(value: &mut Value, kind: &str, within: &str) {
    match within {
        "settings" | "tags" => return,
        "identity" => remove(value, &["principalId", "tenantId"]),
        id if id.starts_with('/') => remove(value, &["clientId", "principalId"]),
        _ => {}
    }
    if value.get("properties").is_some() {
        remove(value, &["type"]);
    }
    remove(value, ANYWHERE);
    for (of, place, names) in READ_ONLY {
        if of.eq_ignore_ascii_case(kind) && *place == within {
            remove(value, names);
        }
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| strip(it, kind, within)),
        Value::Object(fields) => {
            for (name, field) in fields {
                strip(
                    field,
                    kind,
                    if name == "properties" { within } else { name },
                );
            }
        }
        _ => {}
    }
}

fn overlay(body: &mut Value, wanted: &Value) {
    match wanted {
        Value::Object(fields) if body.is_object() => {
            for (name, wanted) in fields {
                let key = key_in(body, name).unwrap_or(name).to_owned();
                match wanted {
                    Value::Null => remove(body, &[&key]),
                    _ => overlay(&mut body[key], wanted),
                }
            }
        }
        Value::Array(entries) => match body.as_array_mut() {
            Some(list) if list.iter().chain(entries).all(|it| label(it).is_some()) => {
                for entry in entries {
                    match list.iter_mut().find(|it| is_same_entry(it, entry)) {
                        Some(found) if covers(found, entry) => {}
                        Some(found) => found.clone_from(entry),
                        None => list.push(entry.clone()),
                    }
                }
            }
            _ => body.clone_from(wanted),
        },
        _ => body.clone_from(wanted),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Id;

    #[test]
    fn the_entries_of_others_survive() {
        let group = Id::subscription("s").group("g");
        let existing = Resource {
            id: group.resource("Microsoft.Network/loadBalancers", "lb"),
            json: json!({
                "id": "/lb", "name": "lb", "type": "t", "etag": "1",
                "tags": {"etag": "theirs", "NAME": "old", "dropped": "x"},
                "properties": {
                    "provisioningState": "Succeeded",
                    "loadBalancingRules": [{"name": "theirs", "type": "t", "properties": {"port": 80}}],
                    "probes": [
                        {"name": "same", "properties": {"port": 1, "idle": 4, "loadBalancingRules": []}},
                        {"name": "changed", "properties": {"port": 2, "path": "/old"}},
                    ],
                },
            }),
        };
        let probe = |name, port| json!({"name": name, "properties": {"port": port}});
        let wanted = json!({
            "tags": {"Name": "new", "dropped": null},
            "properties": {
                "loadBalancingRules": [],
                "probes": [probe("same", 1), probe("changed", 3), probe("new", 4)],
            },
        });
        let expected = json!({
            "tags": {"etag": "theirs", "NAME": "new"},
            "properties": {
                "loadBalancingRules": [probe("theirs", 80)],
                "probes": [
                    {"name": "same", "properties": {"port": 1, "idle": 4}},
                    probe("changed", 3),
                    probe("new", 4),
                ],
            },
        });
        assert_eq!(merged(&existing, &wanted), expected);
    }
}
