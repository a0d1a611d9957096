//! AWSManagedControlPlane and AWSManagedCluster.

mod fields;
mod kubeconfig;
mod lifecycle;
mod ownership;
mod rich;
mod takeover;
mod updates;
mod workload;

use anyhow::{Context, Result, ensure};
use capstan_fake_aws::eks::{ApiServer, Cluster};
use capstan_testbed::plane::text;
use capstan_testbed::yaml;
use capstan_tests_aws::{Bed, Network, merged};
use serde_json::{Value, json};

const SHARED_ROLE: &str = "eks-controlplane.cluster-api-provider-aws.sigs.k8s.io";
const VIEW_POLICY: &str = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy";
const EDIT_POLICY: &str = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSEditPolicy";

/// A spec for the user's own network, which costs far less than one that the provider makes.
fn in_network(network: &Network, spec: Value) -> Value {
    let subnets = network.private.iter().chain(&network.public);
    let subnets: Vec<_> = subnets.map(|id| json!({"id": id})).collect();
    merged(
        json!({"network": {"vpc": {"id": network.vpc}, "subnets": subnets}}),
        spec,
    )
}

/// One of everything that hangs on a cluster.
fn with_parts(bed: &Bed) -> Value {
    let view = json!({"policyARN": VIEW_POLICY, "accessScope": {"type": "cluster"}});
    json!({
        "associateOIDCProvider": true,
        "addons": [{"name": "coredns", "version": "v1.12.1-eksbuild.2"}],
        "accessConfig": {"authenticationMode": "api_and_config_map"},
        "accessEntries": [{"principalARN": iam(bed, "role/viewers"), "accessPolicies": [view]}],
        "oidcIdentityProviderConfig": {
            "identityProviderConfigName": "sso", "clientId": "kubectl", "issuerUrl": "https://sso.example",
        },
    })
}

fn iam(bed: &Bed, resource: &str) -> String {
    format!("arn:aws:iam::{}:{resource}", bed.aws.id())
}

fn eks_name(control_plane: &Value) -> &str {
    text(control_plane, "/spec/eksClusterName")
}

fn in_eks(bed: &Bed, control_plane: &Value) -> Result<Cluster> {
    let found = bed.aws.eks().cluster(eks_name(control_plane));
    found.context("EKS has no such cluster")
}

/// Waits until EKS's cluster is so and the control plane is ready, and returns the cluster.
async fn settled(
    bed: &Bed,
    control_plane: &Value,
    what: &str,
    holds: impl Fn(&Cluster) -> bool,
) -> Result<Cluster> {
    let check = async || {
        let cluster = in_eks(bed, control_plane)?;
        ensure!(holds(&cluster), "{} {:?}", cluster.view, cluster.parts);
        Ok(())
    };
    bed.until(control_plane, what, check).await?;
    bed.ready(control_plane).await?;
    in_eks(bed, control_plane)
}

/// One of the two lists of aws-auth.
fn mappings(cluster: &Cluster, key: &str) -> Value {
    let map = cluster
        .api_server
        .get(ApiServer::AWS_AUTH)
        .unwrap_or_default();
    let lists = yaml::documents(map["data"][key].as_str().unwrap_or("[]"));
    lists.ok().and_then(|mut it| it.pop()).unwrap_or_default()
}

/// The variables of the CNI's container.
fn cni_variables(cluster: &Cluster) -> Value {
    let set = cluster
        .api_server
        .get(ApiServer::AWS_NODE)
        .unwrap_or_default();
    set["spec"]["template"]["spec"]["containers"][1]["env"].clone()
}

/// The requests of these actions that AWS accepted.
fn accepted(bed: &Bed, action: &str) -> Vec<Value> {
    let calls = bed.aws.calls().into_iter();
    let calls = calls.filter(|it| it.action == action && it.error.is_none());
    calls.map(|it| it.params).collect()
}
