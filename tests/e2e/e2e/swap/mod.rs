//! From a Go provider to ours and back.

mod aws;
mod vsphere;

use anyhow::{Result, ensure};
use capstan_dev::kind::finish;
use capstan_dev::release::{Contract, Provider};
use capstan_testbed::plane::{Ref, items};
use capstan_testbed::tools::Peer;
use capstan_testbed::wait::within;
use serde_json::{Value, json};

use crate::management::{Management, NAMESPACE, PATIENCE};
use crate::relay::Relay;

const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta2";

/// A simulator, and a cluster named `swap` for it.
trait Cloud {
    const PROVIDER: Provider;
    const CONTRACT: Contract;
    const FLAGS: &[&str];
    /// The kinds that get a record.
    const KINDS: &[&str];
    /// The mutations that end or replace a server.
    const HARMFUL: &[&str];

    fn address(&self) -> &str;
    fn variables(&self) -> Vec<(&'static str, String)>;
    fn manifests(&self) -> String;
    async fn inventory(&self) -> Result<Vec<String>>;
    /// Each begins with the name of its operation.
    async fn mutations(&self) -> Result<Vec<String>>;
    /// Sets the size of each group of workers, and waits for their servers.
    async fn scale(&self, management: &Management, replicas: usize) -> Result<()>;
}

async fn scale(management: &Management, kind: &str, name: &str, replicas: usize) -> Result<()> {
    let group = Ref::new(&management.core_api(), kind, NAMESPACE, name);
    let patch = json!({"spec": {"replicas": replicas}});
    management.api.patch(group, patch).await.map(drop)
}

async fn subcommand<C: Cloud>(management: &Management, cloud: &C, name: &str) -> Result<Value> {
    let binary = format!("{}-manager", C::PROVIDER.prefix());
    let mut command = (management.kind).command(&management.release.binaries.join(binary))?;
    command
        .args([name, "--output=json"])
        .envs(cloud.variables());
    Ok(serde_json::from_str(&finish(command).await?)?)
}

async fn there_and_back<C: Cloud>(
    management: &mut Management,
    cloud: &C,
    peer: &Peer,
) -> Result<()> {
    let (name, ours) = (C::PROVIDER.name(), C::CONTRACT.version()?);
    let file = management.components(C::PROVIDER, &peer.version);
    let repository = &mut management.repository;
    repository.add_go_provider(&file, &peer.components, &peer.metadata, &peer.program)?;
    let relay = Relay::start(management, &[cloud.address()]).await?;
    for version in [&peer.version, &ours] {
        relay.join(
            management,
            C::PROVIDER,
            version,
            &cloud.variables(),
            C::FLAGS,
        )?;
    }
    let (management, empty) = (&*management, cloud.inventory().await?);
    let at = |version| format!("--infrastructure={name}:{version}");
    let install_theirs = async || {
        management
            .clusterctl(&["init", &at(&peer.version)], &[])
            .await?;
        management.pods_are_steady().await
    };

    management.steps.step("The Go provider creates a cluster");
    management.repository.load_images(&management.kind).await?;
    management.load(&[C::PROVIDER]).await?;
    install_theirs().await?;
    let manifests = cloud.manifests();
    within(PATIENCE, "its webhooks", || {
        management.api.apply_yaml(NAMESPACE, &manifests)
    })
    .await?;
    cloud.scale(management, 1).await?;
    let made = cloud.inventory().await?;
    let plan = subcommand(management, cloud, "plan").await?;
    let objects = items(&plan, "/objects");
    ensure!(
        objects.len() >= 3 && objects.iter().all(|it| it["outcome"] == "Unchanged"),
        "{plan:#}"
    );

    let harm_since = async |before: usize| {
        let mut harm = cloud.mutations().await?.split_off(before);
        harm.retain(|call| C::HARMFUL.iter().any(|it| call.starts_with(it)));
        ensure!(harm.is_empty(), "{harm:#?}");
        Ok(())
    };

    management.steps.step("Ours takes over");
    // Until the upgrade ends a call may be either's, and the Go provider repeats harmless ones.
    let before_upgrade = cloud.mutations().await?.len();
    management
        .clusterctl(&["upgrade", "apply", &at(&ours)], &[])
        .await?;
    let before = cloud.mutations().await?.len();
    management.pods_are_steady().await?;
    for kind in C::KINDS {
        for object in management.api.list(INFRASTRUCTURE, kind, NAMESPACE).await? {
            let is_ours =
                |it: &Value| it["metadata"]["annotations"]["capstan.dev/record"].is_string();
            management.api.wait(&object, "a record", is_ours).await?;
            management
                .api
                .wait_condition(&object, "Ready", "True")
                .await?;
        }
    }
    let touched = cloud.mutations().await?.split_off(before);
    ensure!(
        touched.is_empty() && cloud.inventory().await? == made,
        "{touched:#?}"
    );
    harm_since(before_upgrade).await?;
    cloud.scale(management, 2).await?;

    management.steps.step("The Go provider takes it back");
    let all_versions = format!("--infrastructure={name}");
    management
        .clusterctl(&["delete", &all_versions], &[])
        .await?;
    let before = cloud.mutations().await?.len();
    install_theirs().await?;
    within(PATIENCE, "its webhooks", || {
        subcommand(management, cloud, "release")
    })
    .await?;
    cloud.scale(management, 3).await?;
    harm_since(before).await?;

    management.steps.step("The Go provider deletes it");
    management.delete_cluster("swap").await?;
    let namespace = Ref::new("v1", "Namespace", "", NAMESPACE);
    management.api.delete(namespace.clone()).await?;
    management.api.wait_gone(namespace).await?;
    let left = cloud.inventory().await?;
    ensure!(left == empty, "{left:?} is left");
    Ok(())
}
