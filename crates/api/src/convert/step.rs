use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::types::FailureDomain;
use crate::{Schema, duration, path};

/// One difference between a spoke and its hub. Paths are dotted, from the top of the object.
///
/// A field that only the spoke has needs no step: add it to the spoke's schema.
#[derive(Clone, Debug)]
pub struct Step(Change);

#[derive(Clone, Debug)]
enum Change {
    Moved { spoke: String, hub: String },
    Added(String),
    FailureDomains(String),
    Seconds { spoke: String, hub: String },
    ZeroIsUnset(String),
    Down(fn(&mut Value)),
}

impl Step {
    /// A field with another name or place.
    pub fn moved(spoke: &str, hub: &str) -> Self {
        let (spoke, hub) = (spoke.to_owned(), hub.to_owned());
        Self(Change::Moved { spoke, hub })
    }

    /// A field that only the hub has.
    pub fn added(hub: &str) -> Self {
        Self(Change::Added(hub.to_owned()))
    }

    /// A status field that contract v1beta2 keeps under `status.deprecated.v1beta1`.
    pub fn deprecated(field: &str) -> Self {
        let hub = format!("status.deprecated.v1beta1.{field}");
        Self::moved(&format!("status.{field}"), &hub)
    }

    /// The two styles of condition, which change places between the contracts.
    pub fn conditions() -> [Self; 2] {
        let standard = Self::moved("status.v1beta2.conditions", "status.conditions");
        [Self::deprecated("conditions"), standard]
    }

    /// `status.ready`, which became `status.initialization.provisioned`.
    pub fn initialization() -> Self {
        Self::moved("status.ready", "status.initialization.provisioned")
    }

    /// Failure domains: a map in the spoke, a list sorted by name in the hub.
    pub fn failure_domains(path: &str) -> Self {
        Self(Change::FailureDomains(path.to_owned()))
    }

    /// A Go duration in the spoke, whole seconds in the hub.
    pub fn seconds(spoke: &str, hub: &str) -> Self {
        let (spoke, hub) = (spoke.to_owned(), hub.to_owned());
        Self(Change::Seconds { spoke, hub })
    }

    /// A field whose `false` or `0` means "unset" in the spoke, but not in the hub.
    /// `devices[].dhcp4` names that field in every item of a list.
    pub fn zero_is_unset(path: &str) -> Self {
        Self(Change::ZeroIsUnset(path.to_owned()))
    }

    /// Fills in what the spoke expects and the hub leaves unsaid.
    pub fn spoke_needs(fill: fn(&mut Value)) -> Self {
        Self(Change::Down(fill))
    }

    pub(super) fn up(&self, object: &mut Value) {
        match &self.0 {
            Change::Moved { spoke, hub } => carry(object, spoke, hub, Some),
            Change::FailureDomains(at) => carry(object, at, at, domains_as_list),
            Change::Seconds { spoke, hub } => carry(object, spoke, hub, |text| {
                let seconds = duration::parse(text.as_str()?).ok()?.as_secs();
                Some(json!(i32::try_from(seconds).unwrap_or(i32::MAX)))
            }),
            Change::ZeroIsUnset(at) => path::remove_zero(object, at),
            Change::Added(_) | Change::Down(_) => {}
        }
    }

    pub(super) fn down(&self, object: &mut Value) {
        match &self.0 {
            Change::Moved { spoke, hub } => carry(object, hub, spoke, Some),
            Change::Added(at) => drop(path::take(object, at)),
            Change::FailureDomains(at) => carry(object, at, at, domains_as_map),
            Change::Seconds { spoke, hub } => carry(object, hub, spoke, |seconds| {
                Some(json!(duration::format(Duration::from_secs(
                    seconds.as_u64()?
                ))))
            }),
            Change::ZeroIsUnset(at) => path::remove_zero(object, at),
            Change::Down(fill) => fill(object),
        }
    }

    /// Takes the hub's schema one step towards the spoke's.
    pub(crate) fn undo_in(&self, schema: &mut Schema) {
        match &self.0 {
            Change::Moved { spoke, hub } => {
                if let Some(field) = schema.take(hub) {
                    schema.put(spoke, field);
                }
            }
            Change::Added(at) => drop(schema.take(at)),
            Change::FailureDomains(at) => {
                let mut domain = Schema::of::<FailureDomain>();
                domain.require("", &[]).take("name");
                schema
                    .add::<BTreeMap<String, String>>(at, "Failure domains, by name.")
                    .set(at, json!({ "additionalProperties": domain.json() }));
            }
            Change::Seconds { spoke, hub } => {
                let field = schema.take(hub).unwrap_or_default();
                let meaning = field["description"].as_str().unwrap_or_default();
                schema.add::<String>(spoke, &format!("{meaning} A duration, such as 5m."));
            }
            Change::ZeroIsUnset(_) | Change::Down(_) => {}
        }
    }
}

fn carry(object: &mut Value, from: &str, to: &str, change: fn(Value) -> Option<Value>) {
    if let Some(value) = path::take(object, from).and_then(change) {
        path::put(object, to, value);
    }
}

fn domains_as_list(domains: Value) -> Option<Value> {
    let sorted: BTreeMap<String, Map<String, Value>> = serde_json::from_value(domains).ok()?;
    let list = sorted.into_iter().map(|(name, mut domain)| {
        domain.insert("name".to_owned(), json!(name));
        domain.entry("controlPlane").or_insert(json!(false));
        Value::Object(domain)
    });
    Some(list.collect())
}

fn domains_as_map(domains: Value) -> Option<Value> {
    let named = domains
        .as_array()?
        .iter()
        .cloned()
        .filter_map(|mut domain| {
            let name = path::take(&mut domain, "name")?.as_str()?.to_owned();
            path::remove_zero(&mut domain, "controlPlane");
            Some((name, domain))
        });
    Some(named.collect())
}
