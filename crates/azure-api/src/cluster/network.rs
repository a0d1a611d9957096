//! The virtual network and the load balancers.

use capstan_api::object;

use super::{Subnet, SubnetRole};
use crate::Tags;

pub const PUBLIC: &str = "Public";
pub const INTERNAL: &str = "Internal";
/// Where an internal load balancer listens unless it is told otherwise.
pub const DEFAULT_INTERNAL_ADDRESS: &str = "10.0.0.100";
pub const MOST_OUTBOUND_ADDRESSES: i32 = 16;

object! {
    pub struct NetworkSpec {
        /// The virtual network, which is made unless it exists.
        pub vnet: Vnet,
        /// The subnets. If there are none, one is made for the control plane and one for nodes.
        #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
        pub subnets: Vec<Subnet>,
        /// The load balancer in front of the API server.
        #[serde(rename = "apiServerLB")]
        pub api_server_lb: Option<LoadBalancer>,
        /// A load balancer for the nodes' outbound traffic.
        #[serde(rename = "nodeOutboundLB")]
        pub node_outbound_lb: Option<LoadBalancer>,
        /// A load balancer for the outbound traffic of a private cluster's control plane.
        #[serde(rename = "controlPlaneOutboundLB")]
        pub control_plane_outbound_lb: Option<LoadBalancer>,
        /// More ports that the API server's load balancer forwards.
        #[serde(rename = "additionalAPIServerLBPorts")]
        pub additional_api_server_lb_ports: Vec<LoadBalancerPort>,
        /// None leaves a private cluster's DNS to you.
        #[serde(rename = "privateDNSZone")]
        #[schemars(extend("enum" = ["System", "None"]))]
        pub private_dns_zone: String,
        /// A private cluster's DNS zone. If unset, the cluster's name followed by .capz.io.
        #[serde(rename = "privateDNSZoneName")]
        pub private_dns_zone_name: String,
        /// The resource group of that zone, if it is not the cluster's.
        #[serde(rename = "privateDNSZoneResourceGroup")]
        pub private_dns_zone_resource_group: String,
    }

    pub struct Vnet {
        required {
            /// The network's name.
            pub name: String,
        }
        /// The network's resource group, if it is not the cluster's.
        pub resource_group: String,
        /// The network's resource id, set by the provider.
        pub id: String,
        /// The address space.
        pub cidr_blocks: Vec<String>,
        /// Other networks of the subscription to peer with, in both directions.
        pub peerings: Vec<Peering>,
        /// Tags to make the network with. The provider then reports here those that it has.
        pub tags: Tags,
    }

    pub struct Peering {
        required {
            /// The other network's name.
            pub remote_vnet_name: String,
        }
        /// The other network's resource group, if it is not the cluster's.
        pub resource_group: String,
        /// The peering from the cluster's network to the other.
        pub forward_peering_properties: PeeringProperties,
        /// The peering from the other network to the cluster's.
        pub reverse_peering_properties: PeeringProperties,
    }

    pub struct PeeringProperties {
        /// Whether traffic that the remote network only forwards is let in.
        pub allow_forwarded_traffic: Option<bool>,
        /// Whether the remote network may use this one's gateways.
        pub allow_gateway_transit: Option<bool>,
        /// Whether machines here can reach those of the remote network.
        pub allow_virtual_network_access: Option<bool>,
        /// Whether this network uses the remote one's gateways.
        pub use_remote_gateways: Option<bool>,
    }

    pub struct LoadBalancer {
        /// The load balancer's resource id, which must agree with its name.
        pub id: String,
        /// The load balancer's name.
        pub name: String,
        /// Public or Internal. An outbound load balancer is always public.
        #[serde(rename = "type")]
        pub type_: String,
        /// The tier, which must be Standard.
        pub sku: String,
        /// The addresses. Those of an outbound load balancer follow from frontendIPsCount.
        #[serde(rename = "frontendIPs")]
        pub frontend_ips: Vec<FrontendIp>,
        /// How many addresses an outbound load balancer has, at most 16.
        #[serde(rename = "frontendIPsCount")]
        pub frontend_ips_count: Option<i32>,
        /// The pool that machines join.
        pub backend_pool: BackendPool,
        /// How long an idle connection is kept, from 4 to 30.
        pub idle_timeout_in_minutes: Option<i32>,
        /// The zones that serve its addresses.
        #[schemars(length(max = 3), inner(pattern("^[1-3]$")), extend("x-kubernetes-list-type" = "set"))]
        pub availability_zones: Vec<String>,
    }

    pub struct BackendPool {
        /// The pool's name.
        pub name: String,
    }

    pub struct FrontendIp {
        required {
            /// The front end's name.
            #[schemars(length(min = 1))]
            pub name: String,
        }
        /// An address in the control plane's subnet.
        #[serde(rename = "privateIP")]
        pub private_ip: String,
        /// A public address.
        #[serde(rename = "publicIP")]
        pub public_ip: Option<PublicIp>,
    }

    pub struct PublicIp {
        required {
            /// The address's name. It is made unless it exists.
            pub name: String,
        }
        /// A host name, whose first label Azure registers for the address.
        pub dns_name: String,
        /// Tags that choose how Azure routes the address.
        pub ip_tags: Vec<IpTag>,
    }

    pub struct IpTag {
        required {
            /// The sort of tag, such as RoutingPreference.
            #[serde(rename = "type")]
            pub type_: String,
            /// Its value, such as Internet.
            pub tag: String,
        }
    }

    pub struct LoadBalancerPort {
        required {
            /// The rule's name.
            pub name: String,
            /// The TCP port, on both sides.
            pub port: i32,
        }
    }
}

impl NetworkSpec {
    pub fn subnet(&self, name: &str) -> Option<&Subnet> {
        self.subnets.iter().find(|it| it.name == name)
    }

    /// The first with the role control-plane, or else with the role cluster.
    pub fn control_plane_subnet(&self) -> Option<&Subnet> {
        let with = |role| self.subnets.iter().find(|it| it.role == role);
        with(SubnetRole::ControlPlane).or_else(|| with(SubnetRole::Cluster))
    }

    /// Those with the role node or cluster.
    pub fn node_subnets(&self) -> impl Iterator<Item = &Subnet> {
        self.subnets.iter().filter(|it| it.has_nodes())
    }

    /// Whether the API server has no public address.
    pub fn is_private(&self) -> bool {
        (self.api_server_lb.as_ref()).is_some_and(|it| it.type_ == INTERNAL)
    }

    pub fn is_ipv6(&self) -> bool {
        self.vnet.cidr_blocks.iter().any(|it| it.contains(':'))
    }

    /// The load balancer that carries a machine's outbound traffic, if any does.
    pub fn outbound_lb(&self, is_control_plane: bool) -> Option<&LoadBalancer> {
        match is_control_plane {
            false => self.node_outbound_lb.as_ref(),
            true if self.is_private() => self.control_plane_outbound_lb.as_ref(),
            true => self.api_server_lb.as_ref(),
        }
    }
}
