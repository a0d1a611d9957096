//! A cluster as the Go provider leaves it.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_fake_aws::eks::ApiServer;
use capstan_testbed::plane::{owner_reference, text};
use capstan_tests_aws::{Bed, Network, manifests, merged};
use serde_json::{Value, json};

use super::{VIEW_POLICY, iam, in_network, with_parts};

const NAME: &str = "made_web";
const PREFIX: &str = "sigs.k8s.io/cluster-api-provider-aws";

fn listed(tags: &Value) -> Value {
    let tags = tags.as_object().into_iter().flatten();
    tags.map(|(key, value)| json!({"Key": key, "Value": value}))
        .collect()
}

/// Returns the cluster's description.
async fn as_go_made_it(bed: &Bed, network: &Network) -> Result<Value> {
    let aws = &bed.aws;
    let of_part = json!({"kubernetes.io/cluster/web": "owned", "team": "web"});
    let trust = json!({"Version": "2012-10-17", "Statement": [
        {"Effect": "Allow", "Action": ["sts:AssumeRole"], "Principal": {"Service": ["eks.amazonaws.com"]}},
    ]});
    let role = json!({"RoleName": "web-iam-service-role"});
    let details = json!({"AssumeRolePolicyDocument": trust.to_string(), "Tags": listed(&of_part)});
    aws.call("iam", "CreateRole", merged(role.clone(), details))
        .await?;
    let policy = json!({"PolicyArn": "arn:aws:iam::aws:policy/AmazonEKSClusterPolicy"});
    aws.call("iam", "AttachRolePolicy", merged(role, policy))
        .await?;
    let group = aws
        .security_group(&network.vpc, "web-node-eks-additional")
        .await?;
    let of_group = json!({
        "Name": "web-node-eks-additional", "team": "web",
        format!("{PREFIX}/cluster/web"): "owned", format!("{PREFIX}/role"): "node-eks-additional",
    });
    aws.call(
        "ec2",
        "CreateTags",
        json!({"Resources": [group], "Tags": listed(&of_group)}),
    )
    .await?;

    let of_cluster = json!({
        "Name": NAME, "team": "web", format!("kubernetes.io/cluster/{NAME}"): "owned",
        format!("{PREFIX}/cluster/{NAME}"): "owned", format!("{PREFIX}/role"): "common",
    });
    // Somebody has since closed the endpoint by hand.
    let vpc = json!({
        "subnetIds": network.private, "securityGroupIds": [group], "publicAccessCidrs": ["192.0.2.0/24"],
    });
    let cluster = json!({
        "name": NAME, "version": "1.33", "roleArn": iam(bed, "role/web-iam-service-role"),
        "resourcesVpcConfig": vpc, "accessConfig": {"authenticationMode": "API_AND_CONFIG_MAP"},
        "tags": of_cluster,
    });
    aws.eks().call(aws, "POST", "/clusters", cluster).await?;
    let path = format!("/clusters/{NAME}");
    let mut poll = capstan_testbed::wait::Poll::new(capstan_testbed::wait::PATIENCE);
    let cluster = loop {
        let cluster = aws.eks().call(aws, "GET", &path, json!({})).await?["cluster"].take();
        if cluster["status"] == "ACTIVE" || !poll.again().await {
            break cluster;
        }
    };
    let viewers = iam(bed, "role/viewers");
    let policies = format!(
        "access-entries/{}/access-policies",
        viewers.replace('/', "%2F")
    );
    let oidc = json!({
        "identityProviderConfigName": "sso", "clientId": "kubectl", "issuerUrl": "https://sso.example",
        "usernameClaim": "", "usernamePrefix": "", "groupsClaim": "", "groupsPrefix": "",
    });
    for (below, body) in [
        (
            "addons",
            json!({"addonName": "coredns", "addonVersion": "v1.12.1-eksbuild.2", "tags": of_part}),
        ),
        (
            "access-entries",
            json!({"principalArn": viewers, "type": "STANDARD", "tags": of_part}),
        ),
        (
            policies.as_str(),
            json!({"policyArn": VIEW_POLICY, "accessScope": {"type": "cluster"}}),
        ),
        ("identity-provider-configs/associate", json!({"oidc": oidc})),
    ] {
        aws.eks()
            .call(aws, "POST", &format!("{path}/{below}"), body)
            .await?;
    }
    let provider = json!({
        "Url": cluster["identity"]["oidc"]["issuer"], "ClientIDList": ["sts.amazonaws.com"],
        "ThumbprintList": ["0".repeat(40)], "Tags": listed(&of_cluster),
    });
    aws.call("iam", "CreateOpenIDConnectProvider", provider)
        .await?;
    Ok(cluster)
}

#[tokio::test]
async fn a_cluster_of_the_go_providers_is_taken_over_unchanged_and_can_be_deleted() -> Result<()> {
    let bed = Bed::with(
        "eks-go",
        &["--feature-gates=TagUnmanagedNetworkResources=false"],
    )
    .await?;
    let network = bed.aws.network(2).await?;
    let before = bed.aws.inventory().await?;
    let cluster = as_go_made_it(&bed, &network).await?;
    let inside = bed.aws.eks().cluster(NAME).unwrap().api_server;
    let admins = iam(&bed, "role/admins");
    let roles = format!("- groups:\n  - system:masters\n  rolearn: {admins}\n  username: admin\n");
    inside.put(ApiServer::AWS_AUTH, json!({"data": {"mapRoles": roles}}));
    let issuer = text(&cluster, "/identity/oidc/issuer").replace("https://", "");
    let model = json!({"trust-policy.json": iam(&bed, &format!("oidc-provider/{issuer}"))});
    let path = "/api/v1/namespaces/default/configmaps/boilerplate-oidc-trust-policy";
    inside.put(path, json!({"data": model}));

    let filled_in = json!({
        "eksClusterName": NAME, "roleName": "web-iam-service-role", "additionalTags": {"team": "web"},
        "controlPlaneEndpoint": {"host": cluster["endpoint"], "port": 443},
        "iamAuthenticatorConfig": {"mapRoles": [{"rolearn": admins, "username": "admin", "groups": ["system:masters"]}]},
        "vpcCni": {"env": [{"name": "WARM_ENI_TARGET", "value": "1"}]},
    });
    let spec = in_network(&network, merged(with_parts(&bed), filled_in));
    let mut control_plane = manifests::control_plane("web", spec);
    control_plane["metadata"]["finalizers"] =
        json!(["awsmanagedcontrolplane.controlplane.cluster.x-k8s.io"]);
    control_plane["metadata"]["annotations"] = json!({"cluster.x-k8s.io/paused": ""});
    let made = bed
        .core
        .managed_cluster(manifests::managed_cluster("web"), control_plane);
    let (_, control_plane) = made.await?;
    let users = format!(
        "clusters:\n- cluster:\n    server: {}\n",
        text(&cluster, "/endpoint")
    );
    let mut secrets = Vec::new();
    for name in ["web-kubeconfig", "web-user-kubeconfig"] {
        let metadata = json!({"name": name, "ownerReferences": [owner_reference(&control_plane)]});
        let data = json!({"value": BASE64_STANDARD.encode(&users)});
        let secret =
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data});
        secrets.push(bed.apply(secret).await?);
    }

    bed.plane
        .annotate(&control_plane, "cluster.x-k8s.io/paused", None)
        .await?;
    bed.ready(&control_plane).await?;
    bed.wait(&secrets[0], "renewed", |it| {
        it["data"]["token-file"].is_string()
    })
    .await?;
    bed.assert_at_rest().await?;
    let mutations: Vec<_> = bed
        .aws
        .mutations()
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!([mutations, inside.writes()].concat(), Vec::<String>::new());
    assert_eq!(bed.plane.get(&secrets[1]).await?, secrets[1]);

    bed.delete(&control_plane).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}
