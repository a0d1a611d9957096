//! Clusters and identities.

use std::collections::BTreeMap;

use anyhow::Result;
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::{MachineSpec, Ref, condition, text};
use capstan_testbed::vcsim::{PASSWORD, USER};
use serde_json::{Value, json};

use super::crds;
use crate::bed::{Bed, FILTER, machine_spec, secret};

#[tokio::test]
async fn every_field_of_vspherecluster() -> Result<()> {
    let bed = Bed::with("cluster-fields", &["--feature-gates=NodeAntiAffinity=true"]).await?;
    let mut ledger = Ledger::new(crds().await?, "VSphereCluster")?;
    // Neither has a failure domain, which is enough to be named in a condition.
    for zone in ["near", "far"] {
        let name = format!("{}-{zone}", bed.namespace);
        let spec = json!({"server": bed.sim.server(), "failureDomain": "none"});
        let mut object = bed.object("VSphereDeploymentZone", &name, spec);
        object["metadata"]["labels"]["distance"] = zone.into();
        bed.plane.create(&object).await?;
    }
    let near = json!({"key": "distance", "operator": "NotIn", "values": ["far"]});
    let selector = json!({"matchLabels": {FILTER: bed.namespace}, "matchExpressions": [near]});
    let choosy = bed
        .new_cluster("choosy", json!({"failureDomainSelector": selector}))
        .await?;
    let zones = |it: &Value| text(condition(it, "FailureDomainsReady"), "/message").to_owned();
    let choosy = bed
        .plane
        .wait(&choosy.infrastructure, "zones", |it| {
            zones(it).contains("-near")
        })
        .await?;
    ledger
        .of(&choosy)
        .shown("failureDomainSelector", !zones(&choosy).contains("-far"));

    let endpoint = json!({"host": "192.0.2.100", "port": 6443});
    let mut clusters = Vec::new();
    for (name, is_disabled) in [("without", true), ("with", false)] {
        let spec = json!({"disableClusterModule": is_disabled, "controlPlaneEndpoint": endpoint});
        let cluster = bed.new_cluster(name, spec).await?;
        bed.core.provision(&cluster).await?;
        let mut machine = bed.object("VSphereMachine", name, machine_spec(json!({})));
        machine["metadata"]["labels"]["cluster.x-k8s.io/deployment-name"] = "workers".into();
        bed.ready(
            &bed.core
                .machine(&cluster, machine, &MachineSpec::default())
                .await?,
        )
        .await?;
        clusters.push(cluster);
    }
    let has_module = |it: &Value| it["status"]["moduleUUID"].is_string();
    bed.plane
        .wait(bed.vm("with"), "its module", has_module)
        .await?;
    let modules: BTreeMap<String, Vec<String>> = bed.sim.ask("modules", json!({})).await?;
    let (without, with) = (
        bed.ready(&clusters[0]).await?,
        bed.ready(&clusters[1]).await?,
    );
    ledger.of(&without).shown(
        "disableClusterModule",
        modules.values().flatten().eq(["with"]),
    );
    (ledger.of(&with))
        .equals(
            "clusterModules[].moduleUUID",
            Vec::from_iter(modules.keys()),
        )
        .equals("clusterModules[].targetObjectName", ["workers"])
        .equals("clusterModules[].controlPlane", [false])
        // It is core that reads the endpoint, so it need only be kept.
        .equals("controlPlaneEndpoint", endpoint)
        .shown(
            "thumbprint",
            condition(&with, "VCenterVerified")["status"] == "True",
        )
        // The manager has no credentials of its own, and the machines name no server.
        .shown("identityRef", bed.sim.count("Login").await? > 0)
        .shown("server", bed.vm_names().await? == ["with", "without"]);
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_vsphereclusteridentity() -> Result<()> {
    let bed = Bed::start("identity-fields").await?;
    let (plane, name) = (&bed.plane, &bed.namespace);
    let mut ledger = Ledger::new(crds().await?, "VSphereClusterIdentity")?;
    let labels = json!({"metadata": {"labels": {"team": "a"}}});
    plane
        .patch(Ref::new("v1", "Namespace", "", name), labels)
        .await?;
    plane
        .create(&secret("capv-system", name, USER, PASSWORD))
        .await?;
    let identity = bed.object("VSphereClusterIdentity", name, json!({"secretName": name}));
    plane.create(&identity).await?;
    let reference = json!({"identityRef": {"kind": "VSphereClusterIdentity", "name": name}});
    let cluster = bed.new_cluster("one", reference).await?;
    for (team, operator, is_allowed) in [
        ("a", "In", true),
        ("b", "In", false),
        ("a", "In", true),
        ("a", "NotIn", false),
    ] {
        let expression = json!({"key": "team", "operator": operator, "values": ["a"]});
        let selector = json!({"matchLabels": {"team": team}, "matchExpressions": [expression]});
        let identity = plane
            .patch(
                &identity,
                json!({"spec": {"allowedNamespaces": {"selector": selector}}}),
            )
            .await?;
        let obeyed = match is_allowed {
            true => bed.ready(&cluster).await.is_ok(),
            false => bed.unready(&cluster, "NamespaceNotAllowed").await.is_ok(),
        };
        (ledger.of(&identity))
            .shown("allowedNamespaces", obeyed)
            .shown("secretName", bed.sim.count("Login").await? > 0);
    }
    ledger.finish()
}
