//! The Go provider's flags, gates and kinds. Those for EC2 and EKS clusters are accepted, so that
//! its manifests start this manager, and are reported as having no effect.

use capstan_api::Kind;
use capstan_aws_api::{CONTROL_PLANE_GROUP, GROUP};
use capstan_manager::{FeatureGate, Flag};

const UNBUILT: &str = "this manager runs only ROSA clusters, not EC2 or EKS ones";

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
    Flag::number("awscluster-concurrency", 5, "").unused(UNBUILT),
    Flag::number("awsmachine-concurrency", 10, "").unused(UNBUILT),
    Flag::number("instance-state-concurrency", 5, "").unused(UNBUILT),
    Flag::duration("max-wait-managed-resources", "30m", "").unused("no step waits for the cloud"),
    Flag::list("disable-controllers", "").unused(UNBUILT),
];

pub const AUTO_IDENTITY: FeatureGate = FeatureGate::on("AutoControllerIdentityCreator");
pub const ROSA: FeatureGate = FeatureGate::off("ROSA");
pub const GATES: &[FeatureGate] = &[
    AUTO_IDENTITY,
    ROSA,
    FeatureGate::off("AlternativeGCStrategy").unused(UNBUILT),
    FeatureGate::off("BootstrapFormatIgnition").unused(UNBUILT),
    FeatureGate::on("EKS").unused(UNBUILT),
    FeatureGate::off("EKSAllowAddRoles").unused(UNBUILT),
    FeatureGate::off("EKSEnableIAM").unused(UNBUILT),
    FeatureGate::off("EKSFargate").unused(UNBUILT),
    FeatureGate::off("EventBridgeInstanceState").unused(UNBUILT),
    FeatureGate::on("ExternalResourceGC").unused(UNBUILT),
    FeatureGate::on("MachinePool").unused("ROSA's pools need only the gate ROSA"),
    FeatureGate::off("MachinePoolMachines").unused(UNBUILT),
    FeatureGate::on("TagUnmanagedNetworkResources").unused(UNBUILT),
];

pub const UNBUILT_CURE: &str = "keep the Go provider for EC2 and EKS clusters";
pub const UNBUILT_KINDS: &[Kind] = &[
    kind(GROUP, "AWSCluster", "awsclusters"),
    kind(GROUP, "AWSFargateProfile", "awsfargateprofiles"),
    kind(GROUP, "AWSMachine", "awsmachines"),
    kind(GROUP, "AWSMachinePool", "awsmachinepools"),
    kind(GROUP, "AWSManagedCluster", "awsmanagedclusters"),
    kind(GROUP, "AWSManagedMachinePool", "awsmanagedmachinepools"),
    kind(
        CONTROL_PLANE_GROUP,
        "AWSManagedControlPlane",
        "awsmanagedcontrolplanes",
    ),
    kind(BOOTSTRAP_GROUP, "EKSConfig", "eksconfigs"),
    kind(BOOTSTRAP_GROUP, "NodeadmConfig", "nodeadmconfigs"),
];
const BOOTSTRAP_GROUP: &str = "bootstrap.cluster.x-k8s.io";

const fn kind(group: &'static str, kind: &'static str, plural: &'static str) -> Kind {
    Kind::namespaced(group, kind, plural, &["v1beta2"])
}
