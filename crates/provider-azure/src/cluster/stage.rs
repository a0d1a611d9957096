//! The sorts of resource that a cluster has, and the orders in which they come and go.

use capstan_arm::Id;
use capstan_reconcile::{Fault, KindName};

use crate::aso;

pub const VNETS: &str = "Microsoft.Network/virtualNetworks";
pub const SECURITY_GROUPS: &str = "Microsoft.Network/networkSecurityGroups";
pub const ROUTE_TABLES: &str = "Microsoft.Network/routeTables";
pub const ADDRESSES: &str = "Microsoft.Network/publicIPAddresses";
pub const GATEWAYS: &str = "Microsoft.Network/natGateways";
pub const BALANCERS: &str = "Microsoft.Network/loadBalancers";
pub const ZONES: &str = "Microsoft.Network/privateDnsZones";
pub const ENDPOINTS: &str = "Microsoft.Network/privateEndpoints";
pub const BASTIONS: &str = "Microsoft.Network/bastionHosts";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Group,
    Vnet,
    SecurityGroup,
    RouteTable,
    Address,
    Gateway,
    Subnet,
    Peering,
    Balancer,
    Zone,
    Link,
    DnsRecord,
    Endpoint,
    Bastion,
}
use Stage::*;

/// Each wave needs only those before it.
pub const BUILDING: &[&[Stage]] = &[
    &[Group],
    &[Vnet],
    &[SecurityGroup, RouteTable, Address],
    &[Gateway],
    &[Subnet],
    &[Peering, Balancer, Zone],
    &[Link, DnsRecord],
    &[Endpoint, Bastion],
];

/// Groups go last, and by rules of their own.
pub const REMOVING: &[&[Stage]] = &[
    &[Bastion, Endpoint, DnsRecord, Link, Peering, Balancer],
    &[Zone, Subnet],
    &[Vnet, Gateway, RouteTable, SecurityGroup],
    &[Address],
];

/// What goes when the spec drops it, ahead of building since a successor may need its addresses.
pub const PRUNING_FIRST: &[&[Stage]] = &[&[Endpoint, Link, Peering], &[Subnet]];
/// Load balancers stay until the cluster goes, since machines may be in their pools.
pub const PRUNING_LAST: &[&[Stage]] = &[&[Gateway, RouteTable, SecurityGroup], &[Address]];

/// Those that upstream makes through Azure Service Operator.
pub const DELEGATED: [Stage; 6] = [Group, Vnet, Subnet, Gateway, Endpoint, Bastion];

impl Stage {
    /// There is none for an entry within a resource, such as a rule.
    pub fn of(id: &Id) -> Option<Self> {
        let kind = id.kind().to_lowercase();
        let network = kind.strip_prefix("microsoft.network/");
        Some(match network.unwrap_or(&kind) {
            "microsoft.resources/resourcegroups" => Group,
            "virtualnetworks" => Vnet,
            "networksecuritygroups" => SecurityGroup,
            "routetables" => RouteTable,
            "publicipaddresses" => Address,
            "natgateways" => Gateway,
            "virtualnetworks/subnets" => Subnet,
            "virtualnetworks/virtualnetworkpeerings" => Peering,
            "loadbalancers" => Balancer,
            "privatednszones" => Zone,
            "privatednszones/virtualnetworklinks" => Link,
            "privatednszones/a" | "privatednszones/aaaa" => DnsRecord,
            "privateendpoints" => Endpoint,
            "bastionhosts" => Bastion,
            _ => return None,
        })
    }

    /// Upstream's condition.
    pub fn condition(self) -> &'static str {
        self.names().0
    }

    pub fn describe(self, id: &Id) -> String {
        match id.group_name().filter(|_| self != Group) {
            Some(group) => format!("{} {} in resource group {group}", self.names().1, id.name()),
            None => format!("{} {}", self.names().1, id.name()),
        }
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Group => ("ResourceGroupReady", "resource group"),
            Vnet => ("VNetReady", "virtual network"),
            SecurityGroup => ("SecurityGroupsReady", "security group"),
            RouteTable => ("RouteTablesReady", "route table"),
            Address => ("PublicIPsReady", "public address"),
            Gateway => ("NATGatewaysReady", "NAT gateway"),
            Subnet => ("SubnetsReady", "subnet"),
            Peering => ("VnetPeeringReady", "peering"),
            Balancer => ("LoadBalancersReady", "load balancer"),
            Zone => ("PrivateDNSZoneReady", "private DNS zone"),
            Link => ("PrivateDNSLinkReady", "private DNS link"),
            DnsRecord => ("PrivateDNSRecordReady", "DNS record"),
            Endpoint => ("PrivateEndpointsReady", "private endpoint"),
            Bastion => ("BastionHostReady", "bastion host"),
        }
    }

    pub fn has_tags(self) -> bool {
        !matches!(self, Subnet | Peering | DnsRecord)
    }

    /// A virtual network takes one change of its children at a time.
    pub fn is_serial(self) -> bool {
        matches!(self, Subnet | Peering)
    }

    /// The kind of its ASO object, at upstream's version.
    pub fn aso_kind(self) -> Result<KindName, Fault> {
        let (api_version, kind) = match self {
            Group => ("resources.azure.com/v1api20200601", "ResourceGroup"),
            Vnet => ("network.azure.com/v1api20201101", "VirtualNetwork"),
            Subnet => ("network.azure.com/v1api20201101", "VirtualNetworksSubnet"),
            Gateway => ("network.azure.com/v1api20220701", "NatGateway"),
            Endpoint => ("network.azure.com/v1api20220701", "PrivateEndpoint"),
            Bastion => ("network.azure.com/v1api20220701", "BastionHost"),
            _ => ("", self.names().1),
        };
        aso::kind_name(api_version, kind)
    }
}

/// Upstream's name for a resource's ASO object.
pub fn object_name(id: &Id) -> String {
    let vnet = id.parent().filter(|_| Stage::of(id) == Some(Subnet));
    let name = match vnet {
        Some(vnet) => format!("{}-{}", vnet.name(), id.name()),
        None => id.name().into(),
    };
    let name = name.to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("-").trim_matches('-').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_have_upstreams_names() {
        let group = Id::subscription("s").group("_My.Group_(1)");
        assert_eq!(object_name(&group), "my-group-1");
        let subnet = group.resource(VNETS, "Net_").child("subnets", "A..B");
        assert_eq!(object_name(&subnet), "net--a-b");
    }

    #[test]
    fn all_that_is_built_is_removed() {
        let (mut built, mut removed) = (BUILDING.concat(), REMOVING.concat());
        removed.push(Group);
        built.sort();
        removed.sort();
        assert_eq!(built, removed);
    }
}
