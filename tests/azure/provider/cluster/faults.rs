//! Quotas, policies and locks.

use capstan_fake_azure::{ArmError, Effect, When};
use capstan_testbed::plane::condition;

use super::*;

/// The fault is a refusal, which neither an event nor a restart sends again.
async fn is_refused(bed: &Bed, reason: &str) -> Result<Value> {
    bed.held(CLUSTER, NAME, reason).await?;
    assert_eq!(bed.fault_class(CLUSTER, NAME).await?, "rejected");
    let before = bed.get(CLUSTER, NAME).await?;
    bed.plane
        .annotate(bed.named(CLUSTER, NAME), "touched", Some(reason))
        .await?;
    bed.at_rest().await?;
    let after = bed.get(CLUSTER, NAME).await?;
    assert_eq!(condition(&after, "Ready"), condition(&before, "Ready"));
    Ok(after)
}

#[tokio::test]
async fn each_refusal_has_its_reason_and_backs_off() -> Result<()> {
    let bed = Bed::new("refusals").await?;
    let full = ArmError::new(
        400,
        "PublicIPCountLimitReached",
        "Cannot create more than 10.",
    );
    let quota = bed
        .subscription
        .inject(When::put("/publicIPAddresses/"), Effect::Refuse(full));
    let denied = [
        "Microsoft.Network/natGateways",
        "Microsoft.Network/loadBalancers",
    ];
    denied
        .iter()
        .for_each(|it| bed.subscription.deny_by_policy(it));
    let pair = bed.launch(bed.azure_cluster(NAME)).await?;
    let object = is_refused(&bed, "QuotaExceeded").await?;
    assert_eq!(condition(&object, "PublicIPsReady")["reason"], "Failed");
    quota.lift();

    // The first is refused to ASO, the second to us.
    for (kind, named) in denied
        .into_iter()
        .zip(["NatGateway web-node-natgw", "web-public-lb"])
    {
        bed.poke(CLUSTER, NAME).await?;
        let says = |it: &Value| {
            let ready = condition(it, "Ready");
            ready["reason"] == "PolicyDenied" && text(ready, "/message").contains(named)
        };
        bed.wait(CLUSTER, NAME, named, says).await?;
        assert_eq!(bed.fault_class(CLUSTER, NAME).await?, "rejected");
        bed.subscription.allow(kind);
    }
    bed.poke(CLUSTER, NAME).await?;
    bed.ready(CLUSTER, NAME).await?;

    let locked = id(&bed, NAME, "virtualNetworks", "web-vnet");
    bed.subscription.lock(&locked, "CanNotDelete");
    bed.delete(CLUSTER, NAME).await?;
    is_refused(&bed, "ResourceLocked").await?;
    bed.subscription.unlock(&locked);
    bed.poke(CLUSTER, NAME).await?;
    bed.remove(&pair).await?;
    assert_empty(&bed);
    Ok(())
}

#[tokio::test]
async fn a_resource_whose_creation_failed_is_sent_again() -> Result<()> {
    let bed = Bed::new("failed").await?;
    let outage = ArmError::new(500, "InternalServerError", "An error occurred.");
    let when = When::put("/loadBalancers/").times(1);
    let failure = bed.subscription.inject(when, Effect::Fail(outage));
    bed.running(bed.azure_cluster(NAME)).await?;
    let state =
        network(&bed, "loadBalancers", "web-public-lb")["properties"]["provisioningState"].take();
    assert_eq!((failure.hits(), state), (1, json!("Succeeded")));
    Ok(())
}
