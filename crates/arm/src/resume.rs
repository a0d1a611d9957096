//! Operations in `status.longRunningOperationStates`, as the Go provider writes and reads them.

use std::collections::BTreeSet;
use std::sync::Arc;

use azure_core::http::Method;
use base64::prelude::{BASE64_URL_SAFE, Engine};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::operation::{Monitor, Operation};
use crate::{Arm, Id};

/// For each kind, the Go provider's service and the Go SDK's client.
const SERVICES: &[(&str, &str, &str)] = &[
    ("disks", "disks", "Disks"),
    ("loadBalancers", "loadbalancers", "LoadBalancers"),
    (
        "loadBalancers/inboundNatRules",
        "inboundnatrules",
        "InboundNatRules",
    ),
    ("networkInterfaces", "interfaces", "Interfaces"),
    ("networkSecurityGroups", "securitygroups", "SecurityGroups"),
    ("privateDnsZones", "privatedns", "PrivateZones"),
    (
        "privateDnsZones/virtualNetworkLinks",
        "privatedns",
        "VirtualNetworkLinks",
    ),
    ("publicIPAddresses", "publicips", "PublicIPAddresses"),
    ("routeTables", "routetables", "RouteTables"),
    ("virtualMachines", "virtualmachine", "VirtualMachines"),
    (
        "virtualMachines/extensions",
        "vmextensions",
        "VirtualMachineExtensions",
    ),
    (
        "virtualMachineScaleSets",
        "scalesets",
        "VirtualMachineScaleSets",
    ),
    (
        "virtualMachineScaleSets/virtualMachines",
        "scalesetvms",
        "VirtualMachineScaleSetVMs",
    ),
    (
        "virtualNetworks/virtualNetworkPeerings",
        "vnetpeerings",
        "VirtualNetworkPeerings",
    ),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct State {
    #[serde(rename = "type")]
    method: String,
    resource_group: String,
    service_name: String,
    name: String,
    /// The Go SDK's resume token.
    data: String,
}

/// What one run of one object knows of operations.
pub(crate) struct Run {
    /// Those of its status that it has not come to yet.
    stored: Vec<State>,
    touched: BTreeSet<Id>,
}

impl Arm {
    /// The same connection, for one run of an object whose status lists these operations.
    #[must_use]
    pub fn resuming<T: Serialize>(&self, stored: &[T]) -> Self {
        let run = Run {
            stored: stored.iter().filter_map(convert).collect(),
            touched: BTreeSet::new(),
        };
        Self {
            run: Some(Arc::new(Mutex::new(run))),
            ..self.clone()
        }
    }

    /// What that status should list now.
    pub fn states<T: DeserializeOwned>(&self) -> Vec<T> {
        let Some(run) = &self.run else {
            return Vec::new();
        };
        let run = run.lock();
        let running = run.touched.iter().filter_map(|id| {
            let (operation, _) = self.shared.operations.running(id)?;
            Some(State::of(id, &operation))
        });
        let mut states: Vec<_> = running.chain(run.stored.iter().cloned()).collect();
        states.sort_by(|a, b| (&a.service_name, &a.name).cmp(&(&b.service_name, &b.name)));
        states.iter().filter_map(convert).collect()
    }

    /// Notes that the run has come to a resource, and returns the operation that was stored for it.
    pub(crate) fn touch(&self, id: &Id) -> Option<Operation> {
        let mut run = self.run.as_ref()?.lock();
        run.touched.insert(id.clone());
        let own: Vec<_> = run.stored.extract_if(.., |it| it.is_about(id)).collect();
        let url = self.url(id, None, &[]).ok()?;
        // Tenants can write a status.
        own.last()?.operation(id, url, |link| self.own_link(link))
    }
}

fn convert<T: Serialize, U: DeserializeOwned>(from: &T) -> Option<U> {
    serde_json::from_value(serde_json::to_value(from).ok()?).ok()
}

fn service(id: &Id) -> (String, &'static str) {
    let kind = id.kind().to_lowercase();
    let kind = kind.split_once('/').map_or("", |(_, kind)| kind);
    match SERVICES.iter().find(|it| it.0.eq_ignore_ascii_case(kind)) {
        Some((_, service, client)) => ((*service).into(), client),
        None => (kind.into(), ""),
    }
}

impl State {
    fn of(id: &Id, operation: &Operation) -> Self {
        let (service_name, client) = service(id);
        // The Go provider drops a token of a type that it does not expect, and reads the resource.
        let (method, sent, response) = match operation.method {
            Method::Delete => ("DELETE", "DELETE", "Delete"),
            Method::Put => ("PUT", "PUT", "CreateOrUpdate"),
            Method::Patch => ("PUT", "PATCH", "Update"),
            _ => ("PUT", "POST", "Action"),
        };
        let token = match &operation.monitor {
            Monitor::Status(url) => json!({
                "asyncURL": url.as_str(),
                "origURL": operation.url.as_str(),
                "method": sent,
                "state": "InProgress",
            }),
            Monitor::Location(url) => {
                json!({"type": "loc", "pollURL": url.as_str(), "state": "InProgress"})
            }
        };
        let token = json!({"type": format!("{client}Client{response}Response"), "token": token});
        Self {
            method: method.into(),
            resource_group: id.group_name().unwrap_or_default().into(),
            service_name,
            name: id.name().into(),
            data: BASE64_URL_SAFE.encode(token.to_string()),
        }
    }

    fn is_about(&self, id: &Id) -> bool {
        let group = id.group_name().unwrap_or_default();
        self.service_name == service(id).0
            && self.name.to_lowercase() == id.name().to_lowercase()
            && self.resource_group.to_lowercase() == group.to_lowercase()
    }

    fn operation(
        &self,
        id: &Id,
        url: Url,
        trusted: impl Fn(&str) -> Option<Url>,
    ) -> Option<Operation> {
        let data = BASE64_URL_SAFE.decode(&self.data).ok()?;
        let token = &serde_json::from_slice::<Value>(&data).ok()?["token"];
        let link = |field: &str| trusted(token[field].as_str()?);
        let monitor = match token["type"].as_str() {
            Some("loc") => Monitor::Location(link("pollURL")?),
            _ => Monitor::Status(link("asyncURL")?),
        };
        let (method, verb) = match (&*self.method, token["method"].as_str()) {
            ("DELETE", _) => (Method::Delete, "delete"),
            (_, Some("PATCH")) => (Method::Patch, "update"),
            (_, Some("POST")) => (Method::Post, "update"),
            _ => (Method::Put, "create or update"),
        };
        Some(Operation {
            monitor,
            method,
            url: link("origURL").unwrap_or(url),
            doing: format!("{verb} {}", id.describe()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_go_providers_state_opens_and_is_written_back() {
        let url = |path: &str| Url::parse(&format!("https://arm.example/{path}")).unwrap();
        let token = json!({
            "type": "VirtualMachinesClientCreateOrUpdateResponse",
            "token": {
                "asyncURL": "https://arm.example/operation",
                "origURL": "https://arm.example/machine",
                "method": "PUT",
                "state": "InProgress",
            },
        });
        let stored = json!({
            "type": "PUT", "resourceGroup": "g", "serviceName": "virtualmachine", "name": "m",
            "data": BASE64_URL_SAFE.encode(token.to_string()),
        });
        let state: State = convert(&stored).unwrap();
        let group = Id::subscription("s").group("g");
        let id = group.resource("Microsoft.Compute/virtualMachines", "m");
        assert!(state.is_about(&id));
        assert!(!state.is_about(&group.resource("Microsoft.Compute/disks", "m")));

        let operation = state.operation(&id, url("machine"), |link| link.parse().ok());
        let operation = operation.unwrap();
        assert_eq!(operation.monitor, Monitor::Status(url("operation")));
        assert_eq!(State::of(&id, &operation), state);
        assert_eq!(state.operation(&id, url("machine"), |_| None), None);
    }
}
