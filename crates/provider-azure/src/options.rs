//! The Go provider's flags, gates and deprecated kinds.

use std::time::Duration;

use capstan_api::Kind;
use capstan_azure_api::Gates;
use capstan_manager::{Config, FeatureGate, Flag};

const PACED: &str = "the shared back-off paces retries";
const DEADLINES: &str = "each call has a fixed deadline, and no step waits for an operation";
const REQUEUE: Flag = Flag::duration(
    "reconciler-requeue",
    "15s",
    "How often to look at machines and pools that Azure is still working on.",
);
const DISABLED: Flag = Flag::list(
    "disable-controllers-or-webhooks",
    "Secrets to leave to you: DisableASOSecretController, DisableAzureJSONMachineController.",
);
pub const NO_ASO_SECRET: &str = "DisableASOSecretController";
pub const NO_MACHINE_JSON: &str = "DisableAzureJSONMachineController";
pub const FLAGS: &[Flag] = &[
    Flag::duration("debouncing-timer", "10s", "").unused(PACED),
    REQUEUE,
    Flag::duration("reconcile-timeout", "90m", "").unused(DEADLINES),
    Flag::duration("service-reconcile-timeout", "12s", "").unused(DEADLINES),
    Flag::duration("api-call-timeout", "2s", "").unused(DEADLINES),
    Flag::text("bootstrap-config-gvk", "", "")
        .unused("bootstrap Secrets are watched, whichever kind of config made them"),
    DISABLED,
];

pub const ASO_API: FeatureGate = FeatureGate::on("ASOAPI");
pub const MACHINE_POOL: FeatureGate = FeatureGate::on("MachinePool");
pub const API_SERVER_ILB: FeatureGate = FeatureGate::off("APIServerILB");
pub const EDGE_ZONE: FeatureGate = FeatureGate::off("EdgeZone");
pub const SKIP_MODEL: FeatureGate = FeatureGate::off("SkipMachinePoolModelReconciliation");
pub const GATES: &[FeatureGate] = &[
    ASO_API,
    MACHINE_POOL,
    FeatureGate::locked("AKS"),
    FeatureGate::off("AKSResourceHealth").unused("it is for the deprecated AzureManaged kinds"),
    API_SERVER_ILB,
    EDGE_ZONE,
    SKIP_MODEL,
];

pub const UNSUPPORTED: &[Kind] = &[
    unsupported("AzureManagedCluster", "azuremanagedclusters"),
    unsupported("AzureManagedControlPlane", "azuremanagedcontrolplanes"),
    unsupported("AzureManagedMachinePool", "azuremanagedmachinepools"),
];

const fn unsupported(kind: &'static str, plural: &'static str) -> Kind {
    Kind::namespaced(capstan_azure_api::GROUP, kind, plural, &["v1beta1"])
}

pub fn poll(config: &Config) -> Duration {
    config.duration(REQUEUE)
}

pub fn is_disabled(config: &Config, component: &str) -> bool {
    config.list(DISABLED).iter().any(|it| it == component)
}

pub fn check(config: &Config) -> Result<(), String> {
    let known = [NO_ASO_SECRET, NO_MACHINE_JSON];
    match (config.list(DISABLED).iter()).find(|it| !known.contains(&it.as_str())) {
        Some(unknown) => Err(format!(
            "--disable-controllers-or-webhooks: {unknown:?} is unknown; use {}",
            known.join(" or ")
        )),
        None => Ok(()),
    }
}

pub fn admission_gates(config: &Config) -> Gates {
    let mut gates = Gates::default();
    gates.api_server_ilb = config.enabled(API_SERVER_ILB);
    gates.aso_api = config.enabled(ASO_API);
    gates.edge_zone = config.enabled(EDGE_ZONE);
    gates.machine_pool = config.enabled(MACHINE_POOL);
    gates
}
