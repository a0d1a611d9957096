//! One test's namespace and managers. A DockerCluster, which is one container, serves as the work.

#![allow(dead_code, reason = "each test target uses a part")]

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use capstan_testbed::engine::Engine;
use capstan_testbed::images::Image;
use capstan_testbed::plane::{
    Core, CoreVersion, Manager, ManagerBuilder, Pair, Plane, Provider, condition, text,
};
use capstan_testbed::proxy::{Proxy, Request};
use capstan_testbed::tools;
use capstan_testbed::wait::PATIENCE;
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use tokio::time::sleep;

pub const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta2";

pub async fn shared_plane() -> Result<&'static Plane> {
    static PLANE: OnceCell<Plane> = OnceCell::const_new();
    let start = || {
        Plane::builder()
            .core(Core::Crds(CoreVersion::V1_14))
            .start()
    };
    PLANE.get_or_try_init(start).await
}

pub async fn shared_provider() -> Result<&'static Provider> {
    static PROVIDER: OnceCell<(Provider, Manager)> = OnceCell::const_new();
    let install = async || {
        let provider = shared_plane()
            .await?
            .install(tools::manager("capd-manager")?)
            .await?;
        let webhooks = provider.serve_webhooks().await?;
        anyhow::Ok((provider, webhooks))
    };
    Ok(&PROVIDER.get_or_try_init(install).await?.0)
}

pub struct Bed {
    pub plane: Plane,
    pub provider: Provider,
    pub engine: Engine,
    /// Unique, so it also begins the name of every cluster and container.
    pub namespace: String,
}

/// A manager, with a proxy on each side.
pub struct Replica {
    pub manager: Manager,
    pub api: Proxy,
    pub cloud: Proxy,
}

impl Bed {
    pub async fn new(label: &str) -> Result<Self> {
        Self::on(shared_provider().await?, label).await
    }

    pub async fn on(provider: &Provider, label: &str) -> Result<Self> {
        let engine = Engine::for_tests().await?;
        Image::Haproxy.load(&engine).await?;
        Ok(Self {
            plane: provider.plane().clone(),
            provider: provider.clone(),
            namespace: provider.plane().namespace(label).await?,
            engine,
        })
    }

    pub async fn replica(&self) -> Result<Replica> {
        self.replica_with(|manager, _| manager).await
    }

    /// `adjust` may add flags, and rules to the proxy in front of the API server.
    pub async fn replica_with(
        &self,
        adjust: impl FnOnce(ManagerBuilder, &Proxy) -> ManagerBuilder,
    ) -> Result<Replica> {
        let socket = self.engine.host().strip_prefix("unix://");
        let cloud = Proxy::unix(socket.context("these tests need an engine on a Unix socket")?)?;
        let api = Proxy::api(&self.plane)?;
        let manager = self.provider.manager().namespace(&self.namespace);
        let manager = manager.through(api.url()).env("DOCKER_HOST", cloud.url());
        let manager = adjust(manager, &api).start().await?;
        Ok(Replica {
            manager,
            api,
            cloud,
        })
    }

    pub fn docker_cluster(&self, suffix: &str) -> Value {
        let (repository, tag) = Image::Haproxy
            .name()
            .split_once("/haproxy:")
            .unwrap_or_default();
        json!({
            "apiVersion": INFRASTRUCTURE,
            "kind": "DockerCluster",
            "metadata": {"namespace": self.namespace, "name": format!("{}-{suffix}", self.namespace)},
            "spec": {"loadBalancer": {"imageRepository": repository, "imageTag": tag}},
        })
    }

    /// A Cluster and its DockerCluster, not waited for.
    pub async fn begin(&self, suffix: &str) -> Result<Pair> {
        self.plane
            .stand_in(&self.namespace)
            .cluster(self.docker_cluster(suffix))
            .await
    }

    pub async fn cluster(&self, suffix: &str) -> Result<Pair> {
        let cluster = self.begin(suffix).await?;
        self.ready(&cluster).await?;
        Ok(cluster)
    }

    pub async fn ready(&self, pair: &Pair) -> Result<Value> {
        self.plane
            .wait_condition(&pair.infrastructure, "Ready", "True")
            .await
    }

    /// Waits until the `Ready` condition gives this reason, and returns its message.
    pub async fn waits(&self, pair: &Pair, reason: &str) -> Result<String> {
        let says = |object: &Value| condition(object, "Ready")["reason"] == reason;
        let object = self.plane.wait(&pair.infrastructure, reason, says).await?;
        Ok(text(condition(&object, "Ready"), "/message").into())
    }

    /// Pauses or unpauses, and waits until the manager shows it: a proof of life that needs no engine.
    pub async fn set_paused(&self, cluster: &Pair, paused: bool) -> Result<()> {
        self.plane
            .patch(&cluster.owner, json!({"spec": {"paused": paused}}))
            .await?;
        let status = if paused { "True" } else { "False" };
        self.plane
            .wait_condition(&cluster.infrastructure, "Paused", status)
            .await
            .map(drop)
    }

    /// The ids of the cluster's containers.
    pub async fn containers(&self, cluster: &Pair) -> Result<Vec<String>> {
        let containers = self
            .engine
            .cluster_containers(text(&cluster.owner, "/metadata/name"))
            .await?;
        Ok(containers
            .into_iter()
            .map(|container| container.id)
            .collect())
    }
}

impl Drop for Bed {
    fn drop(&mut self) {
        let (host, namespace) = (self.engine.host().to_owned(), self.namespace.clone());
        let sweep = async move {
            let engine = Engine::connect(&host).await?;
            for container in engine.containers(&[]).await? {
                if container.name.starts_with(&namespace) {
                    engine.remove(&container.id).await?;
                }
            }
            anyhow::Ok(())
        };
        // The test's own runtime cannot be blocked on from within.
        let sweeper = std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?
                .block_on(sweep)
        });
        if let Ok(Err(error)) = sweeper.join() {
            eprintln!("containers of {} may be left: {error:#}", self.namespace);
        }
    }
}

impl Replica {
    /// What the manager has logged about a controller's state, a line each.
    pub fn states(&self, controller: &str) -> Vec<String> {
        let (log, field) = (self.manager.log(), format!("controller=\"{controller}\""));
        let lines = log
            .lines()
            .filter(|line| line.contains("Controller is ") && line.contains(&field));
        lines.map(Into::into).collect()
    }

    /// Waits until the last such line has these words. It looks often, so that it can be timed.
    pub async fn reaches(&self, controller: &str, words: &str) -> Result<()> {
        let began = Instant::now();
        while !self
            .states(controller)
            .last()
            .is_some_and(|line| line.contains(words))
        {
            self.manager.ensure_running()?;
            ensure!(
                began.elapsed() < PATIENCE,
                "{controller} never said {words:?}:\n{}",
                self.manager.log_tail(30)
            );
            sleep(Duration::from_millis(25)).await;
        }
        Ok(())
    }

    pub async fn is_healthy(&self) -> Result<()> {
        for probe in ["/healthz", "/readyz"] {
            let status = self.manager.probe(probe).await?;
            ensure!(status.is_success(), "{probe}: {status}");
        }
        Ok(())
    }

    /// Fails unless the manager is healthy, and logs nothing for longer than its retries take.
    /// Lines that were on their way may spoil a round; a line for each retry spoils them all.
    pub async fn is_silent(&self) -> Result<()> {
        let mut news = String::new();
        for _ in 0..4 {
            let before = self.manager.log().len();
            sleep(Duration::from_secs(3)).await;
            news = self.manager.log().split_off(before);
            if news.is_empty() {
                break;
            }
        }
        ensure!(news.is_empty(), "it logs while it waits:\n{news}");
        self.is_healthy().await
    }

    /// How many writes and mutations it has sent, those to its Lease aside.
    pub fn changes(&self) -> usize {
        let is_change = |request: &Request| request.is_write() && !request.names("leases");
        self.api.count(is_change) + self.cloud.count(is_change)
    }
}

pub fn is_list(request: &Request) -> bool {
    request.param("limit").is_some() && !request.is_watch()
}

pub fn is_create(request: &Request) -> bool {
    request.path.ends_with("/containers/create")
}
