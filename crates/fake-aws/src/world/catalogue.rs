//! What a cluster uses and does not make: zones, keys, images, pools, reservations and parameters.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{World, tags};
use crate::backend::Place;
use crate::error::{Answer, require};
use crate::json::{Json, new_id};
use crate::{Kind, images};

const EKS_IMAGES: &str = "/aws/service/eks/optimized-ami/";
const STANDARD_PARAMETER: usize = 4096;

/// The kinds that are kept here and not in moto, with what a new account has of each.
pub(super) fn given(place: &Place) -> BTreeMap<Kind, Vec<Value>> {
    let region = &place.region;
    let zone = |suffix: &str, id: &str, of_type: &str| {
        let mut zone = json!({
            "ZoneName": format!("{region}{suffix}"), "ZoneId": format!("use1-{id}"), "ZoneType": of_type,
            "RegionName": region, "NetworkBorderGroup": region, "GroupName": region,
            "State": "available", "OptInStatus": "opt-in-not-required",
        });
        if of_type != "availability-zone" {
            let group = format!("{region}{}", suffix.trim_end_matches('a'));
            zone = zone.with(&json!({
                "ParentZoneName": format!("{region}a"), "ParentZoneId": "use1-az1",
                "NetworkBorderGroup": group, "GroupName": group, "OptInStatus": "opted-in",
            }));
        }
        zone
    };
    let zones = vec![
        zone("a", "az1", "availability-zone"),
        zone("b", "az2", "availability-zone"),
        zone("c", "az4", "availability-zone"),
        zone("-nyc-1a", "nyc1-az1", "local-zone"),
        zone("-wl1-nyc-wlz-1", "wl1-nyc-wlz1", "wavelength-zone"),
    ];
    let key = json!({"KeyPairId": new_id("key"), "KeyName": "default"});
    let empty = [
        Kind::AutoScalingGroup,
        Kind::CapacityReservation,
        Kind::Image,
        Kind::IpamPool,
        Kind::LaunchTemplate,
        Kind::PlacementGroup,
        Kind::PublicPool,
        Kind::Volume,
    ];
    let empty = empty.map(|kind| (kind, Vec::new()));
    [(Kind::Zone, zones), (Kind::KeyPair, vec![key])]
        .into_iter()
        .chain(empty)
        .collect()
}

impl World {
    pub(super) async fn catalogue(
        &mut self,
        action: &str,
        params: &Value,
    ) -> Answer<Option<Value>> {
        let (kind, members) = match action {
            "CreateKeyPair" | "ImportKeyPair" => (Kind::KeyPair, params.only(&["KeyName"])),
            "CreateIpamPool" => (
                Kind::IpamPool,
                params
                    .only(&["AddressFamily", "Locale"])
                    .with(&json!({"State": "create-complete"})),
            ),
            "CreatePublicIpv4Pool" => (
                Kind::PublicPool,
                json!({"TotalAddressCount": 0, "TotalAvailableAddressCount": 0}),
            ),
            "CreatePlacementGroup" => (
                Kind::PlacementGroup,
                params.only(&["GroupName", "Strategy", "PartitionCount"]),
            ),
            "CreateCapacityReservation" => (
                Kind::CapacityReservation,
                params.only(&["InstanceType", "AvailabilityZone"]),
            ),
            _ => return self.change_catalogue(action, params).await,
        };
        let id = new_id(kind.facts().prefix);
        let made = members.with(&json!({kind.facts().id: id}));
        self.keep(kind, made.clone(), tags::specified(params, kind, &[kind])?);
        Ok(Some(match kind {
            Kind::KeyPair | Kind::PublicPool => made,
            _ => self.created(kind, action, &id).await?,
        }))
    }

    async fn change_catalogue(&mut self, action: &str, params: &Value) -> Answer<Option<Value>> {
        match action {
            "DeregisterImage" => self
                .settings
                .lock()
                .images
                .retain(|it| it["ImageId"] != params["ImageId"]),
            "ProvisionIpamPoolCidr" => {
                self.need(Kind::IpamPool, params["IpamPoolId"].str())
                    .await?;
                self.amend(params["IpamPoolId"].str(), params.only(&["Cidr"]));
            }
            "ProvisionPublicIpv4PoolCidr" => {
                self.need(Kind::PublicPool, params["PoolId"].str()).await?;
                let count = 1_i64 << (32 - params["NetmaskLength"].int().clamp(0, 32));
                self.amend(
                    params["PoolId"].str(),
                    json!({"TotalAddressCount": count, "TotalAvailableAddressCount": count}),
                );
            }
            _ => return Ok(None),
        }
        Ok(Some(json!({})))
    }

    pub(super) async fn ssm(&mut self, action: &str, params: &Value) -> Answer {
        let name = params["Name"].str();
        if action == "GetParameter" && name.starts_with(EKS_IMAGES) {
            require!(
                name.ends_with("/image_id"),
                "ParameterNotFound",
                "{name} was not found"
            );
            let image = images::of_parameter(name);
            let id = image["ImageId"].str().to_owned();
            if self.find(Kind::Image, &id).await?.is_none() {
                self.kept.entry(Kind::Image).or_default().push(image);
            }
            return Ok(
                json!({"Parameter": {"Name": name, "Type": "String", "Value": id, "Version": 1}}),
            );
        }
        let is_standard = params["Tier"].or("Standard") == "Standard";
        let fits =
            params["Value"].str().len() <= STANDARD_PARAMETER * if is_standard { 1 } else { 2 };
        require!(
            fits,
            "ValidationException",
            "Standard tier parameters support a maximum parameter value of 4096 characters."
        );
        self.moto("ssm", action, params).await
    }
}
