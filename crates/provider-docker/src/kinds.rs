//! One view of each Docker kind and its Dev twin, so that a single controller serves both.

use std::collections::BTreeMap;

use capstan_api::{Kind, Stored, Watched};
use capstan_docker_api::{
    ApiEndpoint, ClusterStatus, DevCluster, DevMachine, DevMachinePool, DevMachineTemplate,
    DockerCluster, DockerClusterBackend, DockerMachine, DockerMachineBackend, DockerMachinePool,
    DockerMachineTemplate, DockerPoolBackend, DockerPoolInstance, IN_MEMORY_UNSUPPORTED,
    MachineStatus, PoolInstance, PoolStatus, Quantity,
};
use capstan_reconcile::Unsupported;
use serde_json::{Value, json};

pub trait ClusterKind: Stored {
    /// `None` for the in-memory backend.
    fn backend(&self) -> Option<DockerClusterBackend>;
    fn endpoint(&self) -> &ApiEndpoint;
    fn outputs(&mut self) -> (&mut ApiEndpoint, &mut ClusterStatus);
}

pub trait MachineKind: Stored {
    /// The kind of pool that has such members, and the label that names it on a container.
    const POOL: (Kind, &'static str);

    /// `None` for the in-memory backend.
    fn backend(&self) -> Option<DockerMachineBackend>;
    fn provider_id(&self) -> &str;
    fn status(&self) -> &MachineStatus;
    fn outputs(&mut self) -> (&mut String, &mut MachineStatus);
    fn note_balanced(&mut self) {}
    fn spec_for(backend: &DockerPoolBackend) -> Value;
}

pub trait PoolKind: Stored {
    type Member: MachineKind;
    /// Starts the pool's own provider id.
    const SCHEME: &'static str;

    fn backend(&self) -> DockerPoolBackend;
    /// The provider id, the members' ids and the status.
    fn outputs(&mut self) -> (&mut String, &mut Vec<String>, &mut PoolStatus);
    fn set_instances(&mut self, instances: Vec<DockerPoolInstance>);
}

pub trait TemplateKind: Stored {
    fn is_in_memory(&self) -> bool;
    fn capacity(&mut self) -> &mut BTreeMap<String, Quantity>;
}

pub fn refuse_in_memory(is_in_memory: bool, spec: &str) -> Vec<Unsupported> {
    let refusal = || Unsupported::new(format!("{spec}.backend.inMemory"), IN_MEMORY_UNSUPPORTED);
    is_in_memory.then(refusal).into_iter().collect()
}

impl ClusterKind for DockerCluster {
    fn backend(&self) -> Option<DockerClusterBackend> {
        Some(self.spec.docker.clone())
    }

    fn endpoint(&self) -> &ApiEndpoint {
        &self.spec.control_plane_endpoint
    }

    fn outputs(&mut self) -> (&mut ApiEndpoint, &mut ClusterStatus) {
        (&mut self.spec.control_plane_endpoint, &mut self.status)
    }
}

impl ClusterKind for DevCluster {
    fn backend(&self) -> Option<DockerClusterBackend> {
        let backend = &self.spec.backend;
        backend
            .in_memory
            .is_none()
            .then(|| backend.docker.clone().unwrap_or_default())
    }

    fn endpoint(&self) -> &ApiEndpoint {
        &self.spec.control_plane_endpoint
    }

    fn outputs(&mut self) -> (&mut ApiEndpoint, &mut ClusterStatus) {
        (&mut self.spec.control_plane_endpoint, &mut self.status)
    }
}

impl MachineKind for DockerMachine {
    const POOL: (Kind, &'static str) = (
        DockerMachinePool::KIND,
        "docker.cluster.x-k8s.io/machine-pool",
    );

    fn backend(&self) -> Option<DockerMachineBackend> {
        Some(self.spec.docker.clone())
    }

    fn provider_id(&self) -> &str {
        &self.spec.provider_id
    }

    fn status(&self) -> &MachineStatus {
        &self.status.machine
    }

    fn outputs(&mut self) -> (&mut String, &mut MachineStatus) {
        (&mut self.spec.provider_id, &mut self.status.machine)
    }

    fn note_balanced(&mut self) {
        self.status.load_balancer_configured = true;
    }

    fn spec_for(backend: &DockerPoolBackend) -> Value {
        json!(backend)
    }
}

impl MachineKind for DevMachine {
    const POOL: (Kind, &'static str) = (DevMachinePool::KIND, "dev.cluster.x-k8s.io/machine-pool");

    fn backend(&self) -> Option<DockerMachineBackend> {
        let backend = &self.spec.backend;
        backend
            .in_memory
            .is_none()
            .then(|| backend.docker.clone().unwrap_or_default())
    }

    fn provider_id(&self) -> &str {
        &self.spec.provider_id
    }

    fn status(&self) -> &MachineStatus {
        &self.status
    }

    fn outputs(&mut self) -> (&mut String, &mut MachineStatus) {
        (&mut self.spec.provider_id, &mut self.status)
    }

    fn spec_for(backend: &DockerPoolBackend) -> Value {
        json!({"backend": {"docker": backend}})
    }
}

impl PoolKind for DockerMachinePool {
    type Member = DockerMachine;
    const SCHEME: &'static str = "docker";

    fn backend(&self) -> DockerPoolBackend {
        self.spec.template.clone()
    }

    fn outputs(&mut self) -> (&mut String, &mut Vec<String>, &mut PoolStatus) {
        let spec = &mut self.spec;
        (
            &mut spec.provider_id,
            &mut spec.provider_id_list,
            &mut self.status.pool,
        )
    }

    fn set_instances(&mut self, instances: Vec<DockerPoolInstance>) {
        self.status.instances = instances;
    }
}

impl PoolKind for DevMachinePool {
    type Member = DevMachine;
    const SCHEME: &'static str = "dev";

    fn backend(&self) -> DockerPoolBackend {
        self.spec.backend.docker.clone().unwrap_or_default()
    }

    fn outputs(&mut self) -> (&mut String, &mut Vec<String>, &mut PoolStatus) {
        let spec = &mut self.spec;
        (
            &mut spec.provider_id,
            &mut spec.provider_id_list,
            &mut self.status.pool,
        )
    }

    fn set_instances(&mut self, instances: Vec<DockerPoolInstance>) {
        let plain = |each: DockerPoolInstance| -> PoolInstance { each.instance };
        self.status.instances = instances.into_iter().map(plain).collect();
    }
}

impl TemplateKind for DockerMachineTemplate {
    fn is_in_memory(&self) -> bool {
        false
    }

    fn capacity(&mut self) -> &mut BTreeMap<String, Quantity> {
        &mut self.status.capacity
    }
}

impl TemplateKind for DevMachineTemplate {
    fn is_in_memory(&self) -> bool {
        self.spec.template.spec.backend.in_memory.is_some()
    }

    fn capacity(&mut self) -> &mut BTreeMap<String, Quantity> {
        &mut self.status.capacity
    }
}
