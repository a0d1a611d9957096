//! The ASO objects of a cluster's namespace.

use std::sync::Arc;

use capstan_api::Watched;
use capstan_arm::Id;
use capstan_azure_api::cluster::AzureCluster;
use capstan_contract::names::DELETE_FOR_MOVE_ANNOTATION;
use capstan_reconcile::{Fault, KindName, Reader, Untyped, Writer};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::stage::{DELEGATED, Stage, object_name};
use crate::aso::{self, Metadata, policy};

/// How upstream told its objects before they had an owner reference.
const OLD_OWNER_LABEL: &str = "sigs.k8s.io_cluster-api-provider-azure_owned";

pub struct Object {
    pub stage: Stage,
    pub live: Arc<Untyped>,
    pub is_ours: bool,
}

/// The cluster's own objects, and any others that have the name of one that it needs.
pub struct Objects(Vec<Object>);

impl Object {
    /// The version that it was read at, which for a deletion can be any.
    fn kind(&self) -> Result<KindName, Fault> {
        let text = |pointer| aso::text(&self.live.json, pointer);
        match (text("/apiVersion"), text("/kind")) {
            (Some(api_version), Some(kind)) => aso::kind_name(api_version, kind),
            _ => self.stage.aso_kind(),
        }
    }

    pub fn is_for(&self, id: &Id) -> bool {
        Stage::of(id) == Some(self.stage) && self.live.name() == object_name(id)
    }

    pub async fn patch(&self, writer: &Writer, patch: Value) -> Result<(), Fault> {
        (writer.patch_untyped(&self.kind()?, &self.live.metadata, patch)).await
    }

    /// Has ASO leave the resource alone, also when the object is deleted.
    pub async fn stop(&self, writer: &Writer) -> Result<(), Fault> {
        let is_moving = self.live.annotation(DELETE_FOR_MOVE_ANNOTATION).is_some();
        match policy::paused(&self.live).filter(|_| !is_moving) {
            Some(patch) => self.patch(writer, patch).await,
            None => Ok(()),
        }
    }

    pub async fn delete(&self, writer: &Writer) -> Result<(), Fault> {
        (writer.delete_untyped(&self.kind()?, &self.live.metadata)).await
    }

    pub fn ready_condition(&self) -> &Value {
        let mut all = self.live.json["status"]["conditions"]
            .as_array()
            .into_iter()
            .flatten();
        all.find(|it| it["type"] == "Ready").unwrap_or(&Value::Null)
    }
}

impl Objects {
    /// Waits for the CRDs of the kinds that are `wanted`, and for no others.
    pub async fn read(
        reader: &Reader,
        owner: &str,
        cluster: &str,
        wanted: &[Id],
    ) -> Result<Self, Fault> {
        let mut objects = Vec::new();
        for stage in DELEGATED {
            let kind = stage.aso_kind()?;
            let wanted = wanted.iter().filter(|id| Stage::of(id) == Some(stage));
            let names: Vec<_> = wanted.map(object_name).collect();
            let all = match names.is_empty() {
                true => reader.surviving_untyped(&kind).await?,
                false => reader.all_untyped(&kind).await?,
            };
            for live in all {
                let is_ours = match live.controller() {
                    Some(_) => live.controlled_by(&AzureCluster::KIND) == Some(owner),
                    None => live.label(OLD_OWNER_LABEL) == Some(cluster),
                };
                if is_ours || names.iter().any(|it| it == live.name()) {
                    objects.push(Object {
                        stage,
                        live,
                        is_ours,
                    });
                }
            }
        }
        Ok(Self(objects))
    }

    pub fn find(&self, id: &Id) -> Option<&Object> {
        self.0.iter().find(|it| it.is_for(id))
    }

    pub fn ours(&self) -> impl Iterator<Item = &Object> {
        self.0.iter().filter(|it| it.is_ours)
    }

    /// Whether ASO manages the resource for this cluster, or did before a pause.
    pub fn manage(&self, id: &Id) -> bool {
        let object = self.find(id).filter(|it| it.is_ours);
        object.is_some_and(|it| policy::own(&it.live) == policy::MANAGE)
    }
}

/// Only what bears on the outcome: ASO's messages hold request ids.
impl Serialize for Objects {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|object| {
            let (live, ready) = (&object.live, object.ready_condition());
            json!([
                live.metadata.uid,
                live.metadata.generation,
                live.is_deleting(),
                live.controller(),
                live.annotation(aso::RECONCILE_POLICY),
                live.annotation(aso::CREDENTIAL_FROM),
                ready["reason"],
                ready["severity"],
                ready["observedGeneration"],
            ])
        }))
    }
}
