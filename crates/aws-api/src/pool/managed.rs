use std::collections::BTreeMap;

use capstan_api::{Column, Definition, Kind, kind, object};

use super::{LaunchTemplate, LifecycleHook, SUBNET_TYPES};
use crate::{GROUP, Tags, V1Beta1Condition, VERSIONS};

pub(super) const DEFAULT_AMI_TYPE: &str = "AL2_x86_64";
const AMI_TYPES: [&str; 19] = [
    DEFAULT_AMI_TYPE,
    "AL2_x86_64_GPU",
    "AL2_ARM_64",
    "CUSTOM",
    "BOTTLEROCKET_ARM_64",
    "BOTTLEROCKET_x86_64",
    "BOTTLEROCKET_ARM_64_FIPS",
    "BOTTLEROCKET_x86_64_FIPS",
    "BOTTLEROCKET_ARM_64_NVIDIA",
    "BOTTLEROCKET_x86_64_NVIDIA",
    "WINDOWS_CORE_2019_x86_64",
    "WINDOWS_FULL_2019_x86_64",
    "WINDOWS_CORE_2022_x86_64",
    "WINDOWS_FULL_2022_x86_64",
    "AL2023_x86_64_STANDARD",
    "AL2023_ARM_64_STANDARD",
    "AL2023_x86_64_NEURON",
    "AL2023_x86_64_NVIDIA",
    "AL2023_ARM_64_NVIDIA",
];

kind! {
    /// A managed node group of an EKS cluster.
    pub struct AwsManagedMachinePool { spec: ManagedPoolSpec, status: ManagedPoolStatus }
    kind: Kind::namespaced(GROUP, "AWSManagedMachinePool", "awsmanagedmachinepools", VERSIONS),
    define: define,
}

fn define(definition: Definition) -> Definition {
    let replicas = Column::new("Replicas", ".status.replicas").integer();
    definition
        .short_name("awsmmp")
        .unserved("v1beta1")
        .hub(|it| it.columns = vec![Column::READY, replicas])
}

object! {
    pub struct ManagedPoolSpec {
        /// The node group's name. Defaults to one made of the namespace and this object's name.
        pub eks_nodegroup_name: String,
        /// The zones to launch in, if no subnets are given.
        pub availability_zones: Vec<String>,
        /// Which of the cluster's subnets in those zones are used. Defaults to all.
        #[schemars(extend("enum" = SUBNET_TYPES))]
        pub availability_zone_subnet_type: String,
        /// The subnets to launch in. Without subnets or zones, the cluster's private ones.
        #[serde(rename = "subnetIDs")]
        pub subnet_ids: Vec<String>,
        /// Tags besides the control plane's.
        pub additional_tags: Tags,
        /// ARNs of further policies for a role that the provider makes. Needs EKSAllowAddRoles.
        pub role_additional_policies: Vec<String>,
        /// The nodes' IAM role. Under EKSEnableIAM it is made if it is missing.
        pub role_name: String,
        /// The path of a role that the provider makes.
        pub role_path: String,
        /// The ARN of the permissions boundary of a role that the provider makes.
        pub role_permissions_boundary: String,
        /// The release of the image. Defaults to the latest; a change replaces the nodes.
        #[schemars(length(min = 2))]
        pub ami_version: String,
        /// The family of the image, where there is no launch template.
        #[schemars(extend("default" = DEFAULT_AMI_TYPE, "enum" = AMI_TYPES))]
        pub ami_type: String,
        /// Labels for the Nodes.
        pub labels: BTreeMap<String, String>,
        /// Taints for the Nodes.
        pub taints: Vec<NodeTaint>,
        /// The size of the root disk in GiB, where there is no launch template.
        pub disk_size: Option<i32>,
        /// The EC2 instance type, where there is no launch template.
        pub instance_type: String,
        /// Bounds for the number of nodes.
        pub scaling: Option<Scaling>,
        /// Who may reach the nodes by SSH.
        pub remote_access: Option<RemoteAccess>,
        /// The nodes' provider ids. The provider fills them in.
        #[serde(rename = "providerIDList")]
        pub provider_id_list: Vec<String>,
        /// How the instances are bought.
        #[schemars(extend("default" = "onDemand", "enum" = ["onDemand", "spot"]))]
        pub capacity_type: String,
        /// How many nodes are replaced at once.
        pub update_config: Option<NodeUpdateConfig>,
        /// Launches the nodes with the MachinePool's bootstrap data. A change replaces them.
        pub aws_launch_template: Option<LaunchTemplate>,
        /// Lifecycle hooks for the node group's Auto Scaling group, besides those of EKS.
        pub lifecycle_hooks: Vec<LifecycleHook>,
        /// Whether EKS repairs unhealthy nodes.
        pub node_repair_config: Option<NodeRepairConfig>,
    }

    pub struct NodeTaint {
        required {
            /// What it does to Pods that do not tolerate it.
            #[schemars(extend("enum" = ["no-schedule", "no-execute", "prefer-no-schedule"]))]
            pub effect: String,
            /// The taint's key.
            pub key: String,
            /// The taint's value.
            pub value: String,
        }
    }

    pub struct Scaling {
        /// The fewest nodes.
        pub min_size: Option<i32>,
        /// The most nodes.
        pub max_size: Option<i32>,
    }

    pub struct RemoteAccess {
        /// The EC2 key pair. Defaults to the control plane's.
        pub ssh_key_name: Option<String>,
        /// Security groups that may connect, besides the cluster's and the bastion's.
        pub source_security_groups: Vec<String>,
        /// Opens port 22 to the internet.
        pub public: bool,
    }

    pub struct NodeUpdateConfig {
        /// As a number.
        #[schemars(range(min = 1, max = 100), extend("format" = null))]
        pub max_unavailable: Option<i32>,
        /// As a percentage.
        #[schemars(range(min = 1, max = 100), extend("format" = null))]
        pub max_unavailable_percentage: Option<i32>,
    }

    pub struct NodeRepairConfig {
        /// Turns repair on.
        #[schemars(extend("default" = false))]
        pub enabled: Option<bool>,
    }

    pub struct ManagedPoolStatus {
        required {
            /// Whether the node group has been created.
            #[schemars(extend("default" = false))]
            pub ready: bool,
        }
        /// The number of nodes.
        pub replicas: Option<i32>,
        /// The launch template's id.
        #[serde(rename = "launchTemplateID")]
        pub launch_template_id: String,
        /// Its latest version.
        pub launch_template_version: String,
        /// A failure that needs a new pool, for programs.
        pub failure_reason: String,
        /// The same, for people.
        pub failure_message: String,
        /// The state of the pool.
        pub conditions: Vec<V1Beta1Condition>,
    }
}
