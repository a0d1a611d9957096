//! Plays the part of Cluster API's controllers on a plane that has only their CRDs.

use std::time::Duration;

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::object::{Ref, is_provisioned, owner_reference, text};
use super::{Api, CoreVersion, Plane};

const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";

/// An object of core's and the infrastructure object that it owns, as they were created.
#[derive(Clone, Debug)]
pub struct Pair {
    pub owner: Value,
    pub infrastructure: Value,
}

/// What a Machine says.
#[derive(Clone, Debug)]
pub struct MachineSpec {
    pub control_plane: bool,
    pub version: String,
    /// The bootstrap data, or `None` for a Machine that has none yet.
    pub bootstrap: Option<String>,
    pub format: String,
    pub failure_domain: Option<String>,
}

impl Default for MachineSpec {
    fn default() -> Self {
        Self {
            control_plane: false,
            version: "v1.34.3".into(),
            bootstrap: Some("#cloud-config\nruncmd: []\n".into()),
            format: "cloud-config".into(),
            failure_domain: None,
        }
    }
}

/// What a MachinePool says.
#[derive(Clone, Debug)]
pub struct PoolSpec {
    pub replicas: u32,
    pub version: String,
}

impl Default for PoolSpec {
    fn default() -> Self {
        Self {
            replicas: 1,
            version: MachineSpec::default().version,
        }
    }
}

/// Writes what core would write in one namespace, at the version that the plane serves.
#[derive(Clone)]
pub struct StandIn {
    plane: Api,
    namespace: String,
    version: CoreVersion,
}

impl Plane {
    pub fn stand_in(&self, namespace: &str) -> StandIn {
        StandIn {
            plane: Api::clone(self),
            namespace: namespace.into(),
            version: self.core_version().unwrap_or(CoreVersion::V1_14),
        }
    }
}

impl StandIn {
    /// The same, with another deadline for waits.
    #[must_use]
    pub fn within(mut self, patience: Duration) -> Self {
        self.plane = self.plane.within(patience);
        self
    }

    /// Creates a Cluster named as `infrastructure` is, then `infrastructure` with it as owner.
    pub async fn cluster(&self, infrastructure: Value) -> Result<Pair> {
        let name = text(&infrastructure, "/metadata/name");
        let spec = json!({"infrastructureRef": self.reference(&infrastructure)});
        let cluster = self.object("Cluster", name, json!({CLUSTER_NAME: name}), spec);
        self.pair(cluster, infrastructure).await
    }

    /// Like [`Self::cluster`], with a control plane object, which is returned as it was created.
    pub async fn managed_cluster(
        &self,
        infrastructure: Value,
        control_plane: Value,
    ) -> Result<(Pair, Value)> {
        let name = text(&infrastructure, "/metadata/name");
        let spec = json!({
            "infrastructureRef": self.reference(&infrastructure),
            "controlPlaneRef": self.reference(&control_plane),
        });
        let cluster = self.object("Cluster", name, json!({CLUSTER_NAME: name}), spec);
        let cluster = self.pair(cluster, infrastructure).await?;
        let control_plane = self.owned(&cluster.owner, control_plane).await?;
        Ok((cluster, control_plane))
    }

    /// Creates a MachinePool that needs no bootstrap data, named as `infrastructure` is, then
    /// `infrastructure` with it as owner.
    pub async fn pool(
        &self,
        cluster: &Pair,
        infrastructure: Value,
        spec: &PoolSpec,
    ) -> Result<Pair> {
        let name = text(&infrastructure, "/metadata/name");
        let cluster_name = text(&cluster.owner, "/metadata/name");
        let body = json!({
            "clusterName": cluster_name,
            "replicas": spec.replicas,
            "template": {"spec": {
                "clusterName": cluster_name,
                "version": spec.version,
                "bootstrap": {"dataSecretName": ""},
                "infrastructureRef": self.reference(&infrastructure),
            }},
        });
        let mut pool = self.object(
            "MachinePool",
            name,
            json!({CLUSTER_NAME: cluster_name}),
            body,
        );
        pool["metadata"]["ownerReferences"] = json!([owner_reference(&cluster.owner)]);
        self.pair(pool, infrastructure).await
    }

    /// Waits until the infrastructure cluster is provisioned, and says so on the Cluster.
    pub async fn provision(&self, cluster: &Pair) -> Result<()> {
        let ready = self
            .plane
            .wait(&cluster.infrastructure, "provisioned", is_provisioned)
            .await?;
        let endpoint = &ready["spec"]["controlPlaneEndpoint"];
        if !text(endpoint, "/host").is_empty() {
            let patch = json!({"spec": {"controlPlaneEndpoint": endpoint}});
            self.plane.patch(&cluster.owner, patch).await?;
        }
        let status = match self.version {
            CoreVersion::V1_10 => json!({"infrastructureReady": true}),
            CoreVersion::V1_14 => json!({"initialization": {"infrastructureProvisioned": true}}),
        };
        self.plane
            .patch_status(&cluster.owner, status)
            .await
            .map(drop)
    }

    /// Says on the Cluster that its control plane is initialised, which workers wait for.
    pub async fn initialise_control_plane(&self, cluster: &Pair) -> Result<()> {
        let conditions = json!([{
            "type": "ControlPlaneInitialized",
            "status": "True",
            "reason": "Initialized",
            "message": "Initialized",
            "lastTransitionTime": "2026-01-01T00:00:00Z",
        }]);
        let mut status = match self.version {
            CoreVersion::V1_10 => json!({"controlPlaneReady": true}),
            CoreVersion::V1_14 => json!({"initialization": {"controlPlaneInitialized": true}}),
        };
        status["conditions"] = conditions;
        self.plane
            .patch_status(&cluster.owner, status)
            .await
            .map(drop)
    }

    /// Creates the Secret `<name>-bootstrap`, a Machine named as `infrastructure` is, then
    /// `infrastructure` with the Machine as owner.
    pub async fn machine(
        &self,
        cluster: &Pair,
        infrastructure: Value,
        spec: &MachineSpec,
    ) -> Result<Pair> {
        let mut pair = self.machine_alone(cluster, infrastructure, spec).await?;
        pair.infrastructure = self.plane.create(&pair.infrastructure).await?;
        Ok(pair)
    }

    /// As [`Self::machine`], but the infrastructure machine is left for the caller to create.
    pub async fn machine_alone(
        &self,
        cluster: &Pair,
        infrastructure: Value,
        spec: &MachineSpec,
    ) -> Result<Pair> {
        let name = text(&infrastructure, "/metadata/name");
        let cluster_name = text(&cluster.owner, "/metadata/name");
        let mut labels = json!({CLUSTER_NAME: cluster_name});
        if spec.control_plane {
            labels["cluster.x-k8s.io/control-plane"] = "".into();
        }
        let secret = format!("{name}-bootstrap");
        let bootstrap = match &spec.bootstrap {
            Some(data) => {
                self.secret(
                    cluster_name,
                    &secret,
                    &[("value", data), ("format", &spec.format)],
                )
                .await?;
                json!({"dataSecretName": secret})
            }
            None => json!({"configRef": self.reference(&json!({
                "apiVersion": format!("bootstrap.cluster.x-k8s.io/{}", self.version.api()),
                "kind": "KubeadmConfig",
                "metadata": {"name": name},
            }))}),
        };
        let mut body = json!({
            "clusterName": cluster_name,
            "version": spec.version,
            "bootstrap": bootstrap,
            "infrastructureRef": self.reference(&infrastructure),
        });
        if let Some(domain) = &spec.failure_domain {
            body["failureDomain"] = domain.as_str().into();
        }
        let mut machine = self.object("Machine", name, labels, body);
        machine["metadata"]["ownerReferences"] = json!([owner_reference(&cluster.owner)]);
        let owner = self.plane.create(&machine).await?;
        Ok(Pair {
            infrastructure: self.adopted(&owner, infrastructure),
            owner,
        })
    }

    /// Applies a Secret of the kind that core makes for bootstrap data and kubeconfigs.
    pub async fn secret(&self, cluster: &str, name: &str, data: &[(&str, &str)]) -> Result<Value> {
        let encoded = data
            .iter()
            .map(|(key, value)| (*key, BASE64_STANDARD.encode(value)));
        let secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"namespace": self.namespace, "name": name, "labels": {CLUSTER_NAME: cluster}},
            "type": "cluster.x-k8s.io/secret",
            "data": encoded.collect::<Value>(),
        });
        self.plane.apply(&secret).await
    }

    /// Deletes as core does: the owner is marked, and stays until its infrastructure is gone.
    pub async fn delete(&self, pair: &Pair) -> Result<()> {
        self.plane.delete(&pair.owner).await?;
        self.plane.delete(&pair.infrastructure).await?;
        self.plane.wait_gone(&pair.infrastructure).await?;
        self.plane.force_delete(&pair.owner).await
    }

    fn object(&self, kind: &str, name: &str, labels: Value, spec: Value) -> Value {
        json!({
            "apiVersion": format!("cluster.x-k8s.io/{}", self.version.api()),
            "kind": kind,
            "metadata": {
                "namespace": self.namespace,
                "name": name,
                "labels": labels,
                "finalizers": [format!("{}.cluster.x-k8s.io", kind.to_lowercase())],
            },
            "spec": spec,
        })
    }

    fn reference(&self, object: &Value) -> Value {
        let to = Ref::from(object);
        match self.version {
            CoreVersion::V1_10 => json!({
                "apiVersion": to.api_version, "kind": to.kind, "name": to.name, "namespace": self.namespace,
            }),
            CoreVersion::V1_14 => json!({"apiGroup": to.group(), "kind": to.kind, "name": to.name}),
        }
    }

    async fn pair(&self, owner: Value, infrastructure: Value) -> Result<Pair> {
        let owner = self.plane.create(&owner).await?;
        let infrastructure = self.owned(&owner, infrastructure).await?;
        Ok(Pair {
            owner,
            infrastructure,
        })
    }

    async fn owned(&self, owner: &Value, object: Value) -> Result<Value> {
        self.plane.create(&self.adopted(owner, object)).await
    }

    fn adopted(&self, owner: &Value, mut object: Value) -> Value {
        let metadata = &mut object["metadata"];
        metadata["namespace"] = self.namespace.as_str().into();
        metadata["ownerReferences"] = json!([owner_reference(owner)]);
        for (label, value) in owner["metadata"]["labels"]
            .as_object()
            .into_iter()
            .flatten()
        {
            metadata["labels"][label] = value.clone();
        }
        object
    }
}
