//! A simulated machine runs no API server, so the management plane answers in its place. That is
//! enough for kubeadm's providers to call the control plane initialised and to let workers join.

use anyhow::Result;
use serde_json::{Value, json};

use super::Plane;

impl Plane {
    /// Call this before the cluster is made, so that nothing ever dials its real endpoint.
    pub async fn pose_as_workload(&self, namespace: &str, cluster: &str) -> Result<()> {
        // The control plane provider would adopt and rewrite a Secret of core's own type.
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {
                "namespace": namespace,
                "name": format!("{cluster}-kubeconfig"),
                "labels": {"cluster.x-k8s.io/cluster-name": cluster},
            },
            "stringData": {"value": self.kubeconfig_json(self.url(), self.token()).to_string()},
        });
        self.apply(&kubeconfig).await?;
        let sign_of_kubeadm = json!({
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"namespace": "kube-system", "name": "kubeadm-config"},
            "data": {"ClusterConfiguration": "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"},
        });
        self.apply(&sign_of_kubeadm).await.map(drop)
    }

    /// Registers a ready Node, as a machine's kubelet would.
    pub async fn register_node(&self, name: &str, provider_id: &str) -> Result<()> {
        let node = json!({
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": name},
            "spec": {"providerID": provider_id},
        });
        let ready = json!({"conditions": healthy_node_conditions()});
        self.patch_status(&self.apply(&node).await?, ready)
            .await
            .map(drop)
    }
}

/// Core calls a Machine available only once its Node has reported all four, and a rollout waits
/// for that.
pub fn healthy_node_conditions() -> Value {
    json!([
        {"type": "MemoryPressure", "status": "False", "reason": "KubeletHasSufficientMemory"},
        {"type": "DiskPressure", "status": "False", "reason": "KubeletHasNoDiskPressure"},
        {"type": "PIDPressure", "status": "False", "reason": "KubeletHasSufficientPID"},
        {"type": "Ready", "status": "True", "reason": "KubeletReady"},
    ])
}
