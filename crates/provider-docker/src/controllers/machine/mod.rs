//! A machine is a node container, bootstrapped once.

mod inputs;
mod provision;
mod removal;
mod stages;
mod workload_node;

use std::marker::PhantomData;
use std::net::IpAddr;

use capstan_api::{Watched, meta};
use capstan_contract::names::{CLUSTER_NAME_LABEL, POOL_NAME_LABEL};
use capstan_contract::{Machine, MachinePool, owner_name};
use capstan_docker_api::{AddressType, DevCluster, DockerCluster};
use capstan_reconcile::{
    Access, Declaration, Fault, Infrastructure, Pass, Progress, Reader, Role, Saved, Unsupported,
    Writer,
};
use k8s_openapi::api::core::v1::Secret;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::kinds::{MachineKind, refuse_in_memory};
use crate::marks;
use inputs::Inputs;
pub use inputs::{FAILURE_DOMAIN_ANNOTATION, VERSION_ANNOTATION};
pub use stages::{has_failed, is_bootstrapped, is_lost};

const FINALIZER: &str = "dockermachine.infrastructure.cluster.x-k8s.io";
const PROVIDER_ID_PREFIX: &str = "docker:////";
const ROLES: [&str; 2] = [marks::CONTROL_PLANE, marks::WORKER];

pub struct Machines<K> {
    workloads: capstan_workload::Pool,
    kind: PhantomData<K>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    cluster: String,
    /// Empty if nothing can have been made.
    container: String,
    /// Whether the balancer may list it.
    control_plane: bool,
    /// Finds its lines in a configuration that the Go provider rendered, once the container is gone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inherited_addresses: Vec<IpAddr>,
}

impl<K> Machines<K> {
    pub fn new(workloads: &capstan_workload::Pool) -> Self {
        Self {
            workloads: workloads.clone(),
            kind: PhantomData,
        }
    }
}

impl<K: MachineKind> Infrastructure for Machines<K> {
    type Object = K;
    type Inputs = Inputs;
    type Cloud = Engine;
    type Record = Record;

    fn declare(&self) -> Declaration {
        Declaration::new::<K>(Role::Machine)
            .finalizer(FINALIZER)
            .uses::<MachinePool>()
            .uses::<DockerCluster>()
            .uses::<DevCluster>()
            .fetches::<Secret>()
    }

    fn unsupported(&self, object: &K) -> Vec<Unsupported> {
        refuse_in_memory(object.backend().is_none(), "spec")
    }

    async fn inputs(&self, reader: &Reader, object: &K) -> Result<Inputs, Fault> {
        Inputs::read(reader, object).await
    }

    fn record(
        &self,
        object: &K,
        inputs: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        let mut record = Record::of(object, &inputs.cluster, inputs.control_plane);
        if let Some(previous) = previous.filter(|previous| !Self::is_empty(previous)) {
            // What the names were made from can be edited, and the container keeps its own.
            record.cluster.clone_from(&previous.cluster);
            record.container.clone_from(&previous.container);
            record
                .inherited_addresses
                .clone_from(&previous.inherited_addresses);
        }
        Ok(record)
    }

    async fn recover(&self, reader: &Reader, object: &K) -> Result<Record, Fault> {
        let is_worker = reader
            .surviving_owner::<Machine>()?
            .is_some_and(|machine| !machine.is_control_plane());
        match reader.cluster_name()? {
            _ if object.backend().is_none() => Ok(Record::default()),
            Some(cluster) => Ok(Record::of(object, &cluster, !is_worker)),
            // The Go provider adds its finalizer before the object has an owner.
            None if object.provider_id().is_empty() => Ok(Record::default()),
            None => Err(unknown_cluster()),
        }
    }

    async fn credentials(&self, _: &Access<'_>, _: &Record) -> Result<(), Fault> {
        Ok(())
    }

    fn is_empty(record: &Record) -> bool {
        record.container.is_empty()
    }

    fn claims(object: &K) -> Vec<String> {
        let cluster = object
            .backend()
            .and(meta::label(object.meta(), CLUSTER_NAME_LABEL));
        cluster
            .map(|cluster| container_name(object, cluster))
            .into_iter()
            .collect()
    }

    async fn converge(
        &self,
        pass: &Pass,
        engine: &Engine,
        saved: &Saved<Record>,
        object: &mut K,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        provision::converge(pass, engine, &self.workloads, saved, object, inputs).await
    }

    async fn destroy(
        &self,
        _: &Writer,
        engine: &Engine,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        removal::destroy(engine, saved)
            .await
            .map(|()| Progress::Done)
    }
}

impl Record {
    fn of(object: &impl MachineKind, cluster: &str, control_plane: bool) -> Self {
        let addresses = object.status().addresses.iter();
        let internal =
            addresses.filter(|each| control_plane && each.type_ == AddressType::InternalIP);
        Self {
            cluster: cluster.to_owned(),
            container: container_name(object, cluster),
            control_plane,
            inherited_addresses: internal
                .filter_map(|each| each.address.parse().ok())
                .collect(),
        }
    }
}

/// The name that the Go provider would give it.
pub fn container_name(object: &impl MachineKind, cluster: &str) -> String {
    if let Some(name) = object.provider_id().strip_prefix(PROVIDER_ID_PREFIX) {
        return name.to_owned();
    }
    let meta = object.meta();
    let machine =
        owner_name(meta, &Machine::KIND).filter(|_| meta::label(meta, POOL_NAME_LABEL).is_none());
    match machine.unwrap_or(meta::name(meta)) {
        name if name.starts_with(cluster) => name.to_owned(),
        name => format!("{cluster}-{name}"),
    }
}

pub fn unknown_cluster() -> Fault {
    let message = format!(
        "nothing says which cluster's container this is; add the label {CLUSTER_NAME_LABEL}, or annotate \
         the object with capstan.dev/orphan=true to leave the container"
    );
    Fault::rejected("RecordMissing", message)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_record_format_opens_whole() {
        assert!(crate::controllers::opens_whole::<super::Record>(
            include_str!("../../../samples/machine-1.json")
        ));
    }
}
