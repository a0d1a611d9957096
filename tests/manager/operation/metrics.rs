use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use capstan_testbed::wait::eventually;
use serde_json::json;

use crate::bed::{Bed, shared_provider};

const FAMILIES: &str =
    "controller_runtime_reconcile_total controller_runtime_reconcile_errors_total
    controller_runtime_terminal_reconcile_errors_total controller_runtime_reconcile_panics_total
    controller_runtime_reconcile_timeouts_total controller_runtime_reconcile_time_seconds_bucket
    controller_runtime_active_workers controller_runtime_max_concurrent_reconciles workqueue_depth
    workqueue_adds_total workqueue_retries_total workqueue_queue_duration_seconds_bucket
    workqueue_work_duration_seconds_bucket workqueue_unfinished_work_seconds
    workqueue_longest_running_processor_seconds rest_client_requests_total
    leader_election_master_status leader_election_slowpath_total capi_reconcile_total
    capi_reconcile_time_seconds_bucket process_open_fds process_resident_memory_bytes
    capstan_build_info capstan_controller_state capstan_objects_in_backoff
    capstan_oldest_deletion_age_seconds capstan_cloud_calls_total
    capstan_cloud_call_duration_seconds_bucket";

#[tokio::test]
async fn upstreams_names_and_ours_are_served_and_name_no_object() -> Result<()> {
    let bed = Bed::new("figures").await?;
    let lease = "--leader-election-id=counted";
    let replica = bed
        .replica_with(|it, _| it.leader_elect().arg(lease))
        .await?;
    let cluster = bed.cluster("a").await?;
    let metrics = replica.manager.metrics().await?;
    for family in FAMILIES.split_whitespace() {
        assert!(
            metrics.sum(family, &[]).is_some(),
            "{family}:\n{}",
            metrics.0
        );
    }
    let running = [("controller", "dockercluster"), ("state", "running")];
    assert_eq!(metrics.sum("capstan_controller_state", &running), Some(1.0));

    replica.cloud.outage();
    bed.plane.delete(&cluster.infrastructure).await?;
    let page = eventually("the stuck deletion to show", || async {
        let metrics = replica.manager.metrics().await?;
        let transient = [("controller", "dockercluster"), ("class", "transient")];
        ensure!(metrics.sum("capstan_objects_in_backoff", &transient) == Some(1.0));
        ensure!(metrics.sum("capstan_oldest_deletion_age_seconds", &[]) > Some(0.0));
        Ok(metrics.0)
    })
    .await?;
    assert!(!page.contains(&bed.namespace), "{page}");
    // Prometheus refuses a page that has a series twice.
    let mut seen = BTreeSet::new();
    for line in page.lines().filter(|line| !line.starts_with('#')) {
        let series = line.rsplit_once(' ').map(|(series, _)| series);
        assert!(seen.insert(series), "{line}");
    }
    Ok(())
}

#[tokio::test]
async fn by_default_they_need_tls_a_token_and_a_role() -> Result<()> {
    let provider = shared_provider().await?;
    let plane = provider.plane();
    let namespace = plane.namespace("scraper").await?;
    let manager = provider.manager().namespace(&namespace);
    let manager = manager.arg("--insecure-diagnostics=false").start().await?;
    let base = format!("https://127.0.0.1:{}", manager.diagnostics_port());
    // As upstream's, the certificate is self-signed.
    let client = reqwest::Client::builder().no_proxy();
    let client = client.tls_danger_accept_invalid_certs(true).build()?;
    let scrape = |token: &str| client.get(format!("{base}/metrics")).bearer_auth(token);
    let set_level = |token: &str| {
        let request = client.put(format!("{base}/debug/flags/v"));
        request.bearer_auth(token).body("4\n")
    };

    assert!(manager.metrics().await.is_err(), "plain HTTP is served");
    let anonymous = client.get(format!("{base}/metrics")).send().await?;
    assert_eq!(anonymous.status(), 401);
    assert_eq!(scrape("made-up").send().await?.status(), 401);
    let token = plane.service_account_token(&namespace, "scraper").await?;
    assert_eq!(scrape(&token).send().await?.status(), 403);

    let rbac = "rbac.authorization.k8s.io";
    for object in [
        json!({"apiVersion": format!("{rbac}/v1"), "kind": "ClusterRole",
            "metadata": {"name": namespace},
            "rules": [{"nonResourceURLs": ["/metrics"], "verbs": ["get"]}]}),
        json!({"apiVersion": format!("{rbac}/v1"), "kind": "ClusterRoleBinding",
            "metadata": {"name": namespace},
            "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": namespace},
            "subjects": [{"kind": "ServiceAccount", "namespace": namespace, "name": "scraper"}]}),
    ] {
        plane.apply(&object).await?;
    }
    let page = eventually("the grant", || async {
        Ok(scrape(&token)
            .send()
            .await?
            .error_for_status()?
            .text()
            .await?)
    });
    assert!(page.await?.contains("controller_runtime_reconcile_total"));

    assert_eq!(set_level(&token).send().await?.status(), 403);
    assert!(!manager.log().contains("Called the API server"));
    assert_eq!(set_level(plane.token()).send().await?.status(), 200);
    scrape("another").send().await?;
    manager.wait_log("Called the API server").await?;
    assert!(!manager.log().contains(&token));
    Ok(())
}
