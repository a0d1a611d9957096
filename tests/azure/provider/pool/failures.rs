//! Pools when the manager is killed, Azure refuses, or something has gone.

use super::*;

#[tokio::test]
async fn a_kill_during_any_operation_duplicates_and_leaves_nothing() -> Result<()> {
    let ranch = Ranch::new("pool-kill").await?;
    let hold = |when| ranch.subscription.inject(when, Effect::Hold);
    let kill_during = async |held: capstan_fake_azure::Injection| {
        ranch.until("the operation", || held.hits() > 0).await?;
        ranch.manager.restart().await?;
        held.lift();
        anyhow::Ok(())
    };
    let (held, before) = (
        hold(When::put("/web$")),
        ranch.subscription.mutations().len(),
    );
    let pair = ranch.add(pool("web", json!({})), 1, json!({})).await?;
    kill_during(held).await?;
    ranch.settled("web", 1).await?;
    for (when, replicas) in [
        (When::patch("/web$"), 2),
        (When::delete("/virtualMachines/"), 1),
    ] {
        let held = hold(when);
        ranch.scale("web", replicas).await?;
        kill_during(held).await?;
        ranch.settled("web", replicas.try_into()?).await?;
    }
    let held = hold(When::delete("/web$"));
    tokio::try_join!(ranch.remove(&pair), kill_during(held))?;
    assert_eq!(
        ranch.calls(before),
        ["PUT web", "PATCH web", "DELETE 0", "DELETE web"]
    );
    assert_eq!(ranch.extras(), [""; 0]);
    ranch.gone(MEMBER, "web-1").await?;
    ranch.gone("Machine", "web-1").await
}

#[tokio::test]
async fn refusals_back_off_and_failed_instances_are_replaced() -> Result<()> {
    let ranch = Ranch::new("pool-refused").await?;
    ranch
        .add(
            pool("small", json!({"template": {"vmSize": "Standard_A1_v2"}})),
            1,
            json!({}),
        )
        .await?;
    ranch.held(KIND, "small", "SizeUnsuitable").await?;
    ranch.subscription.set_core_quota(2);
    ranch.add(pool("web", json!({})), 1, json!({})).await?;
    ranch.settled("web", 1).await?;
    ranch.scale("web", 2).await?;
    ranch.held(KIND, "web", "QuotaExceeded").await?;
    assert_eq!(ranch.fault_class(KIND, "web").await?, "rejected");
    ranch.at_rest().await?;

    ranch.subscription.set_core_quota(100);
    let error = ArmError::new(409, "AllocationFailed", "No room.");
    ranch
        .subscription
        .inject(When::patch("/web$").times(1), Effect::Fail(error));
    ranch.poke(KIND, "web").await?;
    ranch.event("web", "SizeUnavailable").await?;
    ranch.poke(KIND, "web").await?;
    ranch.settled("web", 2).await?;
    let instances = ranch.instances("web");
    let states: Vec<_> = instances
        .iter()
        .map(|it| text(it, "/properties/provisioningState"))
        .collect();
    assert_eq!(states, ["Succeeded"; 2]);
    Ok(())
}

#[tokio::test]
async fn what_vanishes_is_replaced_and_deletion_needs_nothing_else() -> Result<()> {
    let ranch = Ranch::new("pool-vanished").await?;
    let pair = ranch
        .add(
            pool("web", json!({"identity": "SystemAssigned"})),
            2,
            json!({}),
        )
        .await?;
    let ids = ranch.settled("web", 2).await?;
    ranch
        .subscription
        .delete(&ranch.id(SETS, "web/virtualMachines/0"))
        .unwrap();
    ranch.poke(KIND, "web").await?;
    ranch.settled_without("web", 2, &ids[..1]).await?;

    ranch.subscription.delete(&ranch.id(SETS, "web")).unwrap();
    ranch.poke(KIND, "web").await?;
    ranch.event("web", "ScaleSetRecreated").await?;
    ranch.settled("web", 2).await?;
    let roles = ranch.subscription.all(crate::machine::ROLES);
    let principals: Vec<_> = roles
        .iter()
        .map(|it| &it["properties"]["principalId"])
        .collect();
    assert_eq!(
        principals,
        [&ranch.in_azure(SETS, "web")["identity"]["principalId"]]
    );

    for (kind, name) in [
        ("AzureClusterIdentity", IDENTITY),
        ("Secret", IDENTITY_SECRET),
        ("Secret", BOOTSTRAP),
    ] {
        ranch.delete(kind, name).await?;
    }
    ranch
        .plane
        .force_delete(&ranch.cluster.infrastructure)
        .await?;
    ranch.remove(&pair).await?;
    assert_eq!(ranch.extras(), [""; 0]);
    ranch.gone("Secret", IDENTITY_SECRET).await
}
