//! The kinds of resources, and how each is listed and named.

use serde_json::Value;

use crate::ApiError;
use crate::json::Json;

pub(crate) struct Facts {
    pub service: &'static str,
    pub action: &'static str,
    /// The member of the reply that holds them.
    pub list: &'static str,
    pub id: &'static str,
    /// The member with its name, where it has one besides.
    pub name: &'static str,
    pub missing: &'static str,
    /// As in tag specifications and ARNs.
    pub resource_type: &'static str,
    pub prefix: &'static str,
}

macro_rules! kinds {
    ($($kind:ident: $service:literal $action:literal $list:literal $id:literal $name:literal $missing:literal $resource_type:literal $prefix:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Kind { $($kind),+ }

        impl Kind {
            pub(crate) const ALL: &[Self] = &[$(Self::$kind),+];

            pub(crate) fn facts(self) -> Facts {
                match self {
                    $(Self::$kind => Facts {
                        service: $service, action: $action, list: $list, id: $id, name: $name,
                        missing: $missing, resource_type: $resource_type, prefix: $prefix,
                    }),+
                }
            }
        }
    };
}

kinds! {
    Vpc: "ec2" "DescribeVpcs" "Vpcs" "VpcId" "" "InvalidVpcID.NotFound" "vpc" "vpc",
    Subnet: "ec2" "DescribeSubnets" "Subnets" "SubnetId" "" "InvalidSubnetID.NotFound" "subnet" "subnet",
    InternetGateway: "ec2" "DescribeInternetGateways" "InternetGateways" "InternetGatewayId" ""
        "InvalidInternetGatewayID.NotFound" "internet-gateway" "igw",
    EgressOnlyGateway: "ec2" "DescribeEgressOnlyInternetGateways" "EgressOnlyInternetGateways"
        "EgressOnlyInternetGatewayId" "" "InvalidGatewayID.NotFound" "egress-only-internet-gateway" "eigw",
    CarrierGateway: "ec2" "DescribeCarrierGateways" "CarrierGateways" "CarrierGatewayId" ""
        "InvalidCarrierGatewayID.NotFound" "carrier-gateway" "cagw",
    NatGateway: "ec2" "DescribeNatGateways" "NatGateways" "NatGatewayId" "" "NatGatewayNotFound"
        "natgateway" "nat",
    Address: "ec2" "DescribeAddresses" "Addresses" "AllocationId" "PublicIp"
        "InvalidAllocationID.NotFound" "elastic-ip" "eipalloc",
    RouteTable: "ec2" "DescribeRouteTables" "RouteTables" "RouteTableId" ""
        "InvalidRouteTableID.NotFound" "route-table" "rtb",
    SecurityGroup: "ec2" "DescribeSecurityGroups" "SecurityGroups" "GroupId" "GroupName"
        "InvalidGroup.NotFound" "security-group" "sg",
    VpcEndpoint: "ec2" "DescribeVpcEndpoints" "VpcEndpoints" "VpcEndpointId" ""
        "InvalidVpcEndpointId.NotFound" "vpc-endpoint" "vpce",
    NetworkInterface: "ec2" "DescribeNetworkInterfaces" "NetworkInterfaces" "NetworkInterfaceId" ""
        "InvalidNetworkInterfaceID.NotFound" "network-interface" "eni",
    Instance: "ec2" "DescribeInstances" "Reservations" "InstanceId" "" "InvalidInstanceID.NotFound"
        "instance" "i",
    Volume: "ec2" "DescribeVolumes" "Volumes" "VolumeId" "" "InvalidVolume.NotFound" "volume" "vol",
    Host: "ec2" "DescribeHosts" "Hosts" "HostId" "" "InvalidHostID.NotFound" "dedicated-host" "h",
    LaunchTemplate: "ec2" "DescribeLaunchTemplates" "LaunchTemplates" "LaunchTemplateId"
        "LaunchTemplateName" "InvalidLaunchTemplateId.NotFound" "launch-template" "lt",
    Image: "ec2" "DescribeImages" "Images" "ImageId" "Name" "InvalidAMIID.NotFound" "image" "ami",
    Zone: "ec2" "DescribeAvailabilityZones" "AvailabilityZones" "ZoneId" "ZoneName"
        "InvalidParameterValue" "" "",
    KeyPair: "ec2" "DescribeKeyPairs" "KeyPairs" "KeyPairId" "KeyName" "InvalidKeyPair.NotFound"
        "key-pair" "key",
    IpamPool: "ec2" "DescribeIpamPools" "IpamPools" "IpamPoolId" "" "InvalidIpamPoolId.NotFound"
        "ipam-pool" "ipam-pool",
    PublicPool: "ec2" "DescribePublicIpv4Pools" "PublicIpv4Pools" "PoolId" ""
        "InvalidPublicIpv4PoolID.NotFound" "ipv4pool-ec2" "ipv4pool-ec2",
    PlacementGroup: "ec2" "DescribePlacementGroups" "PlacementGroups" "GroupId" "GroupName"
        "InvalidPlacementGroup.Unknown" "placement-group" "pg",
    CapacityReservation: "ec2" "DescribeCapacityReservations" "CapacityReservations"
        "CapacityReservationId" "" "InvalidCapacityReservationId.NotFound" "capacity-reservation" "cr",
    AutoScalingGroup: "autoscaling" "DescribeAutoScalingGroups" "AutoScalingGroups"
        "AutoScalingGroupName" "" "ValidationError" "" "",
    ClassicBalancer: "elb" "DescribeLoadBalancers" "LoadBalancerDescriptions" "LoadBalancerName" ""
        "LoadBalancerNotFound" "loadbalancer" "",
    Balancer: "elbv2" "DescribeLoadBalancers" "LoadBalancers" "LoadBalancerArn" "LoadBalancerName"
        "LoadBalancerNotFound" "loadbalancer" "",
    TargetGroup: "elbv2" "DescribeTargetGroups" "TargetGroups" "TargetGroupArn" "TargetGroupName"
        "TargetGroupNotFound" "targetgroup" "",
    Secret: "secretsmanager" "ListSecrets" "SecretList" "Name" "ARN" "" "" "",
    Parameter: "ssm" "DescribeParameters" "Parameters" "Name" "" "" "" "",
    Bucket: "s3" "ListBuckets" "Buckets" "Name" "" "" "" "",
    Queue: "sqs" "ListQueues" "QueueUrls" "QueueName" "QueueUrl" "" "" "",
    Rule: "events" "ListRules" "Rules" "Name" "" "" "" "",
    Role: "iam" "ListRoles" "Roles" "RoleName" "Arn" "" "" "",
    OidcProvider: "iam" "ListOpenIDConnectProviders" "OpenIDConnectProviderList" "Arn" "" "" "" "",
}

impl Kind {
    /// The id of one of this kind.
    pub fn id(self, resource: &Value) -> &str {
        resource[self.facts().id].str()
    }

    pub(crate) fn is_called(self, resource: &Value, id_or_name: &str) -> bool {
        self.id(resource) == id_or_name || resource[self.facts().name] == id_or_name
    }

    /// The kind of an EC2 id.
    pub(crate) fn of(id: &str) -> Option<Self> {
        let prefix = id.rsplit_once('-')?.0;
        Self::ALL
            .iter()
            .copied()
            .find(|it| it.facts().prefix == prefix)
    }

    pub(crate) fn missing(self, id: &str) -> ApiError {
        let Facts {
            missing,
            resource_type,
            ..
        } = self.facts();
        match self {
            Self::LaunchTemplate if Self::of(id) != Some(self) => ApiError::new(
                "InvalidLaunchTemplateName.NotFoundException",
                format!("The specified launch template, with template name {id}, does not exist."),
            ),
            Self::AutoScalingGroup => ApiError::new(
                missing,
                format!("AutoScalingGroup name not found - AutoScalingGroup '{id}' not found"),
            ),
            _ => ApiError::new(
                missing,
                format!("The {resource_type} '{id}' does not exist"),
            ),
        }
    }
}

/// AWS goes on listing some resources for a while after their end.
pub(crate) fn is_live(resource: &Value) -> bool {
    let state = resource["State"]["Name"].or(resource["State"].str());
    !["deleted", "failed", "released", "terminated"].contains(&state.str())
}
