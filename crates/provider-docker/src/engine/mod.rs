//! The Docker engine. Every call goes through the door and comes back classified.

mod archive;
mod container;
mod exec;
mod faults;
mod images;
mod launch;
mod network;

use std::collections::HashMap;
use std::time::Duration;

use bollard::Docker;
use bollard::query_parameters::{
    KillContainerOptions, ListContainersOptions, LogsOptions, RemoveContainerOptions,
};
use capstan_door::{Change, Door, Fault};
use capstan_reconcile::Cloud;
use futures::TryStreamExt;

pub use archive::Upload;
pub use container::{Container, State};
pub use launch::{Blueprint, Mount};
pub use network::IpFamily;

const DEFAULT_HOST: &str = "unix:///var/run/docker.sock";
/// For calls that move a file system about, which take long on a busy host.
const SLOW_CALL: Duration = Duration::from_secs(120);
/// For calls that move a whole image.
const TRANSFER: Duration = Duration::from_secs(900);
const MAX_OUTPUT: usize = 64 << 10;

pub struct Engine {
    docker: Docker,
    door: Door,
    host: String,
}

/// What a node can use: containers share the whole host.
pub struct Capacity {
    pub cpus: i64,
    pub memory_bytes: i64,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

/// The engine that `DOCKER_HOST` names, or the one on the default socket.
impl Cloud for Engine {
    type Credentials = ();
    const SERVICE: &'static str = "docker";

    fn account((): &()) -> String {
        variable("DOCKER_HOST").unwrap_or_else(|| DEFAULT_HOST.to_owned())
    }

    async fn connect(door: Door, (): &()) -> Result<Self, Fault> {
        let host = Self::account(&());
        if !host.starts_with("unix://")
            && (variable("DOCKER_TLS_VERIFY").is_some() || variable("DOCKER_CERT_PATH").is_some())
        {
            let message = "TLS to the Docker engine is not supported; point DOCKER_HOST at a socket or a local tunnel";
            return Err(Fault::rejected("EngineUnreachable", message));
        }
        let negotiate = async {
            // The door keeps the deadlines.
            Docker::connect_with_host(&host)?
                .with_timeout(TRANSFER)
                .negotiate_version()
                .await
        };
        let call = async {
            negotiate
                .await
                .map_err(|error| faults::classify(&host, "tell its version", error))
        };
        let docker = door.read("SystemVersion", call).await?;
        Ok(Self { docker, door, host })
    }
}

impl Engine {
    fn fault(&self, doing: &str, error: bollard::errors::Error) -> Fault {
        faults::classify(&self.host, doing, error)
    }

    pub async fn capacity(&self) -> Result<Capacity, Fault> {
        let info = self.info().await?;
        Ok(Capacity {
            cpus: info.ncpu.unwrap_or_default(),
            memory_bytes: info.mem_total.unwrap_or_default(),
        })
    }

    async fn info(&self) -> Result<bollard::models::SystemInfo, Fault> {
        let call = async {
            self.docker
                .info()
                .await
                .map_err(|error| self.fault("describe itself", error))
        };
        self.door.read("SystemInfo", call).await
    }

    /// The container with exactly this name, whoever owns it.
    pub async fn container(&self, name: &str) -> Result<Option<Container>, Fault> {
        if !container::is_valid_name(name) {
            return Ok(None);
        }
        let call = async {
            faults::unless(&[404], self.docker.inspect_container(name, None).await)
                .map_err(|error| self.fault(&format!("inspect container {name}"), error))
        };
        let found = self.door.read("ContainerInspect", call).await?;
        // The engine also answers to a prefix of an id.
        Ok(found
            .map(Container::from)
            .filter(|container| container.name == name))
    }

    /// Every container that has all of these labels, whoever owns it, by name.
    pub async fn containers(&self, labels: &[(&str, &str)]) -> Result<Vec<Container>, Fault> {
        let labels = labels
            .iter()
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        let filters = Some(HashMap::from([("label".to_owned(), labels)]));
        let options = ListContainersOptions {
            all: true,
            filters,
            ..Default::default()
        };
        let call = async {
            self.docker
                .list_containers(Some(options))
                .await
                .map_err(|error| self.fault("list containers", error))
        };
        let mut containers: Vec<_> = self
            .door
            .read("ContainerList", call)
            .await?
            .into_iter()
            .map(Container::from)
            .collect();
        containers.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(containers)
    }

    pub async fn start(&self, container: &Container) -> Result<(), Fault> {
        let call = async {
            let reply = self.docker.start_container(&container.id, None).await;
            reply.map_err(|error| self.fault(&format!("start {container}"), error))
        };
        self.door
            .within(SLOW_CALL)
            .change(
                Change::update("ContainerStart", container.to_string()),
                call,
            )
            .await
    }

    pub async fn signal(&self, container: &Container, signal: &str) -> Result<(), Fault> {
        let options = KillContainerOptions {
            signal: signal.to_owned(),
        };
        let call = async {
            let reply = self
                .docker
                .kill_container(&container.id, Some(options))
                .await;
            reply.map_err(|error| self.fault(&format!("signal {container}"), error))
        };
        self.door
            .change(Change::update("ContainerKill", container.to_string()), call)
            .await
    }

    /// Removes the container with its anonymous volumes. One that is already gone is a success.
    pub async fn remove(&self, container: &Container) -> Result<(), Fault> {
        let options = RemoveContainerOptions {
            v: true,
            force: true,
            link: false,
        };
        let call = async {
            let reply = faults::unless(
                &[404],
                self.docker
                    .remove_container(&container.id, Some(options))
                    .await,
            );
            reply
                .map(drop)
                .map_err(|error| self.fault(&format!("remove {container}"), error))
        };
        self.door
            .within(SLOW_CALL)
            .adjust(
                Change::delete("ContainerDelete", container.to_string()),
                call,
            )
            .await
    }

    /// The last lines that the container wrote to its console, up to 64 KiB. Each starts
    /// with the engine's time, so they sort in order.
    pub async fn console(&self, container: &Container, lines: usize) -> Result<String, Fault> {
        let options = LogsOptions {
            stdout: true,
            stderr: true,
            timestamps: true,
            tail: lines.to_string(),
            ..Default::default()
        };
        let call = async {
            let reply = tail(self.docker.logs(&container.id, Some(options))).await;
            reply.map_err(|error| self.fault(&format!("read the log of {container}"), error))
        };
        self.door.read("ContainerLogs", call).await
    }
}

async fn tail(
    output: impl futures::Stream<Item = Result<bollard::container::LogOutput, bollard::errors::Error>>,
) -> Result<String, bollard::errors::Error> {
    let keep_end = async |mut kept: Vec<u8>, chunk: bollard::container::LogOutput| {
        kept.extend(chunk.into_bytes());
        kept.drain(..kept.len().saturating_sub(MAX_OUTPUT));
        Ok(kept)
    };
    Ok(String::from_utf8_lossy(&output.try_fold(Vec::new(), keep_end).await?).into_owned())
}
