//! Load balancers of both generations, and the interfaces by which they occupy subnets and groups.

use serde_json::{Value, json};

use super::{Step, World, tags, vpcs};
use crate::Kind;
use crate::error::{Answer, ApiError, require};
use crate::json::{Json, hash, new_id};
use crate::kinds::is_live;

const BAD_REQUEST: &str = "InvalidConfigurationRequest";

pub(super) fn check_name(name: &str) -> Answer<()> {
    let is_allowed = name
        .chars()
        .all(|it| it.is_ascii_alphanumeric() || it == '-');
    let has_clean_ends = name.trim_matches('-') == name && !name.starts_with("internal-");
    require!(
        (1..=32).contains(&name.len()) && is_allowed && has_clean_ends,
        "ValidationError",
        "The name '{name}' must have at most 32 letters, digits and inner hyphens"
    );
    Ok(())
}

impl World {
    pub(super) async fn classic(&mut self, action: &str, params: &Value) -> Answer {
        let name = params["LoadBalancerName"].str();
        match action {
            "AddTags" | "RemoveTags" | "DescribeTags" => {
                return self.balancer_tags(action, params).await;
            }
            "CreateLoadBalancer" => return self.create_classic(params).await,
            "DeleteLoadBalancer" => self.forget(Kind::ClassicBalancer, name),
            "RegisterInstancesWithLoadBalancer" | "DeregisterInstancesFromLoadBalancer" => {
                return self.enrol(action, params).await;
            }
            _ if name.is_empty() => {}
            _ => drop(self.need(Kind::ClassicBalancer, name).await?),
        }
        self.moto("elb", action, params).await
    }

    async fn create_classic(&mut self, params: &Value) -> Answer {
        let name = params["LoadBalancerName"].str();
        check_name(name)?;
        let (subnets, tags) = (
            self.balancer_subnets(params, &params["Subnets"].strs())
                .await?,
            tags::checked(params, "ValidationError")?,
        );
        self.moto("elb", "CreateLoadBalancer", &params.without(&["Tags"]))
            .await?;
        self.register(Kind::ClassicBalancer, name, tags);
        let reply = self.host_name(name);
        self.amend(name, reply.clone());
        self.amend(
            name,
            json!({"AvailabilityZones": subnets.each("AvailabilityZone")}),
        );
        let check = json!({
            "Target": format!("TCP:{}", params["Listeners"][0]["InstancePort"]),
            "Interval": 30, "Timeout": 5, "HealthyThreshold": 10, "UnhealthyThreshold": 2,
        });
        self.moto(
            "elb",
            "ConfigureHealthCheck",
            &json!({"LoadBalancerName": name, "HealthCheck": check}),
        )
        .await?;
        Ok(reply)
    }

    /// One that never resolves, since clients go on to dial it. moto's is in AWS's real domain.
    fn host_name(&self, name: &str) -> Value {
        json!({"DNSName": format!("{name}-{}.{}.elb.invalid", fastrand::u32(..), self.place.region)})
    }

    /// moto would list an instance twice, and garbles its reply.
    async fn enrol(&mut self, action: &str, params: &Value) -> Answer {
        let name = params["LoadBalancerName"].str();
        let mut members = self.need(Kind::ClassicBalancer, name).await?["Instances"]
            .list()
            .to_vec();
        members.retain(|it| !params["Instances"].list().contains(it));
        for member in params["Instances"]
            .list()
            .iter()
            .filter(|_| action.starts_with("Register"))
        {
            let instance = self
                .find(Kind::Instance, member["InstanceId"].str())
                .await?;
            require!(
                instance.as_ref().is_some_and(is_live),
                "InvalidInstance",
                "EC2 instance {} is not valid",
                member["InstanceId"]
            );
            members.push(member.clone());
        }
        let members = json!({"Instances": members});
        self.amend(name, members.clone());
        Ok(members)
    }

    /// The subnets of a request, if they and its security groups suit a balancer.
    async fn balancer_subnets(&mut self, params: &Value, ids: &[&str]) -> Answer {
        let mut subnets: Vec<Value> = Vec::new();
        for id in ids {
            let subnet = self
                .need(Kind::Subnet, id)
                .await
                .map_err(|it| ApiError::new("SubnetNotFound", it.message))?;
            let is_first = subnets
                .iter()
                .all(|it| it["AvailabilityZone"] != subnet["AvailabilityZone"]);
            require!(
                is_first,
                BAD_REQUEST,
                "A load balancer cannot be attached to multiple subnets in the same Availability Zone"
            );
            let is_fit = params["IpAddressType"] != "dualstack" || vpcs::has_ipv6(&subnet);
            require!(
                is_fit,
                "ValidationError",
                "You must specify subnets with an associated IPv6 CIDR block."
            );
            subnets.push(subnet);
        }
        let vpc = &subnets.first().ok_or_else(|| {
            ApiError::new("ValidationError", "At least one subnet must be specified")
        })?["VpcId"];
        self.check_groups(&params["SecurityGroups"], vpc)
            .await
            .map_err(|it| ApiError::new("InvalidSecurityGroup", it.message))?;
        if params["Scheme"] != "internal" {
            let has_gateway = !self
                .having(Kind::InternetGateway, "attachment.vpc-id", vpc.str())
                .await?
                .is_empty();
            require!(
                has_gateway,
                "InvalidSubnet",
                "VPC {} has no internet gateway",
                vpc.str()
            );
        }
        Ok(subnets.into())
    }

    pub(super) async fn elbv2(&mut self, action: &str, params: &Value) -> Answer {
        let arn = params["LoadBalancerArn"].str();
        match action {
            "AddTags" | "RemoveTags" | "DescribeTags" => {
                return self.balancer_tags(action, params).await;
            }
            "CreateLoadBalancer" => return self.create_balancer(params).await,
            "SetSubnets" => {
                let balancer = self.need(Kind::Balancer, arn).await?;
                let zones = self.zones(&balancer.with(params)).await?;
                self.amend(arn, zones.clone());
                return Ok(zones);
            }
            "SetSecurityGroups" => {
                let has_groups = !self.need(Kind::Balancer, arn).await?["SecurityGroups"]
                    .list()
                    .is_empty();
                require!(
                    has_groups,
                    BAD_REQUEST,
                    "You cannot set security groups on a Network Load Balancer which was created without any security groups."
                );
            }
            "DeleteLoadBalancer" => {
                for address in self.having(Kind::Address, "holder", arn).await? {
                    for member in ["Holder", "AssociationId", "ServiceManaged"] {
                        self.unamend(Kind::Address.id(&address), member);
                    }
                }
                self.forget(Kind::Balancer, arn);
            }
            _ => return self.targets(action, params).await,
        }
        self.moto("elbv2", action, params).await
    }

    /// The `AvailabilityZones` for the subnets or mappings of a request.
    async fn zones(&mut self, params: &Value) -> Answer {
        let (plain, mappings) = (params["Subnets"].strs(), &params["SubnetMappings"]);
        require!(
            plain.is_empty() || mappings.list().is_empty(),
            "ValidationError",
            "You can specify either subnets or subnet mappings, not both"
        );
        let subnets = self
            .balancer_subnets(params, &[plain, mappings.each("SubnetId")].concat())
            .await?;
        let is_spread =
            params["Type"].or("application") != "application" || subnets.list().len() >= 2;
        require!(
            is_spread,
            "ValidationError",
            "At least two subnets in two different Availability Zones must be specified"
        );
        let mut zones = Vec::new();
        for (index, subnet) in subnets.list().iter().enumerate() {
            let mut addresses = Vec::new();
            if let Some(id) = mappings[index]["AllocationId"].as_str() {
                let address = self
                    .need(Kind::Address, id)
                    .await
                    .map_err(|it| ApiError::new("AllocationIdNotFound", it.message))?;
                let is_free = address["AssociationId"].is_null()
                    || (address["Holder"].is_string()
                        && address["Holder"] == params["LoadBalancerArn"]);
                require!(is_free, "ResourceInUse", "The allocation ID {id} is in use");
                addresses.push(json!({"AllocationId": id, "IpAddress": address["PublicIp"]}));
            }
            zones.push(json!({"ZoneName": subnet["AvailabilityZone"], "SubnetId": subnet["SubnetId"], "LoadBalancerAddresses": addresses}));
        }
        Ok(json!({"AvailabilityZones": zones}))
    }

    async fn create_balancer(&mut self, params: &Value) -> Answer {
        let name = params["Name"].str();
        check_name(name)?;
        if let Some(present) = self.find(Kind::Balancer, name).await? {
            // With the same settings the call is idempotent.
            let settings = params.without(&["Tags"]);
            require!(
                present["Settings"] == settings,
                "DuplicateLoadBalancerName",
                "A load balancer with the same name '{name}' exists, but with different settings"
            );
            return Ok(json!({"LoadBalancers": [present]}));
        }
        let (zones, tags) = (
            self.zones(params).await?,
            tags::checked(params, "ValidationError")?,
        );
        let asked =
            params.with(&json!({"Tags": null, "Scheme": params["Scheme"].or("internet-facing")}));
        let reply = self.moto("elbv2", "CreateLoadBalancer", &asked).await?;
        let arn = Kind::Balancer.id(&reply["LoadBalancers"][0]);
        self.register(Kind::Balancer, arn, tags);
        self.amend(arn, self.host_name(name));
        self.amend(
            arn,
            zones.with(&json!({"Settings": params.without(&["Tags"])})),
        );
        self.pass_through(
            Kind::Balancer,
            arn,
            json!({"Code": "provisioning"}),
            Step::Start,
        );
        for id in params["SubnetMappings"]
            .each("AllocationId")
            .into_iter()
            .filter(|it| !it.is_empty())
        {
            self.amend(id, json!({"Holder": arn, "AssociationId": new_id("eipassoc"), "ServiceManaged": "nlb"}));
        }
        Ok(json!({"LoadBalancers": [self.need(Kind::Balancer, arn).await?]}))
    }

    pub(super) async fn balancer_interfaces(&mut self) -> Answer<Vec<Value>> {
        let mut interfaces = Vec::new();
        for kind in [Kind::ClassicBalancer, Kind::Balancer] {
            for balancer in self.plain_list(kind).await? {
                let name = kind
                    .id(&balancer)
                    .rsplit(":loadbalancer/")
                    .next()
                    .unwrap_or_default();
                let subnets = if kind == Kind::Balancer {
                    balancer["AvailabilityZones"].each("SubnetId")
                } else {
                    balancer["Subnets"].strs()
                };
                let groups: Value = balancer["SecurityGroups"]
                    .list()
                    .iter()
                    .map(|it| json!({"GroupId": it}))
                    .collect();
                for subnet in subnets {
                    let id = format!("eni-f{:016x}", hash(&format!("{name} {subnet}")));
                    interfaces.push(json!({
                        "NetworkInterfaceId": id, "Description": format!("ELB {name}"), "SubnetId": subnet,
                        "VpcId": balancer["VpcId"].or(balancer["VPCId"].clone()), "Groups": groups,
                        "InterfaceType": if balancer["Type"] == "network" { "network_load_balancer" } else { "interface" },
                        "Status": "in-use", "RequesterManaged": true, "RequesterId": "amazon-elb",
                        "Association": (balancer["Scheme"] != "internal").then(|| json!({"PublicIp": "198.51.100.1"})),
                    }));
                }
            }
        }
        Ok(interfaces)
    }
}
