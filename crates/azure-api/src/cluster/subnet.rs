//! A subnet, and what is attached to it.

use capstan_api::object;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PublicIp;
use crate::Tags;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SubnetRole {
    Node,
    ControlPlane,
    /// Only the bastion's subnet can be left out whole.
    #[default]
    Bastion,
    Cluster,
}

object! {
    pub struct Subnet {
        required {
            /// The subnet's name. It is made unless it exists.
            pub name: String,
            /// Whose machines it holds; cluster stands for both control-plane and node.
            pub role: SubnetRole,
        }
        /// The subnet's resource id. Set it on an existing subnet that is to get no NAT gateway.
        pub id: String,
        /// The address ranges. The provider reports here those of an existing subnet.
        pub cidr_blocks: Vec<String>,
        /// The network security group, which is made only together with the network.
        pub security_group: SecurityGroup,
        /// The route table, which is made only together with the network.
        pub route_table: RouteTable,
        /// The NAT gateway for outbound traffic.
        pub nat_gateway: NatGateway,
        /// Azure services to reach over Azure's own network.
        #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["service"]))]
        pub service_endpoints: Vec<ServiceEndpoint>,
        /// Services to give an address in this subnet.
        #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
        pub private_endpoints: Vec<PrivateEndpoint>,
    }

    pub struct SecurityGroup {
        required {
            /// The group's name.
            pub name: String,
        }
        /// The group's resource id, which must agree with its name.
        pub id: String,
        /// Rules to keep in the group, beside those that others add.
        #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
        pub security_rules: Vec<SecurityRule>,
        /// More tags for the group.
        pub tags: Tags,
    }

    pub struct SecurityRule {
        required {
            /// The rule's name.
            pub name: String,
            /// What the rule is for.
            pub description: String,
            /// The protocol that it matches.
            #[schemars(extend("enum" = ["Tcp", "Udp", "Icmp", "*"]))]
            pub protocol: String,
            /// The traffic that it matches.
            #[schemars(extend("enum" = ["Inbound", "Outbound"]))]
            pub direction: String,
        }
        /// From 100 to 4096. The matching rule with the lowest number decides.
        pub priority: i32,
        /// What happens to traffic that matches.
        #[schemars(extend("default" = "Allow", "enum" = ["Allow", "Deny"]))]
        pub action: String,
        /// An address range, a service tag or *.
        pub source: Option<String>,
        /// Several address ranges, in place of source.
        pub sources: Vec<String>,
        /// A port, a range of ports or *.
        pub source_ports: Option<String>,
        /// An address range, a service tag or *.
        pub destination: Option<String>,
        /// A port, a range of ports or *.
        pub destination_ports: Option<String>,
    }

    pub struct RouteTable {
        required {
            /// The table's name.
            pub name: String,
        }
        /// The table's resource id, which must agree with its name.
        pub id: String,
    }

    pub struct NatGateway {
        required {
            /// The gateway's name. It is made unless it exists.
            pub name: String,
        }
        /// The gateway's resource id, set by the provider.
        pub id: String,
        /// The gateway's address.
        pub ip: PublicIp,
        /// The zone to put the gateway in.
        pub zones: Vec<String>,
    }

    pub struct ServiceEndpoint {
        required {
            /// The service, such as Microsoft.Storage.
            pub service: String,
            /// The regions in which to reach it, or *.
            pub locations: Vec<String>,
        }
    }

    pub struct PrivateEndpoint {
        required {
            /// The endpoint's name.
            pub name: String,
        }
        /// The endpoint's region, if it is not the cluster's.
        pub location: String,
        /// The services that it leads to.
        pub private_link_service_connections: Vec<PrivateLinkServiceConnection>,
        /// A name for the endpoint's network interface.
        pub custom_network_interface_name: String,
        /// Fixed addresses in the subnet.
        #[serde(rename = "privateIPAddresses")]
        pub private_ip_addresses: Vec<String>,
        /// The resource ids of application security groups to join.
        pub application_security_groups: Vec<String>,
        /// Whether the service's owner must approve the connections.
        pub manual_approval: bool,
    }

    pub struct PrivateLinkServiceConnection {
        /// The connection's name.
        pub name: String,
        /// The service's resource id.
        #[serde(rename = "privateLinkServiceID")]
        pub private_link_service_id: String,
        /// The parts of the service to connect to, such as blob.
        #[serde(rename = "groupIDs")]
        pub group_ids: Vec<String>,
        /// A note to whoever approves the connection.
        #[schemars(length(max = 140))]
        pub request_message: String,
    }
}

impl Subnet {
    pub fn has_nodes(&self) -> bool {
        matches!(self.role, SubnetRole::Node | SubnetRole::Cluster)
    }

    pub fn has_nat_gateway(&self) -> bool {
        !self.nat_gateway.name.is_empty()
    }

    pub fn is_ipv6(&self) -> bool {
        self.cidr_blocks.iter().any(|it| it.contains(':'))
    }
}
