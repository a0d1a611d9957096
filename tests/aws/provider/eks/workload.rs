//! What is set inside the cluster.

use anyhow::Result;
use capstan_fake_aws::eks::{ApiServer, Cluster};
use capstan_tests_aws::{Bed, flags, manifests};
use serde_json::{Value, json};

use super::{cni_variables, iam, in_eks, in_network, mappings, settled};

const ACCOUNT: &str = "/api/v1/namespaces/kube-system/serviceaccounts/aws-node";

#[tokio::test]
async fn aws_auth_gains_and_loses_our_entries_and_keeps_those_of_others() -> Result<()> {
    let bed = Bed::new("eks-auth").await?;
    let eks = bed
        .eks("web", in_network(&bed.aws.network(2).await?, json!({})))
        .await?;
    let control_plane = &eks.control_plane;
    let inside = in_eks(&bed, control_plane)?.api_server;
    let theirs =
        json!({"rolearn": iam(&bed, "role/theirs"), "username": "x", "unknownField": true});
    let data = json!({"mapRoles": json!([theirs]).to_string(), "mapAccounts": "- '1'\n"});
    inside.put(ApiServer::AWS_AUTH, json!({"data": data}));

    let mut machine = manifests::machine("worker", json!({}));
    machine["metadata"]["labels"] = json!({"cluster.x-k8s.io/cluster-name": "web"});
    let machine = bed.apply(machine).await?;
    let node = json!({
        "rolearn": iam(&bed, &format!("role/{}", manifests::NODE_PROFILE)),
        "username": "system:node:{{EC2PrivateDNSName}}",
        "groups": ["system:bootstrappers", "system:nodes"],
    });
    let has = |key: &'static str, list: Value| move |it: &Cluster| mappings(it, key) == list;
    settled(
        &bed,
        control_plane,
        "node admitted",
        has("mapRoles", json!([theirs, node])),
    )
    .await?;

    let admins =
        json!({"rolearn": iam(&bed, "role/admins"), "username": "a: #b", "groups": ["no"]});
    let user =
        json!({"userarn": iam(&bed, "user/auditor"), "username": "auditor", "groups": ["view"]});
    let config = json!({"mapRoles": [admins], "mapUsers": [user]});
    bed.edit(control_plane, json!({"iamAuthenticatorConfig": config}))
        .await?;
    let cluster = settled(
        &bed,
        control_plane,
        "user admitted",
        has("mapUsers", json!([user])),
    )
    .await?;
    assert_eq!(
        mappings(&cluster, "mapRoles"),
        json!([theirs, node, admins])
    );
    let writes = inside.writes();
    bed.assert_at_rest().await?;
    assert_eq!(inside.writes(), writes);

    bed.plane.delete(&machine).await?;
    bed.edit(control_plane, json!({"iamAuthenticatorConfig": null}))
        .await?;
    let cluster = settled(
        &bed,
        control_plane,
        "user shut out",
        has("mapUsers", json!([])),
    )
    .await?;
    assert_eq!(mappings(&cluster, "mapRoles"), json!([theirs, node]));
    assert_eq!(
        inside.get(ApiServer::AWS_AUTH).unwrap()["data"]["mapAccounts"],
        "- '1'\n"
    );

    let broken = json!({"mapRoles": "- rolearn: [unclosed"});
    inside.put(ApiServer::AWS_AUTH, json!({"data": broken}));
    bed.edit(control_plane, json!({"iamAuthenticatorConfig": config}))
        .await?;
    bed.says(
        control_plane,
        "IAMAuthenticatorConfigured",
        "InvalidAwsAuth",
    )
    .await?;
    assert_eq!(
        inside.get(ApiServer::AWS_AUTH).unwrap()["data"]["mapRoles"],
        broken["mapRoles"]
    );
    Ok(())
}

#[tokio::test]
async fn the_cni_and_kube_proxy_are_changed_once_and_never_by_a_plan() -> Result<()> {
    let bed = Bed::new("eks-cni").await?;
    let from_pod =
        json!({"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}});
    let env = json!([from_pod, {"name": "WARM_ENI_TARGET", "value": "2"}]);
    let spec = in_network(&bed.aws.network(2).await?, json!({"vpcCni": {"env": env}}));
    let eks = bed.eks("web", spec).await?;
    let control_plane = &eks.control_plane;
    let cluster = in_eks(&bed, control_plane)?;
    let variables = cni_variables(&cluster);
    assert_eq!(
        (&variables[0], &variables[1]["name"]),
        (&env[1], &json!("NODE"))
    );
    bed.assert_at_rest().await?;
    let inside = cluster.api_server;
    assert_eq!(inside.writes(), [format!("PATCH {}", ApiServer::AWS_NODE)]);

    let keep = json!({"aws.cluster.x-k8s.io/prevent-deletion": ""});
    inside.put(ACCOUNT, json!({"metadata": {"labels": keep}}));
    bed.manager.kill();
    let disabled = json!({"vpcCni": {"disable": true}, "kubeProxy": {"disable": true}});
    bed.edit(control_plane, disabled).await?;
    let mut plan = bed
        .provider
        .command(&["plan", "--namespace", &bed.namespace]);
    let plan = plan.args(flags(&[])).envs(bed.aws.env()).output().await?;
    let plan = String::from_utf8([plan.stdout, plan.stderr].concat())?;
    assert!(
        plan.contains("DaemonSet kube-proxy") && plan.contains("ClusterRole aws-node"),
        "{plan}"
    );
    assert_eq!(inside.writes().len(), 1);

    bed.manager.restart().await?;
    settled(&bed, control_plane, "removed", |it| {
        it.api_server.writes().len() == 5
    })
    .await?;
    let is_there = |path| inside.get(path).is_some();
    let paths = [ApiServer::AWS_NODE, ApiServer::KUBE_PROXY, ACCOUNT];
    assert_eq!(paths.map(is_there), [false, false, true]);
    Ok(())
}
