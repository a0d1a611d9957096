//! EKSConfig and NodeadmConfig.

mod fields;
mod lifecycle;
mod reading;
mod takeover;
mod text;

use anyhow::Result;
use capstan_testbed::plane::{MachineSpec, Pair, PoolSpec};
use capstan_tests_aws::{Bed, manifests, name};
use serde_json::{Value, json};

const EKS_NAME: &str = "team_web";
const ENDPOINT: &str = "https://web.eks.example";
const AUTHORITY: &str = "Y2VydGlmaWNhdGU=";

/// A Cluster whose control plane is paused, since bootstrap data needs nothing from AWS.
async fn cluster(bed: &Bed) -> Result<Pair> {
    let mut control_plane = manifests::control_plane("web", json!({"eksClusterName": EKS_NAME}));
    control_plane["metadata"]["annotations"] = json!({"cluster.x-k8s.io/paused": ""});
    let made = bed
        .core
        .managed_cluster(manifests::managed_cluster("web"), control_plane);
    Ok(made.await?.0)
}

async fn initialise(bed: &Bed, cluster: &Pair) -> Result<()> {
    let server = json!({"server": ENDPOINT, "certificate-authority-data": AUTHORITY});
    let kubeconfig = json!({"clusters": [{"name": EKS_NAME, "cluster": server}]}).to_string();
    bed.core
        .secret("web", "web-kubeconfig", &[("value", &kubeconfig)])
        .await?;
    bed.provision(cluster).await
}

async fn running_cluster(bed: &Bed) -> Result<Pair> {
    let cluster = cluster(bed).await?;
    initialise(bed, &cluster).await?;
    Ok(cluster)
}

async fn of_machine(bed: &Bed, cluster: &Pair, config: Value) -> Result<Value> {
    let machine = MachineSpec {
        bootstrap: None,
        ..MachineSpec::default()
    };
    Ok(bed
        .core
        .machine(cluster, config, &machine)
        .await?
        .infrastructure)
}

async fn of_pool(bed: &Bed, cluster: &Pair, config: Value) -> Result<Value> {
    Ok(bed
        .core
        .pool(cluster, config, &PoolSpec::default())
        .await?
        .infrastructure)
}

/// Waits until a configuration is ready, and returns its data.
async fn data(bed: &Bed, config: &Value) -> Result<String> {
    bed.ready(config).await?;
    bed.secret_value(name(config)).await
}
