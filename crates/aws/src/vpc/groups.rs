use aws_sdk_ec2::operation::describe_security_groups::builders::DescribeSecurityGroupsFluentBuilder as Groups;
use aws_sdk_ec2::types::{self, IpPermission, IpRange, Ipv6Range, ResourceType, UserIdGroupPair};

use super::{Filter, nonempty};
use crate::calls::{Call, EC2};
use crate::ec2::{plain_tags, tag_specification};
use crate::{Aws, Reply, Tags, text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SecurityGroup {
    pub id: String,
    pub name: String,
    pub vpc: String,
    /// Rules whose source is a prefix list are left out, here and below.
    pub ingress: Vec<Rule>,
    pub egress: Vec<Rule>,
    pub tags: Tags,
}

/// What one source may send. Build it with [`Rule::new`], which spells it as EC2 would.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Rule {
    pub protocol: String,
    /// `None` in a protocol that has no ports.
    pub ports: Option<(i32, i32)>,
    pub source: Source,
    pub description: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// An IPv4 or IPv6 range.
    Range(String),
    Group(String),
}

impl Rule {
    pub fn new(protocol: &str, ports: (i32, i32), source: Source, description: &str) -> Self {
        let protocol = protocol.trim().to_lowercase();
        let protocol = match protocol.as_str() {
            "1" => "icmp",
            "6" => "tcp",
            "17" => "udp",
            "icmpv6" => "58",
            "all" => "-1",
            other => other,
        };
        Self {
            ports: matches!(protocol, "tcp" | "udp" | "icmp" | "58").then_some(ports),
            protocol: protocol.into(),
            source,
            description: description.into(),
        }
    }

    /// EC2 tells rules apart by all but their description.
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.protocol, self.ports, &self.source) == (&other.protocol, other.ports, &other.source)
    }

    fn wire(&self, description: &str) -> IpPermission {
        let description = nonempty(description);
        let permission = IpPermission::builder()
            .ip_protocol(&self.protocol)
            .set_from_port(self.ports.map(|(from, _)| from))
            .set_to_port(self.ports.map(|(_, to)| to));
        let permission = match &self.source {
            Source::Range(range) if range.contains(':') => {
                let range = Ipv6Range::builder().cidr_ipv6(range);
                permission.ipv6_ranges(range.set_description(description).build())
            }
            Source::Range(range) => {
                let range = IpRange::builder().cidr_ip(range);
                permission.ip_ranges(range.set_description(description).build())
            }
            Source::Group(id) => {
                let pair = UserIdGroupPair::builder().group_id(id);
                permission.user_id_group_pairs(pair.set_description(description).build())
            }
        };
        permission.build()
    }
}

fn rules(permissions: &[IpPermission]) -> Vec<Rule> {
    let mut rules = Vec::new();
    for it in permissions {
        let ports = (it.from_port.unwrap_or(-1), it.to_port.unwrap_or(-1));
        let mut add = |source, description: Option<&str>| {
            let protocol = text(it.ip_protocol());
            rules.push(Rule::new(&protocol, ports, source, &text(description)));
        };
        for range in it.ip_ranges() {
            add(Source::Range(text(range.cidr_ip())), range.description());
        }
        for range in it.ipv6_ranges() {
            add(Source::Range(text(range.cidr_ipv6())), range.description());
        }
        for pair in it.user_id_group_pairs() {
            add(Source::Group(text(pair.group_id())), pair.description());
        }
    }
    rules.sort();
    rules
}

fn read(group: &types::SecurityGroup) -> SecurityGroup {
    SecurityGroup {
        id: text(group.group_id()),
        name: text(group.group_name()),
        vpc: text(group.vpc_id()),
        ingress: rules(group.ip_permissions()),
        egress: rules(group.ip_permissions_egress()),
        tags: plain_tags(group.tags()),
    }
}

fn describe(group: &SecurityGroup, rules: &[Rule]) -> String {
    let describe = |rule: &Rule| {
        let (Source::Range(source) | Source::Group(source)) = &rule.source;
        let ports = rule.ports.map(|(from, to)| format!(" {from}-{to}"));
        format!("{}{} {source}", rule.protocol, ports.unwrap_or_default())
    };
    let rules: Vec<_> = rules.iter().map(describe).collect();
    format!(
        "rules of {} ({}): {}",
        group.name,
        group.id,
        rules.join(", ")
    )
}

impl Aws {
    pub fn security_groups<'a>(&'a self, filters: &[Filter]) -> Reply<'a, Vec<SecurityGroup>> {
        let call = |it: Groups| Call::new(EC2, "DescribeSecurityGroups", it.send());
        list!(
            self,
            filters,
            describe_security_groups.set_filters,
            call,
            security_groups,
            read
        )
    }

    pub fn create_security_group<'a>(
        &'a self,
        vpc: &'a str,
        name: &'a str,
        description: &str,
        tags: &'a Tags,
    ) -> Reply<'a, SecurityGroup> {
        let request = (self.clients.ec2.create_security_group())
            .vpc_id(vpc)
            .group_name(name)
            .description(description)
            .tag_specifications(tag_specification(ResourceType::SecurityGroup, tags));
        Box::pin(async move {
            let call = Call::new(EC2, "CreateSecurityGroup", request.send());
            let reply = self.create(format!("security group {name}"), call).await?;
            Ok(SecurityGroup {
                id: text(reply.group_id()),
                name: name.into(),
                vpc: vpc.into(),
                tags: tags.clone(),
                ..SecurityGroup::default()
            })
        })
    }

    /// One rule that is already there fails them all, as a passing fault.
    pub fn authorize_ingress<'a>(&'a self, group: &SecurityGroup, rules: &[Rule]) -> Reply<'a, ()> {
        let permissions = rules.iter().map(|rule| rule.wire(&rule.description));
        let request = self.clients.ec2.authorize_security_group_ingress();
        let request = request.group_id(&group.id);
        let request = request.set_ip_permissions(Some(permissions.collect()));
        let call = Call::new(EC2, "AuthorizeSecurityGroupIngress", request.send());
        Box::pin(self.update(describe(group, rules), call))
    }

    pub fn revoke_ingress<'a>(&'a self, group: &SecurityGroup, rules: &[Rule]) -> Reply<'a, ()> {
        let permissions = rules.iter().map(|rule| rule.wire(""));
        let request = self.clients.ec2.revoke_security_group_ingress();
        let request = request.group_id(&group.id);
        let request = request.set_ip_permissions(Some(permissions.collect()));
        let call = Call::new(EC2, "RevokeSecurityGroupIngress", request.send());
        Box::pin(self.update(describe(group, rules), call))
    }

    pub fn revoke_egress<'a>(&'a self, group: &SecurityGroup, rules: &[Rule]) -> Reply<'a, ()> {
        let permissions = rules.iter().map(|rule| rule.wire(""));
        let request = self.clients.ec2.revoke_security_group_egress();
        let request = request.group_id(&group.id);
        let request = request.set_ip_permissions(Some(permissions.collect()));
        let call = Call::new(EC2, "RevokeSecurityGroupEgress", request.send());
        Box::pin(self.update(format!("outbound {}", describe(group, rules)), call))
    }

    pub fn delete_security_group<'a>(&'a self, group: &SecurityGroup) -> Reply<'a, ()> {
        let request = self.clients.ec2.delete_security_group().group_id(&group.id);
        let call = Call::new(EC2, "DeleteSecurityGroup", request.send());
        Box::pin(self.delete(
            format!("security group {} ({})", group.name, group.id),
            call,
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_equals_what_ec2_makes_of_it() {
        let rule = |protocol, ports| Rule::new(protocol, ports, Source::Group("sg-1".into()), "");
        for (asked, stored) in [
            (rule("6", (1, 2)), rule("tcp", (1, 2))),
            (rule("UDP", (1, 2)), rule("udp", (1, 2))),
            (rule("58", (-1, -1)), rule("icmpv6", (-1, -1))),
            (rule("4", (-1, 65535)), rule("4", (-1, -1))),
        ] {
            assert_eq!(rules(&[asked.wire("")]), [stored]);
        }
        assert!(!rule("tcp", (1, 2)).is_same(&rule("tcp", (1, 3))));
    }
}
