//! The Azure provider's kinds, at v1beta1. The AzureASOManaged ones have an identical v1alpha1.

pub mod cluster;
pub mod identity;
pub mod machine;
pub mod pool;

mod admission;
mod deprecated;
mod embedded;
mod gates;
mod managed;
mod shared;
mod templates;

use capstan_api::{Api, CustomResourceDefinition, Defined, Definition, Kind};

pub use admission::{hooks, hooks_with, registrations};
pub use deprecated::DEPRECATED_CURE;
pub use embedded::{Embedded, is_aso_api, is_aso_group, refusals};
pub use gates::Gates;
pub use managed::*;
pub use shared::*;
pub use templates::*;

pub const GROUP: &str = "infrastructure.cluster.x-k8s.io";

const VERSIONS: &[&str] = &["v1beta1"];

pub static API: Api = Api {
    contracts: &[("v1beta1", "v1beta1")],
    definitions: &[
        AzureASOManagedCluster::definition,
        AzureASOManagedClusterTemplate::definition,
        AzureASOManagedControlPlane::definition,
        AzureASOManagedControlPlaneTemplate::definition,
        AzureASOManagedMachinePool::definition,
        AzureASOManagedMachinePoolTemplate::definition,
        identity::AzureClusterIdentity::definition,
        cluster::AzureCluster::definition,
        cluster::AzureClusterTemplate::definition,
        machine::AzureMachine::definition,
        machine::AzureMachineTemplate::definition,
        pool::AzureMachinePool::definition,
        pool::AzureMachinePoolMachine::definition,
    ],
};

pub fn crds() -> Vec<CustomResourceDefinition> {
    API.crds()
}

const fn aso_kind(kind: &'static str, plural: &'static str) -> Kind {
    Kind::namespaced(GROUP, kind, plural, &["v1beta1"])
}

fn published(definition: Definition) -> Definition {
    definition.twin("v1alpha1").uncategorised()
}
