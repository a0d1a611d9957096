use anyhow::{Context, Result, ensure};
use capstan_reconcile::annotations::PROTECT;
use capstan_testbed::plane::{Core, CoreVersion, Plane, Provider, items, text};
use capstan_testbed::process::Port;
use capstan_testbed::proxy::{Action, Reply, Rule};
use capstan_testbed::tools;
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};

use crate::bed::{Bed, is_create, shared_provider};
use crate::command::{Ended, finish};

const NO_LEASE: &str = "--leader-elect=false";

async fn doctor(provider: &Provider, args: &[&str]) -> Result<Ended> {
    finish(provider.command(&["doctor"]).args(args)).await
}

async fn diagnose(provider: &Provider, args: &[&str]) -> Result<(i32, Value)> {
    let ended = doctor(provider, &[args, &["-o", "json"]].concat()).await?;
    Ok((ended.code, ended.json()?))
}

/// The finding in `state` whose subject ends in `subject`.
fn finding<'a>(report: &'a Value, state: &str, subject: &str) -> Result<&'a Value> {
    let mut findings = items(report, "/findings").iter();
    let found = findings.find(|it| it["state"] == state && text(it, "/subject").ends_with(subject));
    found.with_context(|| format!("no {state} for {subject}: {report:#}"))
}

fn waits_for(report: &Value, controller: &str) -> Value {
    let mut controllers = items(report, "/controllers").iter();
    let found = controllers.find(|it| it["name"] == controller);
    found.map_or(Value::Null, |it| it["waitsFor"].clone())
}

#[tokio::test]
async fn it_names_the_leader_and_notices_its_death() -> Result<()> {
    let bed = Bed::new("leader").await?;
    let args = [
        &format!("--leader-election-id={}", bed.namespace),
        &format!("--namespace={}", bed.namespace),
        "--leader-elect-lease-duration=6s",
        "--leader-elect-renew-deadline=5s",
        "--leader-elect-retry-period=500ms",
    ];
    let (code, report) = diagnose(&bed.provider, &args).await?;
    assert_eq!(code, 1);
    finding(&report, "NoLeader", &bed.namespace)?;

    let replica = bed
        .replica_with(|it, _| it.leader_elect().args(args))
        .await?;
    bed.cluster("a").await?;
    let (code, report) = diagnose(&bed.provider, &args).await?;
    assert_eq!((code, &report["findings"]), (0, &json!([])), "{report:#}");
    let holder = text(&report, "/leader/holder");
    assert!(holder.starts_with("capd-manager"), "{report:#}");

    replica.manager.kill();
    let ended = doctor(&bed.provider, &args).await?;
    assert_eq!(ended.code, 1);
    let why = format!("{holder} no longer renews");
    assert!(ended.stdout.contains(&why), "{}", ended.stdout);
    Ok(())
}

#[tokio::test]
async fn it_explains_back_offs_stuck_deletions_pauses_and_waits() -> Result<()> {
    let bed = Bed::new("objects").await?;
    let (plane, replica) = (&bed.plane, bed.replica().await?);
    let scope = format!("--namespace={}", bed.namespace);
    let (kept, paused) = tokio::try_join!(bed.cluster("kept"), bed.cluster("paused"))?;
    bed.set_paused(&paused, true).await?;
    let protected = &kept.infrastructure;
    plane.annotate(protected, PROTECT, Some("true")).await?;
    plane.delete(protected).await?;
    bed.waits(&kept, "Protected").await?;
    let unowned = plane.create(&bed.docker_cluster("unowned")).await?;
    plane.wait_condition(&unowned, "Ready", "False").await?;

    // None of these has lasted long enough to need a person.
    let (code, report) = diagnose(&bed.provider, &[&scope, NO_LEASE]).await?;
    assert_eq!(code, 0, "{report:#}");
    assert!(text(finding(&report, "Waiting", "-unowned")?, "/why").contains("Cluster"));

    let (code, report) = diagnose(&bed.provider, &[&scope, NO_LEASE, "--patience=0s"]).await?;
    assert_eq!(code, 1);
    let stuck = finding(&report, "Deleting", "-kept")?;
    assert_eq!(stuck["severity"], "Problem");
    assert!(text(stuck, "/cure").contains(PROTECT));
    let deleted = plane.get(protected).await?["metadata"]["deletionTimestamp"].take();
    assert_eq!(stuck["since"], deleted);
    assert_eq!(finding(&report, "Paused", "-paused")?["severity"], "Note");

    let refusal = Action::answer(|_| Reply::json(400, &json!({"message": "no such option"})));
    replica.cloud.add(Rule::when(is_create), refusal);
    let refused = bed.begin("refused").await?.infrastructure;
    // The engine's own words are only in an Event, which is written last.
    eventually("an Event", || async {
        let name = text(&refused, "/metadata/name");
        ensure!(!plane.events(&bed.namespace, name).await?.is_empty());
        Ok(())
    })
    .await?;
    let ended = doctor(&bed.provider, &[&scope, NO_LEASE]).await?;
    println!("{}", ended.stdout);
    assert_eq!(ended.code, 1);
    for expected in ["BackingOff", "no such option", "rejected; next attempt in"] {
        assert!(ended.stdout.contains(expected), "{}", ended.stdout);
    }
    Ok(())
}

#[tokio::test]
async fn it_finds_an_object_that_no_manager_takes_in() -> Result<()> {
    let bed = Bed::new("unseen").await?;
    bed.begin("a").await?;
    let scope = format!("--namespace={}", bed.namespace);
    let args = [&scope, NO_LEASE, "--patience=0s"];
    let (code, report) = diagnose(&bed.provider, &args).await?;
    assert_eq!(code, 1);
    finding(&report, "NotReconciled", "-a")?;
    let other_shard = [&args[..], &["--watch-filter=b"]].concat();
    assert_eq!(diagnose(&bed.provider, &other_shard).await?.0, 0);
    Ok(())
}

#[tokio::test]
async fn it_says_which_controller_waits_for_which_kind_or_permission() -> Result<()> {
    let plane = Plane::builder().start().await?;
    let provider = plane.provider(tools::manager("capd-manager")?).await?;
    plane.apply_crds(provider.crds()).await?;
    let (code, report) = diagnose(&provider, &[NO_LEASE]).await?;
    assert_eq!(code, 1);
    let waits = waits_for(&report, "dockercluster");
    let expected = [
        "DockerCluster (KindForbidden)",
        "Cluster (KindNotInstalled)",
    ];
    assert_eq!(waits, json!(expected));
    let missing = finding(&report, "KindNotInstalled", "Machine.cluster.x-k8s.io")?;
    assert!(text(missing, "/why").contains("dockermachine"));
    assert_eq!(missing["cure"], "install the CRD machines.cluster.x-k8s.io");
    let forbidden = text(finding(&report, "Forbidden", "/capd-manager")?, "/why");
    assert!(forbidden.contains("create events.events.k8s.io"));

    provider.install_roles().await?;
    plane.install_core(Core::Crds(CoreVersion::V1_10)).await?;
    let (code, report) = diagnose(&provider, &[NO_LEASE]).await?;
    assert_eq!(code, 0, "{report:#}");
    assert_eq!(waits_for(&report, "dockercluster"), json!([]));

    // Stored at v1beta2, and then readable only through a webhook that nobody serves.
    let namespace = plane.namespace("dead").await?;
    let object = json!({"apiVersion": crate::bed::INFRASTRUCTURE, "kind": "DockerCluster",
        "metadata": {"namespace": namespace, "name": "a"}, "spec": {}});
    plane.create(&object).await?;
    let crd = capstan_testbed::plane::Ref::crd("dockerclusters.infrastructure.cluster.x-k8s.io");
    let unserve = json!([{"op": "replace", "path": "/spec/versions/1/served", "value": false}]);
    plane.patch(crd, unserve).await?;
    eventually("the dead webhook to show", || async {
        let (_, report) = diagnose(&provider, &[NO_LEASE]).await?;
        let failing = finding(&report, "KindFailing", ".cluster.x-k8s.io")?;
        ensure!(text(failing, "/cure").contains("conversion webhook"));
        Ok(())
    })
    .await
}

#[tokio::test]
async fn what_it_cannot_check_is_not_called_fine() -> Result<()> {
    let provider = shared_provider().await?;
    let plane = provider.plane();
    let token = plane.service_account_token("default", "visitor").await?;
    let closed = Port::free()?;
    for (server, expected) in [
        (plane.url().to_owned(), "not everything was checked"),
        (
            format!("https://127.0.0.1:{closed}"),
            "check the kubeconfig",
        ),
    ] {
        let kubeconfig = plane.kubeconfig_for(&server, &token)?;
        let flag = format!("--kubeconfig={}", kubeconfig.display());
        let ended = doctor(provider, &[&flag]).await?;
        assert_eq!(ended.code, 3, "{ended:?}");
        assert!((ended.stdout.clone() + &ended.stderr).contains(expected));
    }
    Ok(())
}
