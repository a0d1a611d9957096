//! The load balancers and their public addresses.

use capstan_arm::Id;
use capstan_azure_api::cluster::{DEFAULT_INTERNAL_ADDRESS, FrontendIp, INTERNAL, LoadBalancer};
use serde_json::{Value, json};

use super::Layout;
use crate::cluster::stage::{BALANCERS, Stage};

pub const OUTBOUND_RULES: &str = "outboundRules";
const FRONTENDS: &str = "frontendIPConfigurations";
const POOLS: &str = "backendAddressPools";
const PROBE: &str = "HTTPSProbe";

impl Layout<'_> {
    pub(super) fn add_balancers(&mut self) {
        let spec = self.spec;
        let network = &spec.network_spec;
        if let Some(lb) = (network.api_server_lb.as_ref()).filter(|_| spec.has_control_plane()) {
            self.add_api_server(lb.clone(), "apiserver");
            if self.setting.has_ilb && !network.is_private() {
                self.add_api_server(internal_twin(lb), "apiserver-internal");
            }
        }
        for (lb, role) in [
            (&network.node_outbound_lb, "nodeOutbound"),
            (&network.control_plane_outbound_lb, "controlPlaneOutbound"),
        ] {
            if let Some(lb) = lb {
                let (id, body) = self.balancer(lb);
                self.add(Stage::Balancer, id, body, Some(role));
            }
        }
    }

    fn add_api_server(&mut self, mut lb: LoadBalancer, role: &str) {
        let is_internal = lb.type_ == INTERNAL;
        lb.frontend_ips.retain(|it| match is_internal {
            true => !it.private_ip.is_empty(),
            false => it.public_ip.is_some(),
        });
        lb.frontend_ips.truncate(1);
        let (id, mut body) = self.balancer(&lb);
        let frontend = lb.frontend_ips.first();
        let frontend = frontend.map(|it| id.child(FRONTENDS, &it.name).reference());
        let more = self.spec.network_spec.additional_api_server_lb_ports.iter();
        let ports = std::iter::once(("LBRuleHTTPS", self.setting.port))
            .chain(more.map(|it| (it.name.as_str(), it.port)));
        let rules = ports.map(|(name, port)| {
            json!({"name": name, "properties": {
                "protocol": "Tcp",
                "frontendPort": port,
                "backendPort": port,
                "idleTimeoutInMinutes": lb.idle_timeout_in_minutes,
                "disableOutboundSnat": true,
                "enableFloatingIP": false,
                "loadDistribution": "Default",
                "frontendIPConfiguration": frontend,
                "backendAddressPool": id.child(POOLS, &lb.backend_pool.name).reference(),
                "probe": id.child("probes", PROBE).reference(),
            }})
        });
        body["properties"]["loadBalancingRules"] = rules.collect();
        body["properties"]["probes"] = json!([{"name": PROBE, "properties": {
            "protocol": "Https",
            "port": self.setting.port,
            "requestPath": "/readyz",
            "intervalInSeconds": 15,
            "probeThreshold": 1,
        }}]);
        self.add(Stage::Balancer, id, body, Some(role));
    }

    fn balancer(&mut self, lb: &LoadBalancer) -> (Id, Value) {
        let id = self.group.resource(BALANCERS, &lb.name);
        let frontends = lb.frontend_ips.iter().map(|it| self.frontend(lb, it));
        let frontends: Value = frontends.collect();
        let outbound = (lb.type_ != INTERNAL && !lb.frontend_ips.is_empty()).then(|| {
            let frontends = lb.frontend_ips.iter();
            let frontends = frontends.map(|it| id.child(FRONTENDS, &it.name).reference());
            json!([{"name": "OutboundNATAllProtocols", "properties": {
                "protocol": "All",
                "idleTimeoutInMinutes": lb.idle_timeout_in_minutes,
                FRONTENDS: frontends.collect::<Value>(),
                "backendAddressPool": id.child(POOLS, &lb.backend_pool.name).reference(),
            }}])
        });
        let body = json!({
            "location": self.location,
            "extendedLocation": self.spec.extended_location,
            "sku": {"name": "Standard"},
            "properties": {
                FRONTENDS: frontends,
                POOLS: [{"name": lb.backend_pool.name}],
                OUTBOUND_RULES: outbound,
            },
        });
        (id, body)
    }

    fn frontend(&mut self, lb: &LoadBalancer, frontend: &FrontendIp) -> Value {
        if let Some(address) = (frontend.public_ip.as_ref()).filter(|_| lb.type_ != INTERNAL) {
            let address = self.add_address(address, &lb.availability_zones, true);
            let properties = json!({"publicIPAddress": address.id.reference()});
            return json!({"name": frontend.name, "properties": properties});
        }
        let subnet = self.spec.network_spec.control_plane_subnet();
        json!({
            "name": frontend.name,
            "zones": Some(&lb.availability_zones).filter(|it| !it.is_empty()),
            "properties": {
                "privateIPAllocationMethod": "Static",
                "privateIPAddress": frontend.private_ip,
                "subnet": subnet.map(|it| self.subnet(it).reference()),
            },
        })
    }
}

/// What the APIServerILB feature gate adds beside a public load balancer.
fn internal_twin(public: &LoadBalancer) -> LoadBalancer {
    let mut twin = public.clone();
    twin.type_ = INTERNAL.into();
    twin.name.push_str("-internal");
    twin.backend_pool.name.push_str("-internal");
    twin.frontend_ips.push(FrontendIp {
        name: format!("{}-ip", twin.name),
        private_ip: DEFAULT_INTERNAL_ADDRESS.into(),
        public_ip: None,
    });
    twin
}
