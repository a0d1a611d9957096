//! Namesakes in one account.

use anyhow::Result;
use capstan_testbed::plane::text;
use capstan_tests_aws::Bed;
use serde_json::json;

use super::{eks_name, in_eks, in_network};

#[tokio::test]
async fn clusters_of_one_name_in_two_namespaces_share_nothing() -> Result<()> {
    let one = Bed::new("eks-one").await?;
    let two = one.neighbour("eks-two").await?;
    let networks = (one.aws.network(2).await?, one.aws.network(2).await?);
    let spec = json!({"associateOIDCProvider": true});
    let first = one
        .eks("web", in_network(&networks.0, spec.clone()))
        .await?;
    let alone = one.aws.inventory().await?;
    let second = two.eks("web", in_network(&networks.1, spec)).await?;
    let roles = [
        in_eks(&one, &first.control_plane)?,
        in_eks(&two, &second.control_plane)?,
    ];
    assert_ne!(roles[0].view["roleArn"], roles[1].view["roleArn"]);
    two.remove_eks(&second).await?;
    assert_eq!(one.aws.inventory().await?, alone);

    // This one names the first's cluster, endpoint and role outright.
    let victim = one.plane.get(&first.control_plane).await?;
    let copied = json!({
        "eksClusterName": eks_name(&victim),
        "controlPlaneEndpoint": victim["spec"]["controlPlaneEndpoint"],
        "roleName": victim["spec"]["roleName"],
        "associateOIDCProvider": true,
    });
    let mutations = one.aws.mutations().len();
    let copy = two
        .begin_eks("copy", in_network(&networks.1, copied))
        .await?;
    let clash = format!("belongs to {}/web", one.namespace);
    two.not_ready(&copy.control_plane, &clash).await?;
    let status = json!({"oidcProvider": victim["status"]["oidcProvider"]});
    two.plane.patch_status(&copy.control_plane, status).await?;
    let is_refused = async || {
        let labels = [("controller", "eks-kubeconfig"), ("result", "error")];
        let errors = two
            .manager
            .metrics()
            .await?
            .sum("controller_runtime_reconcile_total", &labels);
        let secret = two.plane.find(two.secret("copy-kubeconfig")).await?;
        assert!(secret.is_none(), "a token was given for another's cluster");
        anyhow::ensure!(errors > Some(0.0), "no kubeconfig was refused yet");
        Ok(())
    };
    two.until(&copy.control_plane, "refused a kubeconfig", is_refused)
        .await?;
    two.remove_eks(&copy).await?;
    assert_eq!(one.aws.mutations().len(), mutations);
    assert_eq!(text(&in_eks(&one, &victim)?.view, "/status"), "ACTIVE");
    Ok(())
}
