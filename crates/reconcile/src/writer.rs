use std::sync::Arc;

use capstan_api::meta::{name, owner_reference};
use capstan_cache::{Key, Kind, ObjectMeta, Watched};
use capstan_door::{Change, Fault, Guard};
use serde_json::{Value, json};

use crate::api::{Api, ApiError, finalizer_patch};
use crate::context::{Context, Waker};
use crate::meta::Meta;
use crate::shared::undeclared;
use crate::sources::{failed_read, or_absent, wait_for};

/// Writes other Kubernetes objects, under the same guard as cloud mutations. The cache shows each
/// write at once. An object that `clusterctl move` is taking away is never written.
pub struct Writer(pub(crate) Arc<Context>);

impl Writer {
    /// The version at which objects of this kind are read and written now.
    pub fn version<T: Watched>(&self) -> Result<String, Fault> {
        self.served(&T::KIND)
    }

    /// Creates an object in the namespace of the one being reconciled, filling in `apiVersion`
    /// and `kind`.
    pub async fn create<T: Watched>(&self, object: Value) -> Result<(), Fault> {
        self.create_as(&T::KIND, object).await
    }

    /// Applies a merge patch, unless the object has changed since it was `seen`.
    pub async fn patch<T: Watched>(&self, seen: &ObjectMeta, patch: Value) -> Result<(), Fault> {
        self.patch_as(&T::KIND, seen, patch).await
    }

    /// As [`Self::patch`], for a change that has machines replaced, which `plan` warns of.
    pub async fn patch_replacing_machines<T: Watched>(
        &self,
        seen: &ObjectMeta,
        patch: Value,
    ) -> Result<(), Fault> {
        let change = Change::update("patch", describe(&T::KIND, seen)?).replacing_machines();
        self.send_patch(&T::KIND, seen, patch, &change).await
    }

    /// A reference that does not make `owner` the controller, at the version in use.
    pub fn owner_reference<O: Watched>(&self, owner: &O) -> Result<Value, Fault> {
        Ok(owner_reference(owner, &self.version::<O>()?))
    }

    /// Makes `owner` one of an object's owners, so that it is moved and collected with them. An
    /// API server may allow this only to those who can also delete the object.
    pub async fn own<T: Watched, O: Watched>(
        &self,
        object: &ObjectMeta,
        owner: &O,
    ) -> Result<(), Fault> {
        let owners = || object.owner_references.iter().flatten();
        if object.is_deleting() || owners().any(|it| Some(&it.uid) == owner.meta().uid.as_ref()) {
            return Ok(());
        }
        // A restore leaves a reference to the same name under an old UID.
        let namesake = (O::KIND.group(), O::KIND.kind(), name(owner.meta()));
        let others = owners().filter(|it| {
            let (group, _) = it.api_version.split_once('/').unwrap_or_default();
            (group, it.kind.as_str(), it.name.as_str()) != namesake
        });
        let mut owners: Vec<_> = others.map(|it| json!(it)).collect();
        owners.push(self.owner_reference(owner)?);
        let patch = json!({"metadata": {"ownerReferences": owners}});
        self.patch::<T>(object, patch).await
    }

    /// Does nothing to an object that is gone or going.
    pub async fn delete<T: Watched>(&self, seen: &ObjectMeta) -> Result<(), Fault> {
        self.delete_as(&T::KIND, seen).await
    }

    /// Does nothing if the object, its kind or the finalizer is gone.
    pub async fn remove_finalizer<T: Watched>(
        &self,
        name: &str,
        finalizer: &str,
    ) -> Result<(), Fault> {
        let kind = &T::KIND;
        let source = self.0.shared.source(kind)?.1;
        if or_absent(source.state().map(Some))
            .map_err(|m| wait_for(&m))?
            .is_none()
        {
            return Ok(());
        }
        let namespace = if kind.is_namespaced() {
            &self.0.key.namespace
        } else {
            ""
        };
        let live = source.fetch(&Key::new(namespace, name)).await;
        let Some(live) = live.map_err(|error| failed_read(kind, &error))? else {
            return Ok(());
        };
        match finalizer_patch(live.metadata(), finalizer, false) {
            Some(patch) => self.patch_as(kind, live.metadata(), patch).await,
            None => Ok(()),
        }
    }

    /// Records a Warning Event on `object`, which is the one being reconciled.
    pub async fn warn(&self, object: &ObjectMeta, why: &capstan_door::Why) {
        let warning = kube_runtime::events::EventType::Warning;
        crate::events::publish(&self.0, object, warning, why).await;
    }

    pub fn waker(&self) -> Waker {
        self.0.waker()
    }

    async fn create_as(&self, kind: &Kind, mut object: Value) -> Result<(), Fault> {
        let version = self.served(kind)?;
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        let change = Change::create("create", format!("{} {name}", kind.kind()));
        if !self.permit(kind, &change).await? {
            return Err(Fault::Halted);
        }
        let names = json!({"apiVersion": kind.api_version(&version), "kind": kind.kind()});
        json_patch::merge(&mut object, &names);
        let reply = self
            .api(kind, &version)
            .create(&self.0.key.namespace, &object)
            .await?;
        self.written(kind, &version, reply)
    }

    async fn patch_as(&self, kind: &Kind, seen: &ObjectMeta, patch: Value) -> Result<(), Fault> {
        let change = Change::update("patch", describe(kind, seen)?);
        self.send_patch(kind, seen, patch, &change).await
    }

    async fn send_patch(
        &self,
        kind: &Kind,
        seen: &ObjectMeta,
        patch: Value,
        change: &Change,
    ) -> Result<(), Fault> {
        let version = self.served(kind)?;
        if !self.permit(kind, change).await? {
            return Ok(());
        }
        let reply = self.api(kind, &version).patch(seen, "", patch).await?;
        self.written(kind, &version, reply)
    }

    async fn delete_as(&self, kind: &Kind, seen: &ObjectMeta) -> Result<(), Fault> {
        if seen.is_deleting() {
            return Ok(());
        }
        let version = self.served(kind)?;
        let change = Change::delete("delete", describe(kind, seen)?);
        if !self.permit(kind, &change).await? {
            return Ok(());
        }
        match self.api(kind, &version).delete(seen).await {
            // With finalizers left the reply is the object; otherwise it may be a bare Status.
            Ok(reply) if reply["metadata"]["deletionTimestamp"].is_string() => {
                self.written(kind, &version, reply)
            }
            Ok(_) | Err(ApiError::NotFound) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    async fn permit(&self, kind: &Kind, change: &Change) -> Result<bool, Fault> {
        let need = self.0.controller().declaration.need(kind);
        if !need.is_some_and(|need| need.verbs.contains(&change.operation)) {
            return Err(undeclared(kind));
        }
        self.guard(change).await
    }

    /// `false` in a rehearsal.
    pub(crate) async fn guard(&self, change: &Change) -> Result<bool, Fault> {
        let permitted = self.0.permit(change).await?;
        match self.0.leads() {
            true => Ok(permitted),
            false => Err(Fault::Halted),
        }
    }

    fn served(&self, kind: &Kind) -> Result<String, Fault> {
        let state = self.0.shared.source(kind)?.1.state();
        state.map_err(|missing| wait_for(&missing))
    }

    fn written(&self, kind: &Kind, version: &str, reply: Value) -> Result<(), Fault> {
        self.0.shared.source(kind)?.1.written(version, reply);
        Ok(())
    }

    fn api<'a>(&'a self, kind: &'a Kind, version: &'a str) -> Api<'a> {
        self.0.shared.api(kind, version)
    }
}

pub(crate) fn describe(kind: &Kind, object: &ObjectMeta) -> Result<String, Fault> {
    let target = format!("{} {}", kind.kind(), object.key().name);
    match object.is_moving() {
        true => Err(Fault::waiting("Moving", format!("{target} is being moved"))),
        false => Ok(target),
    }
}
