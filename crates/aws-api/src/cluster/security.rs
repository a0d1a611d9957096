use capstan_api::object;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Tags;

/// What a security group is for.
pub mod roles {
    pub const API_SERVER_LB: &str = "apiserver-lb";
    pub const BASTION: &str = "bastion";
    pub const CONTROL_PLANE: &str = "controlplane";
    pub const EKS_NODE: &str = "node-eks-additional";
    /// The group that the workload cluster's cloud controller adds its rules to.
    pub const LB: &str = "lb";
    pub const NODE: &str = "node";

    pub const ALL: [&str; 6] = [BASTION, NODE, CONTROL_PLANE, API_SERVER_LB, LB, EKS_NODE];
}

/// The protocols that an [`IngressRule`] can name.
pub const PROTOCOLS: [&str; 7] = ["-1", "4", "tcp", "udp", "icmp", "58", "50"];

/// What a security group is for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("enum" = roles::ALL))]
pub struct GroupRole(pub String);

object! {
    pub struct IngressRule {
        required {
            /// What the rule is for.
            pub description: String,
            /// The IP protocol, by name or number. `-1` means all.
            #[schemars(extend("enum" = PROTOCOLS))]
            pub protocol: String,
            /// The first port, or the ICMP type.
            pub from_port: i64,
            /// The last port, or the ICMP code.
            pub to_port: i64,
        }
        /// IPv4 ranges to admit. Excludes security groups.
        pub cidr_blocks: Vec<String>,
        /// IPv6 ranges to admit. Excludes security groups.
        pub ipv6_cidr_blocks: Vec<String>,
        /// Security groups to admit, by id.
        pub source_security_group_ids: Vec<String>,
        /// The cluster's security groups to admit. A rule with no source admits the control plane.
        pub source_security_group_roles: Vec<GroupRole>,
        /// Admits the cluster's NAT gateways. Excludes every other source.
        #[serde(rename = "natGatewaysIPsSource")]
        pub nat_gateways_ips_source: bool,
    }

    pub struct CniSpec {
        /// Traffic to allow among all of the cluster's machines.
        pub cni_ingress_rules: Vec<CniIngressRule>,
    }

    pub struct CniIngressRule {
        required {
            /// What the rule is for.
            pub description: String,
            /// The IP protocol, by name or number. `-1` means all.
            pub protocol: String,
            /// The first port, or the ICMP type.
            pub from_port: i64,
            /// The last port, or the ICMP code.
            pub to_port: i64,
        }
    }

    pub struct SecurityGroup {
        required {
            /// Its id.
            pub id: String,
            /// Its name.
            pub name: String,
        }
        /// What it admits.
        pub ingress_rule: Vec<IngressRule>,
        /// Its tags.
        pub tags: Tags,
    }
}
