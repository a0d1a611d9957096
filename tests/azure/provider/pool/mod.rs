//! AzureMachinePool and AzureMachinePoolMachine.

mod core;
mod failures;
mod fields;
mod rolling;
mod takeover;

use std::ops::Deref;

use anyhow::Result;
use capstan_testbed::plane::{Pair, PoolSpec, condition, items, text};
use capstan_tests_azure::*;
use serde_json::{Value, json};

use self::core::Core;
use crate::machine::{CLUSTER, Farm, VMS, decoded};

const KIND: &str = "AzureMachinePool";
const MEMBER: &str = "AzureMachinePoolMachine";
const SETS: &str = "Microsoft.Compute/virtualMachineScaleSets";
const PROFILE: &str = "/properties/virtualMachineProfile";
const BOOTSTRAP: &str = "pool-bootstrap";

/// A farm whose instances get Nodes, and whose pool members get Machines.
struct Ranch {
    farm: Farm,
    core: Core,
}

impl Deref for Ranch {
    type Target = Farm;

    fn deref(&self) -> &Farm {
        &self.farm
    }
}

impl Ranch {
    async fn new(label: &str) -> Result<Self> {
        Self::on(Farm::new(label).await?).await
    }

    async fn on(farm: Farm) -> Result<Self> {
        farm.workload(&farm.cluster).await?;
        let ranch = Self {
            core: Core::start(&farm),
            farm,
        };
        ranch.set_bootstrap("token: first").await?;
        Ok(ranch)
    }

    async fn set_bootstrap(&self, data: &str) -> Result<()> {
        self.farm
            .core()
            .secret(CLUSTER, BOOTSTRAP, &[("value", data)])
            .await
            .map(drop)
    }

    /// `owner` is a patch for the MachinePool, which gets it together with its bootstrap data.
    async fn add(&self, pool: Value, replicas: u32, owner: Value) -> Result<Pair> {
        let spec = PoolSpec {
            replicas,
            version: VERSION.into(),
        };
        let pair = self.farm.core().pool(&self.cluster, pool, &spec).await?;
        let data =
            json!({"spec": {"template": {"spec": {"bootstrap": {"dataSecretName": BOOTSTRAP}}}}});
        self.plane.patch(&pair.owner, with(data, owner)).await?;
        Ok(pair)
    }

    async fn scale(&self, name: &str, replicas: u32) -> Result<()> {
        self.patch("MachinePool", name, json!({"spec": {"replicas": replicas}}))
            .await
            .map(drop)
    }

    async fn upgrade(&self, name: &str, version: &str) -> Result<()> {
        let patch = json!({"spec": {"template": {"spec": {"version": version}}}});
        self.patch("MachinePool", name, patch).await.map(drop)
    }

    /// Waits until the pool is ready with this many instances, and gives their provider ids.
    async fn settled(&self, name: &str, replicas: usize) -> Result<Vec<String>> {
        self.settled_without(name, replicas, &[]).await
    }

    async fn settled_without(
        &self,
        name: &str,
        replicas: usize,
        gone: &[String],
    ) -> Result<Vec<String>> {
        let holds = |pool: &Value| {
            let ids = provider_ids(pool);
            condition(pool, "Ready")["status"] == "True"
                && pool["status"]["replicas"] == replicas
                && ids.len() == replicas
                && !ids.iter().any(|it| gone.contains(it))
        };
        Ok(provider_ids(
            &self.wait(KIND, name, "settled", holds).await?,
        ))
    }

    fn instances(&self, set: &str) -> Vec<Value> {
        let mut all = [VMS, &format!("{SETS}/virtualMachines")]
            .map(|kind| self.subscription.all(kind))
            .concat();
        all.retain(|it| text(it, "/name").starts_with(&format!("{set}_")));
        all
    }

    fn custom_data(&self, set: &str) -> String {
        decoded(&json!(text(
            &self.sent(SETS, set),
            &format!("{PROFILE}/osProfile/customData")
        )))
    }
}

fn pool(name: &str, spec: Value) -> Value {
    with(azure_machine_pool(name), json!({"spec": spec}))
}

fn provider_ids(pool: &Value) -> Vec<String> {
    let ids = items(pool, "/spec/providerIDList").iter();
    ids.map(|it| text(it, "").to_owned()).collect()
}
