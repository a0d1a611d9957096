//! Installs a provider from what its own binary prints.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{CoreVersion, Manager, ManagerBuilder, Plane, Ref, text};
use crate::process::{Port, Spec};
use crate::tools::Peer;
use crate::{background, tools, yaml};

/// A provider's binary and manifests, with webhooks pointed at one loopback port.
#[derive(Clone)]
pub struct Provider(Arc<Inner>);

struct Inner {
    plane: Plane,
    binary: PathBuf,
    crds: Vec<Value>,
    manifests: Vec<Value>,
    service_account: Ref,
    webhook_port: Port,
    is_go: bool,
}

impl Plane {
    /// Installs a provider's CRDs, roles and webhook configurations. No manager is started.
    pub async fn install(&self, binary: impl Into<PathBuf>) -> Result<Provider> {
        self.provider(binary).await?.install().await
    }

    /// Installs a Go provider in the same way. It runs as an administrator, since its own role
    /// needs a controller to aggregate it. Its webhook port listens on every interface.
    pub async fn install_peer(&self, peer: &Peer) -> Result<Provider> {
        let (crds, mut manifests): (Vec<_>, Vec<_>) = yaml::documents(&peer.components)?
            .into_iter()
            .partition(|object| object["kind"] == "CustomResourceDefinition");
        manifests.retain(|object| {
            let kind = text(object, "/kind");
            ["Namespace", "ServiceAccount"].contains(&kind)
                || kind.ends_with("WebhookConfiguration")
        });
        for object in &mut manifests {
            // They hold clusterctl's variables.
            object["metadata"]["annotations"] = json!({});
        }
        let provider = self.assemble(peer.program.clone(), crds, manifests, true)?;
        let account = provider.service_account();
        self.apply(&json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"name": account.namespace},
            "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": account.kind, "namespace": account.namespace, "name": account.name}],
        }))
        .await?;
        provider.install().await
    }

    /// Reads a provider's manifests, and installs nothing. Beside core v1.10 its CRDs store v1beta1.
    pub async fn provider(&self, binary: impl Into<PathBuf>) -> Result<Provider> {
        let binary = binary.into();
        let crds = match self.core_version() {
            Some(CoreVersion::V1_10) => {
                printed(&binary, &["crds", "--storage-version=v1beta1"]).await?
            }
            _ => printed(&binary, &["crds"]).await?,
        };
        let manifests = printed(&binary, &["manifests"]).await?;
        self.assemble(binary, crds, manifests, false)
    }

    fn assemble(
        &self,
        binary: PathBuf,
        mut crds: Vec<Value>,
        mut manifests: Vec<Value>,
        is_go: bool,
    ) -> Result<Provider> {
        let account = manifests
            .iter()
            .find(|object| object["kind"] == "ServiceAccount");
        let service_account = Ref::from(account.context("the manifests hold no ServiceAccount")?);
        let webhook_port = self
            .0
            .state
            .port(&format!("{}-webhook", service_account.namespace))?;
        for object in crds.iter_mut().chain(&mut manifests) {
            self.localise(object, &webhook_port);
        }
        Ok(Provider(Arc::new(Inner {
            plane: self.clone(),
            binary,
            crds,
            manifests,
            service_account,
            webhook_port,
            is_go,
        })))
    }
}

impl Provider {
    async fn install(self) -> Result<Self> {
        self.install_roles().await?;
        self.plane().apply_crds(self.crds()).await?;
        self.install_webhooks().await?;
        Ok(self)
    }

    pub(super) fn is_go(&self) -> bool {
        self.0.is_go
    }

    pub fn plane(&self) -> &Plane {
        &self.0.plane
    }

    pub fn crds(&self) -> &[Value] {
        &self.0.crds
    }

    /// The namespace, service account, roles, bindings and webhook configurations.
    pub fn manifests(&self) -> &[Value] {
        &self.0.manifests
    }

    /// The account that managers run as. Its namespace holds their Lease.
    pub fn service_account(&self) -> &Ref {
        &self.0.service_account
    }

    pub fn webhook_port(&self) -> u16 {
        self.0.webhook_port.number()
    }

    /// Applies everything in `manifests` but the webhook configurations.
    pub async fn install_roles(&self) -> Result<()> {
        self.install_part(false).await
    }

    pub async fn install_webhooks(&self) -> Result<()> {
        self.install_part(true).await
    }

    /// Sends admission requests to another port, as a Service does when its pod is replaced.
    pub async fn route_webhooks(&self, port: u16) -> Result<()> {
        let (old, new) = (format!(":{}/", self.webhook_port()), format!(":{port}/"));
        for object in self
            .manifests()
            .iter()
            .filter(|it| it["webhooks"].is_array())
        {
            let routed = object.to_string().replace(&old, &new);
            self.plane().apply(&serde_json::from_str(&routed)?).await?;
        }
        Ok(())
    }

    async fn install_part(&self, webhooks: bool) -> Result<()> {
        for object in self.manifests() {
            if text(object, "/kind").ends_with("WebhookConfiguration") == webhooks {
                self.plane().apply(object).await?;
            }
        }
        Ok(())
    }

    /// Describes a manager that runs under the provider's own role.
    pub fn manager(&self) -> ManagerBuilder {
        ManagerBuilder::new(self.clone())
    }

    /// Starts a manager that answers the webhooks and reconciles nothing, for a plane that
    /// several `--namespace` managers share.
    pub async fn serve_webhooks(&self) -> Result<Manager> {
        self.webhook_server().start().await
    }

    /// Describes that manager, for adding flags.
    pub fn webhook_server(&self) -> ManagerBuilder {
        let idle = self
            .manager()
            .webhooks()
            .namespace(&self.service_account().namespace);
        idle.arg("--watch-filter=webhooks-only")
    }

    /// A subcommand such as `["doctor", "-o", "json"]`, with an administrator's `KUBECONFIG`.
    pub fn command(&self, args: &[&str]) -> tokio::process::Command {
        let spec = self.confine(Spec::new(self.binary(), PathBuf::new()));
        let spec = spec.args(args).env("KUBECONFIG", self.plane().kubeconfig());
        let mut command = tokio::process::Command::from(spec.command());
        command.kill_on_drop(true);
        command
    }

    pub fn binary(&self) -> &Path {
        &self.0.binary
    }

    /// Keeps a manager from finding an engine or credentials that the test did not give it.
    pub(super) fn confine(&self, spec: Spec) -> Spec {
        let nowhere = self.plane().dir().join("no-engine.sock");
        spec.env("DOCKER_HOST", format!("unix://{}", nowhere.display()))
            .env("AWS_EC2_METADATA_DISABLED", "true")
            // Parsing the system's roots takes a debug build a second.
            .env("SSL_CERT_FILE", self.plane().pki().dir().join("ca.crt"))
            .env("POD_NAMESPACE", &self.service_account().namespace)
    }
}

async fn printed(binary: &Path, args: &[&str]) -> Result<Vec<Value>> {
    let mut command = Command::new(binary);
    command.args(args).args(["-o", "json"]);
    let output = background::blocking(move || tools::run(&mut command)).await?;
    let mut list: Value = serde_json::from_str(&output)?;
    Ok(serde_json::from_value(list["items"].take())?)
}
