//! Cluster API's real controllers are upgraded under a running manager.

use anyhow::{Result, ensure};
use capstan_testbed::images::Image;
use capstan_testbed::plane::{Core, CoreVersion, Pair, Plane, Ref};
use capstan_testbed::proxy::Request;
use capstan_testbed::tools;
use capstan_testbed::wait::{eventually, until};
use serde_json::{Value, json};

use crate::bed::{Bed, INFRASTRUCTURE};

/// A control plane Machine at core's present version, which core itself must adopt and mirror.
async fn machine(bed: &Bed, suffix: &str) -> Result<Value> {
    let (namespace, name) = (&bed.namespace, format!("{}-a-{suffix}", bed.namespace));
    let version = bed.plane.core_version().map_or("", CoreVersion::api);
    let reference = match version {
        "v1beta1" => "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1",
        _ => "apiGroup: infrastructure.cluster.x-k8s.io",
    };
    let manifests = format!(
        "
apiVersion: {INFRASTRUCTURE}
kind: DockerMachine
metadata: {{name: {name}}}
spec: {{customImage: '{}'}}
---
apiVersion: cluster.x-k8s.io/{version}
kind: Machine
metadata: {{name: {name}, labels: {{cluster.x-k8s.io/control-plane: ''}}}}
spec:
  clusterName: {namespace}-a
  version: v1.34.3
  bootstrap: {{dataSecretName: bootstrap}}
  infrastructureRef: {{{reference}, kind: DockerMachine, name: {name}}}
",
        Image::TinyNode.name()
    );
    let applied = eventually("core's webhooks", || {
        bed.plane.apply_yaml(namespace, &manifests)
    })
    .await?;
    let provisioned =
        |machine: &Value| machine["spec"]["providerID"] == *format!("docker:////{name}");
    bed.plane
        .wait(&applied[1], "a provider id", provisioned)
        .await
}

#[tokio::test]
async fn work_goes_on_from_v1_10_to_v1_14_and_without_v1beta1() -> Result<()> {
    let plane = Plane::builder()
        .core(Core::Managers(CoreVersion::V1_10))
        .start()
        .await?;
    let provider = plane.install(tools::manager("capd-manager")?).await?;
    let bed = Bed::on(&provider, "upgrade").await?;
    Image::TinyNode.load(&bed.engine).await?;
    let replica = bed.replica_with(|manager, _| manager.webhooks()).await?;
    let (namespace, name) = (&bed.namespace, format!("{}-a", bed.namespace));
    let script = [("value", "#cloud-config\nruncmd: [echo ran >>/var/runs]\n")];
    plane
        .stand_in(namespace)
        .secret(&name, "bootstrap", &script)
        .await?;
    let reference = json!({"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "DockerCluster", "name": name});
    let owner = json!({
        "apiVersion": "cluster.x-k8s.io/v1beta1",
        "kind": "Cluster",
        "metadata": {"namespace": namespace, "name": name},
        "spec": {"infrastructureRef": reference},
    });
    let infrastructure = plane.create(&bed.docker_cluster("a")).await?;
    let mut cluster = Pair {
        owner: plane.create(&owner).await?,
        infrastructure,
    };
    let first = machine(&bed, "first").await?;
    let containers = bed.containers(&cluster).await?;
    assert_eq!(containers.len(), 2);

    plane
        .install_core(Core::Managers(CoreVersion::V1_14))
        .await?;
    let watches_v1beta2 = |plural| {
        let is_it = |request: &Request| {
            request.is_watch()
                && request.path.starts_with("/apis/cluster.x-k8s.io/v1beta2")
                && request.names(plural)
        };
        replica.api.count(is_it) > 0
    };
    until("the manager to read v1beta2", || {
        watches_v1beta2("clusters") && watches_v1beta2("machines")
    })
    .await?;
    cluster.owner["apiVersion"] = "cluster.x-k8s.io/v1beta2".into();
    bed.set_paused(&cluster, true).await?;
    bed.set_paused(&cluster, false).await?;

    plane.stop_serving_core("v1beta1").await?;
    let unserved = || async {
        ensure!(plane.find(Ref::from(&first)).await?.is_none());
        Ok(())
    };
    eventually("v1beta1 to go", unserved).await?;
    machine(&bed, "second").await?;
    let now = bed.containers(&cluster).await?;
    assert!(
        now.len() == 3 && containers.iter().all(|id| now.contains(id)),
        "{containers:?} became {now:?}"
    );
    assert_eq!(replica.cloud.count(|request| request.method == "DELETE"), 0);
    assert_eq!(
        bed.engine
            .read_file(&format!("{name}-first"), "/var/runs")
            .await?,
        "ran\n"
    );

    plane.delete(&cluster.owner).await?;
    plane.wait_gone(&cluster.owner).await?;
    assert!(bed.containers(&cluster).await?.is_empty());
    replica.is_healthy().await
}
