//! All that one subscription holds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::catalogue::{self, Size};
use super::error::{Result, require};
use super::json::{get, items, items_mut, same, text};
use super::operations::Operation;
use super::{ArmError, Injection, Request, path};

pub(super) struct State {
    /// `/subscriptions/<guid>`.
    pub scope: String,
    /// By id in lower case, with what is write-only and without what is derived. Shared, so that a
    /// refused request is cheap to undo.
    pub resources: BTreeMap<String, Arc<Value>>,
    pub sent: BTreeMap<String, Value>,
    pub operations: Vec<Operation>,
    pub injections: Vec<Injection>,
    pub requests: Vec<Request>,
    pub changes: Vec<String>,
    pub clients: BTreeSet<String>,
    /// The level of each scope's lock.
    pub locks: BTreeMap<String, String>,
    pub denied_kinds: BTreeSet<String>,
    pub core_quota: u64,
    pub sizes: Vec<Size>,
    counter: u32,
    /// How many instances each scale set has ever had.
    instances: BTreeMap<String, usize>,
}

impl State {
    pub fn new(id: &str) -> Self {
        Self {
            scope: format!("/subscriptions/{id}"),
            resources: BTreeMap::new(),
            sent: BTreeMap::new(),
            operations: Vec::new(),
            injections: Vec::new(),
            requests: Vec::new(),
            changes: Vec::new(),
            clients: BTreeSet::new(),
            locks: BTreeMap::new(),
            denied_kinds: BTreeSet::new(),
            core_quota: 1000,
            sizes: catalogue::sizes(),
            counter: 0,
            instances: BTreeMap::new(),
        }
    }

    pub fn next(&mut self) -> u32 {
        self.counter += 1;
        self.counter
    }

    pub fn next_instance(&mut self, set: &str) -> usize {
        let made = self.instances.entry(set.to_lowercase()).or_default();
        *made += 1;
        *made - 1
    }

    pub fn find(&self, id: &str) -> Option<&Value> {
        let root = self.resources.get(&path::root(id).to_lowercase())?;
        match path::holder(id) {
            Some((_, list)) => items(root, &list).iter().find(|it| is(it, id)),
            None => Some(root),
        }
    }

    pub fn find_mut(&mut self, id: &str) -> Option<&mut Value> {
        let root = Arc::make_mut(self.resources.get_mut(&path::root(id).to_lowercase())?);
        match path::holder(id) {
            Some((_, list)) => items_mut(root, &list).iter_mut().find(|it| is(it, id)),
            None => Some(root),
        }
    }

    pub fn existing(&self, id: &str) -> Result<&Value> {
        self.require_parents(id)?;
        let code = match &*path::kind(id) {
            path::GROUP => "ResourceGroupNotFound",
            path::ROLE => "RoleAssignmentNotFound",
            kind if kind.matches('/').count() > 1 => "NotFound",
            _ => "ResourceNotFound",
        };
        let missing = || ArmError::new(404, code, format!("{id} was not found."));
        self.find(id).ok_or_else(missing)
    }

    pub fn require_parents(&self, id: &str) -> Result {
        let is_there = |above: &str| same(above, id) || self.find(above).is_some();
        let (group, parent) = (path::group(id), path::parent(id));
        require!(
            group.is_none_or(is_there),
            404,
            "ResourceGroupNotFound",
            "The resource group of {id} could not be found."
        );
        require!(
            same(parent, &self.scope) || is_there(parent),
            404,
            "ParentResourceNotFound",
            "{parent} was not found."
        );
        Ok(())
    }

    pub fn store(&mut self, resource: Value) {
        let key = text(&resource, "/id").to_lowercase();
        self.resources.insert(key, Arc::new(resource));
    }

    /// Every resource, each followed by the children in its body.
    pub fn everything(&self) -> impl Iterator<Item = &Value> {
        self.resources.iter().flat_map(|(id, resource)| {
            let lists = path::inline_lists(&path::kind(id)).iter();
            let children = lists.flat_map(|list| items(resource, &format!("/properties/{list}")));
            std::iter::once(&**resource).chain(children)
        })
    }

    pub fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Value> {
        self.everything()
            .filter(move |it| same(text(it, "/type"), kind))
    }

    /// The first injection that is in force for a request.
    pub fn injection(&self, method: &str, path: &str) -> Option<Injection> {
        let mut all = self.injections.iter();
        all.find(|it| it.matches(method, path)).cloned()
    }
}

pub(super) fn is(resource: &Value, id: &str) -> bool {
    same(text(resource, "/id"), id)
}

pub(super) fn state_of(resource: &Value) -> &str {
    let state = get(resource, "/properties/provisioningState");
    state.as_str().unwrap_or("Succeeded")
}
