//! AzureCluster.

mod brought;
mod changes;
mod faults;
mod fields;
mod installation;
mod lifecycle;
mod takeover;

use anyhow::Result;
use capstan_testbed::plane::{items, text};
use capstan_tests_azure::{Bed, LOCATION, with};
use serde_json::{Value, json};

pub const CLUSTER: &str = "AzureCluster";
pub const NAME: &str = "web";
const OWNED: &str = "sigs.k8s.io_cluster-api-provider-azure_cluster_web";
const BLOCK_MOVE: &str = "clusterctl.cluster.x-k8s.io/block-move";
const MARK: &str = "capstan.dev_owner";
const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";

/// The least cluster, with more in its spec.
pub fn cluster(bed: &Bed, name: &str, spec: Value) -> Value {
    with(bed.azure_cluster(name), json!({"spec": spec}))
}

/// A resource of Microsoft.Network as Azure shows it, or null.
fn network(bed: &Bed, kind: &str, name: &str) -> Value {
    bed.in_azure(&format!("Microsoft.Network/{kind}"), name)
}

fn id(bed: &Bed, group: &str, kind: &str, name: &str) -> String {
    (bed.subscription).resource_id(group, &format!("Microsoft.Network/{kind}"), name)
}

/// Makes a resource as somebody else would, with its group if that is missing.
fn seed(bed: &Bed, group: &str, kind: &str, name: &str, body: Value) -> Result<String> {
    let (group_id, here) = (
        bed.subscription.group_id(group),
        json!({"location": LOCATION}),
    );
    if bed.subscription.get(&group_id).is_none() {
        let theirs = json!({"tags": {"owner": "somebody"}});
        bed.subscription
            .put(&group_id, with(here.clone(), theirs))?;
    }
    let id = id(bed, group, kind, name);
    bed.subscription.put(&id, with(here, body))?;
    Ok(id)
}

fn vnet(range: &str, subnets: Value) -> Value {
    json!({"properties": {"addressSpace": {"addressPrefixes": [range]}, "subnets": subnets}})
}

/// A security rule, as a spec has it.
fn rule(name: &str, priority: u32, port: &str) -> Value {
    json!({
        "name": name, "description": "", "priority": priority, "protocol": "Tcp", "direction": "Inbound",
        "source": "*", "sourcePorts": "*", "destination": "*", "destinationPorts": port,
    })
}

/// A security rule, as Azure has it.
fn azure_rule(name: &str, priority: u32, port: &str) -> Value {
    json!({"name": name, "properties": {
        "priority": priority, "protocol": "Tcp", "direction": "Inbound", "access": "Allow",
        "sourceAddressPrefix": "*", "sourcePortRange": "*",
        "destinationAddressPrefix": "*", "destinationPortRange": port,
    }})
}

/// The sorted names in one of a resource's lists.
fn names(resource: &Value, list: &str) -> Vec<String> {
    let entries = items(&resource["properties"], &format!("/{list}")).iter();
    let mut names: Vec<_> = entries.map(|it| text(it, "/name").to_owned()).collect();
    names.sort();
    names
}

fn annotation<'a>(object: &'a Value, name: &str) -> &'a Value {
    &object["metadata"]["annotations"][name]
}

/// Everything in the subscription, without the ETags that any write renews.
fn snapshot(bed: &Bed) -> Vec<Value> {
    fn strip(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|name, it| name != "etag" && *it != json!([]));
                fields.values_mut().for_each(strip);
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    let ids = bed.subscription.inventory();
    let mut all: Vec<_> = ids
        .iter()
        .filter_map(|id| bed.subscription.get(id))
        .collect();
    all.iter_mut().for_each(strip);
    all
}

fn assert_empty(bed: &Bed) {
    assert_eq!(bed.subscription.inventory(), [""; 0]);
}
