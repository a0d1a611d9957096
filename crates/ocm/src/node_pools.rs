//! Node pools.

use std::collections::BTreeMap;

use capstan_door::{Change, Fault};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::client::text;
use crate::clusters::field_names;
use crate::{Ocm, Version};

/// The reason of the fault when OCM keeps a pool because the cluster cannot do without it.
pub const LAST_NODE_POOL: &str = "LastNodePool";

const POOLS: &str = "clusters/{}/node_pools";
const POOL: &str = "clusters/{}/node_pools/{}";

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NodePool {
    pub id: String,
    pub replicas: Option<i32>,
    pub autoscaling: Option<Autoscaling>,
    pub status: NodePoolStatus,
    pub version: Version,
    pub subnet: String,
    pub availability_zone: String,
    pub json: Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Autoscaling {
    pub min_replica: i32,
    pub max_replica: i32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NodePoolStatus {
    pub current_replicas: i32,
    /// What the pool is waiting for. Empty once it has settled.
    pub message: String,
}

impl<'de> Deserialize<'de> for NodePool {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct View {
            id: String,
            replicas: Option<i32>,
            autoscaling: Option<Autoscaling>,
            status: Option<NodePoolStatus>,
            version: Option<Version>,
        }
        let json = Value::deserialize(deserializer)?;
        let view = View::deserialize(&json).map_err(serde::de::Error::custom)?;
        Ok(Self {
            id: view.id,
            replicas: view.replicas,
            autoscaling: view.autoscaling,
            status: view.status.unwrap_or_default(),
            version: view.version.unwrap_or_default(),
            subnet: text(&json, "/subnet").into(),
            availability_zone: text(&json, "/availability_zone").into(),
            json,
        })
    }
}

impl NodePool {
    pub fn is_deleting(&self) -> bool {
        let state = text(&self.json, "/status/state/value");
        matches!(state, "deleting" | "uninstalling")
    }

    /// The tags on the pool's EC2 instances, OCM's own included.
    pub fn tags(&self) -> BTreeMap<String, String> {
        let tags = self.json.pointer("/aws_node_pool/tags");
        let tags = tags.and_then(Value::as_object).into_iter().flatten();
        tags.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())))
            .collect()
    }
}

impl Ocm {
    pub async fn node_pools(&self, cluster: &str) -> Result<Vec<NodePool>, Fault> {
        self.list("ListNodePools", self.url(POOLS, &[cluster])?)
            .await
    }

    pub async fn node_pool(&self, cluster: &str, id: &str) -> Result<Option<NodePool>, Fault> {
        self.get("GetNodePool", self.url(POOL, &[cluster, id])?)
            .await
    }

    pub async fn create_node_pool(&self, cluster: &str, body: &Value) -> Result<NodePool, Fault> {
        let change = Change::create("CreateNodePool", describe(cluster, text(body, "/id")));
        self.create(change, self.url(POOLS, &[cluster])?, body)
            .await
    }

    pub async fn update_node_pool(
        &self,
        cluster: &str,
        id: &str,
        patch: &Value,
    ) -> Result<(), Fault> {
        let target = format!("{} ({})", describe(cluster, id), field_names(patch));
        let change = Change::update("UpdateNodePool", target);
        self.patch(change, self.url(POOL, &[cluster, id])?, patch)
            .await
    }

    pub async fn delete_node_pool(&self, cluster: &str, id: &str) -> Result<(), Fault> {
        let change = Change::delete("DeleteNodePool", describe(cluster, id));
        match self.delete(change, self.url(POOL, &[cluster, id])?).await {
            // OCM has no code for this refusal, only its wording.
            Err(Fault::Rejected(mut why)) if why.message.contains("last node pool") => {
                why.reason = LAST_NODE_POOL.into();
                Err(Fault::Rejected(why))
            }
            other => other,
        }
    }
}

pub(crate) fn describe(cluster: &str, pool: &str) -> String {
    format!("node pool {pool} of ROSA cluster {cluster}")
}
