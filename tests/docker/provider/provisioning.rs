//! Clusters and machines as they are made, and at rest.

use anyhow::{Result, ensure};
use capstan_testbed::engine::{CLUSTER_LABEL, ROLE_LABEL};
use capstan_testbed::images::Image;
use capstan_testbed::plane::{MachineSpec, condition, items, text};
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};

use crate::bed::{Bed, NODE_IMAGE, balancer, control_plane, name, object};

const UPSTREAM_FLAGS: [&str; 9] = [
    "--feature-gates=MachinePool=false,ClusterTopology=true,PriorityQueue=true,ReconcilerRateLimiting=true,RuntimeSDK=true",
    "--dockercluster-concurrency=1",
    "--dockermachine-concurrency=1",
    "--dockermachinepool-concurrency=1",
    "--dockermachinetemplate-concurrency=1",
    "--devcluster-concurrency=1",
    "--devmachine-concurrency=1",
    "--devmachinepool-concurrency=1",
    "--devmachinetemplate-concurrency=1",
];

#[tokio::test]
async fn a_cluster_comes_up_rests_and_goes_without_a_trace() -> Result<()> {
    let bed = Bed::with_args("whole", &["--sync-period=2s"]).await?;
    let domains = json!([{"name": "a", "controlPlane": true}]);
    let cluster = bed.cluster(json!({"failureDomains": domains})).await?;
    let ready = bed.ready(&cluster).await?;
    assert_eq!(
        ready["spec"]["controlPlaneEndpoint"],
        json!({"host": bed.address(&balancer(&cluster)).await?, "port": 6443})
    );
    assert_eq!(ready["status"]["failureDomains"], domains);
    assert_eq!(condition(&ready, "LoadBalancerAvailable")["status"], "True");

    let shared = tempfile::tempdir()?;
    std::fs::write(shared.path().join("note"), "from the host")?;
    let spec = json!({
        "extraMounts": [{"hostPath": shared.path(), "containerPath": "/shared", "readOnly": true}],
        "preLoadImages": [NODE_IMAGE],
    });
    let first = bed
        .begin_machine(
            &cluster,
            "cp",
            spec,
            &MachineSpec {
                failure_domain: Some("a".into()),
                ..control_plane()
            },
        )
        .await?;
    let worker = bed
        .begin_machine(&cluster, "worker", json!({}), &MachineSpec::default())
        .await?;
    let (machine, node) = (bed.ready(&first).await?, name(&first));
    bed.ready(&worker).await?;

    let address = bed.address(node).await?;
    assert_eq!(machine["spec"]["providerID"], format!("docker:////{node}"));
    assert_eq!(machine["status"]["failureDomain"], "a");
    assert_eq!(
        machine["status"]["addresses"],
        json!([{"type": "Hostname", "address": node}, {"type": "InternalIP", "address": address}, {"type": "ExternalIP", "address": address}])
    );
    for kind in [
        "ContainerProvisioned",
        "CGroupsReady",
        "PreLoadedImagesReady",
        "BootstrapCompleted",
    ] {
        assert_eq!(condition(&machine, kind)["status"], "True", "{kind}");
    }
    let labels = bed.inspect(node, "/Config/Labels").await?;
    assert_eq!(labels[CLUSTER_LABEL], name(&cluster));
    assert_eq!(labels[ROLE_LABEL], "control-plane");
    assert_eq!(labels["io.x-k8s.cluster.failureDomain"], "a");
    assert_eq!(
        bed.engine.exec(node, &["cat", "/shared/note"]).await?,
        "from the host"
    );
    assert_ne!(
        bed.engine
            .try_exec(node, &["touch", "/shared/new"])
            .await?
            .code,
        0
    );
    let calls = bed.engine.read_file(node, "/calls.log").await?;
    assert!(
        calls.contains("ctr --namespace=k8s.io images import -\nread ")
            && !calls.contains("read 0"),
        "{calls}"
    );
    let config = bed.balancer_config(&cluster).await?;
    assert!(
        config.contains(&format!("server {node} {address}:6443 weight 100"))
            && !config.contains(name(&worker)),
        "{config}"
    );

    bed.rests(&[&balancer(&cluster), node, name(&worker)])
        .await?;

    let volumes: Vec<_> = bed
        .engine
        .cluster_containers(name(&cluster))
        .await?
        .into_iter()
        .flat_map(|container| container.volumes)
        .collect();
    assert_eq!(volumes.len(), 3);
    for pair in [&worker, &first, &cluster] {
        bed.core.delete(pair).await?;
    }
    assert_eq!(bed.engine.cluster_containers(name(&cluster)).await?, []);
    assert!(
        !bed.engine
            .volumes(&[])
            .await?
            .iter()
            .any(|volume| volumes.contains(volume))
    );
    Ok(())
}

#[tokio::test]
async fn the_dev_kinds_share_the_backend() -> Result<()> {
    let bed = Bed::new("dev").await?;
    bed.tag(Image::Haproxy.name(), "haproxy").await?;
    let overrides =
        json!({"loadBalancer": {"imageRepository": "127.0.0.1:1", "imageTag": bed.namespace}});
    let spec = json!({"controlPlaneEndpoint": {"port": 7443}, "backend": {"docker": overrides}});
    let cluster = bed
        .core
        .cluster(object("DevCluster", &bed.namespace, spec))
        .await?;
    bed.core.provision(&cluster).await?;
    let spec = json!({"backend": {"docker": {"customImage": NODE_IMAGE}}});
    let machine = bed
        .core
        .machine(
            &cluster,
            object("DevMachine", "short", spec),
            &control_plane(),
        )
        .await?;

    let container = format!("{}-short", name(&cluster));
    assert_eq!(
        bed.ready(&machine).await?["spec"]["providerID"],
        format!("docker:////{container}")
    );
    assert_eq!(
        bed.inspect(&balancer(&cluster), "/Config/Image").await?,
        bed.image("haproxy")
    );
    let config = bed.balancer_config(&cluster).await?;
    assert!(
        config.contains("bind *:7443") && config.contains(&format!("server {container} ")),
        "{config}"
    );
    bed.core.delete(&machine).await?;
    bed.core.delete(&cluster).await?;
    assert_eq!(bed.engine.cluster_containers(name(&cluster)).await?, []);
    Ok(())
}

#[tokio::test]
async fn ipv6_and_dual_stack_clusters_get_their_addresses() -> Result<()> {
    let bed = Bed::new("family").await?;
    for (suffix, blocks, families) in [
        ("six", json!(["fd00:1::/48"]), vec![6]),
        ("dual", json!(["10.9.0.0/16", "fd00:1::/48"]), vec![4, 6]),
    ] {
        bed.manager.kill();
        let cluster = bed
            .begin_cluster(&format!("{}-{suffix}", bed.namespace), json!({}))
            .await?;
        bed.plane
            .patch(
                &cluster.owner,
                json!({"spec": {"clusterNetwork": {"pods": {"cidrBlocks": blocks}}}}),
            )
            .await?;
        bed.manager.restart().await?;
        bed.core.provision(&cluster).await?;
        let machine = bed.control_plane(&cluster, "cp").await?;

        let family = |address: &str| if address.contains(':') { 6 } else { 4 };
        let ready = bed.ready(&machine).await?;
        let internal = items(&ready, "/status/addresses")
            .iter()
            .filter(|address| address["type"] == "InternalIP");
        let addresses: Vec<_> = internal.map(|address| text(address, "/address")).collect();
        assert_eq!(
            addresses
                .iter()
                .map(|address| family(address))
                .collect::<Vec<_>>(),
            families
        );
        let host = text(
            &bed.ready(&cluster).await?,
            "/spec/controlPlaneEndpoint/host",
        )
        .to_owned();
        assert_eq!(family(&host), families[0]);
        let backend = std::net::SocketAddr::new(addresses[0].parse()?, 6443);
        assert!(
            bed.balancer_config(&cluster)
                .await?
                .contains(&format!(" {backend} "))
        );
        let connect = ["sh", "-c", "nc -w 5 \"$0\" 6443 </dev/null", &host];
        eventually("the endpoint to answer a node", || {
            bed.engine.exec(name(&machine), &connect)
        })
        .await?;
    }
    Ok(())
}

#[tokio::test]
async fn the_node_gets_its_provider_id_and_loses_the_cloud_taint() -> Result<()> {
    let bed = Bed::new("node").await?;
    let cluster = bed.cluster(json!({})).await?;
    bed.kubeconfig(name(&cluster)).await?;
    let machine = bed
        .begin_machine(&cluster, "a", json!({}), &MachineSpec::default())
        .await?;
    bed.not_ready(&machine, &format!("Node {}", name(&machine)))
        .await?;

    let taints = [
        "node.cloudprovider.kubernetes.io/uninitialized",
        "example.com/kept",
    ]
    .map(|key| json!({"key": key, "effect": "NoSchedule"}));
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name(&machine)}, "spec": {"taints": taints}});
    bed.plane.create(&node).await?;
    bed.ready(&machine).await?;
    let node = bed.plane.get(&node).await?;
    assert_eq!(
        node["spec"]["providerID"],
        format!("docker:////{}", name(&machine))
    );
    assert!(
        items(&node, "/spec/taints").contains(&taints[1])
            && !items(&node, "/spec/taints").contains(&taints[0])
    );
    assert_eq!(
        node["status"]["addresses"],
        json!([{"type": "InternalIP", "address": bed.address(name(&machine)).await?}])
    );
    Ok(())
}

#[tokio::test]
async fn an_unknown_image_is_named_and_waited_for() -> Result<()> {
    let bed = Bed::new("image").await?;
    let cluster = bed.cluster(json!({})).await?;
    let machine = bed
        .begin_machine(
            &cluster,
            "a",
            json!({"customImage": bed.image("node")}),
            &MachineSpec::default(),
        )
        .await?;
    let waiting = bed.not_ready(&machine, &bed.image("node")).await?;
    assert_eq!(
        condition(&waiting, "ContainerProvisioned")["reason"],
        "ImageUnavailable"
    );
    bed.tag(NODE_IMAGE, "node").await?;
    bed.ready(&machine).await.map(drop)
}

#[tokio::test]
async fn an_unreachable_engine_is_named_and_waited_for() -> Result<()> {
    let bed = Bed::new("outage").await?;
    bed.proxy.outage();
    let cluster = bed.begin_cluster(&bed.namespace, json!({})).await?;
    bed.not_ready(&cluster, "cannot reach the Docker engine")
        .await?;
    let backs_off =
        |object: &Value| object["metadata"]["annotations"]["capstan.dev/backoff"].is_string();
    bed.plane
        .wait(&cluster.infrastructure, "a back-off", backs_off)
        .await?;
    bed.proxy.restore();
    bed.ready(&cluster).await.map(drop)
}

#[tokio::test]
async fn a_lost_container_is_reported_and_never_made_again() -> Result<()> {
    let bed = Bed::with_args("lost", &["--sync-period=1s"]).await?;
    let cluster = bed.cluster(json!({})).await?;
    let machine = bed.control_plane(&cluster, "a").await?;
    bed.engine
        .docker()
        .stop_container(name(&machine), None)
        .await?;
    bed.not_ready(&machine, "is not running").await?;
    bed.engine
        .docker()
        .start_container(name(&machine), None)
        .await?;
    bed.ready(&machine).await?;
    bed.engine.remove(name(&machine)).await?;
    bed.not_ready(&machine, "is gone").await?;
    bed.two_passes(name(&machine)).await?;
    assert_eq!(bed.container(name(&machine)).await?, None);
    Ok(())
}

#[tokio::test]
async fn templates_report_the_engines_capacity_under_upstreams_flags() -> Result<()> {
    let bed = Bed::with_args("capacity", &UPSTREAM_FLAGS).await?;
    let info = bed.engine.docker().info().await?;
    for (kind, spec) in [
        ("DockerMachineTemplate", json!({})),
        ("DevMachineTemplate", json!({"backend": {"docker": {}}})),
    ] {
        let mut template = object(kind, "small", json!({"template": {"spec": spec}}));
        template["metadata"]["namespace"] = bed.namespace.as_str().into();
        bed.plane.create(&template).await?;
        let has_capacity = |template: &Value| template["status"]["capacity"].is_object();
        let capacity =
            &bed.plane.wait(&template, "capacity", has_capacity).await?["status"]["capacity"];
        ensure!(
            text(capacity, "/cpu").parse().ok() == info.ncpu,
            "{capacity}"
        );
        ensure!(
            text(capacity, "/memory")
                .trim_end_matches("Ki")
                .parse()
                .ok()
                == info.mem_total.map(|bytes| bytes / 1024),
            "{capacity}"
        );
    }
    Ok(())
}
