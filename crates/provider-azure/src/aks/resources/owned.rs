//! Pausing, deleting and letting go of the ASO objects that an object controls.

use std::sync::Arc;

use capstan_api::ObjectMeta;
use capstan_reconcile::{Fault, KindName, Progress, Reader, Untyped, Why, Writer};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::drift::APPLIED;
use super::group::{Shelter, shelter};
use super::{Owner, kinds, policy};
use crate::aso::{self, ADOPT, Metadata, RECONCILE_POLICY, SKIP};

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
async fn all<O: Owner>(
    reader: &Reader,
    owner: &O,
    is_ours: fn(&O, &Untyped) -> bool,
) -> Result<Vec<Owned>, Fault> {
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
                live => live?.filter(|live| is_ours(owner, live)),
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
    let is_ours = |owner: &O, it: &Untyped| owner.controls(it) || has_lost(owner, it);
    for owned in all(reader, owner, is_ours).await? {
        // Skipping an object that is being deleted would abandon its resource half-way.
        if let Some(patch) = policy::paused(&owned.object).filter(|_| !owned.object.is_deleting()) {
            owned.patch(writer, patch).await?;
        }
    }
    Ok(Progress::Done)
}

/// Whether a listed object was the owner's until its owner reference was dropped, as some backup
/// tools do and the Go provider's pause does. It may be taken back, but is not deleted before.
pub fn has_lost(owner: &impl Owner, object: &Untyped) -> bool {
    let text = |pointer| aso::text(&object.json, pointer).unwrap_or_default();
    let Some(kind) = KindName::new(text("/apiVersion"), text("/kind")) else {
        return false;
    };
    let was_ready = owner.common_status().resources.iter().any(|it| {
        let named = &it.resource;
        it.ready
            && (&named.group, &named.kind) == (&kind.group, &kind.kind)
            && named.name == object.name()
    });
    let was_paused = was_ready && object.annotation(RECONCILE_POLICY) == Some(SKIP);
    object.controller().is_none()
        && kinds::was_recorded(owner, &kind)
        && (object.annotation(APPLIED).is_some() || was_paused)
}

pub async fn finalize<O: Owner>(
    writer: &Writer,
    reader: &Reader,
    owner: &O,
    leave: Leave,
) -> Result<Progress, Fault> {
    // `kubectl delete --cascade=orphan` says the same as our own annotation.
    let orphaning = reader.is_orphaning() || owner.has_finalizer("orphan");
    let mut awaited = None;
    for mut owned in all(reader, owner, O::controls).await? {
        owned.spared = orphaning;
        if !orphaning {
            owned.spare_if_shared(reader).await?;
        }
        let is_left = leave == Leave::AgentPools && !owned.spared;
        if is_left && aso::is_kind(&owned.kind, &aso::AGENT_POOL) {
            owned.resume(writer).await?;
            continue;
        }
        owned.remove(writer, owner.meta()).await?;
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
        match shelter(reader, &self.kind, &self.object).await? {
            Shelter::Nobody => {}
            Shelter::Stranger => self.spared = true,
            Shelter::Held(why) => return Err(Fault::Waiting(why)),
        }
        Ok(())
    }

    pub async fn remove(&self, writer: &Writer, owner: &ObjectMeta) -> Result<(), Fault> {
        // Its policy is now all that decides its fate in Azure.
        if self.object.is_deleting() {
            return Ok(());
        }
        if self.spared {
            return self.detach(writer, owner).await;
        }
        // Under an override, ASO would leave the resource behind in Azure.
        self.resume(writer).await?;
        writer
            .delete_untyped(&self.kind, &self.object.metadata)
            .await
    }

    async fn resume(&self, writer: &Writer) -> Result<(), Fault> {
        match policy::running(&self.object, false).filter(|_| !self.object.is_deleting()) {
            Some(patch) => self.patch(writer, patch).await,
            None => Ok(()),
        }
    }

    /// Keeps garbage collection from it, and adoption from taking it back.
    async fn detach(&self, writer: &Writer, owner: &ObjectMeta) -> Result<(), Fault> {
        let owners = self.object.owners().iter();
        let others: Vec<_> = owners.filter(|it| it.controller != Some(true)).collect();
        let mut patch = policy::running(&self.object, false).unwrap_or_default();
        patch["metadata"]["ownerReferences"] = json!(others);
        patch["metadata"]["annotations"][APPLIED] = Value::Null;
        patch["metadata"]["annotations"][ADOPT] = Value::Null;
        self.patch(writer, patch).await?;
        let message = format!(
            "let go of {}, which stays in Azure",
            aso::describe(&self.object)
        );
        tracing::warn!("Object has {message}");
        writer.warn(owner, &Why::new("Orphaned", message)).await;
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
