//! What a machine's resources are called, and whose they are.

use capstan_arm::{Id, Resource};
use capstan_azure_api::machine::AzureMachine;
use capstan_contract::names::{CLUSTER_NAME_LABEL, CONTROL_PLANE_LABEL};
use capstan_reconcile::{Ownership, Proof};
use serde::{Deserialize, Serialize};

use super::flow::describe;
use super::profile::data_disk_name;
use super::role;
use super::site::Site;
use crate::aso::Metadata;
use crate::identity::Binding;
use crate::tags;

pub const VMS: &str = "Microsoft.Compute/virtualMachines";
pub const INTERFACES: &str = "Microsoft.Network/networkInterfaces";
pub const ADDRESSES: &str = "Microsoft.Network/publicIPAddresses";
pub const AVAILABILITY_SETS: &str = "Microsoft.Compute/availabilitySets";
/// The length of a NetBIOS name.
const LONGEST_WINDOWS_NAME: usize = 15;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub binding: Binding,
    pub cluster: String,
    pub group: String,
    /// The VM's, and that of its SSH rule.
    pub name: String,
    pub interfaces: Vec<String>,
    pub disks: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The load balancer that may hold the SSH rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub balancer: Option<String>,
    /// Shared with the machine's siblings, and used only in a region without zones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub availability_set: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Id>,
}

/// What the Machine's labels say.
#[derive(Serialize)]
pub struct Kin {
    pub is_control_plane: bool,
    /// The control plane, deployment or set that it belongs to.
    family: Option<String>,
}

impl Kin {
    pub fn of(object: &impl Metadata) -> Self {
        let is_control_plane = object.label(CONTROL_PLANE_LABEL).is_some();
        let family = (is_control_plane.then_some("control-plane"))
            .or(object.label("cluster.x-k8s.io/deployment-name"))
            .or(object.label("cluster.x-k8s.io/set-name"));
        Self {
            is_control_plane,
            family: family.map(Into::into),
        }
    }
}

impl Record {
    pub fn new(machine: &AzureMachine, site: &Site, kin: &Kin, previous: Option<&Self>) -> Self {
        let spec = &machine.spec;
        // An edited provider id must not make us forget the VM that we made.
        let previous = previous.filter(|it| it.name == usual_name(machine));
        let name = previous.map_or_else(|| vm_name(machine), |it| it.name.clone());
        let vm = site.group_id().resource(VMS, &name);
        let role = role::wanted(&spec.identities(), &vm, &site.binding.subscription);
        let balancer = site
            .network
            .api_server_lb
            .as_ref()
            .filter(|_| kin.is_control_plane);
        let set = kin
            .family
            .as_ref()
            .map(|family| format!("{}_{family}-as", site.cluster));
        let data_disks = spec
            .data_disks
            .iter()
            .map(|disk| data_disk_name(&name, disk));
        Self {
            binding: site.binding.clone(),
            cluster: site.cluster.clone(),
            group: site.group.clone(),
            interfaces: match spec.network_interfaces.len() {
                0 | 1 => vec![format!("{name}-nic")],
                count => (0..count)
                    .map(|index| format!("{name}-nic-{index}"))
                    .collect(),
            },
            disks: [os_disk_name(&name)]
                .into_iter()
                .chain(data_disks)
                .collect(),
            address: spec.allocate_public_ip.then(|| format!("pip-{name}")),
            balancer: (previous.and_then(|it| it.balancer.clone())).or(balancer
                .map(|it| it.name.clone())
                .filter(|it| !it.is_empty())),
            availability_set: previous.and_then(|it| it.availability_set.clone()).or(set),
            role: role.as_ref().and_then(role::id),
            name,
        }
    }

    pub fn group_id(&self) -> Id {
        Id::subscription(&self.binding.subscription).group(&self.group)
    }

    pub fn id(&self, kind: &str, name: &str) -> Id {
        self.group_id().resource(kind, name)
    }

    pub fn vm(&self) -> Id {
        self.id(VMS, &self.name)
    }

    /// Judges the VM or one of its parts. The Go provider's parts are claimed with their VM, so
    /// they must bear its name.
    pub fn judge(&self, proof: &Proof, resource: &Resource) -> Ownership {
        let name = resource.id.name().to_lowercase();
        let own = self.name.to_lowercase();
        let rest = name.strip_prefix(&own);
        let is_part = name == format!("pip-{own}")
            || rest.is_some_and(|rest| {
                rest.is_empty() || rest.starts_with("-nic") || rest.starts_with('_')
            });
        match is_part {
            true => judge(proof, resource, &self.cluster, &self.vm()),
            false => proof.owns(
                &describe(&resource.id),
                tags::mark(&resource.tags()).as_ref(),
                None,
            ),
        }
    }
}

/// What the Go provider may have made for an object: by its id, and by its name where the Go
/// provider was stopped before it had stored the id.
pub fn claims(object: &impl Metadata, provider_id: &str, kind: &str, name: &str) -> Vec<String> {
    let by_id = Id::parse(provider_id.trim()).map(|id| id.to_string().to_lowercase());
    let by_name = object
        .label(CLUSTER_NAME_LABEL)
        .map(|cluster| name_claim(kind, cluster, name));
    by_id.into_iter().chain(by_name).collect()
}

fn name_claim(kind: &str, cluster: &str, name: &str) -> String {
    format!("{kind}/{cluster}/{name}").to_lowercase()
}

/// Judges a resource under the claims to `principal`, a VM or a scale set.
pub fn judge(proof: &Proof, resource: &Resource, cluster: &str, principal: &Id) -> Ownership {
    let (what, found) = (describe(&resource.id), resource.tags());
    let under = |claim: String| tags::judge(proof, &what, &found, cluster, &claim);
    match under(principal.to_string().to_lowercase()) {
        Ownership::Foreign(_) => under(name_claim(&principal.kind(), cluster, principal.name())),
        ownership => ownership,
    }
}

pub fn os_disk_name(vm: &str) -> String {
    format!("{vm}_OSDisk")
}

pub fn vm_name(machine: &AzureMachine) -> String {
    let stored = Id::parse(machine.spec.provider_id.trim());
    stored.map_or_else(|| usual_name(machine), |id| id.name().into())
}

fn usual_name(machine: &AzureMachine) -> String {
    match machine.spec.os_disk.is_windows() {
        true => windows_name(machine.name()),
        false => machine.name().into(),
    }
}

pub fn windows_name(name: &str) -> String {
    let ends = name.get(..9).zip(name.get(name.len().saturating_sub(5)..));
    match ends.filter(|_| name.len() > LONGEST_WINDOWS_NAME) {
        Some((start, end)) => format!("{}-{end}", start.strip_suffix('-').unwrap_or(start)),
        None => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_record_keeps_opening() {
        let stored = serde_json::json!({
            "binding": {"subscription": "s", "environment": "", "identity": {"namespace": "a", "name": "i"}},
            "cluster": "demo", "group": "g", "name": "web",
            "interfaces": ["web-nic"], "disks": ["web_OSDisk"], "address": "pip-web",
            "balancer": "demo-public-lb", "availabilitySet": "demo_control-plane-as",
            "role": "/subscriptions/s/providers/Microsoft.Authorization/roleAssignments/r",
        });
        let record: Record = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(serde_json::json!(record), stored);
    }

    #[test]
    fn long_windows_names_keep_both_ends() {
        assert_eq!(windows_name("fifteen-letters"), "fifteen-letters");
        assert_eq!(windows_name("demo-win-md-0-x7k2p"), "demo-win-x7k2p");
        assert_eq!(windows_name("production-md-0-x7k2p"), "productio-x7k2p");
    }
}
