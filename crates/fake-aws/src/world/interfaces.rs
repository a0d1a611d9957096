//! The network interfaces of a launch.

use std::net::Ipv6Addr;

use ipnet::IpNet;
use serde_json::{Value, json};

use super::{World, vpcs};
use crate::Kind;
use crate::error::{Answer, require};
use crate::json::Json;

pub(super) fn new_interface(params: &Value, asked: &Value, subnet: &Value) -> Value {
    let is_primary = asked["PrimaryIpv6"] == true || params["EnablePrimaryIpv6"] == true;
    let count = asked["Ipv6AddressCount"]
        .or(i64::from(
            is_primary || subnet["AssignIpv6AddressOnCreation"] == true,
        ))
        .int();
    let block = vpcs::blocks(subnet).into_iter().find_map(|it| match it {
        IpNet::V6(block) => Some(block.network().to_bits()),
        IpNet::V4(_) => None,
    });
    let address = |index| {
        let address = Ipv6Addr::from_bits(block? | u128::from(fastrand::u64(16..)));
        Some(json!({"Ipv6Address": address.to_string(), "IsPrimaryIpv6": is_primary && index == 0}))
    };
    json!({
        "Ipv6Addresses": (0..count).filter_map(address).collect::<Value>(),
        "InterfaceType": asked["InterfaceType"].or("interface"),
        "Description": asked["Description"].or(""),
        "AvailabilityZone": subnet["AvailabilityZone"],
    })
}

impl World {
    /// The interfaces as moto is to make them, and the subnet of the first.
    pub(super) async fn interfaces(&mut self, params: &Value) -> Answer<(Vec<Value>, Value)> {
        let outside = params.only(&[
            "SubnetId",
            "SecurityGroupIds",
            "PrivateIpAddress",
            "Ipv6AddressCount",
        ]);
        let mut all = params["NetworkInterfaces"].list().to_vec();
        require!(
            all.is_empty() || outside == json!({}),
            "InvalidParameterCombination",
            "Network interfaces and an instance-level subnet ID or security groups may not be specified on the same request"
        );
        if all.is_empty() {
            all.push(
                outside.with(&json!({"DeviceIndex": 0, "Groups": params["SecurityGroupIds"]})),
            );
        }
        all.sort_by_key(|it| it["DeviceIndex"].int());
        let (is_alone, mut first) = (all.len() == 1, None);
        for interface in &mut all {
            require!(
                interface["DeviceIndex"].is_number(),
                "InvalidParameterValue",
                "Each network interface requires a device index."
            );
            let existing = interface["NetworkInterfaceId"].as_str();
            let may_be_public = is_alone && existing.is_none();
            require!(
                may_be_public || interface["AssociatePublicIpAddress"] != true,
                "InvalidParameterCombination",
                "The associatePublicIPAddress parameter can only be specified for a single, new network interface."
            );
            let subnet = match existing {
                Some(id) => {
                    let existing = self.need(Kind::NetworkInterface, id).await?;
                    require!(
                        existing["Status"] == "available",
                        "InvalidNetworkInterface.InUse",
                        "Interface: [{id}] in use."
                    );
                    require!(
                        interface["Groups"].is_null() && interface["SubnetId"].is_null(),
                        "InvalidParameterCombination",
                        "A network interface may not specify both a network interface ID and a subnet or security groups"
                    );
                    existing["SubnetId"].clone()
                }
                None if interface["SubnetId"].is_null() => self
                    .having(Kind::Subnet, "default-for-az", "true")
                    .await?
                    .first()
                    .map(|it| it["SubnetId"].clone())
                    .unwrap_or_default(),
                None => interface["SubnetId"].clone(),
            };
            let subnet = self.need(Kind::Subnet, subnet.str()).await?;
            self.check_groups(&interface["Groups"], &subnet["VpcId"])
                .await?;
            let wants_ipv6 =
                interface["Ipv6AddressCount"].int() > 0 || interface["PrimaryIpv6"] == true;
            require!(
                !wants_ipv6 || vpcs::has_ipv6(&subnet),
                "InvalidParameterValue",
                "Subnet {} does not contain any IPv6 CIDR block ranges",
                subnet["SubnetId"]
            );
            if existing.is_none() {
                *interface = interface.with(&json!({
                    "SubnetId": subnet["SubnetId"],
                    "DeleteOnTermination": interface["DeleteOnTermination"].or(true),
                    "AssociatePublicIpAddress": interface["AssociatePublicIpAddress"].or(is_alone && subnet["MapPublicIpOnLaunch"] == true),
                }));
            }
            first.get_or_insert(subnet);
        }
        Ok((all, first.unwrap_or_default()))
    }
}
