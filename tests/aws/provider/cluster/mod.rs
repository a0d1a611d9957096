//! AWSCluster.

mod balancer_fields;
mod deletion;
mod existing;
mod faults;
mod fields;
mod ingress;
mod lifecycle;
pub mod network_fields;
mod takeover;

use anyhow::Result;
use capstan_testbed::plane::{items, text};
use capstan_tests_aws::{Account, Network};
use serde_json::{Value, json};

const OWNED_KEY: &str = "sigs.k8s.io/cluster-api-provider-aws/cluster/web";
const CLOUD_KEY: &str = "kubernetes.io/cluster/web";
const ROLE_KEY: &str = "sigs.k8s.io/cluster-api-provider-aws/role";

fn tag_list(pairs: &[(&str, &str)]) -> Value {
    pairs
        .iter()
        .map(|(key, value)| json!({"Key": key, "Value": value}))
        .collect()
}

async fn tag(aws: &Account, id: &str, pairs: &[(&str, &str)]) -> Result<()> {
    let params = json!({"Resources": [id], "Tags": tag_list(pairs)});
    aws.call("ec2", "CreateTags", params).await.map(drop)
}

/// Creates something in EC2 as its user would, and returns its id.
async fn make(aws: &Account, noun: &str, params: Value) -> Result<String> {
    let reply = aws.call("ec2", &format!("Create{noun}"), params).await?;
    Ok(text(&reply, &format!("/{noun}/{noun}Id")).into())
}

/// A spec that uses all of a network.
fn inside(network: &Network) -> Value {
    let ids = network.public.iter().chain(&network.private);
    let subnets: Value = ids.map(|id| json!({"id": id})).collect();
    json!({"network": {"vpc": {"id": network.vpc}, "subnets": subnets}})
}

/// A sorted line for each source of each rule: `tcp 22-22 10.0.0.0/8 SSH`.
fn rules(group: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for rule in items(group, "/IpPermissions") {
        let (protocol, from, to) = (
            text(rule, "/IpProtocol"),
            &rule["FromPort"],
            &rule["ToPort"],
        );
        let ports = if from.is_null() {
            "all".into()
        } else {
            format!("{from}-{to}")
        };
        for (list, field) in [
            ("/IpRanges", "/CidrIp"),
            ("/Ipv6Ranges", "/CidrIpv6"),
            ("/UserIdGroupPairs", "/GroupId"),
        ] {
            let line = |it| {
                format!(
                    "{protocol} {ports} {} {}",
                    text(it, field),
                    text(it, "/Description")
                )
            };
            lines.extend(items(rule, list).iter().map(line));
        }
    }
    lines.sort();
    lines
}

/// The id of what a table sends a destination to.
fn target<'a>(table: &'a Value, destination: &str) -> &'a str {
    let is_it = |it: &&Value| {
        it["DestinationCidrBlock"] == destination || it["DestinationIpv6CidrBlock"] == destination
    };
    let route = items(table, "/Routes")
        .iter()
        .find(is_it)
        .unwrap_or(&Value::Null);
    let fields = [
        "GatewayId",
        "NatGatewayId",
        "EgressOnlyInternetGatewayId",
        "CarrierGatewayId",
    ];
    fields
        .iter()
        .find_map(|field| route[field].as_str())
        .unwrap_or_default()
}

fn group_id<'a>(cluster: &'a Value, role: &str) -> &'a str {
    text(
        cluster,
        &format!("/status/networkStatus/securityGroups/{role}/id"),
    )
}

/// What the cloud controller of a cluster named `web` makes for two Services.
async fn leave_services(aws: &Account, vpc: &str, subnet: &str, name: &str) -> Result<()> {
    let group = aws.security_group(vpc, &format!("k8s-elb-{name}")).await?;
    tag(aws, &group, &[(CLOUD_KEY, "owned")]).await?;
    let tags = tag_list(&[
        (CLOUD_KEY, "owned"),
        ("kubernetes.io/service-name", "shop/front"),
    ]);
    let classic = json!({
        "LoadBalancerName": name, "Subnets": [subnet], "SecurityGroups": [group], "Tags": tags,
        "Listeners": [{"Protocol": "TCP", "LoadBalancerPort": 80, "InstancePort": 30080}],
    });
    aws.call("elb", "CreateLoadBalancer", classic).await?;
    let balancer = json!({"Name": name, "Type": "network", "Subnets": [subnet], "Tags": tags});
    let targets =
        json!({"Name": name, "VpcId": vpc, "Protocol": "TCP", "Port": 30081, "Tags": tags});
    listening_balancer(aws, balancer, targets, 81)
        .await
        .map(drop)
}

/// Returns the load balancer.
async fn listening_balancer(
    aws: &Account,
    balancer: Value,
    targets: Value,
    port: u16,
) -> Result<Value> {
    let balancer =
        aws.call("elbv2", "CreateLoadBalancer", balancer).await?["LoadBalancers"][0].take();
    let targets = aws.call("elbv2", "CreateTargetGroup", targets).await?;
    let listener = json!({
        "LoadBalancerArn": balancer["LoadBalancerArn"], "Protocol": "TCP", "Port": port,
        "DefaultActions": [{"Type": "forward", "TargetGroupArn": targets["TargetGroups"][0]["TargetGroupArn"]}],
    });
    aws.call("elbv2", "CreateListener", listener).await?;
    Ok(balancer)
}
