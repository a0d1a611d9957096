//! The AKS demo: ASO's CRDs arrive late, and an existing cluster is adopted.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::progress::PATIENCE;
use super::{Folder, NAMESPACE, Steps, install_plane};
use capstan_fake_azure::Azure;
use capstan_testbed::plane::{Core, CoreVersion, Manager, Plane, Ref, condition, items, text};
use capstan_testbed::tools::{self, say};

const FOLDER: &str = "aks";
const MANAGER: &str = "capz-manager";
const FRESH: &str = include_str!("../../../../hack/demo/aks.yaml");
const EXISTING: &str = include_str!("../../../../hack/demo/aks-existing.yaml");
const ADOPT: &str = "sigs.k8s.io/cluster-api-provider-azure-adopt";

/// The stand-in's Azure lives in this process, so the demo stops its servers when it ends.
pub(super) async fn up() -> Result<()> {
    let (folder, steps) = (Folder::of(FOLDER)?, Steps::begin());
    let _lock = folder.lock()?;
    tools::manager(MANAGER)?;
    say(
        "Cluster API and capz-manager are real here. Azure and Azure Service Operator (ASO) are a\n\
         STAND-IN: no subscription is used, and the Nodes are objects with no machine behind them.",
    );
    folder.remove()?;
    steps.step("Checking for Kubernetes and Cluster API in the cache");
    install_plane(CoreVersion::V1_14, &["core"])?;

    folder.run_once(FOLDER, Box::pin(run(&folder, steps))).await
}

pub(super) fn down() -> Result<()> {
    Folder::of(FOLDER)?.remove_logs()
}

async fn run(folder: &Folder, steps: Steps) -> Result<()> {
    steps.step("Starting etcd, kube-apiserver and Cluster API");
    let plane = Plane::builder().core(Core::Managers(CoreVersion::V1_14));
    let plane = plane.detached(folder.plane()).start().await?;
    let azure = Azure::start(&plane).await?;

    steps.step(&format!("Starting {MANAGER}, with none of ASO's CRDs"));
    let provider = plane.install(tools::manager(MANAGER)?).await?;
    let mut manager = provider.manager().webhooks();
    for (name, value) in azure.environment() {
        manager = manager.env(name, value);
    }
    let demo = Demo {
        manager: manager.start().await?,
        plane,
        azure,
        steps,
    };
    demo.late_crds().await?;
    demo.adopt().await?;
    demo.delete().await
}

struct Demo {
    plane: Plane,
    azure: Azure,
    manager: Manager,
    steps: Steps,
}

fn core(kind: &str, name: &str) -> Ref {
    Ref::new("cluster.x-k8s.io/v1beta2", kind, NAMESPACE, name)
}

fn control_plane(name: &str) -> Ref {
    let api_version = "infrastructure.cluster.x-k8s.io/v1beta1";
    Ref::new(api_version, "AzureASOManagedControlPlane", NAMESPACE, name)
}

impl Demo {
    async fn wait(&self, target: Ref, what: &str, holds: impl Fn(&Value) -> bool) -> Result<Value> {
        self.plane.within(PATIENCE).wait(target, what, holds).await
    }

    async fn late_crds(&self) -> Result<()> {
        self.steps
            .step("It is ready. Asking for the cluster `fresh`, whose control plane says:");
        self.plane.apply_yaml(NAMESPACE, FRESH).await?;
        let is_told = |it: &Value| condition(it, "Ready")["reason"] == "KindNotInstalled";
        let waiting = self
            .wait(control_plane("fresh"), "its reason", is_told)
            .await?;
        say(&format!(
            "    {}",
            text(condition(&waiting, "Ready"), "/message")
        ));

        self.steps.step("Installing ASO's CRDs");
        self.plane.apply_crds(&self.azure.crds()).await?;
        self.azure.operate(&self.plane).await?;
        self.plane.start_controller_manager()?;
        self.serving("fresh", 1).await?;
        ensure!(self.manager.is_running(), "{MANAGER} exited");
        let log = self.manager.log();
        let errors = log.lines().filter(|line| line.starts_with('E')).count();
        self.steps.step(&format!(
            "{MANAGER} was never restarted, and has logged {errors} errors"
        ));
        Ok(())
    }

    async fn adopt(&self) -> Result<()> {
        self.steps
            .step("Making the cluster `existing` with ASO alone");
        let objects = self.plane.apply_yaml(NAMESPACE, EXISTING).await?;
        for object in &objects {
            self.wait(object.into(), "ready", |it| {
                condition(it, "Ready")["status"] == "True"
            })
            .await?;
        }
        self.steps
            .step(&format!("Annotating it and its pool with {ADOPT}=true"));
        let (before, asked) = (self.azure.arm().operations(NAMESPACE).len(), Instant::now());
        for object in objects.iter().filter(|it| it["kind"] != "ResourceGroup") {
            self.plane.annotate(object, ADOPT, Some("true")).await?;
        }
        self.wait(core("Cluster", "existing"), "made", |_| true)
            .await?;
        self.steps
            .step(&format!("It has a Cluster after {:.1?}", asked.elapsed()));
        self.serving("existing", 2).await?;
        let changes = self.azure.arm().operations(NAMESPACE).len() - before;
        ensure!(changes == 0, "adoption made {changes} changes in Azure");

        self.steps
            .step("Adoption changed nothing in Azure. Scaling its MachinePool to 3");
        let pool = core("MachinePool", "existing-system");
        self.plane
            .patch(pool, json!({"spec": {"replicas": 3}}))
            .await?;
        self.serving("existing", 3).await
    }

    async fn serving(&self, name: &str, nodes: usize) -> Result<()> {
        let has_nodes = |it: &Value| items(it, "/status/nodeRefs").len() == nodes;
        self.wait(
            core("MachinePool", &format!("{name}-system")),
            "its Nodes",
            has_nodes,
        )
        .await?;
        let plane = self.plane.get(control_plane(name)).await?;
        self.steps.step(&format!(
            "`{name}` runs {} at {}. Nodes that Cluster API has found: {nodes}",
            text(&plane, "/status/version"),
            text(&plane, "/status/controlPlaneEndpoint/host"),
        ));
        Ok(())
    }

    async fn delete(&self) -> Result<()> {
        let held = self.azure.arm().resources(NAMESPACE).len();
        self.steps.step(&format!(
            "Azure holds {held} resources. Deleting both Clusters"
        ));
        let clusters = ["fresh", "existing"].map(|name| core("Cluster", name));
        for cluster in &clusters {
            self.plane.delete(cluster.clone()).await?;
        }
        for cluster in clusters {
            self.plane.within(PATIENCE).wait_gone(cluster).await?;
        }
        let left = self.azure.arm().resources(NAMESPACE);
        ensure!(left.is_empty(), "Azure still holds {left:?}");
        self.steps.step("Azure holds nothing");
        Ok(())
    }
}
