//! What EKS demands of a node group's settings.

use capstan_testbed::plane::{items, text};
use serde_json::{Value, json};

use crate::eks::request::{Answer, Request, invalid, require};

/// The fields of a creation that are described as they were given.
pub(super) const COPIED: &[&str] = &[
    "nodegroupName",
    "nodeRole",
    "subnets",
    "instanceTypes",
    "amiType",
    "diskSize",
    "capacityType",
    "remoteAccess",
    "labels",
    "taints",
    "nodeRepairConfig",
];
const EFFECTS: [&str; 3] = ["NO_SCHEDULE", "NO_EXECUTE", "PREFER_NO_SCHEDULE"];

/// The launch template that a request names.
pub(super) struct Template {
    pub data: Value,
    /// What it makes of the node group, as a merge patch.
    pub outcome: Value,
}

impl Template {
    pub async fn read(request: &Request<'_>, instance_types: &Value) -> Answer<Option<Self>> {
        let asked = &request.body["launchTemplate"];
        let mut query = match (asked["id"].as_str(), asked["name"].as_str()) {
            _ if asked.is_null() => return Ok(None),
            (Some(id), None) => json!({"LaunchTemplateId": id}),
            (None, Some(name)) => json!({"LaunchTemplateName": name}),
            _ => {
                return Err(invalid(
                    "Give either the id or the name of the launch template",
                ));
            }
        };
        query["Versions"] = json!([asked["version"].as_str().unwrap_or("$Default")]);
        let found = request
            .peers
            .api("ec2", "DescribeLaunchTemplateVersions", query);
        let found = found.await.map_err(|error| invalid(error.message))?;
        let found = items(&found, "/LaunchTemplateVersions").first();
        let found = found.ok_or_else(|| invalid("The launch template version does not exist"))?;
        let data = found["LaunchTemplateData"].clone();
        let sets = |field: &str| !text(&data, field).is_empty();
        let mut outcome = json!({"diskSize": null, "launchTemplate": {
            "id": found["LaunchTemplateId"],
            "name": found["LaunchTemplateName"],
            "version": found["VersionNumber"].to_string(),
        }});
        let mut excluded = vec!["diskSize", "remoteAccess"];
        if sets("/InstanceType") {
            let is_update = !request.has("nodegroupName");
            let message = "The nodegroup has instance types of its own";
            require(!is_update || instance_types.is_null(), message)?;
            excluded.push("instanceTypes");
            outcome["instanceTypes"] = Value::Null;
        }
        if sets("/ImageId") {
            excluded.extend(["version", "releaseVersion"]);
            let is_custom = request.or("amiType", "CUSTOM") == "CUSTOM";
            require(
                is_custom,
                "amiType must be CUSTOM with a launch template's image id",
            )?;
            outcome["amiType"] = "CUSTOM".into();
            outcome["releaseVersion"] = data["ImageId"].clone();
        }
        if let Some(field) = excluded.into_iter().find(|it| request.has(it)) {
            return Err(invalid(format!(
                "{field} cannot be set with this launch template"
            )));
        }
        require(
            !sets("/IamInstanceProfile/Name") && !sets("/IamInstanceProfile/Arn"),
            "The launch template must not specify an instance profile",
        )?;
        Ok(Some(Self { data, outcome }))
    }
}

/// The AMI release that a request leads to.
pub(super) fn release(version: &str, request: &Request<'_>) -> Answer<String> {
    let latest = format!("{version}.0-20250101");
    let release = request.body["releaseVersion"].as_str().unwrap_or(&latest);
    require(
        release.starts_with(&format!("{version}.")),
        format!(
            "Requested release version {release} is not valid for Kubernetes version {version}"
        ),
    )?;
    Ok(release.into())
}

pub(super) fn scaling(config: Value) -> Answer {
    let sizes = ["minSize", "desiredSize", "maxSize"].map(|it| config[it].as_i64());
    let [Some(least), Some(desired), Some(most)] = sizes else {
        return Err(invalid(
            "Give all of minSize, maxSize and desiredSize, or none",
        ));
    };
    require(
        least >= 0 && most >= 1 && (least..=most).contains(&desired),
        format!("Desired capacity {desired} must lie between {least} and {most}, and that above 0"),
    )?;
    Ok(config)
}

pub(super) fn update_config(config: Value) -> Answer {
    let limits = ["maxUnavailable", "maxUnavailablePercentage"].map(|it| config[it].as_i64());
    require(
        matches!(limits, [Some(1..=100), None] | [None, Some(1..=100)]),
        "Give one of maxUnavailable and maxUnavailablePercentage, from 1 to 100",
    )?;
    Ok(config)
}

pub(super) fn taints(taints: &[Value]) -> Answer<()> {
    let is_valid = |it| !text(it, "/key").is_empty() && EFFECTS.contains(&text(it, "/effect"));
    require(
        taints.len() <= 50 && taints.iter().all(is_valid),
        "A taint is invalid",
    )
}

/// A taint is known by its key and its effect.
pub(super) fn changed_taints(old: &[Value], change: &Value) -> Answer {
    let (added, removed) = (
        items(change, "/addOrUpdateTaints"),
        items(change, "/removeTaints"),
    );
    let is_among = |taint: &Value, others: &[Value]| {
        (others.iter()).any(|it| it["key"] == taint["key"] && it["effect"] == taint["effect"])
    };
    let is_consistent = !added.iter().any(|it| is_among(it, removed));
    require(is_consistent, "A taint is both added and removed")?;
    let kept = old
        .iter()
        .filter(|it| !is_among(it, added) && !is_among(it, removed));
    let all: Vec<_> = added.iter().chain(kept).cloned().collect();
    taints(&all)?;
    Ok(all.into())
}
