//! Creation and deletion, healthy and otherwise.

use anyhow::Result;
use capstan_fake_aws::eks::Part;
use capstan_testbed::plane::{condition, items, text};
use capstan_tests_aws::{Bed, Fault, Kind, On, tags};
use serde_json::json;

use super::{SHARED_ROLE, accepted, eks_name, iam, in_eks, in_network, with_parts};

#[tokio::test]
async fn a_cluster_is_built_with_its_network_and_removed_whole() -> Result<()> {
    let bed = Bed::new("eks-life").await?;
    bed.aws.eks().hold(true);
    let spec = json!({"version": "v1.33.4", "additionalTags": {"team": "web"}});
    let eks = bed.begin_eks("web", spec).await?;
    bed.says(&eks.control_plane, "EKSControlPlaneReady", "Creating")
        .await?;
    let creating = bed.ready(&eks.cluster.infrastructure).await?;
    assert!(creating["spec"]["controlPlaneEndpoint"].is_null());
    bed.aws.eks().hold(false);

    let ready = bed.ready(&eks.control_plane).await?;
    let (name, cluster) = (format!("{}_web", bed.namespace), in_eks(&bed, &ready)?.view);
    assert_eq!(eks_name(&ready), name);
    assert_eq!(cluster["version"], "1.33");
    assert_eq!(cluster["roleArn"], iam(&bed, "role/web-iam-service-role"));
    for (key, value) in [
        (format!("kubernetes.io/cluster/{name}"), "owned"),
        (
            format!("sigs.k8s.io/cluster-api-provider-aws/cluster/{name}"),
            "owned",
        ),
        ("capstan.dev/namespace".into(), &bed.namespace),
        ("team".into(), "web"),
    ] {
        assert_eq!(cluster["tags"][&key], value, "{key}");
    }
    let role = bed.aws.get(Kind::Role, "web-iam-service-role").await?;
    assert_eq!(tags(&role)["kubernetes.io/cluster/web"], "owned");

    let (status, vpc) = (&ready["status"], &cluster["resourcesVpcConfig"]);
    let groups = &status["networkStatus"]["securityGroups"];
    assert_eq!(items(vpc, "/subnetIds").len(), 4);
    assert_eq!(
        vpc["securityGroupIds"],
        json!([groups["node-eks-additional"]["id"]])
    );
    assert_eq!(groups["node"]["id"], vpc["clusterSecurityGroupId"]);
    assert_eq!(groups["cluster"], groups["node"]);
    assert_eq!(status["version"], "1.33.4");
    for flag in ["ready", "initialized", "externalManagedControlPlane"] {
        assert_eq!(status[flag], true, "{flag}");
    }
    for name in [
        "EKSControlPlaneReady",
        "IAMControlPlaneRolesReady",
        "IAMAuthenticatorConfigured",
        "EKSAddonsConfigured",
        "EKSIdentityProviderConfigured",
        "VpcReady",
    ] {
        assert_eq!(condition(&ready, name)["status"], "True", "{name}");
    }
    assert_eq!(
        condition(&ready, "EKSControlPlaneCreating")["reason"],
        "created"
    );
    let endpoint = json!({"host": cluster["endpoint"], "port": 443});
    let infrastructure = &eks.cluster.infrastructure;
    let passed_on = bed
        .shows(infrastructure, "/spec/controlPlaneEndpoint", endpoint)
        .await?;
    let domain = json!({"controlPlane": true});
    let domains = json!({"us-east-1a": domain, "us-east-1b": domain});
    assert_eq!(passed_on["status"]["failureDomains"], domains);

    bed.assert_at_rest().await?;
    bed.remove_eks(&eks).await?;
    bed.assert_account_empty().await
}

#[tokio::test]
async fn lost_replies_make_nothing_twice_and_leave_nothing() -> Result<()> {
    let bed = Bed::new("eks-lost").await?;
    let network = bed.aws.network(2).await?;
    let before = bed.aws.inventory().await?;
    let creations = [
        "CreateRole",
        "CreateCluster",
        "CreateAddon",
        "CreateAccessEntry",
        "AssociateAccessPolicy",
        "CreateOpenIDConnectProvider",
        "AssociateIdentityProviderConfig",
    ];
    let deletions = ["DeleteOpenIDConnectProvider", "DeleteCluster", "DeleteRole"];
    let lose = |action: &&str| {
        bed.aws
            .inject(On::action(action).times(1), Fault::LoseReply)
    };
    let losses: Vec<_> = creations.iter().chain(&deletions).map(lose).collect();

    let eks = bed
        .eks("web", in_network(&network, with_parts(&bed)))
        .await?;
    for action in creations {
        assert_eq!(bed.aws.sent(action).len(), 1, "{action}");
    }
    let cluster = in_eks(&bed, &eks.control_plane)?;
    assert_eq!(cluster.names(Part::Addon), ["coredns"]);
    assert_eq!((cluster.parts.len(), cluster.policies.len()), (3, 1));

    // Neither the OIDC provider nor anything else may depend on the status.
    bed.manager.kill();
    let paused = bed.plane.get(&eks.control_plane).await?;
    bed.plane
        .patch_status(
            &paused,
            json!({"oidcProvider": null, "networkStatus": null}),
        )
        .await?;
    bed.plane.delete(&paused).await?;
    bed.manager.restart().await?;
    bed.gone(&paused).await?;
    assert!(losses.iter().all(|it| it.hits() == 1));
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn a_control_plane_that_was_never_finished_deletes_clean() -> Result<()> {
    let bed = Bed::new("eks-half").await?;
    let network = bed.aws.network(2).await?;
    let before = bed.aws.inventory().await?;
    let spec = in_network(&network, with_parts(&bed));

    let denial = bed.aws.inject(On::action("CreateCluster"), Fault::Deny);
    let refused = bed.begin_eks("refused", spec.clone()).await?;
    bed.not_ready(&refused.control_plane, "eks:CreateCluster")
        .await?;
    assert_eq!(bed.fault_class(&refused.control_plane).await?, "rejected");
    assert_eq!((denial.hits(), accepted(&bed, "CreateRole").len()), (1, 1));
    bed.remove_eks(&refused).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    denial.lift();

    bed.aws.eks().hold(true);
    let failed = bed.begin_eks("failed", spec).await?;
    bed.says(&failed.control_plane, "EKSControlPlaneReady", "Creating")
        .await?;
    let fail = bed.aws.eks().edit(eks_name(&failed.control_plane), |it| {
        it.view["status"] = "FAILED".into();
        it.view["health"]["issues"] = json!([{"code": "InternalFailure", "message": "No room."}]);
    });
    fail.await?;
    let reported = bed
        .not_ready(&failed.control_plane, "has failed (No room.)")
        .await?;
    assert!(text(&reported, "/status/failureMessage").contains("No room."));
    bed.plane.delete(&failed.control_plane).await?;
    bed.not_ready(&failed.control_plane, "EKS is deleting")
        .await?;
    // EKS needs the role to clean up after itself.
    assert_eq!(bed.aws.all(Kind::Role).await?.len(), 1);
    bed.aws.eks().hold(false);
    bed.gone(&failed.control_plane).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn a_policy_without_the_optional_parts_holds_up_neither_readiness_nor_deletion() -> Result<()>
{
    let gates = "--feature-gates=EventBridgeInstanceState=true";
    let bed = Bed::with("eks-policy", &[gates]).await?;
    let network = bed.aws.network(2).await?;
    let before = bed.aws.inventory().await?;
    let denials = ["GetQueueUrl", "GetOpenIDConnectProvider"]
        .map(|action| bed.aws.inject(On::action(action), Fault::Deny));
    let eks = bed.eks("web", in_network(&network, json!({}))).await?;
    assert!(denials[0].hits() > 0);
    denials[0].lift();

    bed.edit(&eks.control_plane, json!({"associateOIDCProvider": true}))
        .await?;
    bed.not_ready(&eks.control_plane, "iam:GetOpenIDConnectProvider")
        .await?;
    bed.remove_eks(&eks).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn without_its_gates_the_provider_changes_nothing_in_iam() -> Result<()> {
    let gates = "--feature-gates=EKSEnableIAM=false,EKSAllowAddRoles=false";
    let bed = Bed::with("eks-gates", &[gates]).await?;
    let spec = in_network(&bed.aws.network(2).await?, json!({"roleName": "absent"}));
    let eks = bed.begin_eks("web", spec).await?;
    let control_plane = &eks.control_plane;
    let cure = bed
        .says(control_plane, "IAMControlPlaneRolesReady", "RoleNotFound")
        .await?;
    assert!(cure.contains("EKSEnableIAM"), "{cure}");

    bed.edit(control_plane, json!({"roleName": null})).await?;
    assert_eq!(
        bed.ready(control_plane).await?["spec"]["roleName"],
        SHARED_ROLE
    );
    bed.edit(control_plane, json!({"associateOIDCProvider": true}))
        .await?;
    bed.not_ready(control_plane, "spec.associateOIDCProvider needs")
        .await?;
    let policies = json!(["arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy"]);
    bed.edit(control_plane, json!({"roleAdditionalPolicies": policies}))
        .await?;
    let still_up = bed
        .not_ready(control_plane, "spec.roleAdditionalPolicies needs")
        .await?;
    assert_eq!(still_up["status"]["ready"], true);

    bed.remove_eks(&eks).await?;
    let in_iam = bed.aws.calls().into_iter().filter(|it| it.service == "iam");
    let actions: Vec<_> = in_iam.map(|it| it.action).collect();
    assert!(actions.iter().all(|it| it == "GetRole"), "{actions:?}");
    Ok(())
}
