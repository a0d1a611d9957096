//! A kind's versions, and the CRD that publishes them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{CustomResourceDefinition, Defined, Kind, Schema, Step, Watched, convert, path};

/// One provider's kinds.
pub struct Api {
    /// Each Cluster API contract that is met, with the versions that meet it joined by `_`.
    pub contracts: &'static [(&'static str, &'static str)],
    pub definitions: &'static [fn() -> &'static Definition],
}

impl Api {
    /// The CRDs, storing the newest version. Where a webhook converts, its address is left to
    /// whoever installs them.
    pub fn crds(&self) -> Vec<CustomResourceDefinition> {
        let crds = self.definitions.iter().map(|get| get().crd(self.contracts));
        crds.collect()
    }

    /// The names of the CRDs, which cost far less than the CRDs.
    pub fn crd_names(&self) -> Vec<String> {
        let names = self.definitions.iter().map(|get| get().kind.crd_name());
        names.collect()
    }

    /// Converts an object of any of these kinds to `api_version`.
    pub fn convert(&self, object: Value, api_version: &str) -> Result<Value, String> {
        let text = |field| object.get(field).and_then(Value::as_str).unwrap_or("");
        let (kind, from) = (text("kind").to_owned(), text("apiVersion").to_owned());
        let (group, from) = from.split_once('/').unwrap_or_default();
        let mut definitions = self.definitions.iter().map(|get| get());
        let definition = definitions
            .find(|it| it.kind.kind() == kind && it.kind.group() == group)
            .ok_or_else(|| format!("kind {kind:?} of group {group:?} is not served here"))?;
        match api_version.split_once('/') {
            Some((wanted, to)) if wanted == group => definition.convert(object, from, to),
            _ => Err(format!("{kind} cannot be converted to {api_version:?}")),
        }
    }
}

/// A column of `kubectl get`.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Column {
    name: &'static str,
    json_path: &'static str,
    #[serde(rename = "type")]
    type_: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    priority: Option<i32>,
}

impl Column {
    pub const AGE: Self = Self {
        type_: "date",
        ..Self::new("Age", ".metadata.creationTimestamp")
    };
    pub const CLUSTER: Self = Self::new(
        "Cluster",
        r".metadata.labels['cluster\.x-k8s\.io/cluster-name']",
    );
    pub const MACHINE: Self = Self::new(
        "Machine",
        r#".metadata.ownerReferences[?(@.kind=="Machine")].name"#,
    );
    pub const PAUSED: Self = Self::new(
        "Paused",
        r#".status.conditions[?(@.type=="Paused")].status"#,
    )
    .wide(10);
    pub const PROVISIONED: Self = Self::new("Provisioned", ".status.initialization.provisioned");
    pub const READY: Self = Self::new("Ready", ".status.ready");

    pub const fn new(name: &'static str, json_path: &'static str) -> Self {
        Self {
            name,
            json_path,
            type_: "string",
            priority: None,
        }
    }

    #[must_use]
    pub const fn integer(mut self) -> Self {
        self.type_ = "integer";
        self
    }

    /// Shows the column only with `-o wide`.
    #[must_use]
    pub const fn wide(mut self, priority: i32) -> Self {
        self.priority = Some(priority);
        self
    }
}

/// One served version of a kind.
#[derive(Clone, Debug)]
pub struct Version {
    pub(crate) name: &'static str,
    pub schema: Schema,
    pub columns: Vec<Column>,
    pub deprecated: bool,
}

impl Version {
    fn json(&self, stored: bool) -> Value {
        json!({
            "name": self.name,
            "served": true,
            "storage": stored,
            "deprecated": self.deprecated.then_some(true),
            "schema": { "openAPIV3Schema": self.schema.json() },
            "subresources": self.schema.has("status").then(|| json!({ "status": {} })),
            "additionalPrinterColumns": (!self.columns.is_empty()).then_some(&self.columns),
        })
    }
}

/// The older version of a kind, and the steps from it to the hub.
#[derive(Debug)]
pub(crate) struct Spoke {
    pub version: Version,
    pub steps: Vec<Step>,
}

/// Everything that is published about a kind.
#[derive(Debug)]
pub struct Definition {
    pub(crate) kind: Kind,
    pub(crate) hub: Version,
    spoke: Option<Spoke>,
    unserved: Vec<&'static str>,
    twin: Option<&'static str>,
    categorised: bool,
    short_name: Option<&'static str>,
    labels: Vec<&'static str>,
}

impl Definition {
    /// A kind served at the first of its `KIND`'s versions, with the schema of `T`.
    pub fn of<T: Watched + JsonSchema>() -> Self {
        let mut schema = Schema::of::<T>();
        schema
            .add::<String>(
                "apiVersion",
                "The group and version of this object's schema.",
            )
            .add::<String>("kind", "The kind of this object.")
            .require("", &[])
            .put("metadata", json!({ "type": "object" }));
        let hub = Version {
            name: T::KIND.preferred_version(),
            schema,
            columns: Vec::new(),
            deprecated: false,
        };
        Self {
            kind: T::KIND,
            hub,
            spoke: None,
            unserved: Vec::new(),
            twin: None,
            categorised: true,
            short_name: None,
            labels: Vec::new(),
        }
    }

    /// Adjusts the newest version.
    #[must_use]
    pub fn hub(mut self, edit: impl FnOnce(&mut Version)) -> Self {
        edit(&mut self.hub);
        self
    }

    /// Also serves an older, deprecated version: the hub with `steps` undone, then edited.
    #[must_use]
    pub fn spoke(
        mut self,
        name: &'static str,
        steps: Vec<Step>,
        edit: impl FnOnce(&mut Version),
    ) -> Self {
        let mut version = Version {
            name,
            deprecated: true,
            ..self.hub.clone()
        };
        for step in steps.iter().rev() {
            step.undo_in(&mut version.schema);
        }
        edit(&mut version);
        self.spoke = Some(Spoke { version, steps });
        self
    }

    /// Also serves the hub's schema under an older, deprecated name, which needs no conversion.
    #[must_use]
    pub fn twin(mut self, name: &'static str) -> Self {
        self.twin = Some(name);
        self
    }

    /// Keeps the kind out of `kubectl get cluster-api`.
    #[must_use]
    pub fn uncategorised(mut self) -> Self {
        self.categorised = false;
        self
    }

    #[must_use]
    pub fn short_name(mut self, name: &'static str) -> Self {
        self.short_name = Some(name);
        self
    }

    /// Gives the CRD a label with no value.
    #[must_use]
    pub fn labelled(mut self, label: &'static str) -> Self {
        self.labels.push(label);
        self
    }

    /// Lists a retired version, since `status.storedVersions` may still name it.
    #[must_use]
    pub fn unserved(mut self, name: &'static str) -> Self {
        self.unserved.push(name);
        self
    }

    /// Reads JSON at `version` into the hub type. An error names the field.
    pub fn decode<T: Defined + DeserializeOwned>(version: &str, json: Value) -> Result<T, String> {
        let json = convert_as::<T>(json, version, T::KIND.preferred_version())?;
        serde_path_to_error::deserialize(json).map_err(|error| error.to_string())
    }

    /// Writes the hub type as JSON at `version`.
    pub fn encode<T: Defined + Serialize>(version: &str, object: &T) -> Result<Value, String> {
        let mut json = serde_json::to_value(object).map_err(|error| error.to_string())?;
        let api_version = T::KIND.api_version(T::KIND.preferred_version());
        path::put(&mut json, "apiVersion", json!(api_version));
        path::put(&mut json, "kind", json!(T::KIND.kind()));
        convert_as::<T>(json, T::KIND.preferred_version(), version)
    }

    /// Converts between two served versions.
    pub fn convert(&self, object: Value, from: &str, to: &str) -> Result<Value, String> {
        let hub = self.hub.name;
        match &self.spoke {
            _ if from == to && self.kind.versions().contains(&to) => Ok(object),
            Some(spoke) if (from, to) == (spoke.version.name, hub) => {
                Ok(convert::to_hub(self, spoke, object))
            }
            Some(spoke) if (from, to) == (hub, spoke.version.name) => {
                Ok(convert::to_spoke(self, spoke, object))
            }
            _ => Err(format!(
                "{} cannot be converted from {from:?} to {to:?}; its versions are {}",
                self.kind,
                self.kind.versions().join(" and ")
            )),
        }
    }

    #[expect(
        clippy::expect_used,
        reason = "the input is fixed at compile time, and every provider's tests build its CRDs"
    )]
    fn crd(&self, contracts: &[(&str, &str)]) -> CustomResourceDefinition {
        let labels: BTreeMap<_, _> = contracts
            .iter()
            .map(|(contract, versions)| (format!("cluster.x-k8s.io/{contract}"), *versions))
            .chain(self.labels.iter().map(|label| (label.to_string(), "")))
            .collect();
        let unserved = self.unserved.iter().map(|name| {
            let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
            json!({"name": name, "served": false, "storage": false, "schema": {"openAPIV3Schema": anything}})
        });
        let twin = self.twin.map(|name| Version {
            name,
            deprecated: true,
            ..self.hub.clone()
        });
        let versions: Vec<_> = unserved
            .chain(twin.map(|twin| twin.json(false)))
            .chain(self.spoke.iter().map(|spoke| spoke.version.json(false)))
            .chain([self.hub.json(true)])
            .collect();
        let kind = self.kind.kind();
        let crd = json!({
            "metadata": { "name": self.kind.crd_name(), "labels": labels },
            "spec": {
                "group": self.kind.group(),
                "scope": if self.kind.is_namespaced() { "Namespaced" } else { "Cluster" },
                "names": {
                    "kind": kind,
                    "listKind": format!("{kind}List"),
                    "plural": self.kind.plural(),
                    "singular": kind.to_lowercase(),
                    "shortNames": self.short_name.map(|name| [name]),
                    "categories": self.categorised.then_some(["cluster-api"]),
                },
                "conversion": self.spoke.as_ref().map(|_| json!({ "strategy": "Webhook" })),
                "versions": versions,
            },
        });
        serde_json::from_value(crd).expect("a definition is a well-formed CRD")
    }
}

/// A definition holds its schemas from its first use on, and the hub alone needs none.
fn convert_as<T: Defined>(object: Value, from: &str, to: &str) -> Result<Value, String> {
    match from == to && to == T::KIND.preferred_version() {
        true => Ok(object),
        false => T::definition().convert(object, from, to),
    }
}
