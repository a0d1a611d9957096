//! A kind cluster, and a repository with Cluster API and a release of ours.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use capstan_dev::demo::Steps;
use capstan_dev::kind::{Kind, Repository, available_images};
use capstan_dev::release::{Aso, Provider, Release};
use capstan_testbed::engine::Engine;
use capstan_testbed::images::KUBERNETES_VERSION;
use capstan_testbed::plane::{Api, CoreVersion, Ref, condition, items, text};
use capstan_testbed::wait::within;
use capstan_testbed::{process, tools, yaml};
use serde_json::{Value, json};
use tokio::sync::Mutex;

pub const PATIENCE: Duration = Duration::from_secs(300);
pub const NAMESPACE: &str = "team";

/// Those that the packages need, and the gates that the scenarios do.
const VARIABLES: [(&str, &str); 7] = [
    ("AWS_B64ENCODED_CREDENTIALS", "W2RlZmF1bHRdCg=="),
    ("CLUSTER_TOPOLOGY", "true"),
    ("EXP_MACHINE_POOL", "true"),
    ("EXP_ROSA", "true"),
    ("KUBERNETES_VERSION", KUBERNETES_VERSION),
    ("VSPHERE_PASSWORD", capstan_testbed::vcsim::PASSWORD),
    ("VSPHERE_USERNAME", capstan_testbed::vcsim::USER),
];

pub struct Management {
    pub engine: Engine,
    pub kind: Kind,
    pub api: Api,
    pub repository: Repository,
    pub release: Release,
    pub core: CoreVersion,
    pub steps: Steps,
}

/// Runs a scenario alone, since one cluster is all that a small machine can hold.
pub async fn scenario(
    core: CoreVersion,
    run: impl AsyncFnOnce(&mut Management) -> Result<()>,
) -> Result<()> {
    static TURN: Mutex<()> = Mutex::const_new(());
    let _turn = TURN.lock().await;
    with_cluster(core, run).await
}

pub async fn with_cluster(
    core: CoreVersion,
    run: impl AsyncFnOnce(&mut Management) -> Result<()>,
) -> Result<()> {
    let (engine, dir, steps) = (
        Engine::for_tests().await?,
        process::scratch_dir("kind")?,
        Steps::begin(),
    );
    let name = format!(
        "e2e-{}",
        tools::fingerprint(dir.as_os_str().as_encoded_bytes())
    );
    let kind = Kind::named(&engine, &name, &dir, available_images(&engine).await);
    let beside_tests = || anyhow::Ok(tools::manager("capd-manager")?.with_file_name(""));
    let binaries = std::env::var_os("CAPSTAN_BINARIES").map(PathBuf::from);
    let outcome = async {
        steps.step("Creating a kind cluster");
        kind.create().await?;
        let mut management = Management {
            engine,
            api: kind.api().await?.within(PATIENCE),
            kind: kind.clone(),
            repository: Repository::with_core(&dir.join("repository"), core)?,
            release: Release {
                binaries: binaries.map_or_else(beside_tests, Ok)?,
                registry: "capstan.invalid".into(),
                aso: Aso::None,
            },
            core,
            steps,
        };
        management
            .release
            .write_repository(management.repository.dir())?;
        management
            .api
            .apply(
                &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}}),
            )
            .await?;
        match run(&mut management).await {
            Ok(()) => Ok(()),
            Err(error) => Err(error.context(management.account().await)),
        }
    };
    let outcome = outcome.await;
    outcome.and(kind.delete().await)
}

impl Management {
    pub async fn clusterctl(
        &self,
        arguments: &[&str],
        variables: &[(&str, &str)],
    ) -> Result<String> {
        self.repository
            .clusterctl(&self.kind, arguments, &[&VARIABLES, variables].concat())
            .await
    }

    pub async fn load(&self, providers: &[Provider]) -> Result<()> {
        for provider in providers {
            let archive = tempfile::NamedTempFile::new_in(self.repository.dir())?;
            self.release.save_image(*provider, archive.path())?;
            self.kind.load(archive.path()).await?;
        }
        Ok(())
    }

    pub async fn init(&self, providers: &[Provider]) -> Result<()> {
        self.steps
            .step(&format!("clusterctl init, with {providers:?}"));
        self.repository.load_images(&self.kind).await?;
        self.load(providers).await?;
        let names: Vec<_> = providers.iter().map(|it| it.name()).collect();
        let chosen = format!("--infrastructure={}", names.join(","));
        self.clusterctl(&["init", &chosen], &[]).await?;
        self.pods_are_steady().await
    }

    /// Waits until the pods of all providers are Ready, and checks that none of ours has restarted.
    pub async fn pods_are_steady(&self) -> Result<()> {
        let ready = || async {
            let mut deployments = self.api.list("apps/v1", "Deployment", "").await?;
            deployments.retain(is_a_providers);
            let wanted = deployments
                .iter()
                .filter_map(|it| it["spec"]["replicas"].as_u64())
                .sum::<u64>();
            let pods = self.provider_pods().await?;
            ensure!(
                pods.len() as u64 == wanted,
                "{} pods, not {wanted}",
                pods.len()
            );
            for pod in &pods {
                ensure!(
                    condition(pod, "Ready")["status"] == "True",
                    "{}",
                    pod["status"]
                );
            }
            Ok(pods)
        };
        let pods = within(PATIENCE, "the providers' pods", ready).await?;
        // Cluster API's own pods have probes that a busy machine fails.
        let is_ours = |pod: &&Value| !text(pod, "/metadata/namespace").starts_with("capi-");
        for pod in pods.iter().filter(is_ours) {
            let mut containers = items(pod, "/status/containerStatuses").iter();
            ensure!(
                containers.all(|it| it["restartCount"] == 0),
                "{} has restarted",
                Ref::from(pod).name
            );
        }
        Ok(())
    }

    pub async fn provider_pods(&self) -> Result<Vec<Value>> {
        let mut pods = self.api.list("v1", "Pod", "").await?;
        pods.retain(is_a_providers);
        Ok(pods)
    }

    pub async fn log(&self, provider: Provider) -> Result<String> {
        let prefix = provider.prefix();
        let (namespace, deployment) = (
            format!("--namespace={prefix}-system"),
            format!("deployment/{prefix}-controller-manager"),
        );
        self.kind
            .kubectl(&["logs", &namespace, &deployment, "--container=manager"])
            .await
    }

    /// The objects of `clusterctl generate cluster`.
    pub async fn generate(
        &self,
        provider: Provider,
        name: &str,
        flavour: &str,
        variables: &[(&str, &str)],
    ) -> Result<Vec<Value>> {
        let arguments = [
            "generate",
            "cluster",
            name,
            "--infrastructure",
            provider.name(),
            "--flavor",
            flavour,
            "--target-namespace",
            NAMESPACE,
        ];
        let counts = [
            ("CONTROL_PLANE_MACHINE_COUNT", "1"),
            ("WORKER_MACHINE_COUNT", "1"),
        ];
        yaml::documents(
            &self
                .clusterctl(&arguments, &[&counts, variables].concat())
                .await?,
        )
    }

    /// A webhook's Service can lag behind its pod.
    pub async fn apply(&self, objects: &[Value]) -> Result<()> {
        for object in objects {
            within(Duration::from_secs(30), "an object to be admitted", || {
                self.api.apply(object)
            })
            .await?;
        }
        Ok(())
    }

    pub fn core_api(&self) -> String {
        format!("cluster.x-k8s.io/{}", self.core.api())
    }

    pub fn cluster(&self, name: &str) -> Ref {
        Ref::new(&self.core_api(), "Cluster", NAMESPACE, name)
    }

    /// Waits until exactly `count` Machines of a cluster have a server, and returns their ids.
    pub async fn servers(&self, cluster: &str, count: usize) -> Result<Vec<String>> {
        let look = || async {
            let mut machines = self
                .api
                .list(&self.core_api(), "Machine", NAMESPACE)
                .await?;
            machines.retain(|it| it["spec"]["clusterName"] == cluster);
            let ids = machines
                .iter()
                .filter_map(|it| it["spec"]["providerID"].as_str());
            let ids: Vec<_> = ids.map(String::from).collect();
            ensure!(ids.len() == count, "it has {ids:?}");
            Ok(ids)
        };
        within(PATIENCE, &format!("{count} servers in {cluster}"), look).await
    }

    pub async fn delete_cluster(&self, name: &str) -> Result<()> {
        self.api.delete(self.cluster(name)).await?;
        self.api.wait_gone(self.cluster(name)).await
    }

    /// What to show with a failure.
    async fn account(&self) -> String {
        let mut account = self
            .kind
            .kubectl(&["get", "pods,cluster-api", "--all-namespaces"])
            .await
            .unwrap_or_default();
        for provider in Provider::ALL {
            let log = self.log(provider).await.unwrap_or_default();
            let last: Vec<_> = log
                .lines()
                .rev()
                .filter(|it| !it.contains("gating.rs"))
                .take(25)
                .collect();
            account.extend(last.iter().rev().map(|line| format!("{line}\n")));
        }
        account
    }

    /// The one components file of a provider's release.
    pub fn components(&self, provider: Provider, version: &str) -> PathBuf {
        let file = format!(
            "infrastructure-{}/{version}/infrastructure-components.yaml",
            provider.name()
        );
        self.repository.dir().join(file)
    }
}

fn is_a_providers(object: &Value) -> bool {
    text(object, "/metadata/namespace").starts_with("cap")
}
