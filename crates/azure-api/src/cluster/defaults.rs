//! Upstream's defaults. They work on JSON, since the schema has not been enforced yet.

use capstan_api::admission::{Request, set_default};
use serde_json::{Value, json};

use super::{DEFAULT_INTERNAL_ADDRESS, INTERNAL, MOST_OUTBOUND_ADDRESSES, PUBLIC, PUBLIC_CLOUD};

const NETWORK: &str = "/networkSpec";
const SUBNETS: &str = "/networkSpec/subnets";
const API_SERVER_LB: &str = "/networkSpec/apiServerLB";
const NODE_LB: &str = "/networkSpec/nodeOutboundLB";
const CONTROL_PLANE_LB: &str = "/networkSpec/controlPlaneOutboundLB";
const BASTION: &str = "/bastionSpec/azureBastion";

pub(super) fn cluster(_: &Request, object: &mut Value) {
    let name = text(object, "/metadata/name");
    let Some(spec) = object.get_mut("spec") else {
        return;
    };
    let has_control_plane = spec["controlPlaneEnabled"] != false;
    set_default(spec, "resourceGroup", name.as_str());
    let group = text(spec, "/resourceGroup");
    set_default(spec, "networkSpec.vnet.resourceGroup", group.as_str());
    set_default(spec, "networkSpec.vnet.name", format!("{name}-vnet"));
    for peering in items(spec, "/networkSpec/vnet/peerings") {
        set_default(peering, "resourceGroup", group.as_str());
    }
    if let Some(bastion) = spec.pointer_mut(BASTION) {
        set_default(bastion, "name", format!("{name}-azure-bastion"));
        set_default(
            bastion,
            "publicIP.name",
            format!("{name}-azure-bastion-pip"),
        );
    }
    add_subnets(spec, &name, has_control_plane);
    common(spec, has_control_plane);
    name_subnets(spec, &name, has_control_plane);
    if let Some(lb) = spec.pointer_mut(API_SERVER_LB) {
        name_api_server_lb(lb, &name);
    }
    if let Some(lb) = spec.pointer_mut(NODE_LB) {
        set_default(lb, "name", name.as_str());
        let pool = text(lb, "/name");
        name_outbound_lb(lb, &pool, &format!("pip-{name}-node-outbound"));
    }
    if let Some(lb) = spec.pointer_mut(CONTROL_PLANE_LB) {
        let usual = format!("{name}-outbound-lb");
        set_default(lb, "name", usual.as_str());
        name_outbound_lb(lb, &usual, &format!("pip-{name}-controlplane-outbound"));
    }
}

/// With the APIServerILB feature gate, a public API server also gets a private address.
pub(super) fn cluster_with_ilb(request: &Request, object: &mut Value) {
    cluster(request, object);
    let Some(lb) = object.pointer_mut("/spec/networkSpec/apiServerLB") else {
        return;
    };
    let name = format!("{}-frontEnd-internal-ip", text(lb, "/name"));
    if lb["type"] == PUBLIC
        && let Some(Value::Array(frontends)) = lb.get_mut("frontendIPs")
    {
        match (frontends.iter_mut()).find(|it| !text(it, "/privateIP").is_empty()) {
            Some(private) => set_default(private, "name", name),
            None => frontends.push(json!({"name": name, "privateIP": DEFAULT_INTERNAL_ADDRESS})),
        }
    }
}

/// Subnets that a template leaves out are added to each cluster, which can name them.
pub(super) fn template(_: &Request, object: &mut Value) {
    if let Some(spec) = object.pointer_mut("/spec/template/spec") {
        common(spec, true);
    }
}

/// What clusters and templates share.
fn common(spec: &mut Value, has_control_plane: bool) {
    set_default(spec, "azureEnvironment", PUBLIC_CLOUD);
    set_default(spec, "networkSpec.vnet.cidrBlocks", json!(["10.0.0.0/8"]));
    if let Some(bastion) = spec.pointer_mut(BASTION) {
        set_default(bastion, "subnet.name", "AzureBastionSubnet");
        set_default(bastion, "subnet.role", "bastion");
        set_default(bastion, "subnet.cidrBlocks", json!(["10.255.255.224/27"]));
        bastion.get_mut("subnet").into_iter().for_each(complete);
    }
    let (mut nodes, mut is_ipv6) = (0, false);
    for subnet in items(spec, SUBNETS) {
        complete(subnet);
        let role = text(subnet, "/role");
        let block = match role.as_str() {
            "node" => {
                nodes += 1;
                nodes
            }
            "cluster" => 0,
            "control-plane" if has_control_plane => 0,
            _ => continue,
        };
        set_default(subnet, "cidrBlocks", json!([format!("10.{block}.0.0/16")]));
        is_ipv6 |= role != "control-plane" && has_ipv6(subnet);
    }
    if has_control_plane {
        set_default(spec, "networkSpec.apiServerLB.type", PUBLIC);
        set_default(spec, "networkSpec.apiServerLB.sku", "Standard");
        set_default(spec, "networkSpec.apiServerLB.idleTimeoutInMinutes", 4);
    } else if let Some(Value::Object(network)) = spec.pointer_mut(NETWORK) {
        network.remove("apiServerLB");
    }
    // NAT gateways carry no IPv6.
    if is_ipv6 && has_control_plane && spec["networkSpec"]["apiServerLB"]["type"] != INTERNAL {
        set_default(spec, "networkSpec.nodeOutboundLB.type", PUBLIC);
    }
    for path in [NODE_LB, CONTROL_PLANE_LB] {
        if let Some(Value::Object(lb)) = spec.pointer_mut(path) {
            lb.insert("type".into(), PUBLIC.into());
            lb.insert("sku".into(), "Standard".into());
            lb.entry("idleTimeoutInMinutes").or_insert(4.into());
        }
    }
}

/// Fills in the required fields that upstream's hook writes even when they are empty.
fn complete(subnet: &mut Value) {
    for rule in items(subnet, "/securityGroup/securityRules") {
        set_default(rule, "direction", "Inbound");
        set_default(rule, "description", "");
    }
    if let Some(gateway) = subnet.get_mut("natGateway") {
        set_default(gateway, "name", "");
    }
}

fn add_subnets(spec: &mut Value, cluster: &str, has_control_plane: bool) {
    let roles: Vec<_> = items(spec, SUBNETS).map(|it| text(it, "/role")).collect();
    let lacks = |role| !roles.iter().any(|it| it == role || it == "cluster");
    let mut subnets: Vec<_> = items(spec, SUBNETS).map(|it| it.clone()).collect();
    if has_control_plane && lacks("control-plane") {
        subnets.push(json!({"role": "control-plane"}));
    }
    if lacks("node") {
        subnets.push(json!({
            "role": "node",
            "name": format!("{cluster}-node-subnet"),
            "natGateway": {"name": format!("{cluster}-node-natgw")},
        }));
    }
    if let Some(Value::Object(network)) = spec.pointer_mut(NETWORK) {
        network.insert("subnets".into(), subnets.into());
    }
}

fn name_subnets(spec: &mut Value, cluster: &str, has_control_plane: bool) {
    let (mut nodes, mut node_routes) = (0, None);
    for subnet in items(spec, SUBNETS) {
        let (stem, suffix) = match text(subnet, "/role").as_str() {
            "node" => {
                nodes += 1;
                (format!("{cluster}-node"), format!("-{nodes}"))
            }
            "cluster" => (cluster.to_owned(), String::new()),
            _ => continue,
        };
        set_default(subnet, "name", format!("{stem}-subnet{suffix}"));
        set_default(subnet, "securityGroup.name", format!("{stem}-nsg"));
        set_default(subnet, "routeTable.name", format!("{stem}-routetable"));
        node_routes.get_or_insert(text(subnet, "/routeTable/name"));
        if !has_ipv6(subnet) && text(subnet, "/id").is_empty() {
            set_default(subnet, "natGateway.name", format!("{stem}-natgw{suffix}"));
            let address = format!("pip-{}", text(subnet, "/natGateway/name"));
            set_default(subnet, "natGateway.ip.name", address);
        }
    }
    let control_plane = items(spec, SUBNETS).find(|it| it["role"] == "control-plane");
    if let Some(subnet) = control_plane.filter(|_| has_control_plane) {
        set_default(subnet, "name", format!("{cluster}-controlplane-subnet"));
        let group = format!("{cluster}-controlplane-nsg");
        set_default(subnet, "securityGroup.name", group);
        if let Some(routes) = node_routes {
            set_default(subnet, "routeTable.name", routes);
        }
    }
}

fn name_api_server_lb(lb: &mut Value, cluster: &str) {
    let is_internal = lb["type"] == INTERNAL;
    let sort = if is_internal { "internal" } else { "public" };
    set_default(lb, "name", format!("{cluster}-{sort}-lb"));
    let name = text(lb, "/name");
    let (frontend, address) = (
        format!("{name}-frontEnd"),
        format!("pip-{cluster}-apiserver"),
    );
    let frontend = match is_internal {
        true => json!({"name": frontend, "privateIP": DEFAULT_INTERNAL_ADDRESS}),
        false => json!({"name": frontend, "publicIP": {"name": address}}),
    };
    set_default(lb, "frontendIPs", json!([frontend]));
    set_default(lb, "backendPool.name", format!("{name}-backendPool"));
}

/// The front ends follow from their number, whatever was written.
fn name_outbound_lb(lb: &mut Value, pool: &str, address: &str) {
    set_default(
        lb,
        "backendPool.name",
        format!("{pool}-outboundBackendPool"),
    );
    let (name, count) = (text(lb, "/name"), lb["frontendIPsCount"].as_i64());
    let count = count.unwrap_or(1);
    let frontends = (1..=count.min(MOST_OUTBOUND_ADDRESSES.into())).map(|index| {
        let suffix = match count {
            1 => String::new(),
            _ => format!("-{index}"),
        };
        json!({
            "name": format!("{name}-frontEnd{suffix}"),
            "publicIP": {"name": format!("{address}{suffix}")},
        })
    });
    if let Value::Object(lb) = lb {
        lb.insert("frontendIPsCount".into(), count.into());
        match count {
            ..=0 => lb.remove("frontendIPs"),
            _ => lb.insert("frontendIPs".into(), frontends.collect()),
        };
    }
}

fn has_ipv6(subnet: &Value) -> bool {
    let mut blocks = subnet["cidrBlocks"].as_array().into_iter().flatten();
    blocks.any(|it| it.as_str().is_some_and(|it| it.contains(':')))
}

fn text(json: &Value, pointer: &str) -> String {
    let found = json.pointer(pointer).and_then(Value::as_str);
    found.unwrap_or_default().into()
}

fn items<'a>(json: &'a mut Value, pointer: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let list = json.pointer_mut(pointer).and_then(Value::as_array_mut);
    list.into_iter().flatten()
}
