//! The defaults and rules of Microsoft.Network, load balancers and security groups aside.

use std::collections::BTreeSet;
use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::{Value, json};

use super::error::{ArmError, Result, require};
use super::json::{at, default, get, guid, has, items, items_mut, same, text};
use super::path;
use super::references::links_of;
use super::security_groups::admit_security_group;
use super::state::{State, is};

/// Azure keeps the first addresses of each subnet.
const RESERVED: usize = 4;

impl State {
    pub fn admit_network(
        &mut self,
        kind: &str,
        body: &mut Value,
        before: Option<&Value>,
    ) -> Result {
        match kind {
            path::NETWORK => self.admit_virtual_network(body)?,
            path::SECURITY_GROUP => admit_security_group(body)?,
            path::ADDRESS => self.admit_address(body, before)?,
            path::INTERFACE => self.admit_interface(body, before)?,
            path::BALANCER => self.admit_balancer(body, before)?,
            path::ROUTE_TABLE => {
                default(
                    &mut body["properties"],
                    &json!({"disableBgpRoutePropagation": false}),
                );
            }
            path::NAT_GATEWAY => {
                default(&mut body["properties"], &json!({"idleTimeoutInMinutes": 4}))
            }
            path::BASTION => {
                let mut configurations = items(body, "/properties/ipConfigurations").iter();
                let subnet = |it| path::name(text(it, "/properties/subnet/id"));
                require!(
                    configurations.any(|it| subnet(it) == "AzureBastionSubnet"),
                    400,
                    "InvalidBastionSubnet",
                    "A bastion needs the subnet AzureBastionSubnet."
                );
            }
            path::DNS_LINK => {
                require!(
                    has(body, "/properties/virtualNetwork/id")
                        && has(body, "/properties/registrationEnabled"),
                    400,
                    "BadRequest",
                    "A link needs virtualNetwork and registrationEnabled."
                );
                *at(body, "/properties/virtualNetworkLinkState") = "Completed".into();
            }
            _ => {}
        }
        if !kind.starts_with(path::DNS_ZONE) {
            let known = before.map(|it| text(it, "/properties/resourceGuid").to_owned());
            *at(body, "/properties/resourceGuid") = known.unwrap_or_else(guid).into();
        }
        let (id, all) = (text(body, "/id"), self.links());
        for own in links_of(body)
            .iter()
            .filter(|it| path::kind(&it.to) == path::ADDRESS)
        {
            require!(
                !all.iter()
                    .any(|it| same(&it.to, &own.to) && !path::is_within(&it.from, id)),
                400,
                "PublicIPAddressInUse",
                "{} is already in use.",
                own.to
            );
        }
        Ok(())
    }

    fn admit_virtual_network(&self, body: &mut Value) -> Result {
        let space = prefixes(get(body, "/properties/addressSpace"))?;
        let mut taken: Vec<IpNet> = Vec::new();
        for subnet in items_mut(body, "/properties/subnets") {
            for prefix in prefixes(&subnet["properties"])? {
                require!(
                    space.iter().any(|it| it.contains(&prefix)),
                    400,
                    "NetcfgSubnetRangeOutsideVnet",
                    "{prefix} is outside the virtual network."
                );
                require!(
                    !overlap(&taken, &[prefix]),
                    400,
                    "NetcfgSubnetRangesOverlap",
                    "{prefix} is taken."
                );
                taken.push(prefix);
            }
            let defaults = json!({
                "delegations": [],
                "privateEndpointNetworkPolicies": "Disabled",
                "privateLinkServiceNetworkPolicies": "Enabled",
            });
            default(&mut subnet["properties"], &defaults);
        }
        let mut remotes = BTreeSet::new();
        for peering in items_mut(body, "/properties/virtualNetworkPeerings") {
            let remote = text(peering, "/properties/remoteVirtualNetwork/id");
            require!(
                remotes.insert(remote.to_lowercase()),
                400,
                "AnotherPeeringAlreadyReferencesRemoteVnet",
                "{remote} is already peered."
            );
            if let Some(remote) = self.find(remote) {
                let theirs = prefixes(get(remote, "/properties/addressSpace"))?;
                require!(
                    !overlap(&space, &theirs),
                    400,
                    "VnetAddressSpacesOverlap",
                    "The networks overlap."
                );
            }
            let defaults = json!({
                "allowVirtualNetworkAccess": true, "allowForwardedTraffic": false,
                "allowGatewayTransit": false, "useRemoteGateways": false,
            });
            default(&mut peering["properties"], &defaults);
        }
        default(
            &mut body["properties"],
            &json!({"enableDdosProtection": false}),
        );
        Ok(())
    }

    fn admit_address(&mut self, body: &mut Value, before: Option<&Value>) -> Result {
        let defaults = json!({
            "sku": {"name": "Standard", "tier": "Regional"},
            "properties": {"publicIPAddressVersion": "IPv4", "idleTimeoutInMinutes": 4, "ipTags": []},
        });
        default(body, &defaults);
        require!(
            same(text(body, "/properties/publicIPAllocationMethod"), "Static"),
            400,
            "StandardAndStaticPublicIPAllocationMethodRequired",
            "A standard address must be static."
        );
        let number = self.next();
        let fresh = match text(body, "/properties/publicIPAddressVersion") {
            "IPv6" => format!("2001:db8::{number:x}"),
            _ => format!("198.18.{}.{}", number / 250 % 250, number % 250 + 1),
        };
        let known = before.map(|it| text(it, "/properties/ipAddress").to_owned());
        *at(body, "/properties/ipAddress") = known.unwrap_or(fresh).into();
        if !has(body, "/properties/dnsSettings/domainNameLabel") {
            return Ok(());
        }
        let label = text(body, "/properties/dnsSettings/domainNameLabel");
        require!(
            (3..=63).contains(&label.len())
                && label.starts_with(|it: char| it.is_ascii_lowercase())
                && !label.ends_with('-')
                && label
                    .chars()
                    .all(|it| matches!(it, 'a'..='z' | '0'..='9' | '-')),
            400,
            "InvalidDomainNameLabel",
            "{label:?} is no domain name label."
        );
        let name = format!("{label}.{}.cloudapp.azure.com", text(body, "/location"));
        let mut others = self
            .of_kind(path::ADDRESS)
            .filter(|it| !is(it, text(body, "/id")));
        let is_taken = others.any(|it| text(it, "/properties/dnsSettings/fqdn") == name);
        drop(others);
        require!(
            !is_taken,
            400,
            "DnsRecordInUse",
            "{name} is used by another address."
        );
        *at(body, "/properties/dnsSettings/fqdn") = name.into();
        Ok(())
    }

    fn admit_interface(&mut self, body: &mut Value, before: Option<&Value>) -> Result {
        const LIST: &str = "/properties/ipConfigurations";
        if let [only] = items_mut(body, LIST) {
            *at(only, "/properties/primary") = true.into();
        }
        let primaries = items(body, LIST)
            .iter()
            .filter(|it| it["properties"]["primary"] == true);
        require!(
            primaries.count() == 1,
            400,
            "AtleastOneIpConfigurationMustBePrimary",
            "Exactly one IP configuration must be primary."
        );
        let (id, all) = (text(body, "/id"), self.links());
        for own in links_of(body)
            .iter()
            .filter(|it| path::kind(&it.to) == path::NAT_RULE)
        {
            require!(
                !all.iter()
                    .any(|it| same(&it.to, &own.to) && !path::is_within(&it.from, id)),
                400,
                "InboundNatRuleInUse",
                "{} is used by another interface.",
                own.to
            );
        }
        for configuration in items_mut(body, LIST) {
            require!(
                has(configuration, "/properties/subnet/id"),
                400,
                "SubnetIsRequired",
                "A subnet is required."
            );
            default(&mut configuration["properties"], &json!({"primary": false}));
        }
        self.allocate(body, LIST, before)?;
        let defaults = json!({
            "enableAcceleratedNetworking": false, "enableIPForwarding": false, "nicType": "Standard",
            "dnsSettings": {"dnsServers": [], "appliedDnsServers": []},
        });
        default(&mut body["properties"], &defaults);
        Ok(())
    }

    /// Gives each configuration that has a subnet its private address.
    pub fn allocate(&self, body: &mut Value, list: &str, before: Option<&Value>) -> Result {
        const ADDRESS: &str = "/properties/privateIPAddress";
        let place = |it: &Value| {
            let network = path::parent(text(it, "/properties/subnet/id")).to_lowercase();
            Some((network, text(it, ADDRESS).parse::<IpAddr>().ok()?))
        };
        let id = text(body, "/id").to_owned();
        let others = self
            .everything()
            .filter(|it| !path::is_within(text(it, "/id"), &id));
        let mut taken: BTreeSet<_> = others.filter_map(place).collect();
        let old = before.map_or(&[][..], |it| items(it, list));
        for configuration in items_mut(body, list) {
            // A missing subnet is reported with the other references.
            let Some(subnet) = self.find(text(configuration, "/properties/subnet/id")) else {
                continue;
            };
            let network = path::parent(text(subnet, "/id")).to_lowercase();
            let defaults =
                json!({"privateIPAllocationMethod": "Dynamic", "privateIPAddressVersion": "IPv4"});
            default(&mut configuration["properties"], &defaults);
            let is_v6 = text(configuration, "/properties/privateIPAddressVersion") == "IPv6";
            let mut ranges = prefixes(&subnet["properties"])?;
            ranges.retain(|it| it.addr().is_ipv6() == is_v6);
            let is_within = |address: &IpAddr| ranges.iter().any(|it| it.contains(address));
            let address = if same(
                text(configuration, "/properties/privateIPAllocationMethod"),
                "Static",
            ) {
                let asked = text(configuration, ADDRESS).parse().ok().filter(is_within);
                asked.ok_or(ArmError::new(
                    400,
                    "PrivateIPAddressNotInSubnet",
                    "The address is outside the subnet.",
                ))?
            } else {
                let kept = old
                    .iter()
                    .find(|it| is(it, text(configuration, "/id")))
                    .and_then(place);
                let mut free = (ranges.iter().flat_map(|range| {
                    let first = range.network();
                    range
                        .hosts()
                        .filter(move |it| *it != first)
                        .skip(RESERVED - 1)
                }))
                .filter(|it| !taken.contains(&(network.clone(), *it)));
                let address = kept
                    .map(|it| it.1)
                    .filter(is_within)
                    .or_else(|| free.next());
                address.ok_or(ArmError::new(
                    400,
                    "SubnetIsFull",
                    "The subnet has no such address.",
                ))?
            };
            require!(
                taken.insert((network, address)),
                400,
                "PrivateIPAddressInUse",
                "{address} is taken."
            );
            *at(configuration, ADDRESS) = address.to_string().into();
        }
        Ok(())
    }
}

fn prefixes(of: &Value) -> Result<Vec<IpNet>> {
    // A subnet may give its one prefix in both ways.
    let many = items(of, "/addressPrefixes");
    let one = of.get("addressPrefix").filter(|it| !many.contains(it));
    let all = many.iter().chain(one);
    let parse = |it: &Value| {
        it.as_str()?
            .parse()
            .ok()
            .filter(|net: &IpNet| net.trunc() == *net)
    };
    let prefixes: Option<Vec<_>> = all.map(parse).collect();
    let invalid = ArmError::new(
        400,
        "InvalidCIDRNotation",
        "An address prefix is missing or invalid.",
    );
    prefixes.filter(|it| !it.is_empty()).ok_or(invalid)
}

fn overlap(these: &[IpNet], those: &[IpNet]) -> bool {
    let meets = |a: &IpNet| those.iter().any(|b| a.contains(b) || b.contains(a));
    these.iter().any(meets)
}
