//! A ready EKS cluster at a fraction of the cost, for tests of its parts.

use anyhow::{Context, Result, ensure};
use capstan_fake_aws::eks::Part;
use capstan_testbed::plane::{Pair, PoolSpec, text};
use capstan_tests_aws::{Bed, Kind, Network, manifests, name};
use serde_json::{Map, Value, json};

pub const DOMAIN: &str = "cluster-api-provider-aws.sigs.k8s.io";

pub struct Hosted {
    pub cluster: Pair,
    pub control_plane: Value,
    pub network: Network,
    /// Its name in EKS, which is not the Cluster's.
    pub name: String,
}

/// A cluster of version 1.33 made straight in the account, and paused objects that describe it.
pub async fn eks(bed: &Bed, cluster: &str) -> Result<Hosted> {
    let (mut network, name) = (bed.aws.network(2).await?, format!("eks_{cluster}"));
    let role = bed
        .aws
        .call(
            "iam",
            "GetRole",
            json!({"RoleName": format!("eks-controlplane.{DOMAIN}")}),
        )
        .await?;
    let body = json!({"name": name, "version": "1.33", "roleArn": role["Role"]["Arn"], "resourcesVpcConfig": {"subnetIds": network.private}});
    bed.aws
        .eks()
        .call(&bed.aws, "POST", "/clusters", body)
        .await?;
    let mut groups = Map::new();
    for role in ["cluster", "node", "node-eks-additional"] {
        let id = bed
            .aws
            .security_group(&network.vpc, &format!("{cluster}-{role}"))
            .await?;
        groups.insert(role.into(), json!({"id": id, "name": role}));
        network.security_groups.insert(role.into(), id);
    }
    let mut subnets = Vec::new();
    for (is_public, ids) in [(false, &network.private), (true, &network.public)] {
        let subnet = |(id, zone)| json!({"id": id, "resourceID": id, "availabilityZone": zone, "isPublic": is_public});
        subnets.extend(ids.iter().zip(&network.zones).map(subnet));
    }
    let spec = json!({"eksClusterName": name, "network": {"vpc": {"id": network.vpc}, "subnets": subnets}});
    let [infrastructure, control_plane] = [
        manifests::managed_cluster(cluster),
        manifests::control_plane(cluster, spec),
    ]
    .map(|mut it| {
        it["metadata"]["annotations"] = json!({"cluster.x-k8s.io/paused": ""});
        it
    });
    let (cluster, control_plane) = bed
        .core
        .managed_cluster(infrastructure, control_plane)
        .await?;
    let is_active = async || {
        let found = bed
            .aws
            .eks()
            .call(&bed.aws, "GET", &format!("/clusters/{name}"), json!({}))
            .await?;
        ensure!(found["cluster"]["status"] == "ACTIVE");
        Ok(())
    };
    bed.until(&control_plane, "active in EKS", is_active)
        .await?;
    let status =
        json!({"ready": true, "version": "1.33.0", "networkStatus": {"securityGroups": groups}});
    bed.plane.patch_status(&control_plane, status).await?;
    bed.plane
        .patch_status(&cluster.infrastructure, json!({"ready": true}))
        .await?;
    bed.core.provision(&cluster).await?;
    Ok(Hosted {
        cluster,
        control_plane,
        network,
        name,
    })
}

pub async fn amazon_linux_2023(bed: &Bed, version: &str) -> Result<String> {
    let name = format!(
        "/aws/service/eks/optimized-ami/{version}/amazon-linux-2023/x86_64/standard/recommended/image_id"
    );
    let reply = bed
        .aws
        .call("ssm", "GetParameter", json!({"Name": name}))
        .await?;
    Ok(text(&reply, "/Parameter/Value").into())
}

pub async fn attached_policies(bed: &Bed, role: &str) -> Result<Vec<String>> {
    let reply = bed
        .aws
        .call("iam", "ListAttachedRolePolicies", json!({"RoleName": role}))
        .await?;
    Ok(super::each(&reply, "/AttachedPolicies", "/PolicyArn"))
}

/// Shows the three fields that both kinds have for a role that is made for them.
pub async fn show_role(
    bed: &Bed,
    evidence: &mut capstan_testbed::fields::Evidence<'_>,
    arn: &str,
) -> Result<()> {
    let role = arn.rsplit('/').next().unwrap_or_default();
    bed.aws.get(Kind::Role, role).await?;
    let found = bed
        .aws
        .call("iam", "GetRole", json!({"RoleName": role}))
        .await?;
    let pairs = [
        ("roleName", "RoleName"),
        ("rolePath", "Path"),
        (
            "rolePermissionsBoundary",
            "PermissionsBoundary.PermissionsBoundaryArn",
        ),
    ];
    evidence.mapped(&found["Role"], &pairs);
    Ok(())
}

impl Hosted {
    /// An AWSManagedMachinePool of version 1.33, whose node group is named as the object is.
    pub async fn begin_pool(
        &self,
        bed: &Bed,
        name: &str,
        spec: Value,
        replicas: u32,
    ) -> Result<Pair> {
        let has_template = spec["awsLaunchTemplate"].is_object();
        let spec = capstan_tests_aws::merged(json!({"eksNodegroupName": name}), spec);
        let size = PoolSpec {
            replicas,
            version: "v1.33.0".into(),
        };
        let pool = bed
            .core
            .pool(&self.cluster, manifests::managed_pool(name, spec), &size)
            .await?;
        if has_template {
            bed.bootstrap_pool(&pool, &format!("{name}-bootstrap"), "first")
                .await?;
        }
        Ok(pool)
    }

    /// Waits until the node group is active and `holds`, and its object is ready.
    pub async fn node_group(
        &self,
        bed: &Bed,
        pool: &Pair,
        holds: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let check = async || {
            let group = self.part(bed, Part::Nodegroup, name(&pool.infrastructure))?;
            ensure!(group["status"] == "ACTIVE" && holds(&group), "{group}");
            Ok(group)
        };
        let group = bed
            .until(&pool.infrastructure, "the node group", check)
            .await?;
        bed.ready(&pool.infrastructure).await?;
        Ok(group)
    }

    pub fn part(&self, bed: &Bed, part: Part, name: &str) -> Result<Value> {
        let cluster = bed.aws.eks().cluster(&self.name).context("no cluster")?;
        cluster
            .part(part, name)
            .cloned()
            .with_context(|| format!("no {part:?} {name}"))
    }

    pub async fn post(&self, bed: &Bed, collection: &str, body: Value) -> Result<Value> {
        let path = format!("/clusters/{}/{collection}", self.name);
        bed.aws.eks().call(&bed.aws, "POST", &path, body).await
    }

    /// The ARN of one of clusterawsadm's roles.
    pub fn shared_role(bed: &Bed, name: &str) -> String {
        format!("arn:aws:iam::{}:role/{name}.{DOMAIN}", bed.aws.id())
    }
}
