//! With Cluster API's own controllers in place of the stand-in.

use anyhow::Result;
use capstan_testbed::plane::{Core, CoreVersion, Plane, condition, is_provisioned, text};
use capstan_testbed::wait::eventually;
use serde_json::Value;

use crate::bed::{Bed, INFRASTRUCTURE, Installed, NODE_IMAGE};
use crate::{admission, pools};

pub const CORE: &str = "cluster.x-k8s.io/v1beta2";

#[tokio::test]
async fn core_v1_14_drives_pools_and_classes_and_admits_upstreams_templates() -> Result<()> {
    let plane = Plane::builder()
        .core(Core::Managers(CoreVersion::V1_14))
        .kubeadm()
        .start()
        .await?;
    let installed = Installed::on(plane).await?;
    tokio::try_join!(
        pools::every_field_of_dockermachinepool(&installed),
        pools::every_field_of_devmachinepool(&installed),
        cluster_class(&installed)
    )?;
    admission::upstreams_templates_are_admitted(installed.plane()).await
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
    let bed = Bed::on(&installed, "old-core", &["--sync-period=2s"]).await?;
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
    pools::at_v1beta1(&bed).await?;
    delete_cluster(&bed, core).await
}

pub async fn delete_cluster(bed: &Bed, core: &str) -> Result<()> {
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
