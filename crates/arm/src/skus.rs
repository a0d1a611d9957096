//! What a location offers to a subscription.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use capstan_door::Fault;
use serde_json::Value;

use crate::resource::items;
use crate::{Arm, location, reason};

const MACHINES: &str = "virtualMachines";

/// By name in lower case.
type Capabilities = BTreeMap<String, String>;

#[derive(Debug)]
pub struct Skus {
    location: String,
    all: Vec<Sku>,
}

#[derive(Clone, Debug)]
pub struct Sku {
    pub name: String,
    resource_type: String,
    capabilities: Capabilities,
    /// What holds in some zones only.
    zonal: Vec<(BTreeSet<String>, Capabilities)>,
    zones: BTreeSet<String>,
    is_restricted: bool,
}

impl Arm {
    /// They are kept for an hour.
    pub async fn skus(&self, typed: &str) -> Result<Arc<Skus>, Fault> {
        let place = location(typed);
        let unknown = || {
            let message = format!(
                "{typed:?} is not a location of this subscription; `az account list-locations` shows their names"
            );
            Fault::rejected("InvalidLocation", message)
        };
        if place.is_empty() || !place.chars().all(|it| it.is_ascii_alphanumeric()) {
            return Err(unknown());
        }
        let fetch = async {
            let (scope, filter) = (self.subscription(), format!("location eq '{place}'"));
            let query = [("$filter", filter.as_str())];
            let listed = self.list(&scope, "Microsoft.Compute/skus", &query).await?;
            let skus = Skus::new(&place, listed.iter().map(|it| &it.json));
            if skus.all.is_empty() {
                return Err(unknown());
            }
            Ok(Arc::new(skus))
        };
        self.shared.skus.get(place.clone(), fetch).await
    }
}

impl Skus {
    /// From the entries of Resource Manager's list.
    pub fn new<'a>(place: &str, listed: impl IntoIterator<Item = &'a Value>) -> Self {
        let place = location(place);
        let all = listed.into_iter().filter_map(|it| Sku::read(it, &place));
        Self {
            all: all.collect(),
            location: place,
        }
    }

    pub fn find(&self, resource_type: &str, name: &str) -> Option<&Sku> {
        self.all.iter().find(|sku| {
            sku.resource_type.eq_ignore_ascii_case(resource_type)
                && sku.name.eq_ignore_ascii_case(name.trim())
        })
    }

    pub fn size(&self, name: &str) -> Option<&Sku> {
        self.find(MACHINES, name)
    }

    /// A size of which this subscription may make a machine here.
    pub fn require_size(&self, name: &str, zone: Option<&str>) -> Result<&Sku, Fault> {
        let place = &self.location;
        let problem = match (self.size(name), zone.filter(|it| !it.is_empty())) {
            (None, _) => format!("does not exist in {place}"),
            (Some(sku), _) if sku.is_restricted => {
                format!("is not offered to this subscription in {place}")
            }
            (Some(sku), Some(zone)) if !sku.zones.contains(zone) => {
                format!("is not offered to this subscription in zone {zone} of {place}")
            }
            (Some(sku), _) => return Ok(sku),
        };
        let message =
            format!("size {name} {problem}; `az vm list-skus -l {place}` shows what is offered");
        Err(Fault::rejected(reason::SIZE_UNAVAILABLE, message))
    }

    /// Those in which some size is offered.
    pub fn zones(&self) -> Vec<String> {
        let sizes = self.all.iter().filter(|it| it.resource_type == MACHINES);
        let zones: BTreeSet<_> = sizes.flat_map(Sku::zones).collect();
        zones.into_iter().collect()
    }
}

impl Sku {
    fn read(json: &Value, place: &str) -> Option<Self> {
        let is_here = |name: &Value| name.as_str().is_some_and(|it| location(it) == place);
        let mut places = items(&json["locationInfo"]).iter();
        let here = places.find(|it| is_here(&it["location"]))?;
        let (mut zones, mut is_restricted) = (texts(&here["zones"]), false);
        for restriction in items(&json["restrictions"]) {
            if !items(&restriction["values"]).iter().any(is_here) {
                continue;
            }
            is_restricted |= restriction["type"] == "Location";
            let barred = texts(&restriction["restrictionInfo"]["zones"]);
            zones.retain(|zone| !is_restricted && !barred.contains(zone));
        }
        // The specification says `name`, and the service `Name`.
        let zonal = items(&here["zoneDetails"]).iter().map(|it| {
            let zones = &texts(&it["name"]) | &texts(&it["Name"]);
            (zones, capabilities(it))
        });
        Some(Self {
            name: json["name"].as_str()?.into(),
            resource_type: json["resourceType"].as_str()?.into(),
            capabilities: capabilities(json),
            zonal: zonal.collect(),
            zones,
            is_restricted,
        })
    }

    pub fn capability(&self, name: &str) -> Option<&str> {
        Some(self.capabilities.get(&name.to_lowercase())?)
    }

    pub fn has(&self, name: &str) -> bool {
        is_true(&self.capabilities, name)
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.capability(name)?.parse().ok()
    }

    /// Those in which it is offered to this subscription.
    pub fn zones(&self) -> Vec<String> {
        self.zones.iter().cloned().collect()
    }

    pub fn has_in_zone(&self, name: &str, zone: &str) -> bool {
        let mut zonal = self.zonal.iter();
        zonal.any(|(zones, capabilities)| zones.contains(zone) && is_true(capabilities, name))
    }
}

fn is_true(capabilities: &Capabilities, name: &str) -> bool {
    let value = capabilities.get(&name.to_lowercase());
    value.is_some_and(|it| it.eq_ignore_ascii_case("true"))
}

fn texts(list: &Value) -> BTreeSet<String> {
    let texts = items(list).iter().filter_map(Value::as_str);
    texts.map(Into::into).collect()
}

fn capabilities(of: &Value) -> Capabilities {
    let read = |it: &Value| {
        Some((
            it["name"].as_str()?.to_lowercase(),
            it["value"].as_str()?.into(),
        ))
    };
    items(&of["capabilities"]).iter().filter_map(read).collect()
}
