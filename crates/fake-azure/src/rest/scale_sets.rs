//! Scale sets: a model, and instances that keep the one that they were made from.

use serde_json::{Value, json};

use super::envelope::identify;
use super::error::{ArmError, Result, require};
use super::json::{at, default, get, guid, has, items, items_mut, same, text};
use super::operations::Work;
use super::path;
use super::profile::{admit_identity, admit_profile, birth, check_acceleration, check_extension};
use super::state::{State, state_of};

const PROFILE: &str = "/properties/virtualMachineProfile";
const MODE: &str = "/properties/orchestrationMode";
const EXTENSIONS: &str = "/extensionProfile/extensions";
/// Where an instance notes its model. It is never shown.
pub const MODEL: &str = "model";

pub fn is_flexible(set: &Value) -> bool {
    text(set, MODE) == "Flexible"
}

pub fn model(set: &Value) -> Value {
    crate::arm::short(&format!("{} {}", set["sku"]["name"], get(set, PROFILE))).into()
}

/// The id of the set that a machine is part of.
pub fn set_of(machine: &Value) -> Option<&str> {
    match &*text(machine, "/type").to_lowercase() {
        path::INSTANCE => Some(path::parent(text(machine, "/id"))),
        path::MACHINE => get(machine, "/properties/virtualMachineScaleSet/id").as_str(),
        _ => None,
    }
}

impl State {
    /// The ids of a set's machines, the oldest first.
    pub fn members(&self, set: &Value) -> Vec<String> {
        let all = self.resources.values();
        let mut members: Vec<_> = all
            .filter(|it| set_of(it).is_some_and(|id| same(id, text(set, "/id"))))
            .collect();
        members.sort_by_key(|it| text(it, "/properties/osProfile/computerName"));
        members.iter().map(|it| text(it, "/id").into()).collect()
    }

    pub fn admit_scale_set(
        &mut self,
        body: &mut Value,
        before: Option<&Value>,
        work: &mut Work,
    ) -> Result {
        if let Some(before) = before {
            for field in [
                MODE,
                "/properties/virtualMachineProfile/osProfile/computerNamePrefix",
                "/properties/virtualMachineProfile/osProfile/adminUsername",
                "/properties/virtualMachineProfile/priority",
            ] {
                let is_kept = !has(body, field) || get(body, field) == get(before, field);
                require!(
                    is_kept,
                    409,
                    "PropertyChangeNotAllowed",
                    "{field} cannot change."
                );
            }
            keep_unsaid(body, before);
        }
        let born = birth();
        let defaults = json!({"orchestrationMode": "Uniform", "uniqueId": born["vmId"], "timeCreated": born["timeCreated"]});
        default(
            body,
            &json!({"sku": {"tier": "Standard", "capacity": 0}, "properties": defaults}),
        );
        check_mode(body)?;
        admit_identity(body, before);
        let size = self.size(text(body, "/sku/name"))?.clone();
        let profile = at(body, PROFILE);
        admit_profile(profile, &size, "/computerNamePrefix", [58, 9])?;
        let interfaces = items(profile, "/networkProfile/networkInterfaceConfigurations");
        require!(
            !interfaces.is_empty(),
            400,
            "InvalidParameter",
            "A model needs an interface."
        );
        interfaces
            .iter()
            .try_for_each(|it| check_acceleration(it, &size))?;
        items(profile, EXTENSIONS)
            .iter()
            .try_for_each(check_extension)?;
        for interface in items_mut(profile, "/networkProfile/networkInterfaceConfigurations") {
            let defaults = json!({"enableIPForwarding": false, "dnsSettings": {"dnsServers": []}});
            default(interface, &json!({"properties": defaults}));
            for configuration in items_mut(interface, "/properties/ipConfigurations") {
                default(
                    configuration,
                    &json!({"properties": {"privateIPAddressVersion": "IPv4"}}),
                );
            }
        }
        self.resize(body, work)
    }

    fn resize(&mut self, set: &Value, work: &mut Work) -> Result {
        let capacity = set["sku"]["capacity"].as_u64().filter(|it| *it <= 1000);
        let capacity = capacity.ok_or(ArmError::new(
            400,
            "InvalidParameter",
            "The capacity is 0 to 1000.",
        ))?;
        let mut members = self.members(set);
        members.retain(|id| self.find(id).is_some_and(|it| state_of(it) != "Deleting"));
        for id in members.iter().skip(capacity as usize) {
            self.set_state(id, "Deleting");
            work.removals.push(id.clone());
        }
        for _ in members.len()..capacity as usize {
            self.require_available(text(set, "/sku/name"), items(set, "/zones"))?;
            let number = self.next_instance(text(set, "/id"));
            let instance = instance(set, number);
            let id = text(&instance, "/id").to_owned();
            self.store(instance);
            self.set_state(&id, "Creating");
            work.subjects.push(id);
        }
        Ok(())
    }

    /// The set's capacity is the number of machines that it has left.
    pub fn leave_scale_set(&mut self, machine: &Value) {
        let Some(set) = set_of(machine).and_then(|id| self.find(id)) else {
            return;
        };
        let mut members = self.members(set);
        members.retain(|id| self.find(id).is_some_and(|it| state_of(it) != "Deleting"));
        let id = text(set, "/id").to_owned();
        if let Some(set) = self.find_mut(&id) {
            *at(set, "/sku/capacity") = members.len().into();
        }
        self.renew_etag(&id);
    }

    pub fn act(&mut self, id: &str, action: &str, body: &Value, work: &mut Work) -> Result {
        let resource = self.existing(id)?.clone();
        let mut chosen = self.members(&resource);
        let named = items(body, "/instanceIds");
        chosen.retain(|id| named.iter().any(|it| it == "*" || it == path::name(id)));
        match (&*path::kind(id), &*action.to_lowercase()) {
            (path::SCALE_SET, action @ ("delete" | "manualupgrade")) => {
                require!(
                    chosen.len() >= named.len().max(1),
                    400,
                    "InvalidParameter",
                    "{body} names no active instance."
                );
                for id in chosen {
                    if action == "delete" {
                        self.set_state(&id, "Deleting");
                        work.removals.push(id);
                    } else if let Some(instance) = self.find_mut(&id) {
                        apply_model(instance, &resource);
                    }
                }
            }
            (path::MACHINE | path::SCALE_SET | path::INSTANCE, "reapply" | "restart" | "start") => {
            }
            _ => {
                return Err(ArmError::new(
                    404,
                    "NotFound",
                    format!("{id} has no action {action}."),
                ));
            }
        }
        self.set_state(id, "Updating");
        work.subjects.push(id.into());
        Ok(())
    }
}

/// A request need not repeat what it cannot read, nor what never changes.
fn keep_unsaid(body: &mut Value, before: &Value) {
    for field in [
        MODE,
        "/properties/timeCreated",
        "/properties/uniqueId",
        "/properties/virtualMachineProfile/osProfile/adminPassword",
        "/properties/virtualMachineProfile/osProfile/customData",
        "/sku/capacity",
    ] {
        if has(before, field) {
            default(at(body, field), get(before, field));
        }
    }
    let old = items(get(before, PROFILE), EXTENSIONS);
    for extension in items_mut(at(body, PROFILE), EXTENSIONS) {
        let known = old.iter().find(|it| it["name"] == extension["name"]);
        if let Some(secret) = known.and_then(|it| it.pointer("/properties/protectedSettings")) {
            default(at(extension, "/properties/protectedSettings"), secret);
        }
    }
}

fn check_mode(set: &mut Value) -> Result {
    if !is_flexible(set) {
        require!(
            has(set, "/properties/upgradePolicy/mode"),
            400,
            "InvalidParameter",
            "upgradePolicy is required."
        );
        default(
            &mut set["properties"],
            &json!({"overprovision": true, "singlePlacementGroup": true}),
        );
        return Ok(());
    }
    require!(
        has(set, "/properties/platformFaultDomainCount")
            && has(get(set, PROFILE), "/networkProfile/networkApiVersion")
            && !has(set, "/properties/overprovision"),
        400,
        "InvalidParameter",
        "A flexible set needs platformFaultDomainCount and networkApiVersion, and has no overprovision."
    );
    default(
        &mut set["properties"],
        &json!({"singlePlacementGroup": false}),
    );
    Ok(())
}

fn instance(set: &Value, number: usize) -> Value {
    let (set_id, set_name) = (text(set, "/id"), text(set, "/name"));
    let mut instance = json!({"location": set["location"], "properties": birth()});
    if is_flexible(set) {
        let (group, suffix) = (path::group(set_id).unwrap_or_default(), &guid()[..8]);
        let id = format!("{group}/providers/Microsoft.Compute/virtualMachines/{set_name}_{suffix}");
        identify(&mut instance, &id);
        instance["properties"]["virtualMachineScaleSet"] = json!({"id": set_id});
    } else {
        identify(&mut instance, &format!("{set_id}/virtualMachines/{number}"));
        instance["name"] = format!("{set_name}_{number}").into();
        instance["instanceId"] = number.to_string().into();
    }
    if has(set, "/tags") {
        instance["tags"] = set["tags"].clone();
    }
    let zones = items(set, "/zones");
    if let Some(zone) = number.checked_rem(zones.len()).and_then(|it| zones.get(it)) {
        instance["zones"] = json!([zone]);
    }
    let mut os = get(set, PROFILE)["osProfile"].clone();
    let prefix = os
        .as_object_mut()
        .and_then(|it| it.remove("computerNamePrefix"))
        .unwrap_or_default();
    *at(&mut os, "/computerName") =
        format!("{}{number:06}", prefix.as_str().unwrap_or_default()).into();
    instance["properties"]["osProfile"] = os;
    apply_model(&mut instance, set);
    instance
}

fn apply_model(instance: &mut Value, set: &Value) {
    let (profile, size) = (get(set, PROFILE), &set["sku"]["name"]);
    instance[MODEL] = model(set);
    instance["properties"]["hardwareProfile"] = json!({"vmSize": size});
    instance["properties"]["storageProfile"] = profile["storageProfile"].clone();
    if !is_flexible(set) {
        instance["sku"] = json!({"name": size, "tier": "Standard"});
    }
    let mut extensions = items(profile, EXTENSIONS).to_vec();
    for extension in &mut extensions {
        *at(extension, "/properties/provisioningState") = "Succeeded".into();
    }
    instance["resources"] = extensions.into();
}
