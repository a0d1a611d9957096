//! An entry of `spec.resources`, on its way to being applied.

use std::fmt;

use capstan_api::Kind;
use capstan_azure_api::refusals;
use capstan_reconcile::{Fault, KindName, Why};
use serde_json::{Map, Value, json};

use super::{Owned, Owner, drift, policy};
use crate::aso::{self, Metadata};

const OPERATOR_PREFIX: &str = "serviceoperator.azure.com/";
/// ASO's notes to itself, which come along when a live object is pasted into a list.
const OPERATOR_ANNOTATIONS: [&str; 5] = [
    "latest-reconciled-generation",
    "operator-namespace",
    "poller-resume-id",
    "poller-resume-token",
    "resource-id",
];

#[derive(Clone, Debug)]
pub struct Wanted {
    pub kind: KindName,
    pub name: String,
    pub json: Value,
    /// Spec fields that must go from the live object, whoever set them.
    pub unwanted: Vec<&'static str>,
    /// Why it must not be applied as it stands.
    pub objection: Option<Why>,
    /// Where the user wrote it.
    place: String,
}

impl Wanted {
    /// Checks again what admission checks, which an object may predate.
    pub fn list<O: Owner>(owner: &O) -> Result<Vec<Self>, Fault> {
        let refusals = refusals(owner.resources(), owner.namespace());
        if !refusals.is_empty() {
            let each = refusals
                .iter()
                .map(|it| format!("{}: {}", it.field, it.message));
            let message = each.collect::<Vec<_>>().join("; ");
            return Err(Fault::rejected("InvalidResource", message));
        }
        let entries = owner.resources().iter().enumerate();
        let wanted = entries.map(|(index, entry)| {
            Ok(Self {
                kind: aso::kind_name(entry.text("/apiVersion"), entry.text("/kind"))?,
                name: entry.name().into(),
                json: manifest(&entry.0),
                unwanted: Vec::new(),
                objection: None,
                place: format!(
                    "spec.resources[{index}] of {} {}",
                    O::KIND.kind(),
                    owner.name()
                ),
            })
        });
        wanted.collect()
    }

    /// The list's first entry of that kind, which it must have.
    pub fn principal<'a>(list: &'a mut [Self], kind: &Kind) -> Result<&'a mut Self, Fault> {
        let found = list.iter_mut().find(|it| aso::is_kind(&it.kind, kind));
        found.ok_or_else(|| {
            let message = format!("spec.resources has no {kind}; add one");
            Fault::rejected("InvalidResource", message)
        })
    }

    pub(super) fn is(&self, owned: &Owned) -> bool {
        (&self.kind.group, &self.kind.kind) == (&owned.kind.group, &owned.kind.kind)
            && self.name == owned.object.name()
    }

    /// The value at a dotted path under `spec`.
    pub fn spec(&self, path: &str) -> &Value {
        path.split('.')
            .fold(&self.json["spec"], |at, name| &at[name])
    }

    /// Sets a field under `spec`. If the user said something else, objects with both values.
    pub fn impose(&mut self, path: &str, value: impl Into<Value>, source: &str) {
        let (value, stated) = (value.into(), self.spec(path));
        if !stated.is_null() && *stated != value {
            let problem = format!(
                "is {stated}, but {source} makes it {value}; remove one or make them agree"
            );
            return self.object(path, &problem);
        }
        let mut at = Some(&mut self.json);
        for name in ["spec"].into_iter().chain(path.split('.')) {
            at = at.and_then(|at| {
                if at.is_null() {
                    *at = json!({});
                }
                Some(at.as_object_mut()?.entry(name).or_insert(Value::Null))
            });
        }
        match at {
            Some(at) => *at = value,
            None => self.object(path, "cannot be set, since a field above it is not a map"),
        }
    }

    /// As [`Self::impose`], for a Kubernetes version, which Azure spells without the `v`.
    pub fn impose_version(&mut self, field: &str, version: &str, source: &str) {
        let bare = |version: &str| version.trim().trim_start_matches('v').to_owned();
        if bare(version).is_empty() {
            return;
        }
        if let Some(Value::String(stated)) = self.json.pointer_mut(&format!("/spec/{field}")) {
            *stated = bare(stated);
        }
        self.impose(field, bare(version), source);
    }

    pub fn object(&mut self, path: &str, problem: &str) {
        let message = format!("spec.{path} in {} {problem}", self.place);
        (self.objection).get_or_insert(Why::new("ConflictingValue", message));
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.kind, self.name)
    }
}

/// The entry without what the API server, ASO and this provider write themselves.
fn manifest(entry: &Value) -> Value {
    let mut json = entry.clone();
    remove_nulls(&mut json);
    if let Some(fields) = json.as_object_mut() {
        fields.remove("status");
    }
    if let Some(Value::Object(metadata)) = json.get_mut("metadata") {
        metadata
            .retain(|name, _| ["name", "labels", "annotations", "finalizers"].contains(&&**name));
        retain(metadata, "labels", |name| {
            !name.starts_with(OPERATOR_PREFIX)
        });
        retain(metadata, "annotations", |name| {
            let note = name.strip_prefix(OPERATOR_PREFIX);
            !note.is_some_and(|note| OPERATOR_ANNOTATIONS.contains(&note))
                && ![drift::APPLIED, policy::SAVED].contains(&name)
        });
    }
    json
}

fn retain(metadata: &mut Map<String, Value>, map: &str, keep: fn(&str) -> bool) {
    if let Some(Value::Object(map)) = metadata.get_mut(map) {
        map.retain(|name, _| keep(name));
    }
}

fn remove_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(remove_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        _ => {}
    }
}

#[cfg(test)]
impl Wanted {
    pub fn sample(kind: &Kind, spec: Value) -> Self {
        let mut owner = capstan_azure_api::AzureASOManagedCluster::default();
        owner.spec.resources = vec![capstan_azure_api::Embedded(json!({
            "apiVersion": kind.api_version("v1api20240901"),
            "kind": kind.kind(),
            "metadata": {"name": "a"},
            "spec": spec,
        }))];
        Self::list(&owner).unwrap().remove(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::aso::MANAGED_CLUSTER;

    #[test]
    fn a_contradiction_names_both_values_and_changes_neither() {
        let mut wanted = Wanted::sample(&MANAGED_CLUSTER, json!({"kubernetesVersion": "1.32.1"}));
        wanted.impose_version("kubernetesVersion", "v1.33.2", "spec.version");
        let message = &wanted.objection.as_ref().unwrap().message;
        assert!(
            message.contains("1.32.1") && message.contains("1.33.2"),
            "{message}"
        );
        assert_eq!(wanted.spec("kubernetesVersion"), "1.32.1");
    }

    #[test]
    fn the_spelling_of_a_version_is_no_contradiction() {
        let mut wanted = Wanted::sample(&MANAGED_CLUSTER, json!({"kubernetesVersion": "v1.33.2"}));
        wanted.impose_version("kubernetesVersion", "v1.33.2\n", "spec.version");
        assert_eq!(wanted.objection, None);
        assert_eq!(wanted.spec("kubernetesVersion"), "1.33.2");
    }

    #[test]
    fn a_field_of_the_wrong_type_is_reported() {
        let mut wanted = Wanted::sample(&MANAGED_CLUSTER, json!({"networkProfile": "azure"}));
        wanted.impose("networkProfile.podCidr", "10.0.0.0/16", "the Cluster");
        assert!(wanted.objection.unwrap().message.contains("networkProfile"));
    }

    #[test]
    fn a_pasted_live_object_loses_what_others_wrote() {
        let pasted = json!({
            "metadata": {
                "name": "a", "uid": "1", "resourceVersion": "2", "creationTimestamp": null,
                "labels": {"serviceoperator.azure.com/owner-uid": "3", "team": "b"},
                "annotations": {"serviceoperator.azure.com/resource-id": "/x", drift::APPLIED: "1", policy::SAVED: "", aso::CREDENTIAL_FROM: "c"},
            },
            "spec": {"tags": null},
            "status": {},
        });
        let metadata = json!({"name": "a", "labels": {"team": "b"}, "annotations": {aso::CREDENTIAL_FROM: "c"}});
        assert_eq!(manifest(&pasted), json!({"metadata": metadata, "spec": {}}));
    }
}
