//! What each security group admits. The descriptions are the Go provider's, which compares them.

use capstan_aws::vpc::{Rule, Source};
use capstan_aws_api::cluster::{IngressRule, LoadBalancerSpec, NetworkSpec, NetworkStatus, roles};
use capstan_reconcile::Fault;

use super::{API_SERVER_PORT, Purpose, Wanted, invalid, layout};

/// How the descriptions of our rules in the `lb` group begin.
pub(super) const NLB_TRAFFIC: &str = "Allow NLB traffic to the control plane instances";
const API: &str = "Kubernetes API";
const ANYWHERE: [&str; 2] = ["0.0.0.0/0", "::/0"];

pub(super) struct Rules<'a> {
    wanted: &'a Wanted<'a>,
    spec: &'a NetworkSpec,
    status: &'a NetworkStatus,
    rules: Vec<Rule>,
}

fn number(value: i64) -> i32 {
    i32::try_from(value).unwrap_or(i32::MAX)
}

fn is_ipv6(range: &str) -> bool {
    range.contains(':')
}

impl<'a> Rules<'a> {
    /// The rules for the group with this role, in order. `status` must name the other groups.
    pub fn of(
        role: &str,
        wanted: &'a Wanted<'a>,
        spec: &'a NetworkSpec,
        status: &'a NetworkStatus,
    ) -> Result<Vec<Rule>, Fault> {
        let mut it = Self {
            wanted,
            spec,
            status,
            rules: Vec::new(),
        };
        let machines = it.groups(&[roles::CONTROL_PLANE, roles::NODE]);
        match role {
            roles::BASTION => it.tcp("SSH", 22, &it.ranges(&wanted.bastion.allowed_cidr_blocks)),
            roles::CONTROL_PLANE => {
                it.machine(&machines);
                let clients = it.groups(&[roles::API_SERVER_LB, roles::CONTROL_PLANE, roles::NODE]);
                it.tcp(API, API_SERVER_PORT, &clients);
                it.tcp("etcd", 2379, &it.groups(&[roles::CONTROL_PLANE]));
                it.tcp("etcd peer", 2380, &it.groups(&[roles::CONTROL_PLANE]));
                it.custom(&spec.additional_control_plane_ingress_rules)?;
            }
            roles::NODE => {
                it.machine(&machines);
                it.node_ports();
                it.tcp("Kubelet API", 10250, &machines);
                it.custom(&spec.additional_node_ingress_rules)?;
            }
            roles::EKS_NODE => {
                it.ssh_from_bastion();
                it.custom(&spec.additional_control_plane_ingress_rules)?;
                it.custom(&spec.additional_node_ingress_rules)?;
            }
            _ => {
                if let Purpose::Machines {
                    balancers,
                    api_port,
                    ..
                } = &wanted.purpose
                {
                    match role {
                        roles::LB => it.network_balancers(balancers, *api_port),
                        _ => it.api_clients(balancers, *api_port)?,
                    }
                }
            }
        }
        it.rules.sort();
        Ok(it.rules)
    }

    fn machine(&mut self, machines: &[Source]) {
        for rule in self.spec.cni.iter().flat_map(|it| &it.cni_ingress_rules) {
            let ports = (number(rule.from_port), number(rule.to_port));
            self.add(&rule.description, &rule.protocol, ports, machines);
        }
        self.ssh_from_bastion();
    }

    fn ssh_from_bastion(&mut self) {
        if self.wanted.bastion.enabled {
            self.tcp("SSH", 22, &self.groups(&[roles::BASTION]));
        }
    }

    /// Each family is open to all unless a range of it is given.
    fn node_ports(&mut self) {
        let mut ranges = self.spec.node_port_ingress_rule_cidr_blocks.clone();
        for anywhere in ANYWHERE {
            if !ranges
                .iter()
                .any(|range| is_ipv6(range) == is_ipv6(anywhere))
            {
                ranges.push(anywhere.into());
            }
        }
        self.add(
            "Node Port Services",
            "tcp",
            (30000, 32767),
            &self.ranges(&ranges),
        );
    }

    /// The cluster's own machines must get in, whomever else the user admits.
    fn api_clients(&mut self, balancers: &[&LoadBalancerSpec], port: i32) -> Result<(), Fault> {
        let (anywhere, nats) = (self.ranges(&ANYWHERE), self.nat_addresses());
        let machines = match balancers.first() {
            Some(primary) if primary.is_internal() => self.vpc_ranges(),
            _ if nats.is_empty() => anywhere.clone(),
            _ => nats,
        };
        let is_open = balancers.iter().all(|it| it.ingress_rules.is_empty());
        for source in machines
            .into_iter()
            .chain(anywhere.into_iter().filter(|_| is_open))
        {
            let description = match &source {
                Source::Range(range) if is_ipv6(range) => "Kubernetes API IPv6",
                _ => API,
            };
            self.tcp(description, port, &[source]);
        }
        balancers
            .iter()
            .try_for_each(|it| self.custom(&it.ingress_rules))
    }

    fn network_balancers(&mut self, balancers: &[&LoadBalancerSpec], api_port: i32) {
        for balancer in balancers.iter().filter(|it| it.is_network()) {
            let clients = match balancer.preserve_client_ip {
                true => self.ranges(&ANYWHERE),
                false => self.vpc_ranges(),
            };
            for port in [API_SERVER_PORT, api_port] {
                self.tcp(&format!("{NLB_TRAFFIC}."), port, &clients);
            }
            for listener in &balancer.additional_listeners {
                let port = number(listener.port);
                self.tcp(&format!("{NLB_TRAFFIC} on port {port}."), port, &clients);
            }
        }
    }

    fn custom(&mut self, rules: &[IngressRule]) -> Result<(), Fault> {
        for rule in rules {
            let ports = (number(rule.from_port), number(rule.to_port));
            self.add(
                &rule.description,
                &rule.protocol,
                ports,
                &self.sources(rule)?,
            );
        }
        Ok(())
    }

    fn sources(&self, rule: &IngressRule) -> Result<Vec<Source>, Fault> {
        let lacks = |what: &str| {
            let rule = &rule.description;
            invalid(format!(
                "the ingress rule {rule:?} admits {what}, which this cluster lacks; give it another source"
            ))
        };
        if rule.nat_gateways_ips_source {
            let nats = Some(self.nat_addresses()).filter(|nats| !nats.is_empty());
            return nats.ok_or_else(|| lacks("NAT gateways"));
        }
        let ranges = rule.cidr_blocks.iter().chain(&rule.ipv6_cidr_blocks);
        let mut sources: Vec<_> = ranges
            .map(|it| Source::Range(layout::canonical(it)))
            .collect();
        let ids = rule.source_security_group_ids.iter();
        sources.extend(ids.map(|id| Source::Group(id.trim().into())));
        let mut roles: Vec<_> = rule
            .source_security_group_roles
            .iter()
            .map(|it| it.0.as_str())
            .collect();
        if sources.is_empty() && roles.is_empty() {
            roles.push(roles::CONTROL_PLANE);
        }
        let is_eks = matches!(self.wanted.purpose, Purpose::Eks { .. });
        for role in roles {
            // EKS makes one group for its control plane and its nodes, and only after ours.
            let is_later = is_eks && [roles::CONTROL_PLANE, roles::NODE].contains(&role);
            let group = self.groups(&[if is_later { roles::NODE } else { role }]);
            if group.is_empty() && !is_later {
                return Err(lacks(&format!("the security group of role {role}")));
            }
            sources.extend(group);
        }
        Ok(sources)
    }

    fn tcp(&mut self, description: &str, port: i32, sources: &[Source]) {
        self.add(description, "tcp", (port, port), sources);
    }

    /// EC2 refuses a rule twice, even under another description.
    fn add(&mut self, description: &str, protocol: &str, ports: (i32, i32), sources: &[Source]) {
        for source in sources {
            let rule = Rule::new(protocol, ports, source.clone(), description);
            if !self.rules.iter().any(|it| it.is_same(&rule)) {
                self.rules.push(rule);
            }
        }
    }

    fn groups(&self, roles: &[&str]) -> Vec<Source> {
        let ids = roles.iter().filter_map(|role| self.status.group_id(role));
        ids.map(|id| Source::Group(id.into())).collect()
    }

    /// Those of the families that the VPC has.
    fn ranges(&self, ranges: &[impl AsRef<str>]) -> Vec<Source> {
        let ranges = ranges.iter().map(AsRef::as_ref);
        let usable = ranges.filter(|range| !is_ipv6(range) || self.spec.vpc.ipv6.is_some());
        usable
            .map(|range| Source::Range(layout::canonical(range)))
            .collect()
    }

    fn vpc_ranges(&self) -> Vec<Source> {
        let ipv6 = self.spec.vpc.ipv6.iter().map(|it| &it.cidr_block);
        self.ranges(&ipv6.chain([&self.spec.vpc.cidr_block]).collect::<Vec<_>>())
    }

    fn nat_addresses(&self) -> Vec<Source> {
        let ips = self.status.nat_gateways_ips.iter();
        ips.map(|ip| Source::Range(format!("{ip}/32"))).collect()
    }
}

#[cfg(test)]
mod tests {
    use capstan_aws_api::cluster::AwsClusterSpec;
    use serde_json::{Value, json};

    use super::*;

    fn rules(role: &str, spec: Value) -> Result<Vec<String>, Fault> {
        let mut spec: AwsClusterSpec = serde_json::from_value(spec).unwrap();
        spec.network.vpc.cidr_block = "10.0.0.0/16".into();
        let groups = json!({"controlplane": {"id": "cp"}, "node": {"id": "node"}, "apiserver-lb": {"id": "lb"}});
        let status = json!({"securityGroups": groups, "natGatewaysIPs": ["192.0.2.1"]});
        let wanted = Wanted {
            tags: &spec.additional_tags,
            bastion: &spec.bastion,
            purpose: Purpose::Machines {
                balancers: spec.load_balancers().collect(),
                api_port: 443,
                has_bucket: false,
            },
        };
        let rules = Rules::of(
            role,
            &wanted,
            &spec.network,
            &serde_json::from_value(status).unwrap(),
        )?;
        let line = |it: Rule| {
            let (Source::Range(source) | Source::Group(source)) = it.source;
            format!("{} {source}", it.ports.unwrap_or_default().0)
        };
        Ok(rules.into_iter().map(line).collect())
    }

    #[test]
    fn machines_reach_the_api_whoever_else_is_admitted() {
        let own = json!([{"protocol": "tcp", "fromPort": 443, "toPort": 443, "cidrBlocks": ["198.51.100.7/24", "192.0.2.1/32"]}]);
        let clients = |it| {
            rules(
                roles::API_SERVER_LB,
                json!({"controlPlaneLoadBalancer": it}),
            )
            .unwrap()
        };
        assert_eq!(clients(json!({})), ["443 0.0.0.0/0", "443 192.0.2.1/32"]);
        assert_eq!(
            clients(json!({"ingressRules": own})),
            ["443 192.0.2.1/32", "443 198.51.100.0/24"]
        );
        assert_eq!(
            clients(json!({"scheme": "internal"})),
            ["443 0.0.0.0/0", "443 10.0.0.0/16"]
        );
    }

    #[test]
    fn a_rule_admits_the_control_plane_unless_it_names_a_source() {
        let node = |rule| {
            rules(
                roles::NODE,
                json!({"network": {"additionalNodeIngressRules": [rule]}}),
            )
        };
        let found = node(json!({"protocol": "tcp", "fromPort": 1, "toPort": 1})).unwrap();
        assert_eq!(found, ["1 cp", "10250 cp", "10250 node", "30000 0.0.0.0/0"]);
        let fault = node(json!({"sourceSecurityGroupRoles": ["bastion"]})).unwrap_err();
        assert!(fault.why().message.contains("role bastion"), "{fault}");
    }
}
