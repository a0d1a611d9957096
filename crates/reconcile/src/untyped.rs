//! Writes to the kinds that [`Declaration::on_demand`](crate::Declaration::on_demand) allows.

use std::sync::Arc;

use capstan_cache::{Key, ObjectMeta, Store, Untyped, Watched};
use capstan_door::{Change, Fault};
use capstan_gate::KindName;
use serde_json::{Value, json};

use crate::Writer;
use crate::api::ApiError;
use crate::meta::Meta;
use crate::sources::failed_read;
use crate::writer::describe;

impl Writer {
    /// Applies an object server-side in this namespace, taking over the fields that it sets.
    ///
    /// `existing` is what the caller judged: nothing is written to an object that has changed or
    /// appeared since. Gives the reply, of which a rehearsal has none.
    pub async fn apply_untyped(
        &self,
        name: &KindName,
        existing: Option<&ObjectMeta>,
        mut object: Value,
    ) -> Result<Option<Arc<Untyped>>, Fault> {
        let demand = self.0.shared.demands.get(&self.0, name)?;
        let (kind, store) = demand.ready().await?;
        let object_name = object["metadata"]["name"].as_str().unwrap_or_default();
        let key = Key::new(self.0.key.namespace.clone(), object_name);
        let change = match existing {
            Some(seen) => Change::update("apply", describe(kind, seen)?),
            None => Change::create("apply", format!("{} {}", name.kind, key.name)),
        };
        // An apply has no way to insist that its object is new.
        if existing.is_none() {
            let live = store.fetch(&key).await;
            if live.map_err(|error| failed_read(kind, &error))?.is_some() {
                return Err(Fault::Halted);
            }
        }
        if !self.guard(&change).await? {
            return existing.map(|_| None).ok_or(Fault::Halted);
        }
        let identity = json!({
            "apiVersion": name.api_version(),
            "kind": name.kind,
            "metadata": {
                "namespace": key.namespace,
                "uid": existing.and_then(|seen| seen.uid.as_ref()),
                "resourceVersion": existing.and_then(|seen| seen.resource_version.as_ref()),
            },
        });
        json_patch::merge(&mut object, &identity);
        let api = self.0.shared.api(kind, &name.version);
        Ok(show(store, api.apply(&key, &object).await?))
    }

    /// As [`Self::patch`].
    pub async fn patch_untyped(
        &self,
        name: &KindName,
        seen: &ObjectMeta,
        patch: Value,
    ) -> Result<(), Fault> {
        let demand = self.0.shared.demands.get(&self.0, name)?;
        let (kind, store) = demand.ready().await?;
        if self
            .guard(&Change::update("patch", describe(kind, seen)?))
            .await?
        {
            let api = self.0.shared.api(kind, &name.version);
            show(store, api.patch(seen, "", patch).await?);
        }
        Ok(())
    }

    /// As [`Self::delete`].
    pub async fn delete_untyped(&self, name: &KindName, seen: &ObjectMeta) -> Result<(), Fault> {
        if seen.is_deleting() {
            return Ok(());
        }
        let demand = self.0.shared.demands.get(&self.0, name)?;
        let (kind, store) = demand.ready().await?;
        if !self
            .guard(&Change::delete("delete", describe(kind, seen)?))
            .await?
        {
            return Ok(());
        }
        match self.0.shared.api(kind, &name.version).delete(seen).await {
            Ok(reply) if reply["metadata"]["deletionTimestamp"].is_string() => {
                drop(show(store, reply))
            }
            Ok(_) | Err(ApiError::NotFound) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}

fn show(store: &Store<Untyped>, reply: Value) -> Option<Arc<Untyped>> {
    Some(store.written(Untyped::decode("", reply).ok()?))
}
