//! Resource groups, the virtual network, and its subnets with what they refer to.

use capstan_arm::Id;
use capstan_azure_api::cluster::{SecurityRule, Subnet};
use serde_json::{Value, json};

use super::{Layout, reference};
use crate::cluster::stage::{
    ADDRESSES, GATEWAYS, ROUTE_TABLES, SECURITY_GROUPS, Stage, object_name,
};

const COMMON: Option<&str> = Some("common");

impl Layout<'_> {
    pub(super) fn add_network(&mut self) {
        let (spec, id) = (self.spec, self.vnet.clone());
        let vnet = &spec.network_spec.vnet;
        for group in [self.group.clone(), self.group_named(&vnet.resource_group)] {
            let body = json!({"azureName": group.name(), "location": self.location});
            self.add(Stage::Group, group, body, COMMON);
        }
        let body = json!({
            "addressSpace": {"addressPrefixes": vnet.cidr_blocks},
            "extendedLocation": spec.extended_location,
        });
        let body = self.object_spec(&id, body);
        let part = self.add(Stage::Vnet, id, body, COMMON);
        for (key, value) in &vnet.tags {
            if crate::tags::is_users(key) && crate::tags::get(&part.tags, key).is_none() {
                part.tags.insert(key.clone(), value.clone());
            }
        }
        for subnet in spec.all_subnets() {
            self.add_subnet(subnet);
        }
    }

    fn add_subnet(&mut self, subnet: &Subnet) {
        let endpoints = subnet.service_endpoints.iter();
        let endpoints =
            endpoints.map(|it| json!({"service": it.service, "locations": it.locations}));
        let blocks = &subnet.cidr_blocks;
        let body = json!({
            "azureName": subnet.name,
            "owner": {"name": object_name(&self.vnet)},
            "addressPrefixes": blocks,
            "addressPrefix": blocks.first().filter(|_| blocks.len() == 1),
            "networkSecurityGroup": self.add_security_group(subnet).map(reference),
            "routeTable": self.add_route_table(subnet).map(reference),
            "natGateway": self.add_gateway(subnet).map(reference),
            "serviceEndpoints": endpoints.collect::<Value>(),
        });
        self.add(Stage::Subnet, self.subnet(subnet), body, None);
    }

    fn beside_vnet(&self, kind: &str, name: &str) -> Option<Id> {
        let group = self.vnet.parent().filter(|_| !name.is_empty())?;
        Some(group.resource(kind, name))
    }

    fn add_security_group(&mut self, subnet: &Subnet) -> Option<Id> {
        let (group, served) = (&subnet.security_group, self.subnet(subnet));
        let id = self.beside_vnet(SECURITY_GROUPS, &group.name)?;
        let body = json!({"location": self.location, "properties": {"securityRules": []}});
        let part = self.add(Stage::SecurityGroup, id.clone(), body, None);
        part.serves.push(served);
        part.own_tags.extend(group.tags.clone());
        let rules = part.body["properties"]["securityRules"].as_array_mut()?;
        for rule in &group.security_rules {
            if !(rules.iter()).any(|it| capstan_arm::covers(&it["name"], &json!(rule.name))) {
                rules.push(security_rule(rule));
            }
        }
        Some(id)
    }

    fn add_route_table(&mut self, subnet: &Subnet) -> Option<Id> {
        let id = self.beside_vnet(ROUTE_TABLES, &subnet.route_table.name)?;
        let body = json!({"location": self.location, "properties": {}});
        let served = self.subnet(subnet);
        let part = self.add(Stage::RouteTable, id.clone(), body, None);
        part.serves.push(served);
        Some(id)
    }

    /// Outside the nodes' subnets, a gateway that is given no address must exist already.
    fn add_gateway(&mut self, subnet: &Subnet) -> Option<Id> {
        let gateway = Some(&subnet.nat_gateway).filter(|_| subnet.has_nat_gateway())?;
        let id = self.group.resource(GATEWAYS, &gateway.name);
        let mut address = gateway.ip.clone();
        let is_known = self.parts.iter().any(|it| it.id == id);
        if is_known || (address.name.is_empty() && !subnet.has_nodes()) {
            return Some(id);
        }
        if address.name.is_empty() {
            address.name = format!("pip-{}", gateway.name);
        }
        self.add_address(&address, &[], false)
            .serves
            .push(id.clone());
        let body = json!({
            "sku": {"name": "Standard"},
            "publicIpAddresses": [reference(self.group.resource(ADDRESSES, &address.name))],
            "zones": gateway.zones,
        });
        let body = self.object_spec(&id, body);
        self.add(Stage::Gateway, id.clone(), body, None);
        Some(id)
    }
}

fn security_rule(rule: &SecurityRule) -> Value {
    json!({"name": rule.name, "properties": {
        "description": Some(&rule.description).filter(|it| !it.is_empty()),
        "priority": rule.priority,
        "protocol": rule.protocol,
        "direction": rule.direction,
        "access": if rule.action.is_empty() { "Allow" } else { &rule.action },
        "sourceAddressPrefix": rule.source,
        "sourceAddressPrefixes": rule.sources,
        "sourcePortRange": rule.source_ports,
        "destinationAddressPrefix": rule.destination,
        "destinationPortRange": rule.destination_ports,
    }})
}
