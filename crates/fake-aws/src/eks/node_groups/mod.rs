//! Managed node groups.

mod instances;
mod rules;

use capstan_testbed::plane::{items, text};
use serde_json::{Value, json};

use super::request::{Answer, Request, is_name, merged, or, require, untimely};
use super::state::{now, target};
use super::{Cluster, Part, tags, updates};
pub(super) use instances::remove as remove_instances;
use rules::Template;

const PART: Part = Part::Nodegroup;

pub(super) async fn create(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let (name, body) = (request.required("nodegroupName")?, &request.body);
    require(is_name(name, 63), "The nodegroup name is invalid")?;
    cluster.require_new(PART, name)?;
    request.role("nodeRole", "ec2.amazonaws.com").await?;
    let vpc = &cluster.view["resourcesVpcConfig"]["vpcId"];
    let subnets = request.subnets(&body["subnets"]).await?;
    let message = "Subnets must be in the cluster's VPC";
    require(subnets.iter().all(|it| it["VpcId"] == *vpc), message)?;
    let version = text(&cluster.view, "/version");
    require(
        request.or("version", version) == version,
        format!("The nodegroup's Kubernetes version must be the cluster's, {version}"),
    )?;
    let scaling = json!({"minSize": 1, "maxSize": 2, "desiredSize": 2});
    let id = uuid::Uuid::new_v4();
    let defaults = json!({
        "nodegroupArn": request.arn(&format!("nodegroup/{}/{name}/{id}", cluster.name())),
        "version": version,
        "releaseVersion": rules::release(version, request)?,
        "modifiedAt": now(),
        "capacityType": "ON_DEMAND",
        "scalingConfig": rules::scaling(request.or("scalingConfig", scaling))?,
        "updateConfig": rules::update_config(request.or("updateConfig", json!({"maxUnavailable": 1})))?,
        "instanceTypes": ["t3.medium"],
        "amiType": "AL2023_x86_64_STANDARD",
        "diskSize": 20,
        "labels": {},
        "resources": {"autoScalingGroups": [{"name": format!("eks-{name}-{id}")}]},
        "health": {"issues": []},
        "tags": tags::checked(&json!({}), &body["tags"])?,
    });
    let mut view = merged(defaults, request.pick(rules::COPIED));
    rules::taints(items(body, "/taints"))?;
    let template = Template::read(request, &view["instanceTypes"]).await?;
    if let Some(template) = &template {
        json_patch::merge(&mut view, &template.outcome);
    }
    instances::create(cluster.name(), &view, template.as_ref(), request.peers).await?;
    Ok(json!({"nodegroup": cluster.add(PART, name, view)}))
}

/// An autoscaler sizes the Auto Scaling group itself, and the node group follows.
pub(super) async fn describe(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let name = request.name(1);
    let mut group = cluster.find(PART, name)?.clone();
    if group["status"] == "ACTIVE"
        && let Some(size) = instances::desired(&group, request.peers).await
    {
        group["scalingConfig"]["desiredSize"] = size;
        cluster.parts.insert((PART, name.into()), group.clone());
    }
    Ok(json!({"nodegroup": group}))
}

pub(super) async fn update_config(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let (group, body) = (changeable(cluster, request)?, &request.body);
    let fields = [
        "labels",
        "taints",
        "scalingConfig",
        "updateConfig",
        "nodeRepairConfig",
    ];
    require(
        fields.iter().any(|it| request.has(it)),
        "No changes were requested",
    )?;
    let mut outcome = request.pick(&["nodeRepairConfig"]);
    if request.has("labels") {
        let mut labels = or(&body["labels"]["addOrUpdateLabels"], json!({}));
        for key in items(body, "/labels/removeLabels")
            .iter()
            .map(|it| text(it, ""))
        {
            let message = format!("The label {key} is both added and removed");
            require(labels[key].is_null(), message)?;
            labels[key] = Value::Null;
        }
        outcome["labels"] = labels;
    }
    if request.has("taints") {
        outcome["taints"] = rules::changed_taints(items(&group, "/taints"), &body["taints"])?;
    }
    if request.has("updateConfig") {
        let mut config = rules::update_config(body["updateConfig"].clone())?;
        for other in ["maxUnavailable", "maxUnavailablePercentage"] {
            // A null, so that the limit which is not given is removed.
            config[other] = body["updateConfig"][other].clone();
        }
        outcome["updateConfig"] = config;
    }
    if request.has("scalingConfig") {
        let scaling = merged(
            group["scalingConfig"].clone(),
            body["scalingConfig"].clone(),
        );
        outcome["scalingConfig"] = rules::scaling(scaling)?;
        instances::resize(&group, &outcome["scalingConfig"], request.peers).await?;
    }
    cluster.update(target(PART, request.name(1)), "ConfigUpdate", outcome)
}

pub(super) async fn update_version(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let group = changeable(cluster, request)?;
    let template = Template::read(request, &group["instanceTypes"]).await?;
    let id = |view: &Value| view["launchTemplate"]["id"].clone();
    require(
        (template.iter()).all(|it| id(&it.outcome) == id(&group)),
        "The launch template must be the one that the nodegroup was created with",
    )?;
    let is_custom = |view: &Value| view["amiType"] == "CUSTOM";
    let mut outcome = template.map(|it| it.outcome);
    require(
        is_custom(&group) == outcome.as_ref().is_some_and(is_custom),
        "A nodegroup with a custom AMI, and no other, is updated by a launch template with an AMI",
    )?;
    if !is_custom(&group) {
        let newest = text(&cluster.view, "/version");
        let version = request.body["version"].as_str().unwrap_or(newest);
        let range = updates::minor(text(&group, "/version"))?..=updates::minor(newest)?;
        require(
            range.contains(&updates::minor(version)?),
            format!(
                "Nodegroup Kubernetes version {version} must lie between its own and the cluster's"
            ),
        )?;
        let outcome = outcome.get_or_insert(json!({}));
        outcome["version"] = version.into();
        outcome["releaseVersion"] = rules::release(version, request)?.into();
    }
    let outcome = outcome.unwrap_or_default();
    cluster.update(target(PART, request.name(1)), "VersionUpdate", outcome)
}

pub(super) fn delete(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let (name, group) = (request.name(1), cluster.find(PART, request.name(1))?);
    match text(group, "/status") {
        "DELETING" => return Ok(json!({"nodegroup": group})),
        "UPDATING" => cluster.require_idle(&target(PART, name))?,
        _ => {}
    }
    Ok(json!({"nodegroup": cluster.begin(target(PART, name), "DELETING", None)}))
}

fn changeable(cluster: &Cluster, request: &Request<'_>) -> Answer {
    let group = cluster.find(PART, request.name(1))?;
    cluster.require_idle(&target(PART, request.name(1)))?;
    match text(group, "/status") {
        "ACTIVE" | "DEGRADED" => Ok(group.clone()),
        status => Err(untimely(format!(
            "A nodegroup that is {status} cannot be updated"
        ))),
    }
}
