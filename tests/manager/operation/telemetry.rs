//! Logs, Events and traces.

use anyhow::{Result, ensure};
use capstan_testbed::plane::text;
use capstan_testbed::process::Port;
use capstan_testbed::proxy::{Action, Proxy, Reply, Rule};
use capstan_testbed::wait::{eventually, until};
use serde_json::Value;

use crate::bed::{Bed, Replica, is_create};

#[tokio::test]
async fn a_failure_is_a_json_line_and_an_event() -> Result<()> {
    let bed = Bed::new("logs").await?;
    let json = "--logging-format=json";
    let replica = bed.replica_with(|manager, _| manager.arg(json)).await?;
    let once = Rule::when(is_create).times(1);
    replica.cloud.add(once, Action::Refuse(500));
    let cluster = bed.cluster("a").await?;
    let name = text(&cluster.infrastructure, "/metadata/name");
    let event = eventually("a warning", || async {
        let mut events = bed.plane.events(&bed.namespace, name).await?;
        events.retain(|event| event["type"] == "Warning");
        ensure!(events.len() == 1, "{events:?}");
        Ok(events.remove(0))
    })
    .await?;
    assert_eq!(event["reportingComponent"], "capd-manager");

    assert!(replica.manager.terminate().await?.success());
    let log = replica.manager.log();
    let lines: Result<Vec<Value>, _> = log.lines().map(serde_json::from_str).collect();
    let failure = lines?.into_iter().find(|line| line["class"] == "transient");
    let failure = failure.unwrap_or_default();
    assert_eq!(failure["controller"], "dockercluster", "{log}");
    assert_eq!(failure["name"], name);
    assert_eq!(failure["reason"], event["reason"]);
    Ok(())
}

/// A manager, and a collector for it that does as `action` says.
async fn traced(bed: &Bed, action: Action) -> Result<(Replica, Proxy, Port)> {
    let unused = Port::free()?;
    let collector = Proxy::tcp(&format!("http://127.0.0.1:{unused}"), None)?;
    collector.add(Rule::when(|_| true), action);
    let replica = bed.replica_with(|manager, _| {
        manager
            .env("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url())
            .env("OTEL_EXPORTER_OTLP_HEADERS", "x-tenant=blue")
            .env("OTEL_BSP_SCHEDULE_DELAY", "100")
    });
    Ok((replica.await?, collector, unused))
}

#[tokio::test]
async fn reconciles_and_calls_become_spans() -> Result<()> {
    let bed = Bed::new("spans").await?;
    let accept = Action::answer(|_| Reply::new(200, "application/x-protobuf", ""));
    let (_replica, collector, _port) = traced(&bed, accept).await?;
    bed.cluster("a").await?;
    for name in [
        "capd-manager",
        "reconcile dockercluster",
        "Kubernetes PATCH",
        "docker ContainerCreate",
    ] {
        let is_sent = || {
            collector.count(|request| {
                let mut windows = request.body.windows(name.len());
                request.path == "/v1/traces"
                    && request
                        .headers
                        .get("x-tenant")
                        .is_some_and(|it| it == "blue")
                    && windows.any(|window| window == name.as_bytes())
            }) > 0
        };
        until(name, is_sent).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_collector_that_never_answers_holds_up_neither_work_nor_exit() -> Result<()> {
    let bed = Bed::new("deaf").await?;
    let (replica, collector, _port) = traced(&bed, Action::HoldBefore).await?;
    until("an export", || collector.count(|_| true) > 0).await?;
    let cluster = bed.cluster("a").await?;
    bed.plane.stand_in(&bed.namespace).delete(&cluster).await?;
    let began = std::time::Instant::now();
    assert!(replica.manager.terminate().await?.success());
    println!("exit with a hung collector: {:?}", began.elapsed());
    let log = replica.manager.log();
    assert!(log.matches("trace collector").count() <= 1, "{log}");
    Ok(())
}
