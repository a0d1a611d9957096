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
const DISABLE_CONTROLLERS: Flag = Flag::list(
    "disable-controllers",
    "Sets of controllers not to run. The only set is unmanaged: AWSCluster, AWSMachine and AWSMachineTemplate.",
);
pub const FLAGS: &[Flag] = &[
    DISABLE_CONTROLLERS,
    SERVICE_ENDPOINTS,
    TRUSTED_OCM_HOSTS,
    WAIT_INFRA_PERIOD,
    Flag::duration("max-wait-managed-resources", "30m", "").unused("no step waits for the cloud"),
];

pub const MACHINE_CONCURRENCY: Flag = Flag::number(
    "awsmachine-concurrency",
    10,
    "AWSMachines reconciled at once, for each identity and region.",
);
pub const POOL_CONCURRENCY: Flag = Flag::number(
    "instance-state-concurrency",
    5,
    "EC2 and EKS pools, and event queues, reconciled at once, for each kind, identity and region.",
);
pub const POOL_CONTROLLERS: &[&str] = &[
    "awsinstancestate",
    "awsmachinepool",
    "awsmanagedmachinepool",
    "eks-instance-state",
];
pub const CLUSTER_CONCURRENCY: Flag = Flag::number(
    "awscluster-concurrency",
    5,
    "Objects of each other kind reconciled at once, for each identity and region.",
);
pub const CLUSTER_CONTROLLERS: &[&str] = &[
    "awscluster",
    "awsfargateprofile",
    "awsmachinetemplate",
    "awsmanagedcluster",
    "awsmanagedcontrolplane",
    "eks-kubeconfig",
    "eksconfig",
    "nodeadmconfig",
    "rosacluster",
    "rosacontrolplane",
    "rosamachinepool",
    "rosanetwork",
    "rosaroleconfig",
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

/// Whether the controllers of self-managed clusters run.
pub fn runs_unmanaged(config: &Config) -> Result<bool, String> {
    let disabled = config.list(DISABLE_CONTROLLERS);
    match disabled
        .iter()
        .find(|it| !it.eq_ignore_ascii_case("unmanaged"))
    {
        Some(other) => Err(format!(
            "--disable-controllers: {other:?} is not a set of controllers; the only one is unmanaged"
        )),
        None => Ok(disabled.is_empty()),
    }
}
