//! What the Makefile runs: demos, releases, kind, and an engine for tests.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use capstan_dev::demo::{self, Provider, Stage};
use capstan_dev::kind::{self, tilt};
use capstan_dev::release::Release;
use capstan_testbed::engine::{self, Choice, OwnEngine, TEST_ENGINE};
use capstan_testbed::images::Image;
use capstan_testbed::tools::{CORE_COMPONENTS, CoreVersion, say};
use clap::{Parser, Subcommand, ValueEnum};

/// Runs Capstan's demo, and provides what its tests need.
#[derive(Parser)]
#[command(name = "capstan-dev")]
struct Arguments {
    /// Whose Docker engine to use.
    #[arg(
        long,
        global = true,
        env = "CAPSTAN_ENGINE",
        default_value = "auto",
        ignore_case = true
    )]
    engine: Choice,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Builds a cluster with a provider, or completes one that was interrupted.
    Demo { provider: Provider },
    /// Removes all that `demo` made.
    DemoDown { provider: Provider },
    #[command(hide = true)]
    DemoStage { stage: Stage },
    /// Installs the programs that tests run, since an engine's namespace cannot fetch them.
    Tools,
    /// Runs a command with DOCKER_HOST set, in the engine's network namespace.
    Exec {
        program: OsString,
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Writes images, a clusterctl repository and archives into a folder.
    Release {
        out: PathBuf,
        #[command(flatten)]
        release: Release,
    },
    /// Installs the further programs that `make e2e` runs.
    E2eTools,
    /// The kind cluster that Tilt uses.
    #[command(subcommand)]
    Kind(KindTask),
    /// Starts the tests' engine and leaves it running, which makes `exec` quicker.
    EngineUp,
    /// Stops the tests' engine and removes all that is in it.
    EngineDown,
    /// Builds images into the cache: those named, or all.
    Images { images: Vec<Image> },
}

#[derive(Subcommand)]
enum KindTask {
    /// Creates it, with Cluster API.
    Create,
    Delete,
    /// Runs a program, such as `tilt` or `kubectl`, against it.
    Exec {
        program: PathBuf,
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    #[command(hide = true)]
    InstallCore,
    #[command(hide = true)]
    LoadImage {
        binary: PathBuf,
        tag: String,
    },
}

#[tokio::main]
async fn main() -> ExitCode {
    run(Arguments::parse()).await.unwrap_or_else(|error| {
        say(&format!("capstan-dev: {error:#}"));
        ExitCode::FAILURE
    })
}

async fn run(Arguments { engine, task }: Arguments) -> Result<ExitCode> {
    match task {
        Task::Demo { provider } => provider.up(engine).await?,
        Task::DemoDown { provider } => provider.down().await?,
        Task::DemoStage { stage } => demo::run_stage(stage).await?,
        Task::Tools => {
            kind::install(CoreVersion::V1_14)?;
            demo::install_plane(CoreVersion::V1_10, &CORE_COMPONENTS)?;
            capstan_testbed::tools::promtool()?;
            capstan_testbed::moto::Moto::install()?;
            capstan_testbed::vcsim::Vcsim::program()?;
        }
        Task::Exec { program, arguments } => {
            let status = engine::exec(engine, &program, &arguments).await?;
            let code = status.code().or(status.signal().map(|signal| 128 + signal));
            return Ok(u8::try_from(code.unwrap_or(1))?.into());
        }
        Task::Release { out, release } => release.write(&out)?,
        Task::E2eTools => {
            kind::install(CoreVersion::V1_10)?;
            capstan_testbed::tools::Peer::aws()?;
        }
        Task::Kind(KindTask::Create) => tilt::create(engine).await?,
        Task::Kind(KindTask::Delete) => tilt::delete().await?,
        Task::Kind(KindTask::Exec { program, arguments }) => {
            tilt::exec(&program, &arguments).await?
        }
        Task::Kind(KindTask::InstallCore) => tilt::install_core().await?,
        Task::Kind(KindTask::LoadImage { binary, tag }) => tilt::load_image(&binary, &tag).await?,
        Task::EngineUp => {
            let (engine, _) = OwnEngine::named(TEST_ENGINE)?.start().await?;
            for image in Image::value_variants() {
                image.load(&engine).await?;
            }
            println!("DOCKER_HOST={}", engine.host());
        }
        Task::EngineDown => OwnEngine::named(TEST_ENGINE)?.stop().await?,
        Task::Images { images } => {
            let images = if images.is_empty() {
                Image::value_variants()
            } else {
                &images
            };
            images.iter().try_for_each(|image| image.build())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
