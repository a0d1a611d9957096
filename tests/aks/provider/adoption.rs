//! Adoption, up to the objects that it makes. `real_core` takes it from there.

use anyhow::Result;
use capstan_testbed::proxy::{Action, Proxy, Rule};
use capstan_tests_aks::*;
use serde_json::{Value, json};

use crate::bed::{Bed, NAME, Site, annotation};

pub fn adoptable(object: Value) -> Value {
    with(
        object,
        json!({"metadata": {"annotations": {ADOPT: "true"}}}),
    )
}

/// A ManagedCluster that ASO can create by itself.
pub fn standalone(name: &str) -> Value {
    let profile =
        json!({"name": "system", "mode": "System", "vmSize": "Standard_D2s_v5", "count": 2});
    let spec = json!({"kubernetesVersion": "1.33.2", "agentPoolProfiles": [profile]});
    with(managed_cluster(name), json!({"spec": spec}))
}

#[tokio::test]
async fn adoption_waits_for_its_owners_and_keeps_the_authors_version() -> Result<()> {
    let bed = Bed::new("adopt").await?;
    let preview = "containerservice.azure.com/v1api20240402preview";
    let own =
        json!({"apiVersion": preview, "spec": {"aiToolchainOperatorProfile": {"enabled": true}}});
    bed.create(adoptable(agent_pool(NAME, "system"))).await?;
    bed.event("c-system", "WaitingForOwner").await?;
    bed.create(adoptable(with(standalone(NAME), own))).await?;
    assert!(
        bed.event(NAME, "WaitingForOwner")
            .await?
            .contains("ResourceGroup c")
    );
    assert!(!bed.exists("Cluster", NAME).await?);

    bed.create(group(NAME)).await?;
    let plane = bed.wait(CONTROL_PLANE, NAME, "made", |_| true).await?;
    let entry = &plane["spec"]["resources"][0];
    assert_eq!(entry["apiVersion"], preview);
    assert_eq!(entry["spec"]["aiToolchainOperatorProfile"]["enabled"], true);
    assert_eq!(entry["spec"]["agentPoolProfiles"], Value::Null);
    assert_eq!(
        bed.get(CLUSTER, NAME).await?["spec"]["resources"][0]["kind"],
        GROUP
    );
    assert_eq!(
        bed.get("Cluster", NAME).await?["spec"]["controlPlaneRef"]["kind"],
        CONTROL_PLANE
    );
    Ok(())
}

#[tokio::test]
async fn adoption_survives_the_loss_of_each_reply() -> Result<()> {
    let site = Site::shared().await?;
    let api = Proxy::api(site.provider.plane())?;
    let bed = Bed::on(site, "resume", |it| it.through(api.url())).await?;
    let plurals = [
        "clusters",
        "resourcegroups",
        "azureasomanagedclusters",
        "azureasomanagedcontrolplanes",
    ];
    let losses = plurals.map(|plural| {
        let rule = Rule::when(move |it| it.is_write() && it.names(plural));
        // Held, so that the manager makes no further write until it is killed.
        api.add(rule.nth(1), Action::HoldAfter)
    });
    bed.create(group(NAME)).await?;
    bed.create(adoptable(standalone(NAME))).await?;
    for loss in losses {
        loss.wait_hits(1).await?;
        bed.manager.restart().await?;
    }
    bed.wait(CONTROL_PLANE, NAME, "made", |_| true).await?;
    assert_eq!(annotation(&bed.get(GROUP, NAME).await?, ADOPT), "true");
    assert_eq!(
        bed.get(CLUSTER, NAME).await?["spec"]["resources"][0]["kind"],
        GROUP
    );
    let events = bed.plane.events(&bed.namespace, NAME).await?;
    assert!(
        !events.iter().any(|it| it["reason"] == "NameClash"),
        "{events:?}"
    );
    Ok(())
}

#[tokio::test]
async fn a_taken_name_stops_adoption_before_it_makes_anything() -> Result<()> {
    let bed = Bed::new("taken").await?;
    bed.create(with(
        listing(CLUSTER, &[group("other")]),
        json!({"metadata": {"name": NAME}}),
    ))
    .await?;
    bed.create(group(NAME)).await?;
    bed.create(adoptable(standalone(NAME))).await?;
    assert!(bed.event(NAME, "NameClash").await?.contains(CLUSTER));
    assert!(!bed.exists("Cluster", NAME).await? && !bed.exists(CONTROL_PLANE, NAME).await?);
    bed.remove(CLUSTER, NAME).await?;
    bed.wait(CONTROL_PLANE, NAME, "made", |_| true)
        .await
        .map(drop)
}

#[tokio::test]
async fn a_group_that_holds_another_cluster_is_not_adopted() -> Result<()> {
    let bed = Bed::new("shared").await?;
    bed.create(group(NAME)).await?;
    bed.create(with(
        standalone("neighbour"),
        json!({"spec": {"owner": {"name": NAME}}}),
    ))
    .await?;
    bed.create(adoptable(standalone(NAME))).await?;
    bed.wait(CONTROL_PLANE, NAME, "made", |_| true).await?;
    assert_eq!(
        bed.get(CLUSTER, NAME).await?["spec"]["resources"],
        json!([])
    );
    assert!(!bed.exists("Cluster", "neighbour").await?);
    Ok(())
}
