//! What one resource names of another: it must exist, and cannot be deleted while it is named.

use std::sync::Arc;

use serde_json::Value;

use super::error::{ArmError, Result, require};
use super::json::{each_object, is_opaque, same, text};
use super::path::{self, is_within};
use super::state::{State, state_of};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The resource, or the child in its body, that has the reference.
    pub from: String,
    pub to: String,
    /// The property that holds it.
    pub by: String,
}

/// These do not keep their target from being deleted.
const WEAK: &[&str] = &[
    "imageReference",
    "remoteVirtualNetwork",
    "userAssignedIdentities",
    "virtualMachineScaleSet",
    "virtualNetwork",
];

pub fn links_of(resource: &Value) -> Vec<Link> {
    fn walk(value: &Value, from: &str, by: &str, links: &mut Vec<Link>) {
        let fields = match value {
            Value::Object(fields) => fields,
            Value::Array(items) => return items.iter().for_each(|it| walk(it, from, by, links)),
            _ => return,
        };
        let mut link = |to: &str| {
            let (from, to, by) = (from.into(), to.into(), by.into());
            links.push(Link { from, to, by });
        };
        if by == "userAssignedIdentities" {
            return fields.keys().for_each(|id| link(id));
        }
        let id = value["id"].as_str();
        let own = id.filter(|id| fields.contains_key("type") && is_within(id, from));
        if let (Some(id), None) = (id, own) {
            link(id);
        }
        for (name, field) in fields.iter().filter(|(name, _)| !is_opaque(name)) {
            walk(field, own.unwrap_or(from), name, links);
        }
    }
    let mut links = Vec::new();
    walk(resource, text(resource, "/id"), "", &mut links);
    links
}

impl State {
    pub fn links(&self) -> Vec<Link> {
        let all = self.resources.values();
        all.flat_map(|it| links_of(it)).collect()
    }

    /// Checks the references that a stored resource has gained. Other subscriptions' are trusted.
    pub fn check_references(&self, id: &str, before: Option<&Value>) -> Result {
        let known = before.map(links_of).unwrap_or_default();
        let is_network = |id| path::kind(id).starts_with("microsoft.network/");
        let links = self.find(id).map(links_of).unwrap_or_default();
        for Link { to, by, .. } in &links {
            require!(
                is_within(to, "/subscriptions") && !path::is_collection(to) && !to.contains("//"),
                400,
                "LinkedInvalidPropertyId",
                "{to:?} in {by} is not a resource id."
            );
            let is_own = is_within(to, id);
            if !is_within(to, &self.scope) || !is_own && known.iter().any(|it| same(&it.to, to)) {
                continue;
            }
            // An image's latest version is implied.
            let target = self.find(to.strip_suffix("/versions/latest").unwrap_or(to));
            let (status, code) = match by.as_str() {
                "userAssignedIdentities" => (400, "FailedIdentityOperation"),
                _ if is_network(to) && path::kind(id) != path::MACHINE => {
                    (400, "InvalidResourceReference")
                }
                _ => (404, "NotFound"),
            };
            require!(
                target.is_some(),
                status,
                code,
                "{to}, which {id} names, was not found."
            );
            let state = target.map_or("", state_of);
            require!(
                is_own || !is_network(to) || !is_network(id) || state == "Succeeded",
                400,
                "ReferencedResourceNotProvisioned",
                "{to}, which {id} names, is in the state {state}."
            );
        }
        Ok(())
    }

    /// Refuses if anything outside `id` needs it, or something within it.
    pub fn require_unused(&self, id: &str) -> Result {
        self.require_unused_outside(id, id)
    }

    pub fn require_unused_outside(&self, id: &str, scope: &str) -> Result {
        for Link { from, to, by } in self.links() {
            let is_loose = WEAK.contains(&by.as_str()) || is_dropped_with_target(&from, &to, id);
            if is_loose || !is_within(&to, id) || is_within(&from, scope) {
                continue;
            }
            let (status, code, how) = match &*path::kind(&to) {
                _ if path::kind(id) == path::GROUP => {
                    (409, "ResourceGroupDeletionBlocked", "used by")
                }
                path::SUBNET => (400, "InUseSubnetCannotBeDeleted", "used by"),
                path::SECURITY_GROUP => {
                    (400, "InUseNetworkSecurityGroupCannotBeDeleted", "used by")
                }
                path::ROUTE_TABLE => (400, "InUseRouteTableCannotBeDeleted", "used by"),
                path::ADDRESS => (400, "PublicIPAddressCannotBeDeleted", "allocated to"),
                path::INTERFACE => (400, "NicInUse", "used by"),
                path::POOL => (400, "LoadBalancerBackendAddressPoolInUse", "used by"),
                path::DISK | path::AVAILABILITY_SET => (409, "OperationNotAllowed", "attached to"),
                _ => (400, "InUseResourceCannotBeDeleted", "used by"),
            };
            return Err(ArmError::new(
                status,
                code,
                format!("{to} is {how} {from}."),
            ));
        }
        Ok(())
    }

    /// Takes interfaces out of the pools and rules that have gone.
    pub fn drop_dangling_memberships(&mut self) {
        let mut links = self.links();
        links.retain(|it| is_membership(&it.from, &it.to) && is_within(&it.to, &self.scope));
        links.retain(|it| self.find(&it.to).is_none());
        for Link { from, to, by } in links {
            let Some(interface) = self.resources.get_mut(&path::root(&from).to_lowercase()) else {
                continue;
            };
            each_object(Arc::make_mut(interface), &mut |fields| {
                if let Some(Value::Array(list)) = fields.get_mut(&by) {
                    list.retain(|it| !same(text(it, "/id"), &to));
                }
            });
        }
    }
}

fn is_membership(from: &str, to: &str) -> bool {
    path::kind(path::root(from)) == path::INTERFACE && path::kind(path::root(to)) == path::BALANCER
}

/// An interface holds neither a NAT rule nor a whole load balancer. A scale set does.
fn is_dropped_with_target(from: &str, to: &str, deleted: &str) -> bool {
    is_membership(from, to) && path::kind(deleted) != path::POOL
}
