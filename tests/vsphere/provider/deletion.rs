//! Power-off modes, refusals, volumes and Nodes.

use anyhow::Result;
use capstan_testbed::plane::{Ref, items};
use capstan_testbed::vcsim::Effect;
use serde_json::json;
use tokio::time::sleep;

use crate::bed::{Bed, QUIET, assert_holds};

const DESTROY: &str = "Destroy_Task";
const SHUT_DOWN: &str = "ShutdownGuest";
const POWER_OFF: &str = "PowerOffVM_Task";

#[tokio::test]
async fn a_refused_delete_keeps_the_finalizer_names_the_cause_and_backs_off() -> Result<()> {
    let bed = Bed::start("refused").await?;
    let cluster = bed.cluster().await?;
    let machine = bed.machine(&cluster, "a", json!({})).await?;
    bed.sim
        .inject(DESTROY, Effect::Refuse("NoPermission"))
        .await?;
    bed.plane.delete(&machine.infrastructure).await?;
    assert_holds(
        &bed.unready(&machine, "NoPermission").await?,
        &["VirtualMachine.Inventory.Delete"],
    );
    bed.sim
        .run(
            "configure-vm",
            json!({"name": "a", "extraConfig": {"poke": "1"}}),
        )
        .await?;
    sleep(QUIET).await;
    assert_eq!(bed.sim.count(DESTROY).await?, 1);
    assert_eq!(
        items(&bed.plane.get(bed.vm("a")).await?, "/metadata/finalizers").len(),
        1
    );

    bed.sim.heal().await?;
    bed.sim
        .inject(DESTROY, Effect::FailTask("TaskInProgress"))
        .await?;
    bed.retry(bed.vm("a")).await?;
    bed.unready(&machine, "TaskInProgress").await?;
    bed.sim.wait_calls(DESTROY, 4).await?;
    let calls = bed
        .sim
        .calls()
        .await?
        .into_iter()
        .filter(|call| call.operation == DESTROY);
    let times: Vec<_> = calls.map(|call| call.time).collect();
    assert!(times[3] - times[1] >= 2500, "{times:?}");
    assert_eq!(bed.vm_names().await?, ["a"]);

    bed.sim.heal().await?;
    bed.plane.wait_gone(&machine.infrastructure).await?;
    assert_eq!(bed.sim.vms().await?, []);
    Ok(())
}

#[tokio::test]
async fn attached_volumes_survive_their_vm() -> Result<()> {
    let bed = Bed::start("volumes").await?;
    let cluster = bed.cluster().await?;
    let spec = json!({"dataDisks": [{"name": "data", "sizeGiB": 1, "provisioningMode": "Thick"}]});
    let machine = bed.machine(&cluster, "a", spec).await?;
    let own: Vec<_> = bed
        .sim
        .vm("a")
        .await?
        .disks
        .into_iter()
        .map(|disk| disk.file)
        .collect();
    let volume: String = bed.sim.ask("attach-volume", json!({"name": "a"})).await?;
    bed.core.delete(&machine).await?;
    assert_eq!(
        bed.sim
            .ask::<Vec<String>>("destroyed-disks", json!({}))
            .await?,
        own
    );
    let detach = bed.sent("ReconfigVM_Task").await?.pop().unwrap_or_default();
    assert!(
        detach.contains(&volume) && !detach.contains("fileOperation"),
        "{detach}"
    );
    Ok(())
}

#[tokio::test]
async fn each_power_off_mode_ends_the_guest_in_its_own_way() -> Result<()> {
    let bed = Bed::start("modes").await?;
    let cluster = bed.cluster().await?;
    let since = async |before: usize| anyhow::Ok(bed.sim.changes().await?.split_off(before));
    let try_soft = json!({"powerOffMode": "trySoft", "guestSoftPowerOffTimeoutSeconds": 2});
    for (spec, is_deaf, expected) in [
        (json!({}), false, &[POWER_OFF, DESTROY][..]),
        (
            json!({"powerOffMode": "soft"}),
            false,
            &[SHUT_DOWN, DESTROY],
        ),
        (try_soft, true, &[SHUT_DOWN, POWER_OFF, DESTROY]),
    ] {
        let machine = bed
            .machine(
                &cluster,
                &format!("m{}", bed.sim.changes().await?.len()),
                spec,
            )
            .await?;
        if is_deaf {
            bed.sim.inject(SHUT_DOWN, Effect::Ignore).await?;
        }
        let before = bed.sim.changes().await?.len();
        bed.core.delete(&machine).await?;
        assert_eq!(since(before).await?, expected);
    }
    let calls = bed.sim.calls().await?;
    let last = |name| {
        calls
            .iter()
            .rfind(|call| call.operation == name)
            .map_or(0, |call| call.time)
    };
    assert!(last(POWER_OFF) - last(SHUT_DOWN) >= 2000);

    // A guest that never shuts down holds its machine, until the mode is changed.
    let machine = bed
        .machine(&cluster, "deaf", json!({"powerOffMode": "soft"}))
        .await?;
    bed.plane.delete(&machine.infrastructure).await?;
    bed.unready(&machine, "GuestSoftPowerOffInProgress").await?;
    assert!(bed.sim.vm("deaf").await?.powered_on);
    bed.edit(&machine, json!({"powerOffMode": "hard"})).await?;
    bed.plane.wait_gone(&machine.infrastructure).await?;
    assert_eq!(bed.sim.vms().await?, []);
    Ok(())
}

#[tokio::test]
async fn an_orphaned_machine_leaves_its_vm_running() -> Result<()> {
    let bed = Bed::start("orphan").await?;
    let cluster = bed.cluster().await?;
    let machine = bed.machine(&cluster, "a", json!({})).await?;
    // The VSphereVM gets its turn only after the machine has had several.
    let paused = "cluster.x-k8s.io/paused";
    bed.plane.annotate(bed.vm("a"), paused, Some("")).await?;
    bed.plane
        .annotate(&machine.infrastructure, "capstan.dev/orphan", Some("true"))
        .await?;
    bed.plane.delete(&machine.infrastructure).await?;
    bed.unready(&machine, "Deleting").await?;
    bed.plane.annotate(bed.vm("a"), paused, None).await?;
    bed.core.delete(&machine).await?;
    bed.plane.wait_gone(bed.vm("a")).await?;
    assert!(bed.sim.vm("a").await?.powered_on);
    Ok(())
}

/// The management plane doubles as the workload cluster.
#[tokio::test]
async fn a_node_that_core_never_matched_goes_with_its_vm() -> Result<()> {
    let bed = Bed::start("node").await?;
    let cluster = bed.cluster().await?;
    bed.core.initialise_control_plane(&cluster).await?;
    let kubeconfig = std::fs::read_to_string(bed.plane.kubeconfig())?;
    bed.core
        .secret("one", "one-kubeconfig", &[("value", &kubeconfig)])
        .await?;
    for (name, spec, stays) in [
        ("unmatched", json!({}), false),
        ("namesake", json!({"providerID": "vsphere://another"}), true),
    ] {
        let machine = bed.machine(&cluster, name, json!({})).await?;
        let node =
            json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "spec": spec});
        bed.plane.create(&node).await?;
        bed.core.delete(&machine).await?;
        assert_eq!(
            bed.plane.find(Ref::from(&node)).await?.is_some(),
            stays,
            "{name}"
        );
    }
    Ok(())
}
