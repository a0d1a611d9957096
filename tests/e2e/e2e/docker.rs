//! Real clusters in containers, from our template.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use capstan_dev::demo::{Images, POD_NETWORK, Workload, follow_machines, name_local_images};
use capstan_dev::release::Provider;
use capstan_testbed::plane::{CoreVersion, Ref, condition, text};
use capstan_testbed::wait::within;
use serde_json::{Value, json};

use crate::management::{Management, NAMESPACE, PATIENCE, scenario, with_cluster};

const CONTROL_PLANE: &str = "controlplane.cluster.x-k8s.io/v1beta2";
const HAPROXY: &str = "global
  maxconn 500
defaults
  timeout connect 10s
  timeout client 1h
  timeout server 1h
listen control-plane
  bind *:{{ .FrontendControlPlanePort }}
  option httpchk GET /healthz
  {{- range $name, $server := .BackendServers }}
  server {{ $name }} {{ JoinHostPort $server.Address $.BackendControlPlanePort }} weight {{ $server.Weight }} check check-ssl verify none
  {{- end }}
";

struct Cluster<'a> {
    management: &'a Management,
    /// Unique on the engine.
    name: String,
}

impl<'a> Cluster<'a> {
    /// Its containers go whatever the outcome, since the engine may be the user's.
    async fn with(
        management: &'a Management,
        run: impl AsyncFnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        let name = management
            .kind
            .node()
            .replace("e2e", "w")
            .replace("-control-plane", "");
        let cluster = Self { management, name };
        let outcome = run(&cluster).await;
        let left = management.engine.cluster_containers(&cluster.name).await?;
        management.engine.remove_cluster(&cluster.name).await?;
        outcome?;
        ensure!(left.is_empty(), "containers are left: {left:?}");
        Ok(())
    }

    /// The template, with a pod network, and with images that this engine has.
    async fn generate(&self, flavour: &str, control_planes: &str) -> Result<Vec<Value>> {
        let images = self.management.kind.images();
        let variables = [
            ("CONTROL_PLANE_MACHINE_COUNT", control_planes),
            ("DOCKER_NODE_IMAGE", &images.node()),
            ("POD_CIDR", "10.244.0.0/16"),
        ];
        let mut objects = self
            .management
            .generate(Provider::Docker, &self.name, flavour, &variables)
            .await?;
        for object in &mut objects {
            if images == Images::Local {
                name_local_images(object);
            }
            let kubeadm = match text(object, "/kind") {
                "KubeadmControlPlane" => &mut object["spec"]["kubeadmConfigSpec"],
                "KubeadmConfigTemplate" => &mut object["spec"]["template"]["spec"],
                "KubeadmConfig" => &mut object["spec"],
                _ => continue,
            };
            kubeadm["files"] = json!([{"path": "/usr/local/bin/pod-network", "permissions": "0755", "content": POD_NETWORK}]);
            kubeadm["preKubeadmCommands"] = json!(["/usr/local/bin/pod-network"]);
        }
        Ok(objects)
    }

    fn part(&self, api_version: &str, kind: &str, suffix: &str) -> Ref {
        Ref::new(
            api_version,
            kind,
            NAMESPACE,
            &format!("{}-{suffix}", self.name),
        )
    }

    async fn containers(&self) -> Result<BTreeSet<String>> {
        let containers = self
            .management
            .engine
            .cluster_containers(&self.name)
            .await?;
        Ok(containers.into_iter().map(|it| it.id).collect())
    }

    /// Waits for `count` Ready Machines, none of them `retired`, each with its Node and container.
    async fn settle(&self, at: &Management, count: usize, retired: &[Value]) -> Result<Vec<Value>> {
        let is_new = |machine: &Value| {
            retired
                .iter()
                .all(|it| it["metadata"]["name"] != machine["metadata"]["name"])
        };
        let is_ready =
            |machine: &Value| condition(machine, "Ready")["status"] == "True" && is_new(machine);
        let machines = follow_machines(&at.api, NAMESPACE, at.steps, |all| {
            all.len() == count && all.iter().all(is_ready)
        })
        .await?;
        Workload::connect(&at.api, NAMESPACE, &self.name)
            .await?
            .ready_nodes(count)
            .await?;
        let containers = self.containers().await?.len();
        ensure!(
            containers == count + 1,
            "{containers} containers for {count} machines and a balancer"
        );
        Ok(machines)
    }

    async fn remove_at_once(&self, objects: &[Value]) -> Result<()> {
        self.management.steps.step("Removing everything at once");
        let api = &self.management.api;
        futures::future::try_join_all(objects.iter().map(|it| api.delete(it))).await?;
        let nothing_is_left = || async {
            let left = self
                .management
                .kind
                .kubectl(&[
                    "get",
                    "cluster-api,secrets",
                    "--namespace",
                    NAMESPACE,
                    "--output=name",
                ])
                .await?;
            ensure!(left.is_empty(), "{left}");
            Ok(())
        };
        within(PATIENCE, "every object to go", nothing_is_left).await?;
        futures::future::try_join_all(objects.iter().map(|it| api.wait_gone(it))).await?;
        Ok(())
    }
}

fn having(machines: &[Value], label: &str) -> Vec<Value> {
    let has = |it: &&Value| {
        it["metadata"]["labels"]
            .get(format!("cluster.x-k8s.io/{label}"))
            .is_some()
    };
    machines.iter().filter(has).cloned().collect()
}

/// One control plane node and one worker, with either core.
pub async fn smallest_cluster(management: &Management) -> Result<()> {
    management.steps.step("Creating a Docker cluster");
    Cluster::with(management, async |cluster| {
        let objects = cluster.generate("", "1").await?;
        management.apply(&objects).await?;
        management.servers(&cluster.name, 2).await?;
        Workload::connect(&management.api, NAMESPACE, &cluster.name)
            .await?
            .ready_nodes(2)
            .await?;
        cluster.remove_at_once(&objects).await
    })
    .await
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by `make e2e`"]
async fn a_cluster_is_built_through_a_lost_leader_changed_and_removed() -> Result<()> {
    scenario(CoreVersion::V1_14, async |management| {
        management.init(&[Provider::Docker]).await?;
        let (management, api) = (&*management, &management.api);
        Cluster::with(management, async |cluster| {
            let mut objects = cluster.generate("", "3").await?;
            let balancer = objects.iter_mut().find(|it| it["kind"] == "DockerCluster").context("no DockerCluster")?;
            balancer["spec"]["loadBalancer"]["customHAProxyConfigTemplateRef"] = json!({"name": "haproxy"});
            let metadata = json!({"namespace": NAMESPACE, "name": "haproxy"});
            objects.insert(0, json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"value": HAPROXY}}));
            management.apply(&objects).await?;

            let begun = || async {
                let containers = cluster.containers().await?;
                ensure!(containers.len() > 1);
                Ok(containers)
            };
            let first = within(PATIENCE, "the first node", begun).await?;
            management.steps.step("Deleting the leader's pod");
            management.kind.kubectl(&["delete", "pods", "--all", "--namespace=capd-system", "--grace-period=1"]).await?;
            let machines = cluster.settle(management, 4, &[]).await?;
            ensure!(first.is_subset(&cluster.containers().await?), "a container was made twice");
            let described = management.clusterctl(&["describe", "cluster", &cluster.name, "--namespace", NAMESPACE], &[]).await?;
            management.steps.step(&format!("clusterctl describe:\n{described}"));
            ensure!(described.contains("DockerCluster") && described.contains("3 Machines"));

            management.steps.step("Scaling the control plane in, and replacing every machine");
            let control_plane = cluster.part(CONTROL_PLANE, "KubeadmControlPlane", "control-plane");
            api.patch(control_plane.clone(), json!({"spec": {"replicas": 1}})).await?;
            cluster.settle(management, 2, &[]).await?;
            let workers = cluster.part(&management.core_api(), "MachineDeployment", "workers");
            api.patch(control_plane, json!({"spec": {"kubeadmConfigSpec": {"postKubeadmCommands": ["true"]}}})).await?;
            api.patch(workers, json!({"spec": {"template": {"spec": {"failureDomain": "other"}}}})).await?;
            let workers = having(&cluster.settle(management, 2, &machines).await?, "deployment-name");

            management.steps.step("Breaking a worker under a MachineHealthCheck");
            let unready = json!({"type": "Ready", "status": "Unknown", "timeoutSeconds": 5});
            let selector = json!({"matchExpressions": [{"key": "cluster.x-k8s.io/deployment-name", "operator": "Exists"}]});
            let spec = json!({"clusterName": cluster.name, "selector": selector, "checks": {"unhealthyNodeConditions": [unready]}});
            let check = json!({"apiVersion": management.core_api(), "kind": "MachineHealthCheck", "metadata": metadata, "spec": spec});
            management.apply(&[check]).await?;
            management.engine.exec(text(&workers[0], "/status/nodeRef/name"), &["systemctl", "stop", "kubelet"]).await?;
            cluster.settle(management, 2, &workers).await?;

            management.steps.step("Adding a machine pool");
            let mut pool = cluster.generate("machinepool", "1").await?;
            pool.retain(|it| it["kind"] == "KubeadmConfig" || text(it, "/kind").ends_with("MachinePool"));
            management.apply(&pool).await?;
            ensure!(having(&cluster.settle(management, 3, &[]).await?, "pool-name").len() == 1);
            cluster.remove_at_once(&[objects, pool].concat()).await
        })
        .await
    })
    .await
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by `make e2e`"]
async fn a_move_there_and_back_replaces_no_machine() -> Result<()> {
    scenario(CoreVersion::V1_14, async |home| {
        home.init(&[Provider::Docker]).await?;
        let home = &*home;
        Cluster::with(home, async |cluster| {
            let objects = cluster.generate("", "1").await?;
            home.apply(&objects).await?;
            cluster.settle(home, 2, &[]).await?;
            let before = (
                cluster.containers().await?,
                home.servers(&cluster.name, 2).await?,
            );
            with_cluster(CoreVersion::V1_14, async |away| {
                away.init(&[Provider::Docker]).await?;
                for (from, to) in [(home, &*away), (&*away, home)] {
                    home.steps.step("clusterctl move");
                    let target = format!("--to-kubeconfig={}", to.kind.kubeconfig().display());
                    from.clusterctl(&["move", "--namespace", NAMESPACE, &target], &[])
                        .await?;
                    ensure!(from.api.find(from.cluster(&cluster.name)).await?.is_none());
                    cluster.settle(to, 2, &[]).await?;
                    to.api
                        .wait_condition(to.cluster(&cluster.name), "Available", "True")
                        .await?;
                    let after = (
                        cluster.containers().await?,
                        to.servers(&cluster.name, 2).await?,
                    );
                    ensure!(after == before, "{before:?} became {after:?}");
                }
                Ok(())
            })
            .await?;
            cluster.remove_at_once(&objects).await
        })
        .await
    })
    .await
}
