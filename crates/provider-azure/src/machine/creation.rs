//! Makes a VM, after the resources that it refers to.

use capstan_arm::{Arm, Id, Resource, Step};
use capstan_azure_api::Tags;
use capstan_azure_api::machine::{AzureMachine, MachineSpec};
use capstan_reconcile::{Fault, Pass, Proof};
use serde_json::{Value, json};

use super::flow::{Flow, describe, ensure, track};
use super::profile::{self, compact, given};
use super::record::{AVAILABILITY_SETS, INTERFACES, Record, os_disk_name};
use super::size::Size;
use super::{Inputs, image};
use crate::tags;

pub const AVAILABILITY_SET_READY: &str = "AvailabilitySetReady";

pub struct Creation<'a> {
    pub pass: &'a Pass,
    pub arm: &'a Arm,
    pub record: &'a Record,
    pub proof: &'a Proof,
    pub inputs: &'a Inputs,
    pub machine: &'a AzureMachine,
}

impl Creation<'_> {
    /// `failed` is the VM of an earlier attempt. It is asked for again rather than replaced, since
    /// it may have joined the cluster.
    pub async fn send(&self, custom_data: &str, failed: Option<&Resource>) -> Flow<Step> {
        let (site, spec) = (&self.inputs.site, self.spec());
        let own_zone = spec.failure_domain.as_deref().and_then(given);
        let zone = self
            .inputs
            .failure_domain
            .as_deref()
            .and_then(given)
            .or(own_zone);
        let zones: Vec<_> = zone.map(String::from).into_iter().collect();
        let is_unspread = site.zones()?.is_empty() && zones.is_empty();
        let may_join = spec.spot_vm_options.is_none() && site.extended_location.is_none();
        let set = self
            .record
            .availability_set
            .as_ref()
            .filter(|_| is_unspread && may_join);
        let set = set.map(|name| self.record.id(AVAILABILITY_SETS, name));

        // Whatever can be refused is refused before the first resource is made.
        let size = Size::check(self.arm, &site.location, &zones, &spec.hardware()).await?;
        let body = self.body(custom_data, &zones, set.as_ref())?;
        self.network(size).await?;
        if let Some(set) = &set {
            track(
                self.pass,
                AVAILABILITY_SET_READY,
                self.availability_set(set).await,
            )?;
        }
        Ok(match failed {
            Some(vm) => self.arm.replace(vm, &body).await?,
            None => self.arm.create(&self.record.vm(), &body).await?,
        })
    }

    pub fn spec(&self) -> &MachineSpec {
        &self.machine.spec
    }

    pub fn tags(&self, name: &str, role: Option<&str>, additional: &Tags) -> Tags {
        let tags = tags::upstream(&self.record.cluster, Some(name), role, additional);
        tags::marked(tags, self.proof.mark())
    }

    pub fn compute_tags(&self) -> Tags {
        self.inputs.site.compute_tags(&self.spec().additional_tags)
    }

    fn body(&self, custom_data: &str, zones: &[String], set: Option<&Id>) -> Result<Value, Fault> {
        let (site, spec, name) = (&self.inputs.site, self.spec(), &self.record.name);
        let hardware = spec.hardware();
        let image = image::choose(&hardware, self.machine, &self.inputs.version)?;
        let mut properties = profile::common(&hardware, name, &image, custom_data)?;
        let interfaces = self.record.interfaces.iter().enumerate().map(|(index, name)| {
            json!({"id": self.record.id(INTERFACES, name), "properties": {"primary": index == 0}})
        });
        let reservation = spec
            .capacity_reservation_group_id
            .as_deref()
            .and_then(given);
        let own = json!({
            "hardwareProfile": {"vmSize": hardware.size},
            "storageProfile": {"osDisk": {"name": os_disk_name(name)}},
            "osProfile": {
                "computerName": name,
                "allowExtensionOperations": spec.disable_extension_operations != Some(true),
            },
            "networkProfile": {"networkInterfaces": interfaces.collect::<Vec<_>>()},
            "availabilitySet": set.map(Id::reference),
            "additionalCapabilities": profile::capabilities(&hardware),
            "capacityReservation": reservation.map(|id| {
                json!({"capacityReservationGroup": {"id": id.trim_start_matches("azure://")}})
            }),
        });
        json_patch::merge(&mut properties, &own);
        profile::delete_disks_with_vm(&mut properties);
        let role = if self.inputs.kin.is_control_plane {
            "control-plane"
        } else {
            "node"
        };
        Ok(compact(json!({
            "location": site.location,
            "extendedLocation": site.extended_location,
            "zones": Some(zones).filter(|it| !it.is_empty()),
            "tags": self.tags(name, Some(role), &self.compute_tags()),
            "plan": image::plan(&image),
            "identity": profile::identity(&spec.identities()),
            "properties": properties,
        })))
    }

    async fn availability_set(&self, id: &Id) -> Flow {
        let location = &self.inputs.site.location;
        let skus = self.arm.skus(location).await?;
        let sku = skus.find("availabilitySets", "Aligned");
        let domains = sku.and_then(|it| it.capability("MaximumPlatformFaultDomainCount"));
        let domains: u32 = domains
            .and_then(|count| count.parse().ok())
            .ok_or_else(|| {
                let message =
                    format!("{location} offers no availability sets; set a failure domain");
                Fault::rejected("SizeUnavailable", message)
            })?;
        let body = json!({
            "location": location,
            "tags": self.tags(id.name(), Some("common"), &self.compute_tags()),
            "sku": {"name": "Aligned"},
            "properties": {"platformFaultDomainCount": domains},
        });
        ensure(
            self.arm,
            id,
            |found| require_shared(self.proof, found).map(|()| true),
            &body,
        )
        .await
    }
}

/// Whether a resource that a cluster's machines share bears no mark of another namespace.
pub fn is_shared(proof: &Proof, resource: &Resource) -> bool {
    tags::mark(&resource.tags()).is_none_or(|mark| mark.namespace == proof.mark().namespace)
}

pub fn require_shared(proof: &Proof, resource: &Resource) -> Result<(), Fault> {
    is_shared(proof, resource).then_some(()).ok_or_else(|| {
        let what = describe(&resource.id);
        let message = format!("{what} belongs to another namespace; use another resource group");
        Fault::rejected("NameClash", message)
    })
}
