//! The AWS provider's kinds. They are served at v1beta2 and meet contract v1beta1.

pub mod bootstrap;
pub mod cluster;
pub mod eks;
pub mod machine;
pub mod pool;

mod admission;
mod common;
mod gates;
mod identity;
mod rosa;

use capstan_api::{Api, CustomResourceDefinition, Defined};

pub use admission::{hooks, hooks_with, registrations};
pub use capstan_api::types::V1Beta1Condition;
pub use common::*;
pub use gates::Gates;
pub use identity::*;
pub use rosa::*;

pub const GROUP: &str = "infrastructure.cluster.x-k8s.io";
pub const CONTROL_PLANE_GROUP: &str = "controlplane.cluster.x-k8s.io";
pub const BOOTSTRAP_GROUP: &str = "bootstrap.cluster.x-k8s.io";

const VERSIONS: &[&str] = &["v1beta2"];

pub static API: Api = Api {
    contracts: &[
        ("v1alpha3", "v1alpha3"),
        ("v1alpha4", "v1alpha4"),
        ("v1beta1", "v1beta1_v1beta2"),
    ],
    definitions: &[
        AwsClusterControllerIdentity::definition,
        AwsClusterRoleIdentity::definition,
        AwsClusterStaticIdentity::definition,
        RosaCluster::definition,
        RosaControlPlane::definition,
        RosaMachinePool::definition,
        RosaNetwork::definition,
        RosaRoleConfig::definition,
        cluster::AwsCluster::definition,
        cluster::AwsClusterTemplate::definition,
        machine::AwsMachine::definition,
        machine::AwsMachineTemplate::definition,
        pool::AwsMachinePool::definition,
        pool::AwsManagedMachinePool::definition,
        pool::AwsFargateProfile::definition,
        eks::AwsManagedControlPlane::definition,
        eks::AwsManagedControlPlaneTemplate::definition,
        eks::AwsManagedCluster::definition,
        eks::AwsManagedClusterTemplate::definition,
        bootstrap::EksConfig::definition,
        bootstrap::EksConfigTemplate::definition,
        bootstrap::NodeadmConfig::definition,
        bootstrap::NodeadmConfigTemplate::definition,
    ],
};

pub fn crds() -> Vec<CustomResourceDefinition> {
    API.crds()
}
