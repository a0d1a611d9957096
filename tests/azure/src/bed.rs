//! One test's namespace, manager, subscription and identity.

use anyhow::Result;
use capstan_fake_azure::{Azure, Subscription};
use capstan_testbed::plane::{Manager, ManagerBuilder, Pair, Plane, Ref, StandIn, text};
use serde_json::{Value, json};

use crate::{Login, Site, VERSION, azure_cluster, named, with};

pub struct Bed {
    pub plane: Plane,
    pub azure: Azure,
    pub manager: Manager,
    pub namespace: String,
    pub subscription: Subscription,
    pub tenant: String,
    pub client: String,
    pub secret: String,
}

impl Bed {
    pub async fn new(label: &str) -> Result<Self> {
        Self::with(label, |manager| manager).await
    }

    pub async fn with(
        label: &str,
        edit: impl FnOnce(ManagerBuilder) -> ManagerBuilder,
    ) -> Result<Self> {
        Self::on(Site::shared().await?, label, edit).await
    }

    pub async fn on(
        site: &Site,
        label: &str,
        edit: impl FnOnce(ManagerBuilder) -> ManagerBuilder,
    ) -> Result<Self> {
        let plane = site.provider.plane().clone();
        let namespace = plane.namespace(label).await?;
        let subscription = site.azure.open_subscription();
        let login = Login::register(&site.azure, &subscription);
        let objects = login.objects(&namespace);
        let bed = Self {
            manager: edit(site.manager().namespace(&namespace)).start().await?,
            azure: site.azure.clone(),
            plane,
            namespace,
            subscription,
            tenant: login.tenant,
            client: login.client,
            secret: login.secret,
        };
        for object in objects {
            bed.create(object).await?;
        }
        Ok(bed)
    }

    pub fn named(&self, kind: &str, name: &str) -> Ref {
        named(kind, &self.namespace, name)
    }

    pub async fn get(&self, kind: &str, name: &str) -> Result<Value> {
        self.plane.get(self.named(kind, name)).await
    }

    pub async fn list(&self, kind: &str) -> Result<Vec<Value>> {
        let api_version = self.named(kind, "").api_version;
        self.plane.list(&api_version, kind, &self.namespace).await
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

    /// Does not wait.
    pub async fn delete(&self, kind: &str, name: &str) -> Result<()> {
        self.plane.delete(self.named(kind, name)).await
    }

    /// Makes the manager look at the object and at Azure again, by a pause, which ends a back-off.
    pub async fn poke(&self, kind: &str, name: &str) -> Result<()> {
        let pause =
            |value: Value| json!({"metadata": {"annotations": {"cluster.x-k8s.io/paused": value}}});
        self.patch(kind, name, pause("true".into())).await?;
        self.paused(kind, name).await?;
        self.patch(kind, name, pause(Value::Null)).await.map(drop)
    }

    pub fn core(&self) -> StandIn {
        self.plane.stand_in(&self.namespace)
    }

    pub fn azure_cluster(&self, name: &str) -> Value {
        azure_cluster(name, self.subscription.id())
    }

    pub async fn launch(&self, azure_cluster: Value) -> Result<Pair> {
        self.core().cluster(azure_cluster).await
    }

    /// Launches a cluster, waits until it is ready, and says so on the Cluster.
    pub async fn running(&self, azure_cluster: Value) -> Result<Pair> {
        let cluster = self.launch(azure_cluster).await?;
        let name = text(&cluster.infrastructure, "/metadata/name");
        self.ready("AzureCluster", name).await?;
        self.core().provision(&cluster).await?;
        Ok(cluster)
    }

    /// Deletes as core does, and waits.
    pub async fn remove(&self, pair: &Pair) -> Result<()> {
        let own = Ref::from(&pair.infrastructure);
        self.plane.delete(&pair.owner).await?;
        self.plane.delete(&own).await?;
        self.gone(&own.kind, &own.name).await?;
        self.plane.force_delete(&pair.owner).await
    }

    /// Gives the cluster an API server, in which each machine that comes up gets a ready Node.
    pub async fn workload(&self, cluster: &Pair) -> Result<()> {
        self.subscription.set_node_version(VERSION);
        let name = text(&cluster.owner, "/metadata/name");
        let (secret, value) = (
            format!("{name}-kubeconfig"),
            self.azure.kubeconfig(&self.subscription),
        );
        self.core()
            .secret(name, &secret, &[("value", &value)])
            .await?;
        Ok(())
    }

    /// A resource as Azure shows it, or null. `kind` is like `Microsoft.Compute/disks`.
    pub fn in_azure(&self, kind: &str, name: &str) -> Value {
        self.subscription.find(kind, name).unwrap_or_default()
    }
}
