//! The resources that a spec asks for, under upstream's names and in upstream's shapes.

mod attachments;
mod balancers;
mod network;
#[cfg(test)]
mod tests;

use capstan_arm::Id;
use capstan_azure_api::cluster::{AzureClusterSpec, PublicIp, Subnet};
use capstan_azure_api::{Tags, canonical_location};
use serde::Serialize;
use serde_json::{Value, json};

pub use attachments::{API_SERVER_HOST, peering_id, zone_name};
pub use balancers::OUTBOUND_RULES;

use super::stage::{ADDRESSES, Stage, VNETS};
use crate::tags;

/// The lists whose entries come and go with the spec, among those that others add.
const TRACKED: [&str; 4] = [
    "securityRules",
    "frontendIPConfigurations",
    "loadBalancingRules",
    OUTBOUND_RULES,
];

/// What a layout depends on besides the spec.
#[derive(Clone, Serialize)]
pub struct Setting {
    pub subscription: String,
    pub cluster: String,
    pub port: i32,
    pub has_ilb: bool,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub stage: Stage,
    pub id: Id,
    /// ARM's body, or the spec of the ASO object, without tags.
    pub body: Value,
    /// What it is made with, but for the mark.
    pub tags: Tags,
    /// Tags that the spec gives to this resource alone.
    pub own_tags: Tags,
    /// If there are any, it is made only while one of these is ours or yet to be made.
    pub serves: Vec<Id>,
}

impl Part {
    /// The ids of its rules and front ends.
    pub fn entries(&self) -> impl Iterator<Item = Id> {
        TRACKED.into_iter().flat_map(move |list| {
            let entries = self.body["properties"][list]
                .as_array()
                .into_iter()
                .flatten();
            entries.filter_map(move |it| Some(self.id.child(list, it["name"].as_str()?)))
        })
    }
}

pub struct Layout<'a> {
    spec: &'a AzureClusterSpec,
    setting: &'a Setting,
    /// The region's availability zones.
    zones: &'a [String],
    location: String,
    pub group: Id,
    pub vnet: Id,
    pub parts: Vec<Part>,
}

impl<'a> Layout<'a> {
    pub fn new(spec: &'a AzureClusterSpec, setting: &'a Setting, zones: &'a [String]) -> Self {
        let (subscription, vnet) = (
            Id::subscription(&setting.subscription),
            &spec.network_spec.vnet,
        );
        let mut layout = Self {
            spec,
            setting,
            zones,
            location: canonical_location(&spec.location),
            group: subscription.group(&spec.resource_group),
            vnet: (subscription.group(&vnet.resource_group)).resource(VNETS, &vnet.name),
            parts: Vec::new(),
        };
        layout.add_network();
        layout.add_balancers();
        layout.add_attachments();
        layout
    }

    /// Every part and every entry within one.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        let parts = self.parts.iter();
        parts.flat_map(|part| part.entries().chain([part.id.clone()]))
    }

    pub fn subnet(&self, subnet: &Subnet) -> Id {
        self.vnet.child("subnets", &subnet.name)
    }

    /// Of several subnets that name one resource, the first describes it.
    fn add(&mut self, stage: Stage, id: Id, body: Value, role: Option<&str>) -> &mut Part {
        let known = self.parts.iter().position(|it| it.id == id);
        let position = known.unwrap_or(self.parts.len());
        if known.is_none() {
            let is_named = !matches!(stage, Stage::Balancer | Stage::Zone | Stage::Link);
            let (name, additional) = (is_named.then(|| id.name()), &self.spec.additional_tags);
            let tags = tags::upstream(&self.setting.cluster, name, role, additional);
            self.parts.push(Part {
                stage,
                id,
                body,
                tags,
                own_tags: Tags::new(),
                serves: Vec::new(),
            });
        }
        &mut self.parts[position]
    }

    fn add_address(&mut self, address: &PublicIp, zones: &[String], is_at_edge: bool) -> &mut Part {
        let label = address.dns_name.trim().split('.').next();
        let label = label.filter(|it| !it.is_empty());
        let ip_tags = address.ip_tags.iter();
        let ip_tags = ip_tags.map(|it| json!({"ipTagType": it.type_, "tag": it.tag}));
        let body = json!({
            "location": self.location,
            "extendedLocation": self.spec.extended_location.as_ref().filter(|_| is_at_edge),
            "sku": {"name": "Standard"},
            "zones": if zones.is_empty() { self.zones } else { zones },
            "properties": {
                "publicIPAddressVersion": "IPv4",
                "publicIPAllocationMethod": "Static",
                "dnsSettings": label.map(|it| json!({"domainNameLabel": it.to_lowercase()})),
                "ipTags": ip_tags.collect::<Value>(),
            },
        });
        let id = self.group.resource(ADDRESSES, &address.name);
        self.add(Stage::Address, id, body, None)
    }

    fn group_named(&self, name: &str) -> Id {
        match name {
            "" => self.group.clone(),
            name => Id::subscription(&self.setting.subscription).group(name),
        }
    }

    /// The spec of an ASO object that lies directly in a group.
    fn object_spec(&self, id: &Id, mut spec: Value) -> Value {
        let owner = id.parent().as_ref().map(super::stage::object_name);
        spec["azureName"] = id.name().into();
        spec["owner"] = json!({"name": owner});
        if spec["location"].is_null() {
            spec["location"] = self.location.as_str().into();
        }
        spec
    }
}

/// How one ASO object names a resource.
fn reference(id: impl Serialize) -> Value {
    json!({"reference": {"armId": id}})
}

/// Without the nulls and empty lists that stand for what is not asked for.
pub fn compact(mut body: Value) -> Value {
    match &mut body {
        Value::Object(fields) => {
            fields.retain(|_, it| !it.is_null() && *it != json!([]));
            fields.values_mut().for_each(|it| *it = compact(it.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|it| *it = compact(it.take())),
        _ => {}
    }
    body
}
