//! The resources in Azure, and the rules that AKS has for them.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

pub(crate) const GROUP: &str = "ResourceGroup";
pub(crate) const CLUSTER: &str = "ManagedCluster";
pub(crate) const POOL: &str = "ManagedClustersAgentPool";
const DEFAULT_VERSION: &str = "1.33.2";

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub id: String,
    /// ASO's kind for it.
    pub kind: String,
    /// Spelt as in an ASO spec.
    pub properties: Value,
    /// Goes up when something other than ASO changes it, and has ASO look again.
    pub(crate) revision: u64,
}

/// A request that created, changed or deleted something. One that changed nothing is not kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Create(String),
    Change(String),
    Delete(String),
}

/// Why a request has not succeeded, as ASO's Ready condition puts it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// `Info` is under way, `Warning` is retried, and `Error` waits for a new spec.
    pub severity: &'static str,
    pub reason: &'static str,
    pub message: String,
}

impl Refusal {
    pub fn new(severity: &'static str, reason: &'static str, message: impl Into<String>) -> Self {
        Self {
            severity,
            reason,
            message: message.into(),
        }
    }
}

#[derive(Default)]
pub struct Arm {
    resources: BTreeMap<String, Resource>,
    operations: Vec<Operation>,
    obstructions: BTreeMap<(String, String), Refusal>,
}

fn subscription_of(id: &str) -> &str {
    id.split('/').nth(2).unwrap_or_default()
}

/// The id of the resource above. It is empty for a resource group.
pub(crate) fn parent_of(id: &str) -> &str {
    let above = id.rsplitn(3, '/').nth(2).unwrap_or_default();
    match above.rsplit_once("/providers/") {
        Some((group, provider)) if !provider.contains('/') => group,
        Some(_) => above,
        None => "",
    }
}

pub(crate) fn id_of(subscription: &str, parent: &str, kind: &str, name: &str) -> String {
    let path = match kind {
        GROUP => return format!("/subscriptions/{subscription}/resourceGroups/{name}"),
        CLUSTER => "providers/Microsoft.ContainerService/managedClusters",
        POOL => "agentPools",
        "MaintenanceConfiguration" => "maintenanceConfigurations",
        "NatGateway" => "providers/Microsoft.Network/natGateways",
        _ => "providers/Microsoft.Network/virtualNetworks",
    };
    format!("{parent}/{path}/{name}")
}

/// A short name that is the same for the same text, and fits in a label.
pub(crate) fn short(text: &str) -> String {
    capstan_testbed::tools::fingerprint(text)
}

impl Resource {
    pub fn name(&self) -> &str {
        self.id.rsplit('/').next().unwrap_or_default()
    }
}

impl Arm {
    /// By id, so that each comes before those within it.
    pub fn resources(&self, subscription: &str) -> Vec<Resource> {
        let within = self
            .all()
            .filter(|it| subscription_of(&it.id) == subscription);
        within.cloned().collect()
    }

    pub fn find(&self, subscription: &str, kind: &str, name: &str) -> Option<Resource> {
        let mut resources = self.resources(subscription).into_iter();
        resources.find(|it| it.kind == kind && it.name() == name)
    }

    pub fn operations(&self, subscription: &str) -> Vec<Operation> {
        let within = self.operations.iter().filter(|operation| {
            let (Operation::Create(id) | Operation::Change(id) | Operation::Delete(id)) = operation;
            subscription_of(id) == subscription
        });
        within.cloned().collect()
    }

    /// Answers every change to the subscription's resources of one kind so, until given `None`.
    pub fn obstruct(&mut self, subscription: &str, kind: &str, refusal: Option<Refusal>) {
        let key = (subscription.to_owned(), kind.to_owned());
        match refusal {
            Some(refusal) => self.obstructions.insert(key, refusal),
            None => self.obstructions.remove(&key),
        };
    }

    /// Resizes a pool as the cluster autoscaler would.
    pub fn autoscale(&mut self, id: &str, count: u64) {
        if let Some(pool) = self.resources.get_mut(id) {
            pool.properties["count"] = count.into();
            pool.revision += 1;
        }
    }

    /// Forgets a subscription's resources.
    pub fn close(&mut self, subscription: &str) {
        self.resources
            .retain(|id, _| subscription_of(id) != subscription);
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Resource> {
        self.resources.values()
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Resource> {
        self.resources.get(id)
    }

    fn pools<'a>(&'a self, cluster: &'a str) -> impl Iterator<Item = &'a Resource> {
        self.all()
            .filter(move |it| it.kind == POOL && parent_of(&it.id) == cluster)
    }

    fn unobstructed(&self, id: &str, kind: &str) -> Result<(), Refusal> {
        let key = (subscription_of(id).to_owned(), kind.to_owned());
        self.obstructions.get(&key).cloned().map_or(Ok(()), Err)
    }

    pub(crate) fn put(&mut self, id: &str, kind: &str, spec: &Value) -> Result<(), Refusal> {
        self.unobstructed(id, kind)?;
        if kind != GROUP && self.get(parent_of(id)).is_none() {
            return Err(Refusal::new(
                "Warning",
                "ParentResourceNotFound",
                "the parent does not exist",
            ));
        }
        let mut properties = spec.as_object().cloned().unwrap_or_default();
        for own in ["azureName", "operatorSpec", "originalVersion", "owner"] {
            properties.remove(own);
        }
        match kind {
            CLUSTER => self.put_cluster(id, properties),
            POOL => self.put_pool(id, properties),
            _ => {
                self.store(id, kind, properties);
                Ok(())
            }
        }
    }

    fn put_cluster(&mut self, id: &str, mut properties: Map<String, Value>) -> Result<(), Refusal> {
        let profiles = properties.remove("agentPoolProfiles").unwrap_or_default();
        let profiles = profiles.as_array().map_or(&[][..], Vec::as_slice);
        let before = self
            .get(id)
            .map(|it| it.properties["kubernetesVersion"].clone());
        if before.is_none() && !profiles.iter().any(|it| it["mode"] == "System") {
            let message = "a cluster is created with at least one system pool";
            return Err(Refusal::new(
                "Error",
                "MustDefineAtLeastOneSystemPool",
                message,
            ));
        }
        let version = before.unwrap_or(DEFAULT_VERSION.into());
        if !is_version(properties.entry("kubernetesVersion").or_insert(version)) {
            return Err(Refusal::new(
                "Error",
                "InvalidParameter",
                "kubernetesVersion is invalid",
            ));
        }
        self.store(id, CLUSTER, properties);
        for profile in profiles {
            let mut pool = profile.as_object().cloned().unwrap_or_default();
            let name = pool.remove("name").unwrap_or_default();
            self.put_pool(
                &id_of("", id, POOL, name.as_str().unwrap_or_default()),
                pool,
            )?;
        }
        Ok(())
    }

    fn put_pool(&mut self, id: &str, mut properties: Map<String, Value>) -> Result<(), Refusal> {
        let field = |id, name: &str| self.get(id).map(|it| it.properties[name].clone());
        let newest = field(parent_of(id), "kubernetesVersion").unwrap_or_default();
        let count = field(id, "count").unwrap_or(3.into());
        properties.entry("count").or_insert(count);
        let version = field(id, "orchestratorVersion").unwrap_or(newest.clone());
        let version = properties.entry("orchestratorVersion").or_insert(version);
        if !is_version(version) || numbers(version) > numbers(&newest) {
            let message =
                format!("the pool's version {version} does not suit the cluster's {newest}");
            return Err(Refusal::new(
                "Warning",
                "NodePoolMcVersionIncompatible",
                message,
            ));
        }
        self.store(id, POOL, properties);
        Ok(())
    }

    fn store(&mut self, id: &str, kind: &str, properties: Map<String, Value>) {
        let properties = Value::from(properties);
        match self.resources.get_mut(id) {
            Some(resource) if resource.properties == properties => {}
            Some(resource) => {
                resource.properties = properties;
                self.operations.push(Operation::Change(id.into()));
            }
            None => {
                let resource = Resource {
                    id: id.into(),
                    kind: kind.into(),
                    properties,
                    revision: 0,
                };
                self.resources.insert(id.into(), resource);
                self.operations.push(Operation::Create(id.into()));
            }
        }
    }

    /// Takes everything within the resource along.
    pub(crate) fn delete(&mut self, id: &str) -> Result<(), Refusal> {
        let Some(resource) = self.get(id) else {
            return Ok(());
        };
        self.unobstructed(id, &resource.kind)?;
        let is_system = |pool: &Resource| pool.properties["mode"] == "System";
        if resource.kind == POOL
            && !self
                .pools(parent_of(id))
                .any(|it| it.id != id && is_system(it))
        {
            let message = "a cluster must keep at least one system pool";
            return Err(Refusal::new("Warning", "OperationNotAllowed", message));
        }
        let within = format!("{id}/");
        self.resources
            .retain(|other, _| other != id && !other.starts_with(&within));
        self.operations.push(Operation::Delete(id.into()));
        Ok(())
    }

    /// The part of the resource's ASO status that anything reads.
    pub(crate) fn status(&self, id: &str) -> Option<Value> {
        let resource = self.get(id)?;
        let it = &resource.properties;
        let mut status = match resource.kind.as_str() {
            POOL => {
                json!({"count": it["count"], "currentOrchestratorVersion": it["orchestratorVersion"]})
            }
            CLUSTER => {
                let host = format!("{}-{}", resource.name(), short(id));
                let is_private = it["apiServerAccessProfile"]["enablePrivateCluster"] == true;
                let profiles = self.pools(id).map(|pool| json!({"name": pool.name()}));
                json!({
                    "fqdn": format!("{host}.aks.example"),
                    "privateFQDN": is_private.then(|| format!("{host}.privatelink.aks.example")),
                    "currentKubernetesVersion": it["kubernetesVersion"],
                    "nodeResourceGroup": format!("MC_{}", short(id)),
                    "agentPoolProfiles": profiles.collect::<Value>(),
                    "disableLocalAccounts": it["disableLocalAccounts"] == true,
                    "aadProfile": it["aadProfile"]["managed"].as_bool().map(|on| json!({"managed": on})),
                })
            }
            _ => json!({}),
        };
        status["id"] = id.into();
        status.as_object_mut()?.retain(|_, field| !field.is_null());
        Some(status)
    }
}

fn numbers(version: &Value) -> Option<Vec<u32>> {
    version
        .as_str()?
        .split('.')
        .map(|part| part.parse().ok())
        .collect()
}

fn is_version(version: &Value) -> bool {
    numbers(version).is_some()
}
