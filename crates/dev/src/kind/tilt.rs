//! `make kind-create`, `make tilt-up` and `make kind-delete`.

use std::ffi::OsString;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use capstan_testbed::engine::{Choice, Engine, OwnEngine};
use capstan_testbed::images::{Image, Program};
use capstan_testbed::plane::CoreVersion;
use capstan_testbed::tools::{cache_dir, checkout, conda_program, say};
use serde::{Deserialize, Serialize};

use super::{Kind, Repository, available_images, install};
use crate::demo::Images;

/// Of the cluster, and of the engine if that is ours.
const NAME: &str = "capstan-tilt";
const CORE: CoreVersion = CoreVersion::V1_14;

#[derive(Serialize, Deserialize)]
struct Record {
    /// `None` for an engine of our own.
    users_engine: Option<String>,
    images: Images,
}

fn folder() -> Result<PathBuf> {
    Ok(cache_dir()?.join("tilt"))
}

fn tilt() -> Result<PathBuf> {
    conda_program("tilt", &["tilt=0.36.3"])
}

async fn recorded() -> Result<Kind> {
    let record = fs::read(folder()?.join("record.json"))
        .context("there is no cluster: run `make kind-create`")?;
    let record: Record = serde_json::from_slice(&record)?;
    let engine = match &record.users_engine {
        Some(host) => Engine::connect(host).await?,
        None => OwnEngine::named(NAME)?
            .running()
            .await
            .context("the engine has stopped: run `make kind-delete kind-create`")?,
    };
    Ok(Kind::named(&engine, NAME, &folder()?, record.images))
}

/// Chooses an engine and the images for it.
async fn record(choice: Choice) -> Result<()> {
    let users = match choice {
        Choice::Own => None,
        Choice::Auto => Engine::users().await.ok(),
        Choice::User => Some(Engine::users().await?),
    };
    let users_engine = users.as_ref().map(|engine| engine.host().to_owned());
    let engine = match users {
        Some(engine) => engine,
        None => OwnEngine::named(NAME)?.start().await?.0,
    };
    let images = available_images(&engine).await;
    if images == Images::Local {
        Image::Haproxy.load(&engine).await?;
    }
    fs::create_dir_all(folder()?)?;
    fs::write(
        folder()?.join("record.json"),
        serde_json::to_vec(&Record {
            users_engine,
            images,
        })?,
    )?;
    Ok(())
}

pub async fn create(choice: Choice) -> Result<()> {
    install(CORE)?;
    tilt()?;
    // A cluster that is running keeps the engine and the images that it was made with.
    if recorded().await.is_err() {
        record(choice).await?;
    }
    let kind = recorded().await?;
    if !kind.exists().await? {
        say("Creating a kind cluster");
        kind.create().await?;
    }
    // The API server's port is in the engine's network namespace.
    let status = kind
        .command(&std::env::current_exe()?)?
        .args(["kind", "install-core"])
        .status()?;
    ensure!(
        status.success(),
        "Cluster API was not installed; `make kind-delete` starts afresh"
    );
    say("The cluster is ready for `make tilt-up`");
    Ok(())
}

pub async fn install_core() -> Result<()> {
    say("Installing Cluster API");
    let (kind, repository) = (
        recorded().await?,
        Repository::with_core(&folder()?.join("repository"), CORE)?,
    );
    repository.load_images(&kind).await?;
    let topology = [("CLUSTER_TOPOLOGY", "true")];
    repository
        .clusterctl(&kind, &["init", "--wait-providers"], &topology)
        .await
        .map(drop)
}

pub async fn delete() -> Result<()> {
    if let Ok(kind) = recorded().await {
        kind.delete().await?;
    }
    let own = OwnEngine::named(NAME)?;
    if own.exists() {
        own.stop().await?;
    }
    if folder()?.exists() {
        fs::remove_dir_all(folder()?)?;
    }
    Ok(())
}

/// Becomes a program that sees the cluster. `tilt`, `kubectl` and `docker` need not be installed.
pub async fn exec(program: &Path, arguments: &[OsString]) -> Result<()> {
    let program = if program == "tilt" {
        tilt()?
    } else {
        program.into()
    };
    let mut command: Command = recorded().await?.command(&program)?;
    command.args(arguments).current_dir(checkout());
    command
        .env("CAPSTAN_DEV", std::env::current_exe()?)
        .env("CAPSTAN_TILT_DIR", folder()?);
    command.env("TILT_DISABLE_ANALYTICS", "1");
    Err(command.exec()).with_context(|| format!("starting {}", program.display()))
}

/// Gives the cluster an image in which Tilt can replace the manager.
pub async fn load_image(binary: &Path, tag: &str) -> Result<()> {
    let archive = tempfile::NamedTempFile::new_in(folder()?)?;
    Program {
        binary,
        tag,
        is_root: true,
        has_shell: true,
    }
    .save(archive.path())?;
    recorded().await?.load(archive.path()).await
}
