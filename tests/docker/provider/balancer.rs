//! The balancer follows the control plane, whatever becomes of its template.

use anyhow::{Result, ensure};
use capstan_testbed::wait::eventually;
use serde_json::json;

use crate::bed::{Bed, HAPROXY_CONFIG, TEMPLATE, balancer, control_plane, name};

#[tokio::test]
async fn a_leaving_machine_is_taken_out_though_the_template_is_gone() -> Result<()> {
    let bed = Bed::new("leaving").await?;
    let cluster = bed.cluster_with_template(&bed.namespace).await?;
    let (a, b, c) = tokio::try_join!(
        bed.control_plane(&cluster, "a"),
        bed.control_plane(&cluster, "b"),
        bed.control_plane(&cluster, "c")
    )?;
    bed.serving(&cluster, 3).await?;
    bed.plane
        .delete(bed.named("v1", "ConfigMap", name(&cluster)))
        .await?;
    bed.not_ready(&cluster, "ConfigMap").await?;

    bed.plane.delete(&a.owner).await?;
    bed.serving(&cluster, 2).await?;
    let drained = format!(
        "server {} {}:6443 weight 0",
        name(&a),
        bed.address(name(&a)).await?
    );
    assert!(bed.balancer_config(&cluster).await?.contains(&drained));
    bed.core.delete(&a).await?;
    let config = bed.balancer_config(&cluster).await?;
    assert!(
        !config.contains(name(&a)) && config.contains(name(&b)) && config.contains("77s"),
        "{config}"
    );

    bed.control_plane(&cluster, "d").await?;
    bed.serving(&cluster, 3).await?;
    // With nobody left to reconcile the cluster, the machines' own deletion has to do it.
    bed.plane.force_delete(&cluster.infrastructure).await?;
    tokio::try_join!(bed.core.delete(&b), bed.core.delete(&c))?;
    bed.serving(&cluster, 1).await?;
    assert!(bed.balancer_config(&cluster).await?.contains("77s"));
    Ok(())
}

#[tokio::test]
async fn a_bad_template_never_replaces_a_working_configuration() -> Result<()> {
    let bed = Bed::new("template").await?;
    let cluster = bed.cluster_with_template(&bed.namespace).await?;
    bed.control_plane(&cluster, "a").await?;
    let good = bed.balancer_config(&cluster).await?;
    for (template, words) in [
        (format!("{TEMPLATE}{{{{ range }}"), "does not parse"),
        (
            format!("{TEMPLATE}  nonsense\n"),
            "HAProxy rejects the rendered template at line 17",
        ),
        (format!("{TEMPLATE}{{{{ .Typo }}}}\n"), "Typo"),
        // Passes `haproxy -c`, and fails to load.
        (
            TEMPLATE.replace("*:9000", "192.0.2.1:9000"),
            "HAProxy rejects",
        ),
    ] {
        bed.set_template(name(&cluster), &template).await?;
        bed.not_ready(&cluster, words).await?;
        assert_eq!(bed.balancer_config(&cluster).await?, good);
        bed.serving(&cluster, 1).await?;
    }
    bed.control_plane(&cluster, "b").await?;
    bed.serving(&cluster, 2).await?;

    let windows = format!(
        "\u{feff}{}",
        TEMPLATE
            .trim_end()
            .replace("77s", "88s")
            .replace('\n', "\r\n")
    );
    bed.set_template(name(&cluster), &windows).await?;
    bed.ready(&cluster).await?;
    assert!(
        bed.balancer_config(&cluster)
            .await?
            .contains("timeout client 88s\n")
    );
    bed.serving(&cluster, 2).await
}

#[tokio::test]
async fn a_stopped_or_removed_balancer_comes_back() -> Result<()> {
    let bed = Bed::with_args("revive", &["--sync-period=2s"]).await?;
    let cluster = bed.cluster_with_template(&bed.namespace).await?;
    bed.control_plane(&cluster, "a").await?;
    bed.engine
        .docker()
        .kill_container(&balancer(&cluster), None)
        .await?;
    bed.serving(&cluster, 1).await?;
    bed.engine.remove(&balancer(&cluster)).await?;
    bed.serving(&cluster, 1).await
}

#[tokio::test]
async fn a_frozen_balancer_delays_a_join_but_no_deletion() -> Result<()> {
    let bed = Bed::new("frozen").await?;
    let cluster = bed.cluster_with_template(&bed.namespace).await?;
    let old = bed.control_plane(&cluster, "a").await?;
    bed.engine
        .docker()
        .pause_container(&balancer(&cluster))
        .await?;
    let new = bed
        .begin_machine(&cluster, "b", json!({}), &control_plane())
        .await?;
    bed.not_ready(&new, "load balancer").await?;
    bed.core.delete(&old).await?;

    bed.engine
        .docker()
        .unpause_container(&balancer(&cluster))
        .await?;
    bed.ready(&new).await?;
    assert!(!bed.balancer_config(&cluster).await?.contains(name(&old)));
    bed.serving(&cluster, 1).await
}

#[tokio::test]
async fn a_balancer_that_cannot_start_or_has_moved_is_mended_or_reported() -> Result<()> {
    let bed = Bed::with_args("broken", &["--sync-period=2s"]).await?;
    let cluster = bed.cluster_with_template(&bed.namespace).await?;
    let container = balancer(&cluster);
    // As the Go provider leaves it after a bad template: running, on a file that will not load.
    bed.manager.kill();
    let spoil = [
        "/bin/busybox",
        "sh",
        "-c",
        "echo nonsense > \"$0\"",
        HAPROXY_CONFIG,
    ];
    bed.engine.exec(&container, &spoil).await?;
    bed.engine
        .docker()
        .restart_container(&container, None)
        .await?;
    eventually("HAProxy to give up", || async {
        ensure!(bed.inspect(&container, "/State/Status").await? == "exited");
        Ok(())
    })
    .await?;
    // Only the container knows the template now.
    bed.plane
        .delete(bed.named("v1", "ConfigMap", name(&cluster)))
        .await?;
    bed.manager.restart().await?;
    bed.serving(&cluster, 0).await?;
    bed.set_template(name(&cluster), TEMPLATE).await?;

    let elsewhere = json!({"spec": {"controlPlaneEndpoint": {"host": "192.0.2.1"}}});
    bed.plane.patch(&cluster.infrastructure, elsewhere).await?;
    bed.not_ready(&cluster, "the cluster is reached at 192.0.2.1")
        .await
        .map(drop)
}
