//! The cluster that Cluster API built, as its users see it.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::api::core::v1::{Node, Pod};
use kube::api::{Api, ListParams, LogParams, PostParams};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::json;

use super::progress::PATIENCE;
use capstan_testbed::plane::{self, Ref, text};
use capstan_testbed::wait::{Poll, eventually};

/// Ends once a Service's name resolves, which takes the pod network, kube-proxy and CoreDNS.
const POD_SCRIPT: &str = "until nslookup kubernetes.default.svc.cluster.local >/dev/null 2>&1; \
                          do sleep 1; done; echo \"Hello from $(hostname)\"";

/// An administrator's connection to a workload cluster.
pub struct Workload {
    kubeconfig: String,
    client: kube::Client,
}

/// A pod that ran to its end.
pub struct PodRun {
    pub name: String,
    pub node: String,
    pub output: String,
}

impl Workload {
    /// Connects with the kubeconfig that Cluster API keeps for a cluster.
    pub async fn connect(plane: &plane::Api, namespace: &str, cluster: &str) -> Result<Self> {
        let secret = Ref::new("v1", "Secret", namespace, &format!("{cluster}-kubeconfig"));
        let secret = plane.wait(secret, "created", |_| true).await?;
        let kubeconfig = String::from_utf8(BASE64_STANDARD.decode(text(&secret, "/data/value"))?)?;
        let parsed = Kubeconfig::from_yaml(&kubeconfig)?;
        let mut config =
            kube::Config::from_custom_kubeconfig(parsed, &KubeConfigOptions::default()).await?;
        config.proxy_url = None;
        config.read_timeout = Some(std::time::Duration::from_secs(30));
        Ok(Self {
            kubeconfig,
            client: config.try_into()?,
        })
    }

    pub fn kubeconfig(&self) -> &str {
        &self.kubeconfig
    }

    /// Waits until the cluster has exactly `count` Nodes and all are Ready.
    pub async fn ready_nodes(&self, count: usize) -> Result<Vec<Node>> {
        let nodes = Api::<Node>::all(self.client.clone());
        patiently("Ready Nodes", || async {
            let nodes = nodes.list(&ListParams::default()).await?.items;
            let ready = nodes.iter().filter(|node| is_ready(node)).count();
            ensure!(
                nodes.len() == count && ready == count,
                "{ready} of {} Nodes are Ready",
                nodes.len()
            );
            Ok(nodes)
        })
        .await
    }

    /// Runs a pod wherever the scheduler puts it, and waits until it has used the cluster's DNS.
    pub async fn run_pod(&self, image: &str) -> Result<PodRun> {
        let pods = Api::<Pod>::namespaced(self.client.clone(), "default");
        let pod = serde_json::from_value(json!({
            "metadata": {"generateName": "hello-"},
            "spec": {
                "restartPolicy": "OnFailure",
                "containers": [{"name": "hello", "image": image, "command": ["sh", "-c", POD_SCRIPT]}],
            },
        }))?;
        // A new cluster refuses pods until it has made the default service account.
        let create = || async { Ok(pods.create(&PostParams::default(), &pod).await?) };
        let name = eventually("a pod to be admitted", create)
            .await?
            .metadata
            .name;
        let name = name.context("the pod has no name")?;
        let (node, output) = patiently("the pod to finish", || async {
            let pod = pods.get(&name).await?;
            let status = json!(pod.status);
            ensure!(status["phase"] == "Succeeded", "its status is {status}");
            let output = pods.logs(&name, &LogParams::default()).await?;
            Ok((
                pod.spec.and_then(|spec| spec.node_name).unwrap_or_default(),
                output,
            ))
        })
        .await?;
        Ok(PodRun { name, node, output })
    }
}

/// Like [`eventually`], for what may involve pulling images.
async fn patiently<T, F>(what: &str, mut attempt: impl FnMut() -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let mut poll = Poll::new(PATIENCE);
    loop {
        match eventually(what, &mut attempt).await {
            Err(_) if poll.again().await => {}
            result => return result,
        }
    }
}

fn is_ready(node: &Node) -> bool {
    let conditions = node
        .status
        .iter()
        .flat_map(|status| status.conditions.iter().flatten());
    conditions
        .filter(|condition| condition.type_ == "Ready")
        .any(|ready| ready.status == "True")
}
