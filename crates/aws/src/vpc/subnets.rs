use aws_sdk_ec2::operation::describe_subnets::builders::DescribeSubnetsFluentBuilder;
use aws_sdk_ec2::types::{self, AttributeBooleanValue, ResourceType};

use super::{Filter, label, made, nonempty};
use crate::calls::{Call, EC2};
use crate::ec2::{plain_tags, tag_specification};
use crate::{Aws, Reply, Tags, text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subnet {
    pub id: String,
    pub vpc: String,
    pub zone: String,
    /// Empty in a subnet that has only IPv6.
    pub cidr: String,
    pub ipv6_cidr: String,
    /// Whether it, or its IPv6 range, is still being set up.
    pub is_pending: bool,
    pub settings: Vec<SubnetSetting>,
    pub tags: Tags,
}

/// What a subnet does for the instances that start in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SubnetSetting {
    PublicAddresses,
    Ipv6Addresses,
    Dns64,
    HostnameType(String),
}

pub struct NewSubnet<'a> {
    pub vpc: &'a str,
    pub zone: &'a str,
    pub cidr: &'a str,
    pub ipv6_cidr: &'a str,
    pub tags: &'a Tags,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Zone {
    pub name: String,
    /// `availability-zone`, `local-zone` or `wavelength-zone`.
    pub sort: String,
    pub parent: Option<String>,
    pub is_available: bool,
}

fn read(subnet: &types::Subnet) -> Subnet {
    let mut ranges = subnet.ipv6_cidr_block_association_set().iter().map(|it| {
        let state = it.ipv6_cidr_block_state().and_then(|it| it.state());
        (it.ipv6_cidr_block(), state.map_or("", |it| it.as_str()))
    });
    let ipv6 = ranges.find(|(_, state)| matches!(*state, "associating" | "associated"));
    let (ipv6_cidr, ipv6_state) = ipv6.unwrap_or_default();
    let switches = [
        (
            subnet.map_public_ip_on_launch,
            SubnetSetting::PublicAddresses,
        ),
        (
            subnet.assign_ipv6_address_on_creation,
            SubnetSetting::Ipv6Addresses,
        ),
        (subnet.enable_dns64, SubnetSetting::Dns64),
    ];
    let switches = switches.into_iter().filter(|(on, _)| *on == Some(true));
    let names = subnet.private_dns_name_options_on_launch();
    let names = names.and_then(|it| it.hostname_type());
    let names = names.map(|it| SubnetSetting::HostnameType(it.as_str().into()));
    Subnet {
        id: text(subnet.subnet_id()),
        vpc: text(subnet.vpc_id()),
        zone: text(subnet.availability_zone()),
        cidr: text(subnet.cidr_block()),
        ipv6_cidr: text(ipv6_cidr),
        is_pending: subnet.state() == Some(&types::SubnetState::Pending)
            || ipv6_state == "associating",
        settings: switches.map(|(_, it)| it).chain(names).collect(),
        tags: plain_tags(subnet.tags()),
    }
}

impl Aws {
    pub fn subnets<'a>(&'a self, filters: &[Filter]) -> Reply<'a, Vec<Subnet>> {
        let call = |it: DescribeSubnetsFluentBuilder| Call::new(EC2, "DescribeSubnets", it.send());
        list!(
            self,
            filters,
            describe_subnets.set_filters,
            call,
            subnets,
            read
        )
    }

    /// The zones that the account can use, Local and Wavelength zones included, by name.
    pub fn all_zones(&self) -> Reply<'_, Vec<Zone>> {
        Box::pin(async move {
            let request = self.clients.ec2.describe_availability_zones();
            let call = Call::new(EC2, "DescribeAvailabilityZones", request.send());
            let reply = self.read(call).await?;
            let zones = reply.availability_zones().iter().map(|zone| Zone {
                name: text(zone.zone_name()),
                sort: zone.zone_type().unwrap_or("availability-zone").into(),
                parent: zone.parent_zone_name().and_then(nonempty),
                is_available: zone.state() == Some(&types::AvailabilityZoneState::Available),
            });
            let mut zones: Vec<_> = zones.collect();
            zones.sort();
            Ok(zones)
        })
    }

    pub fn create_subnet<'a>(&'a self, new: &NewSubnet<'_>) -> Reply<'a, Subnet> {
        let request = (self.clients.ec2.create_subnet())
            .vpc_id(new.vpc)
            .availability_zone(new.zone)
            .set_cidr_block(nonempty(new.cidr))
            .set_ipv6_cidr_block(nonempty(new.ipv6_cidr))
            .set_ipv6_native(new.cidr.is_empty().then_some(true))
            .tag_specifications(tag_specification(ResourceType::Subnet, new.tags));
        let call = Call::new(EC2, "CreateSubnet", request.send());
        let reply = self.create(label("subnet", new.tags), call);
        Box::pin(async move { made("subnet", reply.await?.subnet().map(read)) })
    }

    pub fn set_in_subnet<'a>(&'a self, subnet: &str, setting: &SubnetSetting) -> Reply<'a, ()> {
        let on = AttributeBooleanValue::builder().value(true).build();
        let request = self.clients.ec2.modify_subnet_attribute().subnet_id(subnet);
        let (what, request) = match setting {
            SubnetSetting::PublicAddresses => {
                ("public addresses", request.map_public_ip_on_launch(on))
            }
            SubnetSetting::Ipv6Addresses => (
                "IPv6 addresses",
                request.assign_ipv6_address_on_creation(on),
            ),
            SubnetSetting::Dns64 => ("DNS64", request.enable_dns64(on)),
            SubnetSetting::HostnameType(names) => (
                "host names",
                request.private_dns_hostname_type_on_launch(names.as_str().into()),
            ),
        };
        let call = Call::new(EC2, "ModifySubnetAttribute", request.send());
        Box::pin(self.update(format!("{what} in {subnet}"), call))
    }

    pub fn delete_subnet<'a>(&'a self, subnet: &str) -> Reply<'a, ()> {
        let request = self.clients.ec2.delete_subnet().subnet_id(subnet);
        let call = Call::new(EC2, "DeleteSubnet", request.send());
        Box::pin(self.delete(format!("subnet {subnet}"), call))
    }
}
