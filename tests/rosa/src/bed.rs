//! One test's namespace, manager, OCM organisation and AWS account.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use capstan_testbed::moto;
use capstan_testbed::plane::{
    Manager, ManagerBuilder, Pair, Plane, PoolSpec, Provider, Ref, StandIn, condition, text,
};
use capstan_testbed::wait::{eventually, until};
use serde_json::{Value, json};

use crate::manifests::{self, OCM_SECRET};
use crate::{FLAGS, Site, fake_ocm};

pub struct Bed {
    pub plane: Plane,
    pub provider: Provider,
    pub core: StandIn,
    pub namespace: String,
    /// Its credentials are in the Secret [`OCM_SECRET`].
    pub ocm: capstan_fake_ocm::Account,
    /// What the manager's own credentials lead to.
    pub aws: moto::Account,
    pub manager: Manager,
}

/// A Cluster with its ROSACluster, and its ROSAControlPlane, as they were created.
pub struct Rosa {
    pub cluster: Pair,
    pub control_plane: Value,
}

pub fn name(object: &Value) -> &str {
    text(object, "/metadata/name")
}

impl Bed {
    pub async fn new(label: &str) -> Result<Self> {
        Self::with(label, |manager, _| manager).await
    }

    /// `configure` is also given the namespace.
    pub async fn with(
        label: &str,
        configure: impl FnOnce(ManagerBuilder, &str) -> ManagerBuilder,
    ) -> Result<Self> {
        Self::on(Site::shared().await?, label, configure).await
    }

    pub async fn on(
        site: &Site,
        label: &str,
        configure: impl FnOnce(ManagerBuilder, &str) -> ManagerBuilder,
    ) -> Result<Self> {
        let plane = site.provider.plane().clone();
        let namespace = plane.namespace(label).await?;
        let aws = crate::moto().await?.account().await?;
        let mut manager = site
            .provider
            .manager()
            .namespace(&namespace)
            .args(FLAGS.iter().copied());
        for (variable, value) in aws.env() {
            manager = manager.env(variable, value);
        }
        let bed = Self {
            provider: site.provider.clone(),
            core: plane.stand_in(&namespace),
            ocm: fake_ocm().await?.account(&namespace),
            manager: configure(manager.env("OCM_TOKEN", ""), &namespace)
                .start()
                .await?,
            plane,
            namespace,
            aws,
        };
        bed.set_secret(OCM_SECRET, &bed.ocm.secret()).await?;
        Ok(bed)
    }

    /// Applies an object in this namespace.
    pub async fn apply(&self, mut object: Value) -> Result<Value> {
        object["metadata"]["namespace"] = self.namespace.as_str().into();
        self.plane.apply(&object).await
    }

    pub async fn set_secret(&self, name: &str, data: &BTreeMap<String, String>) -> Result<Value> {
        self.apply(manifests::secret(name, data)).await
    }

    pub fn secret(&self, name: &str) -> Ref {
        Ref::new("v1", "Secret", &self.namespace, name)
    }

    /// Waits for a Secret, and returns its `value`.
    pub async fn secret_value(&self, name: &str) -> Result<String> {
        let secret = self
            .plane
            .wait(self.secret(name), "created", |_| true)
            .await?;
        Ok(String::from_utf8(
            BASE64_STANDARD.decode(text(&secret, "/data/value"))?,
        )?)
    }

    pub fn control_plane(&self, name: &str, spec: Value) -> Value {
        manifests::control_plane(name, self.aws.id(), spec)
    }

    /// A cluster around this control plane, not waited for.
    pub async fn begin_with(&self, control_plane: Value) -> Result<Rosa> {
        let infrastructure = manifests::rosa_cluster(name(&control_plane));
        let (cluster, control_plane) = self
            .core
            .managed_cluster(infrastructure, control_plane)
            .await?;
        Ok(Rosa {
            cluster,
            control_plane,
        })
    }

    pub async fn begin(&self, name: &str, spec: Value) -> Result<Rosa> {
        self.begin_with(self.control_plane(name, spec)).await
    }

    pub async fn cluster(&self, name: &str, spec: Value) -> Result<Rosa> {
        let rosa = self.begin(name, spec).await?;
        self.ready(&rosa.control_plane).await?;
        Ok(rosa)
    }

    pub async fn begin_pool(&self, rosa: &Rosa, pool: Value, replicas: u32) -> Result<Pair> {
        let spec = PoolSpec {
            replicas,
            ..PoolSpec::default()
        };
        self.core.pool(&rosa.cluster, pool, &spec).await
    }

    pub async fn pool(&self, rosa: &Rosa, name: &str, spec: Value, replicas: u32) -> Result<Pair> {
        let pool = self
            .begin_pool(rosa, manifests::pool(name, spec), replicas)
            .await?;
        self.ready(&pool.infrastructure).await?;
        Ok(pool)
    }

    pub async fn edit(&self, object: &Value, spec: Value) -> Result<Value> {
        self.plane.patch(object, json!({"spec": spec})).await
    }

    pub async fn ready(&self, object: &Value) -> Result<Value> {
        self.plane.wait_condition(object, "Ready", "True").await
    }

    /// Waits until a condition has this reason, and returns its message.
    pub async fn says(&self, object: &Value, name: &str, reason: &str) -> Result<String> {
        let holds = |object: &Value| condition(object, name)["reason"] == reason;
        let object = self
            .plane
            .wait(object, &format!("{name}: {reason}"), holds)
            .await?;
        Ok(text(condition(&object, name), "/message").into())
    }

    /// Waits until `Ready` is not true, with these words in its message.
    pub async fn not_ready(&self, object: &Value, words: &str) -> Result<Value> {
        let holds = |object: &Value| {
            let ready = condition(object, "Ready");
            ready["status"] != "True" && text(ready, "/message").contains(words)
        };
        self.plane
            .wait(object, &format!("not ready: {words}"), holds)
            .await
    }

    /// Waits until the value at a JSON pointer is `wanted`.
    pub async fn shows(&self, object: &Value, pointer: &str, wanted: Value) -> Result<Value> {
        let holds = |object: &Value| *object.pointer(pointer).unwrap_or(&Value::Null) == wanted;
        self.plane
            .wait(object, &format!("{pointer} = {wanted}"), holds)
            .await
    }

    pub async fn delete(&self, object: &Value) -> Result<()> {
        self.plane.delete(object).await?;
        self.plane.wait_gone(object).await
    }

    pub fn in_ocm(&self, cluster: &str) -> Result<Value> {
        self.ocm
            .cluster(cluster)
            .with_context(|| format!("OCM has no cluster {cluster}"))
    }

    /// Null if there is none.
    pub fn node_pool(&self, cluster: &str, id: &str) -> Value {
        let mut pools = self.ocm.node_pools(cluster).into_iter();
        pools.find(|pool| pool["id"] == id).unwrap_or_default()
    }

    /// Waits for something to hold in OCM, and shows the manager's log if it never does.
    pub async fn until(&self, what: &str, holds: impl FnMut() -> bool) -> Result<()> {
        until(what, holds)
            .await
            .with_context(|| self.manager.log_tail(30))
    }

    /// Succeeds once these objects can be reconciled afresh with no write to Kubernetes or OCM.
    pub async fn assert_at_rest(&self, objects: &[&Value]) -> Result<()> {
        let round = || async {
            let (writes, mutations) = (self.manager.writes()?.len(), self.ocm.mutations().len());
            for object in objects {
                let calls = self.ocm.calls().len();
                let poke = format!("{writes}-{calls}");
                self.plane
                    .annotate(*object, "example.com/poke", Some(&poke))
                    .await?;
                until("a reconcile", || self.ocm.calls().len() > calls).await?;
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
            let writes = self.manager.writes()?.split_off(writes);
            let mutations = self.ocm.mutations().split_off(mutations);
            ensure!(
                writes.is_empty() && mutations.is_empty(),
                "{writes:?} {mutations:?}"
            );
            Ok(())
        };
        eventually("rest", round).await?;
        let violations = fake_ocm().await?.violations();
        ensure!(
            violations.is_empty(),
            "against OCM's OpenAPI description: {violations:#?}"
        );
        let refused = self
            .manager
            .requests()?
            .into_iter()
            .find(|request| request.code == 403);
        ensure!(
            refused.is_none(),
            "the role lacks a permission: {refused:?}"
        );
        Ok(())
    }
}
