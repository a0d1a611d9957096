//! Security groups. Their rules are kept here: moto tells rules apart by their descriptions, applies
//! half of a refused request, and needs ports for protocols that have none.

use ipnet::IpNet;
use serde_json::{Value, json};

use super::World;
use crate::Kind;
use crate::error::{Answer, ApiError, require};
use crate::json::Json;

const MOST_RULES: usize = 60;
const DESCRIPTION_SIGNS: &str = ". _-:/()#,@[]+=&;{}!$*";
/// The list in a permission, and the member that names the peer.
const PEERS: [(&str, &str); 4] = [
    ("IpRanges", "CidrIp"),
    ("Ipv6Ranges", "CidrIpv6"),
    ("UserIdGroupPairs", "GroupId"),
    ("PrefixListIds", "PrefixListId"),
];
const DIRECTIONS: [&str; 2] = ["IpPermissions", "IpPermissionsEgress"];

/// By direction.
pub(super) type Rules = [Vec<Rule>; 2];

#[derive(Clone)]
pub(super) struct Rule {
    /// The protocol and ports.
    traffic: Value,
    list: &'static str,
    peer: Value,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        let name = |rule: &Self| rule.peer.only(&PEERS.map(|it| it.1));
        self.traffic == other.traffic && name(self) == name(other)
    }
}

fn traffic(permission: &Value) -> Answer {
    let protocol = permission["IpProtocol"].str().to_lowercase();
    let protocol = match protocol.as_str() {
        "1" => "icmp",
        "6" => "tcp",
        "17" => "udp",
        "58" => "icmpv6",
        "all" => "-1",
        other => other,
    };
    let (from, to) = (
        permission["FromPort"].as_i64(),
        permission["ToPort"].as_i64(),
    );
    match protocol {
        "tcp" | "udp" => {
            let is_range = from
                .zip(to)
                .is_some_and(|(from, to)| 0 <= from && from <= to && to <= 65535);
            require!(
                is_range,
                "InvalidParameterValue",
                "Must specify a valid range of ports with TCP/UDP."
            );
        }
        "icmp" | "icmpv6" => {}
        _ => {
            require!(
                protocol == "-1" || protocol.parse::<u8>().is_ok(),
                "InvalidParameterValue",
                "Invalid value '{protocol}' for IP protocol."
            );
            return Ok(json!({"IpProtocol": protocol}));
        }
    }
    Ok(json!({"IpProtocol": protocol, "FromPort": from.unwrap_or(-1), "ToPort": to.unwrap_or(-1)}))
}

fn check_description(text: &str) -> Answer<()> {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || DESCRIPTION_SIGNS.contains(it);
    require!(
        text.len() < 256 && text.chars().all(is_allowed),
        "InvalidParameterValue",
        "Valid descriptions are strings less than 256 characters from the following set: a-zA-Z0-9{DESCRIPTION_SIGNS}"
    );
    Ok(())
}

/// One rule for each peer of each permission.
fn rules_in(permissions: &Value) -> Answer<Vec<Rule>> {
    let mut rules = Vec::new();
    for permission in permissions.list() {
        for (list, name) in PEERS {
            for peer in permission[list].list() {
                let mut peer = peer.clone();
                check_description(peer["Description"].str())?;
                if name.starts_with("Cidr") {
                    let block = peer[name]
                        .str()
                        .parse::<IpNet>()
                        .ok()
                        .filter(|it| it.addr().is_ipv4() == (name == "CidrIp"));
                    let malformed = || {
                        ApiError::new(
                            "InvalidParameterValue",
                            format!("CIDR block {} is malformed", peer[name]),
                        )
                    };
                    peer[name] = block.ok_or_else(malformed)?.trunc().to_string().into();
                }
                rules.push(Rule {
                    traffic: traffic(permission)?,
                    list,
                    peer,
                });
            }
        }
    }
    Ok(rules)
}

/// As EC2 lists them: one permission for each protocol and range, in an order of its own.
fn permissions(rules: &[Rule]) -> Value {
    let mut all: Vec<Value> = Vec::new();
    for (index, first) in rules.iter().enumerate().rev() {
        if rules[..index].iter().all(|it| it.traffic != first.traffic) {
            let mut permission = first.traffic.clone();
            for (list, _) in PEERS {
                let alike = rules
                    .iter()
                    .rev()
                    .filter(|it| it.traffic == first.traffic && it.list == list);
                permission[list] = alike.map(|it| it.peer.clone()).collect();
            }
            all.push(permission);
        }
    }
    all.into()
}

impl World {
    pub(super) async fn firewall(&mut self, action: &str, params: &Value) -> Answer<Option<Value>> {
        match action {
            "CreateSecurityGroup" => {
                let name = params["GroupName"].str();
                require!(
                    !name.starts_with("sg-"),
                    "InvalidParameterValue",
                    "Group names may not be in the format sg-*."
                );
                check_description(name)?;
                check_description(params["Description"].str())?;
                self.need(Kind::Vpc, params["VpcId"].str()).await?;
                let (id, reply) = self.create(Kind::SecurityGroup, action, params).await?;
                Ok(Some(reply.with(&json!({"Tags": self.tags_of(&id)}))))
            }
            "DeleteSecurityGroup" => {
                self.check_group_is_unused(params["GroupId"].str()).await?;
                self.moto("ec2", action, params).await.map(Some)
            }
            "AuthorizeSecurityGroupIngress"
            | "AuthorizeSecurityGroupEgress"
            | "RevokeSecurityGroupIngress"
            | "RevokeSecurityGroupEgress" => self.change_rules(action, params).await.map(Some),
            _ => Ok(None),
        }
    }

    pub(super) fn complete_rules(&self, group: &mut Value) {
        if let Some(rules) = self.rules.get(group["GroupId"].str()) {
            for (direction, rules) in DIRECTIONS.into_iter().zip(rules) {
                group[direction] = permissions(rules);
            }
        }
    }

    pub(super) async fn check_groups(&mut self, ids: &Value, vpc: &Value) -> Answer<()> {
        for id in ids.strs() {
            let group = self
                .find(Kind::SecurityGroup, id)
                .await?
                .filter(|it| it["GroupId"] == id);
            let group = group.ok_or_else(|| Kind::SecurityGroup.missing(id))?;
            require!(
                group["VpcId"] == *vpc,
                "InvalidParameter",
                "Security group {id} and {} belong to different networks.",
                vpc.str()
            );
        }
        Ok(())
    }

    async fn check_group_is_unused(&mut self, id: &str) -> Answer<()> {
        let group = self.need(Kind::SecurityGroup, id).await?;
        require!(
            group["GroupName"] != "default",
            "CannotDelete",
            "the specified group: \"{id}\" name: \"default\" cannot be deleted by a user"
        );
        let mut users = self.having(Kind::NetworkInterface, "group-id", id).await?;
        for filter in ["ip-permission.group-id", "egress.ip-permission.group-id"] {
            users.extend(self.having(Kind::SecurityGroup, filter, id).await?);
        }
        require!(
            users.iter().all(|it| it["GroupId"] == id),
            "DependencyViolation",
            "resource {id} has a dependent object"
        );
        Ok(())
    }

    async fn change_rules(&mut self, action: &str, params: &Value) -> Answer {
        let id = params["GroupId"].str();
        let group = self.need(Kind::SecurityGroup, id).await?;
        let mut all = [
            rules_in(&group[DIRECTIONS[0]])?,
            rules_in(&group[DIRECTIONS[1]])?,
        ];
        let rules = &mut all[usize::from(action.ends_with("Egress"))];
        let asked = rules_in(&params["IpPermissions"])?;
        require!(
            !asked.is_empty(),
            "MissingParameter",
            "The request must contain the parameter ipPermissions"
        );
        for mut rule in asked {
            if action.starts_with("Revoke") {
                require!(
                    rules.contains(&rule),
                    "InvalidPermission.NotFound",
                    "The specified rule does not exist in this security group."
                );
                rules.retain(|it| *it != rule);
                continue;
            }
            require!(
                !rules.contains(&rule),
                "InvalidPermission.Duplicate",
                "the specified rule \"peer: {}, {}\" already exists",
                rule.peer,
                rule.traffic
            );
            if let Some(peer) = rule.peer["GroupId"].as_str() {
                self.check_groups(&json!([peer]), &group["VpcId"]).await?;
                rule.peer["UserId"] = self.place.account.as_str().into();
            }
            rules.push(rule);
        }
        for other_family in ["IpRanges", "Ipv6Ranges"] {
            let count = rules.iter().filter(|it| it.list != other_family).count();
            require!(
                count <= MOST_RULES,
                "RulesPerSecurityGroupLimitExceeded",
                "The maximum number of rules per security group has been reached."
            );
        }
        self.rules.insert(id.into(), all);
        Ok(json!({"Return": true}))
    }
}
