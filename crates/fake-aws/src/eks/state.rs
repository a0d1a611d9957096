//! A cluster, its parts, and the work that is under way on them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use capstan_testbed::plane::text;
use serde_json::{Value, json};

use super::request::{Answer, in_use, merged, missing, untimely};
use super::{ApiServer, WORK, node_groups};
use crate::Account;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Addon,
    AccessEntry,
    IdentityProvider,
    Nodegroup,
    FargateProfile,
}

/// Each value is as its Describe call gives it.
#[derive(Clone)]
pub struct Cluster {
    pub view: Value,
    /// By name, which for an access entry is its principal.
    pub parts: BTreeMap<(Part, String), Value>,
    /// The associated access policies, by principal and policy.
    pub policies: BTreeMap<(String, String), Value>,
    pub updates: Vec<Value>,
    /// If set, every update that ends fails with this message.
    pub update_failure: Option<String>,
    pub api_server: Arc<ApiServer>,
    work: Vec<Work>,
}

/// A part, or the cluster itself.
pub(super) type Target = Option<(Part, String)>;

#[derive(Clone)]
struct Work {
    target: Target,
    /// A merge patch, or nothing for a deletion.
    outcome: Option<Value>,
    update: Option<String>,
    due: Instant,
}

pub(super) fn now() -> f64 {
    jiff::Timestamp::now().as_millisecond() as f64 / 1000.0
}

pub(super) fn target(part: Part, name: &str) -> Target {
    Some((part, name.into()))
}

impl Cluster {
    pub fn part(&self, part: Part, name: &str) -> Option<&Value> {
        self.parts.get(&(part, name.into()))
    }

    pub fn part_mut(&mut self, part: Part, name: &str) -> Option<&mut Value> {
        self.parts.get_mut(&(part, name.into()))
    }

    pub fn names(&self, part: Part) -> Vec<&str> {
        let keys = self.parts.keys().filter(|(sort, _)| *sort == part);
        keys.map(|(_, name)| name.as_str()).collect()
    }

    pub(super) fn new(view: Value, api_server: ApiServer) -> Self {
        Self {
            view,
            parts: BTreeMap::new(),
            policies: BTreeMap::new(),
            updates: Vec::new(),
            update_failure: None,
            api_server: Arc::new(api_server),
            work: Vec::new(),
        }
    }

    pub(super) fn name(&self) -> &str {
        text(&self.view, "/name")
    }

    pub(super) fn find(&self, part: Part, name: &str) -> Answer<&Value> {
        let found = self.part(part, name);
        found.ok_or_else(|| missing(format!("No {part:?} found for name: {name}.")))
    }

    pub(super) fn require_running(&self) -> Answer<()> {
        match text(&self.view, "/status") {
            "ACTIVE" | "UPDATING" => Ok(()),
            _ => Err(untimely(format!(
                "Cluster '{}' is not in ACTIVE status",
                self.name()
            ))),
        }
    }

    pub(super) fn require_new(&self, part: Part, name: &str) -> Answer<()> {
        self.require_running()?;
        match self.part(part, name) {
            Some(_) => Err(in_use(format!("{part:?} already exists with name {name}"))),
            None => Ok(()),
        }
    }

    /// A cluster shares its one update at a time with its identity provider.
    pub(super) fn require_idle(&self, target: &Target) -> Answer<()> {
        let lane = |target: &Target| target.clone().filter(|it| it.0 != Part::IdentityProvider);
        match self.work.iter().any(|it| lane(&it.target) == lane(target)) {
            true => Err(in_use("The resource currently has an update in progress.")),
            false => Ok(()),
        }
    }

    /// Adds a part that is being created, and returns it.
    pub(super) fn add(&mut self, part: Part, name: &str, view: Value) -> Value {
        let common = json!({"clusterName": self.name(), "createdAt": now()});
        self.parts.insert((part, name.into()), merged(common, view));
        self.begin(target(part, name), "CREATING", Some(json!({})))
    }

    /// Returns the target in its passing state. Work that was under way on it is given up.
    pub(super) fn begin(&mut self, target: Target, status: &str, outcome: Option<Value>) -> Value {
        self.work.retain(|it| it.target != target);
        let view = self.view_mut(&target).map(|view| {
            view["status"] = status.into();
            view.clone()
        });
        self.work.push(Work {
            target,
            outcome,
            update: None,
            due: Instant::now() + WORK,
        });
        view.unwrap_or_default()
    }

    pub(super) fn update(&mut self, target: Target, type_: &str, outcome: Value) -> Answer {
        self.require_idle(&target)?;
        self.require_running()?;
        self.begin(target, "UPDATING", Some(outcome));
        Ok(self.track(type_))
    }

    /// Makes the work that was last begun an update, and returns the reply that announces it.
    pub(super) fn track(&mut self, type_: &str) -> Value {
        let id = uuid::Uuid::new_v4().to_string();
        let update = json!({
            "id": id, "status": "InProgress", "type": type_, "createdAt": now(), "errors": [],
        });
        if let Some(work) = self.work.last_mut() {
            work.update = Some(id);
        }
        self.updates.push(update.clone());
        json!({"update": update})
    }

    /// Ends the work that is due. Returns whether the cluster is still there.
    pub(super) async fn advance(&mut self, peers: &Account) -> bool {
        let now = Instant::now();
        let due: Vec<_> = self.work.extract_if(.., |it| it.due <= now).collect();
        for work in due {
            let failure = work.update.as_ref().and(self.update_failure.clone());
            self.conclude(work.update, failure.as_deref());
            match (work.target, work.outcome) {
                (target, _) if failure.is_some() => self.fail(&target),
                (target, Some(outcome)) => self.change(&target, outcome),
                (Some(key), None) => {
                    if let Some(group) =
                        self.parts.remove(&key).filter(|_| key.0 == Part::Nodegroup)
                    {
                        node_groups::remove_instances(&group, peers).await;
                    }
                }
                (None, None) => {
                    let group = &self.view["resourcesVpcConfig"]["clusterSecurityGroupId"];
                    // EKS leaves a group that is still in use.
                    let group = json!({"GroupId": group});
                    peers.api("ec2", "DeleteSecurityGroup", group).await.ok();
                    return false;
                }
            }
        }
        true
    }

    fn conclude(&mut self, id: Option<String>, failure: Option<&str>) {
        let id = json!(id);
        for update in self.updates.iter_mut().filter(|it| it["id"] == id) {
            update["status"] = json!(failure.map_or("Successful", |_| "Failed"));
            let error = |message| json!({"errorCode": "Unknown", "errorMessage": message});
            update["errors"] = failure.map(error).into_iter().collect();
        }
    }

    fn fail(&mut self, target: &Target) {
        match target {
            Some((Part::Addon, _)) => self.change(target, json!({"status": "UPDATE_FAILED"})),
            Some(key @ (Part::IdentityProvider, _)) if self.is_new(key) => {
                self.parts.remove(key);
            }
            _ => self.change(target, json!({})),
        }
    }

    fn is_new(&self, key: &(Part, String)) -> bool {
        (self.parts.get(key)).is_some_and(|it| it["status"] == "CREATING")
    }

    fn change(&mut self, target: &Target, outcome: Value) {
        if let Some(view) = self.view_mut(target) {
            view["status"] = "ACTIVE".into();
            if view.get("modifiedAt").is_some() {
                view["modifiedAt"] = now().into();
            }
            json_patch::merge(view, &outcome);
        }
    }

    fn view_mut(&mut self, target: &Target) -> Option<&mut Value> {
        match target {
            Some(key) => self.parts.get_mut(key),
            None => Some(&mut self.view),
        }
    }
}
