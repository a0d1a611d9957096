//! Locations, sizes and public images.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::error::{ArmError, Result, require};
use super::json::{get, same, text};
use super::path;
use super::state::State;

const ZONES: &[&str] = &["1", "2", "3"];
const LOCATIONS: &[(&str, &[&str])] = &[("eastus", ZONES), ("westeurope", ZONES), ("westus", &[])];
const PREMIUM: (&str, &str) = ("PremiumIO", "True");
const ACCELERATED: (&str, &str) = ("AcceleratedNetworkingEnabled", "True");
const EPHEMERAL: (&str, &str) = ("EphemeralOSDiskSupported", "True");
const ENCRYPTED: (&str, &str) = ("EncryptionAtHostSupported", "True");

#[derive(Clone)]
pub struct Size {
    pub name: String,
    capabilities: BTreeMap<String, String>,
    /// The zones in which the subscription may not use it. No zone means the whole location.
    pub restriction: Option<Vec<String>>,
}

pub fn zones_of(location: &str) -> Option<&'static [&'static str]> {
    Some(LOCATIONS.iter().find(|it| it.0 == location)?.1)
}

pub fn sizes() -> Vec<Size> {
    let general = [PREMIUM, ACCELERATED, EPHEMERAL, ENCRYPTED];
    let size = |name: &str, cores, memory, more: &[(&str, &str)]| {
        let all = [&[("vCPUs", cores), ("MemoryGB", memory)], more].concat();
        Size::new(&format!("Standard_{name}"), &all)
    };
    let arm = [
        PREMIUM,
        ACCELERATED,
        ("CpuArchitectureType", "Arm64"),
        ("TrustedLaunchDisabled", "True"),
    ];
    vec![
        size("A1_v2", "1", "2", &[("TrustedLaunchDisabled", "True")]),
        size("B2s", "2", "4", &[PREMIUM, EPHEMERAL, ENCRYPTED]),
        size("D2s_v3", "2", "8", &general),
        size("D4s_v3", "4", "16", &general),
        size("D2s_v5", "2", "8", &[PREMIUM, ACCELERATED, ENCRYPTED]),
        size("D2ps_v5", "2", "8", &arm),
        size(
            "DC2as_v5",
            "2",
            "8",
            &[PREMIUM, ("ConfidentialComputingType", "SNP")],
        ),
        size(
            "NC6s_v3",
            "6",
            "112",
            &[PREMIUM, ACCELERATED, EPHEMERAL, ("GPUs", "1")],
        ),
    ]
}

impl Size {
    pub fn new(name: &str, capabilities: &[(&str, &str)]) -> Self {
        let usual = [
            ("vCPUs", "2"),
            ("MemoryGB", "8"),
            ("CpuArchitectureType", "x64"),
            (PREMIUM.0, "False"),
            (ACCELERATED.0, "False"),
            (EPHEMERAL.0, "False"),
            (ENCRYPTED.0, "False"),
        ];
        let all = usual.iter().chain(capabilities);
        Self {
            name: name.into(),
            capabilities: all
                .map(|(name, value)| ((*name).into(), (*value).into()))
                .collect(),
            restriction: None,
        }
    }

    pub fn has(&self, capability: &str) -> bool {
        self.capabilities
            .get(capability)
            .is_some_and(|it| it != "False")
    }

    fn cores(&self) -> u64 {
        let cores = self
            .capabilities
            .get("vCPUs")
            .and_then(|it| it.parse().ok());
        cores.unwrap_or_default()
    }

    fn sku(&self, location: &str, zones: &[&str]) -> Value {
        let capabilities = self.capabilities.iter();
        let capabilities: Value = capabilities
            .map(|(name, value)| json!({"name": name, "value": value}))
            .collect();
        let restriction = self.restriction.iter().map(|barred| {
            json!({
                "type": if barred.is_empty() { "Location" } else { "Zone" },
                "values": [location],
                "restrictionInfo": {"locations": [location], "zones": barred},
                "reasonCode": "NotAvailableForSubscription",
            })
        });
        let ultra = json!({"Name": zones, "capabilities": [{"name": "UltraSSDAvailable", "value": "True"}]});
        let details = Some(ultra)
            .filter(|_| !zones.is_empty() && self.has(EPHEMERAL.0) && self.has(ACCELERATED.0));
        json!({
            "resourceType": "virtualMachines",
            "name": self.name,
            "tier": "Standard",
            "locations": [location],
            "locationInfo": [{"location": location, "zones": zones, "zoneDetails": Vec::from_iter(details)}],
            "capabilities": capabilities,
            "restrictions": restriction.collect::<Value>(),
        })
    }
}

impl State {
    pub fn skus(&self, filter: &str) -> Vec<Value> {
        let mut skus = Vec::new();
        for (location, zones) in LOCATIONS {
            if !filter.is_empty() && !same(filter, &format!("location eq '{location}'")) {
                continue;
            }
            skus.extend(self.sizes.iter().map(|it| it.sku(location, zones)));
            skus.push(json!({
                "resourceType": "availabilitySets",
                "name": "Aligned",
                "locations": [location],
                "locationInfo": [{"location": location, "zones": []}],
                "capabilities": [{"name": "MaximumPlatformFaultDomainCount", "value": "3"}],
                "restrictions": [],
            }));
        }
        skus
    }

    pub fn size(&self, name: &str) -> Result<&Size> {
        let unknown = || ArmError::new(400, "InvalidParameter", format!("{name:?} is no size."));
        self.sizes
            .iter()
            .find(|it| same(&it.name, name))
            .ok_or_else(unknown)
    }

    pub fn require_available(&self, name: &str, zones: &[Value]) -> Result {
        let barred = self.size(name)?.restriction.as_ref();
        require!(
            barred.is_none_or(
                |it| !it.is_empty() && !it.iter().any(|zone| zones.contains(&json!(zone)))
            ),
            409,
            "SkuNotAvailable",
            "{name} is not available here."
        );
        Ok(())
    }

    /// Run on what a request has stored.
    pub fn check_quota(&self, before: u64) -> Result {
        let (used, limit) = (self.cores(), self.core_quota);
        require!(
            used <= limit || used <= before,
            409,
            "OperationNotAllowed",
            "This would exceed the approved Total Regional Cores quota. Limit: {limit}, usage: {before}."
        );
        Ok(())
    }

    pub fn cores(&self) -> u64 {
        let machines = self
            .of_kind(path::MACHINE)
            .chain(self.of_kind(path::INSTANCE));
        let sizes =
            machines.flat_map(|it| self.size(text(it, "/properties/hardwareProfile/vmSize")));
        sizes.map(Size::cores).sum()
    }
}

/// Every public image exists, but for those with `missing` in their name.
pub fn check_image(storage: &Value) -> Result {
    let image = get(storage, "/imageReference");
    let given = |field: &&str| !text(image, field).is_empty();
    let by_id = ["/id", "/communityGalleryImageId", "/sharedGalleryImageId"]
        .into_iter()
        .filter(given);
    let by_name = ["/publisher", "/offer", "/sku", "/version"]
        .into_iter()
        .filter(given);
    let is_rooted = |field, root| !given(&field) || path::is_within(text(image, field), root);
    require!(
        matches!((by_id.count(), by_name.count()), (1, 0) | (0, 4))
            && is_rooted("/communityGalleryImageId", "/CommunityGalleries")
            && is_rooted("/sharedGalleryImageId", "/SharedGalleries"),
        400,
        "InvalidParameter",
        "imageReference must name an image in exactly one way: {image}"
    );
    require!(
        !image.to_string().contains("missing"),
        404,
        "ImageNotFound",
        "{image} was not found."
    );
    Ok(())
}
