//! A load balancer with a custom template, and one control plane machine on the tiny node image.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bollard::models::ContainerCreateBody;
use bollard::query_parameters::CreateContainerOptions;
use capstan_testbed::conformance::{
    self, Effect, Fixtures, Manifests, Mutation, Phase, Resource, Tenant,
};
use capstan_testbed::engine::{CLUSTER_LABEL, Container, Engine, ROLE_LABEL};
use capstan_testbed::images::Image;
use capstan_testbed::plane::{MachineSpec, ManagerBuilder, Plane, Ref, text};
use capstan_testbed::proxy::{Action, Proxy, Reply, Request, Rule};
use parking_lot::Mutex;
use serde_json::{Value, json};

const API_VERSION: &str = "infrastructure.cluster.x-k8s.io/v1beta2";
const DECOY_LABEL: &str = "example.com/decoy";
const BOOTSTRAP: &str = "#cloud-config\nruncmd:\n- echo ran >>/var/runs\n";

/// The running HAProxy tells which revision it has loaded, and with which servers.
const TEMPLATE: &str = r#"global
  maxconn 100
  nbthread 1
defaults
  mode http
  timeout connect 5s
  timeout client 5s
  timeout server 5s
frontend report
  bind *:{{ .FrontendControlPlanePort }}
  http-request return status 200 content-type text/plain string "REVISION{{ range $name, $_ := .BackendServers }} {{ $name }}{{ end }}"
"#;

#[tokio::test]
async fn docker_conforms() -> Result<()> {
    let client = reqwest::Client::builder()
        .no_proxy()
        .pool_max_idle_per_host(0);
    let engine = Engine::for_tests().await?;
    Image::TinyNode.load(&engine).await?;
    Image::Haproxy.load(&engine).await?;
    conformance::run(Docker {
        engine,
        http: client.timeout(Duration::from_secs(10)).build()?,
        volumes: Mutex::default(),
    })
    .await
}

struct Docker {
    engine: Engine,
    http: reqwest::Client,
    /// Anonymous volumes have no labels, so each tenant's are remembered once seen.
    volumes: Mutex<HashMap<String, BTreeSet<String>>>,
}

fn template(tenant: &Tenant, phase: Phase) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"namespace": tenant.name, "name": "template"},
        "data": {"value": TEMPLATE.replace("REVISION", &format!("{phase:?}"))},
    })
}

fn machine_name(tenant: &Tenant) -> String {
    format!("{}-node", tenant.name)
}

fn resource(container: &Container) -> Resource {
    Resource {
        name: container.name.clone(),
        id: container.id.clone(),
        state: container.state.clone(),
    }
}

/// What each id stands for, so that calls are named alike in every run.
static NAMES: LazyLock<Mutex<HashMap<String, String>>> = LazyLock::new(Mutex::default);

fn learn_name(request: &Request, reply: &mut Reply) {
    let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
    let mut names = NAMES.lock();
    for object in body
        .as_array()
        .map_or(std::slice::from_ref(&body), Vec::as_slice)
    {
        let name = object["Name"].as_str().or(object["Names"][0].as_str());
        let command = request.json();
        let name = name.unwrap_or(text(&command, "/Cmd/0"));
        let name = name.rsplit('/').next().unwrap_or_default();
        names.insert(text(object, "/Id").into(), name.into());
    }
}

/// Tells apart the steps by which a balancer's configuration is replaced.
fn upload_step(archive: &str) -> String {
    let steps = [
        ("candidate.cfg", "candidate"),
        ("\"replaced\":{", "replacement"),
        ("haproxy.cfg", "first configuration"),
        ("capstan.json", "receipt"),
    ];
    let step = steps.iter().find(|(mark, _)| archive.contains(mark));
    match step {
        Some((_, step)) if archive.contains("-node") => format!("{step} with the node"),
        Some((_, step)) => (*step).into(),
        None => "files".into(),
    }
}

impl Docker {
    async fn containers(&self, tenant: &Tenant, decoys: bool) -> Result<Vec<Container>> {
        let mut containers = self.engine.cluster_containers(&tenant.name).await?;
        containers.retain(|container| container.labels.contains_key(DECOY_LABEL) == decoys);
        Ok(containers)
    }
}

impl Fixtures for Docker {
    const MANAGER: &'static str = "capd-manager";

    fn proxy(&self, _: &Plane) -> Result<Proxy> {
        let socket = self.engine.host().strip_prefix("unix://");
        let proxy = Proxy::unix(socket.context("the suite needs an engine on a Unix socket")?)?;
        let gives_an_id = |request: &Request| {
            request.path.ends_with("/exec")
                || (request.names("containers") && request.path.ends_with("/json"))
        };
        proxy.add(Rule::when(gives_an_id), Action::rewrite(learn_name));
        Ok(proxy)
    }

    fn configure(&self, tenant: &Tenant, manager: ManagerBuilder) -> ManagerBuilder {
        manager.env("DOCKER_HOST", tenant.cloud.url())
    }

    async fn manifests(&self, tenant: &Tenant) -> Result<Manifests> {
        let (repository, tag) = Image::Haproxy
            .name()
            .split_once("/haproxy:")
            .context("the image's name")?;
        let cluster = json!({
            "apiVersion": API_VERSION,
            "kind": "DockerCluster",
            "metadata": {"name": tenant.name},
            "spec": {"loadBalancer": {
                "imageRepository": repository,
                "imageTag": tag,
                "customHAProxyConfigTemplateRef": {"name": "template"},
            }},
        });
        let machine = json!({
            "apiVersion": API_VERSION,
            "kind": "DockerMachine",
            "metadata": {"name": machine_name(tenant)},
            "spec": {"customImage": Image::TinyNode.name()},
        });
        let spec = MachineSpec {
            control_plane: true,
            bootstrap: Some(BOOTSTRAP.into()),
            ..MachineSpec::default()
        };
        Ok(Manifests {
            referenced: vec![template(tenant, Phase::Create)],
            cluster,
            machines: vec![(machine, spec)],
            ..Manifests::default()
        })
    }

    async fn change(&self, tenant: &Tenant) -> Result<()> {
        tenant
            .plane
            .apply(&template(tenant, Phase::Change))
            .await
            .map(drop)
    }

    async fn verify(&self, tenant: &Tenant, after: Phase) -> Result<()> {
        let cluster = Ref::new(API_VERSION, "DockerCluster", &tenant.name, &tenant.name);
        let endpoint = &tenant.plane.get(cluster).await?["spec"]["controlPlaneEndpoint"];
        let host: std::net::IpAddr = text(endpoint, "/host")
            .parse()
            .context("the endpoint's host")?;
        let url = format!("http://{host}:{}", endpoint["port"]);
        let (machine, loaded) = (
            machine_name(tenant),
            self.http.get(url).send().await?.text().await?,
        );
        ensure!(
            loaded == format!("{after:?} {machine}"),
            "HAProxy runs with {loaded:?}"
        );
        let runs = self.engine.read_file(&machine, "/var/runs").await?;
        ensure!(
            runs == "ran\n",
            "bootstrap did not run exactly once: {runs:?}"
        );
        Ok(())
    }

    fn mutation(request: &Request) -> Option<Mutation> {
        if !request.is_write() {
            return None;
        }
        let is_version = |part: &str| part.starts_with("v1.");
        let parts = request
            .path
            .split('/')
            .filter(|part| !part.is_empty() && !is_version(part));
        let names = NAMES.lock();
        let parts: Vec<_> = parts
            .map(|part| match names.get(part) {
                Some(name) => name,
                None if part.len() == 64 => "{id}",
                None => part,
            })
            .collect();
        let mut call = format!("{} {}", request.method, parts.join("/"));
        let effect = match parts[..] {
            // The network is shared, and only the first cluster of an engine makes it.
            ["networks", "create"] => return None,
            // Nothing runs until it is started.
            ["containers", _, "exec"] => return None,
            ["containers", _, "archive"] => {
                call = format!("{call} ({})", upload_step(&request.text()));
                Effect::Change
            }
            ["containers", "create"] => {
                let name = request.param("name").unwrap_or_default();
                call = format!("{call} {name}");
                let (kind, name) = match name.strip_suffix("-lb") {
                    Some(cluster) => ("DockerCluster", cluster.into()),
                    None => ("DockerMachine", name),
                };
                Effect::Create { kind, name }
            }
            _ if request.method == "DELETE" => Effect::Destroy,
            _ => Effect::Change,
        };
        Some(Mutation { call, effect })
    }

    fn rejection(_: &Request) -> Reply {
        Reply::failure(400)
    }

    async fn inventory(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        let containers = self.containers(tenant, false).await?;
        let attached: BTreeSet<_> = containers
            .iter()
            .flat_map(|it| it.volumes.clone())
            .collect();
        let seen = {
            let mut volumes = self.volumes.lock();
            let seen = volumes.entry(tenant.name.clone()).or_default();
            seen.extend(attached.clone());
            seen.clone()
        };
        let mut resources: Vec<_> = containers.iter().map(resource).collect();
        for id in seen {
            if attached.contains(&id) || self.engine.volumes(&[]).await?.contains(&id) {
                let (name, state) = ("volume".into(), String::new());
                resources.push(Resource { name, id, state });
            }
        }
        Ok(resources)
    }

    /// A node as the Go provider or kind would label it, which no object claims.
    async fn plant_decoys(&self, tenant: &Tenant) -> Result<()> {
        let labels = [
            (CLUSTER_LABEL, tenant.name.as_str()),
            (ROLE_LABEL, "control-plane"),
            (DECOY_LABEL, ""),
        ];
        let options = CreateContainerOptions {
            name: Some(format!("{}-2", machine_name(tenant))),
            ..Default::default()
        };
        let body = ContainerCreateBody {
            image: Some(Image::TinyNode.name().into()),
            labels: Some(labels.map(|(key, value)| (key.into(), value.into())).into()),
            ..Default::default()
        };
        self.engine
            .docker()
            .create_container(Some(options), body)
            .await?;
        Ok(())
    }

    async fn decoys(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        Ok(self
            .containers(tenant, true)
            .await?
            .iter()
            .map(resource)
            .collect())
    }

    async fn clean(&self, tenant: &Tenant) -> Result<()> {
        self.engine.remove_cluster(&tenant.name).await
    }
}
