//! One test's namespace, manager and subscription.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use capstan_fake_azure::{Azure, Operation};
use capstan_testbed::plane::{
    Core, CoreVersion, Manager, ManagerBuilder, Pair, Plane, PoolSpec, Provider, Ref, condition,
    text,
};
use capstan_testbed::tools;
use capstan_testbed::wait::eventually;
use capstan_tests_aks::*;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

/// The name of each test's cluster, resource group and control plane.
pub const NAME: &str = "c";
pub const SYSTEM_POOL: &str = "c-system";

/// A plane with the provider and ASO installed.
pub struct Site {
    pub provider: Provider,
    pub azure: Azure,
    _webhooks: Manager,
}

impl Site {
    /// With core's CRDs and none of its controllers.
    pub async fn shared() -> Result<&'static Self> {
        static SHARED: OnceCell<Site> = OnceCell::const_new();
        let plane = Plane::builder().core(Core::Crds(CoreVersion::V1_14));
        SHARED
            .get_or_try_init(|| async { Self::on(plane.start().await?).await })
            .await
    }

    pub async fn on(plane: Plane) -> Result<Self> {
        let azure = Azure::start(&plane).await?;
        plane.apply_crds(&azure.crds()).await?;
        azure.operate(&plane).await?;
        let provider = plane.install(tools::manager(MANAGER)?).await?;
        let webhooks = provider.serve_webhooks().await?;
        plane.start_controller_manager()?;
        Ok(Self {
            provider,
            azure,
            _webhooks: webhooks,
        })
    }
}

/// A manager that can get tokens only from the stand-in.
pub fn manager(provider: &Provider, azure: &Azure) -> ManagerBuilder {
    let environment = azure.environment().into_iter();
    environment.fold(provider.manager(), |it, (name, value)| it.env(name, value))
}

pub struct Bed {
    pub plane: Plane,
    pub azure: Azure,
    pub manager: Manager,
    pub namespace: String,
}

impl Bed {
    pub async fn new(label: &str) -> Result<Self> {
        Self::on(Site::shared().await?, label, |manager| manager).await
    }

    pub async fn on(
        site: &Site,
        label: &str,
        edit: impl FnOnce(ManagerBuilder) -> ManagerBuilder,
    ) -> Result<Self> {
        let plane = site.provider.plane().clone();
        let namespace = plane.namespace(label).await?;
        let manager = edit(manager(&site.provider, &site.azure).namespace(&namespace));
        Ok(Self {
            manager: manager.start().await?,
            azure: site.azure.clone(),
            plane,
            namespace,
        })
    }

    pub fn named(&self, kind: &str, name: &str) -> Ref {
        named(kind, &self.namespace, name)
    }

    pub async fn get(&self, kind: &str, name: &str) -> Result<Value> {
        self.plane.get(self.named(kind, name)).await
    }

    pub async fn exists(&self, kind: &str, name: &str) -> Result<bool> {
        Ok(self.plane.find(self.named(kind, name)).await?.is_some())
    }

    pub async fn create(&self, object: Value) -> Result<Value> {
        let placed = with(object, json!({"metadata": {"namespace": self.namespace}}));
        self.plane.create(&placed).await
    }

    pub async fn patch(&self, kind: &str, name: &str, patch: Value) -> Result<Value> {
        self.plane.patch(self.named(kind, name), patch).await
    }

    pub async fn relist(&self, kind: &str, name: &str, resources: &[Value]) -> Result<Value> {
        self.patch(kind, name, json!({"spec": {"resources": resources}}))
            .await
    }

    pub async fn wait(
        &self,
        kind: &str,
        name: &str,
        what: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        self.plane.wait(self.named(kind, name), what, holds).await
    }

    pub async fn ready(&self, kind: &str, name: &str) -> Result<Value> {
        self.plane
            .wait_condition(self.named(kind, name), "Ready", "True")
            .await
    }

    /// Waits until the object is not ready for this reason, and returns the message.
    pub async fn held(&self, kind: &str, name: &str, reason: &str) -> Result<String> {
        let holds = |it: &Value| condition(it, "Ready")["reason"] == reason;
        let object = self.wait(kind, name, reason, holds).await?;
        Ok(text(condition(&object, "Ready"), "/message").into())
    }

    /// Waits for an Event with this reason about the objects of that name.
    pub async fn event(&self, name: &str, reason: &str) -> Result<String> {
        eventually(reason, || async {
            let events = self.plane.events(&self.namespace, name).await?;
            let event = events.iter().find(|it| it["reason"] == reason);
            Ok(event
                .with_context(|| self.manager.log_tail(10))?
                .to_string())
        })
        .await
    }

    /// A Cluster with these resources beside its own, and no pool yet.
    pub async fn begin(&self, infrastructure: &[Value], managed: Value) -> Result<Pair> {
        let (cluster, plane) = (
            listing(CLUSTER, infrastructure),
            listing(CONTROL_PLANE, &[managed]),
        );
        let core = self.plane.stand_in(&self.namespace);
        Ok(core.managed_cluster(cluster, plane).await?.0)
    }

    pub async fn add_pool(&self, cluster: &Pair, agent_pool: Value, replicas: u32) -> Result<Pair> {
        let size = PoolSpec {
            replicas,
            version: VERSION.into(),
        };
        let core = self.plane.stand_in(&self.namespace);
        core.pool(cluster, listing(POOL, &[agent_pool]), &size)
            .await
    }

    /// Starts a cluster with one system pool, whose ManagedCluster has these fields too.
    pub async fn launch(&self, spec: Value) -> Result<Pair> {
        let managed = with(managed_cluster(NAME), json!({"spec": spec}));
        let cluster = self.begin(&[group(NAME)], managed).await?;
        self.add_pool(&cluster, agent_pool(NAME, "system"), 1)
            .await?;
        Ok(cluster)
    }

    pub async fn running(&self, spec: Value) -> Result<Pair> {
        let cluster = self.launch(spec).await?;
        self.all_ready().await?;
        Ok(cluster)
    }

    pub async fn all_ready(&self) -> Result<()> {
        for (kind, name) in [(CONTROL_PLANE, NAME), (CLUSTER, NAME), (POOL, SYSTEM_POOL)] {
            self.ready(kind, name).await?;
        }
        Ok(())
    }

    /// The properties of a resource in Azure, or null.
    pub fn in_azure(&self, kind: &str, name: &str) -> Value {
        let found = self.azure.arm().find(&self.namespace, kind, name);
        found.map(|it| it.properties).unwrap_or_default()
    }

    pub async fn wait_in_azure(
        &self,
        kind: &str,
        name: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Result<()> {
        eventually("a change in Azure", || async {
            let properties = self.in_azure(kind, name);
            ensure!(
                holds(&properties),
                "{kind} {name} is {properties}\n{}",
                self.manager.log_tail(10)
            );
            Ok(())
        })
        .await
    }

    pub fn operations(&self) -> Vec<Operation> {
        self.azure.arm().operations(&self.namespace)
    }

    /// Passes once a restart, which reconciles every object, has caused no write.
    pub async fn at_rest(&self) -> Result<()> {
        let mut writes = Vec::new();
        for _ in 0..4 {
            let before = self.manager.writes()?.len();
            self.manager.restart().await?;
            eventually("a reconcile", || async {
                let metrics = self.manager.metrics().await?;
                let labels = [("controller", "azureasomanagedcontrolplane")];
                ensure!(metrics.sum("controller_runtime_reconcile_total", &labels) > Some(0.0));
                Ok(())
            })
            .await?;
            tokio::time::sleep(Duration::from_secs(2)).await;
            writes = self.manager.writes()?.split_off(before);
            if writes.is_empty() {
                return Ok(());
            }
        }
        anyhow::bail!("the manager keeps writing: {writes:#?}")
    }
}

pub fn annotation<'a>(object: &'a Value, name: &str) -> &'a Value {
    &object["metadata"]["annotations"][name]
}

/// The kind of the object's controller, or "".
pub fn controller(object: &Value) -> &str {
    let mut owners = capstan_testbed::plane::items(object, "/metadata/ownerReferences").iter();
    owners
        .find(|it| it["controller"] == true)
        .map_or("", |it| text(it, "/kind"))
}
