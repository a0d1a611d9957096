//! What upstream writes into an AzureCluster, before and after it builds.

use std::collections::BTreeMap;

use capstan_api::ObjectMeta;
use capstan_arm::{Account, Id, Resource};
use capstan_azure_api::cluster::{
    AzureCluster, AzureClusterSpec, FailureDomainSpec, SecurityRule, Subnet, refusals,
};
use capstan_azure_api::{Gates, canonical_location};
use capstan_reconcile::Fault;
use serde_json::{Value, json};

use super::layout::{API_SERVER_HOST, Layout, Setting, zone_name};
use super::stage::{GATEWAYS, SECURITY_GROUPS, Stage};
use super::title::Title;
use crate::tags;

/// By security group, the name and description of each rule that was applied.
const APPLIED_RULES: &str = "sigs.k8s.io/cluster-api-provider-azure-last-applied-security-rules";
type Rules = BTreeMap<String, BTreeMap<String, String>>;

pub fn failure_domains(object: &mut AzureCluster, zones: &[String]) {
    for zone in zones {
        let listed = object.spec.failure_domains.get(zone);
        let domain = FailureDomainSpec {
            control_plane: listed
                .is_none_or(|it| it.control_plane == Some(true))
                .then_some(true),
            attributes: listed.map(|it| it.attributes.clone()).unwrap_or_default(),
        };
        object.status.failure_domains.insert(zone.clone(), domain);
    }
}

/// Gives the API server's address a name, and opens the control plane's two ports.
pub fn prepare(spec: &mut AzureClusterSpec, setting: &Setting, account: &Account) {
    if !spec.has_control_plane() {
        return;
    }
    let network = &mut spec.network_spec;
    let frontends = network
        .api_server_lb
        .iter_mut()
        .flat_map(|it| &mut it.frontend_ips);
    for address in frontends.filter_map(|it| it.public_ip.as_mut()) {
        if address.dns_name.is_empty() {
            let place = format!(
                "{}/{}/{}",
                setting.subscription, spec.resource_group, address.name
            );
            let (location, suffix) = (
                canonical_location(&spec.location),
                &account.environment.dns_suffix,
            );
            let label = format!("{}-{:x}", setting.cluster.replace('.', "-"), fnv1a(&place));
            address.dns_name = format!("{label}.{location}.{suffix}");
        }
    }
    let name = network.control_plane_subnet().map(|it| it.name.clone());
    let subnet = network
        .subnets
        .iter_mut()
        .find(|it| Some(&it.name) == name.as_ref());
    if let Some(subnet) = subnet {
        open(subnet, "allow_ssh", "Allow SSH", 2200, 22);
        open(
            subnet,
            "allow_apiserver",
            "Allow K8s API Server",
            2201,
            setting.port,
        );
    }
}

fn fnv1a(text: &str) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    text.bytes().fold(0x811c_9dc5, step)
}

/// Any rule of the user's for that port, such as one that denies it, stands instead.
fn open(subnet: &mut Subnet, name: &str, description: &str, priority: i32, port: i32) {
    let (rules, port) = (
        &mut subnet.security_group.security_rules,
        Some(port.to_string()),
    );
    if (rules.iter()).any(|it| it.destination_ports == port || it.name.eq_ignore_ascii_case(name)) {
        return;
    }
    let is_free = |number: &i32| {
        !(rules.iter()).any(|it| it.direction == "Inbound" && it.priority == *number)
    };
    let (priority, any) = (
        (priority..4096).find(is_free).unwrap_or(4096),
        Some("*".to_owned()),
    );
    rules.push(SecurityRule {
        name: name.into(),
        description: description.into(),
        protocol: "Tcp".into(),
        direction: "Inbound".into(),
        priority,
        action: "Allow".into(),
        source: any.clone(),
        sources: Vec::new(),
        source_ports: any.clone(),
        destination: any,
        destination_ports: port,
    });
}

fn stored_rules(object: &ObjectMeta) -> Rules {
    let text = object
        .annotations
        .as_ref()
        .and_then(|it| it.get(APPLIED_RULES));
    text.and_then(|it| serde_json::from_str(it).ok())
        .unwrap_or_default()
}

pub fn applied_rules(object: &ObjectMeta, layout: &Layout<'_>) -> Vec<Id> {
    let mut ids = Vec::new();
    for (group, rules) in stored_rules(object) {
        let group = layout
            .vnet
            .parent()
            .map(|it| it.resource(SECURITY_GROUPS, &group));
        ids.extend(
            rules
                .keys()
                .filter_map(|it| Some(group.as_ref()?.child("securityRules", it))),
        );
    }
    ids
}

/// Notes what was found in good order.
pub fn findings(
    object: &mut AzureCluster,
    layout: &Layout<'_>,
    settled: &BTreeMap<Id, (Title, Resource)>,
    gates: Gates,
) {
    note_rules(&mut object.metadata, layout, settled);
    let Some((title, vnet)) = settled.get(&layout.vnet) else {
        return;
    };
    let network = &mut object.spec.network_spec;
    note_id(&mut network.vnet.id, vnet);
    // Tags that a ClusterClass keeps putting back would be fought over.
    if *title == Title::Ours {
        network.vnet.tags.clear();
    }
    let tags = vnet
        .tags()
        .into_iter()
        .filter(|(key, _)| !tags::is_mark(key));
    network.vnet.tags.extend(tags);
    for subnet in &mut network.subnets {
        if let Some((_, found)) = settled.get(&layout.subnet(subnet)) {
            note_id(&mut subnet.id, found);
        }
        let gateway = layout.group.resource(GATEWAYS, &subnet.nat_gateway.name);
        if let Some((_, found)) = settled.get(&gateway) {
            note_id(&mut subnet.nat_gateway.id, found);
        }
    }
    if *title == Title::Brought {
        let mut edited = object.clone();
        note_ranges(&mut edited.spec, layout, settled, vnet);
        // The write would be refused, as when the API server's address lies outside its real subnet.
        let before = refusals(object, gates);
        if refusals(&edited, gates)
            .iter()
            .all(|it| before.contains(it))
        {
            *object = edited;
        }
    }
}

fn note_id(field: &mut String, found: &Resource) {
    if !found.id.is(field) {
        *field = found.id.to_string();
    }
}

fn note_ranges(
    spec: &mut AzureClusterSpec,
    layout: &Layout<'_>,
    settled: &BTreeMap<Id, (Title, Resource)>,
    vnet: &Resource,
) {
    let note = |field: &mut Vec<String>, found: &Resource, list: &str| {
        let listed = found.items(list).iter().filter_map(Value::as_str);
        let mut blocks: Vec<_> = listed.map(String::from).collect();
        if blocks.is_empty() {
            blocks.extend(found.text("/properties/addressPrefix").map(String::from));
        }
        if !blocks.is_empty() {
            *field = blocks;
        }
    };
    let network = &mut spec.network_spec;
    note(
        &mut network.vnet.cidr_blocks,
        vnet,
        "/properties/addressSpace/addressPrefixes",
    );
    for subnet in &mut network.subnets {
        if let Some((Title::Brought, found)) = settled.get(&layout.subnet(subnet)) {
            note(
                &mut subnet.cidr_blocks,
                found,
                "/properties/addressPrefixes",
            );
        }
    }
}

fn note_rules(
    object: &mut ObjectMeta,
    layout: &Layout<'_>,
    settled: &BTreeMap<Id, (Title, Resource)>,
) {
    let stored = stored_rules(object);
    let mut rules = stored.clone();
    for part in layout
        .parts
        .iter()
        .filter(|it| it.stage == Stage::SecurityGroup)
    {
        if let Some((Title::Ours, _)) = settled.get(&part.id) {
            let text = |it: &Value| it.as_str().unwrap_or_default().to_owned();
            let applied = part.body["properties"]["securityRules"]
                .as_array()
                .into_iter()
                .flatten();
            let applied =
                applied.map(|it| (text(&it["name"]), text(&it["properties"]["description"])));
            rules.insert(part.id.name().into(), applied.collect());
        }
    }
    rules.retain(|_, it| !it.is_empty());
    if rules != stored {
        let annotations = object.annotations.get_or_insert_default();
        annotations.insert(APPLIED_RULES.into(), json!(rules).to_string());
    }
}

/// Without a control plane of its own, the cluster waits for somebody to name one.
pub fn endpoint(spec: &mut AzureClusterSpec, setting: &Setting) -> Result<(), Fault> {
    let (has_control_plane, network) = (spec.has_control_plane(), &spec.network_spec);
    let endpoint = &mut spec.control_plane_endpoint;
    if has_control_plane && endpoint.host.is_empty() {
        let frontends = network.api_server_lb.iter().flat_map(|it| &it.frontend_ips);
        endpoint.host = match frontends.filter_map(|it| it.public_ip.as_ref()).next() {
            Some(address) => address.dns_name.trim().into(),
            None => format!("{API_SERVER_HOST}.{}", zone_name(network, &setting.cluster)),
        };
    }
    if has_control_plane && endpoint.port.unwrap_or_default() == 0 {
        endpoint.port = Some(setting.port);
    }
    if endpoint.host.is_empty() || endpoint.port.unwrap_or_default() == 0 {
        let message =
            "the network is ready; waiting for a host and port in spec.controlPlaneEndpoint";
        return Err(Fault::waiting("ExternallyManagedControlPlane", message));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_fnv_1a() {
        assert_eq!(fnv1a("foobar"), 0xbf9c_f968);
    }

    #[test]
    fn a_default_rule_gives_way_to_the_users() {
        let rules = json!([
            {"name": "no-ssh", "direction": "Inbound", "priority": 2201, "destinationPorts": "22"},
        ]);
        let subnet = json!({"securityGroup": {"securityRules": rules}});
        let mut subnet: Subnet = serde_json::from_value(subnet).unwrap();
        open(&mut subnet, "allow_ssh", "", 2200, 22);
        open(&mut subnet, "allow_apiserver", "", 2201, 6443);
        let rules = subnet.security_group.security_rules.iter();
        let rules: Vec<_> = rules.map(|it| (it.name.as_str(), it.priority)).collect();
        assert_eq!(rules, [("no-ssh", 2201), ("allow_apiserver", 2202)]);
    }
}
