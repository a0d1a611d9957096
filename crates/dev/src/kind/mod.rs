//! A management cluster on kind, with or without a registry.

mod certificates;
mod clusterctl;
pub mod tilt;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use capstan_testbed::engine::Engine;
use capstan_testbed::images::{COREDNS_TAG, ETCD_TAG, Image, Program, REPOSITORY};
use capstan_testbed::plane::{Api, CoreVersion, text};
use capstan_testbed::tools::{self, CORE_COMPONENTS, run};
use capstan_testbed::yaml;
use serde_json::{Value, json};

pub use clusterctl::Repository;

use crate::demo::{Images, POD_NETWORK, pull_stock_images};

/// A running cluster of one node. It stays until [`Kind::delete`].
#[derive(Clone)]
pub struct Kind {
    engine: Engine,
    name: String,
    dir: PathBuf,
    images: Images,
}

fn program() -> Result<PathBuf> {
    tools::go_tool("kind", "kind", "sigs.k8s.io/kind")
}

/// Stock images where the engine can pull them. One of our own has no route to a registry.
pub async fn available_images(engine: &Engine) -> Images {
    if engine.is_ours() {
        return Images::Local;
    }
    match pull_stock_images(engine).await {
        Ok(()) => Images::Stock,
        Err(error) => {
            tools::say(&format!(
                "{error:#}\nUsing images that need no registry instead"
            ));
            Images::Local
        }
    }
}

/// Installs all that a kind cluster with this core needs, since an engine's namespace cannot.
pub fn install(core: CoreVersion) -> Result<()> {
    crate::demo::install_plane(core, &CORE_COMPONENTS)?;
    core.metadata()?;
    core.clusterctl()?;
    Program::ca_roots()?;
    program().map(drop)
}

/// Runs a command to its end without holding up the runtime.
pub async fn finish(mut command: Command) -> Result<String> {
    tokio::task::spawn_blocking(move || run(&mut command)).await?
}

impl Kind {
    /// The cluster of this name, which keeps its files in `dir`. It need not exist yet.
    pub fn named(engine: &Engine, name: &str, dir: &Path, images: Images) -> Self {
        Self {
            engine: engine.clone(),
            name: name.into(),
            dir: dir.into(),
            images,
        }
    }

    pub fn images(&self) -> Images {
        self.images
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.dir.join("kubeconfig")
    }

    /// The node's container.
    pub fn node(&self) -> String {
        format!("{}-control-plane", self.name)
    }

    pub async fn create(&self) -> Result<()> {
        fs::create_dir_all(&self.dir)?;
        if self.images == Images::Local {
            Image::Node.load(&self.engine).await?;
        }
        let file = self.dir.join("kind.json");
        fs::write(&file, self.configuration()?.to_string())?;
        let mut create = self.kind(&[
            "create",
            "cluster",
            "--image",
            &self.images.node(),
            "--config",
        ])?;
        create.arg(file);
        finish(create).await?;
        if self.images == Images::Local {
            self.engine
                .exec(&self.node(), &["sh", "-c", POD_NETWORK])
                .await?;
        }
        self.kubectl(&[
            "wait",
            "--for=condition=Ready",
            "nodes",
            "--all",
            "--timeout=5m",
        ])
        .await?;
        self.kubectl(&[
            "create",
            "serviceaccount",
            "capstan",
            "--namespace=kube-system",
        ])
        .await?;
        let binding = [
            "create",
            "clusterrolebinding",
            "capstan",
            "--clusterrole=cluster-admin",
            "--serviceaccount=kube-system:capstan",
        ];
        self.kubectl(&binding).await.map(drop)
    }

    fn configuration(&self) -> Result<Value> {
        let socket = self.engine.host().strip_prefix("unix://");
        let socket =
            socket.context("the Docker provider's pod needs an engine on a Unix socket")?;
        let mount = json!({"hostPath": socket, "containerPath": "/var/run/docker.sock"});
        let mut configuration = json!({
            "apiVersion": "kind.x-k8s.io/v1alpha4",
            "kind": "Cluster",
            "nodes": [{"role": "control-plane", "extraMounts": [mount]}],
        });
        // With one node there is nobody to take over, and a busy machine would lose the election.
        let alone = json!({"extraArgs": {"leader-elect": "false"}});
        let mut kubeadm =
            json!({"kind": "ClusterConfiguration", "controllerManager": alone, "scheduler": alone});
        let mut patches = Vec::new();
        if self.images == Images::Local {
            configuration["networking"] = json!({"disableDefaultCNI": true});
            kubeadm["imageRepository"] = REPOSITORY.into();
            kubeadm["etcd"] = json!({"local": {"imageTag": ETCD_TAG}});
            kubeadm["dns"] = json!({"imageTag": COREDNS_TAG});
            // The host may refuse these settings, and they would be the whole host's.
            let conntrack = json!({"maxPerCore": 0, "tcpEstablishedTimeout": "0s", "tcpCloseWaitTimeout": "0s"});
            patches.push(
                json!({"kind": "KubeProxyConfiguration", "conntrack": conntrack, "oomScoreAdj": 0}),
            );
        }
        patches.push(kubeadm);
        configuration["kubeadmConfigPatches"] = patches.iter().map(Value::to_string).collect();
        Ok(configuration)
    }

    pub async fn exists(&self) -> Result<bool> {
        Ok(!self.engine.cluster_containers(&self.name).await?.is_empty())
    }

    pub async fn delete(&self) -> Result<()> {
        finish(self.kind(&["delete", "cluster"])?).await.map(drop)
    }

    /// Gives the node the images in an archive.
    pub async fn load(&self, archive: &Path) -> Result<()> {
        let mut load = self.kind(&["load", "image-archive"])?;
        load.arg(archive);
        finish(load).await.map(drop)
    }

    pub async fn kubectl(&self, arguments: &[&str]) -> Result<String> {
        let mut kubectl = self.command(&tools::kubernetes("kubectl")?)?;
        kubectl.args(arguments);
        finish(kubectl).await
    }

    /// The administrator's connection. The caller must run where the engine's ports are.
    pub async fn api(&self) -> Result<Api> {
        let kubeconfig = yaml::documents(&fs::read_to_string(self.kubeconfig())?)?;
        let cluster =
            &kubeconfig.first().context("the kubeconfig is empty")?["clusters"][0]["cluster"];
        let authority = BASE64_STANDARD.decode(text(cluster, "/certificate-authority-data"))?;
        let token = self
            .kubectl(&[
                "create",
                "token",
                "capstan",
                "--namespace=kube-system",
                "--duration=24h",
            ])
            .await?;
        Api::trusting(
            text(cluster, "/server").into(),
            &String::from_utf8(authority)?,
            token.trim().into(),
        )
    }

    fn kind(&self, arguments: &[&str]) -> Result<Command> {
        let mut kind = self.command(&program()?)?;
        kind.env("KIND_CLUSTER_NAME", &self.name)
            .env("KIND_EXPERIMENTAL_PROVIDER", "docker")
            .args(arguments);
        Ok(kind)
    }

    /// A command that sees this cluster and its engine, and no other.
    pub fn command(&self, program: &Path) -> Result<Command> {
        let tools = [Engine::client_program()?, tools::kubernetes("kubectl")?];
        let folders = tools.iter().filter_map(|it| it.parent().map(PathBuf::from));
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(std::env::split_paths(&inherited).chain(folders))?;
        let mut command = self.engine.command(program);
        command
            .env("KUBECONFIG", self.kubeconfig())
            // Each cluster has a new port, and would leave a folder in the user's home.
            .env("KUBECACHEDIR", self.dir.join("kubectl-cache"))
            .env("PATH", path);
        Ok(command)
    }
}
