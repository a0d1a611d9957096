//! The CloudFormation template: a VPC with a public subnet, a private subnet and a NAT gateway in
//! each zone, and private endpoints for the services that nodes call most.

use std::collections::BTreeMap;

use capstan_aws::{NewStack, Tags};
use capstan_aws_api::{MOST_ZONES, RosaNetworkSpec};
use capstan_reconcile::Fault;
use ipnet::Ipv4Net;
use serde_json::{Map, Value, json};

/// These names are the Go provider's too, so either can read the other's stack.
pub const VPC: &str = "VPC";
pub const PRIVATE_SUBNET: &str = "SubnetPrivate";
pub const NAME: &str = "Name";
pub const RANGE: &str = "VpcCidr";

const ANYWHERE: &str = "0.0.0.0/0";
const PRIVATE_SERVICES: [(&str, &str); 5] = [
    ("Ec2", "ec2"),
    ("EcrApi", "ecr.api"),
    ("EcrDocker", "ecr.dkr"),
    ("Kms", "kms"),
    ("Sts", "sts"),
];

/// `offered` are the region's zones.
pub fn stack(
    spec: &RosaNetworkSpec,
    region: &str,
    offered: &[String],
    tags: Tags,
) -> Result<NewStack, Fault> {
    let zones = zones(spec, region, offered)?;
    let range = range(spec)?;
    let blocks = range.subnets(24).into_iter().flatten();
    let blocks: Vec<_> = blocks.take(2 * zones.len()).collect();
    if blocks.len() < 2 * zones.len() {
        let message = format!(
            "spec.cidrBlock must hold {} subnets of /24",
            2 * zones.len()
        );
        return Err(Fault::rejected(INVALID, message));
    }
    let mut template = Template {
        name: &spec.stack_name,
        resources: Map::new(),
    };
    let mut parameters = BTreeMap::from([
        (NAME.to_owned(), spec.stack_name.clone()),
        (RANGE.to_owned(), range.to_string()),
    ]);
    template.vpc();
    for (index, (zone, blocks)) in zones.iter().zip(blocks.as_chunks().0).enumerate() {
        let parameter = format!("AZ{}", index + 1);
        template.zone(index + 1, &parameter, *blocks);
        parameters.insert(parameter, zone.clone());
    }
    template.endpoints(region, zones.len());
    let declare = |name: &String| (name.clone(), json!({"Type": "String"}));
    let template = json!({
        "AWSTemplateFormatVersion": "2010-09-09",
        "Description": "The network of a ROSANetwork",
        "Parameters": parameters.keys().map(declare).collect::<Map<_, _>>(),
        "Resources": template.resources,
    });
    Ok(NewStack {
        name: spec.stack_name.clone(),
        template: template.to_string(),
        parameters,
        tags,
    })
}

const INVALID: &str = "InvalidSpec";

pub fn range(spec: &RosaNetworkSpec) -> Result<Ipv4Net, Fault> {
    let range = spec.cidr_block.trim().parse().map(|it: Ipv4Net| it.trunc());
    range.map_err(|_| Fault::rejected(INVALID, "spec.cidrBlock must be an IPv4 range"))
}

fn zones<'a>(
    spec: &'a RosaNetworkSpec,
    region: &str,
    offered: &'a [String],
) -> Result<&'a [String], Fault> {
    let count = spec.availability_zone_count.unwrap_or(1);
    let zones = match spec.availability_zones.as_slice() {
        [] => usize::try_from(count)
            .ok()
            .and_then(|count| offered.get(..count)),
        named => Some(named).filter(|named| named.iter().all(|zone| offered.contains(zone))),
    };
    zones.filter(|zones| (1..=MOST_ZONES).contains(&zones.len())).ok_or_else(|| {
        let message = format!(
            "spec.availabilityZones or availabilityZoneCount must choose 1 to {MOST_ZONES} of the \
             zones of {region}, which are {}",
            offered.join(", ")
        );
        Fault::rejected(INVALID, message)
    })
}

struct Template<'a> {
    name: &'a str,
    resources: Map<String, Value>,
}

impl Template<'_> {
    fn vpc(&mut self) {
        let vpc =
            json!({"CidrBlock": to(RANGE), "EnableDnsSupport": true, "EnableDnsHostnames": true});
        self.tagged(VPC, "VPC", vpc)["Properties"]["Tags"][0]["Value"] = to(NAME);
        self.tagged("Gateway", "InternetGateway", json!({}));
        let attachment = json!({"VpcId": to(VPC), "InternetGatewayId": to("Gateway")});
        self.add("GatewayAttachment", "VPCGatewayAttachment", attachment);
        self.routes("Public", "GatewayId", "Gateway");
    }

    /// `zone` is the parameter that names it.
    fn zone(&mut self, number: usize, zone: &str, [public, private]: [Ipv4Net; 2]) {
        let (address, nat) = (format!("Address{number}"), format!("Nat{number}"));
        let own_routes = format!("Private{number}");
        let public = self.subnet(format!("SubnetPublic{number}"), zone, public, "Public");
        self.subnet(
            format!("{PRIVATE_SUBNET}{number}"),
            zone,
            private,
            &own_routes,
        );
        self.tagged(&address, "EIP", json!({"Domain": "vpc"}))["DependsOn"] =
            json!("GatewayAttachment");
        let allocation = json!({"Fn::GetAtt": [address, "AllocationId"]});
        self.tagged(
            &nat,
            "NatGateway",
            json!({"AllocationId": allocation, "SubnetId": to(&public)}),
        );
        // Through its own gateway, so that no zone goes down with another.
        self.routes(&own_routes, "NatGatewayId", &nat);
    }

    fn subnet(&mut self, id: String, zone: &str, block: Ipv4Net, routes: &str) -> String {
        let is_public = !id.starts_with(PRIVATE_SUBNET);
        let properties = json!({
            "VpcId": to(VPC),
            "AvailabilityZone": to(zone),
            "CidrBlock": block.to_string(),
            "MapPublicIpOnLaunch": is_public,
        });
        let subnet = self.tagged(&id, "Subnet", properties);
        // Where the cluster puts its load balancers.
        let role = if is_public { "elb" } else { "internal-elb" };
        if let Value::Array(tags) = &mut subnet["Properties"]["Tags"] {
            tags.push(json!({"Key": format!("kubernetes.io/role/{role}"), "Value": "1"}));
        }
        let link = json!({"SubnetId": to(&id), "RouteTableId": to(&format!("Routes{routes}"))});
        self.add(&format!("{id}Routes"), "SubnetRouteTableAssociation", link);
        id
    }

    /// A route table that sends everything else to `gateway`.
    fn routes(&mut self, name: &str, property: &str, gateway: &str) {
        let table = format!("Routes{name}");
        self.tagged(&table, "RouteTable", json!({"VpcId": to(VPC)}));
        let route = json!({"RouteTableId": to(&table), "DestinationCidrBlock": ANYWHERE, property: to(gateway)});
        self.add(&format!("{table}Default"), "Route", route)["DependsOn"] =
            json!("GatewayAttachment");
    }

    fn endpoints(&mut self, region: &str, zones: usize) {
        let each = |name: &str| {
            (1..=zones)
                .map(|it| to(&format!("{name}{it}")))
                .collect::<Vec<_>>()
        };
        let service = |name| format!("com.amazonaws.{region}.{name}");
        let mut tables = each("RoutesPrivate");
        tables.push(to("RoutesPublic"));
        let s3 = json!({
            "VpcId": to(VPC),
            "ServiceName": service("s3"),
            "VpcEndpointType": "Gateway",
            "RouteTableIds": tables,
        });
        self.add("EndpointS3", "VPCEndpoint", s3);
        let https =
            json!({"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443, "CidrIp": to(RANGE)});
        let group = json!({
            "VpcId": to(VPC),
            "GroupDescription": "HTTPS from the VPC to its endpoints",
            "SecurityGroupIngress": [https],
        });
        self.tagged("Endpoints", "SecurityGroup", group);
        for (id, name) in PRIVATE_SERVICES {
            let endpoint = json!({
                "VpcId": to(VPC),
                "ServiceName": service(name),
                "VpcEndpointType": "Interface",
                "PrivateDnsEnabled": true,
                "SubnetIds": each(PRIVATE_SUBNET),
                "SecurityGroupIds": [to("Endpoints")],
            });
            self.add(&format!("Endpoint{id}"), "VPCEndpoint", endpoint);
        }
    }

    fn tagged(&mut self, id: &str, type_: &str, mut properties: Value) -> &mut Value {
        properties["Tags"] = json!([
            {"Key": "Name", "Value": format!("{}-{id}", self.name)},
            {"Key": "service", "Value": "ROSA"},
            {"Key": "rosa_managed_policies", "Value": "true"},
            {"Key": "rosa_hcp_policies", "Value": "true"},
        ]);
        self.add(id, type_, properties)
    }

    fn add(&mut self, id: &str, type_: &str, properties: Value) -> &mut Value {
        let resource = json!({"Type": format!("AWS::EC2::{type_}"), "Properties": properties});
        self.resources.entry(id).or_insert(resource)
    }
}

fn to(name: &str) -> Value {
    json!({"Ref": name})
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build(spec: Value) -> Result<Value, Fault> {
        let offered = ["a", "b", "c"].map(String::from);
        let stack = stack(
            &serde_json::from_value(spec).unwrap(),
            "r",
            &offered,
            Tags::new(),
        )?;
        Ok(serde_json::from_str(&stack.template).unwrap())
    }

    #[test]
    fn each_zone_leaves_through_its_own_gateway() {
        let template =
            build(json!({"cidrBlock": "10.1.0.9/22", "availabilityZones": ["c", "a"]})).unwrap();
        let of =
            |id: &str, property: &str| template["Resources"][id]["Properties"][property].clone();
        assert_eq!(of("SubnetPrivate2", "AvailabilityZone"), to("AZ2"));
        assert_eq!(of("SubnetPrivate2", "CidrBlock"), "10.1.3.0/24");
        assert_eq!(
            of("SubnetPrivate2Routes", "RouteTableId"),
            to("RoutesPrivate2")
        );
        assert_eq!(of("RoutesPrivate2Default", "NatGatewayId"), to("Nat2"));
        assert_eq!(of("Nat2", "SubnetId"), to("SubnetPublic2"));
        assert_eq!(of("SubnetPublic2", "AvailabilityZone"), to("AZ2"));
    }

    #[test]
    fn what_the_region_or_the_range_cannot_hold_is_refused() {
        for (spec, cure) in [
            (
                json!({"cidrBlock": "10.0.0.0/16", "availabilityZoneCount": 4}),
                "a, b, c",
            ),
            (
                json!({"cidrBlock": "10.0.0.0/16", "availabilityZones": ["d"]}),
                "a, b, c",
            ),
            (
                json!({"cidrBlock": "10.0.0.0/23", "availabilityZoneCount": 2}),
                "4 subnets",
            ),
            (json!({"cidrBlock": "10.0.0.0/25"}), "2 subnets"),
        ] {
            assert!(build(spec).unwrap_err().why().message.contains(cure));
        }
    }
}
