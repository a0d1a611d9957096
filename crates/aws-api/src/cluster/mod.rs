//! AWSCluster, and the network that EKS shares with it.

mod admission;
mod balancer;
mod hash;
mod network;
mod network_rules;
mod security;

use std::collections::BTreeMap;

use capstan_api::types::TemplateMetadata;
use capstan_api::{Column, Definition, Kind, kind, object};
use serde_json::json;

pub(crate) use admission::admit;
pub use admission::unsupported;
pub use balancer::*;
pub use hash::name_hash;
pub use network::*;
pub(crate) use network_rules::{check_bastion, check_garbage, check_network, default_network};
pub use security::*;

use crate::machine::Instance;
use crate::{
    ApiEndpoint, CLUSTER_COLUMN, FailureDomain, GROUP, IdentityRef, Tags, V1Beta1Condition,
    VERSIONS,
};

/// `false` leaves what the workload cluster's Services made.
pub const GARBAGE_ANNOTATION: &str = "aws.cluster.x-k8s.io/external-resource-gc";
/// Which of [`GARBAGE_TASKS`] to do, separated by commas.
pub const GARBAGE_TASKS_ANNOTATION: &str = "aws.cluster.x-k8s.io/external-resource-tasks-gc";
pub const GARBAGE_TASKS: [&str; 3] = ["load-balancer", "target-group", "security-group"];

kind! {
    /// The network, security groups and load balancers of a cluster on EC2.
    pub struct AwsCluster { spec: AwsClusterSpec, status: AwsClusterStatus }
    kind: Kind::namespaced(GROUP, "AWSCluster", "awsclusters", VERSIONS),
    define: define_cluster,
}

kind! {
    /// The pattern from which a ClusterClass makes AWSClusters.
    pub struct AwsClusterTemplate { spec: AwsClusterTemplateSpec }
    kind: Kind::namespaced(GROUP, "AWSClusterTemplate", "awsclustertemplates", VERSIONS),
    define: define_template,
}

fn define_cluster(definition: Definition) -> Definition {
    definition.short_name("awsc").unserved("v1beta1").hub(|it| {
        it.columns = vec![
            CLUSTER_COLUMN,
            Column::READY,
            Column::new("VPC", ".spec.network.vpc.id"),
            Column::new("Endpoint", ".spec.controlPlaneEndpoint").wide(1),
            Column::new("Bastion IP", ".status.bastion.publicIp"),
            Column::new("Bastion IPv6", ".status.bastion.ipv6Address"),
        ];
    })
}

fn define_template(definition: Definition) -> Definition {
    let definition = definition.short_name("awsct").unserved("v1beta1");
    definition.hub(|it| {
        it.columns = vec![Column::AGE];
        let unlimited = json!({"minProperties": null});
        it.schema.set("spec.template.metadata", unlimited);
    })
}

object! {
    pub struct AwsClusterSpec {
        /// The VPC, its subnets and the rules of its security groups.
        pub network: NetworkSpec,
        /// The AWS region.
        pub region: String,
        /// The AWS partition, such as `aws-cn`. If set, it must be the identity's.
        pub partition: String,
        /// The key pair for the bastion, and for machines that name none. `""` means no key.
        pub ssh_key_name: Option<String>,
        /// Where the API server is reached. The provider fills it in from the load balancer.
        pub control_plane_endpoint: ApiEndpoint,
        /// Tags for everything that is made for the cluster.
        pub additional_tags: Tags,
        /// The load balancer in front of the API servers.
        pub control_plane_load_balancer: Option<LoadBalancerSpec>,
        /// A second, network load balancer with the other scheme.
        pub secondary_control_plane_load_balancer: Option<LoadBalancerSpec>,
        /// The pattern of AMI names, for machines that give none.
        pub image_lookup_format: String,
        /// The account that owns the AMIs, for machines that give none.
        pub image_lookup_org: String,
        /// The operating system in AMI names, for machines that give none.
        #[serde(rename = "imageLookupBaseOS")]
        pub image_lookup_base_os: String,
        /// A host from which to reach the private subnets.
        pub bastion: Bastion,
        /// The AWS identity to act as. Defaults to the manager's own.
        pub identity_ref: Option<IdentityRef>,
        /// A bucket for Ignition bootstrap data.
        pub s3_bucket: Option<S3Bucket>,
    }

    pub struct AwsClusterStatus {
        required {
            /// True once machines can be made.
            #[schemars(extend("default" = false))]
            pub ready: bool,
        }
        /// The security groups, load balancers and NAT addresses in use.
        pub network_status: NetworkStatus,
        /// The zones that have a private subnet, by name.
        pub failure_domains: BTreeMap<String, FailureDomain>,
        /// The bastion host.
        pub bastion: Option<Instance>,
        /// The state of the cluster.
        pub conditions: Vec<V1Beta1Condition>,
    }

    pub struct Bastion {
        /// Whether to run a bastion host.
        pub enabled: bool,
        /// Admits nobody to it. Excludes `allowedCIDRBlocks`.
        pub disable_ingress_rules: bool,
        /// The ranges that may connect by SSH. Defaults to all.
        #[serde(rename = "allowedCIDRBlocks")]
        pub allowed_cidr_blocks: Vec<String>,
        /// Its instance type. Defaults to a micro instance.
        pub instance_type: String,
        /// Its AMI. Defaults to Ubuntu's.
        pub ami: String,
    }

    pub struct S3Bucket {
        required {
            /// The name of the bucket.
            #[schemars(length(min = 3, max = 63), pattern("^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$"))]
            pub name: String,
        }
        /// The instance profile that may read the control plane's data.
        #[serde(rename = "controlPlaneIAMInstanceProfile")]
        pub control_plane_iam_instance_profile: String,
        /// The instance profiles that may read the workers' data.
        #[serde(rename = "nodesIAMInstanceProfiles")]
        pub nodes_iam_instance_profiles: Vec<String>,
        /// Has machines read their data by a URL that is valid this long, and not by profile.
        #[serde(rename = "presignedURLDuration")]
        pub presigned_url_duration: Option<String>,
        /// Lets a machine go on when permission to delete its data is refused.
        pub best_effort_delete_objects: Option<bool>,
    }

    pub struct AwsClusterTemplateSpec {
        required {
            /// The AWSCluster to make.
            pub template: AwsClusterPattern,
        }
    }

    pub struct AwsClusterPattern {
        required {
            /// Its spec.
            pub spec: AwsClusterSpec,
        }
        /// Its labels and annotations.
        pub metadata: TemplateMetadata,
    }
}

impl AwsClusterSpec {
    /// The load balancers in use, the primary first.
    pub fn load_balancers(&self) -> impl Iterator<Item = &LoadBalancerSpec> {
        let both = [
            &self.control_plane_load_balancer,
            &self.secondary_control_plane_load_balancer,
        ];
        both.into_iter().flatten().filter(|it| !it.is_disabled())
    }
}
