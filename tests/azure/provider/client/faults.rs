use capstan_door::unguarded;

use super::*;

#[tokio::test]
async fn a_refusal_has_its_class_and_reads_the_same_each_time() -> Result<()> {
    let rig = Rig::new().await?;
    let (arm, subscription) = (rig.connect().await?, &rig.subscription);
    let interface = rig.interface()?;
    let (id, body) = (rig.id(fake::MACHINES, "m"), fake::machine(&interface));
    let twice = async |expected: &str| {
        let first = unguarded(arm.create(&id, &body)).await.unwrap_err();
        let second = unguarded(arm.create(&id, &body)).await.unwrap_err();
        assert_eq!(first.why().message, second.why().message);
        assert_ne!(first.why().detail, second.why().detail);
        assert_eq!(verdict::<()>(Err(first)), expected);
    };
    subscription.set_core_quota(1);
    twice("rejected QuotaExceeded").await;
    subscription.restrict_size(SIZE, &[]);
    twice("rejected SizeUnavailable").await;
    subscription.deny_by_policy(fake::MACHINES);
    twice("rejected PolicyDenied").await;
    subscription.lock(&subscription.group_id(GROUP), "ReadOnly");
    twice("rejected ResourceLocked").await;
    subscription.unlock(&subscription.group_id(GROUP));

    let network = rig.id(fake::NETWORKS, "n");
    assert_eq!(
        verdict(unguarded(arm.delete(&network)).await),
        "transient ResourceInUse"
    );
    let stranger = Id::subscription(rig.azure.open_subscription().id()).group(GROUP);
    assert_eq!(
        verdict(arm.get(&stranger).await),
        "rejected AuthorizationFailed"
    );
    Ok(())
}

#[tokio::test]
async fn a_throttle_pauses_the_subscription_for_every_identity() -> Result<()> {
    let (mut rig, other) = (Rig::new().await?, Rig::new().await?);
    let first = rig.connect().await?;
    rig.login = Login::register(&rig.azure, &rig.subscription);
    let second = rig.connect().await?;
    let (group, when) = (first.group(GROUP), When::get("/g$").times(1));
    rig.subscription.inject(when, Effect::Throttle(600));
    assert_eq!(
        first.get(&group).await,
        Err(Fault::Throttled(Duration::from_secs(600)))
    );
    assert_eq!(verdict(second.get(&group).await), "throttled Throttled");
    assert_eq!(rig.asked("/g"), 1);
    other.connect().await?;
    Ok(())
}

#[tokio::test]
async fn a_reply_that_is_not_azures_proves_nothing() -> Result<()> {
    let rig = Rig::new().await?;
    let arm = rig.connect().await?;
    let group = arm.group(GROUP);
    let reply = |status, body: Value| {
        let effect = Effect::Reply(status, Vec::new(), body);
        rig.subscription
            .inject(When::get("/resourceGroups/").times(1), effect)
    };
    reply(404, Value::Null);
    assert_eq!(verdict(arm.get(&group).await), "rejected NotFound");
    reply(200, "a login page".into());
    assert_eq!(verdict(arm.get(&group).await), "transient AzureUnavailable");
    reply(200, json!({}));
    let listed = arm.list(&group, SECURITY_GROUPS, &[]).await;
    assert_eq!(verdict(listed), "transient AzureUnavailable");
    Ok(())
}
