//! GET: what is stored, less what is write-only, with what Azure derives from other resources.

use serde_json::{Value, json};

use super::error::{Result, require};
use super::json::{at, each_object, get, has, items, items_mut, same, text};
use super::path::{self, is_within};
use super::references::Link;
use super::scale_sets::{self, MODEL, is_flexible, set_of};
use super::state::{State, is, state_of};

const WRITE_ONLY: &[&str] = &["adminPassword", "customData", "protectedSettings", MODEL];

/// For each kind: a property that lists who names the resource, and the end of their kind. One
/// whose name does not end in `s` has a single entry.
const REFERRERS: &[(&str, &str, &str)] = &[
    (path::ADDRESS, "ipConfiguration", "ipconfigurations"),
    (path::ADDRESS, "natGateway", path::NAT_GATEWAY),
    (path::AVAILABILITY_SET, "virtualMachines", path::MACHINE),
    (path::INTERFACE, "virtualMachine", path::MACHINE),
    (path::NAT_GATEWAY, "subnets", path::SUBNET),
    (
        path::NAT_RULE,
        "backendIPConfiguration",
        "/ipconfigurations",
    ),
    (path::POOL, "backendIPConfigurations", "/ipconfigurations"),
    (path::POOL, "loadBalancingRules", "/loadbalancingrules"),
    (path::POOL, "outboundRules", "/outboundrules"),
    (path::ROUTE_TABLE, "subnets", path::SUBNET),
    (path::SECURITY_GROUP, "subnets", path::SUBNET),
    (path::SUBNET, "ipConfigurations", "ipconfigurations"),
    (FRONTEND, "inboundNatRules", path::NAT_RULE),
    (FRONTEND, "loadBalancingRules", "/loadbalancingrules"),
    (FRONTEND, "outboundRules", "/outboundrules"),
    (
        "microsoft.network/loadbalancers/probes",
        "loadBalancingRules",
        "/loadbalancingrules",
    ),
];
const FRONTEND: &str = "microsoft.network/loadbalancers/frontendipconfigurations";

/// Azure passes over these in a request.
pub fn drop_derived(kind: &str, body: &mut Value) {
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|name, _| {
            !["etag", "managedBy", "resources"].contains(&&**name) || kind == path::GROUP
        });
    }
    if let Some(properties) = body.get_mut("properties").and_then(Value::as_object_mut) {
        properties.retain(|name, _| !REFERRERS.iter().any(|it| it.0 == kind && it.1 == name));
        properties.remove("instanceView");
    }
}

pub struct Viewer<'a> {
    state: &'a State,
    links: Vec<Link>,
    with_instance_view: bool,
}

impl State {
    pub fn viewer(&self, with_instance_view: bool) -> Viewer<'_> {
        Viewer {
            state: self,
            links: self.links(),
            with_instance_view,
        }
    }
}

impl Viewer<'_> {
    pub fn get(&self, id: &str) -> Result<Value> {
        if same(id, &self.state.scope) {
            return Ok(json!({"id": id, "subscriptionId": path::name(id), "state": "Enabled"}));
        }
        if path::kind(id) == path::TAGS {
            let tags = self.state.existing(path::parent(id))?.get("tags").cloned();
            return Ok(
                json!({"id": id, "name": "default", "properties": {"tags": tags.unwrap_or(json!({}))}}),
            );
        }
        Ok(self.show(self.state.existing(id)?))
    }

    pub fn list(&self, collection: &str, filter: &str) -> Result<Vec<Value>> {
        let (state, member) = (self.state, format!("{collection}/member"));
        let (scope, kind) = (path::parent(&member), path::kind(&member));
        if kind == "microsoft.compute/skus" {
            return Ok(state.skus(filter));
        }
        state.require_parents(&member)?;
        if let Some(set) = state
            .find(scope)
            .filter(|it| kind == path::INSTANCE && is_flexible(it))
        {
            let members = state
                .members(set)
                .into_iter()
                .filter_map(|id| self.get(&id).ok());
            let brief = |it: Value| json!({"id": it["id"], "name": it["name"], "instanceId": it["name"], "type": it["type"], "location": it["location"]});
            return Ok(members.map(brief).collect());
        }
        require!(
            !self.with_instance_view || kind != path::MACHINE || !filter.is_empty(),
            400,
            "BadRequest",
            "Machines are listed with their instance view only by a filter on their scale set."
        );
        let is_inside = |it: &&Value| is_within(text(it, "/id"), scope) && !is(it, scope);
        if same(path::name(collection), "resources") {
            let tracked = state
                .everything()
                .filter(is_inside)
                .filter(|it| has(it, "/location"));
            let tracked = tracked.filter(|it| {
                ![path::GROUP, path::INSTANCE].contains(&&*path::kind(text(it, "/id")))
            });
            return Ok(tracked.map(|it| self.brief(it)).collect());
        }
        // Both filters that are known quote an id.
        let quoted = filter.split('\'').rev().nth(1);
        let listed = state.of_kind(&kind).filter(|it| match &*kind {
            path::ROLE => {
                let own = path::parent(text(it, "/id"));
                (is_within(scope, own) || (is_within(own, scope) && !filter.contains("atScope()")))
                    && quoted.is_none_or(|id| same(id, text(it, "/properties/principalId")))
            }
            _ => {
                is_inside(it) && quoted.is_none_or(|id| set_of(it).is_some_and(|set| same(set, id)))
            }
        });
        Ok(listed.map(|it| self.show(it)).collect())
    }

    fn brief(&self, stored: &Value) -> Value {
        let mut shown = self.show(stored);
        if let Some(fields) = shown.as_object_mut() {
            fields.retain(|name, _| !["etag", "properties", "resources"].contains(&&**name));
        }
        shown
    }

    pub fn show(&self, stored: &Value) -> Value {
        let (mut shown, id) = (stored.clone(), text(stored, "/id"));
        self.derive(&mut shown);
        for list in path::inline_lists(&path::kind(id)) {
            for child in items_mut(&mut shown, &format!("/properties/{list}")) {
                self.derive(child);
            }
        }
        let is_compute = path::kind(id).starts_with("microsoft.compute/");
        each_object(&mut shown, &mut |fields| {
            fields.retain(|name, _| !WRITE_ONLY.contains(&name.as_str()));
            if let Some(Value::String(id)) = fields.get_mut("id") {
                *id = self.respelt(id, is_compute);
            }
            if let Some(Value::Object(identities)) = fields.get_mut("userAssignedIdentities") {
                *identities = identities.keys().map(|id| self.identity(id)).collect();
            }
        });
        shown
    }

    /// The network service spells an id as its target does. Compute shouts resource groups.
    fn respelt(&self, id: &str, is_compute: bool) -> String {
        let id = self.state.find(id).map_or(id, |it| text(it, "/id"));
        match path::group(id).filter(|_| is_compute) {
            Some(group) => {
                let (name, rest) = (path::name(group), &id[group.len()..]);
                format!(
                    "{}/resourceGroups/{}{rest}",
                    path::parent(group),
                    name.to_uppercase()
                )
            }
            None => id.into(),
        }
    }

    fn identity(&self, id: &str) -> (String, Value) {
        let ids = self.state.find(id).map(|it| {
            json!({"clientId": it["properties"]["clientId"], "principalId": it["properties"]["principalId"]})
        });
        (
            id.replace("/resourceGroups/", "/resourcegroups/"),
            ids.unwrap_or(json!({})),
        )
    }

    fn referrers<'a>(&'a self, id: &'a str, kind: &'a str) -> impl Iterator<Item = &'a str> {
        let links = self.links.iter().filter(move |it| same(&it.to, id));
        links
            .map(|it| it.from.as_str())
            .filter(move |it| path::kind(it).ends_with(kind))
    }

    fn derive(&self, shown: &mut Value) {
        let id = &text(shown, "/id").to_owned();
        let kind = path::kind(id);
        for (_, property, from) in REFERRERS.iter().filter(|it| it.0 == kind) {
            let all: Vec<_> = self
                .referrers(id, from)
                .map(|it| json!({"id": it}))
                .collect();
            if let Some(first) = all.first() {
                shown["properties"][property] = if property.ends_with('s') {
                    json!(all)
                } else {
                    first.clone()
                };
            }
        }
        if let Some(etag) = self
            .state
            .find(path::root(id))
            .and_then(|it| it.get("etag"))
        {
            shown["etag"] = etag.clone();
        }
        match &*kind {
            path::DISK => {
                let machine = self.referrers(id, path::MACHINE).next();
                shown["properties"]["diskState"] =
                    machine.map_or("Unattached", |_| "Attached").into();
                if let Some(machine) = machine {
                    shown["managedBy"] = machine.into();
                }
            }
            path::PEERING => {
                let remote = text(shown, "/properties/remoteVirtualNetwork/id");
                let is_mutual = self
                    .referrers(path::parent(id), path::PEERING)
                    .any(|it| is_within(it, remote));
                shown["properties"]["peeringState"] =
                    if is_mutual { "Connected" } else { "Initiated" }.into();
            }
            path::MACHINE | path::INSTANCE => self.derive_machine(&kind, id, shown),
            // These have no state.
            _ if [path::ROLE, path::IDENTITY, path::AVAILABILITY_SET].contains(&&*kind)
                || is_record(&kind) =>
            {
                if let Some(properties) = shown["properties"].as_object_mut() {
                    properties.remove("provisioningState");
                }
            }
            _ => {}
        }
    }

    fn derive_machine(&self, kind: &str, id: &str, shown: &mut Value) {
        let own = self
            .state
            .of_kind(path::EXTENSION)
            .filter(|it| is_within(text(it, "/id"), id));
        let extensions: Vec<_> = items(shown, "/resources")
            .iter()
            .chain(own)
            .cloned()
            .collect();
        if !extensions.is_empty() {
            shown["resources"] = extensions.into();
        }
        if let Some(set) = self
            .state
            .find(path::parent(id))
            .filter(|_| kind == path::INSTANCE)
        {
            shown["properties"]["latestModelApplied"] =
                (shown[MODEL] == scale_sets::model(set)).into();
        }
        if self.with_instance_view && get(shown, "/properties/instanceView").is_null() {
            let state = format!("ProvisioningState/{}", state_of(shown).to_lowercase());
            *at(shown, "/properties/instanceView/statuses") =
                json!([{"code": state}, {"code": "PowerState/running"}]);
        }
    }
}

fn is_record(kind: &str) -> bool {
    kind.starts_with(path::DNS_ZONE) && ![path::DNS_ZONE, path::DNS_LINK].contains(&kind)
}
