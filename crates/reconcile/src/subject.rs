//! Writes to the object being reconciled: only what differs, and only on the version last seen.

use std::borrow::Cow;
use std::sync::Arc;

use capstan_api::Stored;
use capstan_cache::{ObjectMeta, Store};
use capstan_contract::names::CONVERSION_DATA_ANNOTATION;
use capstan_contract::{Condition, Contract, Truth};
use capstan_door::{Change, Fault, Guard};
use serde_json::{Map, Value, json};

use crate::api::{ApiError, finalizer_patch};
use crate::clock;
use crate::context::Context;
use crate::meta::Meta;
use crate::sources::{failed_read, wait_for};

const REBASES: usize = 3;

/// Changes that can be made again on a newer version of the object.
#[derive(Default)]
pub(crate) struct Edits {
    /// The provider's edits, as a merge patch at the version that it works at.
    pub patch: Option<Value>,
    pub conditions: Vec<Condition>,
    pub removed_conditions: Vec<&'static str>,
    pub provisioned: bool,
    pub ready: Option<bool>,
    pub annotations: Vec<(&'static str, Option<String>)>,
    pub finalizer: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// Goes first, since core reads the provider id as soon as the status says provisioned.
    MetadataAndSpec,
    Status,
}

pub(crate) struct Subject<T> {
    context: Arc<Context>,
    store: Store<T>,
    pub object: Arc<T>,
    /// `object` at the version that the provider works at.
    pub json: Value,
    is_rebased: bool,
}

impl<T: Stored> Subject<T> {
    pub fn new(context: &Arc<Context>, store: &Store<T>, object: Arc<T>) -> Result<Self, Fault> {
        context.assume_object(object.meta());
        Ok(Self {
            context: Arc::clone(context),
            store: store.clone(),
            json: Self::encode(&object)?,
            object,
            is_rebased: false,
        })
    }

    /// The object's version, unless it holds another's write that this run did not act on.
    pub fn handled_version(&self) -> Option<String> {
        let version = self.object.meta().resource_version.clone();
        version.filter(|_| !self.is_rebased)
    }

    pub fn encode(object: &T) -> Result<Value, Fault> {
        object
            .encode(T::KIND.preferred_version())
            .map_err(unencodable)
    }

    /// False for another operator's kind, and for one whose schema has no conditions.
    pub fn shows_conditions(&self) -> bool {
        let declaration = &self.context.controller().declaration;
        let (contract, mut probe) = (declaration.contract, self.json.clone());
        let condition = Condition::new("Probe", Truth::False, "Probe").message("probe");
        contract.set_condition(&mut probe, &condition, &clock::rfc3339());
        let kept = T::decode(T::KIND.preferred_version(), probe)
            .ok()
            .and_then(|kept| Self::encode(&kept).ok());
        !declaration.foreign
            && kept.is_some_and(|kept| {
                contract
                    .condition_message(&kept, "Probe", Truth::False)
                    .is_some()
            })
    }

    /// Adds the finalizer and the record in one write, which fails if anything has changed since
    /// they were decided on.
    pub async fn claim(
        &mut self,
        annotations: Vec<(&'static str, Option<String>)>,
    ) -> Result<(), Fault> {
        let edits = Edits {
            annotations,
            finalizer: Some(true),
            ..Edits::default()
        };
        if !self.context.is_rehearsal() {
            self.write(Part::MetadataAndSpec, &edits).await?;
            self.context.assume_object(self.object.meta());
        }
        Ok(())
    }

    pub async fn commit(&mut self, edits: &Edits) -> Result<(), Fault> {
        if self.context.is_rehearsal() {
            self.rehearse(edits);
            return Ok(());
        }
        self.write_rebasing(Part::MetadataAndSpec, edits).await?;
        match edits.finalizer {
            Some(false) => Ok(()),
            _ => self.write_rebasing(Part::Status, edits).await,
        }
    }

    /// Our own bookkeeping and the status are no news to somebody who plans a takeover.
    fn rehearse(&self, edits: &Edits) {
        let Some(notes) = &self.context.notes else {
            return;
        };
        let spec = edits
            .patch
            .as_ref()
            .and_then(|patch| patch["spec"].as_object());
        for field in spec.into_iter().flat_map(Map::keys) {
            let change = Change::update("patch", format!("spec.{field} of this object"));
            notes.lock().changes.push(change);
        }
        if edits.finalizer == Some(false) {
            let change = Change::delete("patch", "the finalizer of this object");
            notes.lock().changes.push(change);
        }
    }

    async fn write_rebasing(&mut self, part: Part, edits: &Edits) -> Result<(), Fault> {
        for _ in 0..REBASES {
            match self.write(part, edits).await {
                Err(ApiError::Conflict) if self.rebase(edits).await? => {}
                Err(ApiError::NotFound) if edits.finalizer == Some(false) => return Ok(()),
                written => return Ok(written?),
            }
        }
        Err(Fault::Halted)
    }

    /// Takes up the live object, if the edits still hold for it.
    async fn rebase(&mut self, edits: &Edits) -> Result<bool, Fault> {
        let live = self.store.fetch(&self.context.key).await;
        let Some(live) = live.map_err(|error| failed_read(&T::KIND, &error))? else {
            return Ok(false);
        };
        let (old, new) = (self.object.meta(), live.meta());
        // A merge patch replaces a list whole, so it would undo what others added.
        let edits_lists = edits.patch.as_ref().is_some_and(|patch| {
            ["finalizers", "ownerReferences"]
                .iter()
                .any(|list| patch["metadata"].get(list).is_some())
        });
        if (&old.uid, old.generation) != (&new.uid, new.generation)
            || new.is_moving()
            || edits_lists
        {
            return Ok(false);
        }
        self.json = Self::encode(&live)?;
        self.object = live;
        self.is_rebased = true;
        Ok(true)
    }

    async fn write(&mut self, part: Part, edits: &Edits) -> Result<(), ApiError> {
        let declaration = &self.context.controller().declaration;
        if declaration.foreign {
            return Ok(());
        }
        let finalizer = declaration.finalizer.zip(edits.finalizer);
        let finalizer = finalizer.and_then(|(f, on)| finalizer_patch(self.object.meta(), f, on));
        // Most runs change nothing, and need not copy the object to find that out.
        if part == Part::MetadataAndSpec
            && finalizer.is_none()
            && edits.are_of_status(self.object.meta())
        {
            return Ok(());
        }
        let mut wanted = self.json.clone();
        edits.apply(&mut wanted, declaration.contract);
        if let Some(patch) = &finalizer {
            json_patch::merge(&mut wanted, patch);
        }
        if part.patch(&self.json, &wanted).is_none() {
            return Ok(());
        }
        let version = self
            .store
            .state()
            .map_err(|missing| ApiError::Other(wait_for(&missing)))?;
        // Through the type, which drops what the kind's schema lacks and converts the rest.
        let stored = || match version == T::KIND.preferred_version() {
            true => Ok(Cow::Borrowed(&self.json)),
            false => self.object.encode(&version).map(Cow::Owned),
        };
        let served = T::decode(T::KIND.preferred_version(), wanted)
            .and_then(|wanted| Ok((stored()?, wanted.encode(&version)?)));
        let (stored, wanted) = served.map_err(|error| ApiError::Other(unencodable(error)))?;
        let Some(patch) = part.patch(&stored, &wanted) else {
            return Ok(());
        };
        if !self.context.leads() {
            return Err(ApiError::Other(Fault::Halted));
        }
        let subresource = if part == Part::Status { "/status" } else { "" };
        let api = self.context.shared.api(&declaration.kind, &version);
        let reply = api.patch(self.object.meta(), subresource, patch).await?;
        let written = T::decode(&version, reply).map_err(|e| ApiError::Other(unencodable(e)))?;
        self.json = Self::encode(&written).map_err(ApiError::Other)?;
        // Our own reply, even if the cache is already further: later writes must conflict then.
        self.object = self.store.written(written);
        Ok(())
    }
}

impl Edits {
    fn are_of_status(&self, object: &ObjectMeta) -> bool {
        let edits = |part| self.patch.as_ref().is_some_and(|it| it.get(part).is_some());
        let mut annotations = self.annotations.iter();
        !edits("metadata")
            && !edits("spec")
            && annotations.all(|(name, value)| object.annotation(name) == value.as_deref())
    }

    fn apply(&self, object: &mut Value, contract: Contract) {
        if let Some(patch) = &self.patch {
            json_patch::merge(object, patch);
        }
        for (name, value) in &self.annotations {
            json_patch::merge(
                object,
                &json!({"metadata": {"annotations": {*name: value}}}),
            );
        }
        contract.set_conditions(object, &self.conditions, &clock::rfc3339());
        for name in &self.removed_conditions {
            contract.remove_condition(object, name);
        }
        if self.provisioned {
            contract.set_provisioned(object);
        }
        if let Some(ready) = self.ready {
            contract.set_ready(object, ready);
        }
    }
}

impl Part {
    fn patch(self, stored: &Value, wanted: &Value) -> Option<Value> {
        let mut patch = Map::new();
        let fields: &[&str] = match self {
            Self::MetadataAndSpec => &["metadata", "spec"],
            Self::Status => &["status"],
        };
        for &field in fields.iter().filter(|it| stored[it] != wanted[it]) {
            let own = |object: &Value| {
                let mut part = object[field].clone();
                if let Some(Value::Object(annotations)) = part.get_mut("annotations")
                    && field == "metadata"
                {
                    annotations.remove(CONVERSION_DATA_ANNOTATION);
                }
                Value::from_iter([(field, part)])
            };
            if let Some(Value::Object(changed)) = difference(&own(stored), &own(wanted)) {
                patch.extend(changed);
            }
        }
        (!patch.is_empty()).then_some(patch.into())
    }
}

/// The merge patch from `old` to `new`. It names only fields that one of them has, so fields that
/// we do not know survive, also beside a removed one. A part of the status that goes is removed
/// whole, since an emptied one would still say that there is such a thing.
pub(crate) fn difference(old: &Value, new: &Value) -> Option<Value> {
    let mut patch = by_field(old, new)?;
    if let Some(status) = patch.get_mut("status") {
        remove_whole(status, &new["status"]);
    }
    Some(patch)
}

fn remove_whole(patch: &mut Value, new: &Value) {
    for (name, part) in patch.as_object_mut().into_iter().flatten() {
        match &new[name] {
            Value::Null => *part = Value::Null,
            kept => remove_whole(part, kept),
        }
    }
}

fn by_field(old: &Value, new: &Value) -> Option<Value> {
    let nested = |value: &Value| value.is_object() || value.is_null();
    if old == new {
        return None;
    }
    if !(nested(old) && nested(new)) {
        return Some(new.clone());
    }
    let names = [old, new]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(Map::keys);
    let patch: Map<_, _> = names
        .filter_map(|name| Some((name.clone(), by_field(&old[name], &new[name])?)))
        .collect();
    (!patch.is_empty()).then_some(patch.into())
}

fn unencodable(error: String) -> Fault {
    Fault::rejected(
        "InternalError",
        format!("this object cannot be converted: {error}"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_of_the_status_is_removed_whole() {
        let old = json!({"status": {"host": {"id": "a"}, "net": {"lb": {"id": "b"}, "id": 1}}});
        let new = json!({"status": {"net": {"id": 1}}});
        let patch = json!({"status": {"host": null, "net": {"lb": null}}});
        assert_eq!(difference(&old, &new), Some(patch));
    }

    #[test]
    fn a_patch_names_only_what_differs() {
        let old = json!({"a": {"same": 1, "changed": [1], "removed": 1}, "gone": {"known": 1}});
        let new = json!({"a": {"same": 1, "changed": [2], "added": 1}, "empty": {}});
        let patch = json!({
            "a": {"changed": [2], "removed": null, "added": 1},
            "gone": {"known": null},
        });
        assert_eq!(difference(&old, &new), Some(patch));
        assert_eq!(
            difference(&json!({}), &json!({"status": {"empty": {}}})),
            None
        );
    }
}
