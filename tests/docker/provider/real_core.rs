//! With Cluster API's own controllers in place of the stand-in.

use anyhow::{Result, ensure};
use capstan_testbed::plane::{
    Core, CoreVersion, Plane, Ref, condition, is_provisioned, items, text,
};
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};

use crate::bed::{Bed, INFRASTRUCTURE, Installed, NODE_IMAGE};

const CORE: &str = "cluster.x-k8s.io/v1beta2";

#[tokio::test]
async fn core_v1_14_drives_pools_and_a_cluster_class() -> Result<()> {
    let plane = Plane::builder()
        .core(Core::Managers(CoreVersion::V1_14))
        .kubeadm()
        .start()
        .await?;
    let installed = Installed::on(plane).await?;
    tokio::try_join!(
        pool(&installed, "Docker"),
        pool(&installed, "Dev"),
        cluster_class(&installed)
    )
    .map(drop)
}

/// Waits until the pool has exactly `count` members, all on `image` and known to core, and returns their names.
async fn members(bed: &Bed, pool: &Ref, count: usize, image: &str) -> Result<Vec<String>> {
    let check = || async {
        let mut nodes = bed.engine.cluster_containers(&bed.namespace).await?;
        nodes.retain(|container| !container.name.ends_with("-lb"));
        let names: Vec<_> = nodes.into_iter().map(|container| container.name).collect();
        ensure!(names.len() == count, "containers: {names:?}");
        for name in &names {
            ensure!(
                bed.inspect(name, "/Config/Image").await? == image,
                "{name} has another image"
            );
        }
        let pool = bed.plane.get(pool).await?;
        let ids: Vec<_> = names
            .iter()
            .map(|name| json!(format!("docker:////{name}")))
            .collect();
        ensure!(items(&pool, "/spec/providerIDList") == ids, "{pool:#}");
        let machines = bed.plane.list(CORE, "Machine", &bed.namespace).await?;
        ensure!(machines.len() == count, "{} Machines", machines.len());
        Ok(names)
    };
    let names = eventually("the pool's members", check).await;
    names.map_err(|error| error.context(bed.manager.log_tail(30)))
}

async fn pool(installed: &Installed, family: &str) -> Result<()> {
    let bed = Bed::on(installed, &format!("{}-pool", family.to_lowercase()), &[]).await?;
    let name = &bed.namespace;
    let (cluster_spec, pool_spec): (Value, fn(&str) -> Value) = match family {
        "Dev" => (
            json!({"backend": {"docker": {}}}),
            |image| json!({"backend": {"docker": {"customImage": image}}}),
        ),
        _ => (
            json!({}),
            |image| json!({"template": {"customImage": image}}),
        ),
    };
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
    assert_eq!(
        ready["spec"]["providerID"],
        format!("{}:////{name}-dmp-workers", family.to_lowercase())
    );
    assert_eq!(
        (
            &ready["status"]["replicas"],
            items(&ready, "/status/instances").len()
        ),
        (&json!(2), 2)
    );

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
    members(&bed, &pool, 1, &bed.image("node")).await?;
    delete_cluster(&bed, CORE).await
}

async fn cluster_class(installed: &Installed) -> Result<()> {
    let bed = Bed::on(
        installed,
        "class",
        &["--feature-gates=ClusterTopology=true"],
    )
    .await?;
    let name = &bed.namespace;
    let manifests = format!(
        "
apiVersion: {INFRASTRUCTURE}
kind: DockerClusterTemplate
metadata: {{name: small}}
spec: {{template: {{spec: {{failureDomains: [{{name: a, controlPlane: true}}]}}}}}}
---
apiVersion: {INFRASTRUCTURE}
kind: DockerMachineTemplate
metadata: {{name: small}}
spec: {{template: {{spec: {{customImage: '{NODE_IMAGE}'}}}}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {{name: small}}
spec: {{template: {{spec: {{kubeadmConfigSpec: {{preKubeadmCommands: ['touch /before']}}}}}}}}
---
apiVersion: {CORE}
kind: ClusterClass
metadata: {{name: small}}
spec:
  infrastructure:
    templateRef: {{apiVersion: {INFRASTRUCTURE}, kind: DockerClusterTemplate, name: small}}
  controlPlane:
    templateRef: {{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: small}}
    machineInfrastructure:
      templateRef: {{apiVersion: {INFRASTRUCTURE}, kind: DockerMachineTemplate, name: small}}
---
apiVersion: {CORE}
kind: Cluster
metadata: {{name: {name}}}
spec:
  topology: {{classRef: {{name: small}}, version: v1.34.3, controlPlane: {{replicas: 1}}}}
"
    );
    bed.plane.apply_yaml(name, &manifests).await?;
    let bootstrapped = || async {
        let mut machines = bed
            .plane
            .list(INFRASTRUCTURE, "DockerMachine", name)
            .await?;
        machines.retain(|machine| condition(machine, "BootstrapCompleted")["status"] == "True");
        machines
            .pop()
            .ok_or_else(|| anyhow::anyhow!(bed.plane.logs(name)))
    };
    let machine = eventually("the first control plane machine", bootstrapped).await?;
    assert_eq!(machine["status"]["failureDomain"], "a");
    let node = text(&machine, "/spec/providerID").trim_start_matches("docker:////");
    let written = bed
        .engine
        .exec(
            node,
            &["cat", "/before", "/calls.log", "/run/kubeadm/kubeadm.yaml"],
        )
        .await?;
    for expected in [
        "kubeadm init --config",
        "kind: ClusterConfiguration",
        "fail-swap-on",
        "maxPerCore: 0",
    ] {
        assert!(written.contains(expected), "{expected} in {written}");
    }
    bed.plane
        .wait_condition(
            bed.named(CORE, "Cluster", name),
            "TopologyReconciled",
            "True",
        )
        .await?;
    delete_cluster(&bed, CORE).await
}

#[tokio::test]
async fn core_v1_10_provisions_through_v1beta1() -> Result<()> {
    let plane = Plane::builder()
        .core(Core::Managers(CoreVersion::V1_10))
        .start()
        .await?;
    let installed = Installed::on(plane).await?;
    let bed = Bed::on(&installed, "old-core", &[]).await?;
    let name = &bed.namespace;
    let (core, infrastructure) = (
        "cluster.x-k8s.io/v1beta1",
        "infrastructure.cluster.x-k8s.io/v1beta1",
    );
    bed.core
        .secret(name, "init", &[("value", "runcmd: ['echo ran >> /count']")])
        .await?;
    let manifests = format!(
        "
apiVersion: {core}
kind: Cluster
metadata: {{name: {name}}}
spec:
  infrastructureRef: {{apiVersion: {infrastructure}, kind: DockerCluster, name: any}}
---
apiVersion: {infrastructure}
kind: DockerCluster
metadata: {{name: any}}
spec: {{failureDomains: {{a: {{controlPlane: true}}}}}}
---
apiVersion: {infrastructure}
kind: DockerMachine
metadata: {{name: other}}
spec: {{customImage: '{NODE_IMAGE}'}}
---
apiVersion: {core}
kind: Machine
metadata: {{name: first, labels: {{cluster.x-k8s.io/control-plane: ''}}}}
spec:
  clusterName: {name}
  version: v1.32.0
  bootstrap: {{dataSecretName: init}}
  infrastructureRef: {{apiVersion: {infrastructure}, kind: DockerMachine, name: other}}
"
    );
    bed.plane.apply_yaml(name, &manifests).await?;
    let is_ready = |object: &Value| object["status"]["infrastructureReady"] == true;
    let cluster = bed
        .plane
        .wait(
            bed.named(core, "Cluster", name),
            "its infrastructure",
            is_ready,
        )
        .await?;
    assert_eq!(
        cluster["spec"]["controlPlaneEndpoint"]["host"],
        bed.address(&format!("{name}-lb")).await?
    );
    assert_eq!(
        cluster["status"]["failureDomains"]["a"]["controlPlane"],
        true
    );
    let machine = bed
        .plane
        .wait(
            bed.named(core, "Machine", "first"),
            "its infrastructure",
            is_ready,
        )
        .await?;
    assert_eq!(
        machine["spec"]["providerID"],
        format!("docker:////{name}-first")
    );
    let own = bed
        .plane
        .wait_condition(
            bed.named(infrastructure, "DockerMachine", "other"),
            "Ready",
            "True",
        )
        .await?;
    assert!(
        is_provisioned(&own) && condition(&own, "BootstrapExecSucceeded")["status"] == "True",
        "{own:#}"
    );
    assert_eq!(
        bed.engine
            .read_file(&format!("{name}-first"), "/count")
            .await?,
        "ran\n"
    );
    delete_cluster(&bed, core).await
}

async fn delete_cluster(bed: &Bed, core: &str) -> Result<()> {
    let cluster = bed.named(core, "Cluster", &bed.namespace);
    bed.plane.delete(&cluster).await?;
    bed.plane.wait_gone(&cluster).await?;
    assert_eq!(bed.engine.cluster_containers(&bed.namespace).await?, []);
    for kind in [
        "DockerCluster",
        "DockerMachine",
        "DockerMachinePool",
        "DevCluster",
        "DevMachine",
        "DevMachinePool",
    ] {
        assert_eq!(
            bed.plane.list(INFRASTRUCTURE, kind, &bed.namespace).await?,
            [] as [Value; 0]
        );
    }
    Ok(())
}
