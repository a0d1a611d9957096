//! An embedded management plane on loopback: etcd, kube-apiserver and, on request,
//! kube-controller-manager, Cluster API and a provider.

mod api;
mod audit;
mod cluster_api;
mod manager;
mod metrics;
mod object;
mod provider;
mod servers;
mod stand_in;
mod state;
#[cfg(test)]
mod tests;
mod workload;

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use serde_json::{Value, json};

pub(crate) use api::unless_missing;
pub use api::{Api, Refused};
pub use audit::Audited;
pub use cluster_api::Core;
pub use manager::{Manager, ManagerBuilder};
pub use metrics::Metrics;
pub(crate) use object::items_mut;
pub use object::{Ref, condition, is_provisioned, items, owner_reference, text};
pub use provider::Provider;
pub use stand_in::{MachineSpec, Pair, PoolSpec, StandIn};
pub use workload::healthy_node_conditions;

use crate::background;
use crate::pki::Pki;
use crate::process::{Port, Process};
pub use crate::tools::CoreVersion;
use crate::wait::{PATIENCE, Poll};
use state::State;

/// What a plane consists of. The default is a bare API server.
#[derive(Clone, Default)]
pub struct PlaneBuilder {
    core: Option<Core>,
    kubeadm: bool,
    controller_manager: bool,
    detached: Option<PathBuf>,
    api_server_args: Vec<String>,
}

impl PlaneBuilder {
    #[must_use]
    pub fn core(mut self, core: Core) -> Self {
        self.core = Some(core);
        self
    }

    /// Installs the kubeadm bootstrap and control plane providers in the same way as core.
    #[must_use]
    pub fn kubeadm(mut self) -> Self {
        self.kubeadm = true;
        self
    }

    /// Adds garbage collection and namespace deletion. Garbage collection notices a new CRD
    /// within 30 s.
    #[must_use]
    pub fn controller_manager(mut self) -> Self {
        self.controller_manager = true;
        self
    }

    /// Keeps all files in `dir`, and lets every process of the plane outlive this one. Starting
    /// again with the same folder adopts what still runs and restarts the rest.
    #[must_use]
    pub fn detached(mut self, dir: impl Into<PathBuf>) -> Self {
        self.detached = Some(dir.into());
        self
    }

    #[must_use]
    pub fn api_server_arg(mut self, arg: impl Into<String>) -> Self {
        self.api_server_args.push(arg.into());
        self
    }

    pub async fn start(self) -> Result<Plane> {
        let builder = self.clone();
        let plane = background::blocking(move || builder.spawn()).await?;
        plane.wait_api_server().await?;
        if let Some(core) = self.core {
            plane.install_core(core).await?;
        }
        if self.controller_manager {
            plane.start_controller_manager()?;
        }
        Ok(plane)
    }

    fn spawn(self) -> Result<Plane> {
        let state = State::open(self.detached)?;
        let pki = Pki::open(state.dir.join("pki"))?;
        let token = state.remember("admin.token", || {
            let mut bytes = [0; 24];
            aws_lc_rs::rand::fill(&mut bytes)
                .ok()
                .context("no randomness")?;
            Ok(hex::encode(bytes))
        })?;
        let port = state.port("kube-apiserver")?;
        let etcd = servers::etcd(&state)?;
        let api_server = servers::api_server(&state, &pki, &token, &port, &self.api_server_args)?;
        let plane = Plane(Arc::new(Inner {
            api: Api::new(format!("https://127.0.0.1:{port}"), &pki, token)?,
            kubeadm: self.kubeadm,
            core: Mutex::default(),
            controller_manager: Mutex::default(),
            api_server,
            etcd,
            _port: port,
            pki,
            state,
        }));
        let kubeconfig = plane.kubeconfig_json(plane.url(), plane.token());
        plane.0.state.write("kubeconfig", kubeconfig.to_string())?;
        Ok(plane)
    }
}

/// A running plane. It dereferences to an administrator's [`Api`], may be shared between tests
/// through a static, and stops when the last clone is dropped.
#[derive(Clone)]
pub struct Plane(Arc<Inner>);

struct Inner {
    api: Api,
    kubeadm: bool,
    core: Mutex<cluster_api::Installed>,
    controller_manager: Mutex<Option<Process>>,
    api_server: Process,
    etcd: Process,
    _port: Port,
    pki: Pki,
    state: State,
}

impl Deref for Plane {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.0.api
    }
}

impl Plane {
    pub fn builder() -> PlaneBuilder {
        PlaneBuilder::default()
    }

    /// Stops every process of a detached plane, and keeps its folder.
    pub fn stop_detached(dir: &Path) -> Result<()> {
        state::stop(dir)
    }

    /// The folder of logs, keys and data.
    pub fn dir(&self) -> &Path {
        &self.0.state.dir
    }

    pub fn pki(&self) -> &Pki {
        &self.0.pki
    }

    /// An administrator's kubeconfig.
    pub fn kubeconfig(&self) -> PathBuf {
        self.dir().join("kubeconfig")
    }

    /// Writes a kubeconfig for `token` at `url`, which is this plane's or a proxy's.
    pub fn kubeconfig_for(&self, url: &str, token: &str) -> Result<PathBuf> {
        let state = &self.0.state;
        state.write(
            &state.unique("kubeconfig"),
            self.kubeconfig_json(url, token).to_string(),
        )
    }

    fn kubeconfig_json(&self, url: &str, token: &str) -> Value {
        let cluster = json!({"server": url, "certificate-authority-data": self.pki().ca_bundle()});
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "capstan",
            "contexts": [{"name": "capstan", "context": {"cluster": "capstan", "user": "capstan"}}],
            "clusters": [{"name": "capstan", "cluster": cluster}],
            "users": [{"name": "capstan", "user": {"token": token}}],
        })
    }

    /// The settings of a kube client for `token` at `url`, which is this plane's or a proxy's.
    pub async fn config_for(&self, url: &str, token: &str) -> Result<kube::Config> {
        let kubeconfig = serde_json::from_value(self.kubeconfig_json(url, token))?;
        let mut config =
            kube::Config::from_custom_kubeconfig(kubeconfig, &Default::default()).await?;
        config.proxy_url = None;
        Ok(config)
    }

    /// An administrator's kube client, tied to the caller's runtime.
    pub async fn client(&self) -> Result<kube::Client> {
        Ok(self
            .config_for(self.url(), self.token())
            .await?
            .try_into()?)
    }

    /// Every request of a service account so far, and everyone's writes.
    pub fn audit(&self) -> Vec<Audited> {
        audit::read(&self.audit_log(), "")
    }

    pub fn audit_log(&self) -> PathBuf {
        self.dir().join("audit.log")
    }

    pub fn etcd(&self) -> &Process {
        &self.0.etcd
    }

    /// The process, for signals and its log.
    pub fn api_server(&self) -> &Process {
        &self.0.api_server
    }

    /// Kills the API server if it runs, starts it on the same port, and waits until it is ready.
    pub async fn restart_api_server(&self) -> Result<()> {
        self.0.api_server.respawn()?;
        self.wait_api_server().await
    }

    /// Starts or restarts kube-controller-manager, which then knows every CRD at once.
    pub fn start_controller_manager(&self) -> Result<()> {
        let mut slot = self.0.controller_manager.lock();
        if let Some(process) = &*slot {
            return process.respawn();
        }
        *slot = Some(servers::controller_manager(
            &self.0.state,
            &self.kubeconfig(),
        )?);
        Ok(())
    }

    async fn wait_api_server(&self) -> Result<()> {
        let servers = [&self.0.api_server, &self.0.etcd];
        self.wait_ready(&format!("{}/readyz", self.url()), &servers)
            .await?;
        let default = Ref::new("v1", "Namespace", "", "default");
        self.wait(default, "created", |_| true).await.map(drop)
    }

    /// Waits for a probe to pass, and fails at once if a process that it depends on ends.
    async fn wait_ready(&self, url: &str, processes: &[&Process]) -> Result<()> {
        let mut poll = Poll::new(PATIENCE * 2);
        loop {
            let reply = self.fetch(url).await;
            if reply.as_ref().is_ok_and(|(status, _)| status.is_success()) {
                return Ok(());
            }
            processes
                .iter()
                .try_for_each(|process| process.ensure_running())?;
            if !poll.again().await {
                let logs: Vec<_> = processes
                    .iter()
                    .map(|process| process.log_tail(20))
                    .collect();
                bail!("{url} never passed: {reply:?}\n{}", logs.join("\n---\n"));
            }
        }
    }

    /// Points the webhooks of a CRD or a webhook configuration at a loopback port.
    fn localise(&self, object: &mut Value, port: &Port) {
        let rewrite = |config: &mut Value| {
            let url = format!("https://127.0.0.1:{port}{}", text(config, "/service/path"));
            *config = json!({"url": url, "caBundle": self.pki().ca_bundle()});
        };
        if let Some(config) = object.pointer_mut("/spec/conversion/webhook/clientConfig") {
            rewrite(config);
        }
        for hook in object::items_mut(object, "/webhooks") {
            rewrite(&mut hook["clientConfig"]);
        }
    }
}
