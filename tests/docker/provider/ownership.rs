//! Containers that are somebody else's, and containers that the Go provider left to us.

use anyhow::Result;
use capstan_testbed::engine::{CLUSTER_LABEL, ROLE_LABEL};
use capstan_testbed::images::Image;
use capstan_testbed::plane::{MachineSpec, Pair, condition};
use serde_json::json;

use crate::bed::{
    Bed, HAPROXY_CONFIG, NODE_IMAGE, TEMPLATE, balancer, booting, custom_template, name, object,
};

#[tokio::test]
async fn a_namesake_in_another_namespace_gets_nothing() -> Result<()> {
    let (first, second) = tokio::try_join!(Bed::new("first"), Bed::new("second"))?;
    let cluster = first.cluster(json!({})).await?;
    first.control_plane(&cluster, "cp").await?;
    let containers = first.engine.cluster_containers(name(&cluster)).await?;

    let twin = second.begin_cluster(name(&cluster), json!({})).await?;
    let refused = second
        .not_ready(&twin, &format!("belongs to {}/", first.namespace))
        .await?;
    assert_eq!(
        condition(&refused, "LoadBalancerAvailable")["reason"],
        "NameClash"
    );
    // Core would wait for the cluster; the machines must be safe without that.
    second
        .plane
        .patch_status(
            &twin.owner,
            json!({"initialization": {"infrastructureProvisioned": true}}),
        )
        .await?;
    let machine = second
        .begin_machine(&twin, "cp", json!({}), &crate::bed::control_plane())
        .await?;
    second
        .not_ready(&machine, &format!("belongs to {}/", first.namespace))
        .await?;
    second.core.delete(&machine).await?;
    second.core.delete(&twin).await?;

    assert_eq!(second.engine_changes(), 0);
    assert_eq!(
        first.engine.cluster_containers(name(&cluster)).await?,
        containers
    );
    Ok(())
}

#[tokio::test]
async fn a_strangers_container_is_left_alone() -> Result<()> {
    let bed = Bed::new("stranger").await?;
    let cluster = bed.cluster(json!({})).await?;
    let labelled = [
        (CLUSTER_LABEL, name(&cluster)),
        (ROLE_LABEL, "control-plane"),
    ];
    for (suffix, labels) in [("plain", &[][..]), ("labelled", &labelled)] {
        bed.run(&format!("{}-{suffix}", name(&cluster)), NODE_IMAGE, labels)
            .await?;
        let machine = bed
            .begin_machine(&cluster, suffix, json!({}), &crate::bed::control_plane())
            .await?;
        let before = bed.engine_changes();
        bed.not_ready(&machine, "was not made for this object")
            .await?;
        bed.core.delete(&machine).await?;
        assert_eq!(bed.engine_changes(), before);
    }
    assert!(!bed.balancer_config(&cluster).await?.contains("labelled"));
    bed.core.delete(&cluster).await?;
    assert!(
        bed.container(&format!("{}-labelled", name(&cluster)))
            .await?
            .is_some()
    );
    Ok(())
}

/// A cluster with two control plane machines, laid out as the Go provider leaves one. The manager is left stopped.
async fn inherited(bed: &Bed, custom: bool) -> Result<(Pair, Vec<Pair>)> {
    // Makes the network.
    let first = bed.cluster(json!({})).await?;
    bed.core.delete(&first).await?;
    bed.manager.kill();

    let cluster_name = format!("{}-go", bed.namespace);
    let labels = |role| [(CLUSTER_LABEL, cluster_name.as_str()), (ROLE_LABEL, role)];
    let lb = bed
        .run(
            &format!("{cluster_name}-lb"),
            Image::Haproxy.name(),
            &labels("external-load-balancer"),
        )
        .await?;
    let mut spec = if custom {
        custom_template(&cluster_name)
    } else {
        json!({})
    };
    spec["controlPlaneEndpoint"] = json!({"host": bed.address(&lb).await?, "port": 6443});
    let mut cluster = object("DockerCluster", &cluster_name, spec);
    cluster["metadata"]["finalizers"] = json!(["dockercluster.infrastructure.cluster.x-k8s.io"]);
    let cluster = bed.core.cluster(cluster).await?;
    bed.plane
        .patch_status(
            &cluster.owner,
            json!({"initialization": {"infrastructureProvisioned": true}}),
        )
        .await?;

    let (settings, _) = TEMPLATE.split_once("\n  {{- range").unwrap_or_default();
    let mut config = settings.replace("{{ .FrontendControlPlanePort }}", "6443");
    let mut machines = Vec::new();
    for suffix in ["a", "b"] {
        let node = format!("{cluster_name}-{suffix}");
        bed.run(&node, NODE_IMAGE, &labels("control-plane")).await?;
        bed.engine.exec(&node, &["sh", "-c", "mkdir /run/cluster-api; echo started > /run/cluster-api/capd.bootstrap.started"]).await?;
        config += &format!(
            "\n  server {node} {}:6443 weight 100",
            bed.address(&node).await?
        );
        let mut machine = object(
            "DockerMachine",
            &node,
            json!({"customImage": NODE_IMAGE, "providerID": format!("docker:////{node}")}),
        );
        machine["metadata"]["finalizers"] =
            json!(["dockermachine.infrastructure.cluster.x-k8s.io"]);
        machines.push(
            bed.core
                .machine(
                    &cluster,
                    machine,
                    &MachineSpec {
                        control_plane: true,
                        ..booting("runcmd: [touch /again]")
                    },
                )
                .await?,
        );
    }
    if custom {
        bed.set_template(&cluster_name, TEMPLATE).await?;
    } else {
        config.insert_str(0, "# generated by kind\n");
    }
    bed.engine
        .exec(
            &lb,
            &[
                "/bin/busybox",
                "sh",
                "-c",
                "echo \"$1\" > \"$0\"; kill -HUP 1",
                HAPROXY_CONFIG,
                &config,
            ],
        )
        .await?;
    bed.serving(&cluster, 2).await?;
    Ok((cluster, machines))
}

#[tokio::test]
async fn the_go_providers_containers_are_taken_over_as_they_are() -> Result<()> {
    let bed = Bed::new("takeover").await?;
    let (cluster, machines) = inherited(&bed, false).await?;
    let before = (
        bed.engine.cluster_containers(name(&cluster)).await?,
        bed.balancer_config(&cluster).await?,
    );
    bed.manager.restart().await?;
    bed.ready(&cluster).await?;
    for machine in &machines {
        bed.ready(machine).await?;
        assert!(bed.engine.read_file(name(machine), "/again").await.is_err());
    }
    assert_eq!(
        (
            bed.engine.cluster_containers(name(&cluster)).await?,
            bed.balancer_config(&cluster).await?
        ),
        before
    );

    let added = bed.control_plane(&cluster, "c").await?;
    assert_eq!(
        bed.balancer_config(&cluster)
            .await?
            .matches("\n  server ")
            .count(),
        3
    );
    for pair in machines.iter().chain([&added, &cluster]) {
        bed.core.delete(pair).await?;
    }
    assert_eq!(bed.engine.cluster_containers(name(&cluster)).await?, []);
    Ok(())
}

/// The incident itself: the Go provider is stuck on a machine whose template is gone, and we replace it.
#[tokio::test]
async fn a_deletion_that_the_go_provider_was_stuck_on_finishes() -> Result<()> {
    let bed = Bed::new("incident").await?;
    let (cluster, machines) = inherited(&bed, true).await?;
    bed.plane
        .delete(bed.named("v1", "ConfigMap", name(&cluster)))
        .await?;
    bed.plane.force_delete(&machines[0].owner).await?;
    bed.plane.delete(&machines[0].infrastructure).await?;
    bed.engine.remove(name(&machines[0])).await?;
    bed.manager.restart().await?;

    bed.plane.wait_gone(&machines[0].infrastructure).await?;
    bed.serving(&cluster, 1).await?;
    let config = bed.balancer_config(&cluster).await?;
    assert!(
        config.contains("77s") && config.contains(name(&machines[1])),
        "{config}"
    );

    bed.manager.kill();
    for pair in [&machines[1], &cluster] {
        bed.plane.force_delete(&pair.owner).await?;
        bed.plane.delete(&pair.infrastructure).await?;
    }
    bed.manager.restart().await?;
    bed.plane.wait_gone(&cluster.infrastructure).await?;
    assert_eq!(bed.container(&balancer(&cluster)).await?, None);
    assert_eq!(bed.engine.cluster_containers(name(&cluster)).await?, []);
    Ok(())
}

#[tokio::test]
async fn two_claimants_block_each_other_until_one_is_orphaned() -> Result<()> {
    let bed = Bed::new("rivals").await?;
    let (cluster, machines) = inherited(&bed, false).await?;
    let node = name(&machines[0]);
    let mut copy = object(
        "DockerMachine",
        "copy",
        json!({"customImage": NODE_IMAGE, "providerID": format!("docker:////{node}")}),
    );
    copy["metadata"]["finalizers"] = json!(["dockermachine.infrastructure.cluster.x-k8s.io"]);
    let copy = bed
        .core
        .machine(&cluster, copy, &MachineSpec::default())
        .await?;
    bed.plane.delete(&copy.infrastructure).await?;
    bed.manager.restart().await?;
    for claimant in [&copy, &machines[0]] {
        bed.not_ready(claimant, "is also claimed by").await?;
    }
    bed.ready(&cluster).await?;
    assert!(
        bed.balancer_config(&cluster).await?.contains(node),
        "a disputed node was cut off"
    );

    bed.plane
        .annotate(&copy.infrastructure, "capstan.dev/orphan", Some("true"))
        .await?;
    bed.plane.wait_gone(&copy.infrastructure).await?;
    bed.ready(&machines[0]).await.map(drop)
}
