//! Changes to a running cluster, among what the workload cluster's cloud provider adds.

use super::*;

fn add(bed: &Bed, resource: &Value, entries: &[(&str, Value)]) -> Result<()> {
    let mut body = resource.clone();
    for (list, entry) in entries {
        let existing = items(&body["properties"], &format!("/{list}"));
        body["properties"][list] = existing.iter().chain([entry]).cloned().collect();
    }
    bed.subscription.put(text(resource, "/id"), body)?;
    Ok(())
}

fn shout(value: &mut Value) {
    match value {
        Value::String(id) if id.starts_with("/subscriptions/") => {
            *id = id.replace("/resourceGroups/web/", "/resourcegroups/WEB/");
        }
        Value::Array(items) => items.iter_mut().for_each(shout),
        Value::Object(fields) => fields.values_mut().for_each(shout),
        _ => {}
    }
}

#[tokio::test]
async fn our_updates_keep_the_cloud_providers_rules_and_then_rest() -> Result<()> {
    let bed = Bed::new("changes").await?;
    let nodes =
        |rules| json!({"name": "nodes", "role": "node", "securityGroup": {"securityRules": rules}});
    let spare = json!({"name": "spare", "role": "node", "cidrBlocks": ["10.2.0.0/16"]});
    let spec = json!({"additionalTags": {"old": "1", "team": "a"}, "networkSpec": {
        "subnets": [nodes(json!([rule("keep", 200, "80"), rule("drop", 201, "81")])), spare],
        "nodeOutboundLB": {"frontendIPsCount": 3},
        "additionalAPIServerLBPorts": [{"name": "rke2", "port": 9345}],
    }});
    let pair = bed.running(cluster(&bed, NAME, spec)).await?;
    let group = || network(&bed, "networkSecurityGroups", "web-node-nsg");
    let (api, outbound) = (
        || network(&bed, "loadBalancers", "web-public-lb"),
        || network(&bed, "loadBalancers", NAME),
    );
    add(
        &bed,
        &group(),
        &[(
            "securityRules",
            azure_rule("k8s-azure-lb_allow", 500, "443"),
        )],
    )?;
    let address = json!({"properties": {"publicIPAllocationMethod": "Static"}});
    let address = seed(&bed, NAME, "publicIPAddresses", "kubernetes-svc", address)?;
    let within = |child: &str| json!({"id": format!("{}/{child}", text(&outbound(), "/id"))});
    let service = json!({"name": "svc-TCP-443", "properties": {
        "protocol": "Tcp", "frontendPort": 443, "backendPort": 443, "disableOutboundSnat": true,
        "frontendIPConfiguration": within("frontendIPConfigurations/svc"),
        "backendAddressPool": within("backendAddressPools/web"),
    }});
    let frontend = json!({"name": "svc", "properties": {"publicIPAddress": {"id": address}}});
    add(
        &bed,
        &outbound(),
        &[
            ("frontendIPConfigurations", frontend),
            ("backendAddressPools", json!({"name": "web"})),
            ("loadBalancingRules", service),
        ],
    )?;
    let tags = with(api()["tags"].clone(), json!({"by-policy": "x"}));
    bed.subscription
        .edit(text(&api(), "/id"), |it| it["tags"] = tags);

    // The successor takes the range of the subnet that goes.
    let mut subnets = bed.get(CLUSTER, NAME).await?["spec"]["networkSpec"]["subnets"].take();
    subnets[0]["securityGroup"]["securityRules"] =
        json!([rule("keep", 200, "8080"), rule("new", 202, "82")]);
    subnets[1] = json!({"name": "heir", "role": "node", "cidrBlocks": ["10.2.0.0/16"], "natGateway": {"name": "heir"}});
    let change = json!({"spec": {"additionalTags": {"old": null, "team": "b"}, "networkSpec": {
        "subnets": subnets,
        "nodeOutboundLB": {"frontendIPsCount": 2},
        "additionalAPIServerLBPorts": [{"name": "konnectivity", "port": 8132}],
    }}});
    bed.patch(CLUSTER, NAME, change).await?;
    let is_pruned = || {
        let gone = ["pip-web-node-outbound-3", "pip-web-node-natgw-2"];
        gone.iter()
            .all(|it| network(&bed, "publicIPAddresses", it).is_null())
    };
    bed.until("the addresses to go", is_pruned).await?;
    bed.ready(CLUSTER, NAME).await?;
    assert_eq!(
        names(&group(), "securityRules"),
        ["k8s-azure-lb_allow", "keep", "new"]
    );
    assert!(group().to_string().contains("8080"));
    assert_eq!(
        names(&api(), "loadBalancingRules"),
        ["LBRuleHTTPS", "konnectivity"]
    );
    assert_eq!(names(&outbound(), "loadBalancingRules"), ["svc-TCP-443"]);
    assert_eq!(
        names(&outbound(), "frontendIPConfigurations"),
        ["svc", "web-frontEnd-1", "web-frontEnd-2"]
    );
    let subnets = names(&network(&bed, "virtualNetworks", "web-vnet"), "subnets");
    assert_eq!(subnets, ["heir", "nodes", "web-controlplane-subnet"]);
    bed.gone("NatGateway", "web-node-natgw-2").await?;
    assert_eq!(api()["tags"]["by-policy"], "x");
    for resource in snapshot(&bed)
        .iter()
        .filter(|it| it["tags"][OWNED] == "owned")
    {
        let tags = &resource["tags"];
        assert_eq!(
            (&tags["team"], &tags["old"]),
            (&json!("b"), &Value::Null),
            "{resource}"
        );
    }

    for id in bed.subscription.inventory() {
        bed.subscription.edit(&id, shout);
    }
    bed.at_rest().await?;
    bed.remove(&pair).await?;
    assert_empty(&bed);
    Ok(())
}
