//! Cluster API's own managers and their manifests.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::{go, install_once, kubernetes, ready_made, run};

const MODULE: &str = "sigs.k8s.io/cluster-api";

/// The managers that make up Cluster API.
pub const CORE_COMPONENTS: [&str; 3] = ["core", "kubeadm-bootstrap", "kubeadm-control-plane"];

/// A release line of Cluster API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoreVersion {
    /// Serves v1beta1 only.
    V1_10,
    /// Serves v1beta2 and v1beta1.
    V1_14,
}

impl CoreVersion {
    /// The version at which this release stores its kinds.
    pub fn api(self) -> &'static str {
        match self {
            Self::V1_10 => "v1beta1",
            Self::V1_14 => "v1beta2",
        }
    }

    /// The program of one of [`CORE_COMPONENTS`].
    pub fn program(self, component: &str) -> Result<PathBuf> {
        let package = format!("{MODULE}/{}", self.folder(component)?);
        go::go_tool(self.module(), component, package.trim_end_matches('/'))
    }

    /// Everything that a release of one of [`CORE_COMPONENTS`] installs.
    pub fn manifests(self, component: &str) -> Result<Vec<Value>> {
        let module = self.module();
        if let Some(path) = ready_made(&format!("{module}/{component}.yaml")) {
            return crate::yaml::documents(&fs::read_to_string(path)?);
        }
        let key = format!("{module}-{component}-manifests-{}", go::pins(module)?);
        let what = format!("the manifests of {component} from hack/tools/{module}");
        let dir = install_once(&key, &what, |staging| {
            let source = go::source(module, MODULE)?.join(self.folder(component)?);
            let mut kubectl = Command::new(kubernetes("kubectl")?);
            let text = run(kubectl.arg("kustomize").arg(source.join("config/default")))?;
            // Every test binary reads these megabytes, and JSON parses far faster.
            let json = serde_json::to_vec(&crate::yaml::documents(&text)?)?;
            Ok(fs::write(staging.join("manifests.json"), json)?)
        })?;
        serde_json::from_slice(&fs::read(dir.join("manifests.json"))?)
            .with_context(|| format!("{} is damaged: remove it", dir.display()))
    }

    pub fn clusterctl(self) -> Result<PathBuf> {
        let module = self.module().replace("core", "clusterctl");
        go::go_tool(&module, "clusterctl", &format!("{MODULE}/cmd/clusterctl"))
    }

    /// The pinned release, such as `v1.14.2`.
    pub fn release(self) -> Result<String> {
        go::version(self.module(), MODULE)
    }

    /// The release's `metadata.yaml`, which clusterctl reads.
    pub fn metadata(self) -> Result<PathBuf> {
        Ok(go::source(self.module(), MODULE)?.join("metadata.yaml"))
    }

    fn module(self) -> &'static str {
        match self {
            Self::V1_10 => "core-v1.10",
            Self::V1_14 => "core-v1.14",
        }
    }

    fn folder(self, component: &str) -> Result<&'static str> {
        Ok(match (component, self) {
            ("core", Self::V1_10) => "",
            ("core", Self::V1_14) => "core",
            ("kubeadm-bootstrap", _) => "bootstrap/kubeadm",
            ("kubeadm-control-plane", _) => "controlplane/kubeadm",
            _ => bail!("{component} is not one of {CORE_COMPONENTS:?}"),
        })
    }
}
