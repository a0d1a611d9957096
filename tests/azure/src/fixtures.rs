//! The smallest objects of each kind.

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::Ref;
use serde_json::{Value, json};

pub const MANAGER: &str = "capz-manager";
pub const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta1";
pub const CORE: &str = "cluster.x-k8s.io/v1beta2";
pub const LOCATION: &str = "westeurope";
pub const VERSION: &str = "v1.33.2";
pub const SIZE: &str = "Standard_D2s_v3";
pub const IDENTITY: &str = "identity";
pub const IDENTITY_SECRET: &str = "identity-secret";
/// In base64. Nobody has its private half.
pub const SSH_KEY: &str = "c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUhyYnFwME1GMVFJRnozbWlvQjR5ZWZlRjJ2dU9BSDVqOGwwOEpxMWVFdmQ=";

/// Names an object of any kind that the suites use.
pub fn named(kind: &str, namespace: &str, name: &str) -> Ref {
    let api_version = match kind {
        "ResourceGroup" => "resources.azure.com/v1api20200601",
        "VirtualNetwork" | "VirtualNetworksSubnet" => "network.azure.com/v1api20201101",
        "BastionHost" | "NatGateway" | "PrivateEndpoint" => "network.azure.com/v1api20220701",
        "ConfigMap" | "Namespace" | "Secret" => "v1",
        _ if kind.starts_with("Azure") => INFRASTRUCTURE,
        _ if kind.starts_with("KubeadmControlPlane") => "controlplane.cluster.x-k8s.io/v1beta2",
        _ if kind.starts_with("Kubeadm") => "bootstrap.cluster.x-k8s.io/v1beta2",
        _ => CORE,
    };
    Ref::new(api_version, kind, namespace, name)
}

/// An object without a namespace.
pub fn object(kind: &str, name: &str, spec: Value) -> Value {
    let api_version = named(kind, "", name).api_version;
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// The object with a merge patch applied.
pub fn with(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}

pub fn client_secret(name: &str, secret: &str) -> Value {
    let data = json!({"clientSecret": BASE64_STANDARD.encode(secret)});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": data})
}

pub fn azure_cluster(name: &str, subscription: &str) -> Value {
    let identity =
        json!({"apiVersion": INFRASTRUCTURE, "kind": "AzureClusterIdentity", "name": IDENTITY});
    let spec =
        json!({"location": LOCATION, "subscriptionID": subscription, "identityRef": identity});
    object("AzureCluster", name, spec)
}

fn machine_spec() -> Value {
    let disk = json!({"osType": "Linux", "diskSizeGB": 30});
    json!({"vmSize": SIZE, "osDisk": disk, "sshPublicKey": SSH_KEY})
}

pub fn azure_machine(name: &str) -> Value {
    object("AzureMachine", name, machine_spec())
}

pub fn azure_machine_pool(name: &str) -> Value {
    let spec = json!({"location": LOCATION, "template": machine_spec()});
    object("AzureMachinePool", name, spec)
}
