//! Changes to a running cluster.

use anyhow::Result;
use capstan_fake_aws::eks::{ApiServer, Cluster, Part};
use capstan_testbed::plane::{items, text};
use capstan_tests_aws::Bed;
use serde_json::{Value, json};

use super::{EDIT_POLICY, accepted, eks_name, iam, in_eks, in_network, settled, with_parts};

#[tokio::test]
async fn settings_change_one_at_a_time_and_versions_by_one_minor() -> Result<()> {
    let bed = Bed::new("eks-update").await?;
    let first = json!({"version": "v1.31.0", "additionalTags": {"old": "1", "kept": "1"}});
    let eks = bed
        .eks("web", in_network(&bed.aws.network(2).await?, first))
        .await?;
    let control_plane = &eks.control_plane;
    let tag = |it: &mut Cluster| it.view["tags"]["theirs"] = "1".into();
    bed.aws.eks().edit(eks_name(control_plane), tag).await?;

    let key = format!("arn:aws:kms:us-east-1:{}:key/one", bed.aws.id());
    let ranges = ["198.51.100.7/24", "203.0.113.0/24"];
    let all_at_once = json!({
        "version": "v1.33.2",
        "additionalTags": {"old": null, "new": "1"},
        "logging": {"audit": true, "scheduler": true},
        "endpointAccess": {"private": true, "publicCIDRs": ranges},
        "accessConfig": {"authenticationMode": "api"},
        "encryptionConfig": {"provider": key, "resources": ["secrets"]},
        "upgradePolicy": "standard",
    });
    bed.edit(control_plane, all_at_once).await?;
    let cluster = settled(&bed, control_plane, "upgraded", |it| {
        it.view["version"] == "1.33"
    })
    .await?;
    bed.shows(control_plane, "/status/version", json!("1.33.2"))
        .await?;
    let steps = accepted(&bed, "UpdateClusterVersion");
    assert_eq!(
        Vec::from_iter(steps.iter().map(|it| &it["version"])),
        ["1.32", "1.33"]
    );
    assert_eq!(cluster.updates.len(), 8);
    let refused = bed
        .aws
        .mutations()
        .into_iter()
        .find(|it| it.error.is_some());
    assert_eq!(refused.map(|it| it.to_string()), None);
    for (pointer, wanted) in [
        (
            "/logging/clusterLogging/0",
            json!({"types": ["audit", "scheduler"], "enabled": true}),
        ),
        ("/resourcesVpcConfig/endpointPrivateAccess", json!(true)),
        (
            "/resourcesVpcConfig/publicAccessCidrs",
            json!(["203.0.113.0/24", "198.51.100.0/24"]),
        ),
        ("/accessConfig/authenticationMode", json!("API")),
        ("/encryptionConfig/0/provider/keyArn", json!(key)),
        ("/upgradePolicy/supportType", json!("STANDARD")),
    ] {
        assert_eq!(cluster.view.pointer(pointer), Some(&wanted), "{pointer}");
    }
    let has = |key: &str| !cluster.view["tags"][key].is_null();
    assert_eq!(
        ["old", "kept", "new", "theirs"].map(has),
        [false, true, true, true]
    );
    bed.assert_at_rest().await
}

#[tokio::test]
async fn an_update_that_eks_gives_up_is_reported_and_not_repeated() -> Result<()> {
    let bed = Bed::new("eks-gave-up").await?;
    let eks = bed
        .eks("web", in_network(&bed.aws.network(2).await?, json!({})))
        .await?;
    let control_plane = &eks.control_plane;
    let fail = |it: &mut Cluster| it.update_failure = Some("No free addresses.".into());
    bed.aws.eks().edit(eks_name(control_plane), fail).await?;
    bed.edit(control_plane, json!({"version": "v1.34.0"}))
        .await?;
    let refused = bed.not_ready(control_plane, "No free addresses.").await?;
    assert_eq!(bed.fault_class(control_plane).await?, "rejected");
    assert_eq!(
        (
            &refused["status"]["ready"],
            text(&refused, "/status/version")
        ),
        (&json!(true), "1.33")
    );
    // A second is begun only if a half hour of the clock has just ended.
    assert!(in_eks(&bed, control_plane)?.updates.len() <= 2);
    Ok(())
}

#[tokio::test]
async fn parts_follow_the_spec_and_those_of_others_stay() -> Result<()> {
    let bed = Bed::new("eks-parts").await?;
    let mut spec = in_network(&bed.aws.network(2).await?, with_parts(&bed));
    let addon = |name: &str| json!({"name": name, "version": "v1.0.0-eksbuild.1"});
    let (mut kept, mut configured) = (addon("vpc-cni"), addon("coredns"));
    kept["preserveOnDelete"] = true.into();
    configured["configuration"] = "replicaCount: 3\n".into();
    spec["addons"] = json!([configured, kept, addon("kube-proxy")]);
    let (viewers, nodes) = (iam(&bed, "role/viewers"), iam(&bed, "role/nodes"));
    let entries = spec["accessEntries"].as_array_mut().unwrap();
    entries.push(json!({"principalARN": nodes, "type": "ec2_linux"}));
    entries.push(json!({"principalARN": iam(&bed, "user/leaver")}));
    let eks = bed.eks("web", spec).await?;
    let (control_plane, aws) = (&eks.control_plane, &bed.aws);
    let (path, theirs) = (
        format!("/clusters/{}", eks_name(control_plane)),
        iam(&bed, "user/theirs"),
    );
    for (plural, body) in [
        ("addons", json!({"addonName": "metrics-server"})),
        ("access-entries", json!({"principalArn": theirs})),
    ] {
        aws.eks()
            .call(aws, "POST", &format!("{path}/{plural}"), body)
            .await?;
    }

    let scope = json!({"type": "namespace", "namespaces": ["a", "b"]});
    let changed = json!({
        "addons": [{"name": "coredns", "version": "v1.1.0-eksbuild.1"}],
        "accessEntries": [
            {"principalARN": viewers, "kubernetesGroups": ["z", "y"],
             "accessPolicies": [{"policyARN": EDIT_POLICY, "accessScope": scope}]},
            {"principalARN": nodes, "type": "ec2_windows"},
        ],
        "oidcIdentityProviderConfig": {"clientId": "other"},
    });
    bed.edit(control_plane, changed).await?;
    let field = |it: &Cluster, part, name: &str, field: &str| {
        it.part(part, name)
            .map_or(Value::Null, |it| it[field].clone())
    };
    let is_replaced =
        |it: &Cluster| field(it, Part::IdentityProvider, "sso", "clientId") == "other";
    let cluster = settled(&bed, control_plane, "changed", is_replaced).await?;
    assert_eq!(cluster.names(Part::Addon), ["coredns", "metrics-server"]);
    assert_eq!(
        field(&cluster, Part::Addon, "coredns", "addonVersion"),
        "v1.1.0-eksbuild.1"
    );
    assert_eq!(
        field(&cluster, Part::Addon, "coredns", "configurationValues"),
        "{}"
    );
    let is_installed = |path| cluster.api_server.get(path).is_some();
    assert_eq!(
        [ApiServer::AWS_NODE, ApiServer::KUBE_PROXY].map(is_installed),
        [true, false]
    );
    assert_eq!(
        cluster.names(Part::AccessEntry),
        [&nodes, &viewers, &theirs]
    );
    assert_eq!(
        field(&cluster, Part::AccessEntry, &nodes, "type"),
        "EC2_WINDOWS"
    );
    assert_eq!(
        field(&cluster, Part::AccessEntry, &viewers, "kubernetesGroups"),
        json!(["y", "z"])
    );
    assert_eq!(
        Vec::from_iter(cluster.policies.keys()),
        [&(viewers, EDIT_POLICY.into())]
    );

    // An add-on that lacks nodes must not hold up the control plane that they wait for.
    let degrade = |it: &mut Cluster| {
        let coredns = it.part_mut(Part::Addon, "coredns").unwrap();
        coredns["status"] = "DEGRADED".into();
        coredns["health"]["issues"] = json!([{"code": "InsufficientNumberOfReplicas"}]);
    };
    aws.eks().edit(eks_name(control_plane), degrade).await?;
    bed.edit(control_plane, json!({"oidcIdentityProviderConfig": null}))
        .await?;
    let is_gone = |it: &Cluster| it.names(Part::IdentityProvider).is_empty();
    settled(&bed, control_plane, "disassociated", is_gone).await?;
    let status = bed.plane.get(control_plane).await?["status"].take();
    assert_eq!(
        items(&status, "/addons/0/issues"),
        [json!({"code": "InsufficientNumberOfReplicas"})]
    );
    assert_eq!(status["identityProviderStatus"], Value::Null);
    bed.assert_at_rest().await?;

    bed.edit(
        control_plane,
        json!({"accessEntries": [{"principalARN": theirs}]}),
    )
    .await?;
    bed.not_ready(
        control_plane,
        "has an access entry that was not made for this object",
    )
    .await?;
    Ok(())
}
