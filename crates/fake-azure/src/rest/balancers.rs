//! The defaults and rules of load balancers.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::error::{Result, require};
use super::json::{default, has, items, items_mut, same, text};
use super::state::State;

const FRONTENDS: &str = "/properties/frontendIPConfigurations";
const RULES: &str = "/properties/loadBalancingRules";
const NAT_RULES: &str = "/properties/inboundNatRules";
const OUTBOUND_RULES: &str = "/properties/outboundRules";
const PROBES: &str = "/properties/probes";

impl State {
    pub fn admit_balancer(&self, body: &mut Value, before: Option<&Value>) -> Result {
        default(
            body,
            &json!({"sku": {"name": "Standard", "tier": "Regional"}}),
        );
        let rule =
            json!({"idleTimeoutInMinutes": 4, "enableFloatingIP": false, "enableTcpReset": false});
        for (list, defaults) in [
            (FRONTENDS, json!({"privateIPAllocationMethod": "Dynamic"})),
            (NAT_RULES, rule.clone()),
            (RULES, rule),
            (
                RULES,
                json!({"loadDistribution": "Default", "disableOutboundSnat": false}),
            ),
            (
                OUTBOUND_RULES,
                json!({"allocatedOutboundPorts": 0, "idleTimeoutInMinutes": 4, "enableTcpReset": false}),
            ),
            (
                PROBES,
                json!({"intervalInSeconds": 15, "numberOfProbes": 2, "probeThreshold": 1}),
            ),
        ] {
            for child in items_mut(body, list) {
                default(&mut child["properties"], &defaults);
            }
        }
        check_frontends(body)?;
        check_rules(body)?;
        for probe in items(body, PROBES) {
            let is_tcp = same(text(probe, "/properties/protocol"), "Tcp");
            require!(
                has(probe, "/properties/port")
                    && is_tcp == text(probe, "/properties/requestPath").is_empty(),
                400,
                "InvalidProbe",
                "{} needs a port, and a path unless it is for TCP.",
                probe["name"]
            );
        }
        self.allocate(body, FRONTENDS, before)
    }
}

fn check_frontends(body: &Value) -> Result {
    let count = |by| {
        items(body, FRONTENDS)
            .iter()
            .filter(|it| has(it, by))
            .count()
    };
    let (public, private) = (
        count("/properties/publicIPAddress/id"),
        count("/properties/subnet/id"),
    );
    require!(
        public.min(private) == 0 && public + private == items(body, FRONTENDS).len(),
        400,
        "LoadBalancerCannotHaveBothPublicAndPrivateFrontends",
        "All frontends must have a public address, or all a subnet."
    );
    require!(
        private == 0 || items(body, OUTBOUND_RULES).is_empty(),
        400,
        "OutboundRuleCannotBeUsedWithInternalLoadBalancer",
        "An internal load balancer has no outbound rules."
    );
    Ok(())
}

fn check_rules(body: &Value) -> Result {
    let mut ports = BTreeSet::new();
    let frontend = |rule| text(rule, "/properties/frontendIPConfiguration/id").to_lowercase();
    for rule in items(body, RULES).iter().chain(items(body, NAT_RULES)) {
        let (name, protocol) = (
            &rule["name"],
            text(rule, "/properties/protocol").to_lowercase(),
        );
        let port = rule["properties"]["frontendPort"].as_u64();
        require!(
            !frontend(rule).is_empty() && !protocol.is_empty() && port.is_some_and(|it| it < 65535),
            400,
            "InvalidRequestFormat",
            "{name} needs a frontend, a protocol and a port."
        );
        require!(
            ports.insert((frontend(rule), protocol, port)),
            400,
            "RulesUseSameFrontendPortAndProtocol",
            "{name} has the frontend, protocol and port of another rule."
        );
    }
    for outbound in items(body, OUTBOUND_RULES) {
        let used = items(outbound, "/properties/frontendIPConfigurations");
        require!(
            !used.is_empty() && has(outbound, "/properties/backendAddressPool/id"),
            400,
            "InvalidRequestFormat",
            "{} needs a frontend and a pool.",
            outbound["name"]
        );
        for rule in items(body, RULES) {
            require!(
                rule["properties"]["disableOutboundSnat"] == true
                    || !used.iter().any(|it| same(text(it, "/id"), &frontend(rule))),
                400,
                "LoadBalancingRuleMustDisableSNATSinceSameFrontendIPConfigurationIsReferencedByOutboundRule",
                "{} must disable outbound SNAT.",
                rule["name"]
            );
        }
    }
    Ok(())
}
