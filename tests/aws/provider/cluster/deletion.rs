//! What a deletion takes with it, and what holds it up.

use anyhow::Result;
use capstan_testbed::plane::{condition, text};
use capstan_tests_aws::{Bed, Kind};
use serde_json::json;

use super::{leave_services, make};

#[tokio::test]
async fn garbage_goes_and_strangers_hold_the_vpc_until_they_leave() -> Result<()> {
    let bed = Bed::new("held").await?;
    let pair = bed.cluster("web", json!({})).await?;
    let cluster = bed.ready(&pair.infrastructure).await?;
    let vpc = text(&cluster, "/spec/network/vpc/id");
    let subnet = text(&cluster, "/spec/network/subnets/0/resourceID");
    leave_services(&bed.aws, vpc, subnet, "shop").await?;
    let group = bed.aws.security_group(vpc, "database").await?;
    let interface =
        json!({"SubnetId": subnet, "Groups": [group], "Description": "RDSNetworkInterface"});
    let interface = make(&bed.aws, "NetworkInterface", interface).await?;

    bed.plane.delete(&cluster).await?;
    let held = bed.not_ready(&cluster, "RDSNetworkInterface").await?;
    let message = text(condition(&held, "Ready"), "/message");
    assert!(
        message.contains(&interface) && message.contains(&format!("{group} (database)")),
        "{message}"
    );
    assert_eq!(bed.fault_class(&cluster).await?, "transient");
    for kind in [
        Kind::ClassicBalancer,
        Kind::Balancer,
        Kind::TargetGroup,
        Kind::NatGateway,
        Kind::Address,
    ] {
        assert!(bed.aws.all(kind).await?.is_empty(), "{kind:?}");
    }
    bed.aws.one(Kind::NetworkInterface).await?;

    bed.aws
        .call(
            "ec2",
            "DeleteNetworkInterface",
            json!({"NetworkInterfaceId": interface}),
        )
        .await?;
    bed.not_ready(&cluster, &format!("cannot delete {vpc}"))
        .await?;
    bed.aws
        .call("ec2", "DeleteSecurityGroup", json!({"GroupId": group}))
        .await?;
    bed.gone(&cluster).await?;
    bed.assert_account_empty().await
}

#[tokio::test]
async fn a_namesake_in_another_namespace_is_not_touched() -> Result<()> {
    let bed = Bed::new("first").await?;
    let other = bed.neighbour("second").await?;
    let classic = json!({"controlPlaneLoadBalancer": {"loadBalancerType": "classic"}});
    let first = bed.cluster("web", classic.clone()).await?;
    let cluster = bed.ready(&first.infrastructure).await?;
    let subnet = text(&cluster, "/spec/network/subnets/0/resourceID");
    leave_services(
        &bed.aws,
        text(&cluster, "/spec/network/vpc/id"),
        subnet,
        "shop",
    )
    .await?;
    let before = bed.aws.inventory().await?;

    // It gets a network of its own, but a classic load balancer's name has no namespace.
    let second = other.begin_cluster("web", classic).await?;
    let clash = format!(
        "load balancer web-apiserver exists and belongs to {}/web",
        bed.namespace
    );
    other.not_ready(&second.infrastructure, &clash).await?;
    assert_eq!(bed.aws.all(Kind::Vpc).await?.len(), 2);
    let network = json!({"controlPlaneLoadBalancer": {"loadBalancerType": "nlb"}});
    other.edit(&second.infrastructure, network).await?;
    other.ready(&second.infrastructure).await?;
    other.remove(&second).await?;
    assert_eq!(bed.aws.inventory().await?, before);

    // Nor does naming the first one's VPC give it a title to anything there.
    let subnets = json!([{"id": subnet}]);
    let inside = json!({"network": {"vpc": {"id": cluster["spec"]["network"]["vpc"]["id"]}, "subnets": subnets}});
    let mutations = bed.aws.mutations().len();
    let third = other.begin_cluster("web", inside).await?;
    other
        .not_ready(&third.infrastructure, "security group web-apiserver-lb")
        .await?;
    other.remove(&third).await?;
    assert_eq!(bed.aws.mutations().len(), mutations);
    Ok(())
}
