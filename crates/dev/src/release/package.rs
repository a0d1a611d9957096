//! What clusterctl installs: one provider under one contract.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use capstan_testbed::plane::items;
use capstan_testbed::tools::{checkout, kubernetes, run};
use capstan_testbed::yaml;

use super::{Aso, Release, VERSION, old_templates};

/// The name that `deploy/` gives each image.
const PLACEHOLDER_REGISTRY: &str = "capstan.invalid";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Provider {
    Aws,
    Azure,
    Docker,
    Vsphere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contract {
    V1Beta1,
    V1Beta2,
}

impl Provider {
    pub const ALL: [Self; 4] = [Self::Aws, Self::Azure, Self::Docker, Self::Vsphere];

    /// clusterctl's name for it, and its folder in `deploy/`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Aws => "aws",
            Self::Azure => "azure",
            Self::Docker => "docker",
            Self::Vsphere => "vsphere",
        }
    }

    pub fn prefix(self) -> &'static str {
        match self {
            Self::Aws => "capa",
            Self::Azure => "capz",
            Self::Docker => "capd",
            Self::Vsphere => "capv",
        }
    }

    pub fn binary(self) -> String {
        format!("{}-manager", self.prefix())
    }

    /// The newest comes first.
    pub fn contracts(self) -> &'static [Contract] {
        match self {
            Self::Aws | Self::Azure => &[Contract::V1Beta1],
            Self::Docker | Self::Vsphere => &[Contract::V1Beta2, Contract::V1Beta1],
        }
    }
}

impl Contract {
    /// Capstan's version with 100 or 200 added to its major number. That is above any Go
    /// provider's, and gives each contract release series of its own.
    pub fn version(self) -> Result<String> {
        let (major, rest) = VERSION.split_once('.').context("the version has no dot")?;
        let offset = match self {
            Self::V1Beta1 => 100,
            Self::V1Beta2 => 200,
        };
        Ok(format!("v{}.{rest}", major.parse::<u32>()? + offset))
    }
}

impl Release {
    /// Writes a package into a clusterctl repository.
    pub(super) fn package(
        &self,
        provider: Provider,
        contract: Contract,
        repository: &Path,
    ) -> Result<()> {
        let (name, version) = (provider.name(), contract.version()?);
        let (source, folder) = (
            checkout().join("deploy").join(name),
            repository.join(format!("infrastructure-{name}/{version}")),
        );
        fs::create_dir_all(&folder)?;
        let metadata = fs::read_to_string(source.join("metadata.yaml"))?;
        let is_listed = |document| {
            let mut series = items(document, "/releaseSeries").iter();
            series.any(|it| version.starts_with(&format!("v{}.{}.", it["major"], it["minor"])))
        };
        ensure!(
            yaml::documents(&metadata)?.iter().any(is_listed),
            "deploy/{name}/metadata.yaml lists no series for {version}: add one"
        );
        fs::write(folder.join("metadata.yaml"), metadata)?;

        let is_variant = provider.contracts().first() != Some(&contract);
        let components = self.components(provider, is_variant)?;
        fs::write(folder.join("infrastructure-components.yaml"), components)?;
        for entry in fs::read_dir(source.join("templates"))? {
            let (path, file) = entry.map(|it| (it.path(), it.file_name()))?;
            let template = fs::read_to_string(path)?;
            let old = old_templates::convert(&template, provider);
            if let (false, Some(old)) = (is_variant, &old)
                && contract == Contract::V1Beta1
            {
                // This one package serves both cores.
                let flavour = file.to_string_lossy().replace(".yaml", "-v1beta1.yaml");
                fs::write(folder.join(flavour), old)?;
            }
            if let Some(template) = if is_variant { old } else { Some(template) } {
                fs::write(folder.join(file), template)?;
            }
        }
        Ok(())
    }

    fn components(&self, provider: Provider, stores_v1beta1: bool) -> Result<String> {
        let copy = tempfile::tempdir()?;
        run(Command::new("cp")
            .arg("-R")
            .arg(checkout().join("deploy"))
            .arg(copy.path()))?;
        let deploy = copy.path().join("deploy");
        // From the binary that is being released, so that the two cannot differ.
        for command in ["crds", "manifests"] {
            let mut print = Command::new(self.binaries.join(provider.binary()));
            print
                .arg(command)
                .args((stores_v1beta1 && command == "crds").then_some("--storage-version=v1beta1"));
            fs::write(
                deploy.join(provider.name()).join(format!("{command}.yaml")),
                run(&mut print)?,
            )?;
        }
        let overlays = deploy.join("overlays/clusterctl");
        self.aso.choose(&overlays)?;
        let components = run(Command::new(kubernetes("kubectl")?)
            .arg("kustomize")
            .arg(overlays.join(provider.name())));
        let components = match (provider, &self.aso) {
            (Provider::Azure, Aso::Published) => components.context(
                "if Azure Service Operator's release cannot be downloaded, set ASO to a copy of its YAML file, \
                 or to `none` to leave it out",
            ),
            _ => components,
        }?;
        let placeholder = format!("{PLACEHOLDER_REGISTRY}/{}:local", provider.binary());
        Ok(components.replace(&placeholder, &self.image(provider)))
    }
}

impl Aso {
    fn choose(&self, overlays: &Path) -> Result<()> {
        let edit = |file: PathBuf, marker: &str, replacement: &str| {
            let text = fs::read_to_string(&file)?;
            let lines = text.split_inclusive('\n');
            let lines = lines.map(|line| {
                if line.contains(marker) {
                    replacement
                } else {
                    line
                }
            });
            fs::write(&file, lines.collect::<String>())
        };
        match self {
            Self::Published => {}
            Self::None => edit(overlays.join("azure/kustomization.yaml"), "../aso", "")?,
            Self::File(path) => {
                fs::copy(path, overlays.join("aso/release.yaml"))
                    .with_context(|| format!("ASO: reading {}", path.display()))?;
                edit(
                    overlays.join("aso/kustomization.yaml"),
                    "https://",
                    "  - release.yaml\n",
                )?;
            }
        }
        Ok(())
    }
}
