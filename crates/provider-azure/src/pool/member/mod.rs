//! AzureMachinePoolMachine: reports on one instance, and deletes it once its Machine is drained.
//!
//! An instance bears no mark of its own. It is ours if it lies in a scale set that its pool owns.

mod health;

use std::sync::Arc;
use std::time::Duration;

use capstan_api::Watched;
use capstan_arm::{Account, Arm, Id};
use capstan_azure_api::cluster::AzureCluster;
use capstan_azure_api::machine::Image;
use capstan_azure_api::pool::{AzureMachinePool, AzureMachinePoolMachine};
use capstan_contract::{Machine, owner_name};
use capstan_reconcile::{
    Access, Contract, Declaration, Fault, Infrastructure, Pass, Progress, Proof, Reader, Role,
    Saved, SecretData, Writer,
};
use capstan_workload::secret_name;
use serde::{Deserialize, Serialize};

use super::record::{SCALE_SETS, set_name};
use super::{Pools, instance};
use crate::aso::Metadata;
use crate::identity::{self, Azure, Binding};
use crate::machine::flow::{self, Flow, doomed, force_out};
use crate::machine::record::judge;
use crate::machine::site::{self, Site};

pub const FINALIZER: &str = "azuremachinepoolmachine.infrastructure.cluster.x-k8s.io";

pub struct Members {
    pub poll: Duration,
    pub workloads: capstan_workload::Pool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    binding: Binding,
    cluster: String,
    scale_set: Option<Id>,
    /// Read anew during deletion, and never from the annotation. `None` if the instance is not this
    /// object's to delete: a pool that is going takes all of them with it.
    #[serde(skip)]
    title: Option<Result<Title, Fault>>,
}

#[derive(Clone)]
struct Title {
    /// The pool's.
    proof: Proof,
    provider_id: String,
}

impl Record {
    fn new(pool: &AzureMachinePool, site: Site) -> Self {
        Self {
            scale_set: Some(site.group_id().resource(SCALE_SETS, &set_name(pool))),
            binding: site.binding,
            cluster: site.cluster,
            title: None,
        }
    }
}

#[derive(Serialize)]
pub struct Inputs {
    record: Record,
    kubeconfig: Option<SecretData>,
    /// Changes when the scale set's model has.
    model: (Option<Image>, String, String),
    /// Core watches the Node and mirrors its health here, which is the cue to read it again.
    machine_version: Option<String>,
}

impl Infrastructure for Members {
    type Object = AzureMachinePoolMachine;
    type Inputs = Inputs;
    type Cloud = Azure;
    type Record = Record;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<AzureMachinePoolMachine>(Role::Part)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .needs::<AzureCluster>()
            .needs::<AzureMachinePool>()
            .needs::<Machine>();
        identity::declare(own)
    }

    async fn inputs(&self, reader: &Reader, _: &AzureMachinePoolMachine) -> Result<Inputs, Fault> {
        let (pool, site) = (reader.owner::<AzureMachinePool>()?, Site::read(reader)?);
        let (machine, status) = (reader.surviving_owner::<Machine>()?, &pool.status);
        Ok(Inputs {
            kubeconfig: reader.secret(&secret_name(&site.cluster)).await?,
            record: Record::new(&pool, site),
            model: (
                status.image.clone(),
                pool.spec.template.vm_size.clone(),
                status.provisioning_state.clone(),
            ),
            machine_version: machine.and_then(|it| it.metadata.resource_version.clone()),
        })
    }

    fn record(
        &self,
        _: &AzureMachinePoolMachine,
        inputs: &Inputs,
        _: Option<&Record>,
    ) -> Result<Record, Fault> {
        Ok(inputs.record.clone())
    }

    async fn recover(
        &self,
        reader: &Reader,
        object: &AzureMachinePoolMachine,
    ) -> Result<Record, Fault> {
        Ok(match living_pool(reader, object)? {
            Some(pool) => Record::new(&pool, Site::recover(reader)?),
            None => Record::default(),
        })
    }

    fn amend(&self, reader: &Reader, object: &AzureMachinePoolMachine, record: &mut Record) {
        site::amend(reader, &mut record.binding);
        let proof = living_pool(reader, object).and_then(|pool| match pool {
            Some(pool) => reader.proof::<Pools>(&pool),
            None => Ok(None),
        });
        let title = |proof| Title {
            proof,
            provider_id: object.spec.provider_id.clone(),
        };
        record.title = proof.map(|proof| proof.map(title)).transpose();
        reader.depends_on(&record.title.as_ref().map(Result::is_ok));
    }

    fn is_empty(record: &Record) -> bool {
        record.title.is_none()
    }

    async fn credentials(&self, access: &Access<'_>, record: &Record) -> Result<Account, Fault> {
        identity::credentials(access, &record.binding).await
    }

    async fn converge(
        &self,
        pass: &Pass,
        cloud: &Azure,
        saved: &Saved<Record>,
        object: &mut AzureMachinePoolMachine,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        flow::progress(
            self.report(pass, cloud, &saved.record, object, inputs)
                .await,
        )
    }

    async fn destroy(
        &self,
        _: &Writer,
        cloud: &Azure,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        flow::progress(self.remove(cloud, &saved.record).await)
    }
}

fn living_pool(
    reader: &Reader,
    object: &AzureMachinePoolMachine,
) -> Result<Option<Arc<AzureMachinePool>>, Fault> {
    let name = owner_name(&object.metadata, &AzureMachinePool::KIND);
    let pool = name
        .map(|name| reader.surviving::<AzureMachinePool>(name))
        .transpose()?;
    Ok(pool.flatten().filter(|pool| !pool.is_deleting()))
}

impl Members {
    async fn remove(&self, arm: &Arm, record: &Record) -> Flow {
        let (Some(title), Some(set)) = (record.title.clone().transpose()?, &record.scale_set)
        else {
            return Ok(());
        };
        let Some(id) = instance::id(&title.provider_id, set).filter(|_| set.is_a(SCALE_SETS))
        else {
            return Ok(());
        };
        let Some(found) = doomed(arm, &id)
            .await?
            .filter(|it| instance::belongs(it, set))
        else {
            return Ok(());
        };
        match arm.get(set).await? {
            Some(set) if judge(&title.proof, &set, &record.cluster, &set.id).may_destroy()? => {
                force_out(arm, &found, self.poll).await
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_record_keeps_opening_and_gives_no_title() {
        let stored = serde_json::json!({
            "binding": {"subscription": "s", "environment": "", "identity": {"namespace": "a", "name": "i"}},
            "cluster": "demo",
            "scaleSet": "/subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachineScaleSets/web",
        });
        let record: Record = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(serde_json::json!(record), stored);
        assert!(Members::is_empty(&record));
    }
}
