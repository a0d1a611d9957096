//! AzureMachine and its template.

mod failures;
mod fields;
mod lifecycle;
pub mod takeover;
pub mod variants;

use std::ops::Deref;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::{MachineSpec, Pair, text};
use capstan_tests_azure::*;
use serde_json::{Value, json};

const KIND: &str = "AzureMachine";
pub const CLUSTER: &str = "demo";
pub const VMS: &str = "Microsoft.Compute/virtualMachines";
pub const ROLES: &str = "Microsoft.Authorization/roleAssignments";
pub const BALANCERS: &str = "Microsoft.Network/loadBalancers";
const DISKS: &str = "Microsoft.Compute/disks";
const INTERFACES: &str = "Microsoft.Network/networkInterfaces";
const ADDRESSES: &str = "Microsoft.Network/publicIPAddresses";
const SETS: &str = "Microsoft.Compute/availabilitySets";

/// A bed with a running cluster that has no machine yet.
pub struct Farm {
    bed: Bed,
    pub cluster: Pair,
    /// The subscription's inventory before any machine.
    bare: Vec<String>,
}

impl Deref for Farm {
    type Target = Bed;

    fn deref(&self) -> &Bed {
        &self.bed
    }
}

impl Farm {
    pub async fn new(label: &str) -> Result<Self> {
        Self::on(Bed::new(label).await?, json!({})).await
    }

    pub async fn on(bed: Bed, spec: Value) -> Result<Self> {
        let cluster = with(bed.azure_cluster(CLUSTER), json!({"spec": spec}));
        let cluster = bed.running(cluster).await?;
        let bare = bed.subscription.inventory();
        Ok(Self { bed, cluster, bare })
    }

    async fn add(&self, machine: Value, spec: &MachineSpec) -> Result<Pair> {
        self.core().machine(&self.cluster, machine, spec).await
    }

    async fn worker(&self, name: &str, spec: Value) -> Result<Pair> {
        self.add(machine(name, spec), &MachineSpec::default()).await
    }

    pub fn id(&self, kind: &str, name: &str) -> String {
        self.subscription.resource_id(CLUSTER, kind, name)
    }

    /// The last request body, with what Azure never shows.
    pub fn sent(&self, kind: &str, name: &str) -> Value {
        self.subscription
            .sent(&self.id(kind, name))
            .unwrap_or_default()
    }

    /// What the machines have added, SSH rules included.
    pub fn extras(&self) -> Vec<String> {
        let mut all = self.subscription.inventory();
        all.retain(|id| !self.bare.contains(id));
        let rules = self
            .subscription
            .all(&format!("{BALANCERS}/inboundNatRules"));
        all.extend(rules.iter().map(|it| text(it, "/id").to_owned()));
        all
    }

    /// The mutations from the `since`th on, as a method and the end of the path.
    pub fn calls(&self, since: usize) -> Vec<String> {
        let all = self.subscription.mutations().split_off(since);
        let end = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
        all.iter()
            .map(|it| format!("{} {}", it.method, end(&it.path)))
            .collect()
    }

    pub async fn azure_json(&self, owner: &str) -> Result<Value> {
        let name = format!("{owner}-azure-json");
        let secret = self.wait("Secret", &name, "written", |_| true).await?;
        let data = BASE64_STANDARD.decode(text(&secret, "/data/worker-node-azure.json"))?;
        Ok(serde_json::from_slice(&data)?)
    }

    pub async fn plan(&self) -> Result<String> {
        let provider = &Site::shared().await?.provider;
        let mut command = provider.command(&["plan", "--namespace", &self.namespace]);
        let output = command.envs(self.azure.environment()).output().await?;
        Ok(String::from_utf8([output.stdout, output.stderr].concat())?)
    }
}

fn machine(name: &str, spec: Value) -> Value {
    with(azure_machine(name), json!({"spec": spec}))
}

fn control_plane() -> MachineSpec {
    MachineSpec {
        control_plane: true,
        ..MachineSpec::default()
    }
}

/// A spec that makes one of every resource.
fn equipped() -> Value {
    json!({
        "allocatePublicIP": true,
        "dataDisks": [{"nameSuffix": "etcd", "diskSizeGB": 64}],
        "identity": "SystemAssigned",
        "disableVMBootstrapExtension": false,
    })
}

pub fn decoded(value: &Value) -> String {
    let bytes = BASE64_STANDARD.decode(value.as_str().unwrap_or_default());
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into()
}

/// The last segment of each id in a list of references.
pub fn names(references: &Value) -> Vec<&str> {
    let all = references.as_array().into_iter().flatten();
    all.filter_map(|it| text(it, "/id").rsplit('/').next())
        .collect()
}
