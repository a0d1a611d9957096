mod cluster;
mod machine;
mod pool;
mod template;

use capstan_docker_api::{
    DevCluster, DevMachine, DevMachinePool, DevMachineTemplate, DockerCluster, DockerMachine,
    DockerMachinePool, DockerMachineTemplate,
};
use capstan_reconcile::Controllers;

use cluster::Clusters;
use machine::Machines;
use pool::Pools;
use template::Templates;

/// `machine_pools` is the MachinePool feature gate.
pub fn all(workloads: &capstan_workload::Pool, machine_pools: bool) -> Controllers {
    let controllers = Controllers::default()
        .infrastructure(Clusters::<DockerCluster>::default())
        .infrastructure(Clusters::<DevCluster>::default())
        .infrastructure(Machines::<DockerMachine>::new(workloads))
        .infrastructure(Machines::<DevMachine>::new(workloads))
        .plain(Templates::<DockerMachineTemplate>::default())
        .plain(Templates::<DevMachineTemplate>::default());
    if !machine_pools {
        return controllers;
    }
    controllers
        .plain(Pools::<DockerMachinePool>::default())
        .plain(Pools::<DevMachinePool>::default())
}

/// Whether a stored record opens, and is written back as it was.
#[cfg(test)]
fn opens_whole<T: serde::Serialize + serde::de::DeserializeOwned>(sample: &str) -> bool {
    let stored: serde_json::Value = serde_json::from_str(sample).unwrap();
    serde_json::json!(serde_json::from_str::<T>(sample).unwrap()) == stored
}
