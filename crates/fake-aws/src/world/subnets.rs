//! Subnets, in zones of every type.

use serde_json::{Value, json};

use super::World;
use super::vpcs::{
    IPV6, block, blocks, has_dependencies, has_ipv6, ipv6_association, overlap, sole_attribute,
};
use crate::Kind;
use crate::error::{Answer, require};
use crate::json::Json;

impl World {
    pub(super) async fn create_subnet(&mut self, params: &Value) -> Answer {
        let vpc = self.need(Kind::Vpc, params["VpcId"].str()).await?;
        let zone = params["AvailabilityZone"].or(params["AvailabilityZoneId"].or("use1-az1"));
        let zone = self.need(Kind::Zone, zone.str()).await?;
        let siblings = self
            .having(Kind::Subnet, "vpc-id", params["VpcId"].str())
            .await?;
        require!(
            params["CidrBlock"].is_string() || params["Ipv6Native"] == true,
            "MissingParameter",
            "The request must contain the parameter cidrBlock"
        );
        for (member, lengths) in [("CidrBlock", 16..=28), ("Ipv6CidrBlock", 44..=64)] {
            let Some(new) = params[member].as_str().map(block).transpose()? else {
                continue;
            };
            let fits = lengths.contains(&new.prefix_len())
                && blocks(&vpc).iter().any(|it| it.contains(&new));
            require!(fits, "InvalidSubnet.Range", "The CIDR '{new}' is invalid.");
            let conflict = siblings
                .iter()
                .flat_map(blocks)
                .any(|it| overlap(&it, &new));
            require!(
                !conflict,
                "InvalidSubnet.Conflict",
                "The CIDR '{new}' conflicts with another subnet"
            );
        }
        // moto knows no local or wavelength zone.
        let known = json!({"AvailabilityZone": zone["ParentZoneName"].or(zone["ZoneName"].clone()), "AvailabilityZoneId": null});
        let (id, _) = self
            .create(Kind::Subnet, "CreateSubnet", &params.with(&known))
            .await?;
        let ipv6 = params["Ipv6CidrBlock"]
            .as_str()
            .map(|it| ipv6_association("subnet-cidr-assoc", it));
        self.amend(
            &id,
            json!({
                "AvailabilityZone": zone["ZoneName"], "AvailabilityZoneId": zone["ZoneId"],
                "EnableDns64": false, IPV6: Vec::from_iter(ipv6),
            }),
        );
        if params["Ipv6Native"] == true {
            // moto counts the IPv6 addresses, which overflow the field. EC2 counts only IPv4.
            self.amend(&id, json!({"AvailableIpAddressCount": 0}));
        }
        self.created(Kind::Subnet, "CreateSubnet", &id).await
    }

    pub(super) async fn modify_subnet(&mut self, params: &Value) -> Answer {
        let id = params["SubnetId"].str();
        let (subnet, (name, value)) = (
            self.need(Kind::Subnet, id).await?,
            sole_attribute(params, "SubnetId")?,
        );
        let needs_ipv6 = name.contains("Ipv6") || name.contains("AAAA") || name == "EnableDns64";
        require!(
            value != true || !needs_ipv6 || has_ipv6(&subnet),
            "InvalidParameterValue",
            "{name} needs a subnet with an IPv6 block"
        );
        let is_wavelength = subnet["AvailabilityZone"].str().contains("-wlz-");
        require!(
            value != true || name != "MapPublicIpOnLaunch" || !is_wavelength,
            "InvalidParameterValue",
            "{name} is not supported in a Wavelength Zone"
        );
        let options = "PrivateDnsNameOptionsOnLaunch";
        let amendment = match name
            .strip_suffix("OnLaunch")
            .filter(|it| it.contains("Dns"))
        {
            Some(option) => {
                json!({options: subnet[options].with(&json!({option.trim_start_matches("PrivateDns"): value}))})
            }
            None => json!({name: value}),
        };
        self.amend(id, amendment);
        Ok(json!({}))
    }

    /// A subnet takes its route table's association with it.
    pub(super) async fn vacate_subnet(&mut self, id: &str) -> Answer<()> {
        if !self
            .having(Kind::NetworkInterface, "subnet-id", id)
            .await?
            .is_empty()
        {
            return Err(has_dependencies("subnet", id));
        }
        for table in self
            .having(Kind::RouteTable, "association.subnet-id", id)
            .await?
        {
            for association in table["Associations"]
                .list()
                .iter()
                .filter(|it| it["SubnetId"] == id)
            {
                let params = json!({"AssociationId": association["RouteTableAssociationId"]});
                self.moto("ec2", "DisassociateRouteTable", &params).await?;
            }
        }
        Ok(())
    }
}
