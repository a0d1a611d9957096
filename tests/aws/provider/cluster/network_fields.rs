//! Every field of `network` and `bastion`, which AWSCluster and AWSManagedControlPlane share.

use anyhow::Result;
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::{items, text};
use capstan_tests_aws::{Bed, Kind, images, name, tags};
use serde_json::{Value, json};

use super::ingress::{add_rules, admits, ingress};
use super::{group_id, rules, tag_list, target};

/// A random choice of two zones in three is the ordered one a sixth of the time.
const RANDOM_ATTEMPTS: usize = 10;

/// `make` merges a spec into a new object of that name, and returns it once it is ready. The objects
/// are returned: one with most things set, one with default subnets, and one in an existing VPC.
/// For EKS, `cni` and `nodePortIngressRuleCidrBlocks` are left open.
pub async fn network_fields(
    bed: &Bed,
    ledger: &mut Ledger,
    make: impl AsyncFn(&str, Value) -> Result<Value>,
    is_eks: bool,
) -> Result<[Value; 3]> {
    let rich = make("rich", rich_spec(bed, is_eks).await?).await?;
    let rich = rich_rules(bed, ledger, &rich, is_eks).await?;
    rich_network(bed, ledger, &rich).await?;

    let mut plain = Value::Null;
    let zones = |it: &Value| {
        [0, 2].map(|index| it["spec"]["network"]["subnets"][index]["availabilityZone"].clone())
    };
    for attempt in 0..RANDOM_ATTEMPTS {
        let vpc = json!({
            "cidrBlock": "172.20.0.0/16", "ipv6": {"cidrBlock": "2001:db8:42:4200::/56", "poolId": "ipv6pool-ec2-42"},
            "availabilityZoneUsageLimit": 2, "availabilityZoneSelection": "Random", "subnetSchema": "PreferPublic",
        });
        let bastion = json!({"enabled": true, "disableIngressRules": true});
        plain = make(
            &format!("plain-{attempt}"),
            json!({"network": {"vpc": vpc}, "bastion": bastion}),
        )
        .await?;
        if zones(&plain) != ["us-east-1a", "us-east-1b"] {
            break;
        }
    }
    let vpc = bed
        .aws
        .get(Kind::Vpc, text(&plain, "/spec/network/vpc/id"))
        .await?;
    let mut subnets = bed.aws.all(Kind::Subnet).await?;
    subnets.retain(|it| it["VpcId"] == vpc["VpcId"]);
    let is_sized = |it: &Value| {
        text(it, "/CidrBlock").ends_with(if it["MapPublicIpOnLaunch"] == true {
            "/18"
        } else {
            "/19"
        })
    };
    let ipv6 = &vpc["Ipv6CidrBlockAssociationSet"][0];
    let bastion = bed
        .aws
        .get(Kind::SecurityGroup, group_id(&plain, "bastion"))
        .await?;
    ledger
        .of(&plain)
        .shown("network.vpc.cidrBlock", vpc["CidrBlock"] == "172.20.0.0/16")
        .shown(
            "network.vpc.ipv6.cidrBlock",
            ipv6["Ipv6CidrBlock"] == "2001:db8:42:4200::/56",
        )
        .shown(
            "network.vpc.ipv6.poolId",
            ipv6["Ipv6Pool"] == "ipv6pool-ec2-42",
        )
        .equals("network.vpc.availabilityZoneUsageLimit", subnets.len() / 2)
        .shown(
            "network.vpc.availabilityZoneSelection",
            zones(&plain) != ["us-east-1a", "us-east-1b"],
        )
        .shown("network.vpc.subnetSchema", subnets.iter().all(is_sized))
        .shown("bastion.disableIngressRules", rules(&bastion).is_empty());

    let network = bed.aws.network(2).await?;
    let role = if is_eks {
        "node-eks-additional"
    } else {
        "node"
    };
    let group = bed.aws.security_group(&network.vpc, "theirs").await?;
    let ids: Vec<_> = network.public.iter().chain(&network.private).collect();
    let subnets: Value = ids
        .iter()
        .map(|id| json!({"id": format!("my-{id}"), "resourceID": id}))
        .collect();
    let spec = json!({"vpc": {"id": network.vpc}, "subnets": subnets, "securityGroupOverrides": {role: group}});
    let existing = make("existing", json!({"network": spec})).await?;
    let mut shared = bed.aws.all(Kind::Subnet).await?;
    shared.retain(|it| {
        it["VpcId"] == network.vpc && tags(it).values().any(|value| value == "shared")
    });
    let own = bed
        .aws
        .get(Kind::SecurityGroup, &format!("{}-{role}", name(&existing)))
        .await;
    ledger
        .of(&existing)
        .shown(
            "network.vpc.id",
            bed.aws.get(Kind::Vpc, "existing-vpc").await.is_err(),
        )
        .shown("network.subnets[].resourceID", shared.len() == ids.len())
        .shown(
            "network.securityGroupOverrides",
            own.is_err() && group_id(&existing, role) == group,
        );
    Ok([rich, plain, existing])
}

async fn rich_spec(bed: &Bed, is_eks: bool) -> Result<Value> {
    let ipam = async |family: &str, length: u8| {
        let named = json!([{"ResourceType": "ipam-pool", "Tags": tag_list(&[("Name", family)])}]);
        let params = json!({"IpamScopeId": "ipam-scope-1", "AddressFamily": family, "TagSpecifications": named});
        let id = super::make(&bed.aws, "IpamPool", params).await?;
        anyhow::Ok(json!({"id": id, "name": family, "netmaskLength": length}))
    };
    // Its one address is too few for two NAT gateways.
    let pool = bed
        .aws
        .call("ec2", "CreatePublicIpv4Pool", json!({}))
        .await?["PoolId"]
        .take();
    let addresses = json!({"PoolId": pool, "IpamPoolId": "ipam-pool-1", "NetmaskLength": 32});
    bed.aws
        .call("ec2", "ProvisionPublicIpv4PoolCidr", addresses)
        .await?;
    let subnet = |id: &str, zone: &str, range: &str, is_ipv6: bool| {
        let is_public = id.starts_with("out");
        json!({"id": id, "availabilityZone": format!("us-east-1{zone}"), "cidrBlock": range, "isPublic": is_public, "isIpv6": is_ipv6})
    };
    let mut subnets = json!([
        subnet("out-a", "a", "10.128.0.0/24", true),
        subnet("in-a", "a", "100.64.0.0/24", true),
        subnet("out-b", "b", "10.128.2.0/24", true),
        subnet("in-b", "b", "10.128.3.0/24", true),
        subnet("in-local", "-nyc-1a", "10.128.4.0/24", false),
        subnet("out-carrier", "-wl1-nyc-wlz-1", "10.128.5.0/24", false),
    ]);
    subnets[0]["ipv6CidrBlock"] = "2001:db8:100:77::/64".into();
    subnets[0]["tags"] = json!({"purpose": "front-door"});
    let mut network = json!({
        "vpc": {
            "ipamPool": ipam("ipv4", 18).await?,
            "ipv6": {"ipamPool": ipam("ipv6", 52).await?},
            "secondaryCidrBlocks": [{"ipv4CidrBlock": "100.64.0.0/16"}],
            "emptyRoutesDefaultVPCSecurityGroup": true,
            "privateDnsHostnameTypeOnLaunch": "resource-name",
            "elasticIpPool": {"publicIpv4Pool": pool, "publicIpv4PoolFallbackOrder": "amazon-pool"},
        },
        "subnets": subnets,
    });
    if !is_eks {
        network["cni"] = json!({"cniIngressRules": [{"description": "overlay", "protocol": "udp", "fromPort": 4789, "toPort": 4790}]});
        network["nodePortIngressRuleCidrBlocks"] = json!(["203.0.113.0/24", "2001:db8:8::/48"]);
    }
    let ranges = ["192.0.2.0/24", "2001:db8:9::/48"];
    let bastion = json!({"enabled": true, "allowedCIDRBlocks": ranges, "instanceType": "t3.small", "ami": images::X86});
    Ok(json!({"network": network, "bastion": bastion}))
}

async fn rich_rules(bed: &Bed, ledger: &mut Ledger, rich: &Value, is_eks: bool) -> Result<Value> {
    let [control_plane, node] = if is_eks {
        ["node-eks-additional"; 2]
    } else {
        ["controlplane", "node"]
    };
    let bastion = group_id(rich, "bastion");
    let lists = json!({
        "additionalControlPlaneIngressRules": ingress(1100, bastion, node),
        "additionalNodeIngressRules": ingress(1200, bastion, control_plane),
    });
    let last = "/spec/network/additionalNodeIngressRules";
    let rich = add_rules(bed, rich, json!({"network": lists}), node, last).await?;
    let admitted = admits(
        bed,
        &rich,
        control_plane,
        "/spec/network/additionalControlPlaneIngressRules",
    )
    .await?;
    let instance = bed
        .aws
        .get(Kind::Instance, text(&rich, "/status/bastion/id"))
        .await?;
    let lines =
        async |id| anyhow::Ok(rules(&bed.aws.get(Kind::SecurityGroup, id).await?).join("\n"));
    let mut evidence = ledger.of(&rich);
    evidence
        .shown("network.additionalControlPlaneIngressRules", admitted)
        .shown(
            "network.additionalNodeIngressRules",
            admits(bed, &rich, node, last).await?,
        )
        .shown("bastion.enabled", instance["State"]["Name"] == "running")
        .mapped(
            &instance,
            &[
                ("bastion.instanceType", "InstanceType"),
                ("bastion.ami", "ImageId"),
            ],
        )
        .carried(&["bastion.allowedCIDRBlocks"], &lines(bastion).await?);
    if !is_eks {
        evidence.carried(
            &["network.cni", "network.nodePortIngressRuleCidrBlocks"],
            &lines(group_id(&rich, node)).await?,
        );
    }
    Ok(rich)
}

async fn rich_network(bed: &Bed, ledger: &mut Ledger, rich: &Value) -> Result<()> {
    let spec = &rich["spec"]["network"];
    let vpc = bed.aws.get(Kind::Vpc, text(spec, "/vpc/id")).await?;
    let (mut subnets, mut tables) = (Vec::new(), Vec::new());
    for subnet in items(spec, "/subnets") {
        subnets.push(bed.aws.get(Kind::Subnet, text(subnet, "/id")).await?);
        tables.push(
            bed.aws
                .get(Kind::RouteTable, text(subnet, "/routeTableId"))
                .await?,
        );
    }
    let each = |field: &str| {
        subnets
            .iter()
            .map(|it| it[field].clone())
            .collect::<Vec<_>>()
    };
    let ipv6 = |index: usize| {
        text(
            &subnets[index],
            "/Ipv6CidrBlockAssociationSet/0/Ipv6CidrBlock",
        )
    };
    let way_out = |index: usize| target(&tables[index], "0.0.0.0/0");
    let is_served = |(subnet, table): (&Value, &Value)| {
        table["Associations"][0]["SubnetId"] == subnet["SubnetId"]
    };
    let request = bed.aws.sent("CreateVpc").pop().unwrap_or_default();
    let lookups = json!(bed.aws.sent("DescribeIpamPools")).to_string();
    let mut groups = bed.aws.all(Kind::SecurityGroup).await?;
    groups.retain(|it| it["VpcId"] == vpc["VpcId"] && it["GroupName"] == "default");
    let is_empty =
        |it: &Value| rules(it).is_empty() && items(it, "/IpPermissionsEgress").is_empty();
    let mut pools: Vec<_> = bed
        .aws
        .all(Kind::Address)
        .await?
        .iter()
        .map(|it| text(it, "/PublicIpv4Pool").to_owned())
        .collect();
    pools.sort();
    pools.dedup();
    let names = each("PrivateDnsNameOptionsOnLaunch");
    let is_found =
        |(key, value): (&String, &Value)| tags(&vpc).get(key).is_some_and(|it| value == it);
    ledger
        .of(rich)
        .mapped(
            &request,
            &[
                ("network.vpc.ipamPool.id", "Ipv4IpamPoolId"),
                ("network.vpc.ipamPool.netmaskLength", "Ipv4NetmaskLength"),
                ("network.vpc.ipv6.ipamPool.id", "Ipv6IpamPoolId"),
                (
                    "network.vpc.ipv6.ipamPool.netmaskLength",
                    "Ipv6NetmaskLength",
                ),
            ],
        )
        .carried(
            &[
                "network.vpc.ipamPool.name",
                "network.vpc.ipv6.ipamPool.name",
            ],
            &lookups,
        )
        .carried(&["network.vpc.secondaryCidrBlocks"], &vpc.to_string())
        .shown(
            "network.vpc.tags",
            spec["vpc"]["tags"]
                .as_object()
                .is_some_and(|it| it.iter().all(is_found)),
        )
        .shown(
            "network.vpc.emptyRoutesDefaultVPCSecurityGroup",
            groups.len() == 1 && groups.iter().all(is_empty),
        )
        .shown(
            "network.vpc.privateDnsHostnameTypeOnLaunch",
            names.iter().all(|it| it["HostnameType"] == "resource-name"),
        )
        .equals("network.vpc.elasticIpPool.publicIpv4Pool", pools.last())
        .shown(
            "network.vpc.elasticIpPool.publicIpv4PoolFallbackOrder",
            pools.len() == 2 && pools[0] == "amazon",
        )
        .equals("network.vpc.internetGatewayId", target(&tables[0], "::/0"))
        .equals(
            "network.vpc.ipv6.egressOnlyInternetGatewayId",
            target(&tables[1], "::/0"),
        )
        .equals("network.vpc.carrierGatewayId", way_out(5))
        .equals(
            "network.subnets[].id",
            subnets
                .iter()
                .map(|it| tags(it)["Name"].clone())
                .collect::<Vec<_>>(),
        )
        .equals(
            "network.subnets[].availabilityZone",
            each("AvailabilityZone"),
        )
        .shown(
            "network.subnets[].cidrBlock",
            subnets[1]["CidrBlock"] == "100.64.0.0/24",
        )
        .shown(
            "network.subnets[].ipv6CidrBlock",
            ipv6(0) == "2001:db8:100:77::/64",
        )
        .shown(
            "network.subnets[].isIpv6",
            ipv6(1) == "2001:db8:100:1::/64" && ipv6(4).is_empty(),
        )
        .shown(
            "network.subnets[].isPublic",
            way_out(0).starts_with("igw-") && way_out(1).starts_with("nat-"),
        )
        .equals("network.subnets[].natGatewayId", [way_out(1), way_out(3)])
        .shown(
            "network.subnets[].routeTableId",
            subnets.iter().zip(&tables).all(is_served),
        )
        .carried(&["network.subnets[].tags"], &json!(subnets).to_string())
        .shown(
            "network.subnets[].zoneType",
            !tags(&subnets[4]).contains_key("kubernetes.io/role/internal-elb"),
        )
        .shown("network.subnets[].parentZoneName", way_out(4) == way_out(1));
    Ok(())
}
