//! The smallest objects that work. Each `spec` argument is merged over the defaults.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta2";
pub const CONTROL_PLANE: &str = "controlplane.cluster.x-k8s.io/v1beta2";
/// The Secret that [`control_plane`] refers to.
pub const OCM_SECRET: &str = "ocm";

pub fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

pub fn controller_identity() -> Value {
    let spec = json!({"allowedNamespaces": {}});
    object(
        INFRASTRUCTURE,
        "AWSClusterControllerIdentity",
        "default",
        spec,
    )
}

pub fn secret(name: &str, data: &BTreeMap<String, String>) -> Value {
    use base64::Engine;
    let encode = |(key, value): (&String, &String)| {
        (key.clone(), base64::prelude::BASE64_STANDARD.encode(value))
    };
    let data: BTreeMap<_, _> = data.iter().map(encode).collect();
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": data})
}

pub fn rosa_cluster(name: &str) -> Value {
    object(INFRASTRUCTURE, "ROSACluster", name, json!({}))
}

pub fn role_arn(aws_account: &str, role: &str) -> String {
    format!("arn:aws:iam::{aws_account}:role/{role}")
}

pub fn operator_roles(aws_account: &str) -> Value {
    let operators = [
        "ingress",
        "imageRegistry",
        "storage",
        "network",
        "kubeCloudController",
        "nodePoolManagement",
        "controlPlaneOperator",
        "kmsProvider",
    ];
    let role = |operator| (format!("{operator}ARN"), role_arn(aws_account, operator));
    operators.into_iter().map(role).collect()
}

/// Its cluster in OCM has the same name.
pub fn control_plane(name: &str, aws_account: &str, spec: Value) -> Value {
    let mut defaults = json!({
        "rosaClusterName": name,
        "version": "4.17.1",
        "region": "us-east-1",
        "subnets": ["subnet-public-a", "subnet-private-a"],
        "availabilityZones": ["us-east-1a"],
        "installerRoleARN": role_arn(aws_account, "installer"),
        "supportRoleARN": role_arn(aws_account, "support"),
        "workerRoleARN": role_arn(aws_account, "worker"),
        "rolesRef": operator_roles(aws_account),
        "oidcID": "oidc",
        "credentialsSecretRef": {"name": OCM_SECRET},
    });
    json_patch::merge(&mut defaults, &spec);
    object(CONTROL_PLANE, "ROSAControlPlane", name, defaults)
}

/// Its node pool in OCM has the same name.
pub fn pool(name: &str, spec: Value) -> Value {
    let mut defaults = json!({"nodePoolName": name, "instanceType": "m5.xlarge"});
    json_patch::merge(&mut defaults, &spec);
    object(INFRASTRUCTURE, "ROSAMachinePool", name, defaults)
}
