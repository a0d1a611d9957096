//! What every resource has around its properties: id, name, type, location and zones.

use serde_json::{Value, json};

use super::error::{ArmError, Result, require};
use super::json::{at, items, text};
use super::{catalogue, path};

pub fn identify(resource: &mut Value, id: &str) {
    *at(resource, "/id") = id.into();
    resource["name"] = path::name(id).into();
    resource["type"] = path::spelt_kind(id).into();
    if !resource["properties"].is_object() {
        resource["properties"] = json!({});
    }
}

pub fn locate(kind: &str, body: &mut Value, before: Option<&Value>) -> Result {
    let is_global = [path::DNS_ZONE, path::DNS_LINK].contains(&kind);
    let is_tracked = kind != path::ROLE && kind.matches('/').count() == 1;
    if !is_tracked && !is_global && kind != path::EXTENSION {
        return Ok(());
    }
    let location = text(body, "/location").replace(' ', "").to_lowercase();
    require!(
        !location.is_empty(),
        400,
        "LocationRequired",
        "A location is required."
    );
    let zones = match is_global {
        true => (location == "global").then_some(&[][..]),
        false => catalogue::zones_of(&location),
    };
    let zones = zones.ok_or_else(|| {
        let message = format!("{location} is not a location for {kind}.");
        ArmError::new(400, "LocationNotAvailableForResourceType", message)
    })?;
    require!(
        items(body, "/zones")
            .iter()
            .all(|it| zones.iter().any(|zone| it == zone)),
        400,
        "InvalidAvailabilityZone",
        "{location} has the zones {zones:?}."
    );
    if let Some(before) = before {
        require!(
            before["location"] == location,
            409,
            "InvalidResourceLocation",
            "It already exists in {}.",
            before["location"]
        );
        let mut old = items(before, "/zones").iter();
        // A scale set can gain zones.
        let is_kept = old.all(|it| items(body, "/zones").contains(it))
            && (kind == path::SCALE_SET
                || items(before, "/zones").len() == items(body, "/zones").len());
        require!(
            is_kept,
            400,
            "ResourceAvailabilityZonesCannotBeModified",
            "Zones cannot change."
        );
    }
    body["location"] = location.into();
    Ok(())
}
