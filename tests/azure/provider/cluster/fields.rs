//! No field of an AzureCluster is accepted and then ignored.

use capstan_testbed::fields::Ledger;
use capstan_tests_azure::{INFRASTRUCTURE, Site, azure_machine, object};

use super::*;

const SUBNET: &str = "networkSpec.subnets[]";
const BASTION_SUBNET: &str = "bastionSpec.azureBastion.subnet";

fn address(name: &str) -> Value {
    let tag = json!({"type": "FirstPartyUsage", "tag": format!("/{name}-usage")});
    json!({"name": name, "dnsName": format!("{name}-label.westeurope.cloudapp.azure.com"), "ipTags": [tag]})
}

/// A subnet with everything attached, all named after `stem`.
fn subnet(bed: &Bed, stem: &str, name: &str, role: &str, third: u8) -> Result<Value> {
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

fn show_address(ledger: &mut Ledger, object: &Value, path: &str, found: &Value) {
    let [name, host, tags] = ["name", "dnsName", "ipTags"].map(|it| format!("{path}.{it}"));
    ledger
        .of(object)
        .carried(&[&name, &host, &tags], &found.to_string());
}

fn show_subnet(ledger: &mut Ledger, bed: &Bed, object: &Value, path: &str, stem: &str, name: &str) {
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
fn outbound(name: &str) -> Value {
    json!({
        "name": name, "type": "Internal", "sku": "Basic", "frontendIPsCount": 2, "idleTimeoutInMinutes": 17,
        "backendPool": {"name": format!("{name}-members")}, "availabilityZones": ["3"],
        "frontendIPs": [{"name": "typed", "privateIP": "10.0.0.9", "publicIP": address("typed")}],
    })
}

fn show_outbound(ledger: &mut Ledger, bed: &Bed, sent: &Value, stored: &Value, field: &str) {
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

async fn public(ledger: &parking_lot::Mutex<Ledger>, bed: &Bed) -> Result<()> {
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

async fn private(ledger: &parking_lot::Mutex<Ledger>, bed: &Bed) -> Result<()> {
    seed(bed, "names", "routeTables", "unrelated", json!({}))?;
    let sent = cluster(
        bed,
        "hidden",
        json!({
            "extendedLocation": {"name": "losangeles", "type": "EdgeZone"},
            "networkSpec": {
                "apiServerLB": {"type": "Internal"},
                "controlPlaneOutboundLB": outbound("exit"),
                "privateDNSZoneName": "inside.example", "privateDNSZoneResourceGroup": "names",
            },
        }),
    );
    let pair = bed.running(sent.clone()).await?;
    let stored = bed.get(CLUSTER, "hidden").await?;
    let record = network(bed, "privateDnsZones/A", "apiserver");
    assert_eq!(
        record["properties"]["aRecords"],
        json!([{"ipv4Address": "10.0.0.100"}])
    );
    let balancer = network(bed, "loadBalancers", "hidden-internal-lb");
    show_outbound(
        &mut ledger.lock(),
        bed,
        &sent,
        &stored,
        "controlPlaneOutboundLB",
    );
    (ledger.lock().of(&sent))
        .equals("extendedLocation", &balancer["extendedLocation"])
        .equals(
            "extendedLocation",
            &network(bed, "virtualNetworks", "hidden-vnet")["extendedLocation"],
        )
        .shown(
            "networkSpec.apiServerLB.type",
            balancer.to_string().contains("10.0.0.100"),
        )
        .carried(
            &[
                "networkSpec.privateDNSZoneName",
                "networkSpec.privateDNSZoneResourceGroup",
            ],
            &record.to_string(),
        );
    bed.remove(&pair).await
}

async fn sparse(ledger: &parking_lot::Mutex<Ledger>, bed: &Bed) -> Result<()> {
    let limit = json!({
        "cloudProviderRateLimit": true, "cloudProviderRateLimitQPS": 101, "cloudProviderRateLimitBucket": 102,
        "cloudProviderRateLimitQPSWrite": 103, "cloudProviderRateLimitBucketWrite": 104,
    });
    let back_offs = json!({
        "cloudProviderBackoff": true, "cloudProviderBackoffRetries": 105, "cloudProviderBackoffExponent": 106,
        "cloudProviderBackoffDuration": 107, "cloudProviderBackoffJitter": 108,
    });
    let bare = cluster(
        bed,
        "bare",
        json!({
            "azureEnvironment": "AzureChinaCloud",
            "cloudProviderConfigOverrides": {"backOffs": back_offs, "rateLimits": [{"name": "diskRateLimit", "config": limit}]},
            "networkSpec": {"apiServerLB": {"type": "Internal"}, "privateDNSZone": "None"},
        }),
    );
    let hosted = cluster(bed, "hosted", json!({"controlPlaneEnabled": false}));
    let (pair, other) = tokio::try_join!(bed.running(bare.clone()), bed.launch(hosted.clone()))?;
    bed.held(CLUSTER, "hosted", "ExternallyManagedControlPlane")
        .await?;
    let endpoint =
        json!({"spec": {"controlPlaneEndpoint": {"host": "hosted.example", "port": 443}}});
    let hosted = bed.patch(CLUSTER, "hosted", endpoint).await?;
    let stored = bed.ready(CLUSTER, "hosted").await?;

    let spec = json!({"template": {"spec": azure_machine("")["spec"]}});
    let owner = json!({"apiVersion": pair.owner["apiVersion"], "kind": "Cluster", "name": "bare", "uid": pair.owner["metadata"]["uid"]});
    let template = object("AzureMachineTemplate", "bare", spec);
    bed.create(with(
        template,
        json!({"metadata": {"ownerReferences": [owner]}}),
    ))
    .await?;
    let secret = bed
        .wait("Secret", "bare-azure-json", "written", |_| true)
        .await?;
    let config = base64::Engine::decode(
        &base64::prelude::BASE64_STANDARD,
        text(&secret, "/data/azure.json"),
    )?;
    let config: Value = serde_json::from_slice(&config)?;
    let agrees = |wanted: &Value, found: &Value| {
        let mut fields = wanted.as_object().into_iter().flatten();
        fields.all(|(name, it)| {
            found[name] == *it || (it.is_number() && found[name].as_f64() == it.as_f64())
        })
    };
    let audiences = bed.azure.entra().resources(&bed.client);
    let inventory = bed.subscription.inventory().concat();
    (ledger.lock().of(&bare))
        .shown(
            "azureEnvironment",
            audiences.iter().any(|it| it.contains("chinacloudapi")),
        )
        .shown(
            "networkSpec.privateDNSZone",
            !inventory.contains("bare.capz.io"),
        )
        .shown(
            "cloudProviderConfigOverrides.backOffs",
            agrees(&back_offs, &config),
        )
        .shown(
            "cloudProviderConfigOverrides.rateLimits",
            agrees(&limit, &config["diskRateLimit"]),
        )
        .shown("identityRef.name", !audiences.is_empty());
    (ledger.lock().of(&hosted))
        .shown(
            "controlPlaneEnabled",
            !inventory.contains("hosted-public-lb"),
        )
        .shown("controlPlaneEndpoint", stored["status"]["ready"] == true);
    tokio::try_join!(bed.remove(&pair), bed.remove(&other)).map(drop)
}

#[tokio::test]
async fn every_field_of_azurecluster() -> Result<()> {
    let bed = Bed::with("fields", |it| {
        it.arg("--feature-gates=APIServerILB=true,EdgeZone=true")
    })
    .await?;
    let ledger =
        parking_lot::Mutex::new(Ledger::new(Site::shared().await?.provider.crds(), CLUSTER)?);
    tokio::try_join!(
        public(&ledger, &bed),
        private(&ledger, &bed),
        sparse(&ledger, &bed)
    )?;
    let left = bed.subscription.inventory();
    assert!(
        left.iter()
            .all(|it| it.contains("/shared") || it.contains("/names")),
        "{left:#?}"
    );
    assert!(!left.concat().contains("inside.example"));
    let mut ledger = ledger.into_inner();

    let elsewhere = cluster(
        &bed,
        "elsewhere",
        json!({"identityRef": {"namespace": "far-away"}}),
    );
    bed.launch(elsewhere.clone()).await?;
    let message = bed
        .held(CLUSTER, "elsewhere", "CredentialsUnavailable")
        .await?;
    ledger
        .of(&elsewhere)
        .carried(&["identityRef.namespace"], &message);

    let wrong = json!({"id": "/another"});
    let subnet = json!({"name": "a", "role": "node", "securityGroup": {"name": "a", "id": "/b"}, "routeTable": {"name": "a", "id": "/b"}});
    let refused = cluster(
        &bed,
        "refused",
        json!({
            "identityRef": {
                "apiVersion": INFRASTRUCTURE.replace("infrastructure", "other"), "kind": "Secret",
                "fieldPath": "spec", "resourceVersion": "1", "uid": "2",
            },
            "bastionSpec": {"azureBastion": {"subnet": with(subnet.clone(), json!({"id": "/b", "natGateway": {"name": "a", "id": "/b"}}))}},
            "networkSpec": {
                "subnets": [subnet],
                "apiServerLB": with(wrong.clone(), json!({"sku": "Basic", "frontendIPsCount": 2})),
                "nodeOutboundLB": wrong, "controlPlaneOutboundLB": wrong,
            },
        }),
    );
    let refused = with(refused, json!({"metadata": {"namespace": bed.namespace}}));
    for (parent, fields) in [
        (
            "identityRef",
            "apiVersion kind fieldPath resourceVersion uid",
        ),
        (
            BASTION_SUBNET,
            "id role natGateway.id securityGroup.id routeTable.id",
        ),
        (SUBNET, "securityGroup.id routeTable.id"),
        ("networkSpec.apiServerLB", "id sku frontendIPsCount"),
        ("networkSpec", "nodeOutboundLB.id controlPlaneOutboundLB.id"),
    ] {
        for field in fields.split(' ') {
            ledger
                .refused(&bed.plane, &refused, &format!("{parent}.{field}"))
                .await;
        }
    }
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_azureclustertemplate() -> Result<()> {
    let crds = Site::shared().await?.provider.crds();
    Ledger::of_template(crds, "AzureClusterTemplate", CLUSTER)?.finish()
}
