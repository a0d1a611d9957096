//! Cluster API infrastructure provider for vSphere.

mod cluster;
mod connection;
mod credentials_file;
mod identity;
mod machine;
mod objects;
mod template;
mod vm;
mod zone;

use std::process::ExitCode;

use capstan_api::Kind;
use capstan_manager::{Config, FeatureGate, Flag, Manager};
use capstan_reconcile::Controllers;

use connection::Keyring;

const NO_SUPERVISOR: &str = "supervisor mode is not implemented";

const CREDENTIALS_FILE: Flag = Flag::text(
    "credentials-file",
    "/etc/capv/credentials.yaml",
    "YAML with the username and password for clusters that have no identityRef.",
);
const FLAGS: &[Flag] = &[
    CREDENTIALS_FILE,
    Flag::text("network-provider", "", "").unused(NO_SUPERVISOR),
    Flag::text("vm-operator-api-version", "v1alpha5", "").unused(NO_SUPERVISOR),
];

const ANTI_AFFINITY: FeatureGate = FeatureGate::off("NodeAntiAffinity");
const GATES: &[FeatureGate] = &[
    ANTI_AFFINITY,
    FeatureGate::off("MultiNetworks").unused(NO_SUPERVISOR),
    FeatureGate::off("NamespaceScopedZones").unused(NO_SUPERVISOR),
    FeatureGate::off("NodeAutoPlacement").unused(NO_SUPERVISOR),
];

const CONCURRENCY: &[(&str, u32)] = &[
    ("vspherecluster", 10),
    ("vspheremachine", 10),
    ("vspheremachinetemplate", 10),
    ("vspherevm", 10),
    ("vsphereclusteridentity", 10),
    ("vspheredeploymentzone", 10),
    ("providerserviceaccount", 10),
    ("servicediscovery", 10),
    ("virtualmachinegroup", 10),
];

const SUPERVISOR: &[Kind] = &[Kind::namespaced(
    "vmware.infrastructure.cluster.x-k8s.io",
    "VSphereCluster",
    "vsphereclusters",
    &["v1beta2", "v1beta1"],
)];

fn controllers(config: &Config) -> Controllers {
    let keyring = Keyring::new(config.text(CREDENTIALS_FILE));
    let anti_affinity = config.enabled(ANTI_AFFINITY);
    let workloads =
        capstan_workload::Pool::new(config.workload_qps(), config.workload_burst().into());
    Controllers::default()
        .infrastructure(cluster::Clusters::new(keyring.clone(), anti_affinity))
        .infrastructure(vm::Vms::new(keyring.clone(), anti_affinity))
        .plain(machine::Machines::new(workloads))
        .plain(zone::Zones::new(keyring))
        .plain(identity::Identities)
        .plain(template::Templates)
}

#[global_allocator]
static ALLOCATOR: capstan_manager::Allocator = capstan_manager::Allocator;

fn main() -> ExitCode {
    Manager::new("capv", "vsphere", &capstan_vsphere_api::API)
        .lease("capv-controller-manager-runtime")
        .role_apart()
        .flag_default("leader-elect", "true")
        .flags(FLAGS)
        .feature_gates(GATES)
        .concurrency(CONCURRENCY)
        .webhooks(capstan_vsphere_api::registrations(), |_| {
            capstan_vsphere_api::hooks()
        })
        .controllers(|config| Ok(controllers(config)))
        .unsupported_kinds(
            SUPERVISOR,
            "supervisor mode is not implemented; keep the Go provider for those clusters",
        )
        .migrates_crds()
        .run()
}
