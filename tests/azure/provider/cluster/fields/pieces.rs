//! The parts that occur in several places of a spec, each with the way to show its effects.

use super::*;

pub fn address(name: &str) -> Value {
    let tag = json!({"type": "FirstPartyUsage", "tag": format!("/{name}-usage")});
    json!({"name": name, "dnsName": format!("{name}-label.westeurope.cloudapp.azure.com"), "ipTags": [tag]})
}

/// A subnet with everything attached, all named after `stem`.
pub fn subnet(bed: &Bed, stem: &str, name: &str, role: &str, third: u8) -> Result<Value> {
    let group = seed(
        bed,
        "shared",
        "applicationSecurityGroups",
        &format!("{stem}-apps"),
        json!({}),
    )?;
    let service = seed(
        bed,
        "shared",
        "privateLinkServices",
        &format!("{stem}-service"),
        json!({}),
    )?;
    let one = json!({
        "name": format!("{stem}-one"), "description": "the first rule", "priority": 1234, "action": "Deny",
        "protocol": "Udp", "direction": "Outbound", "source": "10.9.0.0/24", "sourcePorts": "1000-1100",
        "destination": "AzureCloud", "destinationPorts": "5353",
    });
    let many = json!({"name": format!("{stem}-many"), "priority": 1235, "source": null, "sources": ["10.7.0.0/24", "10.8.0.0/24"]});
    let connection = json!({
        "name": format!("{stem}-connection"), "privateLinkServiceID": service,
        "groupIDs": ["blob"], "requestMessage": "please let us in",
    });
    Ok(json!({
        "name": name, "role": role, "cidrBlocks": [format!("10.40.{third}.0/24")],
        "securityGroup": {"name": format!("{stem}-guard"), "tags": {"audit": stem}, "securityRules": [one.clone(), with(one, many)]},
        "routeTable": {"name": format!("{stem}-routes")},
        "natGateway": {"name": format!("{stem}-gateway"), "zones": ["2"], "ip": address(&format!("{stem}-out"))},
        "serviceEndpoints": [{"service": "Microsoft.Storage", "locations": ["northeurope"]}],
        "privateEndpoints": [{
            "name": format!("{stem}-endpoint"), "location": "eastus", "manualApproval": true,
            "customNetworkInterfaceName": format!("{stem}-card"), "privateIPAddresses": [format!("10.40.{third}.77")],
            "applicationSecurityGroups": [group], "privateLinkServiceConnections": [connection],
        }],
    }))
}

pub fn show_address(ledger: &mut Ledger, object: &Value, path: &str, found: &Value) {
    let [name, host, tags] = ["name", "dnsName", "ipTags"].map(|it| format!("{path}.{it}"));
    ledger
        .of(object)
        .carried(&[&name, &host, &tags], &found.to_string());
}

pub fn show_subnet(
    ledger: &mut Ledger,
    bed: &Bed,
    object: &Value,
    path: &str,
    stem: &str,
    name: &str,
) {
    let found = |kind, suffix| network(bed, kind, &format!("{stem}-{suffix}"));
    let at = |field: &str| format!("{path}.{field}");
    let (endpoint, gateway) = (
        found("privateEndpoints", "endpoint"),
        found("natGateways", "gateway"),
    );
    let attached = [
        "name",
        "cidrBlocks",
        "routeTable.name",
        "securityGroup.name",
        "natGateway.name",
        "serviceEndpoints",
    ];
    let attached = attached.map(at);
    let rules = [at("securityGroup.securityRules"), at("securityGroup.tags")];
    let manual = items(&endpoint, "/properties/manualPrivateLinkServiceConnections");
    let mut evidence = ledger.of(object);
    let subnet = network(bed, "virtualNetworks/subnets", name).to_string();
    evidence.carried(&attached.each_ref().map(String::as_str), &subnet);
    let group = found("networkSecurityGroups", "guard").to_string();
    evidence.carried(&rules.each_ref().map(String::as_str), &group);
    evidence.shown(&at("natGateway.zones"), gateway["zones"] == json!(["2"]));
    evidence.shown(&at("privateEndpoints[].manualApproval"), manual.len() == 1);
    for field in [
        "name",
        "location",
        "customNetworkInterfaceName",
        "privateIPAddresses",
        "applicationSecurityGroups",
        "privateLinkServiceConnections",
    ] {
        evidence.carried(
            &[&at(&format!("privateEndpoints[].{field}"))],
            &endpoint.to_string(),
        );
    }
    show_address(
        ledger,
        object,
        &at("natGateway.ip"),
        &found("publicIPAddresses", "out"),
    );
}

/// Defaulting replaces the type, the tier and the front ends with those that are in effect.
pub fn outbound(name: &str) -> Value {
    json!({
        "name": name, "type": "Internal", "sku": "Basic", "frontendIPsCount": 2, "idleTimeoutInMinutes": 17,
        "backendPool": {"name": format!("{name}-members")}, "availabilityZones": ["3"],
        "frontendIPs": [{"name": "typed", "privateIP": "10.0.0.9", "publicIP": address("typed")}],
    })
}

pub fn show_outbound(ledger: &mut Ledger, bed: &Bed, sent: &Value, stored: &Value, field: &str) {
    let stored = &stored["spec"]["networkSpec"][field];
    let found = network(bed, "loadBalancers", text(stored, "/name"));
    let address = network(
        bed,
        "publicIPAddresses",
        text(stored, "/frontendIPs/1/publicIP/name"),
    );
    let at = |part: &str| format!("networkSpec.{field}.{part}");
    let frontends = items(&found, "/properties/frontendIPConfigurations");
    let timeout = &found["properties"]["outboundRules"][0]["properties"]["idleTimeoutInMinutes"];
    ledger
        .of(sent)
        .carried(&[&at("name"), &at("backendPool")], &found.to_string())
        .equals(&at("frontendIPsCount"), frontends.len())
        .equals(&at("idleTimeoutInMinutes"), timeout)
        .equals(&at("availabilityZones"), &address["zones"])
        .shown(&at("type"), stored["type"] == "Public")
        .shown(&at("sku"), stored["sku"] == found["sku"]["name"])
        .shown(
            &at("frontendIPs"),
            !stored.to_string().contains("typed") && !address.is_null(),
        );
}
