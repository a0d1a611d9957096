//! Plays core's part for the members of pools: a Machine for each, and its deletion after a drain.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use capstan_testbed::plane::{Plane, owner_reference};
use tokio::task::JoinHandle;

use super::*;

pub struct Core {
    task: JoinHandle<()>,
    is_draining: Arc<AtomicBool>,
}

impl Core {
    pub fn start(bed: &Bed) -> Self {
        let (plane, namespace) = (bed.plane.clone(), bed.namespace.clone());
        let is_draining = Arc::new(AtomicBool::new(false));
        let shared = Arc::clone(&is_draining);
        let task = tokio::spawn(async move {
            loop {
                // A conflict with the manager is tried again on the next turn.
                let _ = turn(&plane, &namespace, shared.load(Ordering::SeqCst)).await;
                tokio::time::sleep(Duration::from_millis(150)).await;
            }
        });
        Self { task, is_draining }
    }

    /// While set, no deleted Machine gets beyond draining its Node.
    pub fn hold_drains(&self, is_held: bool) {
        self.is_draining.store(is_held, Ordering::SeqCst);
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn turn(plane: &Plane, namespace: &str, is_draining: bool) -> Result<()> {
    let is_deleting = |it: &Value| it["metadata"]["deletionTimestamp"].is_string();
    let name = |it: &Value| text(it, "/metadata/name").to_owned();
    let machines = plane.list(CORE, "Machine", namespace).await?;
    let members = plane.list(INFRASTRUCTURE, MEMBER, namespace).await?;
    for member in members.iter().filter(|it| !is_deleting(it)) {
        let mut owners = items(member, "/metadata/ownerReferences").to_vec();
        let machine = match machines.iter().find(|it| name(it) == name(member)) {
            Some(machine) => machine.clone(),
            None => plane.create(&machine_for(member)).await?,
        };
        if !owners.iter().any(|it| it["kind"] == "Machine") {
            owners.push(owner_reference(&machine));
            plane
                .patch(member, json!({"metadata": {"ownerReferences": owners}}))
                .await?;
        }
    }
    for machine in machines.iter().filter(|it| is_deleting(it) && !is_draining) {
        match members.iter().find(|it| name(it) == name(machine)) {
            Some(member) if is_deleting(member) => {}
            Some(member) => plane.delete(member).await?,
            None => plane.force_delete(machine).await?,
        }
    }
    Ok(())
}

fn machine_for(member: &Value) -> Value {
    let metadata = &member["metadata"];
    let reference = json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": MEMBER, "name": metadata["name"]});
    let spec = json!({"clusterName": CLUSTER, "bootstrap": {"dataSecretName": ""}, "infrastructureRef": reference});
    let own = json!({"namespace": metadata["namespace"], "labels": metadata["labels"], "finalizers": ["machine.cluster.x-k8s.io"]});
    with(
        object("Machine", text(metadata, "/name"), spec),
        json!({"metadata": own}),
    )
}
