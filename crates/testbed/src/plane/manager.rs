//! Runs a provider's manager.

use std::ffi::{OsStr, OsString};
use std::ops::Deref;
use std::path::Path;

use anyhow::{Result, ensure};
use http::StatusCode;

use super::servers::flag;
use super::{Audited, Metrics, Plane, Provider, audit};
use crate::process::{Port, Process};

/// A Go provider takes its Lease's namespace from a file that only a pod has.
const AS_IN_A_POD: &str = r#"
mount -t tmpfs tmpfs /var/run
folder=/var/run/secrets/kubernetes.io/serviceaccount
mkdir -p $folder
printf %s "$POD_NAMESPACE" >$folder/namespace
exec "$0" "$@"
"#;

/// By default a manager works in all namespaces, serves no webhooks and takes no lease.
#[derive(Clone)]
#[must_use]
pub struct ManagerBuilder {
    provider: Provider,
    namespace: Option<String>,
    server: Option<String>,
    token: Option<String>,
    args: Vec<String>,
    env: Vec<(OsString, OsString)>,
}

impl ManagerBuilder {
    pub(super) fn new(provider: Provider) -> Self {
        Self {
            provider,
            namespace: None,
            server: None,
            token: None,
            args: Vec::new(),
            env: Vec::new(),
        }
    }

    /// Adds an argument. A `--flag=value` replaces the test bed's own value for that flag.
    pub fn arg(mut self, arg: impl Into<String>) -> Self {
        self.args.push(arg.into());
        self
    }

    pub fn args(self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    /// Sets a variable. `DOCKER_HOST` is never inherited, and has to be set here.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    pub fn namespace(mut self, namespace: &str) -> Self {
        self.namespace = Some(namespace.into());
        self.arg(format!("--namespace={namespace}"))
    }

    /// Serves the provider's webhooks. One manager at a time can.
    pub fn webhooks(self) -> Self {
        let port = self.provider.webhook_port();
        self.arg(format!("--webhook-port={port}"))
    }

    pub fn leader_elect(self) -> Self {
        self.arg("--leader-elect=true")
    }

    /// Reaches the API server at another URL: a proxy's.
    pub fn through(mut self, url: &str) -> Self {
        self.server = Some(url.into());
        self
    }

    /// Runs as another service account, or as the administrator.
    pub fn token(mut self, token: &str) -> Self {
        self.token = Some(token.into());
        self
    }

    /// Starts the manager, and waits until it is ready.
    pub async fn start(self) -> Result<Manager> {
        let manager = self.spawn().await?;
        manager.wait_ready().await?;
        Ok(manager)
    }

    /// Starts the manager, and does not wait.
    pub async fn spawn(self) -> Result<Manager> {
        let (plane, account) = (self.provider.plane(), self.provider.service_account());
        let state = &plane.0.state;
        let name = state.unique(&account.name);
        let token = match self.token {
            Some(token) => token,
            None => {
                plane
                    .service_account_token(&account.namespace, &account.name)
                    .await?
            }
        };
        let kubeconfig =
            plane.kubeconfig_for(self.server.as_deref().unwrap_or(plane.url()), &token)?;
        let health = state.port(&format!("{name}-health"))?;
        let diagnostics = state.port(&format!("{name}-diagnostics"))?;
        let mut args = vec![
            flag("kubeconfig", kubeconfig),
            flag("webhook-cert-dir", plane.pki().dir()),
            format!("--health-addr=127.0.0.1:{health}"),
            format!("--diagnostics-address=127.0.0.1:{diagnostics}"),
            "--insecure-diagnostics=true".into(),
            "--webhook-port=0".into(),
            "--leader-elect=false".into(),
        ];
        if !self.provider.is_go() {
            args.push("--webhook-host=127.0.0.1".into());
        }
        let given = |own: &str| {
            self.args
                .iter()
                .any(|arg| arg.split('=').next() == own.split('=').next())
        };
        args.retain(|own| !given(own));
        let binary = self.provider.binary();
        let mut spec = self.provider.confine(match self.provider.is_go() {
            true => (state.spec(&name, Path::new("unshare")))
                .args(["--map-root-user", "--mount", "sh", "-ec", AS_IN_A_POD])
                .arg(binary),
            false => state.spec(&name, binary),
        });
        spec = spec.args(args).args(&self.args).env("POD_NAME", &name);
        for (name, value) in &self.env {
            spec = spec.env(name, value);
        }
        let process = spec.spawn()?;
        plane.show_on_failure(self.namespace, process.log_path().into());
        Ok(Manager {
            process,
            plane: plane.clone(),
            token,
            health,
            diagnostics,
        })
    }
}

/// A running manager. It dereferences to its [`Process`], for signals and the log.
pub struct Manager {
    process: Process,
    plane: Plane,
    token: String,
    health: Port,
    diagnostics: Port,
}

impl Deref for Manager {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl Manager {
    pub fn health_port(&self) -> u16 {
        self.health.number()
    }

    pub fn diagnostics_port(&self) -> u16 {
        self.diagnostics.number()
    }

    /// The status of `/healthz` or `/readyz`.
    pub async fn probe(&self, path: &str) -> Result<StatusCode> {
        Ok(self
            .plane
            .fetch(&format!("http://127.0.0.1:{}{path}", self.health))
            .await?
            .0)
    }

    pub async fn wait_ready(&self) -> Result<()> {
        let url = format!("http://127.0.0.1:{}/readyz", self.health);
        self.plane.wait_ready(&url, &[&self.process]).await
    }

    /// Kills the manager if it runs, starts it as before, and waits until it is ready.
    pub async fn restart(&self) -> Result<()> {
        self.respawn()?;
        self.wait_ready().await
    }

    pub async fn metrics(&self) -> Result<Metrics> {
        let url = format!("http://127.0.0.1:{}/metrics", self.diagnostics);
        let (status, text) = self.plane.fetch(&url).await?;
        ensure!(status.is_success(), "{url}: {status}");
        Ok(Metrics(text))
    }

    /// This manager's finished requests, from the audit log.
    pub fn requests(&self) -> Result<Vec<Audited>> {
        let credential = audit::credential_id(&self.token)?;
        let mut requests = audit::read(&self.plane.audit_log(), &credential);
        // The administrator's request for the token names it too.
        requests.retain(|request| request.user.starts_with("system:serviceaccount:"));
        Ok(requests)
    }

    /// Its writes, refused ones and Events included, but not those to its Lease.
    pub fn writes(&self) -> Result<Vec<Audited>> {
        let mut requests = self.requests()?;
        requests.retain(|request| request.is_write() && request.resource != "leases");
        Ok(requests)
    }
}
