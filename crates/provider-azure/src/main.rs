//! capz-manager: AKS clusters, through Azure Service Operator (ASO).

mod adoption;
mod aso;
mod cluster;
mod control_plane;
mod entra;
mod migration;
mod pool;
mod resources;

use capstan_api::Kind;
use capstan_manager::{Config, FeatureGate, Flag, Manager};
use capstan_reconcile::Controllers;

const PACED: &str = "the shared back-off paces retries";
const NO_ARM: &str = "this manager does not call Azure Resource Manager";
const ASO_ONLY: &str = "only the AzureASOManaged kinds are reconciled";
const FLAGS: &[Flag] = &[
    Flag::duration("debouncing-timer", "10s", "").unused(PACED),
    Flag::duration("reconciler-requeue", "15s", "").unused(PACED),
    Flag::duration("reconcile-timeout", "90m", "").unused(NO_ARM),
    Flag::duration("service-reconcile-timeout", "12s", "").unused(NO_ARM),
    Flag::duration("api-call-timeout", "2s", "").unused(NO_ARM),
    Flag::text("bootstrap-config-gvk", "", "").unused(ASO_ONLY),
    Flag::list("disable-controllers-or-webhooks", "").unused(ASO_ONLY),
];

const ASO_API: FeatureGate = FeatureGate::on("ASOAPI");
const MACHINE_POOL: FeatureGate = FeatureGate::on("MachinePool");
const GATES: &[FeatureGate] = &[
    ASO_API,
    MACHINE_POOL,
    FeatureGate::locked("AKS"),
    FeatureGate::off("AKSResourceHealth").unused(ASO_ONLY),
    FeatureGate::off("APIServerILB").unused(ASO_ONLY),
    FeatureGate::off("EdgeZone").unused(ASO_ONLY),
    FeatureGate::off("SkipMachinePoolModelReconciliation").unused(ASO_ONLY),
];

const UNSUPPORTED: &[Kind] = &[
    unsupported("AzureCluster", "azureclusters"),
    unsupported("AzureMachine", "azuremachines"),
    unsupported("AzureMachinePool", "azuremachinepools"),
    unsupported("AzureManagedCluster", "azuremanagedclusters"),
    unsupported("AzureManagedControlPlane", "azuremanagedcontrolplanes"),
    unsupported("AzureManagedMachinePool", "azuremanagedmachinepools"),
];

const fn unsupported(kind: &'static str, plural: &'static str) -> Kind {
    Kind::namespaced(capstan_azure_api::GROUP, kind, plural, &["v1beta1"])
}

fn main() -> std::process::ExitCode {
    Manager::new("capz", "azure", &capstan_azure_api::API)
        .lease("controller-leader-election-capz")
        .flags(FLAGS)
        .feature_gates(GATES)
        .concurrency(&[
            ("azurecluster", 10),
            ("azuremachine", 10),
            ("azuremachinepool", 10),
            ("azuremachinepoolmachine", 10),
        ])
        .webhooks(capstan_azure_api::registrations(), |config| {
            capstan_azure_api::hooks(config.enabled(ASO_API))
        })
        .controllers(|config| Ok(controllers(config)))
        .unsupported_kinds(
            UNSUPPORTED,
            "keep the Go provider for these, or move an AKS cluster to the AzureASOManaged kinds",
        )
        .subcommand(
            "migrate-aso-crds",
            "Clears the way for the CRDs of a newer Azure Service Operator.",
            |_, client| migration::run(client),
        )
        .run()
}

fn controllers(config: &Config) -> Controllers {
    if !config.enabled(ASO_API) {
        return Controllers::default();
    }
    let controllers = Controllers::default()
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
