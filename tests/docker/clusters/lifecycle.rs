//! One cluster from creation to deletion.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use capstan_dev::demo::{Images, Steps, Workload, docker_cluster, follow_machines, kubeadm_plane};
use capstan_testbed::engine::{Engine, ROLE_LABEL};
use capstan_testbed::images::Image;
use capstan_testbed::plane::{Plane, Ref, condition, items, text};
use capstan_testbed::tools;
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};

const CORE: &str = "cluster.x-k8s.io/v1beta2";
const CONTROL_PLANE: &str = "controlplane.cluster.x-k8s.io/v1beta2";

#[tokio::test]
async fn a_cluster_is_built_scaled_renewed_and_deleted() -> Result<()> {
    let _turn = crate::ONE_AT_A_TIME.lock().await;
    let engine = Engine::for_tests().await?;
    Image::Node.load(&engine).await?;
    let plane = kubeadm_plane().start().await?;
    let provider = plane.install(tools::manager("capd-manager")?).await?;
    let manager = provider.manager().webhooks();
    let manager = manager.env("DOCKER_HOST", engine.host()).start().await?;
    plane.start_controller_manager()?;

    let mut cluster = Cluster {
        name: plane.namespace("real").await?,
        steps: Steps::begin(),
        volumes: BTreeSet::new(),
        plane,
        engine,
    };
    let outcome = cluster.live_and_die().await;
    let survived = manager.ensure_running();
    drop(manager);
    cluster.engine.remove_cluster(&cluster.name).await?;
    outcome.and(survived)
}

struct Cluster {
    plane: Plane,
    engine: Engine,
    /// Also the name of its namespace.
    name: String,
    steps: Steps,
    /// Every volume that its containers have had.
    volumes: BTreeSet<String>,
}

impl Cluster {
    async fn live_and_die(&mut self) -> Result<()> {
        self.steps.step("Creating the cluster");
        for object in docker_cluster(&self.name, &self.name, Images::Local)? {
            self.plane.apply(&object).await?;
        }
        let (first, workers) = self.settle(1, "").await?;
        ensure!(
            workers == [self.run_pod().await?],
            "the pod did not run on the worker"
        );

        self.steps.step("Scaling the workers up and down");
        self.scale_workers(2).await?;
        self.settle(2, "").await?;
        self.scale_workers(1).await?;
        self.settle(1, "").await?;

        self.steps.step("Replacing the control plane machine");
        let control_plane = self.part(CONTROL_PLANE, "KubeadmControlPlane", "-control-plane");
        let change =
            json!({"spec": {"kubeadmConfigSpec": {"postKubeadmCommands": ["touch /renewed"]}}});
        self.plane.patch(control_plane, change).await?;
        let (second, workers) = self.settle(1, &first).await?;
        self.engine
            .exec(&second, &["test", "-e", "/renewed"])
            .await?;
        self.balances_only(&second).await?;
        ensure!(
            workers == [self.run_pod().await?],
            "the pod did not run on the worker"
        );

        self.steps.step("Deleting the cluster");
        let cluster = self.part(CORE, "Cluster", "");
        self.plane.delete(&cluster).await?;
        follow_machines(&self.plane, &self.name, self.steps, <[_]>::is_empty).await?;
        self.plane.wait_gone(&cluster).await?;
        self.nothing_is_left().await?;
        self.steps.step("Nothing is left");
        Ok(())
    }

    fn part(&self, api_version: &str, kind: &str, suffix: &str) -> Ref {
        Ref::new(
            api_version,
            kind,
            &self.name,
            &format!("{}{suffix}", self.name),
        )
    }

    async fn workload(&self) -> Result<Workload> {
        Workload::connect(&self.plane, &self.name, &self.name).await
    }

    /// Returns the Node that it ran on.
    async fn run_pod(&self) -> Result<String> {
        let pod = self.workload().await?.run_pod(Images::Local.pod()).await?;
        ensure!(
            pod.output.trim() == format!("Hello from {}", pod.name),
            "it printed {}",
            pod.output
        );
        Ok(pod.node)
    }

    async fn scale_workers(&self, replicas: usize) -> Result<()> {
        let workers = self.part(CORE, "MachineDeployment", "-workers");
        self.plane
            .patch(workers, json!({"spec": {"replicas": replicas}}))
            .await
            .map(drop)
    }

    /// Waits for one control plane node other than `retired` and this many workers, checks that
    /// Machines, Nodes and containers agree, and returns the names of the Nodes.
    async fn settle(&mut self, workers: usize, retired: &str) -> Result<(String, Vec<String>)> {
        let node = |machine: &Value| text(machine, "/status/nodeRef/name").to_owned();
        let machines = follow_machines(&self.plane, &self.name, self.steps, |machines| {
            let ready = |machine| {
                condition(machine, "Ready")["status"] == "True" && node(machine) != retired
            };
            machines.len() == workers + 1 && machines.iter().all(ready)
        })
        .await?;
        let nodes = self.workload().await?.ready_nodes(machines.len()).await?;
        for machine in &machines {
            let name = node(machine);
            let found = nodes
                .iter()
                .find(|node| node.metadata.name.as_ref() == Some(&name));
            let found = json!(found.context("a Machine has no Node")?);
            let id = format!("docker:////{name}");
            ensure!(
                found["spec"]["providerID"] == id && machine["spec"]["providerID"] == id,
                "{found}"
            );
        }

        let containers = self.engine.cluster_containers(&self.name).await?;
        self.volumes.extend(
            containers
                .iter()
                .flat_map(|container| container.volumes.clone()),
        );
        let of_role = |role: &str| -> Vec<String> {
            let containers = containers.iter();
            let containers = containers.filter(|container| container.labels[ROLE_LABEL] == role);
            containers.map(|container| container.name.clone()).collect()
        };
        let (mut control_plane, found) = (of_role("control-plane"), of_role("worker"));
        let names: BTreeSet<_> = control_plane.iter().chain(&found).cloned().collect();
        ensure!(
            names == machines.iter().map(node).collect(),
            "the containers are {names:?}"
        );
        ensure!(
            found.len() == workers && containers.len() == workers + 2,
            "{containers:?}"
        );
        Ok((control_plane.remove(0), found))
    }

    async fn balances_only(&self, node: &str) -> Result<()> {
        let balancer = format!("{}-lb", self.name);
        eventually("the balancer to have one server", || async {
            let path = "/usr/local/etc/haproxy/haproxy.cfg";
            let configuration = self.engine.read_file(&balancer, path).await?;
            let servers = configuration
                .lines()
                .filter_map(|line| line.trim().strip_prefix("server "));
            let servers: Vec<_> = servers.filter_map(|line| line.split(' ').next()).collect();
            ensure!(servers == [node], "{configuration}");
            Ok(())
        })
        .await
    }

    async fn nothing_is_left(&self) -> Result<()> {
        let containers = self.engine.cluster_containers(&self.name).await?;
        ensure!(containers.is_empty(), "containers are left: {containers:?}");
        ensure!(
            self.volumes.len() >= 4,
            "four nodes had only {:?}",
            self.volumes
        );
        let mut volumes = self.engine.volumes(&[]).await?;
        volumes.retain(|volume| self.volumes.contains(volume));
        ensure!(volumes.is_empty(), "volumes are left: {volumes:?}");

        let mut kinds = vec![("v1".to_owned(), "Secret".to_owned())];
        for crd in self
            .plane
            .list("apiextensions.k8s.io/v1", "CustomResourceDefinition", "")
            .await?
        {
            let stored = items(&crd, "/spec/versions")
                .iter()
                .find(|version| version["storage"] == true);
            let version = text(stored.context("a CRD stores no version")?, "/name");
            if crd["spec"]["scope"] == "Namespaced" {
                let api_version = format!("{}/{version}", text(&crd, "/spec/group"));
                kinds.push((api_version, text(&crd, "/spec/names/kind").to_owned()));
            }
        }
        for (api_version, kind) in &kinds {
            eventually("every object to go", || async {
                let left = self.plane.list(api_version, kind, &self.name).await?;
                ensure!(
                    left.is_empty(),
                    "{kind} objects are left: {}",
                    json!(left.iter().map(|o| &o["metadata"]).collect::<Vec<_>>())
                );
                Ok(())
            })
            .await?;
        }
        Ok(())
    }
}
