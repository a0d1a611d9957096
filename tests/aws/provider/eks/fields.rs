//! Every field of the two kinds and of their templates.

use anyhow::{Context, Result, ensure};
use capstan_fake_aws::eks::{ApiServer, Part};
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::{items, text};
use capstan_tests_aws::{Bed, Eks, Kind, Site, manifests, merged, tags};
use serde_json::{Value, json};

use super::kubeconfig::kubeconfig;
use super::rich::rich_spec;
use super::{cni_variables, in_eks, in_network, mappings, settled};
use crate::cluster::network_fields::network_fields;

const KIND: &str = "AWSManagedControlPlane";

#[tokio::test]
async fn every_field_of_awsmanagedcontrolplane() -> Result<()> {
    let bed = Bed::new("eks-fields").await?;
    let mut ledger = Ledger::new(bed.provider.crds(), KIND)?;
    let make = async |name: &str, spec| {
        // IPv6 needs add-ons.
        let cni = json!({"addons": [{"name": "vpc-cni", "version": "v1.20.0-eksbuild.1"}]});
        let made = bed.begin_eks(name, merged(cni, spec)).await?;
        bed.ready(&made.control_plane).await
    };
    network_fields(&bed, &mut ledger, make, true).await?;
    let rule = json!({"description": "overlay", "protocol": "udp", "fromPort": 1, "toPort": 2});
    for (field, value) in [
        ("cni", json!({"cniIngressRules": [rule]})),
        ("nodePortIngressRuleCidrBlocks", json!(["10.0.0.0/8"])),
    ] {
        let mut refused = manifests::control_plane("refused", json!({"network": {field: value}}));
        refused["metadata"]["namespace"] = bed.namespace.as_str().into();
        ledger
            .refused(&bed.plane, &refused, &format!("network.{field}"))
            .await;
    }

    let eks = bed.eks("all", rich_spec(&bed).await?).await?;
    let rich = bed.plane.get(&eks.control_plane).await?;
    cluster_fields(&bed, &mut ledger, &rich).await?;
    part_fields(&bed, &mut ledger, &rich).await?;
    machine_fields(&bed, &mut ledger, &eks, &rich).await?;
    removal_fields(&bed, &mut ledger, &rich).await?;

    let bare = json!({"bootstrapSelfManagedAddons": false});
    let bare = bed
        .eks("bare", in_network(&bed.aws.network(2).await?, bare))
        .await?
        .control_plane;
    let cni = in_eks(&bed, &bare)?.api_server.get(ApiServer::AWS_NODE);
    ledger
        .of(&bare)
        .shown("bootstrapSelfManagedAddons", cni.is_none());
    let elsewhere = bed
        .begin_eks("elsewhere", json!({"partition": "aws-cn"}))
        .await?
        .control_plane;
    let refusal = bed.says(&elsewhere, "Ready", "WrongPartition").await?;
    ledger.of(&elsewhere).carried(&["partition"], &refusal);
    ledger.finish()
}

async fn cluster_fields(bed: &Bed, ledger: &mut Ledger, rich: &Value) -> Result<()> {
    let cluster = in_eks(bed, rich)?;
    let (view, request) = (
        &cluster.view,
        bed.aws.sent("CreateCluster").pop().unwrap_or_default(),
    );
    let role = bed.aws.get(Kind::Role, "own-role").await?;
    let policies = json!({"RoleName": "own-role"});
    let policies = bed
        .aws
        .call("iam", "ListAttachedRolePolicies", policies)
        .await?;
    let users = kubeconfig(bed, "all-user-kubeconfig").await?;
    let subnets = items(rich, "/spec/network/subnets").iter();
    let is_for_pods = |it: &&Value| text(it, "/cidrBlock").starts_with("100.64.");
    let (for_pods, others): (Vec<_>, Vec<_>) = subnets.partition(is_for_pods);
    let private = others.iter().filter(|it| it["isPublic"] != true);
    let private: Value = private.map(|it| it["resourceID"].clone()).collect();
    let has_eni_config = |subnet: &&Value| {
        let zone = text(subnet, "/availabilityZone");
        let found = cluster.api_server.get(&format!(
            "/apis/crd.k8s.amazonaws.com/v1alpha1/eniconfigs/{zone}"
        ));
        let groups = [&view["resourcesVpcConfig"]["clusterSecurityGroupId"]];
        found.is_some_and(|it| {
            it["spec"] == json!({"subnet": subnet["resourceID"], "securityGroups": groups})
        })
    };
    let same = [
        ("eksClusterName", "name"),
        ("version", "version"),
        ("controlPlaneEndpoint.host", "endpoint"),
        (
            "endpointAccess.public",
            "resourcesVpcConfig.endpointPublicAccess",
        ),
        (
            "endpointAccess.private",
            "resourcesVpcConfig.endpointPrivateAccess",
        ),
        (
            "endpointAccess.publicCIDRs",
            "resourcesVpcConfig.publicAccessCidrs",
        ),
    ];
    let logs = &view["logging"]["clusterLogging"][0];
    let assumed = bed
        .aws
        .sent("AssumeRole")
        .iter()
        .any(|it| it["RoleSessionName"] == "by-identity");
    ledger
        .of(rich)
        .mapped(view, &same)
        .equals("controlPlaneEndpoint.port", 443)
        .carried(&["region"], text(view, "/arn"))
        .carried(&["additionalTags"], &view["tags"].to_string())
        .carried(&["encryptionConfig"], &view["encryptionConfig"].to_string())
        .carried(&["roleName", "rolePath"], text(view, "/roleArn"))
        .carried(&["roleAdditionalPolicies"], &policies.to_string())
        .carried(
            &["rolePermissionsBoundary"],
            &role["PermissionsBoundary"].to_string(),
        )
        .shown("identityRef", assumed)
        .shown(
            "logging",
            logs["enabled"] == true && items(logs, "/types").len() == 5,
        )
        .shown(
            "accessConfig.authenticationMode",
            view["accessConfig"]["authenticationMode"] == "API_AND_CONFIG_MAP",
        )
        .mapped(
            &request,
            &["accessConfig.bootstrapClusterCreatorAdminPermissions"].map(|it| (it, it)),
        )
        .shown(
            "upgradePolicy",
            view["upgradePolicy"]["supportType"] == "STANDARD",
        )
        .shown(
            "restrictPrivateSubnets",
            view["resourcesVpcConfig"]["subnetIds"] == private,
        )
        .shown(
            "secondaryCidrBlock",
            for_pods.len() == 2 && for_pods.iter().all(has_eni_config),
        )
        .shown(
            "tokenMethod",
            users["users"][0]["user"]["exec"]["command"] == "aws",
        );
    Ok(())
}

async fn part_fields(bed: &Bed, ledger: &mut Ledger, rich: &Value) -> Result<()> {
    let cluster = in_eks(bed, rich)?;
    let all = |part| {
        Vec::from_iter(
            cluster
                .names(part)
                .into_iter()
                .flat_map(|it| cluster.part(part, it)),
        )
    };
    let found = json!({
        "addons": all(Part::Addon),
        "entries": all(Part::AccessEntry),
        "policies": Vec::from_iter(cluster.policies.values()),
    });
    let creation = bed.aws.sent("CreateAddon").pop().unwrap_or_default();
    let (entries, provider) = (
        &found["entries"],
        json!(all(Part::IdentityProvider).first()),
    );
    let oidc = bed
        .aws
        .get(Kind::OidcProvider, text(rich, "/status/oidcProvider/arn"))
        .await?;
    let model = cluster
        .api_server
        .get("/api/v1/namespaces/default/configmaps/boilerplate-oidc-trust-policy");
    let issuer = text(&cluster.view, "/identity/oidc/issuer").replace("https://", "");
    let is_trusted =
        tags(&oidc).contains_key("capstan.dev/token") && json!(model).to_string().contains(&issuer);
    let same = [
        ("addons[].name", "addons[].addonName"),
        ("addons[].version", "addons[].addonVersion"),
        ("addons[].configuration", "addons[].configurationValues"),
        (
            "addons[].serviceAccountRoleARN",
            "addons[].serviceAccountRoleArn",
        ),
        ("accessEntries[].principalARN", "entries[].principalArn"),
        (
            "accessEntries[].accessPolicies[].policyARN",
            "policies[].policyArn",
        ),
        (
            "accessEntries[].accessPolicies[].accessScope",
            "policies[].accessScope",
        ),
    ];
    ledger
        .of(rich)
        .mapped(&found, &same)
        .shown(
            "addons[].conflictResolution",
            creation["resolveConflicts"] == "PRESERVE",
        )
        .equals("accessEntries[].username", [&entries[0]["username"]])
        .equals(
            "accessEntries[].kubernetesGroups",
            [&entries[0]["kubernetesGroups"]],
        )
        .shown(
            "accessEntries[].type",
            entries[1]["type"] == "FARGATE_LINUX",
        )
        .carried(&["oidcIdentityProviderConfig"], &provider.to_string())
        .shown("associateOIDCProvider", is_trusted)
        .equals(
            "iamAuthenticatorConfig.mapRoles",
            mappings(&cluster, "mapRoles"),
        )
        .equals(
            "iamAuthenticatorConfig.mapUsers",
            mappings(&cluster, "mapUsers"),
        )
        .equals("vpcCni.env", cni_variables(&cluster));
    Ok(())
}

/// What the bastion and the cluster's machines inherit.
async fn machine_fields(bed: &Bed, ledger: &mut Ledger, eks: &Eks, rich: &Value) -> Result<()> {
    let bastion = bed
        .aws
        .get(Kind::Instance, text(rich, "/status/bastion/id"))
        .await?;
    bed.begin_machine(&eks.cluster, "worker", json!({})).await?;
    let looked_up = async || {
        let lookups = bed
            .aws
            .sent("DescribeImages")
            .into_iter()
            .map(|it| it.to_string());
        lookups
            .into_iter()
            .find(|it| it.contains("own-"))
            .context("no image was looked up")
    };
    let lookup = bed.until(rich, "an image lookup", looked_up).await?;
    ledger
        .of(rich)
        .equals("sshKeyName", &bastion["KeyName"])
        .shown("imageLookupFormat", lookup.contains("own-plan9-*"))
        .carried(&["imageLookupOrg", "imageLookupBaseOS"], &lookup);
    Ok(())
}

async fn removal_fields(bed: &Bed, ledger: &mut Ledger, rich: &Value) -> Result<()> {
    bed.edit(rich, json!({"addons": null})).await?;
    let cluster = settled(bed, rich, "add-on removed", |it| {
        it.names(Part::Addon).is_empty()
    })
    .await?;
    let is_there = |path| cluster.api_server.get(path).is_some();
    ledger
        .of(rich)
        .shown("addons[].preserveOnDelete", is_there(ApiServer::KUBE_PROXY));
    let disabled = json!({"vpcCni": {"disable": true}, "kubeProxy": {"disable": true}});
    let disabled = bed.edit(rich, disabled).await?;
    let is_gone = async || {
        ensure!(!is_there(ApiServer::AWS_NODE), "the CNI is still there");
        Ok(true)
    };
    let is_gone = bed.until(rich, "CNI removed", is_gone).await?;
    ledger
        .of(&disabled)
        .shown("vpcCni.disable", is_gone)
        .shown("kubeProxy.disable", !is_there(ApiServer::KUBE_PROXY));
    Ok(())
}

/// Its one field is the provider's to fill in.
#[tokio::test]
async fn every_field_of_awsmanagedcluster() -> Result<()> {
    let bed = Bed::new("eks-infra").await?;
    let eks = bed
        .eks("web", in_network(&bed.aws.network(2).await?, json!({})))
        .await?;
    let has_endpoint = |it: &Value| it["spec"]["controlPlaneEndpoint"].is_object();
    let infrastructure = bed
        .wait(&eks.cluster.infrastructure, "an endpoint", has_endpoint)
        .await?;
    let mut ledger = Ledger::new(bed.provider.crds(), "AWSManagedCluster")?;
    ledger
        .of(&infrastructure)
        .equals(
            "controlPlaneEndpoint.host",
            &in_eks(&bed, &eks.control_plane)?.view["endpoint"],
        )
        .equals("controlPlaneEndpoint.port", 443);
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_awsmanagedcontrolplanetemplate() -> Result<()> {
    let crds = Site::shared().await?.provider.crds();
    Ledger::of_template(crds, "AWSManagedControlPlaneTemplate", KIND)?.finish()
}

#[tokio::test]
async fn every_field_of_awsmanagedclustertemplate() -> Result<()> {
    let crds = Site::shared().await?.provider.crds();
    Ledger::of_template(crds, "AWSManagedClusterTemplate", "AWSManagedCluster")?.finish()
}
