//! An EKS control plane in the user's own VPC, with a managed pool and the roles of both.

use anyhow::{Context, Result, ensure};
use capstan_fake_aws::eks::Part;
use capstan_fake_aws::{Account, Call};
use capstan_testbed::conformance::{Manifests, Phase, Tenant};
use capstan_testbed::plane::{PoolSpec, Ref, items, text};
use capstan_tests_aws::manifests::{self, CONTROL_PLANE, INFRASTRUCTURE};
use serde_json::{Value, json};

use crate::fixtures::Flavour;

pub struct Eks;

fn pool_name(tenant: &str) -> String {
    format!("{tenant}-pool")
}

impl Flavour for Eks {
    async fn manifests(name: &str, aws: &Account) -> Result<Manifests> {
        let network = aws.network(2).await?;
        let subnets: Value = network.private.iter().map(|id| json!({"id": id})).collect();
        let spec = json!({"eksClusterName": name, "network": {"vpc": {"id": network.vpc}, "subnets": subnets}});
        let pool = manifests::managed_pool(
            &pool_name(name),
            json!({"eksNodegroupName": pool_name(name)}),
        );
        let size = PoolSpec {
            replicas: 1,
            version: "v1.33.0".into(),
        };
        Ok(Manifests {
            cluster: manifests::managed_cluster(name),
            control_plane: Some(manifests::control_plane(name, spec)),
            pools: vec![(pool, size)],
            ..Manifests::default()
        })
    }

    async fn change(tenant: &Tenant) -> Result<()> {
        let (plane, name) = (&tenant.plane, &tenant.name);
        let logging = json!({"apiServer": true, "audit": false, "authenticator": false, "controllerManager": false, "scheduler": false});
        let control_plane = Ref::new(CONTROL_PLANE, "AWSManagedControlPlane", name, name);
        plane
            .patch(control_plane, json!({"spec": {"logging": logging}}))
            .await?;
        let pool = Ref::new(
            INFRASTRUCTURE,
            "AWSManagedMachinePool",
            name,
            &pool_name(name),
        );
        plane
            .patch(pool, json!({"spec": {"labels": {"team": "blue"}}}))
            .await
            .map(drop)
    }

    async fn verify(tenant: &Tenant, aws: &Account, after: Phase) -> Result<()> {
        let is_changed = after == Phase::Change;
        let cluster = aws
            .eks()
            .cluster(&tenant.name)
            .context("EKS lacks the cluster")?;
        let logs = items(&cluster.view, "/logging/clusterLogging")
            .iter()
            .any(|it| it["enabled"] == true && it["types"] == json!(["api"]));
        ensure!(
            cluster.view["status"] == "ACTIVE" && logs == is_changed,
            "{}",
            cluster.view
        );
        let group = cluster
            .parts
            .get(&(Part::Nodegroup, pool_name(&tenant.name)))
            .context("EKS lacks the node group")?;
        ensure!(
            group["status"] == "ACTIVE" && (group["labels"]["team"] == "blue") == is_changed,
            "{group}"
        );
        Ok(())
    }

    fn main_create(call: &Call) -> Option<(&'static str, String)> {
        match call.action.as_str() {
            "CreateCluster" => Some(("AWSManagedControlPlane", text(&call.params, "/name").into())),
            "CreateNodegroup" => Some((
                "AWSManagedMachinePool",
                text(&call.params, "/nodegroupName").into(),
            )),
            _ => None,
        }
    }
}
