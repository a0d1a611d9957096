//! The Amazon VPC CNI and kube-proxy, which EKS installs in a new cluster.

use std::collections::BTreeMap;

use capstan_api::Kind;
use capstan_aws_api::cluster::roles;
use capstan_aws_api::eks::{AwsManagedControlPlane, EnvVar};
use capstan_reconcile::Fault;
use capstan_workload::Workload;
use serde_json::{Value, json};

use super::SYSTEM;

const CNI: &str = "aws-node";
/// For what another installer of the CNI has taken over.
const KEEP_LABEL: &str = "aws.cluster.x-k8s.io/prevent-deletion";
const RBAC: &str = "rbac.authorization.k8s.io";
const V1: &[&str] = &["v1"];

static DAEMON_SET: Kind = Kind::namespaced("apps", "DaemonSet", "daemonsets", V1);
static SERVICE_ACCOUNT: Kind = Kind::namespaced("", "ServiceAccount", "serviceaccounts", V1);
static BINDING: Kind = Kind::cluster(RBAC, "ClusterRoleBinding", "clusterrolebindings", V1);
static ROLE: Kind = Kind::cluster(RBAC, "ClusterRole", "clusterroles", V1);
static ENI_CONFIG: Kind = Kind::cluster(
    "crd.k8s.amazonaws.com",
    "ENIConfig",
    "eniconfigs",
    &["v1alpha1"],
);

pub async fn converge(
    workload: &Workload,
    object: &AwsManagedControlPlane,
    cluster: &str,
) -> Result<(), Fault> {
    let spec = &object.spec;
    if spec.kube_proxy.disable {
        remove(workload, &DAEMON_SET, "kube-proxy").await?;
    }
    if spec.vpc_cni.disable {
        for kind in [&DAEMON_SET, &SERVICE_ACCOUNT, &BINDING, &ROLE] {
            remove(workload, kind, CNI).await?;
        }
        return Ok(());
    }
    // First, since the variables may turn on the CNI's use of them.
    pod_subnets(workload, object, cluster).await?;
    variables(workload, &spec.vpc_cni.env).await
}

async fn remove(workload: &Workload, kind: &Kind, name: &str) -> Result<(), Fault> {
    let objects = workload.objects(kind, SYSTEM);
    match objects.get(name).await? {
        Some(found) if found["metadata"]["labels"][KEEP_LABEL].is_null() => {
            objects.delete(&found).await
        }
        _ => Ok(()),
    }
}

/// One ENIConfig for each zone that has a subnet for Pods.
async fn pod_subnets(
    workload: &Workload,
    object: &AwsManagedControlPlane,
    cluster: &str,
) -> Result<(), Fault> {
    let subnets = object
        .spec
        .network
        .subnets
        .iter()
        .filter(|it| it.is_for_pods());
    let subnets = subnets.filter(|it| it.aws_id().starts_with("subnet-"));
    let zones: BTreeMap<_, _> = subnets
        .map(|it| (it.availability_zone.as_str(), it.aws_id()))
        .collect();
    let group = object.status.network_status.group_id(roles::NODE);
    let Some(group) = group.filter(|_| !zones.is_empty()) else {
        return Ok(());
    };
    let labels = [
        ("app.kubernetes.io/managed-by", "cluster-api-provider-aws"),
        ("app.kubernetes.io/part-of", cluster),
    ];
    let configs = workload.objects(&ENI_CONFIG, None);
    for (zone, subnet) in &zones {
        let spec = json!({"subnet": subnet, "securityGroups": [group]});
        match configs.get(zone).await? {
            Some(found) if found["spec"] == spec => {}
            Some(found) => configs.patch(&found, json!({"spec": spec})).await?,
            None => {
                let metadata = json!({"name": zone, "labels": Value::from_iter(labels)});
                configs
                    .create(json!({"metadata": metadata, "spec": spec}))
                    .await?;
            }
        }
    }
    let selector = labels
        .map(|(key, value)| format!("{key}={value}"))
        .join(",");
    for found in configs.list(&selector).await? {
        if !zones.contains_key(found["metadata"]["name"].as_str().unwrap_or_default()) {
            configs.delete(&found).await?;
        }
    }
    Ok(())
}

/// A variable that leaves the spec keeps its value, since nothing tells what it was before.
async fn variables(workload: &Workload, wanted: &[EnvVar]) -> Result<(), Fault> {
    if wanted.is_empty() {
        return Ok(());
    }
    let sets = workload.objects(&DAEMON_SET, SYSTEM);
    let found = sets.get(CNI).await?.unwrap_or_default();
    let before = &found["spec"]["template"]["spec"]["containers"];
    let mut containers = before.as_array().cloned().unwrap_or_default();
    let Some(container) = containers.iter_mut().find(|it| it["name"] == CNI) else {
        let message = "spec.vpcCni.env is set, but kube-system has no DaemonSet aws-node yet";
        return Err(Fault::transient("CNIMissing", message));
    };
    let mut env = container["env"].as_array().cloned().unwrap_or_default();
    for variable in wanted.iter().map(|it| json!(it)) {
        // Of two with one name, the last counts.
        match env.iter_mut().rfind(|it| it["name"] == variable["name"]) {
            Some(found) if essence(found) == essence(&variable) => {}
            Some(found) => *found = variable,
            None => env.push(variable),
        }
    }
    container["env"] = env.into();
    let containers = Value::from(containers);
    if containers == *before {
        return Ok(());
    }
    let patch = json!({"spec": {"template": {"spec": {"containers": containers}}}});
    sets.patch(&found, patch).await
}

/// A variable without what the API server fills in or respells.
fn essence(value: &Value) -> Value {
    let Value::Object(fields) = value else {
        return value
            .as_i64()
            .map_or(value.clone(), |it| it.to_string().into());
    };
    let is_default = |key: &str, value: &Value| {
        *value == ""
            || (key == "apiVersion" && *value == "v1")
            || (key == "divisor" && *value == "0")
    };
    let fields = fields
        .iter()
        .map(|(key, value)| (key.as_str(), essence(value)));
    fields
        .filter(|(key, value)| !is_default(key, value))
        .collect()
}
