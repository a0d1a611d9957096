//! Gives Cluster API objects to a ManagedCluster or an agent pool that asks for them.
//!
//! Every name is checked before anything is created, and the object that lists the ASO object is
//! created last. So its existence means that adoption is over, and anything less can be resumed.

mod cluster;
mod pool;

use std::marker::PhantomData;
use std::sync::Arc;

use capstan_api::{Kind, ObjectMeta, Stored, Watched};
use capstan_contract::names::{CLUSTER_NAME_LABEL, WATCH_FILTER_LABEL};
use capstan_reconcile::{Fault, Reader, Untyped};
use serde_json::{Value, json};

use crate::aks::resources::Owner;
use crate::aso::{self, CREDENTIAL_FROM, Metadata};
pub use cluster::ClusterAdoption;
pub use pool::PoolAdoption;

const STORAGE: &str = "storage";

/// Names one of ASO's kinds as a type.
pub trait Adoptable: Clone + Send + Sync + 'static {
    const KIND: Kind;
}

/// An ASO object's metadata, and the version at which that was read.
#[derive(Clone)]
pub struct Candidate<A> {
    metadata: ObjectMeta,
    api_version: String,
    kind: PhantomData<A>,
}

impl<A: Adoptable> Watched for Candidate<A> {
    const KIND: Kind = A::KIND;

    fn decode(version: &str, json: Value) -> Result<Self, String> {
        let stated = aso::text(&json, "/apiVersion").map(Into::into);
        Ok(Self {
            api_version: stated.unwrap_or_else(|| A::KIND.api_version(version)),
            metadata: Untyped::decode(version, json)?.metadata,
            kind: PhantomData,
        })
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
}

impl<A: Adoptable> Stored for Candidate<A> {
    fn encode(&self, _: &str) -> Result<Value, String> {
        Ok(
            json!({"apiVersion": self.api_version, "kind": A::KIND.kind(), "metadata": self.metadata}),
        )
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

impl<A: Adoptable> Candidate<A> {
    /// The whole object, if it asks for adoption and no `O` has answered.
    async fn if_due<O: Owner>(&self, reader: &Reader) -> Result<Option<Arc<Untyped>>, Fault> {
        if !self.asks_for_adoption() || self.is_deleting() || self.controlled_by(&O::KIND).is_some()
        {
            return Ok(None);
        }
        if is_listed::<O>(reader, self, &A::KIND)? {
            return Ok(None);
        }
        if let Some(other) = self.controller() {
            let message = format!(
                "it belongs to {} {}, and is not adopted",
                other.kind, other.name
            );
            return Err(Fault::rejected("NameClash", message));
        }
        let object = as_written(reader, &self.api_version, A::KIND.kind(), self.name()).await?;
        Ok(object
            .filter(|it| it.asks_for_adoption() && !it.is_deleting() && it.controller().is_none()))
    }
}

/// Whether an `O` in the object's namespace has it in `spec.resources`.
fn is_listed<O: Owner>(
    reader: &Reader,
    object: &impl Metadata,
    kind: &Kind,
) -> Result<bool, Fault> {
    let owners = reader.all::<O>()?;
    let mut neighbours = owners
        .iter()
        .filter(|it| it.namespace() == object.namespace());
    Ok(neighbours.any(|owner| {
        let mut entries = owner.resources().iter();
        entries.any(|it| it.is(kind.group(), kind.kind()) && it.name() == object.name())
    }))
}

/// Reads an object at the version that its author used. At any other, ASO would switch to another
/// ARM API and lose the fields that it lacks.
async fn as_written(
    reader: &Reader,
    api_version: &str,
    kind: &str,
    name: &str,
) -> Result<Option<Arc<Untyped>>, Fault> {
    let fetch = async |api_version: &str| match reader
        .fetch_untyped(&aso::kind_name(api_version, kind)?, name)
        .await
    {
        Err(Fault::Waiting(why)) if why.reason == "VersionNotServed" => Ok(None),
        fetched => fetched,
    };
    let public = api_version.trim_end_matches(STORAGE);
    let stored = fetch(&format!("{public}{STORAGE}")).await?;
    let original = stored
        .as_ref()
        .and_then(|it| aso::text(&it.json, "/spec/originalVersion"));
    let Some((original, (group, _))) = original.zip(public.split_once('/')) else {
        return fetch(public).await;
    };
    let object = fetch(&format!("{group}/{original}")).await?;
    object.map(Some).ok_or_else(|| {
        let message = format!(
            "{kind} {name} was written at {original}, which is not served; apply it at a newer version"
        );
        Fault::waiting("VersionNotServed", message)
    })
}

/// The entry of `spec.resources` that changes nothing in the object. Its reconcile policy stays
/// its author's to lift.
fn entry(object: &Untyped, without: &[&str]) -> Value {
    let mut spec = object.json["spec"].as_object().cloned().unwrap_or_default();
    spec.retain(|field, _| !without.contains(&field.as_str()));
    let mut entry = json!({
        "apiVersion": object.json["apiVersion"],
        "kind": object.json["kind"],
        "metadata": {"name": object.name()},
        "spec": spec,
    });
    if let Some(secret) = object.annotation(CREDENTIAL_FROM) {
        entry["metadata"]["annotations"] = json!({CREDENTIAL_FROM: secret});
    }
    entry
}

/// An object named as the adopted one is, which the same managers select.
fn scaffold(adopted: &Untyped, cluster: &str, spec: Value) -> Value {
    let mut labels = json!({CLUSTER_NAME_LABEL: cluster});
    if let Some(filter) = adopted.label(WATCH_FILTER_LABEL) {
        labels[WATCH_FILTER_LABEL] = filter.into();
    }
    json!({"metadata": {"name": adopted.name(), "labels": labels}, "spec": spec})
}

/// A reference from a core object at `core_version` to one of ours.
fn reference(core_version: &str, kind: &Kind, name: &str) -> Value {
    match core_version {
        "v1beta1" => {
            json!({"apiVersion": kind.api_version("v1beta1"), "kind": kind.kind(), "name": name})
        }
        _ => json!({"apiGroup": kind.group(), "kind": kind.kind(), "name": name}),
    }
}

/// Whether a `T` of that name exists. One that an earlier attempt could not have made is refused.
fn exists<T: Watched>(
    reader: &Reader,
    name: &str,
    fits: impl FnOnce(&T) -> bool,
) -> Result<bool, Fault> {
    match reader.get::<T>(name)? {
        None => Ok(false),
        Some(found) if !found.is_deleting() && fits(&found) => Ok(true),
        Some(_) => Err(Fault::rejected(
            "NameClash",
            format!(
                "adoption needs the name {name} for a new {}, and another has it; remove that, or \
                 write the Cluster API objects yourself under other names",
                T::KIND.kind()
            ),
        )),
    }
}
