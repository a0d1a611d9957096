//! Pausing, deleting and letting go of the ASO objects that an object controls.

use std::sync::Arc;

use capstan_api::Watched;
use capstan_azure_api::AzureASOManagedControlPlane;
use capstan_contract::{Cluster, owner_name};
use capstan_reconcile::{Fault, KindName, Progress, Reader, Untyped, Why, Writer};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::drift::APPLIED;
use super::{Owner, kinds};
use crate::aso::{self, ADOPT, Metadata, RECONCILE_POLICY, SKIP};

/// The policy that a pause replaced, or "" if there was none.
const PRE_PAUSE_POLICY: &str = "sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy";

pub struct Owned {
    pub kind: KindName,
    pub object: Arc<Untyped>,
    /// Whether it is to be let go rather than deleted.
    spared: bool,
}

impl Serialize for Owned {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let state = (self.spared, self.object.is_deleting());
        (state, self.lingering().message).serialize(serializer)
    }
}

/// What a deletion leaves to that of the whole AKS cluster.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leave {
    Nothing,
    /// AKS refuses to delete its last system pool, and what a pool uses cannot go before it does.
    AgentPools,
}

pub async fn of_kind<O: Owner>(
    reader: &Reader,
    owner: &O,
    kind: &KindName,
) -> Result<Vec<Owned>, Fault> {
    let objects = reader.surviving_untyped(kind).await?.into_iter();
    let ours = objects.filter(|object| owner.controls(object));
    ours.map(Owned::new).collect()
}

/// Asks the API server about listed objects that the cache lacks: a create whose reply was lost
/// may not have reached it yet.
async fn all<O: Owner>(reader: &Reader, owner: &O) -> Result<Vec<Owned>, Fault> {
    let mut all = Vec::new();
    for kind in kinds::to_search(owner) {
        let mut found = match of_kind(reader, owner, &kind).await {
            // Nothing was ever made of a kind that never got into the record.
            Err(Fault::Waiting(why)) if is_unusable(&why) && !was_used(owner, &kind) => continue,
            found => found?,
        };
        let listed = owner.resources().iter();
        for entry in listed.filter(|entry| entry.is(&kind.group, &kind.kind)) {
            if entry.name().is_empty() || found.iter().any(|it| it.object.name() == entry.name()) {
                continue;
            }
            let live = match reader.fetch_untyped(&kind, entry.name()).await {
                Err(Fault::Waiting(why)) if why.reason == "VersionNotServed" => None,
                live => live?.filter(|live| owner.controls(live)),
            };
            found.extend(live.map(Owned::new).transpose()?);
        }
        all.extend(found);
    }
    Ok(all)
}

fn is_unusable(why: &Why) -> bool {
    why.reason.contains("Forbidden") || why.reason == "KindNotEstablished"
}

fn was_used(owner: &impl Owner, kind: &KindName) -> bool {
    let mut reported = owner.common_status().resources.iter();
    kinds::was_recorded(owner, kind) || reported.any(|it| it.ready && it.resource.kind == kind.kind)
}

/// Has ASO leave Azure alone, so that a move can delete its objects.
pub async fn pause<O: Owner>(
    writer: &Writer,
    reader: &Reader,
    owner: &O,
) -> Result<Progress, Fault> {
    for Owned { kind, object, .. } in all(reader, owner).await? {
        let policy = object.annotation(RECONCILE_POLICY);
        // Skipping an object that is being deleted would abandon its resource half-way.
        if policy != Some(SKIP) && !object.is_deleting() {
            let annotations =
                json!({RECONCILE_POLICY: SKIP, PRE_PAUSE_POLICY: policy.unwrap_or("")});
            let patch = json!({"metadata": {"annotations": annotations}});
            writer.patch_untyped(&kind, &object.metadata, patch).await?;
        }
    }
    Ok(Progress::Done)
}

/// The patch that undoes a pause, if the object still shows one.
pub fn resumption(object: &Untyped) -> Option<Value> {
    let before = object.annotation(PRE_PAUSE_POLICY)?;
    let mut annotations = json!({PRE_PAUSE_POLICY: null});
    // Any other policy was set since, and stands.
    if object.annotation(RECONCILE_POLICY) == Some(SKIP) {
        annotations[RECONCILE_POLICY] = json!(Some(before).filter(|it| !it.is_empty()));
    }
    Some(json!({"metadata": {"annotations": annotations}}))
}

pub async fn finalize<O: Owner>(
    writer: &Writer,
    reader: &Reader,
    owner: &O,
    leave: Leave,
) -> Result<Progress, Fault> {
    // `kubectl delete --cascade=orphan` says the same as our own annotation.
    let mut finalizers = owner.meta().finalizers.iter().flatten();
    let orphaning = reader.is_orphaning() || finalizers.any(|it| it == "orphan");
    let mut awaited = None;
    for mut owned in all(reader, owner).await? {
        owned.spared = orphaning;
        if !orphaning {
            owned.spare_if_shared(reader).await?;
        }
        let is_left = leave == Leave::AgentPools && !owned.spared;
        if is_left && aso::is_kind(&owned.kind, &aso::AGENT_POOL) {
            owned.resume(writer).await?;
            continue;
        }
        owned.remove(writer).await?;
        if !is_left && !owned.spared {
            awaited.get_or_insert(owned.lingering());
        }
    }
    awaited.map_or(Ok(Progress::Done), |why| Err(Fault::Waiting(why)))
}

impl Owned {
    fn new(object: Arc<Untyped>) -> Result<Self, Fault> {
        let text = |pointer| aso::text(&object.json, pointer).unwrap_or_default();
        Ok(Self {
            kind: aso::kind_name(text("/apiVersion"), text("/kind"))?,
            object,
            spared: false,
        })
    }

    /// Deleting a resource group would take another cluster in it along.
    pub async fn spare_if_shared(&mut self, reader: &Reader) -> Result<(), Fault> {
        if !aso::is_kind(&self.kind, &aso::RESOURCE_GROUP) || self.object.is_deleting() {
            return Ok(());
        }
        let own_cluster = reader.cluster_name()?;
        for inside in aso::all(reader, &aso::MANAGED_CLUSTER).await? {
            if inside.is_deleting() || aso::parent_name(&inside.json) != Some(self.object.name()) {
                continue;
            }
            self.spared |= match inside.controlled_by(&AzureASOManagedControlPlane::KIND) {
                None => true,
                Some(name) => (reader.surviving::<AzureASOManagedControlPlane>(name)?)
                    .is_some_and(|plane| cluster_of(&plane) != own_cluster.as_deref()),
            };
        }
        Ok(())
    }

    pub async fn remove(&self, writer: &Writer) -> Result<(), Fault> {
        if self.spared {
            return self.detach(writer).await;
        }
        // Under the policy of a pause, ASO would leave the resource behind in Azure.
        self.resume(writer).await?;
        writer
            .delete_untyped(&self.kind, &self.object.metadata)
            .await
    }

    async fn resume(&self, writer: &Writer) -> Result<(), Fault> {
        match resumption(&self.object) {
            Some(patch) => self.patch(writer, patch).await,
            None => Ok(()),
        }
    }

    /// Keeps garbage collection from it, and adoption from taking it back.
    async fn detach(&self, writer: &Writer) -> Result<(), Fault> {
        let owners = self.object.owners().iter();
        let others: Vec<_> = owners.filter(|it| it.controller != Some(true)).collect();
        let mut patch = resumption(&self.object).unwrap_or_default();
        patch["metadata"]["ownerReferences"] = json!(others);
        patch["metadata"]["annotations"][APPLIED] = Value::Null;
        patch["metadata"]["annotations"][ADOPT] = Value::Null;
        self.patch(writer, patch).await?;
        tracing::info!(
            "Let go of {}, which stays in Azure",
            aso::describe(&self.object)
        );
        Ok(())
    }

    async fn patch(&self, writer: &Writer, patch: Value) -> Result<(), Fault> {
        writer
            .patch_untyped(&self.kind, &self.object.metadata, patch)
            .await
    }

    /// Why an object that should be gone is not.
    pub fn lingering(&self) -> Why {
        let trouble = aso::unreadiness(&self.object).filter(|why| {
            self.object.is_deleting()
                && matches!(&*why.reason, "ResourceFailed" | "ResourceRetrying")
        });
        let deleting = format!(
            "waiting for Azure Service Operator to delete {}",
            aso::describe(&self.object)
        );
        match trouble {
            Some(why) => Why::new(why.reason, format!("{deleting}: {}", why.message)),
            None => Why::new("ResourceDeleting", deleting),
        }
    }
}

fn cluster_of(plane: &AzureASOManagedControlPlane) -> Option<&str> {
    let label = plane.label(capstan_contract::names::CLUSTER_NAME_LABEL);
    owner_name(&plane.metadata, &Cluster::KIND).or(label)
}
