//! Faults of watches, lists and discovery, each of which may cost only a delay.

use std::time::Instant;

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Ref, condition};
use capstan_testbed::proxy::{Action, Reply, Request, Rule};
use capstan_testbed::wait::{eventually, until};
use serde_json::{Value, json};

use crate::bed::{Bed, Replica, is_list};

fn watches(plural: &'static str) -> Rule {
    Rule::when(move |request| request.is_watch() && request.names(plural))
}

fn lists(plural: &'static str) -> Rule {
    Rule::when(move |request| is_list(request) && request.names(plural))
}

/// The controller never stopped, and the engine was left alone.
fn undisturbed(replica: &Replica, states: &[String], mutations: usize) -> Result<()> {
    let now = replica.states("dockercluster");
    ensure!(now == states, "{now:#?}");
    ensure!(
        replica.cloud.count(Request::is_write) == mutations,
        "the engine was told to change something"
    );
    Ok(())
}

#[tokio::test]
async fn an_expired_watch_is_made_up_for_by_a_list() -> Result<()> {
    let bed = Bed::new("expired").await?;
    let replica = bed.replica().await?;
    let cluster = bed.cluster("a").await?;
    let (states, mutations) = (
        replica.states("dockercluster"),
        replica.cloud.count(Request::is_write),
    );
    let lost = replica.api.add(watches("clusters"), Action::DropEvents);
    bed.plane
        .patch(&cluster.owner, json!({"spec": {"paused": true}}))
        .await?;
    lost.wait_hits(1).await?;
    let expired = Instant::now();
    lost.lift();
    replica.api.expire_watches();
    bed.plane
        .wait_condition(&cluster.infrastructure, "Paused", "True")
        .await?;
    println!(
        "acted on a lost event {:.2?} after the watch expired",
        expired.elapsed()
    );
    undisturbed(&replica, &states, mutations)
}

#[tokio::test]
async fn a_silently_dead_connection_is_replaced() -> Result<()> {
    let bed = Bed::new("silent").await?;
    let replica = bed.replica().await?;
    let cluster = bed.cluster("a").await?;
    let (containers, died) = (bed.containers(&cluster).await?, Instant::now());
    replica.api.silence_connections();
    bed.set_paused(&cluster, true).await?;
    println!(
        "acted {:.2?} after every connection died silently",
        died.elapsed()
    );
    assert_eq!(bed.containers(&cluster).await?, containers);
    replica.is_healthy().await
}

#[tokio::test]
async fn a_deletion_before_or_during_a_relist_is_noticed() -> Result<()> {
    let bed = Bed::new("relist").await?;
    let replica = bed.replica().await?;
    let (before, during) = tokio::try_join!(bed.cluster("before"), bed.cluster("during"))?;
    let lost = replica.api.add(watches("clusters"), Action::DropEvents);
    bed.plane.force_delete(&before.owner).await?;
    lost.wait_hits(1).await?;
    let list = replica.api.add(lists("clusters"), Action::HoldAfter);
    lost.lift();
    list.wait_hits(1).await?;
    bed.plane.force_delete(&during.owner).await?;
    list.lift();
    for orphan in [&before, &during] {
        let misses = |object: &Value| condition(object, "Ready")["status"] == "False";
        bed.plane
            .wait(&orphan.infrastructure, "to miss its Cluster", misses)
            .await?;
        assert_eq!(bed.containers(orphan).await?.len(), 1);
    }
    Ok(())
}

#[tokio::test]
async fn an_undecodable_object_is_reported_once_and_skipped() -> Result<()> {
    let bed = Bed::new("undecodable").await?;
    let (bad, good) = (bed.begin("bad").await?, bed.begin("good").await?);
    // No API server with this CRD would store it, but one with a later release's might.
    let spoil = Action::rewrite(|_, reply| {
        reply.edit_json(|list| {
            if let Some(spec) = list.pointer_mut("/items/0/spec") {
                spec["loadBalancer"] = "haproxy".into();
            }
        });
    });
    let spoiled = |manager, api: &capstan_testbed::proxy::Proxy| {
        api.add(lists("dockerclusters"), spoil);
        manager
    };
    let replica = bed.replica_with(spoiled).await?;
    bed.ready(&good).await?;
    let listed = replica
        .api
        .count(|request| is_list(request) && request.names("dockerclusters"));
    replica.api.expire_watches();
    until("another list", || {
        replica
            .api
            .count(|request| is_list(request) && request.names("dockerclusters"))
            > listed
    })
    .await?;
    bed.set_paused(&good, true).await?;
    assert_eq!(
        replica.manager.log().matches("cannot be decoded").count(),
        1
    );
    let metrics = replica.manager.metrics().await?;
    assert_eq!(
        metrics.sum(
            "capstan_objects_undecodable",
            &[("controller", "dockercluster")]
        ),
        Some(1.0)
    );
    assert!(bed.containers(&bad).await?.is_empty());

    bed.plane
        .annotate(&bad.infrastructure, "example.com/corrected", Some("yes"))
        .await?;
    bed.ready(&bad).await.map(drop)
}

#[tokio::test]
async fn a_failing_aggregated_api_is_of_no_concern() -> Result<()> {
    let bed = Bed::new("aggregated").await?;
    let service = json!({
        "apiVersion": "apiregistration.k8s.io/v1",
        "kind": "APIService",
        "metadata": {"name": "v1.metrics.example.com"},
        "spec": {
            "group": "metrics.example.com",
            "version": "v1",
            "groupPriorityMinimum": 100,
            "versionPriority": 100,
            "service": {"namespace": bed.namespace, "name": "missing"},
        },
    });
    bed.plane.create(&service).await?;
    bed.plane
        .wait_condition(&service, "Available", "False")
        .await?;
    let fails = || async {
        let url = format!("{}/apis/metrics.example.com/v1", bed.plane.url());
        ensure!(bed.plane.fetch(&url).await?.0 == 503);
        Ok(())
    };
    eventually("its discovery to fail", fails).await?;
    let replica = bed.replica().await?;
    bed.cluster("a").await?;
    assert!(!replica.manager.log().contains("metrics.example.com"));
    bed.plane.delete(Ref::from(&service)).await
}

#[tokio::test]
async fn failing_discovery_is_not_absence_and_stops_no_running_controller() -> Result<()> {
    let bed = Bed::new("discovery").await?;
    let is_discovery = |request: &Request| {
        request.path.starts_with("/apis/cluster.x-k8s.io") && request.path.matches('/').count() <= 3
    };
    let fail = || Action::answer(|_| Reply::failure(503));
    let mut failing = None;
    let replica = bed.replica_with(|manager, api| {
        failing = Some(api.add(Rule::when(is_discovery), fail()));
        manager
    });
    let replica = replica.await?;
    replica.reaches("dockercluster", "KindFailing").await?;
    replica.reaches("dockermachinetemplate", "running").await?;
    failing.inspect(|rule| rule.lift());
    let cluster = bed.cluster("a").await?;

    let (states, mutations) = (
        replica.states("dockercluster"),
        replica.cloud.count(Request::is_write),
    );
    assert!(!states.concat().contains("KindNotInstalled"), "{states:#?}");
    replica
        .api
        .add(Rule::when(is_discovery), fail())
        .wait_hits(6)
        .await?;
    bed.set_paused(&cluster, true).await?;
    undisturbed(&replica, &states, mutations)
}

#[tokio::test]
async fn an_edit_that_races_a_status_write_gets_a_run_of_its_own() -> Result<()> {
    let bed = Bed::new("raced").await?;
    let replica = bed.replica().await?;
    let cluster = bed.cluster("a").await?;
    bed.set_paused(&cluster, true).await?;
    let is_status = |request: &Request| request.is_write() && request.names("status");
    let held = replica.api.add(Rule::when(is_status), Action::HoldBefore);
    let race = async {
        held.wait_hits(1).await?;
        let object = &cluster.infrastructure;
        bed.plane.annotate(object, "edited", Some("yes")).await?;
        let calls = replica.cloud.count(|_| true);
        held.lift();
        Ok(calls)
    };
    let ((), calls) = tokio::try_join!(bed.set_paused(&cluster, false), race)?;
    until("another run", || replica.cloud.count(|_| true) > calls).await
}
