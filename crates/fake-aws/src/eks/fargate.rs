use capstan_testbed::plane::{items, text};
use serde_json::{Value, json};

use super::request::{Answer, Request, in_use, is_name, require};
use super::state::target;
use super::{Cluster, Part, tags};

const PART: Part = Part::FargateProfile;

pub(super) async fn create(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let name = request.required("fargateProfileName")?;
    require(is_name(name, 100), "The Fargate profile name is invalid")?;
    cluster.require_new(PART, name)?;
    require_no_other(cluster, name)?;
    let role = request.role("podExecutionRoleArn", "eks-fargate-pods.amazonaws.com");
    let role = role.await?;
    let selectors = items(&request.body, "/selectors");
    let is_valid = |it: &Value| {
        let labels = it["labels"].as_object().map_or(0, |labels| labels.len());
        !text(it, "/namespace").is_empty() && labels <= 5
    };
    require(
        (1..=5).contains(&selectors.len()) && selectors.iter().all(is_valid),
        "A profile needs one to five selectors, each with a namespace and at most five labels",
    )?;
    let vpc = &cluster.view["resourcesVpcConfig"];
    let subnets = request.or("subnets", &vpc["subnetIds"]);
    for subnet in request.subnets(&subnets).await? {
        let id = text(&subnet, "/SubnetId");
        let message = format!("Subnet {id} is not in the cluster's VPC");
        require(subnet["VpcId"] == vpc["vpcId"], message)?;
        let message = format!("Subnet {id} provided in Fargate Profile is not a private subnet");
        require(!is_public(request, id).await?, message)?;
    }
    let id = uuid::Uuid::new_v4();
    let view = json!({
        "fargateProfileName": name,
        "fargateProfileArn": request.arn(&format!("fargateprofile/{}/{name}/{id}", cluster.name())),
        "podExecutionRoleArn": role,
        "subnets": subnets,
        "selectors": selectors,
        "health": {"issues": []},
        "tags": tags::checked(&json!({}), &request.body["tags"])?,
    });
    Ok(json!({"fargateProfile": cluster.add(PART, name, view)}))
}

pub(super) fn delete(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let name = request.name(1);
    let found = cluster.find(PART, name)?;
    if found["status"] == "DELETING" {
        return Ok(json!({"fargateProfile": found}));
    }
    require_no_other(cluster, name)?;
    cluster.require_idle(&target(PART, name))?;
    Ok(json!({"fargateProfile": cluster.begin(target(PART, name), "DELETING", None)}))
}

/// A cluster works on one profile at a time.
fn require_no_other(cluster: &Cluster, name: &str) -> Answer<()> {
    for other in cluster.names(PART).into_iter().filter(|it| *it != name) {
        let status = text(cluster.find(PART, other)?, "/status");
        if ["CREATING", "DELETING"].contains(&status) {
            return Err(in_use(format!("Fargate profile {other} is {status}")));
        }
    }
    Ok(())
}

async fn is_public(request: &Request<'_>, subnet: &str) -> Answer<bool> {
    let filter = json!({"Filters": [{"Name": "association.subnet-id", "Values": [subnet]}]});
    let tables = request.peers.api("ec2", "DescribeRouteTables", filter);
    let tables = tables.await?;
    let mut routes = (items(&tables, "/RouteTables").iter()).flat_map(|it| items(it, "/Routes"));
    Ok(routes.any(|it| text(it, "/GatewayId").starts_with("igw-")))
}
