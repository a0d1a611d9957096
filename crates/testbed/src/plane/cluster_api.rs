//! Installs Cluster API itself.

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::object::{items, items_mut, text};
use super::servers::{GOGC, flag};
use super::{CoreVersion, Plane};
use crate::background;
use crate::process::{Port, Process};
use crate::tools::CORE_COMPONENTS;

/// How much of Cluster API a plane has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Core {
    /// Its CRDs alone. Nothing converts, so each serves only the version that it stores.
    Crds(CoreVersion),
    /// Its CRDs, webhooks and controllers.
    Managers(CoreVersion),
}

#[derive(Default)]
pub(super) struct Installed {
    version: Option<CoreVersion>,
    managers: Vec<(Process, [Port; 2])>,
}

impl Plane {
    /// The release of Cluster API that is installed.
    pub fn core_version(&self) -> Option<CoreVersion> {
        self.0.core.lock().version
    }

    /// Installs Cluster API. Over an older release this is an upgrade in place, in clusterctl's
    /// order: the old managers stop, the CRDs and webhooks change, the new managers start.
    pub async fn install_core(&self, core: Core) -> Result<()> {
        let (Core::Crds(version) | Core::Managers(version)) = core;
        let components = CORE_COMPONENTS
            .into_iter()
            .take(if self.0.kubeadm { 3 } else { 1 });
        for (process, _) in std::mem::take(&mut self.0.core.lock().managers) {
            process.kill();
        }
        let mut managers = Vec::new();
        for component in components {
            match core {
                Core::Crds(_) => {
                    self.apply_crds(&bare_crds(version, component).await?)
                        .await?
                }
                Core::Managers(_) => managers.push(self.start_component(version, component).await?),
            }
        }
        *self.0.core.lock() = Installed {
            version: Some(version),
            managers,
        };
        Ok(())
    }

    /// The CRDs that `Core::Crds` installs for core, for tests that add and remove them one by one.
    pub async fn core_crds(version: CoreVersion) -> Result<Vec<Value>> {
        bare_crds(version, "core").await
    }

    /// Stops serving one version of every kind in the `cluster.x-k8s.io` and IPAM groups.
    pub async fn stop_serving_core(&self, version: &str) -> Result<()> {
        let mut changed = 0;
        for crd in self
            .list("apiextensions.k8s.io/v1", "CustomResourceDefinition", "")
            .await?
        {
            let group = text(&crd, "/spec/group");
            let index = items(&crd, "/spec/versions")
                .iter()
                .position(|v| v["name"] == version);
            if let ("cluster.x-k8s.io" | "ipam.cluster.x-k8s.io", Some(index)) = (group, index) {
                let path = format!("/spec/versions/{index}/served");
                self.patch(
                    &crd,
                    json!([{"op": "replace", "path": path, "value": false}]),
                )
                .await?;
                changed += 1;
            }
        }
        ensure!(changed > 0, "no kind of core has the version {version}");
        Ok(())
    }

    async fn start_component(
        &self,
        version: CoreVersion,
        component: &'static str,
    ) -> Result<(Process, [Port; 2])> {
        let state = &self.0.state;
        let program = background::blocking(move || version.program(component)).await?;
        let webhook = state.port(&format!("{component}-webhook"))?;
        let health = state.port(&format!("{component}-health"))?;
        let mut objects = manifests(version, component).await?;
        objects
            .iter_mut()
            .for_each(|object| self.localise(object, &webhook));
        let of_kind = |suffix: &str| -> Vec<Value> {
            let matching = objects
                .iter()
                .filter(|object| text(object, "/kind").ends_with(suffix));
            matching.cloned().collect()
        };
        self.apply_crds(&of_kind("CustomResourceDefinition"))
            .await?;
        let (namespaces, hooks) = (of_kind("Namespace"), of_kind("WebhookConfiguration"));
        try_join_all(
            namespaces
                .iter()
                .chain(&hooks)
                .map(|object| self.apply(object)),
        )
        .await?;
        let namespace = namespaces
            .first()
            .context("the manifests hold no Namespace")?;
        let gates = match component {
            "core" => "ClusterTopology=true",
            "kubeadm-bootstrap" => "KubeadmBootstrapFormatIgnition=true",
            _ => "ClusterTopology=true,KubeadmBootstrapFormatIgnition=true",
        };
        let process = (state.spec(component, program))
            .env(GOGC.0, GOGC.1)
            .env("POD_NAMESPACE", text(namespace, "/metadata/name"))
            .args([
                flag("kubeconfig", self.kubeconfig()),
                flag("webhook-cert-dir", self.pki().dir()),
                format!("--webhook-port={webhook}"),
                format!("--health-addr=127.0.0.1:{health}"),
                format!("--feature-gates=MachinePool=true,{gates}"),
            ])
            .args([
                "--diagnostics-address=0",
                "--kube-api-qps=200",
                "--kube-api-burst=400",
            ])
            .spawn()?;
        self.wait_ready(&format!("http://127.0.0.1:{health}/readyz"), &[&process])
            .await?;
        self.show_on_failure(None, process.log_path().into());
        Ok((process, [webhook, health]))
    }
}

async fn manifests(version: CoreVersion, component: &'static str) -> Result<Vec<Value>> {
    let mut objects = background::blocking(move || version.manifests(component)).await?;
    for object in &mut objects {
        if let Some(object) = object.as_object_mut() {
            object.remove("status");
        }
        items_mut(object, "/spec/versions")
            .iter_mut()
            .for_each(drop_descriptions);
    }
    Ok(objects)
}

async fn bare_crds(version: CoreVersion, component: &'static str) -> Result<Vec<Value>> {
    let mut crds = manifests(version, component).await?;
    crds.retain(|object| object["kind"] == "CustomResourceDefinition");
    for crd in &mut crds {
        crd["spec"]["conversion"] = json!({"strategy": "None"});
        for version in items_mut(crd, "/spec/versions") {
            if version["storage"] != true {
                let schema = json!({"openAPIV3Schema": {"type": "object"}});
                *version = json!({
                    "name": version["name"], "served": false, "storage": false, "schema": schema,
                });
            }
        }
    }
    Ok(crds)
}

/// Descriptions are most of a CRD's size, and so of the time that a plane takes to start.
fn drop_descriptions(schema: &mut Value) {
    if let Value::Object(fields) = schema {
        fields.retain(|name, value| name != "description" || !value.is_string());
        let nested = fields.iter_mut().filter(|(name, _)| *name != "default");
        nested.for_each(|(_, value)| drop_descriptions(value));
    }
}
