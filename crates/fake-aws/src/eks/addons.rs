use serde_json::{Value, json};

use super::request::{Answer, Request, in_use, merged, require};
use super::state::{now, target};
use super::{Cluster, Part, tags};

const OFFERED: [&str; 8] = [
    "aws-ebs-csi-driver",
    "aws-efs-csi-driver",
    "coredns",
    "eks-pod-identity-agent",
    "kube-proxy",
    "metrics-server",
    "snapshot-controller",
    "vpc-cni",
];

pub(super) fn create(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let name = request.required("addonName")?;
    cluster.require_new(Part::Addon, name)?;
    let message = format!("Addon {name} specified is not supported");
    require(OFFERED.contains(&name), message)?;
    let id = uuid::Uuid::new_v4();
    let defaults = json!({
        "addonName": name,
        "addonArn": request.arn(&format!("addon/{}/{name}/{id}", cluster.name())),
        "addonVersion": "v1.0.0-eksbuild.1",
        "modifiedAt": now(),
        "health": {"issues": []},
        "tags": tags::checked(&json!({}), &request.body["tags"])?,
    });
    let view = merged(defaults, settings(request)?);
    Ok(json!({"addon": cluster.add(Part::Addon, name, view)}))
}

pub(super) fn update(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let name = request.name(1);
    if cluster.find(Part::Addon, name)?["status"] == "DELETING" {
        return Err(in_use("The addon is being deleted"));
    }
    cluster.update(target(Part::Addon, name), "AddonUpdate", settings(request)?)
}

pub(super) fn delete(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let name = request.name(1);
    cluster.find(Part::Addon, name)?;
    if request.query("preserve") != ["true"] {
        cluster.api_server.uninstall(name);
    }
    Ok(json!({"addon": cluster.begin(target(Part::Addon, name), "DELETING", None)}))
}

/// What a request leaves out stays as it is.
fn settings(request: &Request<'_>) -> Answer {
    let given = |field: &str| request.body[field].as_str();
    let is_offered = |it: &str| it.starts_with('v') && it.contains("-eksbuild.");
    let message = "Addon version specified is not supported";
    require(given("addonVersion").is_none_or(is_offered), message)?;
    let is_known = |it| ["OVERWRITE", "NONE", "PRESERVE"].contains(&it);
    let message = "Invalid resolveConflicts";
    require(given("resolveConflicts").is_none_or(is_known), message)?;
    // Anything else is taken for YAML.
    let is_broken = |it: &str| it.starts_with('{') && serde_json::from_str::<Value>(it).is_err();
    let message = "ConfigurationValue provided in request is not supported";
    require(
        !given("configurationValues").is_some_and(is_broken),
        message,
    )?;
    Ok(request.pick(&[
        "addonVersion",
        "configurationValues",
        "serviceAccountRoleArn",
    ]))
}
