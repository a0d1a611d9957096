//! A managed VPC in one zone with its load balancer, a control plane machine and a machine pool.

use anyhow::{Result, ensure};
use capstan_fake_aws::{Account, Call, Kind, tags};
use capstan_testbed::conformance::{Manifests, Phase, Tenant};
use capstan_testbed::plane::{MachineSpec, PoolSpec, Ref, items, text};
use capstan_tests_aws::manifests::{self, INFRASTRUCTURE};
use serde_json::json;

use crate::calls::name_tag;
use crate::fixtures::Flavour;

const EXTRA_PORT: u16 = 8443;

pub struct SelfManaged;

fn names(tenant: &str) -> [String; 2] {
    ["machine", "pool"].map(|part| format!("{tenant}-{part}"))
}

/// The suite's pools come without bootstrap data.
async fn bootstrap_pool(tenant: &Tenant, pool: &str) -> Result<()> {
    let (plane, namespace) = (&tenant.plane, &tenant.name);
    let owner = plane
        .get(Ref::new(
            "cluster.x-k8s.io/v1beta2",
            "MachinePool",
            namespace,
            pool,
        ))
        .await?;
    if text(&owner, "/spec/template/spec/bootstrap/dataSecretName").is_empty() {
        let data = [("value", "#cloud-config\n"), ("format", "cloud-config")];
        plane
            .stand_in(namespace)
            .secret(namespace, pool, &data)
            .await?;
        plane
            .patch(
                &owner,
                json!({"spec": {"template": {"spec": {"bootstrap": {"dataSecretName": pool}}}}}),
            )
            .await?;
    }
    Ok(())
}

impl Flavour for SelfManaged {
    async fn manifests(name: &str, _: &Account) -> Result<Manifests> {
        let [machine, pool] = names(name);
        let role = MachineSpec {
            control_plane: true,
            ..MachineSpec::default()
        };
        Ok(Manifests {
            cluster: manifests::cluster(name, json!({})),
            machines: vec![(manifests::machine(&machine, json!({})), role)],
            pools: vec![(manifests::pool(&pool, json!({})), PoolSpec::default())],
            ..Manifests::default()
        })
    }

    async fn change(tenant: &Tenant) -> Result<()> {
        let [machine, pool] = names(&tenant.name);
        let rule = json!({"description": "extra", "protocol": "tcp", "fromPort": EXTRA_PORT, "toPort": EXTRA_PORT, "cidrBlocks": ["192.0.2.0/24"]});
        for (kind, name, spec) in [
            (
                "AWSCluster",
                &tenant.name,
                json!({"network": {"additionalControlPlaneIngressRules": [rule]}}),
            ),
            (
                "AWSMachine",
                &machine,
                json!({"additionalTags": {"team": "blue"}}),
            ),
            ("AWSMachinePool", &pool, json!({"maxSize": 5})),
        ] {
            tenant
                .plane
                .patch(
                    Ref::new(INFRASTRUCTURE, kind, &tenant.name, name),
                    json!({"spec": spec}),
                )
                .await?;
        }
        Ok(())
    }

    async fn verify(tenant: &Tenant, aws: &Account, after: Phase) -> Result<()> {
        let ([machine, pool], is_changed) = (names(&tenant.name), after == Phase::Change);
        bootstrap_pool(tenant, &pool).await?;
        let group = aws.get(Kind::AutoScalingGroup, &pool).await?;
        ensure!(
            items(&group, "/Instances").len() == 1 && (group["MaxSize"] == 5) == is_changed,
            "{group}"
        );
        let refreshes = aws
            .call(
                "autoscaling",
                "DescribeInstanceRefreshes",
                json!({"AutoScalingGroupName": pool}),
            )
            .await?;
        ensure!(
            items(&refreshes, "/InstanceRefreshes").is_empty(),
            "{refreshes}"
        );

        let machine = tenant
            .plane
            .get(Ref::new(
                INFRASTRUCTURE,
                "AWSMachine",
                &tenant.name,
                &machine,
            ))
            .await?;
        let id = text(&machine, "/spec/instanceID");
        let instance = aws.get(Kind::Instance, id).await?;
        ensure!(
            tags(&instance).contains_key("team") == is_changed,
            "{}",
            instance["Tags"]
        );
        let mut targets = String::new();
        for group in aws
            .all(Kind::TargetGroup)
            .await?
            .iter()
            .filter(|it| it["VpcId"] == instance["VpcId"])
        {
            let group = json!({"TargetGroupArn": group["TargetGroupArn"]});
            targets += &aws
                .call("elbv2", "DescribeTargetHealth", group)
                .await?
                .to_string();
        }
        ensure!(
            targets.contains(id),
            "{id} is not among the targets {targets}"
        );

        let group = aws
            .get(
                Kind::SecurityGroup,
                &format!("{}-controlplane", tenant.name),
            )
            .await?;
        let is_open = items(&group, "/IpPermissions")
            .iter()
            .any(|it| it["FromPort"] == EXTRA_PORT);
        ensure!(is_open == is_changed, "{group}");
        Ok(())
    }

    fn main_create(call: &Call) -> Option<(&'static str, String)> {
        match call.action.as_str() {
            "CreateVpc" => Some(("AWSCluster", name_tag(call).strip_suffix("-vpc")?.into())),
            "RunInstances" => Some(("AWSMachine", name_tag(call))),
            "CreateLaunchTemplate" => Some((
                "AWSMachinePool",
                text(&call.params, "/LaunchTemplateName").into(),
            )),
            _ => None,
        }
    }
}
