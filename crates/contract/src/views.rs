use capstan_cache::{ObjectMeta, Watched};
use capstan_gate::Kind;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fields::Fields;
use crate::names::{CLUSTER_NAME_LABEL, REPLICAS_MANAGED_BY_ANNOTATION};
use crate::names::{CONTROL_PLANE_LABEL, CORE_GROUP};

const VERSIONS: &[&str] = &["v1beta2", "v1beta1"];

/// The name of the object's owner of that kind, at whatever version the reference was written.
pub fn owner_name<'a>(object: &'a ObjectMeta, kind: &Kind) -> Option<&'a str> {
    let mut owners = object.owner_references.iter().flatten();
    let owner = owners
        .find(|owner| owner.kind == kind.kind() && group_of(&owner.api_version) == kind.group())?;
    Some(&owner.name)
}

/// The name of the Cluster that owns the object, or else of the one that labels it.
pub fn cluster_name(object: &ObjectMeta) -> Option<&str> {
    let label = || Some(object.labels.as_ref()?.get(CLUSTER_NAME_LABEL)?.as_str());
    owner_name(object, &Cluster::KIND).or_else(label)
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// An object in the same namespace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reference {
    pub group: String,
    pub kind: String,
    pub name: String,
}

impl Reference {
    pub fn is(&self, kind: &Kind) -> bool {
        self.group == kind.group() && self.kind == kind.kind()
    }

    fn read(fields: &Fields, at: &str) -> Result<Option<Self>, String> {
        let Some(name) = fields.text(&format!("{at}/name"))? else {
            return Ok(None);
        };
        let group = match fields.text(&format!("{at}/apiGroup"))? {
            Some(group) => group,
            None => group_of(&fields.get::<String>(&format!("{at}/apiVersion"))?).to_owned(),
        };
        let kind = fields.get(&format!("{at}/kind"))?;
        Ok(Some(Self { group, kind, name }))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Endpoint {
    pub host: String,
    pub port: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Network {
    pub api_server_port: Option<i32>,
    pub pod_cidrs: Vec<String>,
    pub service_cidrs: Vec<String>,
    pub service_domain: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cluster {
    pub metadata: ObjectMeta,
    pub paused: bool,
    pub network: Network,
    /// Set once it has a host.
    pub endpoint: Option<Endpoint>,
    pub infrastructure: Option<Reference>,
    pub control_plane: Option<Reference>,
    pub infrastructure_provisioned: bool,
    pub control_plane_initialized: bool,
}

impl Watched for Cluster {
    const KIND: Kind = Kind::namespaced(CORE_GROUP, "Cluster", "clusters", VERSIONS);

    fn decode(version: &str, json: Value) -> Result<Self, String> {
        let fields = Fields(json);
        let provisioned = match version {
            "v1beta1" => "/status/infrastructureReady",
            _ => "/status/initialization/infrastructureProvisioned",
        };
        let endpoint: Endpoint = fields.get("/spec/controlPlaneEndpoint")?;
        Ok(Self {
            metadata: fields.metadata()?,
            paused: fields.get("/spec/paused")?,
            network: Network {
                api_server_port: fields.get("/spec/clusterNetwork/apiServerPort")?,
                pod_cidrs: fields.get("/spec/clusterNetwork/pods/cidrBlocks")?,
                service_cidrs: fields.get("/spec/clusterNetwork/services/cidrBlocks")?,
                service_domain: fields.text("/spec/clusterNetwork/serviceDomain")?,
            },
            endpoint: Some(endpoint).filter(|endpoint| !endpoint.host.is_empty()),
            infrastructure: Reference::read(&fields, "/spec/infrastructureRef")?,
            control_plane: Reference::read(&fields, "/spec/controlPlaneRef")?,
            infrastructure_provisioned: fields.get(provisioned)?,
            // v1beta1's `controlPlaneReady` comes later than this condition, and can go back.
            control_plane_initialized: fields.condition_is_true("ControlPlaneInitialized")
                || fields.get("/status/initialization/controlPlaneInitialized")?,
        })
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Machine {
    pub metadata: ObjectMeta,
    pub cluster_name: String,
    pub version: Option<String>,
    pub failure_domain: Option<String>,
    pub provider_id: Option<String>,
    pub bootstrap_secret: Option<String>,
    pub infrastructure: Option<Reference>,
    pub node_name: Option<String>,
}

impl Machine {
    pub fn is_control_plane(&self) -> bool {
        let labels = self.metadata.labels.as_ref();
        labels.is_some_and(|labels| labels.contains_key(CONTROL_PLANE_LABEL))
    }
}

impl Watched for Machine {
    const KIND: Kind = Kind::namespaced(CORE_GROUP, "Machine", "machines", VERSIONS);

    fn decode(_version: &str, json: Value) -> Result<Self, String> {
        let fields = Fields(json);
        Ok(Self {
            metadata: fields.metadata()?,
            cluster_name: fields.get("/spec/clusterName")?,
            version: fields.text("/spec/version")?,
            failure_domain: fields.text("/spec/failureDomain")?,
            provider_id: fields.text("/spec/providerID")?,
            bootstrap_secret: fields.text("/spec/bootstrap/dataSecretName")?,
            infrastructure: Reference::read(&fields, "/spec/infrastructureRef")?,
            node_name: fields.text("/status/nodeRef/name")?,
        })
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MachinePool {
    pub metadata: ObjectMeta,
    pub cluster_name: String,
    pub replicas: Option<i32>,
    pub version: Option<String>,
    pub failure_domains: Vec<String>,
    pub bootstrap_secret: Option<String>,
    pub infrastructure: Option<Reference>,
}

impl MachinePool {
    /// Who decides the pool's size, if not its `replicas`. Core reads `false` as nobody.
    pub fn replicas_managed_by(&self) -> Option<&str> {
        let annotations = self.metadata.annotations.as_ref()?;
        let scaler = annotations.get(REPLICAS_MANAGED_BY_ANNOTATION)?;
        Some(scaler.as_str()).filter(|scaler| *scaler != "false")
    }
}

impl Watched for MachinePool {
    const KIND: Kind = Kind::namespaced(CORE_GROUP, "MachinePool", "machinepools", VERSIONS);

    fn decode(_version: &str, json: Value) -> Result<Self, String> {
        let fields = Fields(json);
        Ok(Self {
            metadata: fields.metadata()?,
            cluster_name: fields.get("/spec/clusterName")?,
            replicas: fields.get("/spec/replicas")?,
            version: fields.text("/spec/template/spec/version")?,
            failure_domains: fields.get("/spec/failureDomains")?,
            bootstrap_secret: fields.text("/spec/template/spec/bootstrap/dataSecretName")?,
            infrastructure: Reference::read(&fields, "/spec/template/spec/infrastructureRef")?,
        })
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cluster_reads_the_same_at_both_versions() {
        let old = json!({
            "spec": {
                "controlPlaneEndpoint": {"host": "", "port": 0},
                "infrastructureRef": {"apiVersion": "a.example/v1beta1", "kind": "A", "name": "a"},
            },
            "status": {
                "infrastructureReady": true,
                "conditions": [{"type": "ControlPlaneInitialized", "status": "True"}],
            },
        });
        let new = json!({
            "spec": {"infrastructureRef": {"apiGroup": "a.example", "kind": "A", "name": "a"}},
            "status": {"initialization": {
                "infrastructureProvisioned": true,
                "controlPlaneInitialized": true,
            }},
        });
        let old = Cluster::decode("v1beta1", old).unwrap();
        assert_eq!(old, Cluster::decode("v1beta2", new).unwrap());
        assert!(old.infrastructure_provisioned && old.control_plane_initialized);
        assert_eq!(old.endpoint, None);
        assert_eq!(old.infrastructure.unwrap().group, "a.example");
    }

    #[test]
    fn a_wrong_type_names_its_field() {
        let error = Cluster::decode("v1beta2", json!({"spec": {"paused": "yes"}})).unwrap_err();
        assert!(error.starts_with("spec.paused: "), "{error}");
    }

    #[test]
    fn owners_match_by_group_and_kind_at_any_version() {
        let object = serde_json::from_value(json!({"ownerReferences": [
            {"apiVersion": "other.example/v1", "kind": "Cluster", "name": "no", "uid": "1"},
            {"apiVersion": "cluster.x-k8s.io/v1alpha4", "kind": "Cluster", "name": "a", "uid": "2"},
        ]}))
        .unwrap();
        assert_eq!(owner_name(&object, &Cluster::KIND), Some("a"));
        assert_eq!(owner_name(&object, &Machine::KIND), None);
    }
}
