//! Creation that is interrupted or refused.

use anyhow::Result;
use capstan_testbed::plane::{condition, text};
use capstan_tests_aws::{Bed, Fault, Kind, On};
use serde_json::json;

use super::target;

#[tokio::test]
async fn lost_replies_and_late_lists_make_nothing_twice() -> Result<()> {
    let bed = Bed::new("once").await?;
    for kind in [
        Kind::Vpc,
        Kind::InternetGateway,
        Kind::Address,
        Kind::NatGateway,
        Kind::Subnet,
        Kind::RouteTable,
    ] {
        bed.aws.lag(kind, 3);
    }
    let lost = ["CreateVpc", "AllocateAddress", "CreateNatGateway"].map(|action| {
        bed.aws
            .inject(On::action(action).times(1), Fault::LoseReply)
    });
    let held = bed.aws.inject(
        On::action("CreateInternetGateway").times(1),
        Fault::HoldReply,
    );
    let pair = bed.begin_cluster("web", json!({})).await?;
    held.wait_hits(1).await?;
    bed.manager.restart().await?;
    held.lift();
    bed.ready(&pair.infrastructure).await?;

    assert!(lost.iter().all(|it| it.hits() == 1));
    for kind in [
        Kind::Vpc,
        Kind::InternetGateway,
        Kind::Address,
        Kind::NatGateway,
    ] {
        bed.aws.one(kind).await?;
    }
    assert_eq!(bed.aws.sent("CreateSubnet").len(), 2);
    assert!(
        bed.aws
            .sent("CreateNatGateway")
            .iter()
            .all(|it| it["ClientToken"].is_string())
    );
    bed.remove(&pair).await?;
    bed.assert_account_empty().await
}

#[tokio::test]
async fn a_cluster_that_failed_halfway_says_why_and_deletes_clean() -> Result<()> {
    let bed = Bed::new("halfway").await?;
    let quota = Fault::error(
        "AddressLimitExceeded",
        "The maximum number of addresses has been reached.",
    );
    for (action, fault, words, step) in [
        (
            "AttachInternetGateway",
            Fault::Deny,
            "ec2:AttachInternetGateway",
            "InternetGatewayReady",
        ),
        (
            "AllocateAddress",
            quota,
            "AddressLimitExceeded",
            "NatGatewaysReady",
        ),
        (
            "CreateListener",
            Fault::Deny,
            "elasticloadbalancing:CreateListener",
            "LoadBalancerReady",
        ),
    ] {
        let refusal = bed.aws.inject(On::action(action), fault);
        let pair = bed.begin_cluster(&action.to_lowercase(), json!({})).await?;
        let cluster = bed.not_ready(&pair.infrastructure, words).await?;
        assert_eq!(bed.fault_class(&cluster).await?, "rejected");
        assert_eq!(condition(&cluster, step)["status"], "False");
        assert_eq!(refusal.hits(), 1);
        bed.remove(&pair).await?;
        bed.assert_account_empty().await?;
        refusal.lift();
    }
    Ok(())
}

#[tokio::test]
async fn a_vpc_whose_id_was_never_stored_is_deleted() -> Result<()> {
    let bed = Bed::new("unstored").await?;
    bed.aws.lag(Kind::Vpc, 3);
    let held = bed.aws.inject(On::action("CreateVpc"), Fault::HoldReply);
    let pair = bed.begin_cluster("web", json!({})).await?;
    held.wait_hits(1).await?;
    bed.plane.delete(&pair.infrastructure).await?;
    bed.manager.restart().await?;
    bed.gone(&pair.infrastructure).await?;
    assert_eq!(bed.aws.sent("DeleteVpc").len(), 1);
    bed.assert_account_empty().await
}

#[tokio::test]
async fn a_nat_gateway_that_fails_is_reported_and_replaced() -> Result<()> {
    let bed = Bed::new("nat").await?;
    let held = bed
        .aws
        .inject(On::action("CreateNatGateway").times(1), Fault::Hold);
    let subnets = json!([
        {"id": "out", "availabilityZone": "us-east-1a", "cidrBlock": "10.0.0.0/24", "isIpv6": true, "isPublic": true},
        {"id": "in", "availabilityZone": "us-east-1a", "isIpv6": true},
    ]);
    let spec = json!({"network": {"vpc": {"ipv6": {}}, "subnets": subnets}});
    let pair = bed.begin_cluster("web", spec).await?;
    held.wait_hits(1).await?;
    let gateway = bed.aws.one(Kind::InternetGateway).await?;
    let attachment = json!({"InternetGatewayId": gateway["InternetGatewayId"], "VpcId": gateway["Attachments"][0]["VpcId"]});
    bed.aws
        .call("ec2", "DetachInternetGateway", attachment)
        .await?;
    held.lift();
    let cluster = bed
        .not_ready(&pair.infrastructure, "has no Internet gateway attached")
        .await?;
    assert_eq!(bed.fault_class(&cluster).await?, "rejected");
    assert_eq!(bed.aws.sent("CreateNatGateway").len(), 1);

    bed.retry(&cluster).await?;
    let cluster = bed.ready(&cluster).await?;
    bed.aws.one(Kind::Address).await?;
    // The private subnet has only IPv6, and reaches IPv4 through the gateway.
    let nat = bed.aws.one(Kind::NatGateway).await?;
    let table = text(&cluster, "/spec/network/subnets/1/routeTableId");
    let table = bed.aws.get(Kind::RouteTable, table).await?;
    assert_eq!(target(&table, "64:ff9b::/96"), nat["NatGatewayId"]);
    assert_eq!(bed.aws.get(Kind::Subnet, "in").await?["EnableDns64"], true);
    assert_eq!(
        bed.aws.one(Kind::TargetGroup).await?["IpAddressType"],
        "ipv6"
    );
    bed.remove(&pair).await?;
    bed.assert_account_empty().await
}
