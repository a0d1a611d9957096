//! A network such as a user would bring.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use crate::Account;
use crate::json::Json;

/// An untagged VPC of 10.0.0.0/16, with a public and a private subnet in each zone.
#[derive(Clone, Debug, Default)]
pub struct Network {
    pub vpc: String,
    pub zones: Vec<String>,
    pub public: Vec<String>,
    pub private: Vec<String>,
    /// By role, where someone has added any.
    pub security_groups: BTreeMap<String, String>,
}

impl Account {
    async fn make(&self, noun: &str, params: Value) -> Result<String> {
        let reply = self.call("ec2", &format!("Create{noun}"), params).await?;
        Ok(reply[noun][format!("{noun}Id")].str().into())
    }

    pub async fn network(&self, zones: usize) -> Result<Network> {
        let vpc = self
            .make("Vpc", json!({"CidrBlock": "10.0.0.0/16"}))
            .await?;
        let gateway = self.make("InternetGateway", json!({})).await?;
        let attachment = json!({"InternetGatewayId": gateway, "VpcId": vpc});
        self.call("ec2", "AttachInternetGateway", attachment)
            .await?;
        let table = self.make("RouteTable", json!({"VpcId": vpc})).await?;
        let route = json!({"RouteTableId": table, "DestinationCidrBlock": "0.0.0.0/0", "GatewayId": gateway});
        self.call("ec2", "CreateRoute", route).await?;
        let mut network = Network {
            vpc: vpc.clone(),
            ..Network::default()
        };
        for (index, letter) in ('a'..).take(zones).enumerate() {
            let zone = format!("{}{letter}", self.region());
            let subnet = |third: usize| json!({"VpcId": vpc, "AvailabilityZone": zone, "CidrBlock": format!("10.0.{third}.0/24")});
            let public = self.make("Subnet", subnet(2 * index)).await?;
            let association = json!({"RouteTableId": table, "SubnetId": public});
            self.call("ec2", "AssociateRouteTable", association).await?;
            network.public.push(public);
            network
                .private
                .push(self.make("Subnet", subnet(2 * index + 1)).await?);
            network.zones.push(zone);
        }
        Ok(network)
    }

    /// Returns its id.
    pub async fn security_group(&self, vpc: &str, name: &str) -> Result<String> {
        let group = json!({"VpcId": vpc, "GroupName": name, "Description": name});
        Ok(
            self.call("ec2", "CreateSecurityGroup", group).await?["GroupId"]
                .str()
                .into(),
        )
    }
}
