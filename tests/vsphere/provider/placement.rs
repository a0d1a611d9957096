//! Zones, host groups and cluster modules.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use capstan_testbed::plane::{MachineSpec, Pair, Ref, items};
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};

use crate::bed::{Bed, FILTER, assert_holds, guestinfo, machine_spec};

async fn zone(
    bed: &Bed,
    suffix: &str,
    topology: Value,
    zone_type: &str,
    spec: Value,
) -> Result<Value> {
    let name = format!("{}-{suffix}", bed.namespace);
    let domain = json!({
        "region": {"name": "eu", "type": "Datacenter", "tagCategory": "region"},
        "zone": {"name": suffix, "type": zone_type, "tagCategory": "zone"},
        "topology": crate::bed::merged(json!({"datacenter": "DC0", "computeCluster": "DC0_C0"}), topology),
    });
    bed.plane
        .create(&bed.object("VSphereFailureDomain", &name, domain))
        .await?;
    let common =
        json!({"server": format!("https://{}/sdk", bed.sim.server()), "failureDomain": name});
    bed.plane
        .create(&bed.object(
            "VSphereDeploymentZone",
            &name,
            crate::bed::merged(common, spec),
        ))
        .await
}

#[tokio::test]
async fn zones_are_checked_offered_and_obeyed() -> Result<()> {
    let bed = Bed::start("zones").await?;
    let tag = |category, name, path| {
        bed.sim.run(
            "create-tag",
            json!({"category": category, "name": name, "path": path}),
        )
    };
    tag("region", "eu", "/DC0").await?;
    tag("zone", "rack", "/DC0/host/DC0_C0/DC0_C0_H0").await?;
    tag("zone", "hall", "").await?;
    bed.sim
        .run(
            "create-groups",
            json!({"hostGroup": "hosts", "vmGroup": "vms"}),
        )
        .await?;
    bed.sim
        .run("create-folder", json!({"path": "/DC0/vm/rack"}))
        .await?;
    bed.sim
        .run(
            "create-pool",
            json!({"path": "/DC0/host/DC0_C0/Resources/rack"}),
        )
        .await?;
    let topology = json!({
        "hosts": {"hostGroupName": "hosts", "vmGroupName": "vms"}, "datastore": "LocalDS_0",
        "networkConfigurations": [{"networkName": "DC0_DVPG0", "nameservers": ["192.0.2.53"]}, {"networkName": "VM Network", "dhcp6": true}],
    });
    let constraint = json!({"placementConstraint": {"folder": "rack", "resourcePool": "rack"}});
    let rack = zone(&bed, "rack", topology, "HostGroup", constraint).await?;
    let networks = json!({"networks": ["DC0_DVPG0"]});
    let hall = zone(
        &bed,
        "hall",
        networks,
        "ComputeCluster",
        json!({"controlPlane": false}),
    )
    .await?;
    let [rack_name, hall_name] = [&rack, &hall].map(|zone| Ref::from(zone).name);

    // The zones have no credentials until there is a cluster to borrow from.
    let selector = json!({"failureDomainSelector": {"matchLabels": {FILTER: bed.namespace}}});
    let cluster = bed.new_cluster("one", selector).await?;
    bed.core.provision(&cluster).await?;
    let offered = bed.ready(&cluster).await?;
    assert_eq!(
        offered["status"]["failureDomains"],
        json!([{"name": rack_name, "controlPlane": true}])
    );
    assert_holds(
        &bed.because(&offered, "FailureDomainsReady", "NotReady")
            .await?,
        &[&hall_name],
    );
    assert_holds(
        &bed.because(&hall, "FailureDomainValidated", "ZoneMisconfigured")
            .await?,
        &["lacks the tag"],
    );

    tag("zone", "hall", "/DC0/host/DC0_C0").await?;
    bed.retry(Ref::from(&hall)).await?;
    let both = |it: &Value| {
        it["status"]["failureDomains"][0] == json!({"name": hall_name, "controlPlane": false})
    };
    bed.plane.wait(&offered, "both zones", both).await?;

    let mut machines = Vec::new();
    for (name, zone) in [("a", &rack_name), ("b", &hall_name)] {
        let placed = MachineSpec {
            failure_domain: Some(zone.clone()),
            ..MachineSpec::default()
        };
        machines.push(
            bed.new_machine_as(&cluster, name, json!({"folder": "vm"}), &placed)
                .await?,
        );
        bed.ready(&machines[machines.len() - 1]).await?;
    }
    let (a, b) = (bed.sim.vm("a").await?, bed.sim.vm("b").await?);
    assert_eq!(
        [&a.folder, &a.pool, &a.nics[0].network, &a.nics[1].network],
        ["rack", "rack", "DC0_DVPG0", "VM Network"]
    );
    assert_holds(&guestinfo(&a, "metadata")?, &["192.0.2.53", "dhcp6: true"]);
    assert_eq!([&b.folder, &b.nics[0].network], ["vm", "DC0_DVPG0"]);
    assert_eq!(
        bed.sim
            .ask::<Value>("group-members", json!({"vmGroup": "vms"}))
            .await?,
        json!(["a"])
    );

    bed.plane.delete(&rack).await?;
    assert_holds(
        &bed.because(&rack, "Deleting", "WaitingForMachinesDeletion")
            .await?,
        &["/a "],
    );
    bed.core.delete(&machines[0]).await?;
    bed.plane.wait_gone(&rack).await
}

async fn wait_modules(bed: &Bed, expected: Value) -> Result<()> {
    eventually("the modules", || async {
        let modules: BTreeMap<String, Vec<String>> = bed.sim.ask("modules", json!({})).await?;
        let mut members: Vec<_> = modules.into_values().collect();
        members.sort();
        ensure!(
            json!(members) == expected,
            "{members:?}\n{}",
            bed.manager.log_tail(20)
        );
        Ok(())
    })
    .await
}

async fn member(bed: &Bed, cluster: &Pair, name: &str, deployment: Option<&str>) -> Result<Pair> {
    let mut machine = bed.object("VSphereMachine", name, machine_spec(json!({})));
    if let Some(deployment) = deployment {
        machine["metadata"]["labels"]["cluster.x-k8s.io/deployment-name"] = deployment.into();
    }
    let spec = MachineSpec {
        control_plane: deployment.is_none(),
        ..MachineSpec::default()
    };
    let machine = bed.core.machine(cluster, machine, &spec).await?;
    bed.ready(&machine).await.map(|_| machine)
}

#[tokio::test]
async fn each_group_of_machines_gets_a_cluster_module() -> Result<()> {
    let bed = Bed::with("modules", &["--feature-gates=NodeAntiAffinity=true"]).await?;
    let cluster = bed.cluster().await?;
    let control_plane = json!({"apiGroup": "controlplane.cluster.x-k8s.io", "kind": "KubeadmControlPlane", "name": "same"});
    bed.plane
        .patch(
            &cluster.owner,
            json!({"spec": {"controlPlaneRef": control_plane}}),
        )
        .await?;
    let (first, a, b) = tokio::try_join!(
        member(&bed, &cluster, "first", None),
        member(&bed, &cluster, "a", Some("same")),
        member(&bed, &cluster, "b", Some("same")),
    )?;
    wait_modules(&bed, json!([["a", "b"], ["first"]])).await?;
    assert_eq!(
        items(&bed.ready(&cluster).await?, "/spec/clusterModules").len(),
        2
    );
    bed.plane
        .wait(bed.vm("a"), "its module", |it| {
            it["status"]["moduleUUID"].is_string()
        })
        .await?;

    let without = bed
        .new_cluster("two", json!({"disableClusterModule": true}))
        .await?;
    bed.core.provision(&without).await?;
    member(&bed, &without, "c", Some("other")).await?;

    tokio::try_join!(bed.core.delete(&a), bed.core.delete(&b))?;
    wait_modules(&bed, json!([["first"]])).await?;
    tokio::try_join!(bed.core.delete(&cluster), async {
        bed.unready(&cluster, "WaitingForMachinesDeletion").await?;
        bed.core.delete(&first).await
    })?;
    wait_modules(&bed, json!([])).await
}
