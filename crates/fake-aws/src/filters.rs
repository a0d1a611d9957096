//! The `Filters` of EC2 and Auto Scaling. moto knows only some, and ignores others.

use serde_json::Value;

use crate::Kind;
use crate::json::Json;

/// Where a filter's name does not spell the path to its member.
fn path(kind: Kind, name: &str) -> &str {
    match (kind, name) {
        (Kind::Vpc, "cidr") | (Kind::Subnet, "cidr" | "cidrBlock") => "cidr-block",
        (Kind::Subnet, "availabilityZone") => "availability-zone",
        (Kind::Instance, "availability-zone") => "placement.availability-zone",
        (Kind::Instance, "instance-state-name") => "state.name",
        (Kind::Instance, "instance-state-code") => "state.code",
        (Kind::Instance, "host-id") => "placement.host-id",
        (Kind::Instance, "ip-address") => "public-ip-address",
        (Kind::Instance, "instance.group-id" | "group-id") => "security-group.group-id",
        (Kind::Instance, "instance.group-name") => "security-group.group-name",
        (Kind::NetworkInterface, "group-id") => "group.group-id",
        (Kind::NetworkInterface, "group-name") => "group.group-name",
        (Kind::SecurityGroup, "ip-permission.group-id") => {
            "ip-permission.user-id-group-pair.group-id"
        }
        (Kind::SecurityGroup, "egress.ip-permission.group-id") => {
            "ip-permissions-egress.user-id-group-pair.group-id"
        }
        (Kind::SecurityGroup, "ip-permission.cidr") => "ip-permission.ip-range.cidr-ip",
        (Kind::SecurityGroup, "ip-permission.protocol") => "ip-permission.ip-protocol",
        (Kind::VpcEndpoint, "vpc-endpoint-state") | (Kind::Volume, "status") => "state",
        (Kind::Image, "is-public") => "public",
        (_, "tag-key") => "tag.key",
        (_, "tag-value") => "tag.value",
        _ => name,
    }
}

fn collect(value: &Value, path: &[&str], found: &mut Vec<String>) {
    match (value, path.split_first()) {
        (Value::Array(items), _) => items.iter().for_each(|it| collect(it, path, found)),
        (Value::Object(members), Some((step, rest))) => {
            let step = step.replace('-', "");
            let is_meant = |name: &str| {
                let ending = name
                    .split_at_checked(step.len())
                    .filter(|it| it.0.eq_ignore_ascii_case(&step));
                ending.is_some_and(|it| ["", "s", "es", "Set"].contains(&it.1))
            };
            let meant = members.iter().filter(|it| is_meant(it.0));
            meant.for_each(|it| collect(it.1, rest, found));
        }
        (Value::String(text), None) => found.push(text.clone()),
        (Value::Bool(_) | Value::Number(_), None) => found.push(value.to_string()),
        _ => {}
    }
}

/// `*` stands for any text and `?` for one character or none, unless a backslash precedes it.
fn fits(pattern: &[u8], text: &[u8]) -> bool {
    match pattern {
        [] => text.is_empty(),
        [b'*', rest @ ..] => (0..=text.len()).any(|skip| fits(rest, &text[skip..])),
        [b'?', rest @ ..] => fits(rest, text) || text.get(1..).is_some_and(|it| fits(rest, it)),
        [b'\\', byte, rest @ ..] | [byte, rest @ ..] => {
            text.first() == Some(byte) && fits(rest, &text[1..])
        }
    }
}

pub(crate) fn passes(kind: Kind, resource: &Value, filters: &Value) -> bool {
    filters.list().iter().all(|filter| {
        let (name, mut found) = (filter["Name"].str(), Vec::new());
        match name.strip_prefix("tag:") {
            Some(key) => found.extend(crate::tags(resource).remove(key)),
            None => collect(
                resource,
                &path(kind, name).split('.').collect::<Vec<_>>(),
                &mut found,
            ),
        }
        let is_wanted = |text: &String| {
            filter["Values"].strs().iter().any(|pattern| match kind {
                Kind::AutoScalingGroup => pattern == text,
                _ => fits(pattern.as_bytes(), text.as_bytes()),
            })
        };
        found.iter().any(is_wanted)
    })
}
