//! A public cluster with everything that one can have.

use super::*;

pub async fn public(ledger: &parking_lot::Mutex<Ledger>, bed: &Bed) -> Result<()> {
    seed(
        bed,
        "shared",
        "virtualNetworks",
        "hub",
        vnet("172.16.0.0/16", json!([])),
    )?;
    let flipped = json!({
        "allowForwardedTraffic": true, "allowGatewayTransit": true,
        "allowVirtualNetworkAccess": false, "useRemoteGateways": true,
    });
    let nodes = subnet(bed, "work", "workers", "cluster", 1)?;
    let nodes = with(nodes, json!({"id": "typed", "natGateway": {"id": "typed"}}));
    let sent = cluster(
        bed,
        "rich",
        json!({
            "resourceGroup": "rich-things",
            "additionalTags": {"department": "finance"},
            "failureDomains": {"2": {"controlPlane": false, "attributes": {"rack": "near"}}},
            "controlPlaneEndpoint": {"host": "api.example.org", "port": 443},
            "bastionSpec": {"azureBastion": {
                "name": "gatehouse", "sku": "Standard", "enableTunneling": true, "publicIP": address("gate"),
                "subnet": subnet(bed, "hall", "AzureBastionSubnet", "bastion", 2)?,
            }},
            "networkSpec": {
                "vnet": {
                    "name": "rich-net", "resourceGroup": "rich-wires", "id": "typed",
                    "cidrBlocks": ["10.40.0.0/16"], "tags": {"wired": "copper"},
                    "peerings": [{
                        "remoteVnetName": "hub", "resourceGroup": "shared",
                        "forwardPeeringProperties": flipped, "reversePeeringProperties": flipped,
                    }],
                },
                "subnets": [nodes],
                "nodeOutboundLB": outbound("egress"),
                "additionalAPIServerLBPorts": [{"name": "supervisor", "port": 9345}],
                "apiServerLB": {
                    "name": "front", "idleTimeoutInMinutes": 23, "availabilityZones": ["1"], "backendPool": {"name": "planes"},
                    "frontendIPs": [{"name": "outer", "publicIP": address("api")}, {"name": "inner", "privateIP": "10.40.1.50"}],
                },
            },
        }),
    );
    let pair = bed.running(sent.clone()).await?;
    let stored = bed.get(CLUSTER, "rich").await?;
    {
        let ledger = &mut *ledger.lock();
        show_subnet(ledger, bed, &sent, SUBNET, "work", "workers");
        show_subnet(
            ledger,
            bed,
            &sent,
            BASTION_SUBNET,
            "hall",
            "AzureBastionSubnet",
        );
        show_outbound(ledger, bed, &sent, &stored, "nodeOutboundLB");
        let [api, gate] = ["api", "gate"].map(|it| network(bed, "publicIPAddresses", it));
        show_address(
            ledger,
            &sent,
            "networkSpec.apiServerLB.frontendIPs[].publicIP",
            &api,
        );
        show_address(ledger, &sent, "bastionSpec.azureBastion.publicIP", &gate);
        let [front, inner] =
            ["front", "front-internal"].map(|it| network(bed, "loadBalancers", it));
        let (own, bastion) = (
            network(bed, "virtualNetworks", "rich-net"),
            network(bed, "bastionHosts", "gatehouse"),
        );
        let (reported, zone) = (
            &stored["spec"]["networkSpec"],
            &stored["status"]["failureDomains"]["2"],
        );
        let real = |kind, name| network(bed, kind, name)["id"].take();
        let mut evidence = ledger.of(&sent);
        evidence
            .carried(
                &[
                    "subscriptionID",
                    "location",
                    "resourceGroup",
                    "additionalTags",
                ],
                &front.to_string(),
            )
            .carried(
                &[
                    "networkSpec.additionalAPIServerLBPorts",
                    "networkSpec.apiServerLB.name",
                ],
                &front.to_string(),
            )
            .carried(&["networkSpec.apiServerLB.backendPool"], &front.to_string())
            .carried(
                &["networkSpec.apiServerLB.frontendIPs[].name"],
                &format!("{front}{inner}"),
            )
            .carried(
                &["networkSpec.apiServerLB.frontendIPs[].privateIP"],
                &inner.to_string(),
            )
            .equals("networkSpec.apiServerLB.availabilityZones", &api["zones"])
            .equals(
                "networkSpec.apiServerLB.idleTimeoutInMinutes",
                &front["properties"]["loadBalancingRules"][0]["properties"]["idleTimeoutInMinutes"],
            )
            .shown("networkSpec.vnet.id", reported["vnet"]["id"] == own["id"])
            .shown(
                "networkSpec.subnets[].id",
                reported["subnets"][0]["id"] == real("virtualNetworks/subnets", "workers"),
            )
            .shown(
                "networkSpec.subnets[].natGateway.id",
                reported["subnets"][0]["natGateway"]["id"] == real("natGateways", "work-gateway"),
            )
            .shown(
                "networkSpec.subnets[].role",
                inner.to_string().contains("/subnets/workers"),
            )
            .shown(
                "failureDomains",
                *zone == json!({"attributes": {"rack": "near"}}),
            )
            .equals(
                "controlPlaneEndpoint",
                &stored["spec"]["controlPlaneEndpoint"],
            )
            .mapped(
                &bastion,
                &[
                    ("bastionSpec.azureBastion.name", "name"),
                    ("bastionSpec.azureBastion.sku", "sku.name"),
                    (
                        "bastionSpec.azureBastion.enableTunneling",
                        "properties.enableTunneling",
                    ),
                ],
            );
        for field in [
            "name",
            "resourceGroup",
            "cidrBlocks",
            "tags",
            "peerings[].remoteVnetName",
            "peerings[].resourceGroup",
        ] {
            evidence.carried(&[&format!("networkSpec.vnet.{field}")], &own.to_string());
        }
        for (way, name) in [
            ("forward", "rich-net-To-hub"),
            ("reverse", "hub-To-rich-net"),
        ] {
            let peering = network(bed, "virtualNetworks/virtualNetworkPeerings", name);
            for field in flipped.as_object().into_iter().flat_map(|it| it.keys()) {
                let path = format!("networkSpec.vnet.peerings[].{way}PeeringProperties.{field}");
                evidence.equals(&path, [&peering["properties"][field]]);
            }
        }
    }
    bed.remove(&pair).await
}
