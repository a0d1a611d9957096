//! What may stand in `spec.resources`, and what becomes of it.

use anyhow::{Result, ensure};
use capstan_testbed::plane::owner_reference;
use capstan_testbed::proxy::Proxy;
use capstan_testbed::wait::eventually;
use capstan_tests_aks::*;
use serde_json::{Value, json};

use crate::bed::{Bed, NAME, Site, annotation, controller};

pub fn network() -> Value {
    object(
        "VirtualNetwork",
        "net",
        json!({"owner": {"name": NAME}, "location": "westeurope"}),
    )
}

fn is_ready(object: &Value, index: usize) -> bool {
    object["status"]["resources"][index]["ready"] == true
}

#[tokio::test]
async fn a_kind_is_watched_while_listed_and_its_object_goes_with_its_entry() -> Result<()> {
    let site = Site::shared().await?;
    let api = Proxy::api(site.provider.plane())?;
    let bed = Bed::on(site, "prune", |manager| manager.through(api.url())).await?;
    let watches = || api.count(|it| it.is_watch() && it.names("virtualnetworks"));
    bed.running(json!({})).await?;
    assert_eq!(watches(), 0);

    bed.relist(CLUSTER, NAME, &[group(NAME), network()]).await?;
    bed.wait(CLUSTER, NAME, "the network", |it| is_ready(it, 1))
        .await?;
    assert!(watches() > 0);
    bed.relist(CLUSTER, NAME, &[group(NAME)]).await?;
    let only_the_group = "ResourceGroup.v1api20200601.resources.azure.com";
    bed.wait(CLUSTER, NAME, "one kind", |it| {
        annotation(it, OWNED_KINDS) == only_the_group
    })
    .await?;
    assert_eq!(bed.in_azure("VirtualNetwork", "net"), Value::Null);

    // A watch that is still wanted comes back after it expires.
    eventually("the watch to be dropped", || async {
        let groups = || api.count(|it| it.is_watch() && it.names("resourcegroups"));
        let before = (watches(), groups());
        api.expire_watches();
        capstan_testbed::wait::until("a new watch", || groups() > before.1).await?;
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        ensure!(watches() == before.0);
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_missing_kind_holds_up_only_the_object_that_names_it() -> Result<()> {
    let bed = Bed::new("missing").await?;
    let vault = json!({"apiVersion": "keyvault.azure.com/v1api20230701", "kind": "Vault", "metadata": {"name": "v"}});
    let cluster = bed
        .begin(&[group(NAME), network()], managed_cluster(NAME))
        .await?;
    bed.wait(CLUSTER, NAME, "the network", |it| is_ready(it, 1))
        .await?;
    bed.relist(CLUSTER, NAME, &[group(NAME), vault]).await?;
    bed.add_pool(&cluster, agent_pool(NAME, "system"), 1)
        .await?;
    let message = bed.held(CLUSTER, NAME, "KindNotInstalled").await?;
    for part in [
        "vaults.keyvault.azure.com",
        "keyvault.azure.com/Vault",
        "ADDITIONAL_ASO_CRDS",
    ] {
        assert!(message.contains(part), "{message}");
    }
    bed.ready(CONTROL_PLANE, NAME).await?;
    assert!(
        bed.exists("VirtualNetwork", "net").await?,
        "the new entry may be its misspelling"
    );

    bed.relist(CLUSTER, NAME, &[group(NAME)]).await?;
    bed.plane
        .wait_gone(bed.named("VirtualNetwork", "net"))
        .await?;
    bed.all_ready().await
}

#[tokio::test]
async fn what_is_not_asos_or_not_here_is_refused() -> Result<()> {
    let bed = Bed::new("refused").await?;
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}});
    let elsewhere = with(group(NAME), json!({"metadata": {"namespace": "default"}}));
    for (entry, field) in [(secret, "apiVersion"), (elsewhere, "metadata.namespace")] {
        let refusal = bed
            .create(listing(CLUSTER, &[entry]))
            .await
            .unwrap_err()
            .to_string();
        assert!(
            refusal.contains(&format!("spec.resources[0].{field}")),
            "{refusal}"
        );
    }
    Ok(())
}

#[tokio::test]
async fn an_object_that_is_not_ours_is_neither_taken_nor_deleted() -> Result<()> {
    let bed = Bed::new("foreign").await?;
    let other = bed.create(object(CLUSTER, "other", json!({}))).await?;
    let owned = json!({"metadata": {"ownerReferences": [owner_reference(&other)], "annotations": {ADOPT: "true"}}});
    bed.create(with(group("theirs"), owned)).await?;
    let loose = bed.create(group("loose")).await?;
    bed.ready(GROUP, "loose").await?;
    bed.plane.annotate(&loose, POLICY, Some("skip")).await?;
    let tagged = |name| with(group(name), json!({"spec": {"tags": {"by": "us"}}}));
    let cluster = bed
        .begin(&[group(NAME), tagged("theirs")], managed_cluster(NAME))
        .await?;
    let message = bed.held(CLUSTER, NAME, "NameClash").await?;
    assert!(
        message.contains("AzureASOManagedCluster other"),
        "{message}"
    );
    bed.relist(
        CLUSTER,
        NAME,
        &[group(NAME), tagged("loose"), tagged("theirs")],
    )
    .await?;
    bed.wait(CLUSTER, NAME, "the cure", |it| {
        it["status"].to_string().contains(ADOPT)
    })
    .await?;

    bed.plane.delete(&cluster.infrastructure).await?;
    bed.plane.wait_gone(&cluster.infrastructure).await?;
    for name in ["theirs", "loose"] {
        assert_eq!(bed.ready(GROUP, name).await?["metadata"]["generation"], 1);
        assert_eq!(bed.in_azure(GROUP, name), json!({"location": "westeurope"}));
    }
    Ok(())
}

#[tokio::test]
async fn an_edit_by_hand_or_a_lost_owner_is_put_right() -> Result<()> {
    let bed = Bed::new("drift").await?;
    let tagged = with(group(NAME), json!({"spec": {"tags": {"team": "a"}}}));
    bed.begin(&[tagged], managed_cluster(NAME)).await?;
    bed.wait(CLUSTER, NAME, "the group", |it| is_ready(it, 0))
        .await?;
    let edit = json!({"metadata": {"ownerReferences": null}, "spec": {"tags": {"team": "b", "more": "c"}}});
    bed.patch(GROUP, NAME, edit).await?;
    let is_restored = |it: &Value| {
        it["spec"]["tags"] == json!({"team": "a", "more": "c"}) && controller(it) == CLUSTER
    };
    bed.wait(GROUP, NAME, "restored", is_restored)
        .await
        .map(drop)
}

#[tokio::test]
async fn a_misspelt_field_is_named() -> Result<()> {
    if capstan_testbed::upstream::Upstream::find("azure").is_none() {
        return Ok(());
    }
    let bed = Bed::new("typo").await?;
    bed.begin(
        &[with(group(NAME), json!({"spec": {"tagz": {"a": "b"}}}))],
        managed_cluster(NAME),
    )
    .await?;
    let message = bed.held(CLUSTER, NAME, "APIRequestRefused").await?;
    assert!(message.contains("spec.tagz"), "{message}");
    Ok(())
}
