//! No field of an AzureCluster is accepted and then ignored.

mod pieces;
mod public;

use capstan_testbed::fields::Ledger;
use capstan_tests_azure::{INFRASTRUCTURE, Site, azure_machine, object};

use self::pieces::*;
use self::public::public;
use super::*;

const SUBNET: &str = "networkSpec.subnets[]";
const BASTION_SUBNET: &str = "bastionSpec.azureBastion.subnet";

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
