//! The manifests that the AKS suites share.

use capstan_testbed::plane::Ref;
use serde_json::{Value, json};

pub const MANAGER: &str = "capz-manager";
pub const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta1";
pub const CORE: &str = "cluster.x-k8s.io/v1beta2";
pub const AKS: &str = "containerservice.azure.com/v1api20240901";
pub const RESOURCES: &str = "resources.azure.com/v1api20200601";
pub const VERSION: &str = "v1.33.2";

pub const GROUP: &str = "ResourceGroup";
pub const MANAGED_CLUSTER: &str = "ManagedCluster";
pub const AGENT_POOL: &str = "ManagedClustersAgentPool";
pub const CLUSTER: &str = "AzureASOManagedCluster";
pub const CONTROL_PLANE: &str = "AzureASOManagedControlPlane";
pub const POOL: &str = "AzureASOManagedMachinePool";

pub const ADOPT: &str = "sigs.k8s.io/cluster-api-provider-azure-adopt";
pub const OWNED_KINDS: &str = "sigs.k8s.io/cluster-api-provider-azure-owned-aso-kinds";
pub const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";

/// Names an object of any kind that the suites use.
pub fn named(kind: &str, namespace: &str, name: &str) -> Ref {
    let api_version = match kind {
        GROUP => RESOURCES,
        MANAGED_CLUSTER | AGENT_POOL | "MaintenanceConfiguration" => AKS,
        "VirtualNetwork" | "NatGateway" => "network.azure.com/v1api20240301",
        "Cluster" | "MachinePool" => CORE,
        "Secret" => "v1",
        _ => INFRASTRUCTURE,
    };
    Ref::new(api_version, kind, namespace, name)
}

/// An object without a namespace.
pub fn object(kind: &str, name: &str, spec: Value) -> Value {
    let api_version = named(kind, "", name).api_version;
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

pub fn group(name: &str) -> Value {
    object(GROUP, name, json!({"location": "westeurope"}))
}

/// In the resource group of the same name.
pub fn managed_cluster(name: &str) -> Value {
    let spec = json!({"owner": {"name": name}, "location": "westeurope", "dnsPrefix": name});
    object(MANAGED_CLUSTER, name, spec)
}

/// Named `<cluster>-<pool>`. The pool `system` is a system pool.
pub fn agent_pool(cluster: &str, pool: &str) -> Value {
    let spec = json!({
        "owner": {"name": cluster},
        "azureName": pool,
        "mode": if pool == "system" { "System" } else { "User" },
        "vmSize": "Standard_D2s_v5",
    });
    object(AGENT_POOL, &format!("{cluster}-{pool}"), spec)
}

/// One of our objects, named after the first resource in it.
pub fn listing(kind: &str, resources: &[Value]) -> Value {
    let name = resources
        .first()
        .and_then(|it| it["metadata"]["name"].as_str());
    let mut listing = object(
        kind,
        name.unwrap_or_default(),
        json!({"resources": resources}),
    );
    if kind == CONTROL_PLANE {
        listing["spec"]["version"] = VERSION.into();
    }
    listing
}

/// The object with a merge patch applied.
pub fn with(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}
