//! `make demo` and `make demo-down`.
//!
//! A demo keeps all its files in one folder of the cache, and notes what it is about to make
//! before making it, so that either command can pick up after an interruption.

mod aks;
mod aws;
mod azure;
mod docker;
mod manifests;
mod progress;
mod rosa;
mod vsphere;
mod workload;

use std::fs::{self, File};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

pub use docker::{Stage, pull_stock_images, run_stage};
pub use manifests::{Images, POD_NETWORK, docker_cluster, name_local_images};
pub use progress::{Steps, follow_machines};
pub use workload::{PodRun, Workload};

use capstan_testbed::engine::Choice;
use capstan_testbed::plane::{Core, CoreVersion, Plane, PlaneBuilder};
use capstan_testbed::tools::{self, CORE_COMPONENTS};

/// The namespace of a demo's objects in the management plane.
const NAMESPACE: &str = "default";

/// A provider that has a demo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Provider {
    Aks,
    Aws,
    Azure,
    Docker,
    Rosa,
    Vsphere,
}

impl Provider {
    /// Starts the demo, or completes one that was interrupted.
    pub async fn up(self, engine: Choice) -> Result<()> {
        match self {
            Self::Aks => aks::up().await,
            Self::Aws => aws::up().await,
            Self::Azure => azure::up().await,
            Self::Docker => docker::up(engine).await,
            Self::Rosa => rosa::up().await,
            Self::Vsphere => vsphere::up().await,
        }
    }

    /// Removes whatever [`Self::up`] made, apart from the programs in the cache.
    pub async fn down(self) -> Result<()> {
        match self {
            Self::Aks => aks::down(),
            Self::Aws => aws::down(),
            Self::Azure => azure::down(),
            Self::Docker => docker::down().await,
            Self::Rosa => rosa::down(),
            Self::Vsphere => vsphere::down().await,
        }
    }
}

/// Installs the programs of a management plane. An engine's namespace has no route to fetch them.
pub fn install_plane(core: CoreVersion, components: &[&str]) -> Result<()> {
    tools::etcd()?;
    tools::kubernetes("kube-apiserver")?;
    for component in components {
        core.program(component)?;
        core.manifests(component)?;
    }
    Ok(())
}

/// A plane with all that it takes to build a cluster with kubeadm, apart from a provider.
pub fn kubeadm_plane() -> PlaneBuilder {
    Plane::builder()
        .core(Core::Managers(CoreVersion::V1_14))
        .kubeadm()
}

fn install_kubeadm_plane() -> Result<()> {
    install_plane(CoreVersion::V1_14, &CORE_COMPONENTS)
}

/// The files of one provider's demo.
struct Folder(PathBuf);

impl Folder {
    fn of(provider: &str) -> Result<Self> {
        let demos = tools::cache_dir()?.join("demo");
        fs::create_dir_all(&demos)?;
        Ok(Self(demos.join(provider)))
    }

    /// Keeps other demo commands out until the file is dropped.
    fn lock(&self) -> Result<File> {
        let file = File::create(self.0.with_extension("lock"))?;
        file.try_lock()
            .context("another `make demo` or `make demo-down` is running")?;
        Ok(file)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    fn plane(&self) -> PathBuf {
        self.path("plane")
    }

    /// Replaces a file in one step. Only its owner can read it.
    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.0)?;
        let staged = tempfile::NamedTempFile::new_in(&self.0)?;
        fs::write(&staged, content)?;
        staged.persist(self.path(name))?;
        Ok(self.path(name))
    }

    /// Writes a script that runs `command` with further arguments.
    fn shortcut(&self, name: &str, command: &Command) -> Result<PathBuf> {
        let path = self.write(name, script(command))?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o700))?;
        Ok(path)
    }

    /// Runs a demo that leaves nothing but its logs, however it ends.
    async fn run_once(&self, provider: &str, demo: impl Future<Output = Result<()>>) -> Result<()> {
        let outcome = tokio::select! {
            outcome = demo => outcome,
            _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("interrupted")),
        };
        let logs = self.plane();
        Plane::stop_detached(&logs)?;
        let logs = logs.display();
        outcome.with_context(|| format!("the demo stopped short. The logs are in {logs}"))?;
        println!(
            "\nNothing is left running. The logs are in {logs}, and \
             `make demo-down PROVIDER={provider}` removes them."
        );
        Ok(())
    }

    /// Removes what [`Self::run_once`] left.
    fn remove_logs(&self) -> Result<()> {
        let _lock = self.lock()?;
        let existed = self.0.exists();
        self.remove()?;
        tools::say(match existed {
            true => "The demo is removed",
            false => "There is no demo to remove",
        });
        Ok(())
    }

    /// Stops the management plane and removes the folder.
    fn remove(&self) -> Result<()> {
        Plane::stop_detached(&self.plane())?;
        if self.0.exists() {
            fs::remove_dir_all(&self.0)
                .with_context(|| format!("removing {}", self.0.display()))?;
        }
        Ok(())
    }
}

fn script(command: &Command) -> String {
    let mut text = String::from("#!/bin/sh\n");
    for (name, value) in command.get_envs() {
        text += &match value {
            Some(value) => format!("export {}={}\n", name.display(), quoted(value)),
            None => format!("unset {}\n", name.display()),
        };
    }
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    format!(
        "{text}exec {} \"$@\"\n",
        words.map(quoted).collect::<Vec<_>>().join(" ")
    )
}

/// One shell word.
fn quoted(word: impl AsRef<Path>) -> String {
    let word = word.as_ref().to_string_lossy();
    let plain = |c: char| c.is_ascii_alphanumeric() || "/._-=:".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.into_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_keeps_words_as_they_are() -> Result<()> {
        let odd = "it's a $HOME `cache` *";
        let mut command = Command::new("sh");
        command.args(["-c", r#"printf '%s|' "$ODD" "$@""#, "sh", odd, ""]);
        command.env("ODD", odd);
        let mut shell = Command::new("sh");
        let printed = tools::run(shell.args(["-c", &script(&command), "sh", "two words"]))?;
        assert_eq!(printed, format!("{odd}|{odd}||two words|"));
        Ok(())
    }

    #[test]
    fn one_command_at_a_time_holds_a_demo() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let folder = Folder(dir.path().join("docker"));
        let _held = folder.lock()?;
        folder.remove()?;
        assert!(folder.lock().is_err());
        Ok(())
    }
}
