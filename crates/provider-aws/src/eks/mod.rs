//! EKS control planes.

pub mod kubeconfig;
pub mod roles;
pub mod secrets;
pub mod tags;

mod control_plane;
mod managed_cluster;
mod workload;

use std::sync::Arc;

use capstan_api::Watched;
use capstan_aws_api::eks::AwsManagedControlPlane;
use capstan_contract::Cluster;
use capstan_manager::Config;
use capstan_reconcile::{Controllers, Fault, Reader};

use crate::meta;
use crate::options::EKS;
pub use control_plane::ControlPlanes;

pub fn register(config: &Config, controllers: Controllers) -> Controllers {
    match config.enabled(EKS) {
        true => controllers
            .infrastructure(ControlPlanes::new(config))
            .plain(kubeconfig::Kubeconfigs)
            .plain(managed_cluster::ManagedClusters),
        false => controllers,
    }
}

/// The Cluster's control plane, or a wait for it.
pub fn control_plane_of(
    reader: &Reader,
    cluster: &Cluster,
) -> Result<Arc<AwsManagedControlPlane>, Fault> {
    let reference = cluster.control_plane.as_ref();
    match reference.filter(|it| it.is(&AwsManagedControlPlane::KIND)) {
        Some(reference) => reader.require(&reference.name),
        None => Err(Fault::waiting(
            "WaitingForControlPlane",
            format!(
                "Cluster {} must name an AWSManagedControlPlane in its controlPlaneRef",
                meta::name(&cluster.metadata)
            ),
        )),
    }
}
