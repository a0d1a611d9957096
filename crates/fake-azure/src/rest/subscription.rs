//! A test's handle on one subscription.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;

use super::json::{same, text};
use super::state::{State, state_of};
use super::write::Call;
use super::{ArmError, Effect, Injection, When, path};

/// A request that came over HTTP.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub method: String,
    /// Decoded.
    pub path: String,
    pub query: String,
    pub body: Value,
    pub status: u16,
    pub client: String,
}

/// Its mutations are those of another actor: they meet the same rules, and end at once.
#[derive(Clone)]
pub struct Subscription(Arc<Inner>);

struct Inner {
    id: String,
    state: Mutex<State>,
    workload: Mutex<Workload>,
}

/// The cluster that the subscription's machines join.
#[derive(Default)]
struct Workload {
    /// Of the next Nodes. Until it is set, there are none.
    version: Option<String>,
    is_held: bool,
    /// By provider id, the name and version of each Node.
    nodes: BTreeMap<String, (String, String)>,
}

impl Subscription {
    pub(crate) fn new(id: String) -> Self {
        let (state, workload) = (Mutex::new(State::new(&id)), Mutex::default());
        Self(Arc::new(Inner {
            id,
            state,
            workload,
        }))
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.0.state.lock();
        state.advance();
        state
    }

    pub fn id(&self) -> &str {
        &self.0.id
    }

    pub fn group_id(&self, group: &str) -> String {
        format!("/subscriptions/{}/resourceGroups/{group}", self.id())
    }

    pub fn resource_id(&self, group: &str, kind: &str, name: &str) -> String {
        format!("{}/providers/{kind}/{name}", self.group_id(group))
    }

    /// Lets a client of Entra ID do everything here.
    pub fn grant(&self, client: &str) {
        self.state().clients.insert(client.into());
    }

    pub fn put(&self, id: &str, body: Value) -> Result<Value, ArmError> {
        self.call("PUT", id, body)
    }

    pub fn patch(&self, id: &str, body: Value) -> Result<Value, ArmError> {
        self.call("PATCH", id, body)
    }

    pub fn post(&self, id: &str, action: &str, body: Value) -> Result<Value, ArmError> {
        self.call("POST", &format!("{id}/{action}"), body)
    }

    /// What is not there counts as deleted.
    pub fn delete(&self, id: &str) -> Result<(), ArmError> {
        match self.call("DELETE", id, Value::Null) {
            Err(error) if error.status != 404 => Err(error),
            _ => Ok(()),
        }
    }

    fn call(&self, method: &str, path: &str, body: Value) -> Result<Value, ArmError> {
        let mut state = self.state();
        if let Some(injection) = state.injection(method, path)
            && let Effect::Refuse(error) = injection.effect()
        {
            injection.count();
            return Err(error.clone());
        }
        let call = Call {
            method,
            path,
            body,
            if_match: None,
            if_none_match: false,
        };
        if let Some(work) = state.write(&call)?.work {
            state.finish(&work, None)?;
        }
        Ok(state.viewer(false).get(path).unwrap_or_default())
    }

    pub fn has(&self, id: &str) -> bool {
        self.state().find(id).is_some()
    }

    pub fn get(&self, id: &str) -> Option<Value> {
        self.state().viewer(false).get(id).ok()
    }

    /// `kind` is a whole type, like `Microsoft.Network/virtualNetworks/subnets`.
    pub fn all(&self, kind: &str) -> Vec<Value> {
        let state = self.state();
        let viewer = state.viewer(false);
        state.of_kind(kind).map(|it| viewer.show(it)).collect()
    }

    pub fn find(&self, kind: &str, name: &str) -> Option<Value> {
        let mut all = self.all(kind).into_iter();
        all.find(|it| same(text(it, "/name"), name))
    }

    /// The last body that was put, with the patches since. It has what is write-only.
    pub fn sent(&self, id: &str) -> Option<Value> {
        let sent = self.state().sent.get(&id.to_lowercase()).cloned();
        sent.filter(|it| !it.is_null())
    }

    /// Changes what is stored, with no rule applied.
    pub fn edit(&self, id: &str, edit: impl FnOnce(&mut Value)) {
        let mut state = self.state();
        state.find_mut(id).map(edit);
        state.renew_etag(path::root(id));
    }

    /// The ids, in lower case, of everything but the children in a resource's own body.
    pub fn inventory(&self) -> Vec<String> {
        self.state().resources.keys().cloned().collect()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state().requests.clone()
    }

    /// Refused ones too.
    pub fn mutations(&self) -> Vec<Request> {
        let state = self.state();
        let mutations = state.requests.iter().filter(|it| it.method != "GET");
        mutations.cloned().collect()
    }

    /// The method and path of each accepted mutation, whoever made it.
    pub fn changes(&self) -> Vec<String> {
        self.state().changes.clone()
    }

    pub fn inject(&self, when: When, effect: Effect) -> Injection {
        let injection = Injection::new(when, effect);
        self.state().injections.push(injection.clone());
        injection
    }

    /// `level` is `CanNotDelete` or `ReadOnly`.
    pub fn lock(&self, scope: &str, level: &str) {
        self.state()
            .locks
            .insert(scope.to_lowercase(), level.into());
    }

    pub fn unlock(&self, scope: &str) {
        self.state().locks.remove(&scope.to_lowercase());
    }

    pub fn deny_by_policy(&self, kind: &str) {
        self.state().denied_kinds.insert(kind.to_lowercase());
    }

    pub fn allow(&self, kind: &str) {
        self.state().denied_kinds.remove(&kind.to_lowercase());
    }

    pub fn set_core_quota(&self, cores: u64) {
        self.state().core_quota = cores;
    }

    /// In these zones, or with none given everywhere.
    pub fn restrict_size(&self, name: &str, zones: &[&str]) {
        let mut state = self.state();
        if let Some(size) = state.sizes.iter_mut().find(|it| it.name == name) {
            size.restriction = Some(zones.iter().map(|it| (*it).into()).collect());
        }
    }

    /// From now on each machine that comes up gets a ready Node of this version.
    pub fn set_node_version(&self, version: &str) {
        self.nodes();
        self.0.workload.lock().version = Some(version.into());
    }

    /// While held, no further machine gets a Node.
    pub fn hold_nodes(&self, is_held: bool) {
        self.nodes();
        self.0.workload.lock().is_held = is_held;
    }

    /// By provider id, the name and version of each Node.
    pub(crate) fn nodes(&self) -> BTreeMap<String, (String, String)> {
        let mut workload = self.0.workload.lock();
        let Some(version) = workload.version.clone() else {
            return BTreeMap::new();
        };
        let (state, mut nodes) = (self.state(), BTreeMap::new());
        for machine in state.resources.values() {
            if ![path::MACHINE, path::INSTANCE].contains(&&*text(machine, "/type").to_lowercase()) {
                continue;
            }
            let id = text(machine, "/id");
            let group = path::group(id).unwrap_or_default();
            let lowered = self.group_id(&path::name(group).to_lowercase());
            let provider_id = format!("azure://{lowered}{}", &id[group.len()..]);
            // All subscriptions share one API server, and a name can be used again.
            let host = text(machine, "/properties/osProfile/computerName").to_lowercase();
            let suffix = crate::arm::short(text(machine, "/properties/vmId"));
            let joins = !workload.is_held && state_of(machine) == "Succeeded";
            let new = joins.then(|| (format!("{host}-{suffix}"), version.clone()));
            if let Some(node) = workload.nodes.remove(&provider_id).or(new) {
                nodes.insert(provider_id, node);
            }
        }
        workload.nodes.clone_from(&nodes);
        nodes
    }
}
