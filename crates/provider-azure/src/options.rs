//! The Go provider's flags, gates and deprecated kinds.

use capstan_api::Kind;
use capstan_azure_api::Gates;
use capstan_manager::{Config, FeatureGate, Flag};

const PACED: &str = "the shared back-off paces retries";
const NO_ARM: &str = "this manager does not call Azure Resource Manager";
const ASO_ONLY: &str = "only the AzureASOManaged kinds are reconciled";
pub const FLAGS: &[Flag] = &[
    Flag::duration("debouncing-timer", "10s", "").unused(PACED),
    Flag::duration("reconciler-requeue", "15s", "").unused(PACED),
    Flag::duration("reconcile-timeout", "90m", "").unused(NO_ARM),
    Flag::duration("service-reconcile-timeout", "12s", "").unused(NO_ARM),
    Flag::duration("api-call-timeout", "2s", "").unused(NO_ARM),
    Flag::text("bootstrap-config-gvk", "", "").unused(ASO_ONLY),
    Flag::list("disable-controllers-or-webhooks", "").unused(ASO_ONLY),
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
    FeatureGate::off("AKSResourceHealth").unused(ASO_ONLY),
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

pub fn admission_gates(config: &Config) -> Gates {
    let mut gates = Gates::default();
    gates.api_server_ilb = config.enabled(API_SERVER_ILB);
    gates.aso_api = config.enabled(ASO_API);
    gates.edge_zone = config.enabled(EDGE_ZONE);
    gates.machine_pool = config.enabled(MACHINE_POOL);
    gates
}
