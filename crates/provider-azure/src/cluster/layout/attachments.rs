//! What rests on the finished network: peerings, private DNS, private endpoints and the bastion.

use capstan_arm::Id;
use capstan_azure_api::canonical_location;
use capstan_azure_api::cluster::{AzureBastion, NetworkSpec, PeeringProperties, PrivateEndpoint};
use serde_json::{Value, json};

use super::{Layout, reference};
use crate::cluster::stage::{BASTIONS, ENDPOINTS, Stage, VNETS, ZONES};

/// The API server's name within a private cluster's zone.
pub const API_SERVER_HOST: &str = "apiserver";

pub fn zone_name(network: &NetworkSpec, cluster: &str) -> String {
    match network.private_dns_zone_name.trim_end_matches('.') {
        "" => format!("{cluster}.capz.io"),
        name => name.into(),
    }
}

pub fn peering_id(from: &Id, to: &Id) -> Id {
    let name = format!("{}-To-{}", from.name(), to.name());
    from.child("virtualNetworkPeerings", &name)
}

impl Layout<'_> {
    pub(super) fn add_attachments(&mut self) {
        let (spec, own) = (self.spec, self.vnet.clone());
        let mut vnets = vec![own.clone()];
        for peering in &spec.network_spec.vnet.peerings {
            let group = self.group_named(&peering.resource_group);
            let remote = group.resource(VNETS, &peering.remote_vnet_name);
            self.add_peering(&own, &remote, &peering.forward_peering_properties);
            self.add_peering(&remote, &own, &peering.reverse_peering_properties);
            vnets.push(remote);
        }
        if spec.network_spec.is_private() && spec.network_spec.private_dns_zone != "None" {
            self.add_private_dns(&vnets);
        }
        for subnet in spec.all_subnets() {
            for endpoint in &subnet.private_endpoints {
                self.add_endpoint(endpoint, &self.subnet(subnet));
            }
        }
        if let Some(bastion) = &spec.bastion_spec.azure_bastion {
            self.add_bastion(bastion);
        }
    }

    fn add_peering(&mut self, from: &Id, to: &Id, properties: &PeeringProperties) {
        let mut properties = json!(properties);
        properties["remoteVirtualNetwork"] = to.reference();
        let id = peering_id(from, to);
        self.add(Stage::Peering, id, json!({"properties": properties}), None);
    }

    fn add_private_dns(&mut self, vnets: &[Id]) {
        let spec = self.spec;
        let network = &spec.network_spec;
        let group = self.group_named(&network.private_dns_zone_resource_group);
        let zone = group.resource(ZONES, &zone_name(network, &self.setting.cluster));
        self.add(
            Stage::Zone,
            zone.clone(),
            json!({"location": "global"}),
            None,
        );
        for vnet in vnets {
            let id = zone.child("virtualNetworkLinks", &format!("{}-link", vnet.name()));
            let properties =
                json!({"virtualNetwork": vnet.reference(), "registrationEnabled": false});
            let body = json!({"location": "global", "properties": properties});
            self.add(Stage::Link, id, body, None);
        }
        let frontends = network.api_server_lb.iter().flat_map(|it| &it.frontend_ips);
        if let Some(address) = frontends.map(|it| &it.private_ip).find(|it| !it.is_empty()) {
            let (kind, properties) = match address.contains(':') {
                true => (
                    "AAAA",
                    json!({"ttl": 300, "aaaaRecords": [{"ipv6Address": address}]}),
                ),
                false => (
                    "A",
                    json!({"ttl": 300, "aRecords": [{"ipv4Address": address}]}),
                ),
            };
            let id = zone.child(kind, API_SERVER_HOST);
            self.add(
                Stage::DnsRecord,
                id,
                json!({"properties": properties}),
                None,
            );
        }
    }

    fn add_endpoint(&mut self, endpoint: &PrivateEndpoint, subnet: &Id) {
        let connections = endpoint.private_link_service_connections.iter().zip(1..);
        let connections = connections.map(|(it, number): (_, u32)| {
            let fallback = format!("{}-{number}", endpoint.name);
            json!({
                "name": unless_empty(&it.name).unwrap_or(&fallback),
                "privateLinkServiceReference": {"armId": it.private_link_service_id.trim()},
                "groupIds": it.group_ids,
                "requestMessage": unless_empty(&it.request_message),
            })
        });
        let (connections, is_manual) = (connections.collect::<Value>(), endpoint.manual_approval);
        let addresses = endpoint.private_ip_addresses.iter();
        let groups = endpoint.application_security_groups.iter();
        let body = json!({
            "location": unless_empty(&endpoint.location).map(canonical_location),
            "subnet": reference(subnet),
            "customNetworkInterfaceName": unless_empty(&endpoint.custom_network_interface_name),
            "ipConfigurations": addresses.map(|it| json!({"privateIPAddress": it})).collect::<Value>(),
            "applicationSecurityGroups": groups.map(|it| reference(it.trim())).collect::<Value>(),
            "privateLinkServiceConnections": (!is_manual).then_some(&connections),
            "manualPrivateLinkServiceConnections": is_manual.then_some(&connections),
        });
        let id = self.group.resource(ENDPOINTS, &endpoint.name);
        let body = self.object_spec(&id, body);
        self.add(Stage::Endpoint, id, body, None);
    }

    fn add_bastion(&mut self, bastion: &AzureBastion) {
        let address = self.add_address(&bastion.public_ip, &[], false).id.clone();
        let body = json!({
            "sku": {"name": unless_empty(&bastion.sku).unwrap_or("Basic")},
            "enableTunneling": bastion.enable_tunneling == Some(true),
            "dnsName": format!("{}-bastion", bastion.name.to_lowercase()),
            "ipConfigurations": [{
                "name": format!("{}-bastionIP", bastion.name),
                "subnet": reference(self.subnet(&bastion.subnet)),
                "publicIPAddress": reference(address),
                "privateIPAllocationMethod": "Dynamic",
            }],
        });
        let id = self.group.resource(BASTIONS, &bastion.name);
        let body = self.object_spec(&id, body);
        self.add(Stage::Bastion, id, body, Some("Bastion"));
    }
}

fn unless_empty(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|it| !it.is_empty())
}
