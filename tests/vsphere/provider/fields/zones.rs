//! Deployment zones and their failure domains.

use anyhow::Result;
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::{MachineSpec, Ref, condition, items};
use capstan_testbed::vcsim::Vm;
use serde_json::{Value, json};

use super::{crds, network};
use crate::bed::{Bed, FILTER, merged};

/// A machine in a zone that says all that a zone can.
struct Placed {
    bed: Bed,
    domain: Value,
    zone: Value,
    cluster: Value,
    vm: Vm,
    claim: Value,
}

async fn create_zone(bed: &Bed, suffix: &str, domain: Value, zone: Value) -> Result<[Value; 2]> {
    let name = format!("{}-{suffix}", bed.namespace);
    let common = json!({
        "region": {"name": "eu", "type": "Datacenter", "tagCategory": "region"},
        "zone": {"name": "rack", "type": "HostGroup", "tagCategory": "zone"},
        "topology": {
            "datacenter": "DC0", "computeCluster": "DC0_C0", "datastore": "LocalDS_0",
            "hosts": {"hostGroupName": "hosts", "vmGroupName": "vms"},
        },
    });
    let domain = bed.object("VSphereFailureDomain", &name, merged(common, domain));
    let common = json!({"server": bed.sim.server(), "failureDomain": name});
    let zone = bed.object("VSphereDeploymentZone", &name, merged(common, zone));
    Ok([
        bed.plane.create(&domain).await?,
        bed.plane.create(&zone).await?,
    ])
}

async fn place(label: &str) -> Result<Placed> {
    let bed = Bed::start(label).await?;
    for (command, arguments) in [
        (
            "create-tag",
            json!({"category": "region", "name": "eu", "path": "/DC0"}),
        ),
        (
            "create-tag",
            json!({"category": "zone", "name": "rack", "path": "/DC0/host/DC0_C0/DC0_C0_H0"}),
        ),
        (
            "create-groups",
            json!({"hostGroup": "hosts", "vmGroup": "vms"}),
        ),
        ("create-folder", json!({"path": "/DC0/vm/shelf"})),
        (
            "create-pool",
            json!({"path": "/DC0/host/DC0_C0/Resources/silver"}),
        ),
    ] {
        bed.sim.run(command, arguments).await?;
    }
    let topology = json!({"topology": {"networkConfigurations": [network::configuration()]}});
    let constraint = json!({"folder": "shelf", "resourcePool": "silver"});
    let spec = json!({"controlPlane": false, "placementConstraint": constraint});
    let [domain, zone] = create_zone(&bed, "rack", topology, spec).await?;
    let selector = json!({"failureDomainSelector": {"matchLabels": {FILTER: bed.namespace}}});
    let cluster = bed.new_cluster("one", selector).await?;
    bed.core.provision(&cluster).await?;
    let placed = MachineSpec {
        failure_domain: Some(Ref::from(&zone).name),
        ..MachineSpec::default()
    };
    let machine = bed
        .new_machine_as(&cluster, "a", json!({}), &placed)
        .await?;
    let claim = network::give_address(&bed, "a").await?;
    bed.ready(&machine).await?;

    let topology = json!({"topology": {"networks": ["DC0_DVPG0"]}});
    let [_, plain] = create_zone(&bed, "plain", topology, json!({})).await?;
    let placed = MachineSpec {
        failure_domain: Some(Ref::from(&plain).name),
        ..MachineSpec::default()
    };
    bed.ready(
        &bed.new_machine_as(&cluster, "b", json!({}), &placed)
            .await?,
    )
    .await?;
    Ok(Placed {
        cluster: bed.ready(&cluster).await?,
        vm: bed.sim.vm("a").await?,
        bed,
        domain,
        zone,
        claim,
    })
}

#[tokio::test]
async fn every_field_of_vspheredeploymentzone() -> Result<()> {
    let Placed {
        bed,
        zone,
        cluster,
        vm,
        ..
    } = place("zone-fields").await?;
    let offer = json!({"name": zone["metadata"]["name"], "controlPlane": false});
    let offers = items(&cluster, "/status/failureDomains");
    let mut ledger = Ledger::new(crds().await?, "VSphereDeploymentZone")?;
    (ledger.of(&zone))
        .equals("placementConstraint.folder", &vm.folder)
        .equals("placementConstraint.resourcePool", &vm.pool)
        .shown("controlPlane", offers.contains(&offer))
        .shown("failureDomain", vm.nics[0].network == "DC0_DVPG0");

    let zone = bed
        .plane
        .patch(&zone, json!({"spec": {"server": "127.0.0.1:1"}}))
        .await?;
    let is_withdrawn = |it: &Value| !it["status"]["failureDomains"].to_string().contains("-rack");
    let withdrawn = bed
        .plane
        .wait(&cluster, "another vCenter's zone withdrawn", is_withdrawn)
        .await;
    ledger.of(&zone).shown("server", withdrawn.is_ok());
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_vspherefailuredomain() -> Result<()> {
    let Placed {
        bed,
        domain,
        vm,
        claim,
        ..
    } = place("domain-fields").await?;
    let grouped: Vec<String> = bed
        .sim
        .ask("group-members", json!({"vmGroup": "vms"}))
        .await?;
    let mut ledger = Ledger::new(crds().await?, "VSphereFailureDomain")?;
    let mut evidence = ledger.of(&domain);
    network::show(&mut evidence, "topology.networkConfigurations", &vm, &claim)?;
    evidence.shown("topology.hosts.vmGroupName", grouped.contains(&vm.name));
    let plain = Ref {
        name: format!("{}-plain", bed.namespace),
        ..Ref::from(&domain)
    };
    let network = &bed.sim.vm("b").await?.nics[0].network;
    (ledger.of(&bed.plane.get(plain).await?)).equals("topology.networks", [network]);

    // The rest is compared with the inventory, so a wrong value fails a zone that passed.
    let wrong = [
        ("region.name", "wrong"),
        ("region.tagCategory", "wrong"),
        ("region.type", "ComputeCluster"),
        ("zone.name", "wrong"),
        ("zone.tagCategory", "wrong"),
        ("zone.type", "ComputeCluster"),
        ("topology.datacenter", "wrong"),
        ("topology.computeCluster", "wrong"),
        ("topology.datastore", "wrong"),
        ("topology.hosts.hostGroupName", "wrong"),
    ];
    for (index, (field, value)) in wrong.into_iter().enumerate() {
        let spec = field
            .rsplit('.')
            .fold(json!(value), |inner, name| json!({name: inner}));
        let [domain, zone] = create_zone(&bed, &index.to_string(), spec, json!({})).await?;
        let has_failed = |it: &Value| {
            condition(it, "FailureDomainValidated")["status"] == "False"
                || condition(it, "Ready")["reason"] == "NotFound"
        };
        let failed = bed.plane.wait(&zone, field, has_failed).await;
        ledger.of(&domain).shown(field, failed.is_ok());
    }
    ledger.finish()
}
