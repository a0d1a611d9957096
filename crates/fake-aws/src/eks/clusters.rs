use std::collections::{BTreeMap, BTreeSet};

use capstan_testbed::plane::{items, text};
use serde_json::{Value, json};

use super::request::{Answer, Request, in_use, invalid, is_name, merged, or, require};
use super::state::now;
use super::{ApiServer, Cluster, Part, tags, updates};
use crate::ApiError;

const DEFAULT_VERSION: &str = "1.33";

pub(super) async fn create(all: &mut BTreeMap<String, Cluster>, request: &Request<'_>) -> Answer {
    let (name, body) = (request.required("name")?, &request.body);
    require(is_name(name, 100), "The name parameter is invalid.")?;
    if all.contains_key(name) {
        return Err(in_use(format!("Cluster already exists with name: {name}")));
    }
    let version = body["version"].as_str().unwrap_or(DEFAULT_VERSION);
    updates::minor(version)?;
    let role = request.role("roleArn", "eks.amazonaws.com").await?;
    let is_ipv6 = body["kubernetesNetworkConfig"]["ipFamily"] == "ipv6";
    let (vpc, first_range) = vpc_config(request, is_ipv6).await?;
    let network = service_network(request, is_ipv6, &first_range)?;
    let mut view = json!({
        "name": name,
        "arn": request.arn(&format!("cluster/{name}")),
        "createdAt": now(),
        "version": version,
        "platformVersion": "eks.1",
        "roleArn": role,
        "resourcesVpcConfig": vpc,
        "kubernetesNetworkConfig": network,
        "logging": updates::logging(&Value::Null, &body["logging"])?,
        "accessConfig": access_config(&body["accessConfig"])?,
        "upgradePolicy": {"supportType": or(&body["upgradePolicy"]["supportType"], "EXTENDED")},
        "certificateAuthority": {},
        "health": {"issues": []},
        "tags": tags::checked(&json!({}), &body["tags"])?,
    });
    if request.has("encryptionConfig") {
        view["encryptionConfig"] = updates::checked_encryption(request)?;
    }
    let server = ApiServer::start(body["bootstrapSelfManagedAddons"] != false);
    let server =
        server.map_err(|it| ApiError::new("ServerException", it.to_string()).status(500))?;
    view["resourcesVpcConfig"]["clusterSecurityGroupId"] = security_group(request, &view).await?;
    let id = uuid::Uuid::new_v4().simple().to_string().to_uppercase();
    let issuer = format!(
        "https://oidc.eks.{}.example/id/{id}",
        request.peers.region()
    );
    let running = json!({
        "endpoint": server.url(),
        "certificateAuthority": {"data": server.ca_bundle()},
        "identity": {"oidc": {"issuer": issuer}},
    });
    let mut cluster = Cluster::new(view, server);
    let reply = json!({"cluster": cluster.begin(None, "CREATING", Some(running))});
    all.insert(name.into(), cluster);
    Ok(reply)
}

pub(super) fn delete(cluster: &mut Cluster) -> Answer {
    for (part, plural) in [
        (Part::Nodegroup, "nodegroups"),
        (Part::FargateProfile, "Fargate profiles"),
    ] {
        if !cluster.names(part).is_empty() {
            return Err(in_use(format!("Cluster has {plural} attached")));
        }
    }
    match text(&cluster.view, "/status") {
        "DELETING" => return Ok(json!({"cluster": cluster.view})),
        "FAILED" => {}
        _ => cluster.require_idle(&None)?,
    }
    Ok(json!({"cluster": cluster.begin(None, "DELETING", None)}))
}

/// Also returns the range of the first subnet.
async fn vpc_config(request: &Request<'_>, is_ipv6: bool) -> Answer<(Value, String)> {
    let asked = &request.body["resourcesVpcConfig"];
    let subnets = request.subnets(&asked["subnetIds"]).await?;
    let distinct = |field| -> BTreeSet<_> { subnets.iter().map(|it| text(it, field)).collect() };
    let zones = distinct("/AvailabilityZone");
    let message = "Subnets specified must be in at least two different AZs";
    require(zones.len() >= 2, message)?;
    // The names of Local and Wavelength zones go on after the region's.
    if let Some(zone) = zones.iter().find(|it| it.matches('-').count() > 2) {
        let message = format!("EKS does not support creating control plane instances in {zone}");
        return Err(ApiError::new(
            "UnsupportedAvailabilityZoneException",
            message,
        ));
    }
    let message = "Subnets specified must belong to the same VPC";
    require(distinct("/VpcId").len() == 1, message)?;
    let has_ipv6 = |subnet| !items(subnet, "/Ipv6CidrBlockAssociationSet").is_empty();
    let message = "Provided subnets need to have IPv6 CIDR blocks";
    require(!is_ipv6 || subnets.iter().all(has_ipv6), message)?;
    let groups = items(asked, "/securityGroupIds");
    require(
        groups.len() <= 5,
        "At most five security groups are allowed",
    )?;
    if !groups.is_empty() {
        let ids = json!({"GroupIds": groups});
        let found = request.peers.api("ec2", "DescribeSecurityGroups", ids);
        found.await.map_err(|error| invalid(error.message))?;
    }
    let everybody = ["0.0.0.0/0", "::/0"]
        .into_iter()
        .take(1 + usize::from(is_ipv6));
    let defaults = json!({
        "vpcId": distinct("/VpcId").first(),
        "securityGroupIds": [],
        "endpointPublicAccess": true,
        "endpointPrivateAccess": false,
        "publicAccessCidrs": everybody.collect::<Vec<_>>(),
    });
    let range = distinct("/CidrBlock").first().map(ToString::to_string);
    let config = updates::checked_access(merged(defaults, asked.clone()), is_ipv6)?;
    Ok((config, range.unwrap_or_default()))
}

fn service_network(request: &Request<'_>, is_ipv6: bool, subnet_range: &str) -> Answer {
    let asked = request.body["kubernetesNetworkConfig"]["serviceIpv4Cidr"].as_str();
    if is_ipv6 {
        require(asked.is_none(), "serviceIpv4Cidr cannot be set with IPv6")?;
        return Ok(json!({"ipFamily": "ipv6", "serviceIpv6Cidr": "fd4b:7a5c:31e9::/108"}));
    }
    let range = asked.unwrap_or(match subnet_range.starts_with("10.") {
        true => "172.20.0.0/16",
        false => "10.100.0.0/16",
    });
    let parsed = range.parse::<ipnet::Ipv4Net>();
    require(
        parsed.is_ok_and(|it| it.addr().is_private() && (12..=24).contains(&it.prefix_len())),
        "serviceIpv4Cidr must be a private range between /24 and /12",
    )?;
    Ok(json!({"ipFamily": "ipv4", "serviceIpv4Cidr": range}))
}

fn access_config(asked: &Value) -> Answer {
    let mode = asked["authenticationMode"].as_str().unwrap_or("CONFIG_MAP");
    require(updates::MODES.contains(&mode), "Invalid authenticationMode")?;
    require(
        mode != "CONFIG_MAP" || asked["bootstrapClusterCreatorAdminPermissions"] != false,
        "bootstrapClusterCreatorAdminPermissions must be true if authenticationMode is CONFIG_MAP",
    )?;
    Ok(json!({"authenticationMode": mode}))
}

async fn security_group(request: &Request<'_>, cluster: &Value) -> Answer {
    let cluster_name = text(cluster, "/name");
    let name = format!("eks-cluster-sg-{cluster_name}-{}", fastrand::u32(..));
    let tags = json!([
        {"Key": "Name", "Value": name},
        {"Key": format!("kubernetes.io/cluster/{cluster_name}"), "Value": "owned"},
    ]);
    let group = json!({
        "GroupName": name,
        "Description": "Made by EKS for its control plane and managed nodes",
        "VpcId": cluster["resourcesVpcConfig"]["vpcId"],
        "TagSpecifications": [{"ResourceType": "security-group", "Tags": tags}],
    });
    let made = request.peers.api("ec2", "CreateSecurityGroup", group);
    Ok(made.await?["GroupId"].clone())
}
