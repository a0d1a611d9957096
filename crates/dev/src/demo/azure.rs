//! The Azure demo: a cluster is made across a crash, its scale set is rolled, and all is deleted.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::progress::PATIENCE;
use super::{Folder, NAMESPACE, Steps, install_plane};
use capstan_fake_azure::{Application, Azure, Effect, Proof, Subscription, When};
use capstan_testbed::plane::{Core, CoreVersion, Manager, Plane, Ref, text};
use capstan_testbed::tools::{self, say};
use capstan_testbed::upstream::render;
use capstan_testbed::wait::{eventually, until};

const FOLDER: &str = "azure";
const MANAGER: &str = "capz-manager";
const MANIFESTS: &str = include_str!("../../../../hack/demo/azure.yaml");
const CORE: &str = "cluster.x-k8s.io/v1beta2";
const INSTANCES: &str = "Microsoft.Compute/virtualMachineScaleSets/virtualMachines";
const LARGER: &str = "Standard_D4s_v3";
const TENANT: &str = "11111111-1111-1111-1111-111111111111";
const CLIENT: &str = "22222222-2222-2222-2222-222222222222";
const SECRET: &str = "made-up";

/// The stand-in's Azure lives in this process, so the demo stops its servers when it ends.
pub(super) async fn up() -> Result<()> {
    let (folder, steps) = (Folder::of(FOLDER)?, Steps::begin());
    let _lock = folder.lock()?;
    tools::manager(MANAGER)?;
    say(
        "Cluster API and capz-manager are real here. Azure and Azure Service Operator are a\n\
         STAND-IN: no subscription is used, and the Nodes are objects with no machine behind them.",
    );
    folder.remove()?;
    steps.step("Checking for Kubernetes and Cluster API in the cache");
    install_plane(CoreVersion::V1_14, &["core"])?;

    let run = async {
        let demo = Demo::start(&folder, steps).await?;
        demo.create().await?;
        demo.roll().await?;
        demo.delete().await
    };
    folder.run_once(FOLDER, Box::pin(run)).await
}

pub(super) fn down() -> Result<()> {
    Folder::of(FOLDER)?.remove_logs()
}

struct Demo {
    plane: Plane,
    _azure: Azure,
    subscription: Subscription,
    manager: Manager,
    _webhooks: Manager,
    steps: Steps,
}

impl Demo {
    async fn start(folder: &Folder, steps: Steps) -> Result<Self> {
        steps.step("Starting etcd, kube-apiserver and Cluster API");
        let plane = Plane::builder().core(Core::Managers(CoreVersion::V1_14));
        let plane = plane.detached(folder.plane()).start().await?;
        let azure = Azure::start(&plane).await?;
        plane.apply_crds(&azure.crds()).await?;
        azure.operate(&plane).await?;
        let application = Application {
            tenant: TENANT.into(),
            proof: Proof::Secret(SECRET.into()),
            lifetime: Duration::from_secs(3600),
        };
        azure.entra().register(CLIENT, application);
        let subscription = azure.open_subscription();
        subscription.grant(CLIENT);
        subscription.set_node_version("v1.33.2");

        steps.step(&format!("Starting {MANAGER}"));
        let provider = plane.install(tools::manager(MANAGER)?).await?;
        let mut manager = provider.manager().arg("--reconciler-requeue=1s");
        for (name, value) in azure.environment() {
            manager = manager.env(name, value);
        }
        let webhooks = provider.serve_webhooks().await?;
        plane.start_controller_manager()?;
        Ok(Self {
            manager: manager.start().await?,
            _webhooks: webhooks,
            plane,
            _azure: azure,
            subscription,
            steps,
        })
    }

    async fn create(&self) -> Result<()> {
        self.steps.step("Applying hack/demo/azure.yaml");
        let first = When::put("/virtualMachines/demo-control-plane$");
        let held = self.subscription.inject(first, Effect::Hold);
        let variables = [
            ("NAMESPACE", NAMESPACE),
            ("SUBSCRIPTION_ID", self.subscription.id()),
            ("TENANT_ID", TENANT),
            ("CLIENT_ID", CLIENT),
            ("CLIENT_SECRET", SECRET),
        ];
        self.plane.pose_as_workload(NAMESPACE, "demo").await?;
        for mut object in render(MANIFESTS, &variables)? {
            object["metadata"]["namespace"] = NAMESPACE.into();
            self.plane.create(&object).await?;
        }
        until("the first VM", || held.hits() > 0).await?;
        self.steps.step(&format!(
            "The network is there, and Azure is creating the first VM. Killing {MANAGER}"
        ));
        self.manager.restart().await?;
        held.lift();
        self.running(4, |_| true).await?;
        ensure!(
            held.hits() == 1,
            "the VM was asked for {} times",
            held.hits()
        );
        self.steps
            .step("Four Machines have their Nodes, and that VM was asked for once. Azure holds:");
        let mut counts = BTreeMap::<String, usize>::new();
        for id in self.subscription.inventory() {
            let resource = self.subscription.get(&id).unwrap_or_default();
            *counts.entry(text(&resource, "/type").into()).or_default() += 1;
        }
        for (kind, count) in counts {
            say(&format!("    {count} {kind}"));
        }
        Ok(())
    }

    async fn roll(&self) -> Result<()> {
        let names = || {
            let instances = self.subscription.all(INSTANCES);
            let names: Vec<_> = instances.iter().map(|it| text(it, "/name")).collect();
            names.join(" and ")
        };
        self.steps.step(&format!(
            "Changing the size of the pool, which has {}",
            names()
        ));
        let api_version = "infrastructure.cluster.x-k8s.io/v1beta1";
        let pool = Ref::new(api_version, "AzureMachinePool", NAMESPACE, "demo-pool");
        let patch = json!({"spec": {"template": {"vmSize": LARGER}}});
        self.plane.patch(pool, patch).await?;
        self.running(4, |it| it["sku"]["name"] == LARGER).await?;
        self.steps
            .step(&format!("It has {}, of the size {LARGER}", names()));
        Ok(())
    }

    /// Waits until there are so many Machines, all running, and each instance `is_current`.
    async fn running(&self, count: usize, is_current: impl Fn(&Value) -> bool) -> Result<()> {
        eventually("the Machines", || async {
            let machines = self.plane.list(CORE, "Machine", NAMESPACE).await?;
            let phases: Vec<_> = machines
                .iter()
                .map(|it| text(it, "/status/phase"))
                .collect();
            let instances = self.subscription.all(INSTANCES);
            ensure!(
                phases == vec!["Running"; count] && instances.iter().all(&is_current),
                "their phases are {phases:?}"
            );
            Ok(())
        })
        .await
    }

    async fn delete(&self) -> Result<()> {
        self.steps.step("Deleting the Cluster");
        let cluster = Ref::new(CORE, "Cluster", NAMESPACE, "demo");
        self.plane.delete(cluster.clone()).await?;
        self.plane.within(PATIENCE).wait_gone(cluster).await?;
        let left = self.subscription.inventory();
        ensure!(left.is_empty(), "Azure still holds {left:?}");
        self.steps.step("Azure holds nothing");
        Ok(())
    }
}
