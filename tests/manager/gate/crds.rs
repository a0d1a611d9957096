//! CRDs and permissions come and go.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Provider, Ref, Refused, items};
use capstan_testbed::process::Port;
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};

use crate::turn::{KINDS, NEEDS, RUNNING, Turn};

#[tokio::test]
async fn with_no_crd_it_is_ready_and_silent_and_each_controller_starts_when_its_kinds_come()
-> Result<()> {
    let turn = Turn::take("late", &[]).await?;
    let Turn { replica, bed, site } = &turn;
    turn.agrees_with(&[]).await?;
    replica.is_silent().await?;

    let apply = async |kind| bed.plane.apply(&site.crd(kind)?).await;
    turn.cured(
        "dockermachinetemplate",
        "its CRD was made",
        apply("DockerMachineTemplate"),
    )
    .await?;
    site.install("DockerCluster").await?;
    turn.agrees_with(&["DockerMachineTemplate", "DockerCluster"])
        .await?;

    // Both webhooks answer, though the controller of this kind cannot run.
    let mut lonely = bed.docker_cluster("lonely");
    let admitted = bed.plane.create(&lonely).await?;
    assert_eq!(admitted["spec"]["controlPlaneEndpoint"]["port"], 6443);
    lonely["apiVersion"] = "infrastructure.cluster.x-k8s.io/v1beta1".into();
    assert_eq!(
        bed.plane.get(&lonely).await?["apiVersion"],
        lonely["apiVersion"]
    );
    let names_the_crd = |object: &Value| {
        object["status"]
            .to_string()
            .contains("clusters.cluster.x-k8s.io")
    };
    bed.plane
        .wait(&admitted, "to name the missing CRD", names_the_crd)
        .await?;

    turn.cured(
        "dockercluster",
        "the Cluster CRD was made",
        apply("Cluster"),
    )
    .await?;
    site.install("DockerMachine").await?;
    turn.cured(
        "dockermachine",
        "the Machine CRD was made",
        apply("Machine"),
    )
    .await?;
    site.install("MachinePool").await?;
    turn.cured(
        "dockermachinepool",
        "its CRD was made",
        apply("DockerMachinePool"),
    )
    .await?;
    bed.cluster("a").await?;
    for (controller, _) in NEEDS {
        let states = replica.states(controller);
        assert_eq!(
            states.iter().filter(|line| line.contains(RUNNING)).count(),
            1,
            "{states:#?}"
        );
    }
    turn.logged_only_changes()
}

#[tokio::test]
async fn whichever_crds_are_there_exactly_the_controllers_that_can_run_do() -> Result<()> {
    let mut present = KINDS.to_vec();
    let turn = Turn::take("subsets", &present).await?;
    turn.agrees_with(&present).await?;
    let mut random = fastrand::Rng::with_seed(3);
    let mut order = KINDS;
    for _ in 0..2 {
        random.shuffle(&mut order);
        for group in order.chunks(3) {
            for kind in group {
                turn.site.purge(kind).await?;
                present.retain(|other| other != kind);
                turn.agrees_with(&present).await?;
            }
            for kind in group {
                turn.site.install(kind).await?;
                present.push(kind);
                turn.agrees_with(&present).await?;
            }
        }
    }
    turn.bed.cluster("a").await?;
    turn.logged_only_changes()
}

#[tokio::test]
async fn removing_crds_destroys_only_what_was_deleted_and_strands_no_finalizer() -> Result<()> {
    let turn = Turn::take("removed", &KINDS).await?;
    let Turn { replica, bed, site } = &turn;
    let (kept, deleted) = tokio::try_join!(bed.cluster("kept"), bed.cluster("deleted"))?;
    let containers = bed.containers(&kept).await?;

    site.purge("Cluster").await?;
    bed.waits(&kept, "KindNotInstalled").await?;
    bed.plane.delete(&deleted.infrastructure).await?;
    bed.plane.wait_gone(&deleted.infrastructure).await?;
    assert!(bed.containers(&deleted).await?.is_empty());
    assert_eq!(bed.containers(&kept).await?, containers);

    // The API server deletes the objects, and keeps the CRD until their finalizers are gone.
    site.remove("DockerCluster").await?;
    assert!(bed.containers(&kept).await?.is_empty());
    site.install("Cluster").await?;
    replica
        .reaches("dockercluster", "DockerCluster.infrastructure")
        .await?;
    let crd = site.crd("DockerCluster")?;
    turn.cured(
        "dockercluster",
        "its CRD was made again",
        bed.plane.apply(&crd),
    )
    .await?;
    bed.cluster("again").await?;
    turn.logged_only_changes()
}

/// A turn in which the Cluster CRD is missing, and that CRD.
async fn without_clusters(label: &str) -> Result<(Turn, Value)> {
    let turn = Turn::take(label, &KINDS[1..]).await?;
    turn.agrees_with(&KINDS[1..]).await?;
    let crd = turn.site.crd("Cluster")?;
    Ok((turn, crd))
}

/// The controllers that need Clusters say why they wait, once, and the other runs.
async fn held_up(turn: &Turn, words: &str) -> Result<()> {
    turn.replica.reaches("dockercluster", words).await?;
    turn.replica.is_silent().await?;
    let states = turn.replica.states("dockercluster");
    ensure!(
        states.iter().filter(|line| line.contains(words)).count() == 1,
        "{states:#?}"
    );
    turn.replica.reaches("dockermachinetemplate", RUNNING).await
}

fn loose_version(name: &str, storage: bool) -> Value {
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    json!({"name": name, "served": true, "storage": storage, "schema": {"openAPIV3Schema": schema}})
}

#[tokio::test]
async fn a_crd_that_is_not_established_is_awaited() -> Result<()> {
    let (turn, crd) = without_clusters("unestablished").await?;
    let plane = &turn.bed.plane;
    // Another CRD has the kind's name, so the API server does not accept this one's.
    let mut rival = crd.clone();
    rival["metadata"] = json!({"name": "rivals.cluster.x-k8s.io"});
    rival["spec"]["names"] = json!({"kind": "Cluster", "plural": "rivals", "singular": "rival"});
    rival["spec"]["versions"] = json!([loose_version("v1beta2", true)]);
    plane.apply_crds(std::slice::from_ref(&rival)).await?;
    plane.apply(&crd).await?;
    let waited = held_up(&turn, "KindNotEstablished").await;
    plane.delete(&rival).await?;
    waited?;
    let established = plane.wait_condition(&crd, "Established", "True");
    turn.cured(
        "dockercluster",
        "the Cluster CRD was established",
        established,
    )
    .await?;
    turn.bed.cluster("a").await?;
    turn.logged_only_changes()
}

#[tokio::test]
async fn a_kind_served_at_another_version_is_named_and_awaited() -> Result<()> {
    let (turn, mut crd) = without_clusters("other-version").await?;
    let plane = &turn.bed.plane;
    crd["spec"]["versions"] = json!([loose_version("v1alpha9", true)]);
    plane.apply(&crd).await?;
    held_up(&turn, "served only at v1alpha9").await?;
    crd["spec"]["versions"] = json!([
        loose_version("v1alpha9", true),
        loose_version("v1beta2", false)
    ]);
    turn.cured("dockercluster", "v1beta2 was added", plane.apply(&crd))
        .await?;
    turn.bed.cluster("a").await?;
    turn.site.purge("Cluster").await?;
    turn.logged_only_changes()
}

#[tokio::test]
async fn a_dead_conversion_webhook_is_named_and_awaited() -> Result<()> {
    let (turn, mut crd) = without_clusters("conversion").await?;
    let (bed, closed) = (&turn.bed, Port::free()?);
    crd["spec"]["versions"] = json!([loose_version("v1beta1", true)]);
    bed.plane.apply_crds(std::slice::from_ref(&crd)).await?;
    let metadata = json!({"namespace": bed.namespace, "name": "old"});
    let old =
        json!({"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Cluster", "metadata": metadata});
    bed.plane.create(&old).await?;
    turn.replica.reaches("dockercluster", RUNNING).await?;

    crd["spec"]["versions"] = json!([
        loose_version("v1beta1", true),
        loose_version("v1beta2", false)
    ]);
    let mut dead = crd.clone();
    let client = json!({"url": format!("https://127.0.0.1:{closed}/convert")});
    let webhook = json!({"clientConfig": client, "conversionReviewVersions": ["v1"]});
    dead["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
    bed.plane.apply(&dead).await?;
    let waited = held_up(&turn, "its conversion webhook fails").await;
    let cured = turn
        .cured(
            "dockercluster",
            "conversion worked again",
            bed.plane.apply(&crd),
        )
        .await;
    waited.and(cured)?;
    bed.cluster("a").await?;
    turn.site.purge("Cluster").await?;
    turn.logged_only_changes()
}

#[tokio::test]
async fn an_owner_that_cannot_be_decoded_holds_up_only_its_own_cluster() -> Result<()> {
    let (turn, mut crd) = without_clusters("bad-owner").await?;
    let bed = &turn.bed;
    crd["spec"]["versions"] = json!([loose_version("v1beta2", true)]);
    bed.plane.apply_crds(&[crd]).await?;
    let bad = bed.cluster("bad").await?;
    bed.plane
        .patch(&bad.owner, json!({"spec": {"paused": "perhaps"}}))
        .await?;
    bed.waits(&bad, "ObjectUndecodable").await?;
    bed.cluster("good").await?;
    bed.set_paused(&bad, false).await?;
    bed.ready(&bad).await?;
    turn.site.purge("Cluster").await?;
    turn.logged_only_changes()
}

/// The provider's cluster roles, without any right to `resource`.
fn roles_without(provider: &Provider, resource: &str) -> Vec<Value> {
    let roles = provider
        .manifests()
        .iter()
        .filter(|object| object["kind"] == "ClusterRole");
    let narrow = |role: &Value| {
        let rules = items(role, "/rules")
            .iter()
            .cloned()
            .filter_map(|mut rule| {
                let resources = rule["resources"].as_array_mut()?;
                resources.retain(|named| named != resource);
                (!resources.is_empty()).then_some(rule)
            });
        let mut role = role.clone();
        role["rules"] = rules.collect();
        role
    };
    roles.map(narrow).collect()
}

async fn forbid(turn: &Turn, resource: &str, listed: Ref) -> Result<()> {
    let (plane, account) = (&turn.bed.plane, turn.site.provider.service_account());
    for role in roles_without(&turn.site.provider, resource) {
        plane.apply(&role).await?;
    }
    let user = plane.with_token(
        &plane
            .service_account_token(&account.namespace, &account.name)
            .await?,
    );
    let refused = || async {
        let error = user.list(&listed.api_version, &listed.kind, "").await.err();
        let code =
            error.and_then(|error| error.downcast_ref().map(|refused: &Refused| refused.code));
        ensure!(code == Some(403), "{code:?}");
        Ok(())
    };
    eventually("the role to apply", refused).await?;
    // An open watch is never authorised again.
    turn.replica.api.close_connections();
    Ok(())
}

#[tokio::test]
async fn a_forbidden_kind_is_awaited_and_never_taken_for_a_missing_one() -> Result<()> {
    let turn = Turn::take("forbidden", &KINDS).await?;
    let bed = &turn.bed;
    let cluster = bed.cluster("a").await?;
    let forbidden = async {
        forbid(&turn, "clusters", Ref::from(&cluster.owner)).await?;
        turn.replica
            .reaches("dockercluster", "KindForbidden")
            .await?;
        // The Cluster might be paused, for all that the manager can see.
        bed.plane.delete(&cluster.infrastructure).await?;
        let message = bed.waits(&cluster, "KindForbidden").await?;
        ensure!(message.contains("grant get, list and watch"), "{message}");
        held_up(&turn, "KindForbidden").await?;
        ensure!(
            bed.containers(&cluster).await?.len() == 1,
            "it was destroyed"
        );
        Ok(())
    };
    let waited = forbidden.await;
    let grant = async {
        turn.site
            .provider
            .install_roles()
            .await
            .map(|()| Value::Null)
    };
    waited.and(
        turn.cured("dockercluster", "the permission was granted", grant)
            .await,
    )?;
    bed.plane.wait_gone(&cluster.infrastructure).await?;
    turn.logged_only_changes()
}

#[tokio::test]
async fn without_the_right_to_watch_crds_it_polls() -> Result<()> {
    let (turn, crd) = without_clusters("polling").await?;
    let polls = async {
        forbid(&turn, "customresourcedefinitions", Ref::from(&crd)).await?;
        // Past the quick looks that follow any change.
        tokio::time::sleep(Duration::from_secs(3)).await;
        turn.replica.is_silent().await?;
        let what = "a CRD that it may not watch was made";
        turn.cured("dockercluster", what, turn.bed.plane.apply(&crd))
            .await
    };
    let polled = polls.await;
    turn.site.provider.install_roles().await?;
    polled.and(turn.logged_only_changes())
}

#[tokio::test]
async fn it_outlives_a_killed_api_server_and_takes_no_gap_for_a_deletion() -> Result<()> {
    let turn = Turn::take("restart", &KINDS).await?;
    let Turn { replica, bed, .. } = &turn;
    let cluster = bed.cluster("a").await?;
    let containers = bed.containers(&cluster).await?;
    bed.plane.api_server().kill();
    let healthy = replica.is_healthy().await;
    bed.plane.restart_api_server().await?;
    healthy?;
    let back = Instant::now();
    bed.set_paused(&cluster, true).await?;
    println!(
        "worked {:.2?} after the API server was ready again",
        back.elapsed()
    );
    assert_eq!(bed.containers(&cluster).await?, containers);
    let states = replica.states("dockercluster");
    assert!(!states.concat().contains("KindNotInstalled"), "{states:#?}");
    Ok(())
}
