//! One test's namespace, manager and AWS account.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_fake_aws::Account;
use capstan_testbed::plane::{Manager, Plane, Provider, Ref, StandIn, text};
use serde_json::{Value, json};

use crate::{Site, flags, simulator};

pub struct Bed {
    pub plane: Plane,
    pub provider: Provider,
    pub core: StandIn,
    pub namespace: String,
    /// What the manager's own credentials lead to.
    pub aws: Account,
    pub manager: Manager,
}

impl Bed {
    pub async fn new(label: &str) -> Result<Self> {
        Self::with(label, &[]).await
    }

    /// With more flags, such as `--feature-gates=EKSEnableIAM=false` or `--sync-period=1s`.
    pub async fn with(label: &str, more_flags: &[&str]) -> Result<Self> {
        let site = Site::shared().await?;
        let aws = simulator().await?.account().await?;
        Self::on(&site.provider, aws, label, more_flags).await
    }

    /// Another namespace and manager, in the same account.
    pub async fn neighbour(&self, label: &str) -> Result<Self> {
        Self::on(&self.provider, self.aws.clone(), label, &[]).await
    }

    pub async fn on(
        provider: &Provider,
        aws: Account,
        label: &str,
        more_flags: &[&str],
    ) -> Result<Self> {
        let plane = provider.plane().clone();
        let namespace = plane.namespace(label).await?;
        let mut manager = provider.manager().namespace(&namespace);
        for (variable, value) in aws.env() {
            manager = manager.env(variable, value);
        }
        Ok(Self {
            provider: provider.clone(),
            core: plane.stand_in(&namespace),
            manager: manager.args(flags(more_flags)).start().await?,
            plane,
            namespace,
            aws,
        })
    }

    /// Applies an object in this namespace.
    pub async fn apply(&self, mut object: Value) -> Result<Value> {
        object["metadata"]["namespace"] = self.namespace.as_str().into();
        self.plane.apply(&object).await
    }

    /// Merges into an object's spec.
    pub async fn edit(&self, object: &Value, spec: Value) -> Result<Value> {
        self.plane.patch(object, json!({"spec": spec})).await
    }

    pub fn secret(&self, name: &str) -> Ref {
        Ref::new("v1", "Secret", &self.namespace, name)
    }

    /// Waits for a Secret, and returns its `value`.
    pub async fn secret_value(&self, name: &str) -> Result<String> {
        let secret = self.wait(self.secret(name), "created", |_| true).await?;
        let value = BASE64_STANDARD.decode(text(&secret, "/data/value"))?;
        Ok(String::from_utf8(value)?)
    }

    /// Ends an object's back-off or rest, as a user would: by pausing and resuming it.
    pub async fn retry(&self, object: &Value) -> Result<()> {
        let paused = "cluster.x-k8s.io/paused";
        self.plane.annotate(object, paused, Some("")).await?;
        self.plane.wait_condition(object, "Paused", "True").await?;
        self.plane.annotate(object, paused, None).await?;
        let resumed = |it: Option<&Value>| {
            it.is_none_or(|it| capstan_testbed::plane::condition(it, "Paused")["status"] != "True")
        };
        self.poll(object.into(), "resumed", resumed).await.map(drop)
    }
}
