//! Changes to a cluster itself, and the rules that they share with its creation.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use capstan_testbed::plane::{items, text};
use ipnet::IpNet;
use serde_json::{Value, json};

use super::Cluster;
use super::request::{Answer, Request, invalid, merged, missing, require};

pub(super) const MODES: [&str; 3] = ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"];
const MINORS: RangeInclusive<u32> = 28..=36;
const LOGS: [&str; 5] = [
    "api",
    "audit",
    "authenticator",
    "controllerManager",
    "scheduler",
];

/// The minor number of a version that EKS offers.
pub(super) fn minor(version: &str) -> Answer<u32> {
    let minor = version.strip_prefix("1.").and_then(|it| it.parse().ok());
    let minor = minor.filter(|it| MINORS.contains(it));
    minor.ok_or_else(|| invalid(format!("unsupported Kubernetes version {version}")))
}

pub(super) fn version(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    cluster.require_idle(&None)?;
    let (from, to) = (
        text(&cluster.view, "/version"),
        request.required("version")?,
    );
    require(
        minor(to)? == minor(from)? + 1,
        format!("Unsupported Kubernetes minor version update from {from} to {to}"),
    )?;
    cluster.update(None, "VersionUpdate", json!({"version": to}))
}

pub(super) fn config(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    cluster.require_idle(&None)?;
    let sorts = [
        ("resourcesVpcConfig", "EndpointAccessUpdate"),
        ("logging", "LoggingUpdate"),
        ("accessConfig", "AccessConfigUpdate"),
        ("upgradePolicy", "UpgradePolicyUpdate"),
    ];
    let asked: Vec<_> = sorts.into_iter().filter(|it| request.has(it.0)).collect();
    let [(field, type_)] = asked[..] else {
        return Err(invalid("Only one type of update can be allowed."));
    };
    let (old, asked) = (&cluster.view[field], &request.body[field]);
    let new = match field {
        "logging" => logging(old, asked)?,
        "resourcesVpcConfig" => {
            let is_ipv6 = cluster.view["kubernetesNetworkConfig"]["ipFamily"] == "ipv6";
            checked_access(merged(old.clone(), asked.clone()), is_ipv6)?
        }
        "accessConfig" => {
            let rank = |it: &Value| {
                MODES
                    .iter()
                    .position(|mode| it["authenticationMode"] == *mode)
            };
            let is_next = rank(old).map(|it| it + 1) == rank(asked);
            require(is_next, "Unsupported authentication mode update")?;
            asked.clone()
        }
        _ => {
            let is_known = ["STANDARD", "EXTENDED"].contains(&text(asked, "/supportType"));
            require(is_known, "Invalid supportType")?;
            asked.clone()
        }
    };
    require(
        *old != new,
        "Cluster is already at the desired configuration",
    )?;
    cluster.update(None, type_, json!({field: new}))
}

pub(super) fn encryption(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    cluster.require_idle(&None)?;
    let is_first = cluster.view["encryptionConfig"].is_null();
    require(is_first, "Encryption is already enabled for the cluster")?;
    let outcome = json!({"encryptionConfig": checked_encryption(request)?});
    cluster.update(None, "AssociateEncryptionConfig", outcome)
}

pub(super) fn describe(cluster: &Cluster, request: &Request<'_>) -> Answer {
    let found = cluster
        .updates
        .iter()
        .find(|it| it["id"] == request.name(1));
    Ok(json!({"update": found.ok_or_else(|| missing("No update found."))?}))
}

pub(super) fn checked_encryption(request: &Request<'_>) -> Answer {
    let [config] = items(&request.body, "/encryptionConfig") else {
        return Err(invalid("Exactly one encryption configuration is allowed"));
    };
    let is_key = text(config, "/provider/keyArn").starts_with("arn:aws:kms:");
    require(is_key, "The keyArn is not valid")?;
    let only_secrets = items(config, "/resources").iter().all(|it| it == "secrets");
    require(only_secrets, "The only supported resource is secrets")?;
    Ok(json!([config]))
}

/// Returns the ranges in an order of EKS's own.
pub(super) fn checked_access(mut config: Value, is_ipv6: bool) -> Answer {
    require(
        config["endpointPublicAccess"] == true || config["endpointPrivateAccess"] == true,
        "Private and public endpoint access cannot both be false",
    )?;
    let mut ranges = BTreeSet::new();
    for range in items(&config, "/publicAccessCidrs") {
        let parsed = range.as_str().and_then(|it| it.parse::<IpNet>().ok());
        let parsed = parsed.filter(|it| *it == it.trunc() && (is_ipv6 || it.addr().is_ipv4()));
        let refusal = || invalid(format!("The CIDR {range} is invalid in publicAccessCidrs"));
        ranges.insert(parsed.ok_or_else(refusal)?.to_string());
    }
    config["publicAccessCidrs"] = ranges.into_iter().rev().collect();
    Ok(config)
}

/// A type that a request does not name stays as it was.
pub(super) fn logging(old: &Value, asked: &Value) -> Answer {
    let setups = || {
        [old, asked]
            .into_iter()
            .flat_map(|it| items(it, "/clusterLogging"))
    };
    let mut types = setups().flat_map(|it| items(it, "/types"));
    let is_known = |type_: &Value| LOGS.iter().any(|it| type_ == it);
    require(types.all(is_known), "Invalid log type")?;
    let is_on = |log: &&str| {
        let last = setups().rfind(|it| items(it, "/types").iter().any(|it| it == log));
        last.is_some_and(|it| it["enabled"] == true)
    };
    let (on, off): (Vec<_>, Vec<_>) = LOGS.into_iter().partition(is_on);
    let setups = [(on, true), (off, false)].into_iter();
    let setups = setups.filter(|(types, _)| !types.is_empty());
    let setups = setups.map(|(types, enabled)| json!({"types": types, "enabled": enabled}));
    Ok(json!({"clusterLogging": setups.collect::<Vec<_>>()}))
}
