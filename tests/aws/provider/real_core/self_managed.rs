//! A cluster that kubeadm's providers drive, with a MachineDeployment or a MachinePool.

use anyhow::{Context, Result, ensure};
use capstan_testbed::plane::{items, text};
use capstan_tests_aws::{Kind, name, tags};
use serde_json::{Value, json};

use super::life::Life;

const SMALL: &str = "t3.large";
const LARGE: &str = "m5.xlarge";

pub async fn create_and_change(life: &Life) -> Result<()> {
    let (bed, aws, cluster) = (&life.bed, &life.bed.aws, life.the("AWSCluster")?);
    let ready = bed.ready(cluster).await?;
    let zones = ready["status"]["failureDomains"]
        .as_object()
        .map_or(0, |it| it.len());
    let limit = &ready["spec"]["network"]["vpc"]["availabilityZoneUsageLimit"];
    assert_eq!(zones as u64, limit.as_u64().unwrap_or(3));
    assert_eq!(aws.all(Kind::Subnet).await?.len(), 2 * zones);
    assert_eq!(aws.all(Kind::NatGateway).await?.len(), zones);
    let owned = format!(
        "sigs.k8s.io/cluster-api-provider-aws/cluster/{}",
        name(cluster)
    );
    assert_eq!(tags(&aws.one(Kind::Vpc).await?)[&owned], "owned");

    let instances = life.runs(&[SMALL; 2]).await?;
    let balancer = aws.one(Kind::Balancer).await?;
    bed.shows(
        life.the("Cluster")?,
        "/spec/controlPlaneEndpoint/host",
        balancer["DNSName"].clone(),
    )
    .await?;
    let is_control_plane =
        |it: &&Value| text(it, "/IamInstanceProfile/Arn").contains("/control-plane.");
    let control_plane = instances
        .iter()
        .find(is_control_plane)
        .context("no control plane instance")?;
    let group = json!({"TargetGroupArn": aws.one(Kind::TargetGroup).await?["TargetGroupArn"]});
    let has_joined = async || {
        let health = aws
            .call("elbv2", "DescribeTargetHealth", group.clone())
            .await?;
        let targets: Vec<_> = items(&health, "/TargetHealthDescriptions")
            .iter()
            .map(|it| &it["Target"]["Id"])
            .collect();
        ensure!(
            targets == [&control_plane["InstanceId"]],
            "the targets are {targets:?}"
        );
        let secrets = aws.all(Kind::Secret).await?.len();
        ensure!(secrets == 0, "{secrets} pieces of bootstrap data remain");
        Ok(())
    };
    bed.until(cluster, "the machines to have joined", has_joined)
        .await?;
    assert!(!aws.sent("CreateSecret").is_empty());

    bed.edit(cluster, json!({"additionalTags": {"team": "blue"}}))
        .await?;
    if let Ok(pool) = life.the("AWSMachinePool") {
        life.scale("MachinePool", 2).await?;
        bed.edit(pool, json!({"awsLaunchTemplate": {"instanceType": LARGE}}))
            .await?;
        life.runs(&[LARGE, LARGE, SMALL]).await?;
    } else {
        life.scale("MachineDeployment", 2).await?;
        life.runs(&[SMALL; 3]).await?;
        life.scale("MachineDeployment", 1).await?;
        life.runs(&[SMALL; 2]).await?;
    }
    let is_tagged = async || {
        let id = text(control_plane, "/InstanceId");
        for resource in [
            aws.one(Kind::Vpc).await?,
            aws.one(Kind::Balancer).await?,
            aws.get(Kind::Instance, id).await?,
        ] {
            let tags = tags(&resource);
            ensure!(tags.contains_key("team"), "{tags:?}");
        }
        Ok(())
    };
    bed.until(cluster, "the new tag", is_tagged).await
}
