//! The smallest objects that work. Each `spec` argument is merged over the defaults, and a null in
//! it removes one.

use capstan_fake_aws::REGION;
use capstan_testbed::plane::text;
use serde_json::{Value, json};

pub const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta2";
pub const CONTROL_PLANE: &str = "controlplane.cluster.x-k8s.io/v1beta2";
pub const BOOTSTRAP: &str = "bootstrap.cluster.x-k8s.io/v1beta2";
/// One of the instance profiles that `clusterawsadm` makes, which every account here has.
pub const NODE_PROFILE: &str = "nodes.cluster-api-provider-aws.sigs.k8s.io";

pub fn name(object: &Value) -> &str {
    text(object, "/metadata/name")
}

pub fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

/// Without a namespace. The kind decides the group.
pub fn object(kind: &str, name: &str, spec: Value) -> Value {
    let api_version = match kind.trim_end_matches("Template") {
        "AWSManagedControlPlane" => CONTROL_PLANE,
        "EKSConfig" | "NodeadmConfig" => BOOTSTRAP,
        _ => INFRASTRUCTURE,
    };
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

pub fn controller_identity() -> Value {
    let spec = json!({"allowedNamespaces": {}});
    object("AWSClusterControllerIdentity", "default", spec)
}

/// A managed VPC in one zone, behind a network load balancer.
pub fn cluster(name: &str, spec: Value) -> Value {
    let defaults = json!({
        "region": REGION,
        "network": {"vpc": {"availabilityZoneUsageLimit": 1}},
        "controlPlaneLoadBalancer": {"loadBalancerType": "nlb"},
    });
    object("AWSCluster", name, merged(defaults, spec))
}

pub fn machine(name: &str, spec: Value) -> Value {
    let defaults = json!({"instanceType": "t3.large", "iamInstanceProfile": NODE_PROFILE});
    object("AWSMachine", name, merged(defaults, spec))
}

pub fn pool(name: &str, spec: Value) -> Value {
    let template = json!({"instanceType": "t3.large", "iamInstanceProfile": NODE_PROFILE});
    let defaults = json!({"minSize": 1, "maxSize": 10, "awsLaunchTemplate": template});
    object("AWSMachinePool", name, merged(defaults, spec))
}

/// A managed VPC in two zones, which is the least that EKS takes.
pub fn control_plane(name: &str, spec: Value) -> Value {
    let defaults = json!({
        "region": REGION,
        "version": "v1.33.0",
        "network": {"vpc": {"availabilityZoneUsageLimit": 2}},
    });
    object("AWSManagedControlPlane", name, merged(defaults, spec))
}

pub fn managed_cluster(name: &str) -> Value {
    object("AWSManagedCluster", name, json!({}))
}

pub fn managed_pool(name: &str, spec: Value) -> Value {
    object("AWSManagedMachinePool", name, spec)
}
