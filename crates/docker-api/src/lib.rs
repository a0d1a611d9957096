//! The Docker provider's twelve kinds, at v1beta2 and v1beta1.
//!
//! A Dev kind holds under `backend.docker` what its Docker twin holds inline, in the same type.

mod admission;
mod cluster;
mod machine;
mod pool;
mod versions;

use capstan_api::{Api, CustomResourceDefinition, Defined, Kind};

pub use admission::{IN_MEMORY_UNSUPPORTED, hooks, registrations};
pub use capstan_api::types::*;
pub use cluster::*;
pub use machine::*;
pub use pool::*;

pub const GROUP: &str = "infrastructure.cluster.x-k8s.io";

pub static API: Api = Api {
    contracts: &[("v1beta1", "v1beta1"), ("v1beta2", "v1beta2")],
    definitions: &[
        DevCluster::definition,
        DevClusterTemplate::definition,
        DevMachinePool::definition,
        DevMachinePoolTemplate::definition,
        DevMachine::definition,
        DevMachineTemplate::definition,
        DockerCluster::definition,
        DockerClusterTemplate::definition,
        DockerMachinePool::definition,
        DockerMachinePoolTemplate::definition,
        DockerMachine::definition,
        DockerMachineTemplate::definition,
    ],
};

pub fn crds() -> Vec<CustomResourceDefinition> {
    API.crds()
}

const fn at_both_versions(kind: &'static str, plural: &'static str) -> Kind {
    Kind::namespaced(GROUP, kind, plural, &["v1beta2", "v1beta1"])
}
