//! An EKS cluster with a MachineDeployment, a managed pool or a Fargate profile.

use anyhow::{Context, Result, ensure};
use capstan_fake_aws::eks::Part;
use capstan_testbed::plane::text;
use capstan_tests_aws::{Kind, name};
use serde_json::{Value, json};

use super::life::Life;

pub async fn create_and_change(life: &Life) -> Result<()> {
    let (bed, control_plane) = (&life.bed, life.the("AWSManagedControlPlane")?);
    let ready = bed.ready(control_plane).await?;
    let eks_name = format!("{}_{}", bed.namespace, name(control_plane));
    let in_eks = || {
        bed.aws
            .eks()
            .cluster(&eks_name)
            .context("EKS lacks the cluster")
    };
    let parts = |wanted: Part| -> Result<Vec<Value>> {
        let parts = in_eks()?.parts.into_iter().filter(|it| it.0.0 == wanted);
        Ok(parts.map(|it| it.1).collect())
    };
    assert_eq!(in_eks()?.view["version"], "1.33");
    assert_eq!(
        in_eks()?.view["resourcesVpcConfig"]["vpcId"],
        bed.aws.one(Kind::Vpc).await?["VpcId"]
    );
    life.cluster_is_up(text(&ready, "/spec/controlPlaneEndpoint/host"))
        .await?;
    let kubeconfig = bed
        .secret_value(&format!("{}-kubeconfig", name(life.the("Cluster")?)))
        .await?;
    assert!(kubeconfig.contains(text(&in_eks()?.view, "/endpoint")));

    if life.has("MachineDeployment") {
        let instances = life.runs(&["t3.large"]).await?;
        let image = bed
            .aws
            .get(Kind::Image, text(&instances[0], "/ImageId"))
            .await?;
        assert!(
            text(&image, "/Name").starts_with("/aws/service/eks/optimized-ami/1.33/"),
            "{image}"
        );
        life.scale("MachineDeployment", 2).await?;
        life.runs(&["t3.large"; 2]).await?;
    } else if life.has("MachinePool") {
        life.runs(&["t3.medium"]).await?;
        bed.shows(
            life.the("MachinePool")?,
            "/status/infrastructureReady",
            json!(true),
        )
        .await?;
        life.scale("MachinePool", 2).await?;
        life.runs(&["t3.medium"; 2]).await?;
        assert_eq!(
            parts(Part::Nodegroup)?[0]["scalingConfig"]["desiredSize"],
            2
        );
    } else {
        let profile = life.the("AWSFargateProfile")?;
        bed.ready(profile).await?;
        assert_eq!(
            parts(Part::FargateProfile)?[0]["selectors"][0]["namespace"],
            "default"
        );
        bed.edit(profile, json!({"additionalTags": {"team": "blue"}}))
            .await?;
        let is_tagged = async || {
            ensure!(
                parts(Part::FargateProfile)?[0]["tags"]["team"] == "blue",
                "it is not tagged"
            );
            Ok(())
        };
        bed.until(profile, "the new tag", is_tagged).await?;
    }

    bed.edit(control_plane, json!({"version": "v1.34.0"}))
        .await?;
    let is_upgraded = async || {
        let view = in_eks()?.view;
        ensure!(
            view["version"] == "1.34" && view["status"] == "ACTIVE",
            "it is {} at {}",
            view["status"],
            view["version"]
        );
        Ok(())
    };
    bed.until(control_plane, "the upgrade", is_upgraded).await?;
    bed.ready(control_plane).await.map(drop)
}
