//! The Go provider's flags and gates.

use capstan_aws_api::Gates;
use capstan_manager::{Config, FeatureGate, Flag};

pub const SERVICE_ENDPOINTS: Flag = Flag::text(
    "service-endpoints",
    "",
    "Addresses that replace AWS's own, as REGION:SERVICE=URL,SERVICE=URL;REGION:...",
);
pub const WAIT_INFRA_PERIOD: Flag = Flag::duration(
    "wait-infra-period",
    "1m",
    "How often to look at something that the cloud is still working on.",
);
pub const TRUSTED_OCM_HOSTS: Flag = Flag::list(
    "trusted-ocm-hosts",
    "Hosts besides Red Hat's from which a ROSARoleConfig's own Secret may have IAM policies taken.",
);
pub const FLAGS: &[Flag] = &[
    SERVICE_ENDPOINTS,
    TRUSTED_OCM_HOSTS,
    WAIT_INFRA_PERIOD,
    Flag::number("awscluster-concurrency", 5, "").unused("unbuilt"),
    Flag::number("awsmachine-concurrency", 10, "").unused("unbuilt"),
    Flag::number("instance-state-concurrency", 5, "").unused("unbuilt"),
    Flag::duration("max-wait-managed-resources", "30m", "").unused("no step waits for the cloud"),
    Flag::list("disable-controllers", "").unused("unbuilt"),
];

pub const ALTERNATIVE_GC: FeatureGate = FeatureGate::off("AlternativeGCStrategy");
pub const AUTO_IDENTITY: FeatureGate = FeatureGate::on("AutoControllerIdentityCreator");
pub const EKS: FeatureGate = FeatureGate::on("EKS");
pub const EKS_ADD_ROLES: FeatureGate = FeatureGate::off("EKSAllowAddRoles");
pub const EKS_FARGATE: FeatureGate = FeatureGate::off("EKSFargate");
pub const EKS_IAM: FeatureGate = FeatureGate::off("EKSEnableIAM");
pub const EVENT_BRIDGE: FeatureGate = FeatureGate::off("EventBridgeInstanceState");
pub const EXTERNAL_GC: FeatureGate = FeatureGate::on("ExternalResourceGC");
pub const IGNITION: FeatureGate = FeatureGate::off("BootstrapFormatIgnition");
pub const MACHINE_POOL: FeatureGate = FeatureGate::on("MachinePool");
pub const POOL_MACHINES: FeatureGate = FeatureGate::off("MachinePoolMachines");
pub const ROSA: FeatureGate = FeatureGate::off("ROSA");
pub const TAG_UNMANAGED: FeatureGate = FeatureGate::on("TagUnmanagedNetworkResources");
pub const GATES: &[FeatureGate] = &[
    ALTERNATIVE_GC,
    AUTO_IDENTITY,
    EKS,
    EKS_ADD_ROLES,
    EKS_FARGATE,
    EKS_IAM,
    EVENT_BRIDGE,
    EXTERNAL_GC,
    IGNITION,
    MACHINE_POOL,
    POOL_MACHINES,
    ROSA,
    TAG_UNMANAGED,
];

pub fn admission_gates(config: &Config) -> Gates {
    let mut gates = Gates::default();
    gates.eks = config.enabled(EKS);
    gates.eks_add_roles = config.enabled(EKS_ADD_ROLES);
    gates.eks_fargate = config.enabled(EKS_FARGATE);
    gates.eks_iam = config.enabled(EKS_IAM);
    gates.ignition = config.enabled(IGNITION);
    gates.machine_pool = config.enabled(MACHINE_POOL);
    gates
}
