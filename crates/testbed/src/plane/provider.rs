//! Installs a provider from what its own binary prints.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{CoreVersion, Manager, ManagerBuilder, Plane, Ref, text};
use crate::process::{Port, Spec};
use crate::{background, tools};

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
}

impl Plane {
    /// Installs a provider's CRDs, roles and webhook configurations. No manager is started.
    pub async fn install(&self, binary: impl Into<PathBuf>) -> Result<Provider> {
        let provider = self.provider(binary).await?;
        provider.install_roles().await?;
        self.apply_crds(provider.crds()).await?;
        provider.install_webhooks().await?;
        Ok(provider)
    }

    /// Reads a provider's manifests, and installs nothing. Beside core v1.10 its CRDs store v1beta1.
    pub async fn provider(&self, binary: impl Into<PathBuf>) -> Result<Provider> {
        let binary = binary.into();
        let mut crds = match self.core_version() {
            Some(CoreVersion::V1_10) => {
                printed(&binary, &["crds", "--storage-version=v1beta1"]).await?
            }
            _ => printed(&binary, &["crds"]).await?,
        };
        let mut manifests = printed(&binary, &["manifests"]).await?;
        let account = manifests
            .iter()
            .find(|object| object["kind"] == "ServiceAccount");
        let service_account = Ref::from(account.context("`manifests` printed no ServiceAccount")?);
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
        })))
    }
}

impl Provider {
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
