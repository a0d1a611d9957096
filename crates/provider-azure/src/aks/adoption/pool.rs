//! A MachinePool and an AzureASOManagedMachinePool for a ManagedClustersAgentPool.

use std::sync::Arc;

use capstan_api::{Kind, Watched};
use capstan_azure_api::{AzureASOManagedControlPlane, AzureASOManagedMachinePool, is_aso_group};
use capstan_contract::names::REPLICAS_MANAGED_BY_ANNOTATION;
use capstan_contract::{Cluster, MachinePool, owner_name};
use capstan_reconcile::{Controller, Declaration, Fault, Pass, Progress, Reader, Untyped};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Adoptable, Candidate, entry, exists, reference, scaffold};
use crate::aks::pool::agent_pool::AKS;
use crate::aso::{self, ADOPT, AGENT_POOL, MANAGED_CLUSTER, Metadata};

#[derive(Clone)]
pub struct PoolAdoption;

impl Adoptable for PoolAdoption {
    const KIND: Kind = AGENT_POOL;
}

/// What is still to be made.
#[derive(Serialize)]
pub struct Plan {
    #[serde(skip)]
    agent_pool: Arc<Untyped>,
    cluster: String,
    replicas: i64,
    has_machine_pool: bool,
    pool: Value,
}

impl Controller for PoolAdoption {
    type Object = Candidate<Self>;
    type Inputs = Option<Plan>;

    fn declare(&self) -> Declaration {
        Declaration::observes::<Self::Object>()
            .on_demand(is_aso_group, aso::GRANTS)
            .needs::<Cluster>()
            .needs::<MachinePool>()
            .uses::<AzureASOManagedControlPlane>()
            .writes::<MachinePool>(&["create"])
            .writes::<AzureASOManagedMachinePool>(&["create"])
    }

    async fn inputs(&self, reader: &Reader, object: &Self::Object) -> Result<Option<Plan>, Fault> {
        let Some(agent_pool) = object.if_due::<AzureASOManagedMachinePool>(reader).await? else {
            return Ok(None);
        };
        let Some(cluster) = cluster_above(reader, &agent_pool).await? else {
            return Ok(None);
        };
        let name = agent_pool.name();
        exists::<AzureASOManagedMachinePool>(reader, name, |_| false)?;
        let has_machine_pool = exists::<MachinePool>(reader, name, |it| {
            let reference = it.infrastructure.as_ref();
            it.cluster_name == cluster
                && reference
                    .is_some_and(|it| it.is(&AzureASOManagedMachinePool::KIND) && it.name == name)
        })?;
        let spec = json!({"resources": [entry(&agent_pool, &["count"])]});
        Ok(Some(Plan {
            replicas: replicas(&agent_pool.json)?,
            pool: scaffold(&agent_pool, &cluster, spec),
            has_machine_pool,
            cluster,
            agent_pool: agent_pool.clone(),
        }))
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        _: &mut Self::Object,
        plan: &Option<Plan>,
    ) -> Result<Progress, Fault> {
        let Some(plan) = plan else {
            return Ok(Progress::Done);
        };
        let (writer, name) = (pass.writer(), plan.agent_pool.name());
        if !plan.has_machine_pool {
            let version = writer.version::<MachinePool>()?;
            let spec = json!({
                "clusterName": plan.cluster,
                "replicas": plan.replicas,
                "template": {"spec": {
                    "clusterName": plan.cluster,
                    "bootstrap": {"dataSecretName": ""},
                    "infrastructureRef": reference(&version, &AzureASOManagedMachinePool::KIND, name),
                }},
            });
            let mut machine_pool = scaffold(&plan.agent_pool, &plan.cluster, spec);
            if is_autoscaled(&plan.agent_pool.json) {
                machine_pool["metadata"]["annotations"] =
                    json!({REPLICAS_MANAGED_BY_ANNOTATION: AKS});
            }
            writer.create::<MachinePool>(machine_pool).await?;
        }
        writer
            .create::<AzureASOManagedMachinePool>(plan.pool.clone())
            .await?;
        pass.event(
            "Adopted",
            format!("created MachinePool {name} in Cluster {}", plan.cluster),
        );
        Ok(Progress::Done)
    }
}

fn is_autoscaled(agent_pool: &Value) -> bool {
    agent_pool["spec"]["enableAutoScaling"] == true
}

/// Never left out: core would make it 1, and the pool would shrink.
fn replicas(agent_pool: &Value) -> Result<i64, Fault> {
    let [asked, actual] = ["spec", "status"].map(|part| agent_pool[part]["count"].as_i64());
    let replicas = match is_autoscaled(agent_pool) {
        true => actual.or(asked),
        false => asked.or(actual),
    };
    replicas.ok_or_else(|| {
        let message = "the pool's size is unknown until Azure Service Operator reports it";
        Fault::waiting("WaitingForASO", message)
    })
}

/// The name of the Cluster that the pool would join, or `None` while that is being deleted.
async fn cluster_above(reader: &Reader, agent_pool: &Untyped) -> Result<Option<String>, Fault> {
    let waiting = |message: String| Fault::waiting("WaitingForOwner", message);
    let parent = aso::parent_name(&agent_pool.json).ok_or_else(|| {
        let message = "spec.owner.name must name a ManagedCluster; an ARM id cannot be adopted";
        Fault::rejected("InvalidResource", message)
    })?;
    let managed = aso::find(reader, &MANAGED_CLUSTER, parent).await?;
    let managed = managed.ok_or_else(|| {
        waiting(format!(
            "its owner, ManagedCluster {parent}, does not exist"
        ))
    })?;
    let plane = managed
        .controlled_by(&AzureASOManagedControlPlane::KIND)
        .ok_or_else(|| {
            waiting(format!(
                "ManagedCluster {parent} is in no Cluster yet; annotate it with {ADOPT}=true"
            ))
        })?;
    let plane = reader.require::<AzureASOManagedControlPlane>(plane)?;
    let cluster = owner_name(&plane.metadata, &Cluster::KIND).ok_or_else(|| {
        waiting(format!(
            "no Cluster owns control plane {} yet",
            plane.name()
        ))
    })?;
    let cluster = reader.require::<Cluster>(cluster)?;
    if cluster.paused {
        return Err(waiting(format!("Cluster {} is paused", cluster.name())));
    }
    let is_going = managed.is_deleting() || plane.is_deleting() || cluster.is_deleting();
    Ok((!is_going).then(|| cluster.name().into()))
}
