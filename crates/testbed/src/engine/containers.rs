//! What tests ask of an engine.

use std::collections::HashMap;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use bollard::errors::Error;
use bollard::exec::StartExecResults;
use bollard::models::{ContainerSummary, ExecConfig};
use bollard::query_parameters::{
    DownloadFromContainerOptions, ListContainersOptions, ListVolumesOptions, RemoveContainerOptions,
};
use futures::TryStreamExt;

use super::{Engine, REQUEST_TIMEOUT};

/// The label whose value is the name of a container's cluster.
pub const CLUSTER_LABEL: &str = "io.x-k8s.kind.cluster";
/// The label whose value is `control-plane`, `worker` or `external-load-balancer`.
pub const ROLE_LABEL: &str = "io.x-k8s.kind.role";

/// A container, running or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Container {
    pub id: String,
    pub name: String,
    /// `running`, `exited` and so on.
    pub state: String,
    pub labels: HashMap<String, String>,
    /// Anonymous volumes have no labels, so note these before the container goes.
    pub volumes: Vec<String>,
}

/// What a command in a container did.
#[derive(Debug)]
pub struct Output {
    pub code: i64,
    /// Standard output and standard error together.
    pub text: String,
}

impl Engine {
    /// The containers that have all these labels, each `key` or `key=value`, sorted by name.
    pub async fn containers(&self, labels: &[&str]) -> Result<Vec<Container>> {
        let options = ListContainersOptions {
            all: true,
            filters: label_filter(labels),
            ..Default::default()
        };
        let listed = self.docker.list_containers(Some(options)).await?;
        let mut containers: Vec<_> = listed.into_iter().map(container).collect();
        containers.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(containers)
    }

    /// The containers of a cluster, sorted by name.
    pub async fn cluster_containers(&self, cluster: &str) -> Result<Vec<Container>> {
        self.containers(&[&format!("{CLUSTER_LABEL}={cluster}")])
            .await
    }

    /// The names of the volumes that have all these labels.
    pub async fn volumes(&self, labels: &[&str]) -> Result<Vec<String>> {
        let options = ListVolumesOptions {
            filters: label_filter(labels),
        };
        let listed = self.docker.list_volumes(Some(options)).await?.volumes;
        Ok(listed
            .into_iter()
            .flatten()
            .map(|volume| volume.name)
            .collect())
    }

    /// The id of an image, if the engine has it.
    pub async fn image_id(&self, name: &str) -> Result<Option<String>> {
        Ok(found(self.docker.inspect_image(name).await)?.and_then(|image| image.id))
    }

    /// Whether the engine has a network of this name.
    pub async fn has_network(&self, name: &str) -> Result<bool> {
        Ok(found(self.docker.inspect_network(name, None).await)?.is_some())
    }

    /// Whether any container, running or not, is attached to a network.
    pub async fn network_is_used(&self, name: &str) -> Result<bool> {
        let options = ListContainersOptions {
            all: true,
            filters: Some(HashMap::from([("network".into(), vec![name.into()])])),
            ..Default::default()
        };
        Ok(!self.docker.list_containers(Some(options)).await?.is_empty())
    }

    /// Runs a command in a container, whatever its exit code.
    pub async fn try_exec(&self, container: &str, command: &[&str]) -> Result<Output> {
        let config = ExecConfig {
            cmd: Some(command.iter().map(|word| (*word).to_owned()).collect()),
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            ..Default::default()
        };
        let id = self.docker.create_exec(container, config).await?.id;
        let mut bytes = Vec::new();
        if let StartExecResults::Attached { output, .. } = self.docker.start_exec(&id, None).await?
        {
            let chunks = output
                .map_ok(|chunk| chunk.into_bytes().to_vec())
                .try_concat();
            bytes = tokio::time::timeout(REQUEST_TIMEOUT, chunks).await??;
        }
        let code = self.docker.inspect_exec(&id).await?.exit_code;
        Ok(Output {
            code: code.context("the command has no exit code")?,
            text: String::from_utf8_lossy(&bytes).into_owned(),
        })
    }

    /// Runs a command in a container and returns what it printed. Failure is an error.
    pub async fn exec(&self, container: &str, command: &[&str]) -> Result<String> {
        let Output { code, text } = self.try_exec(container, command).await?;
        ensure!(
            code == 0,
            "{command:?} in {container} exited with {code}:\n{text}"
        );
        Ok(text)
    }

    /// Reads a text file, even from a container that is stopped or has no shell.
    pub async fn read_file(&self, container: &str, path: &str) -> Result<String> {
        let options = DownloadFromContainerOptions { path: path.into() };
        let chunks = self
            .docker
            .download_from_container(container, Some(options));
        let bytes = chunks.map_ok(Vec::from).try_concat().await;
        let bytes = bytes.with_context(|| format!("reading {path} from {container}"))?;
        let mut archive = tar::Archive::new(bytes.as_slice());
        let mut text = String::new();
        let mut file = archive
            .entries()?
            .next()
            .context("the archive is empty")??;
        file.read_to_string(&mut text)?;
        Ok(text)
    }

    /// Removes a container and its anonymous volumes. One that is already gone is a success.
    pub async fn remove(&self, container: &str) -> Result<()> {
        let options = RemoveContainerOptions {
            force: true,
            v: true,
            ..Default::default()
        };
        found(self.docker.remove_container(container, Some(options)).await).map(drop)
    }

    /// Removes every container of a cluster.
    pub async fn remove_cluster(&self, cluster: &str) -> Result<()> {
        for container in self.cluster_containers(cluster).await? {
            self.remove(&container.id).await?;
        }
        Ok(())
    }
}

fn found<T>(reply: Result<T, Error>) -> Result<Option<T>> {
    match reply {
        Err(Error::DockerResponseServerError {
            status_code: 404, ..
        }) => Ok(None),
        reply => Ok(Some(reply?)),
    }
}

fn label_filter(labels: &[&str]) -> Option<HashMap<String, Vec<String>>> {
    let labels: Vec<_> = labels.iter().map(|label| (*label).to_owned()).collect();
    (!labels.is_empty()).then(|| HashMap::from([("label".to_owned(), labels)]))
}

fn container(summary: ContainerSummary) -> Container {
    let name = summary
        .names
        .into_iter()
        .flatten()
        .next()
        .unwrap_or_default();
    let mounts = summary.mounts.into_iter().flatten();
    Container {
        id: summary.id.unwrap_or_default(),
        name: name.trim_start_matches('/').to_owned(),
        state: summary
            .state
            .map(|state| state.to_string())
            .unwrap_or_default(),
        labels: summary.labels.unwrap_or_default(),
        volumes: mounts
            .filter_map(|mount| mount.name)
            .filter(|name| !name.is_empty())
            .collect(),
    }
}
