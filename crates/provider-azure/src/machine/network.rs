//! A machine's public address, SSH rule and interfaces.

use capstan_arm::{Arm, Id, Resource, Seen};
use capstan_azure_api::machine::{NetworkInterface, NodeAddress};
use capstan_reconcile::Fault;
use serde_json::{Value, json};

use super::creation::{Creation, require_shared};
use super::flow::{Flow, creating, describe, ensure, listed, track};
use super::profile::compact;
use super::record::{ADDRESSES, INTERFACES};
use super::site::BALANCERS;
use super::size::Size;

pub const PUBLIC_IPS_READY: &str = "PublicIPsReady";
pub const NAT_RULES_READY: &str = "InboundNATRulesReady";
pub const INTERFACES_READY: &str = "NetworkInterfacesReady";
pub const NAT_RULES: &str = "inboundNatRules";
const SSH: u64 = 22;

impl Creation<'_> {
    pub async fn network(&self, size: Size) -> Flow {
        let address = self
            .record
            .address
            .as_ref()
            .map(|name| self.record.id(ADDRESSES, name));
        if let Some(id) = &address {
            track(self.pass, PUBLIC_IPS_READY, self.address(id).await)?;
        }
        let balancer = self
            .record
            .balancer
            .as_ref()
            .filter(|_| !self.inputs.site.network.is_private());
        let rule = match balancer {
            Some(name) => Some(track(
                self.pass,
                NAT_RULES_READY,
                self.ssh_rule(name).await,
            )?),
            None => None,
        };
        let each = self
            .record
            .interfaces
            .iter()
            .zip(&self.spec().network_interfaces);
        for (index, (name, interface)) in each.enumerate() {
            let mut body = self.interface(name, interface, size);
            if index == 0 {
                self.make_primary(&mut body, interface, address.as_ref(), rule.as_ref());
            }
            let id = self.record.id(INTERFACES, name);
            // The size may have been corrected since the interface was made.
            let suits = |found: &Resource| {
                self.require_own(found)?;
                Ok(size.accelerates
                    || found.json["properties"]["enableAcceleratedNetworking"] != true)
            };
            let made = ensure(self.arm, &id, suits, &compact(body)).await;
            track(self.pass, INTERFACES_READY, made)?;
        }
        Ok(())
    }

    fn require_own(&self, resource: &Resource) -> Result<(), Fault> {
        self.record.judge(self.proof, resource).require()
    }

    async fn address(&self, id: &Id) -> Flow {
        let site = &self.inputs.site;
        let body = compact(json!({
            "location": site.location,
            "extendedLocation": site.extended_location,
            "zones": Some(site.zones()?).filter(|it| !it.is_empty()),
            "tags": self.tags(id.name(), None, &site.tags),
            "sku": {"name": "Standard"},
            "properties": {"publicIPAddressVersion": "IPv4", "publicIPAllocationMethod": "Static"},
        }));
        ensure(
            self.arm,
            id,
            |it| self.require_own(it).map(|()| true),
            &body,
        )
        .await
    }

    async fn ssh_rule(&self, balancer: &str) -> Flow<Id> {
        let balancer = self.record.id(BALANCERS, balancer);
        let id = balancer.child(NAT_RULES, &self.record.name);
        match self.arm.observe(&id).await? {
            Seen::Busy(poll) => return Err(creating(&id, poll)),
            Seen::Present(rule) if !rule.has_failed() => return Ok(id),
            Seen::Present(_) | Seen::Absent => {}
        }
        let refuse = |reason, problem: &str| {
            Fault::rejected(reason, format!("{} {problem}", describe(&balancer)))
        };
        let found = self.arm.get(&balancer).await?;
        let found = found.ok_or_else(|| {
            Fault::transient(
                "BalancerMissing",
                format!("{} does not exist", describe(&balancer)),
            )
        })?;
        require_shared(self.proof, &found)?;
        let wanted = self.inputs.site.network.api_server_lb.as_ref();
        let frontend = wanted.and_then(|it| it.frontend_ips.first());
        let frontend = frontend.ok_or_else(|| {
            refuse(
                "InvalidConfiguration",
                "has no frontendIPs in the AzureCluster",
            )
        })?;
        let port = free_port(&found.json["properties"], &self.record.name).ok_or_else(|| {
            refuse(
                "NoFreePort",
                "has no port left for SSH; remove an inbound NAT rule",
            )
        })?;
        let body = json!({"name": self.record.name, "properties": {
            "frontendIPConfiguration": balancer.child("frontendIPConfigurations", &frontend.name).reference(),
            "frontendPort": port,
            "backendPort": SSH,
            "protocol": "Tcp",
            "enableFloatingIP": false,
            "idleTimeoutInMinutes": 4,
        }});
        ensure(self.arm, &id, |_| Ok(true), &body).await?;
        Ok(id)
    }

    fn interface(&self, name: &str, interface: &NetworkInterface, size: Size) -> Value {
        let site = &self.inputs.site;
        let subnet = site.subnet_id(&interface.subnet_name).reference();
        let configuration = |name: String, is_primary: bool, version: &str| {
            json!({"name": name, "properties": {
                "primary": is_primary,
                "subnet": subnet,
                "privateIPAllocationMethod": "Dynamic",
                "privateIPAddressVersion": version,
            }})
        };
        let mut all = vec![configuration("pipConfig".into(), true, "IPv4")];
        all.extend(
            (1..address_count(interface))
                .map(|n| configuration(format!("{name}-{n}"), false, "IPv4")),
        );
        all.extend(
            site.network
                .is_ipv6()
                .then(|| configuration("ipConfigv6".into(), false, "IPv6")),
        );
        json!({
            "location": site.location,
            "extendedLocation": site.extended_location,
            "tags": self.tags(name, None, &self.compute_tags()),
            "properties": {
                "enableAcceleratedNetworking": interface.accelerated_networking.unwrap_or(size.accelerates),
                "enableIPForwarding": self.spec().enable_ip_forwarding,
                "ipConfigurations": all,
            },
        })
    }

    fn make_primary(
        &self,
        body: &mut Value,
        interface: &NetworkInterface,
        address: Option<&Id>,
        rule: Option<&Id>,
    ) {
        let site = &self.inputs.site;
        let (network, is_control_plane) = (&site.network, self.inputs.kin.is_control_plane);
        let subnet = network.subnet(&interface.subnet_name);
        let has_way_out = address.is_some() || subnet.is_some_and(|it| it.has_nat_gateway());
        let outbound = network
            .outbound_lb(is_control_plane)
            .filter(|_| is_control_plane || !has_way_out);
        // A public balancer is also the outbound one.
        let internal = network.api_server_lb.as_ref().filter(|_| is_control_plane);
        let internal = internal.and_then(|balancer| match network.is_private() {
            true => site.backend_pool(balancer, ""),
            false => site
                .backend_pool(balancer, "-internal")
                .filter(|_| self.inputs.has_internal_twin),
        });
        let pools = outbound
            .and_then(|it| site.backend_pool(it, ""))
            .into_iter()
            .chain(internal);
        let servers: Vec<_> = self.spec().dns_servers.iter().map(|it| it.trim()).collect();
        body["properties"]["dnsSettings"] = json!({"dnsServers": servers});
        let first = &mut body["properties"]["ipConfigurations"][0]["properties"];
        first["loadBalancerBackendAddressPools"] = pools.map(|id| id.reference()).collect();
        first["loadBalancerInboundNatRules"] = json!(rule.map(|id| [id.reference()]));
        first["publicIPAddress"] = json!(address.map(Id::reference));
    }
}

/// Within Azure's limit, also for an object that no webhook has seen.
pub fn address_count(interface: &NetworkInterface) -> i64 {
    interface.private_ip_configs.clamp(1, 256)
}

fn free_port(balancer: &Value, own_rule: &str) -> Option<u64> {
    let rules = [NAT_RULES, "loadBalancingRules"].map(|list| balancer[list].as_array());
    let others = rules
        .into_iter()
        .flatten()
        .flatten()
        .filter(|it| it["name"] != own_rule);
    let taken: Vec<_> = others
        .map(|it| it["properties"]["frontendPort"].as_u64())
        .collect();
    [SSH]
        .into_iter()
        .chain(2201..2220)
        .find(|port| !taken.contains(&Some(*port)))
}

/// From the group's shared lists.
pub async fn addresses(arm: &Arm, group: &Id, vm: &Resource) -> Result<Vec<NodeAddress>, Fault> {
    let address = |kind: &str, address: &str| NodeAddress {
        type_: kind.into(),
        address: address.into(),
    };
    let mut all = vec![address("InternalDNS", vm.name())];
    for reference in vm.items("/properties/networkProfile/networkInterfaces") {
        let Some(interface) = follow(arm, group, INTERFACES, reference).await? else {
            continue;
        };
        for configuration in interface.items("/properties/ipConfigurations") {
            let configuration = &configuration["properties"];
            all.extend(
                configuration["privateIPAddress"]
                    .as_str()
                    .map(|it| address("InternalIP", it)),
            );
            let public = follow(arm, group, ADDRESSES, &configuration["publicIPAddress"]).await?;
            let public = public
                .as_ref()
                .and_then(|it| it.text("/properties/ipAddress"));
            all.extend(public.map(|it| address("ExternalIP", it)));
        }
    }
    Ok(all)
}

async fn follow(
    arm: &Arm,
    group: &Id,
    kind: &str,
    reference: &Value,
) -> Result<Option<Resource>, Fault> {
    match reference["id"].as_str().and_then(Id::parse) {
        Some(id) => listed(arm, group, kind, &id).await,
        None => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ssh_takes_the_first_port_that_no_other_rule_has() {
        let rule =
            |name: &str, port: u64| json!({"name": name, "properties": {"frontendPort": port}});
        assert_eq!(free_port(&json!({}), "a"), Some(22));
        let balancer = json!({NAT_RULES: [rule("a", 22)], "loadBalancingRules": [rule("x", 2201)]});
        assert_eq!(free_port(&balancer, "a"), Some(22));
        assert_eq!(free_port(&balancer, "b"), Some(2202));
    }
}
