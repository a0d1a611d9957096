use std::collections::BTreeMap;

use capstan_api::object;

use super::{CniSpec, IngressRule, LoadBalancer, SecurityGroup};
use crate::Tags;
use crate::machine::ElasticIpPool;

/// With the value `secondary`, marks a subnet that serves only pods.
pub const ASSOCIATION_TAG: &str = "sigs.k8s.io/cluster-api-provider-aws/association";

object! {
    pub struct NetworkSpec {
        /// The VPC to use or to make.
        pub vpc: VpcSpec,
        /// The subnets to use or to make. A new VPC defaults to a public and a private one per zone.
        #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["id"]))]
        pub subnets: Vec<Subnet>,
        /// What the network plugin needs. Defaults to Calico's needs.
        pub cni: Option<CniSpec>,
        /// Ids of your own security groups, by role, in an existing VPC. They are never changed.
        pub security_group_overrides: BTreeMap<String, String>,
        /// More rules for the control plane's security group.
        pub additional_control_plane_ingress_rules: Vec<IngressRule>,
        /// More rules for the nodes' security group.
        pub additional_node_ingress_rules: Vec<IngressRule>,
        /// The ranges that may reach NodePort Services. Defaults to all.
        pub node_port_ingress_rule_cidr_blocks: Vec<String>,
    }

    pub struct VpcSpec {
        /// An existing VPC. If it is left out, the provider makes one and fills this in.
        pub id: String,
        /// The IPv4 range of a new VPC. Defaults to 10.0.0.0/16. Excludes `ipamPool`.
        pub cidr_block: String,
        /// More IPv4 ranges to add to the VPC.
        pub secondary_cidr_blocks: Vec<VpcCidrBlock>,
        /// The pool from which a new VPC takes its IPv4 range.
        pub ipam_pool: Option<IpamPool>,
        /// Turns IPv6 on. Left empty, it takes a range from Amazon.
        pub ipv6: Option<Ipv6>,
        /// The internet gateway. The provider fills it in.
        pub internet_gateway_id: Option<String>,
        /// The gateway of Wavelength zones. The provider fills it in.
        #[schemars(extend("x-kubernetes-validations" = [{
            "rule": "self.startsWith('cagw-')",
            "message": "must begin with cagw-",
        }]))]
        pub carrier_gateway_id: Option<String>,
        /// The tags found on the VPC. The provider fills them in; to add some, use `additionalTags`.
        pub tags: Tags,
        /// How many zones get default subnets.
        #[schemars(range(min = 1), extend("default" = 3, "format" = null))]
        pub availability_zone_usage_limit: Option<i64>,
        /// Which zones get default subnets: the first by name, or any.
        #[schemars(extend("default" = "Ordered", "enum" = ["Ordered", "Random"]))]
        pub availability_zone_selection: String,
        /// Removes the rules that a new VPC's default security group comes with.
        #[serde(rename = "emptyRoutesDefaultVPCSecurityGroup")]
        pub empty_routes_default_vpc_security_group: bool,
        /// How instances in the subnets that are made get their host names.
        #[schemars(extend("enum" = ["ip-name", "resource-name"]))]
        pub private_dns_hostname_type_on_launch: Option<String>,
        /// Where NAT gateways and a public network load balancer get their addresses.
        pub elastic_ip_pool: Option<ElasticIpPool>,
        /// Whether the private or the public default subnets are the larger.
        #[schemars(extend("default" = "PreferPrivate", "enum" = ["PreferPrivate", "PreferPublic"]))]
        pub subnet_schema: String,
    }

    pub struct VpcCidrBlock {
        required {
            /// The range.
            #[schemars(length(min = 1))]
            pub ipv4_cidr_block: String,
        }
    }

    pub struct IpamPool {
        /// The pool's id.
        pub id: String,
        /// The pool's Name tag.
        pub name: String,
        /// The length of the prefix to take. Defaults to 16 for IPv4 and 56 for IPv6.
        pub netmask_length: i64,
    }

    pub struct Ipv6 {
        /// A range of your own, from `poolId`. The provider fills in the range in use.
        pub cidr_block: String,
        /// A pool of your own addresses.
        pub pool_id: String,
        /// The gateway of private subnets. The provider fills it in.
        pub egress_only_internet_gateway_id: Option<String>,
        /// The IPAM pool from which to take the range.
        pub ipam_pool: Option<IpamPool>,
    }

    pub struct Subnet {
        required {
            /// The id of an existing subnet, or a name for one to make.
            pub id: String,
        }
        /// Whether it has a route to an internet or carrier gateway.
        pub is_public: bool,
        /// Its id in AWS. The provider fills it in.
        #[serde(rename = "resourceID")]
        pub resource_id: String,
        /// Its IPv4 range.
        pub cidr_block: String,
        /// Its IPv6 range. With `isIpv6` it defaults to a free one.
        pub ipv6_cidr_block: String,
        /// Its zone.
        pub availability_zone: String,
        /// Whether it has IPv6 addresses.
        pub is_ipv6: bool,
        /// Its route table. The provider fills it in.
        pub route_table_id: Option<String>,
        /// The NAT gateway that lies in it. The provider fills it in.
        pub nat_gateway_id: Option<String>,
        /// Tags for a subnet that the provider makes.
        pub tags: Tags,
        /// The sort of its zone. The provider fills it in.
        #[schemars(extend("enum" = ["availability-zone", "local-zone", "wavelength-zone"]))]
        pub zone_type: Option<String>,
        /// The zone that a Local or Wavelength zone hangs on. The provider fills it in.
        pub parent_zone_name: Option<String>,
    }

    pub struct NetworkStatus {
        /// The security groups, by role.
        pub security_groups: BTreeMap<String, SecurityGroup>,
        /// The API servers' load balancer.
        pub api_server_elb: LoadBalancer,
        /// Their second load balancer.
        #[serde(rename = "secondaryAPIServerELB")]
        pub secondary_api_server_elb: LoadBalancer,
        /// The public addresses of the NAT gateways.
        #[serde(rename = "natGatewaysIPs")]
        pub nat_gateways_ips: Vec<String>,
    }
}

impl NetworkSpec {
    /// The private subnets for machines: none in an edge zone, and none that serves only pods.
    pub fn private_subnets(&self) -> impl Iterator<Item = &Subnet> {
        self.ordinary_subnets().filter(|it| !it.is_public)
    }

    /// As [`Self::private_subnets`], for the public ones.
    pub fn public_subnets(&self) -> impl Iterator<Item = &Subnet> {
        self.ordinary_subnets().filter(|it| it.is_public)
    }

    fn ordinary_subnets(&self) -> impl Iterator<Item = &Subnet> {
        let subnets = self.subnets.iter();
        subnets.filter(|it| !it.is_edge() && !it.is_for_pods())
    }
}

impl Subnet {
    /// Its id in AWS, once it exists.
    pub fn aws_id(&self) -> &str {
        match self.resource_id.is_empty() {
            true => &self.id,
            false => &self.resource_id,
        }
    }

    /// Whether it lies in a Local or Wavelength zone.
    pub fn is_edge(&self) -> bool {
        self.is_wavelength() || self.zone_type.as_deref() == Some("local-zone")
    }

    pub fn is_wavelength(&self) -> bool {
        self.zone_type.as_deref() == Some("wavelength-zone")
    }

    pub fn is_for_pods(&self) -> bool {
        self.tags.get(ASSOCIATION_TAG).map(String::as_str) == Some("secondary")
    }
}

impl NetworkStatus {
    /// The id of the security group with one of the [`roles`](super::roles).
    pub fn group_id(&self, role: &str) -> Option<&str> {
        self.security_groups.get(role).map(|it| it.id.as_str())
    }
}
