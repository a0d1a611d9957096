//! clusterctl, with a local repository that holds Cluster API's pinned release.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use capstan_testbed::images::{Program, REPOSITORY};
use capstan_testbed::plane::CoreVersion;

use super::{Kind, certificates, finish};
use crate::demo::Images;
use crate::release::clusterctl_providers;

/// Each component's program, label, name, type and file.
const CORE: [[&str; 5]; 3] = [
    ["core", "cluster-api", "cluster-api", "CoreProvider", "core"],
    [
        "kubeadm-bootstrap",
        "bootstrap-kubeadm",
        "kubeadm",
        "BootstrapProvider",
        "bootstrap",
    ],
    [
        "kubeadm-control-plane",
        "control-plane-kubeadm",
        "kubeadm",
        "ControlPlaneProvider",
        "control-plane",
    ],
];

pub struct Repository {
    dir: PathBuf,
    core: CoreVersion,
    /// The archives of the images that its packages name.
    pub images: Vec<PathBuf>,
}

impl Repository {
    /// Starts one in `dir`, with Cluster API's own three providers.
    pub fn with_core(dir: &Path, core: CoreVersion) -> Result<Self> {
        let mut repository = Self {
            dir: dir.into(),
            core,
            images: Vec::new(),
        };
        let (version, mut configuration) = (core.release()?, clusterctl_providers(dir)?);
        for [component, label, name, sort, file] in CORE {
            let file = dir.join(format!("{label}/{version}/{file}-components.yaml"));
            let documents = core
                .manifests(component)?
                .into_iter()
                .map(|it| it.to_string());
            let components = documents.collect::<Vec<_>>().join("\n---\n");
            repository.add_go_provider(
                &file,
                &components,
                &core.metadata()?,
                &core.program(component)?,
            )?;
            configuration += &format!(
                "  - {{name: {name}, type: {sort}, url: {}}}\n",
                serde_json::to_string(&file)?
            );
        }
        fs::write(dir.join("clusterctl.yaml"), configuration)?;
        Ok(repository)
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Writes a package as `file`, with its one image replaced by one made of `program`.
    pub fn add_go_provider(
        &mut self,
        file: &Path,
        components: &str,
        metadata: &Path,
        program: &Path,
    ) -> Result<()> {
        let folder = file.parent().unwrap_or(&self.dir);
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        let tag = format!(
            "{REPOSITORY}/{name}:{}",
            folder.file_name().unwrap_or_default().to_string_lossy()
        );
        let staging = components
            .split(['"', ' ', '\n'])
            .find(|word| word.starts_with("gcr.io/k8s-staging"));
        let components = staging.map_or_else(
            || components.into(),
            |image| components.replace(image, &tag),
        );
        let components = components
            .replace(r#""Always""#, r#""IfNotPresent""#)
            .replace("Policy: Always", "Policy: IfNotPresent");
        fs::create_dir_all(folder)?;
        fs::write(file, components)?;
        fs::write(folder.join("metadata.yaml"), fs::read(metadata)?)?;
        let archive = self.dir.join(format!("{name}.tar"));
        Program {
            binary: program,
            tag: &tag,
            is_root: false,
            has_shell: false,
        }
        .save(&archive)?;
        self.images.push(archive);
        Ok(())
    }

    pub async fn load_images(&self, kind: &Kind) -> Result<()> {
        for archive in &self.images {
            kind.load(archive).await?;
        }
        Ok(())
    }

    /// Runs clusterctl on a cluster, and returns what it printed.
    pub async fn clusterctl(
        &self,
        kind: &Kind,
        arguments: &[&str],
        variables: &[(&str, &str)],
    ) -> Result<String> {
        let mut command = kind.command(&self.core.clusterctl()?)?;
        command
            .args(arguments)
            .arg("--config")
            .arg(self.dir.join("clusterctl.yaml"));
        command
            .env("XDG_CONFIG_HOME", &self.dir)
            .env("CLUSTERCTL_DISABLE_VERSIONCHECK", "true");
        command.envs(variables.iter().copied());
        match (arguments.first(), kind.images()) {
            (Some(&"init" | &"upgrade"), Images::Local) => {
                certificates::beside(kind, finish(command)).await
            }
            _ => finish(command).await,
        }
    }
}
