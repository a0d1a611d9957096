use base64::prelude::{BASE64_URL_SAFE, Engine};
use capstan_arm::{Step, merged};
use capstan_door::unguarded;

use super::*;

fn no_room() -> Effect {
    Effect::Fail(ArmError::new(409, "ZonalAllocationFailed", "No room."))
}

#[tokio::test]
async fn an_operation_is_followed_by_either_header() -> Result<()> {
    let rig = Rig::new().await?;
    let (arm, id) = (rig.connect().await?, rig.id(SECURITY_GROUPS, "a"));
    let held = rig.subscription.inject(When::put("/a$"), Effect::Hold);
    assert!(matches!(
        unguarded(arm.create(&id, &located())).await?,
        Step::Running(_)
    ));
    assert!(matches!(arm.observe(&id).await?, Seen::Busy(_)));
    // With no memory of the operation, the resource's state is enough.
    assert!(matches!(
        rig.connect().await?.observe(&id).await?,
        Seen::Busy(_)
    ));
    held.lift();
    assert!(matches!(settled(&arm, &id).await?, Seen::Present(it) if !it.has_failed()));

    let group = arm.group(GROUP);
    rig.subscription
        .inject(When::delete("/g$").times(1), no_room());
    unguarded(arm.delete(&group)).await?;
    assert_eq!(
        verdict(settled(&arm, &group).await),
        "rejected SizeUnavailable"
    );
    unguarded(arm.delete(&group)).await?;
    assert_eq!(settled(&arm, &group).await?, Seen::Absent);
    assert_eq!(arm.observe(&id).await?, Seen::Absent);
    assert_eq!(unguarded(arm.delete(&id)).await?, Step::Done);

    let paths = rig.subscription.requests().into_iter().map(|it| it.path);
    let paths = paths.collect::<Vec<_>>().join(" ");
    assert!(paths.contains("/operations/") && paths.contains("/operationresults/"));
    Ok(())
}

#[tokio::test]
async fn a_failure_is_reported_once_even_after_a_restart() -> Result<()> {
    let rig = Rig::new().await?;
    let id = rig.id(SECURITY_GROUPS, "a");
    rig.subscription.inject(When::put("/a$"), no_room());
    let first = rig.connect().await?.resuming::<Value>(&[]);
    unguarded(first.create(&id, &located())).await?;
    let stored: Vec<Value> = first.states();
    assert_eq!(stored[0]["serviceName"], "securitygroups");

    let second = rig.connect().await?.resuming(&stored);
    assert_eq!(second.states::<Value>(), stored);
    assert_eq!(
        verdict(settled(&second, &id).await),
        "rejected SizeUnavailable"
    );
    assert!(second.states::<Value>().is_empty());
    assert!(matches!(second.observe(&id).await?, Seen::Present(it) if it.has_failed()));
    Ok(())
}

#[tokio::test]
async fn the_token_never_follows_a_link_to_another_host() -> Result<()> {
    let rig = Rig::new().await?;
    let (arm, id) = (rig.connect().await?, rig.id(SECURITY_GROUPS, "a"));
    let stranger = std::net::TcpListener::bind("127.0.0.1:0")?;
    stranger.set_nonblocking(true)?;
    let link = format!("https://{}/link", stranger.local_addr()?);
    let reply = |when: When, status, header, body| {
        let effect = Effect::Reply(status, vec![(header, link.clone())], body);
        rig.subscription.inject(when.times(1), effect)
    };

    for header in ["azure-asyncoperation", "location"] {
        reply(When::put("/a$"), 202, header, Value::Null);
        assert!(matches!(
            unguarded(arm.create(&id, &located())).await?,
            Step::Running(_)
        ));
        assert_eq!(settled(&arm, &id).await?, Seen::Absent);
    }
    reply(When::get("/a$"), 307, "location", Value::Null);
    assert_eq!(verdict(arm.get(&id).await), "transient AzureUnavailable");
    reply(
        When::get("Groups$"),
        200,
        "link",
        json!({"value": [], "nextLink": link}),
    );
    let listed = arm.list(&arm.group(GROUP), SECURITY_GROUPS, &[]).await;
    assert_eq!(verdict(listed), "transient AzureUnavailable");

    let data = BASE64_URL_SAFE.encode(json!({"token": {"asyncURL": link}}).to_string());
    let forged = json!({"type": "PUT", "resourceGroup": GROUP, "serviceName": "securitygroups", "name": "a", "data": data});
    assert_eq!(arm.resuming(&[forged]).observe(&id).await?, Seen::Absent);
    assert!(stranger.accept().is_err(), "the other host was called");
    Ok(())
}

#[tokio::test]
async fn an_update_never_overwrites_what_another_has_just_written() -> Result<()> {
    let rig = Rig::new().await?;
    let rules = |name, priority| {
        let rule = json!({
            "priority": priority, "protocol": "TCP", "access": "Allow", "direction": "Inbound",
            "sourceAddressPrefix": "*", "sourcePortRange": "*",
            "destinationAddressPrefix": "*", "destinationPortRange": "22",
        });
        json!({"securityRules": [{"name": name, "properties": rule}]})
    };
    let (arm, id) = (
        rig.connect().await?,
        rig.seed(SECURITY_GROUPS, "a", json!({}))?,
    );
    let wanted = json!({"properties": rules("ours", 100)});
    let stale = arm.get(&id).await?.unwrap();
    rig.seed(SECURITY_GROUPS, "a", rules("theirs", 500))?;
    let refused = unguarded(arm.replace(&stale, &merged(&stale, &wanted))).await;
    assert_eq!(verdict(refused), "transient ResourceBusy");

    let fresh = arm.get(&id).await?.unwrap();
    unguarded(arm.replace(&fresh, &merged(&fresh, &wanted))).await?;
    let Seen::Present(now) = settled(&arm, &id).await? else {
        panic!("it has gone");
    };
    assert_eq!(capstan_arm::difference(&now.json, &wanted), None);
    assert_eq!(now.items("/properties/securityRules").len(), 2);

    let tags = |name: &str| [(name.to_owned(), "1".to_owned())].into();
    unguarded(arm.set_tags(&id, &tags("a"))).await?;
    unguarded(arm.set_tags(&id, &tags("b"))).await?;
    unguarded(arm.remove_tags(&id, &tags("a"))).await?;
    assert_eq!(arm.get(&id).await?.unwrap().tags(), tags("b"));
    Ok(())
}

#[tokio::test]
async fn a_name_stays_in_its_segment_and_a_mutation_needs_the_guard() -> Result<()> {
    let rig = Rig::new().await?;
    let arm = rig.connect().await?;
    for name in ["", "..", "a/../..", "a\\b", "a\n"] {
        let deleted = unguarded(arm.delete(&rig.id(SECURITY_GROUPS, name))).await;
        assert_eq!(verdict(deleted), "rejected InvalidName", "{name:?}");
    }
    assert_eq!(
        verdict(arm.delete(&arm.group(GROUP)).await),
        "rejected InternalError"
    );
    assert_eq!(rig.subscription.mutations(), []);
    for name in ["a?b=c#d", "%2e%2e", "a b"] {
        assert_eq!(arm.get(&rig.id(SECURITY_GROUPS, name)).await?, None);
        assert_eq!(
            rig.asked(&format!("networkSecurityGroups/{name}")),
            1,
            "{name}"
        );
    }
    Ok(())
}
