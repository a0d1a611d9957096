//! EKS for one account, after its API reference. moto lacks add-ons, access entries and updates.
//!
//! What EKS does in the background takes [`WORK`] here, and shows at the next request.

mod access;
mod addons;
mod api_server;
mod clusters;
mod fargate;
mod identity;
mod node_groups;
mod request;
mod state;
mod tags;
mod updates;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

pub use api_server::ApiServer;
pub use request::operation;
pub use state::{Cluster, Part};

use crate::{Account, ApiError};
use request::{Answer, Request, invalid, missing};

const WORK: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Eks {
    world: Mutex<World>,
    /// Held for a whole request, which may call other services.
    turn: tokio::sync::Mutex<()>,
    held: AtomicBool,
}

#[derive(Clone, Default)]
struct World {
    clusters: BTreeMap<String, Cluster>,
    /// The first request and reply of each operation and client token.
    replies: BTreeMap<(&'static str, String), (Value, Value)>,
}

impl Eks {
    pub async fn handle(
        &self,
        method: &str,
        path_and_query: &str,
        body: &[u8],
        peers: &Account,
    ) -> Result<Value, ApiError> {
        let request = Request::read(method, path_and_query, body, peers)?;
        let _turn = self.turn.lock().await;
        let mut world = self.world.lock().clone();
        if !self.held.load(Ordering::SeqCst) {
            world.advance(peers).await;
            *self.world.lock() = world.clone();
        }
        // A refused request leaves nothing behind.
        let reply = world.answer(&request).await?;
        *self.world.lock() = world;
        Ok(reply)
    }

    /// Makes a request as the account's user would.
    pub async fn call(
        &self,
        account: &Account,
        method: &str,
        path: &str,
        body: Value,
    ) -> anyhow::Result<Value> {
        let body = body.to_string();
        let reply = self.handle(method, path, body.as_bytes(), account).await;
        reply.map_err(|it| anyhow::anyhow!("{method} {path}: {}: {}", it.code, it.message))
    }

    /// While held, no creation, update or deletion ends.
    pub fn hold(&self, held: bool) {
        self.held.store(held, Ordering::SeqCst);
    }

    /// As the last request left it.
    pub fn cluster(&self, name: &str) -> Option<Cluster> {
        self.world.lock().clusters.get(name).cloned()
    }

    /// Changes what no request can, such as a status or a health issue.
    pub async fn edit(&self, name: &str, edit: impl FnOnce(&mut Cluster)) -> anyhow::Result<()> {
        let _turn = self.turn.lock().await;
        let mut world = self.world.lock();
        let cluster = world.clusters.get_mut(name);
        edit(cluster.ok_or_else(|| anyhow::anyhow!("there is no EKS cluster {name}"))?);
        Ok(())
    }

    /// Each cluster, and each part of one that has a life of its own.
    pub fn inventory(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, cluster) in &self.world.lock().clusters {
            lines.push(format!("EksCluster {name} {}", cluster.view["tags"]));
            for ((part, own), view) in &cluster.parts {
                lines.push(format!("Eks{part:?} {name}/{own} {}", view["tags"]));
            }
        }
        lines
    }
}

impl World {
    async fn advance(&mut self, peers: &Account) {
        let mut gone = Vec::new();
        for (name, cluster) in &mut self.clusters {
            if !cluster.advance(peers).await {
                gone.push(name.clone());
            }
        }
        self.clusters.retain(|name, _| !gone.contains(name));
    }

    async fn answer(&mut self, request: &Request<'_>) -> Answer {
        let Some(token) = request.body["clientRequestToken"].as_str() else {
            return self.act(request).await;
        };
        let key = (request.operation, token.to_owned());
        let asked = json!([request.names, request.body]);
        match self.replies.get(&key) {
            Some((first, _)) if *first != asked => Err(invalid(
                "The client request token was used with different parameters.",
            )),
            Some((_, reply)) => {
                let mut updates = self.clusters.values().flat_map(|it| &it.updates);
                let update = updates.find(|it| it["id"] == reply["update"]["id"]);
                Ok(update.map_or(reply.clone(), |it| json!({"update": it})))
            }
            None => {
                let reply = self.act(request).await?;
                self.replies.insert(key, (asked, reply.clone()));
                Ok(reply)
            }
        }
    }

    async fn act(&mut self, request: &Request<'_>) -> Answer {
        match request.operation {
            "CreateCluster" => return clusters::create(&mut self.clusters, request).await,
            "ListClusters" => return request.page("clusters", self.clusters.keys()),
            "TagResource" | "UntagResource" | "ListTagsForResource" => {
                return tags::answer(&mut self.clusters, request);
            }
            _ => {}
        }
        let name = request.name(0);
        let cluster = self.clusters.get_mut(name);
        let it = cluster.ok_or_else(|| missing(format!("No cluster found for name: {name}.")))?;
        let described = |part, key: &str| Ok(json!({key: it.find(part, request.name(1))?}));
        match request.operation {
            "DescribeCluster" => Ok(json!({"cluster": it.view})),
            "DeleteCluster" => clusters::delete(it),
            "UpdateClusterVersion" => updates::version(it, request),
            "UpdateClusterConfig" => updates::config(it, request),
            "AssociateEncryptionConfig" => updates::encryption(it, request),
            "ListUpdates" => request.page("updateIds", it.updates.iter().map(|it| &it["id"])),
            "DescribeUpdate" => updates::describe(it, request),
            "CreateAddon" => addons::create(it, request),
            "DescribeAddon" => described(Part::Addon, "addon"),
            "ListAddons" => request.page("addons", it.names(Part::Addon)),
            "UpdateAddon" => addons::update(it, request),
            "DeleteAddon" => addons::delete(it, request),
            "AssociateIdentityProviderConfig" => identity::associate(it, request),
            "DescribeIdentityProviderConfig" => identity::describe(it, request),
            "ListIdentityProviderConfigs" => identity::list(it, request),
            "DisassociateIdentityProviderConfig" => identity::disassociate(it, request),
            "CreateNodegroup" => node_groups::create(it, request).await,
            "DescribeNodegroup" => node_groups::describe(it, request).await,
            "ListNodegroups" => request.page("nodegroups", it.names(Part::Nodegroup)),
            "UpdateNodegroupConfig" => node_groups::update_config(it, request).await,
            "UpdateNodegroupVersion" => node_groups::update_version(it, request).await,
            "DeleteNodegroup" => node_groups::delete(it, request),
            "CreateFargateProfile" => fargate::create(it, request).await,
            "DescribeFargateProfile" => described(Part::FargateProfile, "fargateProfile"),
            "ListFargateProfiles" => {
                request.page("fargateProfileNames", it.names(Part::FargateProfile))
            }
            "DeleteFargateProfile" => fargate::delete(it, request),
            _ => access::answer(it, request),
        }
    }
}
