//! AzureASOManagedMachinePool: the agent pool, its size and its Nodes.

pub mod agent_pool;

use std::sync::Arc;
use std::time::Duration;

use capstan_api::Watched;
use capstan_azure_api::{
    AzureASOManagedControlPlane, AzureASOManagedMachinePool, ClusterStatus, Embedded,
};
use capstan_contract::MachinePool;
use capstan_contract::names::REPLICAS_MANAGED_BY_ANNOTATION;
use capstan_reconcile::{
    Controller, Declaration, Fault, Pass, Progress, Reader, Role, SecretData, Writer,
};
use capstan_workload::{SECRET_KEY, secret_name};
use k8s_openapi::api::core::v1::Secret;
use serde::Serialize;
use serde_json::{Value, json};

use crate::aks::cluster::FINALIZER;
use crate::aks::resources::{self, Leave, Owner, Resources, Wanted};
use crate::aso::{self, AGENT_POOL, MANAGED_CLUSTER, Metadata};
use agent_pool::AKS;

const POOL_LABEL: &str = "kubernetes.azure.com/agentpool";
const TOPOLOGY_LABEL: &str = "topology.cluster.x-k8s.io/owned";
/// Nodes are not watched. These say how often they are listed while they change, and at rest.
const WHILE_CHANGING: Duration = Duration::from_secs(5);
const AT_REST: Duration = Duration::from_secs(60);

pub struct Pools {
    pub workloads: capstan_workload::Pool,
}

#[derive(Serialize)]
pub struct Inputs {
    resources: Resources,
    #[serde(skip)]
    machine_pool: Arc<MachinePool>,
    /// What the MachinePool must be told about autoscaling.
    machine_pool_patch: Value,
    /// Whether something other than the MachinePool decides the size.
    scaled_elsewhere: bool,
    azure_name: String,
    /// Absent until the pool exists in Azure.
    count: Option<i32>,
    kubeconfig: Option<SecretData>,
}

impl Owner for AzureASOManagedMachinePool {
    fn resources(&self) -> &[Embedded] {
        &self.spec.resources
    }

    fn common_status(&self) -> &ClusterStatus {
        &self.status.common
    }
}

impl Controller for Pools {
    type Object = AzureASOManagedMachinePool;
    type Inputs = Inputs;

    fn declare(&self) -> Declaration {
        resources::declaration::<Self::Object>(Role::MachinePool, FINALIZER)
            .writes::<MachinePool>(&["patch"])
            .fetches::<Secret>()
    }

    async fn inputs(&self, reader: &Reader, object: &Self::Object) -> Result<Inputs, Fault> {
        let (cluster, machine_pool) = (reader.cluster()?, reader.pool()?);
        let kind = AzureASOManagedControlPlane::KIND;
        resources::partner(&cluster.control_plane, "controlPlaneRef", &kind)?;
        let mut wanted = Wanted::list(object)?;
        let principal = Wanted::principal(&mut wanted, &AGENT_POOL)?;
        let live = match reader.untyped(&principal.kind, &principal.name).await {
            Err(Fault::Waiting(_)) => None,
            live => live?,
        };
        agent_pool::complete(principal, &machine_pool, live.as_deref());
        let autoscaled = agent_pool::is_autoscaled(principal);
        let scaled_elsewhere = autoscaled || agent_pool::other_scaler(&machine_pool).is_some();

        let resources = Resources::observe(reader, object, wanted).await?;
        let live = resources.live(&AGENT_POOL).map(|live| &live.json);
        let count = live.and_then(|live| live["status"]["count"].as_i64()?.try_into().ok());
        let followed = count.filter(|_| scaled_elsewhere);
        // Not before it is needed, or its arrival would end the back-off of a refused create.
        let kubeconfig = match count {
            Some(_) => reader.secret(&secret_name(cluster.name())).await?,
            None => None,
        };
        Ok(Inputs {
            machine_pool_patch: scaling_patch(
                &machine_pool,
                autoscaled,
                followed,
                object.status.replicas,
            ),
            azure_name: live.map(aso::azure_name).unwrap_or_default().into(),
            kubeconfig,
            resources,
            machine_pool,
            scaled_elsewhere,
            count,
        })
    }

    fn intent(&self, _: &Self::Object, inputs: &Inputs) -> Vec<(&'static str, Option<String>)> {
        inputs.resources.intent()
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        object: &mut Self::Object,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let writer = pass.writer();
        if !inputs.machine_pool_patch.is_null() {
            let patch = inputs.machine_pool_patch.clone();
            writer
                .patch::<MachinePool>(&inputs.machine_pool.metadata, patch)
                .await?;
        }
        let outcome = inputs
            .resources
            .converge(writer, &mut object.status.common)
            .await?;
        // Also while ASO is busy, which is when Nodes come and go.
        let members = self
            .count_members(pass, object, inputs, outcome.is_ready())
            .await;
        outcome.and(members)
    }

    async fn pause(
        &self,
        writer: &Writer,
        reader: &Reader,
        object: &Self::Object,
    ) -> Result<Progress, Fault> {
        resources::pause(writer, reader, object).await
    }

    async fn finalize(
        &self,
        writer: &Writer,
        reader: &Reader,
        object: &Self::Object,
    ) -> Result<Progress, Fault> {
        let leave = match !reader.is_orphaning() && goes_with_its_cluster(reader, object).await? {
            true => Leave::AgentPools,
            false => Leave::Nothing,
        };
        resources::finalize(writer, reader, object, leave).await
    }
}

impl Pools {
    async fn count_members(
        &self,
        pass: &Pass,
        object: &mut AzureASOManagedMachinePool,
        inputs: &Inputs,
        is_settled: bool,
    ) -> Result<Progress, Fault> {
        let Some(count) = inputs.count else {
            let message = "the agent pool's status has no count yet";
            return Err(Fault::waiting("WaitingForASO", message));
        };
        object.status.replicas = Some(count);
        let cluster = &inputs.machine_pool.cluster_name;
        let Some(kubeconfig) = inputs.kubeconfig.as_ref().and_then(|it| it.get(SECRET_KEY)) else {
            let message = format!("Secret {} has no kubeconfig yet", secret_name(cluster));
            return Err(Fault::waiting("WaitingForKubeconfig", message));
        };
        let workload = self
            .workloads
            .connect(object.namespace(), cluster, kubeconfig)?;
        pass.release_worker();
        let nodes = workload
            .nodes_labelled(POOL_LABEL, &inputs.azure_name)
            .await?;
        let mut ids: Vec<_> = nodes
            .iter()
            .filter_map(|it| it.provider_id.clone())
            .collect();
        ids.sort();
        // ASO learns an autoscaler's changes only when it next asks Azure, which may take an hour.
        let expected = match inputs.scaled_elsewhere {
            true => nodes.len(),
            false => usize::try_from(count).unwrap_or_default(),
        };
        let found = ids.len();
        object.spec.provider_id_list = ids;
        if is_settled {
            pass.provisioned();
        }
        if found != expected || !is_settled {
            let message = format!("{found} Nodes have joined, and {expected} are expected");
            return Ok(Progress::pending(
                "WaitingForNodes",
                message,
                WHILE_CHANGING,
            ));
        }
        pass.recheck_after(AT_REST);
        Ok(Progress::Done)
    }
}

/// Tells core who decides the size, and what they have decided. Null if it knows.
fn scaling_patch(
    pool: &MachinePool,
    autoscaled: bool,
    count: Option<i32>,
    last: Option<i32>,
) -> Value {
    let mut patch = Value::Null;
    let says_aks = pool.annotation(REPLICAS_MANAGED_BY_ANNOTATION) == Some(AKS);
    if says_aks != autoscaled && agent_pool::other_scaler(pool).is_none() {
        let scaler = autoscaled.then_some(AKS);
        patch["metadata"] = json!({"annotations": {REPLICAS_MANAGED_BY_ANNOTATION: scaler}});
    }
    // A topology that states replicas puts them back, and must not be answered each time.
    let is_contested = pool.label(TOPOLOGY_LABEL).is_some() && count == last;
    if count.is_some() && count != pool.replicas && !is_contested {
        patch["spec"] = json!({"replicas": count});
    }
    patch
}

/// Whether the ManagedCluster above the pool is being deleted, or is about to be.
async fn goes_with_its_cluster(
    reader: &Reader,
    pool: &AzureASOManagedMachinePool,
) -> Result<bool, Fault> {
    let mut entries = pool.spec.resources.iter();
    let entry = entries.find(|it| it.is(AGENT_POOL.group(), AGENT_POOL.kind()));
    let Some(parent) = entry.and_then(|entry| aso::parent_name(&entry.0)) else {
        return Ok(false);
    };
    let Some(parent) = aso::find(reader, &MANAGED_CLUSTER, parent).await? else {
        return Ok(false);
    };
    let kind = AzureASOManagedControlPlane::KIND;
    let Some(plane) = parent
        .controlled_by(&kind)
        .filter(|_| !parent.is_deleting())
    else {
        return Ok(parent.is_deleting());
    };
    let cluster = match reader.cluster_name()? {
        Some(name) => reader.surviving::<capstan_contract::Cluster>(&name)?,
        None => None,
    };
    let has_plane = |it: &capstan_contract::Reference| it.is(&kind) && it.name == plane;
    Ok(cluster
        .is_some_and(|it| it.is_deleting() && it.control_plane.as_ref().is_some_and(has_plane)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_topology_is_told_each_new_size_once() {
        let pool = |labels| {
            let metadata =
                json!({"labels": labels, "annotations": {REPLICAS_MANAGED_BY_ANNOTATION: AKS}});
            let json = json!({"metadata": metadata, "spec": {"replicas": 1}});
            MachinePool::decode("v1beta2", json).unwrap()
        };
        let (plain, owned) = (pool(json!({})), pool(json!({TOPOLOGY_LABEL: ""})));
        let resize = json!({"spec": {"replicas": 3}});
        assert_eq!(scaling_patch(&plain, true, Some(3), Some(3)), resize);
        assert_eq!(scaling_patch(&owned, true, Some(3), Some(2)), resize);
        assert_eq!(scaling_patch(&owned, true, Some(3), Some(3)), Value::Null);
    }
}
