use capstan_door::unguarded;
use futures::future::try_join_all;

use super::*;

#[tokio::test]
async fn many_resources_are_observed_with_one_paged_list() -> Result<()> {
    let rig = Rig::new().await?;
    let seed = |number| rig.seed(SECURITY_GROUPS, &format!("n{number}"), json!({}));
    let ids = (0..7).map(seed).collect::<Result<Vec<_>>>()?;
    let arm = rig.connect().await?;
    let before = rig.subscription.requests().len();
    let seen = try_join_all(ids.iter().map(|id| arm.observe_listed(id))).await?;
    assert!(seen.iter().all(|it| matches!(it, Seen::Present(_))));
    assert_eq!(rig.subscription.requests().len() - before, 3);

    // The list has neither another's addition nor our own deletion.
    assert!(matches!(
        arm.observe_listed(&seed(7)?).await?,
        Seen::Present(_)
    ));
    unguarded(arm.delete(&ids[0])).await?;
    settled(&arm, &ids[0]).await?;
    assert_eq!(arm.observe_listed(&ids[0]).await?, Seen::Absent);
    assert_eq!(
        arm.list(&arm.group("gone"), SECURITY_GROUPS, &[]).await?,
        []
    );
    Ok(())
}

#[tokio::test]
async fn sizes_are_checked_against_one_list_of_the_location() -> Result<()> {
    let rig = Rig::new().await?;
    rig.subscription.restrict_size("Standard_B2s", &[]);
    rig.subscription.restrict_size(SIZE, &["2"]);
    let arm = rig.connect().await?;
    let skus = arm.skus("West Europe").await?;
    let pages = rig.asked("/skus");
    arm.skus(LOCATION).await?;
    assert_eq!(rig.asked("/skus"), pages);

    let size = skus.require_size(&SIZE.to_lowercase(), Some("1"))?;
    assert_eq!(
        (size.number("vCPUs"), size.has("premiumIO")),
        (Some(2.0), true)
    );
    assert!(size.has_in_zone("UltraSSDAvailable", "3"));
    assert_eq!(size.zones(), ["1", "3"]);
    assert_eq!(skus.zones(), ["1", "2", "3"]);
    for (name, zone) in [(SIZE, Some("2")), ("Standard_B2s", None), ("Huge", None)] {
        assert_eq!(
            verdict(skus.require_size(name, zone)),
            "rejected SizeUnavailable"
        );
    }
    assert!(arm.skus("westus").await?.zones().is_empty());
    for place in ["atlantis", "x' or location eq 'eastus"] {
        assert_eq!(verdict(arm.skus(place).await), "rejected InvalidLocation");
    }
    Ok(())
}
