//! A create that OCM refuses, with a new operation id each time.

use std::collections::BTreeSet;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use capstan_fake_ocm::Rule;
use capstan_testbed::plane::{Ref, owner_reference, text};
use capstan_tests_rosa::manifests::{self, CONTROL_PLANE};
use capstan_tests_rosa::{Bed, Rosa};
use serde_json::json;
use tokio::time::sleep;

const REFUSAL: &str = "The billing account is not linked to this organization";
/// How many times faster back-offs pass in the replay.
const HASTE: u32 = 60;

fn status_writes(bed: &Bed) -> Result<usize> {
    let writes = bed.manager.writes()?.into_iter();
    Ok(writes
        .filter(|it| it.resource == "rosacontrolplanes" && it.subresource == "status")
        .count())
}

fn creates(bed: &Bed) -> usize {
    bed.ocm.count("POST", "/clusters")
}

async fn refused(bed: &Bed) -> Result<Rosa> {
    bed.ocm
        .inject(Rule::on("POST", "/clusters").refuse(400, REFUSAL));
    let rosa = bed.begin("web", json!({})).await?;
    bed.until("the first create", || creates(bed) > 0).await?;
    Ok(rosa)
}

/// Edits that have no bearing on the create, several a second.
async fn meddle(bed: &Bed, rosa: &Rosa, until: Instant) -> Result<()> {
    while Instant::now() < until {
        let labels = json!({"metadata": {"labels": {"edit": (until - Instant::now()).as_millis().to_string()}}});
        for object in [
            &rosa.control_plane,
            &rosa.cluster.owner,
            &rosa.cluster.infrastructure,
        ] {
            bed.plane.patch(object, labels.clone()).await?;
        }
        sleep(Duration::from_millis(250)).await;
    }
    Ok(())
}

#[tokio::test]
async fn twenty_eight_minutes_with_restarts_and_edits() -> Result<()> {
    let anchor = SystemTime::UNIX_EPOCH.elapsed()?.as_secs();
    let bed = Bed::with("replay", |manager, _| {
        manager.env("CAPSTAN_CLOCK", format!("{HASTE}@{anchor}"))
    })
    .await?;
    let rosa = refused(&bed).await?;
    let began = Instant::now();
    let minute = |count: u64| began + Duration::from_secs(60 * count) / HASTE;
    bed.not_ready(&rosa.control_plane, REFUSAL).await?;
    for restart in [4, 9, 18, 23] {
        meddle(&bed, &rosa, minute(restart)).await?;
        bed.manager.respawn()?;
    }
    meddle(&bed, &rosa, minute(28)).await?;
    let (sent, written) = (creates(&bed), status_writes(&bed)?);
    println!("28 injected minutes, 4 restarts: {sent} creates, {written} status writes");
    assert!(
        sent <= 6 && written <= 3,
        "{sent} creates, {written} status writes"
    );

    // It has not simply given up, and each operation id can be found.
    bed.until("a second create", || creates(&bed) > 1).await?;
    let told = || async {
        let events = bed.plane.events(&bed.namespace, "web").await?;
        let messages = events.iter().map(|event| text(event, "/message"));
        let distinct: BTreeSet<_> = messages
            .filter(|message| message.contains(REFUSAL))
            .collect();
        anyhow::ensure!(distinct.len() > 1, "{distinct:?}");
        Ok(())
    };
    capstan_testbed::wait::eventually("Events with distinct operation ids", told).await?;
    Ok(())
}

#[tokio::test]
async fn in_real_time_one_create_is_sent_and_another_when_the_spec_changes() -> Result<()> {
    let bed = Bed::new("incident").await?;
    let began = Instant::now();
    let rosa = refused(&bed).await?;
    bed.not_ready(&rosa.control_plane, REFUSAL).await?;
    meddle(&bed, &rosa, Instant::now() + Duration::from_secs(4)).await?;
    bed.manager.restart().await?;
    meddle(&bed, &rosa, Instant::now() + Duration::from_secs(6)).await?;
    let (sent, written) = (creates(&bed), status_writes(&bed)?);
    println!(
        "{:.0?} of real time, 1 restart: {sent} creates, {written} status writes",
        began.elapsed()
    );
    let allowed = if began.elapsed() < Duration::from_secs(60) {
        1
    } else {
        2
    };
    assert!(
        sent <= allowed && written <= 3,
        "{sent} creates, {written} status writes"
    );
    let first = &bed.ocm.mutations()[0];
    assert_eq!(first.body["version"]["id"], "openshift-v4.17.1");

    // With the next attempt half an hour away, only the edit can bring one.
    bed.manager.kill();
    let object = bed.plane.get(&rosa.control_plane).await?;
    let mut backoff: serde_json::Value =
        serde_json::from_str(text(&object, "/metadata/annotations/capstan.dev~1backoff"))?;
    backoff["until"] = "2100-01-01T00:00:00Z".into();
    bed.plane
        .annotate(&object, "capstan.dev/backoff", Some(&backoff.to_string()))
        .await?;
    bed.ocm.clear_rules();
    bed.manager.restart().await?;
    bed.edit(&object, json!({"additionalTags": {"mended": "yes"}}))
        .await?;
    bed.ready(&object).await?;
    assert_eq!(bed.ocm.clusters().len(), 1);
    Ok(())
}

#[tokio::test]
async fn a_version_that_is_not_offered_is_never_sent() -> Result<()> {
    let bed = Bed::new("version").await?;
    let control_plane = bed
        .begin("web", json!({"version": "4.17.99"}))
        .await?
        .control_plane;
    let message = bed
        .says(&control_plane, "Ready", "VersionNotOffered")
        .await?;
    assert!(
        message.contains("4.17.15") && message.contains("4.18.0"),
        "{message}"
    );
    assert_eq!(
        bed.says(
            &control_plane,
            "ROSAControlPlaneValid",
            "InvalidConfiguration"
        )
        .await?,
        message
    );
    assert!(bed.ocm.mutations().is_empty());
    bed.edit(&control_plane, json!({"version": "4.17.15"}))
        .await?;
    bed.ready(&control_plane).await?;
    Ok(())
}

#[tokio::test]
async fn a_missing_sibling_is_a_wait_and_each_api_warning_is_logged_once() -> Result<()> {
    let bed = Bed::new("wait").await?;
    let reference = |group: &str, kind| json!({"apiGroup": format!("{group}.cluster.x-k8s.io"), "kind": kind, "name": "web"});
    let spec = json!({
        "infrastructureRef": reference("infrastructure", "ROSACluster"),
        "controlPlaneRef": reference("controlplane", "ROSAControlPlane"),
    });
    let cluster = bed
        .apply(manifests::object(
            "cluster.x-k8s.io/v1beta2",
            "Cluster",
            "web",
            spec,
        ))
        .await?;
    let owned = async |mut object: serde_json::Value| {
        object["metadata"]["ownerReferences"] = json!([owner_reference(&cluster)]);
        bed.apply(object).await
    };
    let infrastructure = owned(manifests::rosa_cluster("web")).await?;
    bed.not_ready(&infrastructure, "ROSAControlPlane web does not exist yet")
        .await?;
    bed.delete(&infrastructure).await?;

    owned(bed.control_plane("web", json!({}))).await?;
    let second = bed.begin("second", json!({})).await?.control_plane;
    let first = bed
        .plane
        .get(Ref::new(
            CONTROL_PLANE,
            "ROSAControlPlane",
            &bed.namespace,
            "web",
        ))
        .await?;
    bed.ready(&first).await?;
    bed.ready(&second).await?;
    bed.ready(&owned(manifests::rosa_cluster("web")).await?)
        .await?;

    let log = bed.manager.log();
    let about_finalizer = |line: &&str| {
        line.contains("rosacontrolplane.controlplane.cluster.x-k8s.io") && line.contains("warns")
    };
    assert_eq!(log.lines().filter(about_finalizer).count(), 1, "{log}");
    assert!(
        !log.contains("Reconcile failed") && !log.contains("ERROR"),
        "{log}"
    );
    Ok(())
}
