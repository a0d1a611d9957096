//! Machine pools. To grow they need the real core, which makes a Machine for each member.

use anyhow::{Result, ensure};
use capstan_testbed::engine::{CLUSTER_LABEL, ROLE_LABEL};
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::{MachineSpec, Ref, items, owner_reference, text};
use capstan_testbed::wait::eventually;
use serde_json::json;

use crate::bed::{Bed, INFRASTRUCTURE, Installed, NODE_IMAGE, object};
use crate::fields::{container_settings, nested, show_container};
use crate::real_core::{CORE, delete_cluster};

/// Waits until the pool has exactly `count` members, all on `image` and known to core, and returns their names.
async fn members(bed: &Bed, pool: &Ref, count: usize, image: &str) -> Result<Vec<String>> {
    let check = || async {
        let mut nodes = bed.engine.cluster_containers(&bed.namespace).await?;
        nodes.retain(|container| container.labels[ROLE_LABEL] == "worker");
        let names: Vec<_> = nodes.into_iter().map(|container| container.name).collect();
        ensure!(names.len() == count, "containers: {names:?}");
        for name in &names {
            ensure!(
                bed.inspect(name, "/Config/Image").await? == image,
                "{name} has another image"
            );
        }
        let (pool_version, pool) = (pool.api_version.clone(), bed.plane.get(pool).await?);
        let ids: Vec<_> = names
            .iter()
            .map(|name| json!(format!("docker:////{name}")))
            .collect();
        ensure!(items(&pool, "/spec/providerIDList") == ids, "{pool:#}");
        let machines = bed
            .plane
            .list(&pool_version, "Machine", &bed.namespace)
            .await?;
        let machines: Vec<_> = machines
            .iter()
            .filter(|machine| text(machine, "/metadata/name").starts_with("worker-"))
            .collect();
        ensure!(machines.len() == count, "{} Machines", machines.len());
        Ok(names)
    };
    let names = eventually("the pool's members", check).await;
    names.map_err(|error| error.context(bed.manager.log_tail(30)))
}

pub async fn every_field_of_dockermachinepool(installed: &Installed) -> Result<()> {
    life(installed, "Docker").await
}

pub async fn every_field_of_devmachinepool(installed: &Installed) -> Result<()> {
    life(installed, "Dev").await
}

async fn life(installed: &Installed, family: &str) -> Result<()> {
    let bed = Bed::on(
        installed,
        &format!("{}-pool", family.to_lowercase()),
        &["--sync-period=4s"],
    )
    .await?;
    let name = &bed.namespace;
    let (cluster_spec, prefix) = match family {
        "Dev" => (json!({"backend": {"docker": {}}}), "backend.docker."),
        _ => (json!({}), "template."),
    };
    let shared = tempfile::tempdir()?;
    let pool_spec = |image: &str| nested(prefix, container_settings(image, shared.path()));
    bed.kubeconfig(name).await?;
    bed.core
        .secret(name, "join", &[("value", "runcmd: [touch /joined]")])
        .await?;
    let manifests = format!(
        "
apiVersion: {CORE}
kind: Cluster
metadata: {{name: {name}}}
spec:
  infrastructureRef: {{apiGroup: infrastructure.cluster.x-k8s.io, kind: {family}Cluster, name: {name}}}
---
apiVersion: {INFRASTRUCTURE}
kind: {family}Cluster
metadata: {{name: {name}}}
spec: {cluster_spec}
---
apiVersion: {INFRASTRUCTURE}
kind: {family}MachinePool
metadata: {{name: workers}}
spec: {}
---
apiVersion: {CORE}
kind: MachinePool
metadata: {{name: pool}}
spec:
  clusterName: {name}
  replicas: 2
  failureDomains: [a, b]
  template:
    spec:
      clusterName: {name}
      version: v1.34.3
      bootstrap: {{dataSecretName: join}}
      infrastructureRef: {{apiGroup: infrastructure.cluster.x-k8s.io, kind: {family}MachinePool, name: workers}}
",
        pool_spec(NODE_IMAGE)
    );
    bed.plane.apply_yaml(name, &manifests).await?;
    let (pool, own) = (
        bed.named(CORE, "MachinePool", "pool"),
        bed.named(INFRASTRUCTURE, &format!("{family}MachinePool"), "workers"),
    );

    let first = members(&bed, &pool, 2, NODE_IMAGE).await?;
    let mut domains = Vec::new();
    for node in &first {
        eventually("the bootstrap", || bed.engine.read_file(node, "/joined")).await?;
        let labels = bed.inspect(node, "/Config/Labels").await?;
        assert_eq!(
            labels[format!("{}.cluster.x-k8s.io/machine-pool", family.to_lowercase())],
            "workers"
        );
        domains.push(labels["io.x-k8s.cluster.failureDomain"].clone());
    }
    assert!(
        domains.contains(&json!("a")) && domains.contains(&json!("b")),
        "{domains:?}"
    );
    let ready = bed.plane.wait_condition(&own, "Ready", "True").await?;
    let mut ledger = Ledger::new(installed.provider.crds(), &own.kind)?;
    let mut evidence = ledger.of(&ready);
    show_container(&mut evidence, prefix, &bed, &first[0]).await?;
    let ids = first.iter().map(|node| format!("docker:////{node}"));
    evidence
        .equals("providerIDList", Vec::from_iter(ids))
        .equals(
            "providerID",
            format!("{}:////{name}-dmp-workers", family.to_lowercase()),
        );
    ledger.finish()?;
    assert_eq!(
        (
            &ready["status"]["replicas"],
            items(&ready, "/status/instances").len()
        ),
        (&json!(2), 2)
    );

    bed.rests(&[&first[0], &first[1]]).await?;

    // The autoscaler picks a Machine, then lowers the count.
    let chosen = bed.named(
        CORE,
        "Machine",
        first[0].trim_start_matches(&format!("{name}-")),
    );
    bed.plane
        .annotate(&chosen, "cluster.x-k8s.io/delete-machine", Some("yes"))
        .await?;
    bed.plane
        .patch(&pool, json!({"spec": {"replicas": 1}}))
        .await?;
    assert_eq!(members(&bed, &pool, 1, NODE_IMAGE).await?, first[1..]);

    bed.tag(NODE_IMAGE, "node").await?;
    bed.plane
        .patch(&own, json!({"spec": pool_spec(&bed.image("node"))}))
        .await?;
    let renewed = members(&bed, &pool, 1, &bed.image("node")).await?;

    bed.engine.remove(&renewed[0]).await?;
    assert_ne!(members(&bed, &pool, 1, &bed.image("node")).await?, renewed);
    bed.plane
        .patch(&pool, json!({"spec": {"replicas": 0}}))
        .await?;
    members(&bed, &pool, 0, "").await?;
    bed.plane
        .patch(&pool, json!({"spec": {"replicas": 1}}))
        .await?;
    members(&bed, &pool, 1, &bed.image("node")).await?;
    delete_cluster(&bed, CORE).await
}

/// Adds a pool to the bed's cluster, beside a core that serves only v1beta1.
pub async fn at_v1beta1(bed: &Bed) -> Result<()> {
    let name = &bed.namespace;
    let (core, infrastructure) = (
        "cluster.x-k8s.io/v1beta1",
        "infrastructure.cluster.x-k8s.io/v1beta1",
    );
    bed.kubeconfig(name).await?;
    let manifests = format!(
        "
apiVersion: {infrastructure}
kind: DockerMachinePool
metadata: {{name: workers}}
spec: {{template: {{customImage: '{NODE_IMAGE}'}}}}
---
apiVersion: {core}
kind: MachinePool
metadata: {{name: pool}}
spec:
  clusterName: {name}
  replicas: 1
  template:
    spec:
      clusterName: {name}
      version: v1.32.0
      bootstrap: {{dataSecretName: init}}
      infrastructureRef: {{apiVersion: {infrastructure}, kind: DockerMachinePool, name: workers}}
"
    );
    bed.plane.apply_yaml(name, &manifests).await?;
    members(bed, &bed.named(core, "MachinePool", "pool"), 1, NODE_IMAGE).await?;
    let own = bed.named(infrastructure, "DockerMachinePool", "workers");
    bed.plane.wait_condition(&own, "Ready", "True").await?;
    // What v1beta1 cannot store must not be written again and again.
    bed.rests(&[&format!("{name}-lb"), &format!("{name}-first")])
        .await
}

#[tokio::test]
async fn the_go_providers_pool_is_kept_as_it_is_and_goes_without_its_owners() -> Result<()> {
    let bed = Bed::new("go-pool").await?;
    let (name, cluster) = (&bed.namespace, bed.cluster(json!({})).await?);
    bed.manager.kill();
    let reference = json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "DockerMachinePool", "name": "workers"});
    let template = json!({"clusterName": name, "version": "v1.34.3", "bootstrap": {"dataSecretName": "gone"}, "infrastructureRef": reference});
    let spec = json!({"clusterName": name, "replicas": 1, "template": {"spec": template}});
    let owner = json!({"apiVersion": CORE, "kind": "MachinePool", "metadata": {"namespace": name, "name": "pool"}, "spec": spec});
    let owner = bed.plane.create(&owner).await?;
    let mut pool = object(
        "DockerMachinePool",
        "workers",
        json!({"template": {"customImage": NODE_IMAGE}}),
    );
    pool["metadata"] = json!({
        "namespace": name,
        "name": "workers",
        "labels": {"cluster.x-k8s.io/cluster-name": name},
        "finalizers": ["dockermachinepool.infrastructure.cluster.x-k8s.io"],
        "ownerReferences": [owner_reference(&owner)],
    });
    let pool = bed.plane.create(&pool).await?;

    let node = format!("{name}-worker-abc123");
    bed.run(
        &node,
        NODE_IMAGE,
        &[(CLUSTER_LABEL, name), (ROLE_LABEL, "worker")],
    )
    .await?;
    // What is left of a bootstrap after a restart of the container.
    bed.engine
        .exec(
            &node,
            &[
                "sh",
                "-c",
                "mkdir /etc/kubernetes; touch /etc/kubernetes/kubelet.conf",
            ],
        )
        .await?;
    let ids = json!([format!("docker:////{node}")]);
    let mut member = object(
        "DockerMachine",
        "worker-abc123",
        json!({"customImage": NODE_IMAGE, "providerID": ids[0]}),
    );
    member["metadata"]["finalizers"] = json!(["dockermachine.infrastructure.cluster.x-k8s.io"]);
    let member = bed
        .core
        .machine(&cluster, member, &MachineSpec::default())
        .await?;
    let mut by_pool = owner_reference(&pool);
    by_pool["controller"] = false.into();
    let metadata = json!({"labels": {"cluster.x-k8s.io/pool-name": "pool"}, "ownerReferences": [owner_reference(&member.owner), by_pool]});
    bed.plane
        .patch(&member.infrastructure, json!({"metadata": metadata}))
        .await?;

    bed.manager.restart().await?;
    assert_eq!(
        bed.plane.wait_condition(&pool, "Ready", "True").await?["spec"]["providerIDList"],
        ids
    );
    assert_eq!(
        bed.plane
            .list(INFRASTRUCTURE, "DockerMachine", name)
            .await?
            .len(),
        1
    );

    bed.plane.force_delete(&cluster.owner).await?;
    bed.plane.force_delete(&owner).await?;
    bed.plane.delete(&cluster.infrastructure).await?;
    bed.plane.delete(&pool).await?;
    bed.plane.wait_gone(&cluster.infrastructure).await?;
    assert_eq!(bed.plane.find(&pool).await?, None);
    assert_eq!(bed.engine.cluster_containers(name).await?, []);
    Ok(())
}
