//! From the Go provider to ours and back, for AWS: the only one whose module can be built.

use std::process::Command;

use anyhow::{Result, ensure};
use capstan_dev::kind::{finish, go_aws_provider};
use capstan_dev::release::{Contract, Provider};
use capstan_fake_aws::{Account, FakeAws};
use capstan_testbed::plane::{CoreVersion, Ref, items};
use capstan_testbed::tools::{go_version, kubernetes, run};
use capstan_testbed::wait::within;
use serde_json::{Value, json};

use crate::management::{Management, NAMESPACE, PATIENCE, scenario};
use crate::relay::Relay;

const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta2";
const CLUSTER: &str = include_str!("swap.yaml");

async fn subcommand(management: &Management, account: &Account, name: &str) -> Result<Value> {
    let mut command = management
        .kind
        .command(&management.release.binaries.join("capa-manager"))?;
    command.args([name, "--output=json"]).envs(account.env());
    Ok(serde_json::from_str(&finish(command).await?)?)
}

async fn has_servers(management: &Management, machines: usize, pooled: usize) -> Result<()> {
    management.servers("swap", machines).await?;
    let pool = Ref::new(INFRASTRUCTURE, "AWSMachinePool", NAMESPACE, "pool");
    let is_full = |it: &Value| items(it, "/spec/providerIDList").len() == pooled;
    management
        .api
        .wait(pool, "its instances", is_full)
        .await
        .map(drop)
}

async fn scale(management: &Management, replicas: usize) -> Result<()> {
    for (kind, name) in [("MachineDeployment", "workers"), ("MachinePool", "pool")] {
        let group = Ref::new(&management.core_api(), kind, NAMESPACE, name);
        management
            .api
            .patch(group, json!({"spec": {"replicas": replicas}}))
            .await?;
    }
    has_servers(management, replicas, replicas).await
}

/// The mutations since the first `since`, but for those that `is_harmless` by their action.
fn changes(account: &Account, since: usize, is_harmless: impl Fn(&str) -> bool) -> Vec<String> {
    let calls = account.mutations().into_iter().skip(since);
    calls
        .filter(|it| !is_harmless(&it.action))
        .map(|it| format!("{} {}", it.action, it.params))
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by `make e2e`"]
async fn aws_changes_hands_twice_and_no_server_is_touched() -> Result<()> {
    scenario(CoreVersion::V1_14, async |management| {
        let (fake, (program, source)) = (FakeAws::start().await?, go_aws_provider()?);
        let (theirs, ours) = (
            go_version("capa", "sigs.k8s.io/cluster-api-provider-aws/v2")?,
            Contract::V1Beta1.version()?,
        );
        let components = run(Command::new(kubernetes("kubectl")?)
            .arg("kustomize")
            .arg(source.join("config/default")))?;
        let file = management.components(Provider::Aws, &theirs);
        management.repository.add_go_provider(
            &file,
            &components,
            &source.join("metadata.yaml"),
            &program,
        )?;
        let (account, relay) = (
            fake.account().await?,
            Relay::start(management, &[fake.url()]).await?,
        );
        for version in [&theirs, &ours] {
            relay.join(
                management,
                Provider::Aws,
                version,
                &account.env(),
                &["--wait-infra-period=2s", "--sync-period=20s"],
            )?;
        }
        let (management, empty) = (&*management, account.inventory().await?);
        let install_theirs = async || {
            management
                .clusterctl(&["init", &format!("--infrastructure=aws:{theirs}")], &[])
                .await?;
            management.pods_are_steady().await
        };

        management.steps.step("The Go provider creates a cluster");
        management.repository.load_images(&management.kind).await?;
        management.load(&[Provider::Aws]).await?;
        install_theirs().await?;
        within(PATIENCE, "its webhooks", || {
            management.api.apply_yaml(NAMESPACE, CLUSTER)
        })
        .await?;
        has_servers(management, 1, 1).await?;
        let made = account.inventory().await?;
        let plan = subcommand(management, &account, "plan").await?;
        let objects = items(&plan, "/objects");
        ensure!(
            objects.len() >= 3 && objects.iter().all(|it| it["outcome"] == "Unchanged"),
            "{plan:#}"
        );

        management.steps.step("Ours takes over");
        management
            .clusterctl(
                &["upgrade", "apply", &format!("--infrastructure=aws:{ours}")],
                &[],
            )
            .await?;
        let before = account.mutations().len();
        management.pods_are_steady().await?;
        for kind in ["AWSCluster", "AWSMachine", "AWSMachinePool"] {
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
        let touched = changes(&account, before, |_| false);
        ensure!(
            touched.is_empty() && account.inventory().await? == made,
            "{touched:#?}"
        );
        scale(management, 2).await?;

        management.steps.step("The Go provider takes it back");
        management
            .clusterctl(&["delete", "--infrastructure=aws"], &[])
            .await?;
        let before = account.mutations().len();
        install_theirs().await?;
        within(PATIENCE, "its webhooks", || {
            subcommand(management, &account, "release")
        })
        .await?;
        scale(management, 3).await?;
        let ends_servers = [
            "TerminateInstances",
            "StartInstanceRefresh",
            "CreateLaunchTemplateVersion",
        ];
        let touched = changes(&account, before, |action| !ends_servers.contains(&action));
        ensure!(touched.is_empty(), "{touched:#?}");

        management.steps.step("The Go provider deletes it");
        management.delete_cluster("swap").await?;
        let namespace = Ref::new("v1", "Namespace", "", NAMESPACE);
        management.api.delete(namespace.clone()).await?;
        management.api.wait_gone(namespace).await?;
        let left = account.inventory().await?;
        ensure!(left == empty, "{left:?} is left");
        Ok(())
    })
    .await
}
