//! VPCs and their address blocks.

use ipnet::IpNet;
use serde_json::{Value, json};

use super::World;
use crate::Kind;
use crate::error::{Answer, ApiError, require};
use crate::json::{Json, new_id};

const IPV4: &str = "CidrBlockAssociationSet";
pub(super) const IPV6: &str = "Ipv6CidrBlockAssociationSet";

pub(super) fn block(text: &str) -> Answer<IpNet> {
    let invalid = |_| {
        ApiError::new(
            "InvalidParameterValue",
            format!("Value ({text}) is not a valid CIDR block."),
        )
    };
    text.parse::<IpNet>().map(|it| it.trunc()).map_err(invalid)
}

pub(super) fn overlap(one: &IpNet, other: &IpNet) -> bool {
    one.contains(other) || other.contains(one)
}

/// The blocks of a VPC or a subnet, of both families.
pub(super) fn blocks(holder: &Value) -> Vec<IpNet> {
    let associated = holder[IPV4]
        .list()
        .iter()
        .filter(|it| it["CidrBlockState"]["State"] == "associated");
    let ipv4 = associated.chain([holder]).map(|it| it["CidrBlock"].str());
    let all = ipv4.chain(holder[IPV6].each("Ipv6CidrBlock"));
    all.filter_map(|it| it.parse().ok()).collect()
}

pub(super) fn has_ipv6(holder: &Value) -> bool {
    !holder[IPV6].list().is_empty()
}

pub(super) fn has_dependencies(noun: &str, id: &str) -> ApiError {
    ApiError::new(
        "DependencyViolation",
        format!("The {noun} '{id}' has dependencies and cannot be deleted."),
    )
}

pub(super) fn ipv6_association(prefix: &str, cidr: &str) -> Value {
    json!({"AssociationId": new_id(prefix), "Ipv6CidrBlock": cidr, "Ipv6CidrBlockState": {"State": "associated"}})
}

/// The attributes that a request sets, of which there may be only one.
pub(super) fn sole_attribute(params: &Value, id: &str) -> Answer<(String, Value)> {
    let attributes = params.without(&[id]);
    let attributes: Vec<_> = attributes.as_object().into_iter().flatten().collect();
    match attributes[..] {
        [(name, value)] => Ok((name.clone(), value["Value"].or(value.clone()))),
        _ => Err(ApiError::new(
            "InvalidParameterCombination",
            "Exactly one attribute can be modified at a time",
        )),
    }
}

impl World {
    pub(super) async fn vpcs(&mut self, action: &str, params: &Value) -> Answer<Option<Value>> {
        match action {
            "CreateVpc" => return self.create_vpc(params).await.map(Some),
            "CreateSubnet" => return self.create_subnet(params).await.map(Some),
            "ModifySubnetAttribute" => return self.modify_subnet(params).await.map(Some),
            "ModifyVpcAttribute" => drop(sole_attribute(params, "VpcId")?),
            "AssociateVpcCidrBlock" if params["CidrBlock"].is_string() => {
                self.check_new_block(params).await?
            }
            "DisassociateVpcCidrBlock" => {
                self.check_block_is_free(params["AssociationId"].str())
                    .await?
            }
            "DeleteVpc" => self.check_vpc_is_empty(params["VpcId"].str()).await?,
            "DeleteSubnet" => self.vacate_subnet(params["SubnetId"].str()).await?,
            _ => return Ok(None),
        }
        self.moto("ec2", action, params).await.map(Some)
    }

    /// The first block of that size in an IPAM pool that no VPC has.
    async fn allocate_block(
        &mut self,
        pool: &str,
        unless_provisioned: &str,
        length: i64,
    ) -> Answer<String> {
        let whole = block(
            self.need(Kind::IpamPool, pool).await?["Cidr"]
                .or(unless_provisioned)
                .str(),
        )?;
        let taken: Vec<_> = self
            .list(Kind::Vpc)
            .await?
            .iter()
            .flat_map(blocks)
            .collect();
        let mut parts = whole
            .subnets(length.try_into().unwrap_or(0))
            .into_iter()
            .flatten();
        let free = parts.find(|it| !taken.iter().any(|other| overlap(it, other)));
        let full = || {
            ApiError::new(
                "InsufficientCidrBlocks",
                format!("The pool {pool} has no free block of length {length}"),
            )
        };
        free.map(|it| it.to_string()).ok_or_else(full)
    }

    async fn create_vpc(&mut self, params: &Value) -> Answer {
        let mut asked = params.only(&["CidrBlock", "InstanceTenancy", "TagSpecifications"]);
        let sizes_both = params["CidrBlock"].is_string() && !params["Ipv4NetmaskLength"].is_null();
        require!(
            !sizes_both,
            "InvalidParameterCombination",
            "cidrBlock cannot be used with ipv4NetmaskLength"
        );
        if let (Some(pool), None) = (
            params["Ipv4IpamPoolId"].as_str(),
            params["CidrBlock"].as_str(),
        ) {
            asked["CidrBlock"] = self
                .allocate_block(pool, "10.128.0.0/9", params["Ipv4NetmaskLength"].int())
                .await?
                .into();
        }
        require!(
            asked["CidrBlock"].is_string(),
            "MissingParameter",
            "Either 'cidrBlock' or 'ipv4IpamPoolId' should be provided."
        );
        let is_amazons = params["AmazonProvidedIpv6CidrBlock"] == true;
        let sources = [
            is_amazons,
            params["Ipv6Pool"].is_string(),
            params["Ipv6IpamPoolId"].is_string(),
        ];
        let sources = sources.into_iter().filter(|it| *it).count();
        require!(
            sources <= 1,
            "InvalidParameterCombination",
            "IPv6 addresses can have only one source"
        );
        let ipv6 = match (
            params["Ipv6CidrBlock"].as_str(),
            params["Ipv6IpamPoolId"].as_str(),
        ) {
            (Some(cidr), _) => {
                require!(
                    sources == 1 && !is_amazons,
                    "InvalidParameterCombination",
                    "ipv6CidrBlock needs ipv6Pool or ipv6IpamPoolId"
                );
                block(cidr)?.to_string()
            }
            (None, Some(pool)) => {
                self.allocate_block(
                    pool,
                    "2001:db8:100::/40",
                    params["Ipv6NetmaskLength"].or(56).int(),
                )
                .await?
            }
            (None, None) => format!("2001:db8:{:x}:100::/56", fastrand::u16(0x1000..)),
        };
        asked["AmazonProvidedIpv6CidrBlock"] = (sources == 1).into();
        let (id, _) = self.create(Kind::Vpc, "CreateVpc", &asked).await?;
        if sources == 1 {
            let pool = if params["Ipv6IpamPoolId"].is_string() {
                "IPAM Managed"
            } else {
                "Amazon"
            };
            let origin = json!({"Ipv6Pool": params["Ipv6Pool"].or(pool), "NetworkBorderGroup": self.place.region});
            self.amend(
                &id,
                json!({IPV6: [ipv6_association("vpc-cidr-assoc", &ipv6).with(&origin)]}),
            );
        }
        let mut reply = self.created(Kind::Vpc, "CreateVpc", &id).await?;
        reply["Vpc"]["State"] = "pending".into();
        if is_amazons {
            // Only a later describe gives the block.
            let association = &mut reply["Vpc"][IPV6][0];
            *association = association.with(
                &json!({"Ipv6CidrBlock": "", "Ipv6CidrBlockState": {"State": "associating"}}),
            );
        }
        Ok(reply)
    }

    async fn check_new_block(&mut self, params: &Value) -> Answer<()> {
        let (vpc, new) = (
            self.need(Kind::Vpc, params["VpcId"].str()).await?,
            block(params["CidrBlock"].str())?,
        );
        require!(
            (16..=28).contains(&new.prefix_len()),
            "InvalidVpc.Range",
            "The CIDR '{new}' is invalid."
        );
        let conflict = blocks(&vpc).into_iter().any(|it| overlap(&it, &new));
        require!(!conflict, "CidrConflict", "CIDR range conflicts with {new}");
        Ok(())
    }

    async fn check_block_is_free(&mut self, association: &str) -> Answer<()> {
        for vpc in self
            .having(
                Kind::Vpc,
                "cidr-block-association.association-id",
                association,
            )
            .await?
        {
            let leaving = vpc[IPV4]
                .list()
                .iter()
                .filter(|it| it["AssociationId"] == association);
            let leaving: Vec<_> = leaving.flat_map(blocks).collect();
            let subnets = self
                .having(Kind::Subnet, "vpc-id", vpc["VpcId"].str())
                .await?;
            let is_used = subnets
                .iter()
                .flat_map(blocks)
                .any(|it| leaving.iter().any(|other| overlap(&it, other)));
            require!(
                !is_used,
                "InvalidCidrBlock.InUse",
                "The vpc {} currently has a subnet within the block",
                vpc["VpcId"].str()
            );
        }
        Ok(())
    }

    async fn check_vpc_is_empty(&mut self, id: &str) -> Answer<()> {
        self.need(Kind::Vpc, id).await?;
        // A VPC comes with one security group and one route table.
        for (kind, filter, built_in) in [
            (Kind::Subnet, "vpc-id", 0),
            (Kind::InternetGateway, "attachment.vpc-id", 0),
            (Kind::EgressOnlyGateway, "attachment.vpc-id", 0),
            (Kind::CarrierGateway, "vpc-id", 0),
            (Kind::VpcEndpoint, "vpc-id", 0),
            (Kind::SecurityGroup, "vpc-id", 1),
            (Kind::RouteTable, "vpc-id", 1),
        ] {
            if self.having(kind, filter, id).await?.len() > built_in {
                return Err(has_dependencies("vpc", id));
            }
        }
        Ok(())
    }
}
