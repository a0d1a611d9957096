//! `make release`: images, a clusterctl repository, an archive of binaries, and checksums.

mod old_templates;
mod package;

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use capstan_testbed::images::{Program, sha256};
use capstan_testbed::tools::{checkout, run, say};
use flate2::Compression;
use flate2::write::GzEncoder;

pub use package::{Contract, Provider};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
const CHECKSUMS: &str = "SHA256SUMS";
/// Says that a folder is a release of ours, which may be replaced.
const MARKER: &str = ".capstan-release";

/// Where the manifests of Azure Service Operator come from.
#[derive(Clone, Debug)]
pub enum Aso {
    Published,
    File(PathBuf),
    None,
}

impl FromStr for Aso {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.trim() {
            "" => Self::Published,
            word if word.eq_ignore_ascii_case("none") => Self::None,
            path => Self::File(path.into()),
        })
    }
}

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct Release {
    /// The folder with the four managers.
    #[arg(long)]
    pub binaries: PathBuf,
    /// What the images' names begin with.
    #[arg(long, env = "REGISTRY", default_value = "capstan.invalid")]
    pub registry: String,
    /// A copy of Azure Service Operator's release file, or `none`. By default it is downloaded.
    #[arg(long, env = "ASO", default_value = "")]
    pub aso: Aso,
}

impl Release {
    pub fn image(&self, provider: Provider) -> String {
        let registry = self.registry.trim().trim_end_matches('/').to_lowercase();
        format!("{registry}/{}:v{VERSION}", provider.binary())
    }

    pub fn save_image(&self, provider: Provider, archive: &Path) -> Result<()> {
        let program = Program {
            binary: &self.binaries.join(provider.binary()),
            tag: &self.image(provider),
            is_root: provider == Provider::Docker,
            has_shell: false,
        };
        program.save(archive)
    }

    /// Adds every package to a clusterctl repository.
    pub fn write_repository(&self, repository: &Path) -> Result<()> {
        for provider in Provider::ALL {
            for contract in provider.contracts() {
                self.package(provider, *contract, repository)?;
            }
        }
        Ok(())
    }

    /// Writes all of it. An earlier release in `out` is replaced, once the new one is whole.
    pub fn write(&self, out: &Path) -> Result<()> {
        fs::create_dir_all(out)?;
        let out = out.canonicalize()?;
        ensure!(
            fs::read_dir(&out)?.next().is_none() || out.join(MARKER).exists(),
            "{} holds other files than a release: name an empty folder",
            out.display()
        );
        let scratch = tempfile::tempdir_in(out.parent().unwrap_or(&out))?;
        let staged = scratch.path().join("release");
        self.write_files(&staged, &out)?;
        fs::remove_dir_all(&out)?;
        fs::rename(staged, &out)?;
        if matches!(self.aso, Aso::None) {
            say("The Azure package has no Azure Service Operator: install that separately");
        }
        say(&format!("The release is in {}", out.display()));
        Ok(())
    }

    /// `home` is where `out` will be moved to.
    fn write_files(&self, out: &Path, home: &Path) -> Result<()> {
        fs::create_dir(out)?;
        fs::write(out.join(MARKER), "")?;
        let repository = out.join("repository");
        self.write_repository(&repository)?;
        fs::write(
            out.join("clusterctl.yaml"),
            clusterctl_providers(&home.join("repository"))?,
        )?;
        pack(
            &repository,
            &out.join(format!("capstan-{VERSION}-repository.tar.gz")),
        )?;
        for provider in Provider::ALL {
            let plain = tempfile::NamedTempFile::new()?;
            self.save_image(provider, plain.path())?;
            let file = out.join(format!("{}-{VERSION}-image.tar.gz", provider.binary()));
            let mut packed = compressor(&file)?;
            std::io::copy(&mut plain.reopen()?, &mut packed)?;
            packed.finish()?.into_inner()?;
            say(&format!(
                "{}: {:.1} MB compressed",
                self.image(provider),
                file.metadata()?.len() as f64 / 1e6
            ));
        }
        self.write_binaries(out)?;
        write_checksums(out)
    }

    fn write_binaries(&self, out: &Path) -> Result<()> {
        let (scratch, name) = (
            tempfile::tempdir()?,
            format!("capstan-{VERSION}-linux-{}", std::env::consts::ARCH),
        );
        let folder = scratch.path().join(&name);
        fs::create_dir_all(folder.join("completions"))?;
        fs::copy(checkout().join("LICENSE"), folder.join("LICENSE"))?;
        for binary in Provider::ALL.map(Provider::binary) {
            fs::copy(self.binaries.join(&binary), folder.join(&binary))?;
            for shell in ["bash", "fish", "zsh"] {
                let script = run(Command::new(folder.join(&binary)).args(["completions", shell]))?;
                fs::write(folder.join(format!("completions/{binary}.{shell}")), script)?;
            }
        }
        pack(&folder, &out.join(format!("{name}.tar.gz")))
    }
}

/// clusterctl's configuration for our providers in a repository, under the built-in names.
pub fn clusterctl_providers(repository: &Path) -> Result<String> {
    let mut text = String::from("providers:\n");
    for name in Provider::ALL.map(Provider::name) {
        let url = repository.join(format!(
            "infrastructure-{name}/latest/infrastructure-components.yaml"
        ));
        let url = serde_json::to_string(&url)?;
        text += &format!("  - {{name: {name}, type: InfrastructureProvider, url: {url}}}\n");
    }
    Ok(text)
}

fn compressor(file: &Path) -> Result<GzEncoder<BufWriter<File>>> {
    Ok(GzEncoder::new(
        BufWriter::new(File::create(file)?),
        Compression::default(),
    ))
}

fn pack(folder: &Path, file: &Path) -> Result<()> {
    let mut archive = tar::Builder::new(compressor(file)?);
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(folder.file_name().context("a folder has no name")?, folder)?;
    archive.into_inner()?.finish()?.into_inner()?;
    Ok(())
}

/// In the format of `sha256sum --check`.
fn write_checksums(out: &Path) -> Result<()> {
    let mut names = Vec::new();
    for entry in fs::read_dir(out)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| name.ends_with(".tar.gz"));
    names.sort();
    let line = |name: &String| {
        Ok(format!(
            "{}  {name}\n",
            sha256(File::open(out.join(name))?)?
        ))
    };
    Ok(fs::write(
        out.join(CHECKSUMS),
        names.iter().map(line).collect::<Result<String>>()?,
    )?)
}
