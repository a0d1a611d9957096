//! A ROSAMachinePool's spec in OCM's words, and back.

use std::time::Duration;

use capstan_api::duration;
use capstan_aws_api::RosaMachinePoolSpec;
use capstan_ocm::NodePool;
use capstan_reconcile::Fault;
use serde_json::{Value, json};

use super::replicas::Sizing;
use crate::rosa::wire::{differing, without_blanks};

/// Spec fields that the API lets users edit, but that OCM takes only with the create.
const FIXED: &[(&str, &str)] = &[
    ("availabilityZone", "/availability_zone"),
    (
        "capacityReservationID",
        "/aws_node_pool/capacity_reservation",
    ),
    ("imageType", "/image_type"),
    ("instanceType", "/aws_node_pool/instance_type"),
    ("subnet", "/subnet"),
    ("volumeSize", "/aws_node_pool/root_volume"),
];

pub fn create(spec: &RosaMachinePoolSpec, sizing: Sizing) -> Result<Value, Fault> {
    let mut body = fixed(spec);
    json_patch::merge(&mut body, &changeable(spec, sizing)?);
    Ok(without_blanks(body))
}

/// What OCM lets us change later. An empty value clears the setting, and `null` leaves it alone.
pub fn changeable(spec: &RosaMachinePoolSpec, sizing: Sizing) -> Result<Value, Fault> {
    let taints = spec.taints.iter();
    let taints = taints.map(|it| json!({"key": it.key, "value": it.value, "effect": it.effect}));
    let rolling = spec
        .update_config
        .clone()
        .and_then(|it| it.rolling_update)
        .unwrap_or_default();
    let mut body = json!({
        "labels": spec.labels,
        "taints": taints.collect::<Vec<_>>(),
        "auto_repair": spec.auto_repair.unwrap_or(true),
        "tuning_configs": spec.tuning_configs,
        "node_drain_grace_period": {"value": drain_minutes(spec)?, "unit": "minutes"},
        "management_upgrade": {
            "max_surge": rolling.max_surge.map(|it| it.to_string()),
            "max_unavailable": rolling.max_unavailable.map(|it| it.to_string()),
        },
    });
    json_patch::merge(&mut body, &sizing.request());
    Ok(body)
}

/// The spec fields that have been edited in vain since the pool was made.
pub fn unapplied(spec: &RosaMachinePoolSpec, pool: &NodePool) -> Vec<&'static str> {
    let mut actual = pool.json.clone();
    // OCM says nothing where there is no reservation, or the usual image.
    let silent = json!({"image_type": "Default", "aws_node_pool": {"capacity_reservation": {}}});
    let reported = std::mem::replace(&mut actual, silent);
    json_patch::merge(&mut actual, &without_blanks(reported));
    differing(FIXED, &without_blanks(fixed(spec)), &actual)
}

fn fixed(spec: &RosaMachinePoolSpec) -> Value {
    json!({
        "id": spec.node_pool_name,
        "subnet": spec.subnet,
        "availability_zone": spec.availability_zone,
        "image_type": spec.image_type,
        "aws_node_pool": {
            "instance_type": spec.instance_type,
            "additional_security_group_ids": spec.additional_security_groups,
            "tags": spec.additional_tags,
            "root_volume": {"size": spec.volume_size},
            "capacity_reservation": {"id": spec.capacity_reservation_id},
        },
    })
}

/// Rounded up, since OCM keeps whole minutes and takes zero for "no limit".
fn drain_minutes(spec: &RosaMachinePoolSpec) -> Result<u64, Fault> {
    if spec.node_drain_grace_period.is_empty() {
        return Ok(0);
    }
    let period = duration::parse(&spec.node_drain_grace_period).map_err(|error| {
        Fault::rejected(
            "InvalidConfiguration",
            format!("spec.nodeDrainGracePeriod: {error}"),
        )
    })?;
    Ok(period.as_secs().div_ceil(60))
}

/// The spec that would leave this pool exactly as it is.
pub fn spec_of(pool: &NodePool) -> Value {
    let (json, aws) = (&pool.json, &pool.json["aws_node_pool"]);
    let taints = json["taints"].as_array().into_iter().flatten();
    let taints =
        taints.map(|it| json!({"key": it["key"], "value": it["value"], "effect": it["effect"]}));
    let drain = &json["node_drain_grace_period"];
    let in_hours = drain["unit"]
        .as_str()
        .is_some_and(|unit| unit.starts_with("hour"));
    let seconds =
        drain["value"].as_f64().unwrap_or_default() * if in_hours { 3600.0 } else { 60.0 };
    let count_or_share = |name: &str| {
        let text = json["management_upgrade"][name].as_str()?;
        Some(text.parse::<u32>().map_or(json!(text), Value::from))
    };
    without_blanks(json!({
        "nodePoolName": pool.id,
        "version": pool.version.raw(),
        "availabilityZone": pool.availability_zone,
        "subnet": pool.subnet,
        "labels": json["labels"],
        "taints": taints.collect::<Vec<_>>(),
        "autoRepair": json["auto_repair"] == true,
        "instanceType": aws["instance_type"],
        "imageType": json["image_type"],
        "autoscaling": pool.autoscaling.map(|it| json!({"minReplicas": it.min_replica, "maxReplicas": it.max_replica})),
        "tuningConfigs": json["tuning_configs"],
        "additionalSecurityGroups": aws["additional_security_group_ids"],
        "volumeSize": aws["root_volume"]["size"],
        "capacityReservationID": aws["capacity_reservation"]["id"],
        "nodeDrainGracePeriod": Duration::try_from_secs_f64(seconds).ok().map(duration::format),
        "updateConfig": {"rollingUpdate": {
            "maxSurge": count_or_share("max_surge"),
            "maxUnavailable": count_or_share("max_unavailable"),
        }},
    }))
}
