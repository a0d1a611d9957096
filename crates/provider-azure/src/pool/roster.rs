//! The AzureMachinePoolMachines of a pool. Core gives each a Machine, through which it drains.

use std::sync::Arc;

use capstan_api::Watched;
use capstan_api::meta::owner_reference;
use capstan_arm::{Id, Resource};
use capstan_azure_api::pool::{AzureMachinePool, AzureMachinePoolMachine};
use capstan_contract::names::{
    CLUSTER_NAME_LABEL, DELETE_MACHINE_ANNOTATION, POOL_NAME_LABEL, WATCH_FILTER_LABEL, label_value,
};
use capstan_contract::{Machine, owner_name};
use capstan_reconcile::{Fault, Reader, Writer};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::Inputs;
use super::member::FINALIZER;
use crate::aso::Metadata;
use crate::machine::site::provider_id;
use crate::tags::OWNED;

const POOL_LABEL: &str = "azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool";

#[derive(Clone, Debug)]
pub struct Member {
    pub object: Arc<AzureMachinePoolMachine>,
    pub machine: Option<Arc<Machine>>,
}

impl Member {
    pub fn all(
        reader: &Reader,
        pool: &AzureMachinePool,
        cluster: &str,
    ) -> Result<Vec<Self>, Fault> {
        let machines = reader.in_cluster::<Machine>(cluster)?;
        let mut objects = reader.in_cluster::<AzureMachinePoolMachine>(cluster)?;
        objects.retain(|it| owner_name(&it.metadata, &AzureMachinePool::KIND) == Some(pool.name()));
        let with_machine = |object: Arc<AzureMachinePoolMachine>| {
            let machine = machines.iter().find(|machine| {
                let reference = machine.infrastructure.as_ref();
                reference.is_some_and(|it| {
                    it.is(&AzureMachinePoolMachine::KIND) && it.name == object.name()
                })
            });
            Self {
                machine: machine.cloned(),
                object,
            }
        };
        Ok(objects.into_iter().map(with_machine).collect())
    }

    pub fn instance(&self) -> Option<Id> {
        Id::parse(&self.object.spec.provider_id)
    }

    pub fn is_leaving(&self) -> bool {
        self.object.is_deleting() || self.machine.as_ref().is_some_and(|it| it.is_deleting())
    }

    pub fn is_marked(&self) -> bool {
        let on_machine = self
            .machine
            .as_ref()
            .and_then(|it| it.annotation(DELETE_MACHINE_ANNOTATION));
        on_machine
            .or(self.object.annotation(DELETE_MACHINE_ANNOTATION))
            .is_some()
    }

    pub fn is_protected(&self) -> bool {
        self.object.is_protected() || self.machine.as_ref().is_some_and(|it| it.is_protected())
    }

    /// Through its Machine, if it has one, so that its Node is drained.
    pub async fn dismiss(&self, writer: &Writer) -> Result<(), Fault> {
        match &self.machine {
            Some(machine) => writer.delete::<Machine>(&machine.metadata).await,
            None => {
                writer
                    .delete::<AzureMachinePoolMachine>(&self.object.metadata)
                    .await
            }
        }
    }
}

impl Serialize for Member {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let facts = [
            self.object.status.ready,
            self.machine.is_some(),
            self.is_leaving(),
            self.is_marked(),
        ];
        (self.object.name(), facts).serialize(serializer)
    }
}

pub async fn enrol(
    writer: &Writer,
    pool: &AzureMachinePool,
    inputs: &Inputs,
    instance: &Resource,
) -> Result<(), Fault> {
    let (cluster, number) = (&inputs.site.cluster, instance.id.name());
    let mut labels = json!({
        cluster: OWNED,
        CLUSTER_NAME_LABEL: cluster,
        POOL_LABEL: label_value(pool.name()),
        POOL_NAME_LABEL: label_value(inputs.owner.name()),
    });
    if let Some(shard) = pool.label(WATCH_FILTER_LABEL) {
        labels[WATCH_FILTER_LABEL] = shard.into();
    }
    // Not the controller: that is the Machine's place.
    let owner = owner_reference(pool, "v1beta1");
    let member = json!({
        "metadata": {
            "name": format!("{}-{}", pool.name(), number.replace('_', "-").to_lowercase()),
            "labels": labels,
            "ownerReferences": [owner],
            "finalizers": [FINALIZER],
        },
        "spec": {"providerID": provider_id(&instance.id), "instanceID": number},
    });
    writer.create::<AzureMachinePoolMachine>(member).await
}
