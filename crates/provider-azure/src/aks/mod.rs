//! AKS clusters, through Azure Service Operator (ASO).

mod adoption;
mod cluster;
mod control_plane;
mod pool;
mod resources;

use capstan_manager::Config;
use capstan_reconcile::Controllers;

use crate::options::{ASO_API, MACHINE_POOL};

pub fn register(config: &Config, controllers: Controllers) -> Controllers {
    if !config.enabled(ASO_API) {
        return controllers;
    }
    let controllers = controllers
        .plain(cluster::Clusters)
        .plain(control_plane::ControlPlanes)
        .plain(adoption::ClusterAdoption);
    if !config.enabled(MACHINE_POOL) {
        return controllers;
    }
    let workloads =
        capstan_workload::Pool::new(config.workload_qps(), config.workload_burst().into());
    controllers
        .plain(pool::Pools { workloads })
        .plain(adoption::PoolAdoption)
}
