//! The vSphere provider's eight kinds, at v1beta2 and v1beta1.

mod admission;
mod clone;
mod cluster;
mod machine;
mod naming;
mod network;
mod versions;
mod zone;

use capstan_api::{Api, CustomResourceDefinition, Defined};

pub use admission::{hooks, registrations};
pub use capstan_api::types::*;
pub use clone::*;
pub use cluster::*;
pub use machine::*;
pub use naming::{Naming, vm_name};
pub use network::*;
pub use zone::*;

pub const GROUP: &str = "infrastructure.cluster.x-k8s.io";
const VERSIONS: &[&str] = &["v1beta2", "v1beta1"];

pub static API: Api = Api {
    contracts: &[("v1beta1", "v1beta1"), ("v1beta2", "v1beta2")],
    definitions: &[
        VSphereClusterIdentity::definition,
        VSphereCluster::definition,
        VSphereClusterTemplate::definition,
        VSphereDeploymentZone::definition,
        VSphereFailureDomain::definition,
        VSphereMachine::definition,
        VSphereMachineTemplate::definition,
        VSphereVM::definition,
    ],
};

pub fn crds() -> Vec<CustomResourceDefinition> {
    API.crds()
}
