//! Clusters in a user's own VPC.

use anyhow::Result;
use capstan_tests_aws::{Bed, Kind, merged, tags};
use serde_json::json;

use super::{CLOUD_KEY, group_id, inside, leave_services, listening_balancer, rules, tag};

const PUBLIC_KEY: &str = "kubernetes.io/role/elb";

#[tokio::test]
async fn a_users_network_ends_as_it_began() -> Result<()> {
    let bed = Bed::new("existing").await?;
    let network = bed.aws.network(1).await?;
    let (vpc, public) = (&network.vpc, &network.public[0]);
    tag(&bed.aws, public, &[("team", "theirs")]).await?;
    // Users are told to give this group the cloud controller's tag.
    let group = bed.aws.security_group(vpc, "theirs").await?;
    tag(&bed.aws, &group, &[(CLOUD_KEY, "owned")]).await?;
    let balancer = json!({"Name": "theirs", "Type": "network", "Subnets": [public]});
    let targets = json!({"Name": "theirs", "VpcId": vpc, "Protocol": "TCP", "Port": 6443});
    let balancer = listening_balancer(&bed.aws, balancer, targets, 6443).await?;
    let before = bed.aws.inventory().await?;

    let spec = json!({
        "additionalTags": {"team": "ours", "cost": "7"},
        "network": {"securityGroupOverrides": {"lb": group}},
        "controlPlaneLoadBalancer": {"name": "theirs", "crossZoneLoadBalancing": true},
    });
    let web = bed.cluster("web", merged(inside(&network), spec)).await?;
    let other = bed.cluster("other", inside(&network)).await?;
    let cluster = bed.ready(&web.infrastructure).await?;
    assert_eq!(
        cluster["spec"]["controlPlaneEndpoint"]["host"],
        balancer["DNSName"]
    );
    assert_eq!(cluster["spec"]["network"]["subnets"][0]["isPublic"], true);
    assert_eq!(group_id(&cluster, "lb"), group);
    assert!(rules(&bed.aws.get(Kind::SecurityGroup, &group).await?).is_empty());
    let sent = bed.aws.mutations();
    let touches = |id: &str| sent.iter().any(|it| it.params.to_string().contains(id));
    assert!(!touches("loadbalancer/net/theirs/"));
    let shared = tags(&bed.aws.get(Kind::Subnet, public).await?);
    assert_eq!(
        [CLOUD_KEY, PUBLIC_KEY, "team", "cost"].map(|key| &shared[key]),
        ["shared", "1", "theirs", "7"]
    );
    bed.assert_at_rest().await?;

    leave_services(&bed.aws, vpc, public, "shop").await?;
    bed.remove(&web).await?;
    let shared = tags(&bed.aws.get(Kind::Subnet, public).await?);
    assert!(
        shared.contains_key(PUBLIC_KEY) && !shared.contains_key(CLOUD_KEY),
        "{shared:?}"
    );
    bed.remove(&other).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn garbage_and_tags_can_be_declined() -> Result<()> {
    let bed = Bed::with(
        "declined",
        &["--feature-gates=TagUnmanagedNetworkResources=false"],
    )
    .await?;
    let network = bed.aws.network(1).await?;
    leave_services(&bed.aws, &network.vpc, &network.public[0], "shop").await?;
    let before = bed.aws.inventory().await?;

    let disabled = json!({"controlPlaneLoadBalancer": {"loadBalancerType": "disabled"}});
    let pair = bed
        .begin_cluster("web", merged(inside(&network), disabled))
        .await?;
    let cluster = &pair.infrastructure;
    bed.says(cluster, "Ready", "WaitForExternalControlPlaneEndpoint")
        .await?;
    bed.edit(
        cluster,
        json!({"controlPlaneEndpoint": {"host": "api.example.com", "port": 443}}),
    )
    .await?;
    bed.ready(cluster).await?;
    assert!(bed.aws.sent("CreateTags").is_empty() && bed.aws.sent("CreateLoadBalancer").is_empty());

    bed.plane
        .annotate(
            cluster,
            "aws.cluster.x-k8s.io/external-resource-gc",
            Some("false"),
        )
        .await?;
    bed.remove(&pair).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn what_is_not_there_is_named() -> Result<()> {
    let bed = Bed::new("missing").await?;
    let network = bed.aws.network(1).await?;
    bed.aws.security_group(&network.vpc, "clash-node").await?;
    let before = bed.aws.inventory().await?;
    for (name, wrong, words) in [
        (
            "vpc",
            json!({"vpc": {"id": "vpc-0123456789abcdef0"}}),
            "has no VPC vpc-0123456789abcdef0",
        ),
        (
            "none",
            json!({"subnets": null}),
            "list the subnets of the existing VPC",
        ),
        (
            "subnet",
            json!({"subnets": [{"id": "subnet-0123"}]}),
            "subnet subnet-0123 of spec.network.subnets",
        ),
        (
            "group",
            json!({"securityGroupOverrides": {"node": "sg-0123"}}),
            "securityGroupOverrides.node",
        ),
        ("clash", json!({}), "security group clash-node"),
    ] {
        let pair = bed
            .begin_cluster(name, merged(inside(&network), json!({"network": wrong})))
            .await?;
        bed.not_ready(&pair.infrastructure, words).await?;
        bed.remove(&pair).await?;
    }
    assert!(bed.aws.mutations().is_empty());
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}
