//! The Cluster API infrastructure provider for Docker.

mod balancer;
mod controllers;
mod engine;
mod kinds;
mod marks;
mod node;

use capstan_manager::{FeatureGate, Manager};

const MACHINE_POOL: FeatureGate = FeatureGate::on("MachinePool");
const CLUSTER_TOPOLOGY: FeatureGate = FeatureGate::off("ClusterTopology");
/// The Go provider takes all of core's gates.
const CORE_ONLY: &str = "only Cluster API's own controllers read it";
const GATES: &[FeatureGate] = &[
    MACHINE_POOL,
    CLUSTER_TOPOLOGY,
    FeatureGate::off("InPlaceUpdates").unused(CORE_ONLY),
    FeatureGate::off("KubeadmBootstrapFormatIgnition").unused(CORE_ONLY),
    FeatureGate::on("MachineSetPreflightChecks").unused(CORE_ONLY),
    FeatureGate::off("MachineTaintPropagation").unused(CORE_ONLY),
    FeatureGate::on("MachineWaitForVolumeDetachConsiderVolumeAttachments").unused(CORE_ONLY),
    FeatureGate::off("RuntimeSDK").unused(CORE_ONLY),
];

#[global_allocator]
static ALLOCATOR: capstan_manager::Allocator = capstan_manager::Allocator;

fn main() -> std::process::ExitCode {
    Manager::new("capd", "docker", &capstan_docker_api::API)
        .lease("controller-leader-election-capd")
        .feature_gates(GATES)
        .concurrency(&[
            ("devcluster", 50),
            ("devmachine", 50),
            ("devmachinepool", 100),
            ("devmachinetemplate", 50),
            ("dockercluster", 50),
            ("dockermachine", 100),
            ("dockermachinepool", 50),
            ("dockermachinetemplate", 50),
        ])
        .webhooks(capstan_docker_api::registrations(), |config| {
            capstan_docker_api::hooks(config.enabled(CLUSTER_TOPOLOGY))
        })
        .controllers(|config| {
            let workloads =
                capstan_workload::Pool::new(config.workload_qps(), config.workload_burst().into());
            Ok(controllers::all(&workloads, config.enabled(MACHINE_POOL)))
        })
        .migrates_crds()
        .run()
}
