//! One test's namespace, manager and view of the engine.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use bollard::models::{ContainerCreateBody, HostConfig};
use bollard::query_parameters::{CreateContainerOptions, TagImageOptions};
use capstan_testbed::engine::{Container, Engine};
use capstan_testbed::images::Image;
use capstan_testbed::plane::{
    Core, CoreVersion, MachineSpec, Manager, Pair, Plane, Provider, Ref, StandIn, condition, text,
};
use capstan_testbed::proxy::{Proxy, Request};
use capstan_testbed::tools;
use capstan_testbed::wait::eventually;
use futures::future::try_join_all;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

pub const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta2";
pub const NODE_IMAGE: &str = Image::TinyNode.name();
pub const HAPROXY_CONFIG: &str = "/usr/local/etc/haproxy/haproxy.cfg";

/// A user's template. `77s` stands for the settings that must survive, and port 9000 answers with
/// the number of servers that the running HAProxy would use.
pub const TEMPLATE: &str = "global
  maxconn 100
defaults
  mode tcp
  timeout connect 5s
  timeout client 77s
  timeout server 77s
frontend control-plane
  bind *:{{ .FrontendControlPlanePort }}
  default_backend kube-apiservers
frontend count
  mode http
  bind *:9000
  http-request return status 200 content-type text/plain lf-string \"%[nbsrv(kube-apiservers)]\"
backend kube-apiservers
  {{- range $server, $backend := .BackendServers }}
  server {{ $server }} {{ JoinHostPort $backend.Address $.BackendControlPlanePort }} weight {{ $backend.Weight }}
  {{- end }}
";

/// A plane with the provider installed.
pub struct Installed {
    pub provider: Provider,
    _webhooks: Manager,
}

impl Installed {
    /// With core's CRDs and none of its controllers.
    pub async fn shared() -> Result<&'static Self> {
        static SHARED: OnceCell<Installed> = OnceCell::const_new();
        let plane = Plane::builder().core(Core::Crds(CoreVersion::V1_14));
        SHARED
            .get_or_try_init(|| async { Self::on(plane.start().await?).await })
            .await
    }

    pub fn plane(&self) -> &Plane {
        self.provider.plane()
    }

    pub async fn on(plane: Plane) -> Result<Self> {
        let engine = Engine::for_tests().await?;
        Image::TinyNode.load(&engine).await?;
        Image::Haproxy.load(&engine).await?;
        let provider = plane.install(tools::manager("capd-manager")?).await?;
        let webhooks = provider
            .manager()
            .webhooks()
            .namespace("none")
            .arg("--feature-gates=ClusterTopology=true");
        Ok(Self {
            _webhooks: webhooks.start().await?,
            provider,
        })
    }
}

pub struct Bed {
    pub plane: Plane,
    pub core: StandIn,
    pub engine: Engine,
    /// Between the manager and the engine.
    pub proxy: Proxy,
    pub manager: Manager,
    /// Unique, so it also begins the name of every cluster and container.
    pub namespace: String,
}

impl Bed {
    pub async fn new(label: &str) -> Result<Self> {
        Self::with_args(label, &[]).await
    }

    pub async fn with_args(label: &str, args: &[&str]) -> Result<Self> {
        Self::on(Installed::shared().await?, label, args).await
    }

    pub async fn on(installed: &Installed, label: &str, args: &[&str]) -> Result<Self> {
        let plane = installed.provider.plane().clone();
        let engine = Engine::for_tests().await?;
        let proxy = Proxy::unix(
            engine
                .host()
                .strip_prefix("unix://")
                .context("these tests need an engine on a socket")?,
        )?;
        let namespace = plane.namespace(label).await?;
        let manager = installed
            .provider
            .manager()
            .namespace(&namespace)
            .env("DOCKER_HOST", proxy.url());
        let manager = manager.args(args.iter().copied()).start().await?;
        Ok(Self {
            core: plane.stand_in(&namespace),
            plane,
            engine,
            proxy,
            manager,
            namespace,
        })
    }

    /// A Cluster and its DockerCluster, not waited for.
    pub async fn begin_cluster(&self, name: &str, spec: Value) -> Result<Pair> {
        self.core.cluster(object("DockerCluster", name, spec)).await
    }

    pub async fn cluster(&self, spec: Value) -> Result<Pair> {
        let cluster = self.begin_cluster(&self.namespace, spec).await?;
        self.core.provision(&cluster).await?;
        Ok(cluster)
    }

    /// A provisioned cluster whose balancer follows the ConfigMap of the same name.
    pub async fn cluster_with_template(&self, name: &str) -> Result<Pair> {
        self.set_template(name, TEMPLATE).await?;
        let cluster = self.begin_cluster(name, custom_template(name)).await?;
        self.core.provision(&cluster).await?;
        Ok(cluster)
    }

    pub async fn set_template(&self, name: &str, template: &str) -> Result<Value> {
        let metadata = json!({"namespace": self.namespace, "name": name});
        self.plane.apply(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"value": template}})).await
    }

    /// A Machine and its DockerMachine, named as the container will be, not waited for.
    pub async fn begin_machine(
        &self,
        cluster: &Pair,
        suffix: &str,
        mut spec: Value,
        machine: &MachineSpec,
    ) -> Result<Pair> {
        if spec["customImage"].is_null() {
            spec["customImage"] = NODE_IMAGE.into();
        }
        self.core
            .machine(
                cluster,
                object(
                    "DockerMachine",
                    &format!("{}-{suffix}", name(cluster)),
                    spec,
                ),
                machine,
            )
            .await
    }

    pub async fn control_plane(&self, cluster: &Pair, suffix: &str) -> Result<Pair> {
        let machine = self
            .begin_machine(cluster, suffix, json!({}), &control_plane())
            .await?;
        self.ready(&machine).await?;
        Ok(machine)
    }

    pub async fn ready(&self, pair: &Pair) -> Result<Value> {
        self.plane
            .wait_condition(&pair.infrastructure, "Ready", "True")
            .await
    }

    /// Waits until `Ready` is false with these words in its message.
    pub async fn not_ready(&self, pair: &Pair, words: &str) -> Result<Value> {
        let says = |object: &Value| {
            let ready = condition(object, "Ready");
            ready["status"] == "False" && text(ready, "/message").contains(words)
        };
        self.plane
            .wait(&pair.infrastructure, &format!("not ready: {words}"), says)
            .await
    }

    /// Waits for an Event with these words, and returns its message.
    pub async fn event(&self, pair: &Pair, words: &str) -> Result<String> {
        let find = || async {
            let events = self.plane.events(&self.namespace, name(pair)).await?;
            let messages: Vec<_> = events
                .iter()
                .map(|event| text(event, "/message").to_owned())
                .collect();
            messages
                .iter()
                .find(|message| message.contains(words))
                .cloned()
                .with_context(|| format!("{messages:?}"))
        };
        eventually(&format!("an Event that says {words}"), find).await
    }

    /// Lets the plane's own API server stand in for the workload cluster's.
    pub async fn kubeconfig(&self, cluster: &str) -> Result<Value> {
        let kubeconfig = std::fs::read_to_string(self.plane.kubeconfig())?;
        self.core
            .secret(
                cluster,
                &format!("{cluster}-kubeconfig"),
                &[("value", &kubeconfig)],
            )
            .await
    }

    pub fn named(&self, api_version: &str, kind: &str, name: &str) -> Ref {
        Ref::new(api_version, kind, &self.namespace, name)
    }

    pub async fn container(&self, name: &str) -> Result<Option<Container>> {
        Ok(self
            .engine
            .containers(&[])
            .await?
            .into_iter()
            .find(|container| container.name == name))
    }

    /// A field of `docker inspect`, by JSON pointer.
    pub async fn inspect(&self, container: &str, pointer: &str) -> Result<Value> {
        let whole = serde_json::to_value(
            self.engine
                .docker()
                .inspect_container(container, None)
                .await?,
        )?;
        Ok(whole.pointer(pointer).cloned().unwrap_or_default())
    }

    pub async fn address(&self, container: &str) -> Result<String> {
        Ok(text(
            &self
                .inspect(container, "/NetworkSettings/Networks/kind")
                .await?,
            "/IPAddress",
        )
        .to_owned())
    }

    pub async fn balancer_config(&self, cluster: &Pair) -> Result<String> {
        self.engine
            .read_file(&balancer(cluster), HAPROXY_CONFIG)
            .await
    }

    /// Waits until the running HAProxy, on [`TEMPLATE`], sends to this many servers.
    pub async fn serving(&self, cluster: &Pair, servers: usize) -> Result<()> {
        let ask = || async {
            let answer = self
                .engine
                .exec(
                    &balancer(cluster),
                    &["/bin/busybox", "wget", "-qO-", "http://127.0.0.1:9000/"],
                )
                .await?;
            ensure!(answer == servers.to_string(), "it has {answer}");
            Ok(())
        };
        eventually(&format!("HAProxy to have {servers} servers"), ask).await
    }

    /// Starts a container that the manager did not make, and returns its id.
    pub async fn run(&self, name: &str, image: &str, labels: &[(&str, &str)]) -> Result<String> {
        let labels: HashMap<_, _> = labels
            .iter()
            .map(|(key, value)| (key.to_string(), value.to_string()))
            .collect();
        let host = HostConfig {
            network_mode: Some("kind".into()),
            tmpfs: Some([("/run".into(), String::new())].into()),
            ..Default::default()
        };
        let body = ContainerCreateBody {
            image: Some(image.into()),
            labels: Some(labels),
            tty: Some(true),
            volumes: Some(vec!["/var".into()]),
            host_config: Some(host),
            ..Default::default()
        };
        let options = CreateContainerOptions {
            name: Some(name.into()),
            ..Default::default()
        };
        let id = self
            .engine
            .docker()
            .create_container(Some(options), body)
            .await?
            .id;
        self.engine.docker().start_container(&id, None).await?;
        Ok(id)
    }

    /// A name for an image that the engine lacks until [`Self::tag`] is called. A pull of it ends
    /// at a closed port on the engine's own loopback.
    pub fn image(&self, repository: &str) -> String {
        format!("127.0.0.1:1/{repository}:{}", self.namespace)
    }

    pub async fn tag(&self, image: &str, repository: &str) -> Result<()> {
        let options = TagImageOptions {
            repo: Some(format!("127.0.0.1:1/{repository}")),
            tag: Some(self.namespace.clone()),
        };
        Ok(self.engine.docker().tag_image(image, Some(options)).await?)
    }

    /// How many requests that could change something the engine has been sent.
    pub fn engine_changes(&self) -> usize {
        self.proxy.count(is_change)
    }

    /// Checks that two passes over each of these bring no API write and no container change.
    pub async fn rests(&self, containers: &[&str]) -> Result<()> {
        let passes = || {
            try_join_all(
                containers
                    .iter()
                    .map(|container| self.two_passes(container)),
            )
        };
        // The last writes may still be on their way to the audit log.
        passes().await?;
        let (writes, changes) = (self.manager.writes()?.len(), self.engine_changes());
        passes().await?;
        let later = self.manager.writes()?.split_off(writes);
        ensure!(later.is_empty(), "writes at rest: {later:#?}");
        ensure!(
            self.engine_changes() == changes,
            "containers changed at rest"
        );
        Ok(())
    }

    /// Waits for two more passes over an object, which needs a short `--sync-period`.
    pub async fn two_passes(&self, container: &str) -> Result<()> {
        let looks = || {
            self.proxy.count(|request| {
                request
                    .path
                    .ends_with(&format!("/containers/{container}/json"))
            })
        };
        let before = looks();
        capstan_testbed::wait::until("two more passes", || looks() >= before + 3).await
    }
}

impl Drop for Bed {
    fn drop(&mut self) {
        self.manager.kill();
        let (engine, namespace) = (self.engine.clone(), self.namespace.clone());
        let sweep = async move {
            for container in engine.containers(&[]).await? {
                if container.name.starts_with(&namespace) {
                    engine.remove(&container.id).await?;
                }
            }
            for repository in ["node", "haproxy"] {
                let options = None::<bollard::query_parameters::RemoveImageOptions>;
                engine
                    .docker()
                    .remove_image(
                        &format!("127.0.0.1:1/{repository}:{namespace}"),
                        options,
                        None,
                    )
                    .await
                    .ok();
            }
            anyhow::Ok(())
        };
        // The test's own runtime cannot be blocked on from within.
        let swept = std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?
                .block_on(sweep)
        });
        if let Ok(Err(error)) = swept.join() {
            eprintln!("containers of {} may be left: {error:#}", self.namespace);
        }
    }
}

pub fn is_change(request: &Request) -> bool {
    request.method != http::Method::GET && request.method != http::Method::HEAD
}

pub fn object(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": INFRASTRUCTURE, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

pub fn custom_template(config_map: &str) -> Value {
    json!({"loadBalancer": {"customHAProxyConfigTemplateRef": {"name": config_map}}})
}

pub fn name(pair: &Pair) -> &str {
    text(&pair.infrastructure, "/metadata/name")
}

pub fn balancer(cluster: &Pair) -> String {
    format!("{}-lb", name(cluster))
}

pub fn control_plane() -> MachineSpec {
    MachineSpec {
        control_plane: true,
        ..Default::default()
    }
}

pub fn booting(data: &str) -> MachineSpec {
    MachineSpec {
        bootstrap: Some(data.into()),
        ..Default::default()
    }
}
