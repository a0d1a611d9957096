//! A scale set's model: what it should be, and how it is laid over the one that exists.

use aws_lc_rs::digest::{SHA256, digest};
use capstan_arm::{Arm, Resource};
use capstan_azure_api::machine::{Image, NetworkInterface};
use capstan_azure_api::pool::PoolSpec;
use capstan_azure_api::{Tags, canonical_location};
use capstan_reconcile::{Fault, Mark};
use serde_json::{Value, json};

use super::record::Record;
use super::{Inputs, identities};
use crate::machine::network::address_count;
use crate::machine::profile::{self, compact};
use crate::machine::size::Size;
use crate::machine::{extensions, image};
use crate::tags;

/// The digest of the spec that the model was made from. Azure shows neither a model's secrets nor
/// which of its values are defaults, so the model itself cannot be compared.
pub const MODEL_TAG: &str = "capstan.dev_model";
pub const CUSTOM_DATA_TAG: &str = "capz-custom-data-hash";
const PROFILE: &str = "/properties/virtualMachineProfile";
const INTERFACES: &str =
    "/properties/virtualMachineProfile/networkProfile/networkInterfaceConfigurations";
const EXTENSIONS: &str = "/properties/virtualMachineProfile/extensionProfile/extensions";
const POOLS: &str = "loadBalancerBackendAddressPools";

pub fn hash(text: &str) -> String {
    hex::encode(digest(&SHA256, text.as_bytes()))
}

pub fn fingerprint(spec: &PoolSpec, image: &Image, zones: &[String]) -> String {
    let identities = (&spec.identity, &spec.user_assigned_identities);
    let placement = (zones, spec.zone_balance, spec.platform_fault_domain_count);
    let mut all = json!([spec.template, image, identities, placement]);
    all.sort_all_objects();
    hash(&all.to_string()).chars().take(16).collect()
}

/// Whether the scale set lacks the image or size asked for, which replaces its instances.
pub fn replaces(set: &Resource, inputs: &Inputs) -> bool {
    let shown = set
        .json
        .pointer(&format!("{PROFILE}/storageProfile/imageReference"));
    let size = set.text("/sku/name").unwrap_or_default();
    shown.map(image::identify) != Some(image::identify(&image::reference(&inputs.image)))
        || !size.eq_ignore_ascii_case(inputs.spec.hardware().size)
}

/// `first_seen` is the fingerprint that stands in for the tag on a scale set of the Go provider's.
pub fn differs(set: &Resource, inputs: &Inputs, first_seen: &str) -> bool {
    let has_zone = |zone: &String| set.items("/zones").iter().any(|it| it == zone);
    replaces(set, inputs)
        || !inputs.zones.iter().all(has_zone)
        || set.tag(MODEL_TAG).unwrap_or(first_seen) != inputs.fingerprint
}

pub struct Model<'a> {
    pub inputs: &'a Inputs,
    pub name: &'a str,
    pub mark: &'a Mark,
    pub custom_data: &'a str,
}

impl Model<'_> {
    /// The body that makes the scale set. The size is checked first.
    pub async fn body(&self, arm: &Arm) -> Result<Value, Fault> {
        let Inputs {
            site,
            spec,
            zones,
            image,
            ..
        } = self.inputs;
        let (hardware, location) = (spec.hardware(), canonical_location(&spec.location));
        let size = Size::check(arm, &location, zones, &hardware).await?;
        let extensions = extensions::wanted(arm, &hardware, size.is_arm);
        let extensions = extensions
            .iter()
            .map(|it| json!({"name": it.name, "properties": extensions::properties(it)}));
        let interfaces = hardware.interfaces.iter().enumerate();
        let interfaces = interfaces.map(|(index, it)| self.interface(index, it, size));
        let (is_flexible, notice) = (
            spec.is_flexible(),
            spec.template.terminate_notification_timeout,
        );
        let mut profile = profile::common(&hardware, self.name, image, self.custom_data)?;
        let own = json!({
            "osProfile": {"computerNamePrefix": self.name},
            "networkProfile": {
                "networkApiVersion": is_flexible.then_some("2020-11-01"),
                "networkInterfaceConfigurations": interfaces.collect::<Vec<_>>(),
            },
            "extensionProfile": {"extensions": extensions.collect::<Vec<_>>()},
            "scheduledEventsProfile": notice.map(|minutes| json!({"terminateNotificationProfile": {
                "enable": true,
                "notBeforeTimeout": format!("PT{minutes}M"),
            }})),
        });
        json_patch::merge(&mut profile, &own);
        if is_flexible {
            profile::delete_disks_with_vm(&mut profile);
        }
        let additional = site.compute_tags(&spec.additional_tags);
        Ok(compact(json!({
            "location": location,
            "zones": Some(zones).filter(|it| !it.is_empty()),
            "sku": {"name": hardware.size, "tier": "Standard", "capacity": self.inputs.replicas},
            "tags": self.stamped(tags::upstream(&site.cluster, Some(self.name), Some("node"), &additional)),
            "plan": image::plan(image),
            "identity": profile::identity(&spec.identities()),
            "properties": {
                "orchestrationMode": if is_flexible { "Flexible" } else { "Uniform" },
                "singlePlacementGroup": false,
                "overprovision": (!is_flexible).then_some(false),
                "upgradePolicy": (!is_flexible).then(|| json!({"mode": "Manual"})),
                "platformFaultDomainCount": spec.platform_fault_domain_count.or(is_flexible.then_some(1)),
                "zoneBalance": spec.zone_balance.filter(|_| zones.len() > 1),
                "additionalCapabilities": profile::capabilities(&hardware),
                "virtualMachineProfile": profile,
            },
        })))
    }

    /// The body that changes the model, and keeps the capacity and what others have added.
    pub async fn over(&self, arm: &Arm, set: &Resource, record: &Record) -> Result<Value, Fault> {
        let mut body = self.body(arm).await?;
        body["sku"]["capacity"] = set.json["sku"]["capacity"].clone();
        body["tags"] = json!(self.stamped(set.tags()));
        body["properties"]["virtualMachineProfile"]["osProfile"]["adminPassword"] = Value::Null;
        body["identity"] =
            identities::with_others(&body["identity"], &set.json["identity"], &record.identities);
        if let Some(Value::Array(interfaces)) = body.pointer_mut(INTERFACES) {
            let asked = self.inputs.spec.template.network_interfaces.iter();
            for ((wanted, existing), asked) in
                interfaces.iter_mut().zip(set.items(INTERFACES)).zip(asked)
            {
                keep_additions(wanted, existing, asked);
            }
        }
        if let Some(Value::Array(all)) = body.pointer_mut(EXTENSIONS) {
            let is_ours = |name: &str| {
                extensions::is_bootstrap_check(name)
                    || record.extensions.contains(&name.to_lowercase())
            };
            let others = set.items(EXTENSIONS).iter();
            all.extend(
                others
                    .filter(|it| !it["name"].as_str().is_some_and(is_ours))
                    .cloned(),
            );
        }
        Ok(compact(body))
    }

    fn stamped(&self, mut all: Tags) -> Tags {
        all.insert(CUSTOM_DATA_TAG.into(), hash(self.custom_data));
        all.insert(MODEL_TAG.into(), self.inputs.fingerprint.clone());
        tags::marked(all, self.mark)
    }

    fn interface(&self, index: usize, interface: &NetworkInterface, size: Size) -> Value {
        let site = &self.inputs.site;
        let subnet = site.subnet_id(&interface.subnet_name).reference();
        let outbound = site
            .network
            .outbound_lb(false)
            .and_then(|it| site.backend_pool(it, ""));
        let configuration = |name: String, is_primary: bool, version: &str| {
            let pool = outbound.as_ref().filter(|_| is_primary && index == 0);
            json!({"name": name, "properties": {
                "primary": is_primary,
                "subnet": subnet,
                "privateIPAddressVersion": version,
                POOLS: pool.map(|id| [id.reference()]),
            }})
        };
        let each = (0..address_count(interface))
            .map(|n| configuration(format!("ipConfig{n}"), n == 0, "IPv4"));
        let six = site
            .network
            .is_ipv6()
            .then(|| configuration("ipConfigv6".into(), false, "IPv6"));
        json!({"name": format!("{}-nic-{index}", self.name), "properties": {
            "primary": index == 0,
            "enableIPForwarding": true,
            "deleteOption": self.inputs.spec.is_flexible().then_some("Delete"),
            "enableAcceleratedNetworking": interface.accelerated_networking.unwrap_or(size.accelerates),
            "ipConfigurations": each.chain(six).collect::<Vec<_>>(),
        }})
    }
}

/// The workload cluster's cloud provider adds its backend pools to the model.
fn keep_additions(wanted: &mut Value, existing: &Value, asked: &NetworkInterface) {
    const ACCELERATED: &str = "enableAcceleratedNetworking";
    // Azure will not turn it on under running instances, so a new size must not ask for that.
    if asked.accelerated_networking.is_none() && existing["properties"][ACCELERATED] != true {
        wanted["properties"][ACCELERATED] = false.into();
    }
    let before = existing["properties"]["ipConfigurations"].as_array();
    let configurations = wanted["properties"]["ipConfigurations"].as_array_mut();
    for configuration in configurations.into_iter().flatten() {
        let is_primary = |it: &Value| it["properties"]["primary"] == true;
        let is_same = |it: &&Value| {
            it["name"] == configuration["name"] || (is_primary(it) && is_primary(configuration))
        };
        let Some(old) = before.into_iter().flatten().find(is_same) else {
            continue;
        };
        let mut pools = old["properties"][POOLS]
            .as_array()
            .cloned()
            .unwrap_or_default();
        let folded = |pool: &Value| pool["id"].as_str().map(str::to_lowercase);
        for ours in configuration["properties"][POOLS]
            .as_array()
            .into_iter()
            .flatten()
        {
            if !pools.iter().any(|it| folded(it) == folded(ours)) {
                pools.push(ours.clone());
            }
        }
        configuration["properties"][POOLS] = pools.into();
        lay_over(configuration, old);
    }
    lay_over(wanted, existing);
}

/// Keeps the existing entry's name, and those of its properties that we do not set.
fn lay_over(wanted: &mut Value, existing: &Value) {
    let mut properties = existing["properties"].clone();
    json_patch::merge(&mut properties, &wanted["properties"]);
    *wanted = json!({"name": existing["name"], "properties": properties});
}
