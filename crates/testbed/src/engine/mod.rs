//! The Docker engine that tests and the demo use: the user's, or one of our own.

mod containers;
mod install;
mod own;
mod session;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bollard::Docker;

pub use containers::{CLUSTER_LABEL, Container, Output, ROLE_LABEL};
pub use own::OwnEngine;
pub use session::{TEST_ENGINE, exec};

const DEFAULT_HOST: &str = "unix:///var/run/docker.sock";
/// Tells tests that `DOCKER_HOST` was set for them, and whose engine it names.
const OWNER_VARIABLE: &str = "CAPSTAN_TEST_ENGINE";
const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);
/// Long enough to load the node image on a busy machine.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(600);

/// Whose engine to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Choice {
    /// The demo prefers the user's engine, and tests prefer one of our own.
    Auto,
    /// One of our own, in a network namespace. Needs root.
    Own,
    /// The one at DOCKER_HOST or the default socket.
    User,
}

/// A connection to a running engine.
#[derive(Clone)]
pub struct Engine {
    host: String,
    docker: Docker,
    ours: bool,
    /// Where containers can be reached, if that is not where this process runs.
    namespace: Option<PathBuf>,
}

impl Engine {
    /// The engine that `capstan-dev exec` provides. Without that command this is an error, so
    /// that a stray `cargo test` never touches the user's containers.
    pub async fn for_tests() -> Result<Self> {
        let (Ok(owner), Ok(host)) = (std::env::var(OWNER_VARIABLE), std::env::var("DOCKER_HOST"))
        else {
            bail!("this test needs an engine: run it with `make test` or `capstan-dev exec --`");
        };
        let ours = owner == "own";
        Ok(Self {
            ours,
            ..Self::connect(&host).await?
        })
    }

    /// The engine at `DOCKER_HOST` or the default socket.
    pub async fn users() -> Result<Self> {
        let host = std::env::var("DOCKER_HOST").unwrap_or_default();
        Self::connect(
            Some(host.trim())
                .filter(|host| !host.is_empty())
                .unwrap_or(DEFAULT_HOST),
        )
        .await
    }

    /// Somebody else's engine, at an address in the form of `DOCKER_HOST`.
    pub async fn connect(host: &str) -> Result<Self> {
        let connect = async {
            let docker = Docker::connect_with_host(host)?.with_timeout(ANSWER_TIMEOUT);
            docker.negotiate_version().await
        };
        let docker = connect
            .await
            .with_context(|| format!("no Docker engine answers at {host}"))?;
        Ok(Self {
            host: host.to_owned(),
            docker: docker.with_timeout(REQUEST_TIMEOUT),
            ours: false,
            namespace: None,
        })
    }

    /// The value for `DOCKER_HOST`.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The client, for whatever the helpers here do not cover.
    pub fn docker(&self) -> &Docker {
        &self.docker
    }

    /// Whether the test bed started this engine.
    pub fn is_ours(&self) -> bool {
        self.ours
    }

    /// A `docker` client: the user's, else the one that came with our own engine.
    pub fn client_program() -> Result<PathBuf> {
        let bundled = || Ok(install::root()?.join("usr/bin/docker"));
        crate::tools::on_path("docker").map_or_else(bundled, Ok)
    }

    /// A command that runs where the containers can be reached, with `DOCKER_HOST` set.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = match &self.namespace {
            Some(namespace) => {
                let mut command = Command::new("nsenter");
                command.arg(format!("--net={}", namespace.display()));
                command.arg("--").arg(program);
                command
            }
            None => Command::new(program),
        };
        command.env("DOCKER_HOST", &self.host);
        command.env(OWNER_VARIABLE, if self.ours { "own" } else { "user" });
        if self.ours {
            // These describe the user's engine, and a network that the namespace cannot reach.
            for name in ["DOCKER_CERT_PATH", "DOCKER_CONTEXT", "DOCKER_TLS_VERIFY"] {
                command.env_remove(name);
            }
            for name in ["ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY"] {
                command.env_remove(name).env_remove(name.to_lowercase());
            }
        }
        command
    }
}
