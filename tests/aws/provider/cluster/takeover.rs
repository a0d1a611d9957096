//! A cluster as the Go provider leaves it.

use anyhow::Result;
use capstan_testbed::plane::text;
use capstan_tests_aws::{Account, Bed, Kind, manifests, tags};
use serde_json::{Value, json};

use super::{CLOUD_KEY, OWNED_KEY, ROLE_KEY, listening_balancer, make, tag, tag_list};

const ZONE: &str = "us-east-1a";
const BALANCER: &str = "web-api";

fn go_tags<'a>(
    name: &'a str,
    role: &'a str,
    more: &[(&'a str, &'a str)],
) -> Vec<(&'a str, &'a str)> {
    [
        &[
            ("Name", name),
            (OWNED_KEY, "owned"),
            (ROLE_KEY, role),
            ("team", "a"),
        ],
        more,
    ]
    .concat()
}

async fn made(aws: &Account, noun: &str, params: Value, tags: &[(&str, &str)]) -> Result<String> {
    let id = make(aws, noun, params).await?;
    tag(aws, &id, tags).await?;
    Ok(id)
}

/// Returns the spec's `network`, and the NAT gateway's address.
async fn go_network(aws: &Account) -> Result<(Value, String)> {
    let ec2 = async |action: &str, params| aws.call("ec2", action, params).await;
    let vpc = made(
        aws,
        "Vpc",
        json!({"CidrBlock": "10.0.0.0/16"}),
        &go_tags("web-vpc", "common", &[]),
    )
    .await?;
    ec2(
        "ModifyVpcAttribute",
        json!({"VpcId": vpc, "EnableDnsHostnames": {"Value": true}}),
    )
    .await?;
    let gateway = made(
        aws,
        "InternetGateway",
        json!({}),
        &go_tags("web-igw", "common", &[]),
    )
    .await?;
    ec2(
        "AttachInternetGateway",
        json!({"InternetGatewayId": gateway, "VpcId": vpc}),
    )
    .await?;
    let address = ec2("AllocateAddress", json!({"Domain": "vpc"})).await?;
    tag(
        aws,
        text(&address, "/AllocationId"),
        &go_tags("web-eip-common", "common", &[]),
    )
    .await?;
    let (mut subnets, mut way_out) = (Vec::new(), ("GatewayId", gateway.clone()));
    for (role, range, key) in [
        ("public", "10.0.0.0/17", "kubernetes.io/role/elb"),
        (
            "private",
            "10.0.128.0/17",
            "kubernetes.io/role/internal-elb",
        ),
    ] {
        let (name, table) = (
            format!("web-subnet-{role}-{ZONE}"),
            format!("web-rt-{role}-{ZONE}"),
        );
        let params = json!({"VpcId": vpc, "AvailabilityZone": ZONE, "CidrBlock": range});
        let id = made(
            aws,
            "Subnet",
            params,
            &go_tags(&name, role, &[(CLOUD_KEY, "owned"), (key, "1")]),
        )
        .await?;
        let table = made(
            aws,
            "RouteTable",
            json!({"VpcId": vpc}),
            &go_tags(&table, "common", &[(CLOUD_KEY, "owned")]),
        )
        .await?;
        ec2("CreateRoute", json!({"RouteTableId": table, "DestinationCidrBlock": "0.0.0.0/0", way_out.0: way_out.1})).await?;
        ec2(
            "AssociateRouteTable",
            json!({"RouteTableId": table, "SubnetId": id}),
        )
        .await?;
        let mut subnet = json!({
            "id": name, "resourceID": id, "cidrBlock": range, "availabilityZone": ZONE, "isPublic": role == "public",
            "routeTableId": table, "tags": {"Name": name}, "zoneType": "availability-zone",
        });
        if role == "public" {
            let params = json!({"SubnetId": id, "AllocationId": address["AllocationId"]});
            way_out = (
                "NatGatewayId",
                made(
                    aws,
                    "NatGateway",
                    params,
                    &go_tags("web-nat", "common", &[]),
                )
                .await?,
            );
            subnet["natGatewayId"] = json!(way_out.1);
        }
        subnets.push(subnet);
    }
    let found = tags(&aws.get(Kind::Vpc, &vpc).await?);
    let vpc =
        json!({"id": vpc, "cidrBlock": "10.0.0.0/16", "internetGatewayId": gateway, "tags": found});
    Ok((
        json!({"vpc": vpc, "subnets": subnets}),
        text(&address, "/PublicIp").into(),
    ))
}

/// Returns the id of the load balancer's group.
async fn go_groups(aws: &Account, vpc: &str, nat_ip: &str) -> Result<String> {
    let group = async |role: &str, more| {
        let name = format!("web-{role}");
        let id = aws.security_group(vpc, &name).await?;
        tag(aws, &id, &go_tags(&name, role, more))
            .await
            .map(|()| id)
    };
    let (front, joint) = (
        group("apiserver-lb", &[]).await?,
        group("lb", &[(CLOUD_KEY, "owned")]).await?,
    );
    let (control, node) = (group("controlplane", &[]).await?, group("node", &[]).await?);
    let (nat, anywhere, within) = (
        format!("{nat_ip}/32"),
        "0.0.0.0/0".to_owned(),
        "10.0.0.0/16".to_owned(),
    );
    for (group, protocol, ports, sources) in [
        (&front, "tcp", Some((6443, 6443)), vec![&nat, &anywhere]),
        (&joint, "tcp", Some((6443, 6443)), vec![&within]),
        (
            &control,
            "tcp",
            Some((6443, 6443)),
            vec![&front, &control, &node],
        ),
        (&control, "tcp", Some((2379, 2379)), vec![&control]),
        (&control, "tcp", Some((2380, 2380)), vec![&control]),
        (&control, "tcp", Some((179, 179)), vec![&control, &node]),
        (&control, "4", None, vec![&control, &node]),
        (&node, "tcp", Some((179, 179)), vec![&control, &node]),
        (&node, "4", None, vec![&control, &node]),
        (&node, "tcp", Some((10250, 10250)), vec![&control, &node]),
        (&node, "tcp", Some((30000, 32767)), vec![&anywhere]),
    ] {
        let mut rule = match sources[0].starts_with("sg-") {
            true => {
                json!({"UserIdGroupPairs": sources.iter().map(|it| json!({"GroupId": it})).collect::<Value>()})
            }
            false => {
                json!({"IpRanges": sources.iter().map(|it| json!({"CidrIp": it})).collect::<Value>()})
            }
        };
        rule["IpProtocol"] = protocol.into();
        if let Some((from, to)) = ports {
            (rule["FromPort"], rule["ToPort"]) = (from.into(), to.into());
        }
        let params = json!({"GroupId": group, "IpPermissions": [rule]});
        aws.call("ec2", "AuthorizeSecurityGroupIngress", params)
            .await?;
    }
    Ok(front)
}

#[tokio::test]
async fn taking_over_changes_nothing_and_can_delete_everything() -> Result<()> {
    let bed = Bed::new("takeover").await?;
    let (network, nat_ip) = go_network(&bed.aws).await?;
    let vpc = text(&network, "/vpc/id");
    let group = go_groups(&bed.aws, vpc, &nat_ip).await?;
    let tags = tag_list(&go_tags(BALANCER, "apiserver", &[]));
    let balancer = json!({
        "Name": BALANCER, "Type": "network", "Subnets": [network["subnets"][0]["resourceID"]],
        "SecurityGroups": [group], "Tags": tags,
    });
    let targets = json!({"Name": "apiserver-target-x7k2p", "VpcId": vpc, "Protocol": "TCP", "Port": 6443, "Tags": tags});
    let balancer = listening_balancer(&bed.aws, balancer, targets, 6443).await?;
    let spec = json!({
        "network": network,
        "additionalTags": {"team": "a"},
        "controlPlaneLoadBalancer": {"name": BALANCER},
        "controlPlaneEndpoint": {"host": balancer["DNSName"], "port": 6443},
    });
    let before = bed.aws.inventory().await?;

    // A copy of the manifest has no finalizer, and so no title.
    let other = bed.neighbour("copy").await?;
    let copy = other.begin_cluster("web", spec.clone()).await?;
    other
        .not_ready(&copy.infrastructure, "was not made for this object")
        .await?;
    other.remove(&copy).await?;

    let mut cluster = manifests::cluster("web", spec);
    cluster["metadata"]["finalizers"] = json!(["awscluster.infrastructure.cluster.x-k8s.io"]);
    let pair = bed.core.cluster(cluster).await?;
    let cluster = bed.ready(&pair.infrastructure).await?;
    assert_eq!(cluster["spec"], pair.infrastructure["spec"]);
    assert_eq!(
        cluster["status"]["networkStatus"]["natGatewaysIPs"],
        json!([nat_ip])
    );
    let sent: Vec<_> = bed
        .aws
        .mutations()
        .iter()
        .map(ToString::to_string)
        .collect();
    assert!(sent.is_empty(), "{sent:#?}");
    assert_eq!(bed.aws.inventory().await?, before);

    bed.remove(&pair).await?;
    bed.assert_account_empty().await
}
