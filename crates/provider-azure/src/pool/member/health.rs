//! What an AzureMachinePoolMachine says of its instance and its Node.

use capstan_arm::{Arm, Id, Resource};
use capstan_azure_api::ObjectReference;
use capstan_azure_api::pool::AzureMachinePoolMachine;
use capstan_reconcile::{Condition, Fault, Pass, Truth};
use capstan_workload::{Node, SECRET_KEY, secret_name};

use super::{Inputs, Members, Record};
use crate::machine::extensions::{
    self, BOOTSTRAP_FAILED, BOOTSTRAP_IN_PROGRESS, BOOTSTRAP_SUCCEEDED,
};
use crate::machine::flow::{Flow, holds, later, listed, track};
use crate::machine::record::VMS;
use crate::pool::instance;
use crate::pool::record::SCALE_SETS;

const NODE_HEALTHY: &str = "NodeHealthy";

impl Members {
    pub(super) async fn report(
        &self,
        pass: &Pass,
        arm: &Arm,
        record: &Record,
        object: &mut AzureMachinePoolMachine,
        inputs: &Inputs,
    ) -> Flow {
        let status = &mut object.status;
        // Nothing is begun from here, and the Go provider's entries would stay for ever.
        status.long_running_operation_states.clear();
        let Some((set, found)) = find(arm, record, &object.spec.provider_id).await? else {
            (status.ready, status.provisioning_state) = (false, "Deleted".into());
            return Err(
                Fault::waiting("VMDeleted", "the pool's scale set has no such instance").into(),
            );
        };
        status.provisioning_state = found.state().into();
        status.latest_model_applied = instance::is_current(&found, &set);
        let host = found
            .text("/properties/osProfile/computerName")
            .unwrap_or(found.name());
        status.instance_name = host.into();
        if let Some(condition) = bootstrapping(&found) {
            pass.condition(condition);
        }

        let known = status
            .node_ref
            .as_ref()
            .map_or(host, |it| &it.name)
            .to_lowercase();
        let namespace = object.metadata.namespace.as_deref().unwrap_or_default();
        let node = self
            .node(pass, namespace, inputs, &known, &found.id)
            .await?;
        status.ready = node.as_ref().is_some_and(|it| it.ready);
        let health = match &node {
            Some(node) if node.ready => Ok(()),
            Some(node) => Err(later(
                "NodeConditionsFailed",
                format!("Node {} is not ready", node.name),
                self.poll,
            )),
            None if found.has_failed() => Err(later(
                "VMProvisionFailed",
                "the instance has failed; the pool will replace it",
                self.poll,
            )),
            None if status.node_ref.is_some() => Err(later(
                "NodeNotFound",
                format!("Node {known} is gone"),
                self.poll,
            )),
            None => Err(later(
                "NodeProvisioning",
                "no Node has this provider id yet",
                self.poll,
            )),
        };
        if let Some(node) = node {
            status.version = node.kubelet_version;
            status.node_ref = Some(ObjectReference {
                api_version: "v1".into(),
                kind: "Node".into(),
                name: node.name,
                uid: node.uid,
                ..ObjectReference::default()
            });
        }
        track(pass, NODE_HEALTHY, health)
    }

    /// A Node is usually named after its host, which spares a list of them all.
    async fn node(
        &self,
        pass: &Pass,
        namespace: &str,
        inputs: &Inputs,
        name: &str,
        instance: &Id,
    ) -> Result<Option<Node>, Fault> {
        let cluster = &inputs.record.cluster;
        let kubeconfig = inputs.kubeconfig.as_ref().ok_or_else(|| {
            Fault::waiting(
                "WaitingForKubeconfig",
                format!("Secret {} does not exist", secret_name(cluster)),
            )
        })?;
        let workload =
            self.workloads
                .connect(namespace, cluster, kubeconfig.require(SECRET_KEY)?)?;
        pass.release_worker();
        let is_it = |node: &Node| node.provider_id.as_ref().is_some_and(|it| instance.is(it));
        match workload.node(name).await? {
            Some(node) => Ok(Some(node).filter(is_it)),
            None => Ok(workload.nodes().await?.into_iter().find(is_it)),
        }
    }
}

/// The scale set and the instance, from the lists that all members share.
async fn find(
    arm: &Arm,
    record: &Record,
    provider_id: &str,
) -> Result<Option<(Resource, Resource)>, Fault> {
    let Some((set, group)) = record
        .scale_set
        .as_ref()
        .and_then(|it| Some((it, it.parent()?)))
    else {
        return Ok(None);
    };
    let found = match instance::id(provider_id, set) {
        Some(id) if id.is_a(VMS) => listed(arm, &group, VMS, &id).await?,
        Some(id) => listed(arm, set, instance::CHILDREN, &id).await?,
        None => None,
    };
    let sets = arm.shared_list(&group, SCALE_SETS, &[]).await?;
    let set = match sets.iter().find(|it| it.id == *set) {
        Some(set) => Some(set.clone()),
        None => arm.get(set).await?,
    };
    Ok(set
        .zip(found)
        .filter(|(set, found)| instance::belongs(found, &set.id)))
}

fn bootstrapping(instance: &Resource) -> Option<Condition> {
    let mut all = instance.items("/resources").iter();
    let check = all.find(|it| {
        it["name"]
            .as_str()
            .is_some_and(extensions::is_bootstrap_check)
    })?;
    let unmet = |reason| Condition::new(BOOTSTRAP_SUCCEEDED, Truth::False, reason);
    Some(match check["properties"]["provisioningState"].as_str()? {
        "Succeeded" => holds(BOOTSTRAP_SUCCEEDED),
        "Failed" => unmet(BOOTSTRAP_FAILED)
            .message("see the instance's boot diagnostics")
            .warning(),
        _ => unmet(BOOTSTRAP_IN_PROGRESS),
    })
}
