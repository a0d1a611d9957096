//! The Azure provider's AzureASOManaged kinds, at v1beta1 and the identical v1alpha1.

mod admission;
mod embedded;
mod managed;
mod templates;

use capstan_api::{Api, CustomResourceDefinition, Defined, Definition, Kind};

pub use admission::{hooks, registrations};
pub use embedded::{Embedded, is_aso_api, is_aso_group, refusals};
pub use managed::*;
pub use templates::*;

pub const GROUP: &str = "infrastructure.cluster.x-k8s.io";

pub static API: Api = Api {
    contracts: &[("v1beta1", "v1beta1")],
    definitions: &[
        AzureASOManagedCluster::definition,
        AzureASOManagedClusterTemplate::definition,
        AzureASOManagedControlPlane::definition,
        AzureASOManagedControlPlaneTemplate::definition,
        AzureASOManagedMachinePool::definition,
        AzureASOManagedMachinePoolTemplate::definition,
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
