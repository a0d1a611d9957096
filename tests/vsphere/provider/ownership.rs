//! Interrupted clones, strangers' VMs, VMs that vanish, and the Go provider's.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::{Pair, owner_reference, text};
use capstan_testbed::vcsim::Effect;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::bed::{Bed, CLONE, QUIET, assert_holds, guestinfo, machine_spec};

/// Kills the manager while vCenter runs a clone, and leaves the object with no trace of the task.
async fn kill_during_clone(
    bed: &Bed,
    cluster: &Pair,
    name: &str,
    unlabelled: bool,
) -> Result<Pair> {
    let rule = json!({"operation": CLONE, "effect": "holdTask", "unlabelled": unlabelled});
    bed.sim.run("inject", rule).await?;
    let before = bed.sim.count(CLONE).await?;
    let machine = bed.new_machine(cluster, name, json!({})).await?;
    bed.sim.wait_calls(CLONE, before + 1).await?;
    bed.manager.kill();
    bed.plane
        .patch_status(
            bed.vm(name),
            json!({"taskRef": null, "conditions": null, "ready": false}),
        )
        .await?;
    Ok(machine)
}

#[tokio::test]
async fn a_manager_killed_after_sending_a_clone_makes_one_vm() -> Result<()> {
    let bed = Bed::start("killed").await?;
    let cluster = bed.cluster().await?;
    let machine = kill_during_clone(&bed, &cluster, "a", false).await?;
    bed.manager.restart().await?;
    bed.because(bed.vm("a"), "Ready", "WaitingForClone").await?;
    bed.sim.heal().await?;
    bed.ready(&machine).await?;
    assert_eq!(bed.vm_names().await?, ["a"]);
    assert_eq!(bed.sim.count(CLONE).await?, 1);
    Ok(())
}

#[tokio::test]
async fn a_machine_deleted_during_its_clone_leaves_no_vm() -> Result<()> {
    let bed = Bed::start("mid-clone").await?;
    let cluster = bed.cluster().await?;
    for (name, unlabelled) in [("a", false), ("b", true)] {
        let machine = kill_during_clone(&bed, &cluster, name, unlabelled).await?;
        bed.plane.delete(&machine.infrastructure).await?;
        bed.manager.restart().await?;
        bed.because(bed.vm(name), "Deleting", "WaitingForClone")
            .await?;
        bed.sim.heal().await?;
        bed.core.delete(&machine).await?;
        assert_eq!(bed.sim.vms().await?, []);
    }
    assert_eq!(bed.sim.count("Destroy_Task").await?, 2);
    Ok(())
}

#[tokio::test]
async fn a_clone_that_fails_late_is_reported_and_not_repeated_at_once() -> Result<()> {
    let bed = Bed::start("failed").await?;
    let cluster = bed.cluster().await?;
    bed.sim
        .inject(CLONE, Effect::FailTask("NoDiskSpace"))
        .await?;
    let machine = bed.new_machine(&cluster, "a", json!({})).await?;
    bed.unready(&machine, "NoDiskSpace").await?;
    sleep(QUIET).await;
    assert_eq!(bed.sim.count(CLONE).await?, 1);
    bed.sim.heal().await?;
    bed.retry(bed.vm("a")).await?;
    bed.ready(&machine).await.map(drop)
}

#[tokio::test]
async fn a_stranger_with_the_wanted_name_is_neither_adopted_nor_deleted() -> Result<()> {
    let bed = Bed::start("stranger").await?;
    let cluster = bed.cluster().await?;
    let elsewhere = json!({"capstan.owner": "other/marked/0b6f1c52-3e9d-4a87-b2c4-7d5e8f901a36"});
    bed.sim.run("create-vm", json!({"name": "plain"})).await?;
    bed.sim
        .run(
            "create-vm",
            json!({"name": "marked", "extraConfig": elsewhere}),
        )
        .await?;
    let before = bed.sim.vms().await?;
    for (name, whose) in [
        ("plain", "was not made for this object"),
        ("marked", "belongs to other/marked"),
    ] {
        let machine = bed.new_machine(&cluster, name, json!({})).await?;
        assert_holds(&bed.unready(&machine, "NameClash").await?, &[whose]);
        bed.core.delete(&machine).await?;
    }
    assert_eq!(bed.sim.vms().await?, before);
    assert_eq!(bed.sim.changes().await?, [""; 0]);

    // Nor do two machines share the VSphereVM that a naming template gives them both.
    let naming = json!({"naming": {"template": "same"}});
    bed.machine(&cluster, "first", naming.clone()).await?;
    let second = bed.new_machine(&cluster, "second", naming).await?;
    bed.unready(&second, "NameClash").await?;
    bed.core.delete(&second).await?;
    assert!(bed.sim.vm("same").await?.powered_on);
    Ok(())
}

#[tokio::test]
async fn a_removed_vm_is_reported_and_one_on_a_lost_host_is_awaited() -> Result<()> {
    let bed = Bed::start("missing").await?;
    let cluster = bed.cluster().await?;
    let removed = bed.machine(&cluster, "removed", json!({})).await?;
    bed.sim.run("remove-vm", json!({"name": "removed"})).await?;
    assert_holds(
        &bed.unready(&removed, "NotFoundByBIOSUUID").await?,
        &["not cloned again"],
    );
    bed.plane.delete(bed.vm("removed")).await?;
    assert_holds(
        &bed.unready(&removed, "NotFound").await?,
        &["not made again"],
    );
    bed.core.delete(&removed).await?;
    assert_eq!(bed.sim.count(CLONE).await?, 1);

    let stranded = bed.machine(&cluster, "stranded", json!({})).await?;
    let connect = |on| {
        bed.sim
            .run("connect-host", json!({"name": "stranded", "on": on}))
    };
    connect(false).await?;
    assert_holds(
        &bed.unready(&stranded, "HostDisconnected").await?,
        &["DC0_C0_H"],
    );
    bed.plane.delete(&stranded.infrastructure).await?;
    bed.because(bed.vm("stranded"), "Deleting", "HostDisconnected")
        .await?;
    connect(true).await?;
    bed.core.delete(&stranded).await?;
    assert_eq!(bed.sim.vms().await?, []);
    Ok(())
}

#[tokio::test]
async fn a_backups_copy_is_not_taken_for_a_vm_that_is_gone() -> Result<()> {
    let bed = Bed::start("copies").await?;
    let cluster = bed.cluster().await?;
    let machine = bed.machine(&cluster, "a", json!({})).await?;
    let original = bed.sim.vm("a").await?;
    bed.sim.run("remove-vm", json!({"name": "a"})).await?;
    bed.sim
        .run("create-folder", json!({"path": "/DC0/vm/replicas"}))
        .await?;
    let copy = json!({"name": "a", "folder": "/DC0/vm/replicas", "uuid": original.uuid, "extraConfig": original.extra_config});
    bed.sim.run("create-vm", copy).await?;
    let before = bed.sim.vms().await?;
    bed.retry(bed.vm("a")).await?;
    bed.unready(&machine, "NotFoundByBIOSUUID").await?;
    bed.core.delete(&machine).await?;
    assert_eq!(bed.sim.vms().await?, before);
    Ok(())
}

fn go_metadata(name: &str, mac: &str) -> String {
    format!(
        r#"
instance-id: "{name}"
local-hostname: "{name}"
wait-on-network:
  ipv4: true
  ipv6: false
network:
  version: 2
  ethernets:
    id0:
      match:
        macaddress: "{mac}"
      set-name: "eth0"
      wakeonlan: true
      dhcp4: true
      dhcp6: false
      accept-ra: false
"#
    )
}

/// Leaves a machine, its VSphereVM and its VM as the Go provider does. No manager may be running.
async fn as_go_left_it(bed: &Bed, cluster: &Pair, name: &str, was_moved: bool) -> Result<Pair> {
    let machine = bed.new_machine(cluster, name, json!({})).await?;
    let spec = json!({
        "server": bed.sim.server(), "thumbprint": bed.sim.thumbprint(), "datacenter": "*",
        "bootstrapRef": {"name": format!("{name}-bootstrap")},
    });
    let mut object = bed.local("VSphereVM", name, machine_spec(spec));
    let metadata = &mut object["metadata"];
    metadata["labels"]["cluster.x-k8s.io/cluster-name"] = "one".into();
    metadata["ownerReferences"] = json!([owner_reference(&machine.infrastructure)]);
    metadata["finalizers"] = json!(["vspherevm.infrastructure.cluster.x-k8s.io"]);
    let object = bed.plane.create(&object).await?;
    let uid = if was_moved {
        ""
    } else {
        text(&object, "/metadata/uid")
    };
    let vm: Value = bed
        .sim
        .ask(
            "create-vm",
            json!({"name": name, "instanceUUID": uid, "on": true}),
        )
        .await?;
    let metadata = BASE64_STANDARD.encode(go_metadata(name, text(&vm, "/nics/0/mac")));
    let keys = json!({"guestinfo.metadata": metadata, "guestinfo.metadata.encoding": "base64"});
    bed.sim
        .run("configure-vm", json!({"name": name, "extraConfig": keys}))
        .await?;
    if was_moved {
        bed.plane
            .patch(&object, json!({"spec": {"biosUUID": vm["uuid"]}}))
            .await?;
    }
    let finalizers = json!({"finalizers": ["vspheremachine.infrastructure.cluster.x-k8s.io"]});
    bed.plane
        .patch(&machine.infrastructure, json!({"metadata": finalizers}))
        .await?;
    Ok(machine)
}

#[tokio::test]
async fn the_go_providers_vms_are_taken_over_untouched() -> Result<()> {
    let bed = Bed::start("takeover").await?;
    let cluster = bed.cluster().await?;
    bed.manager.kill();
    let fresh = as_go_left_it(&bed, &cluster, "fresh", false).await?;
    let moved = as_go_left_it(&bed, &cluster, "moved", true).await?;
    let doomed = as_go_left_it(&bed, &cluster, "doomed", true).await?;
    bed.plane.delete(bed.vm("doomed")).await?;
    bed.plane.delete(&doomed.infrastructure).await?;
    bed.manager.restart().await?;
    for (name, machine) in [("fresh", &fresh), ("moved", &moved)] {
        let id = format!("vsphere://{}", bed.sim.vm(name).await?.uuid);
        assert_eq!(bed.ready(machine).await?["spec"]["providerID"], id);
    }
    bed.plane.wait_gone(&doomed.infrastructure).await?;
    assert_eq!(bed.vm_names().await?, ["fresh", "moved"]);
    assert_eq!(
        bed.sim.changes().await?,
        ["PowerOffVM_Task", "Destroy_Task"]
    );

    // The Go provider would leave ours alone in turn.
    bed.machine(&cluster, "ours", json!({})).await?;
    let ours = bed.sim.vm("ours").await?;
    assert_eq!(
        guestinfo(&ours, "metadata")?,
        go_metadata("ours", &ours.nics[0].mac)
    );
    tokio::try_join!(bed.core.delete(&fresh), bed.core.delete(&moved))?;
    assert_eq!(bed.vm_names().await?, ["ours"]);
    Ok(())
}
