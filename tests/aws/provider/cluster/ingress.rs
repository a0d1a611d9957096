//! Ingress rules with every sort of source, and their evidence.

use anyhow::Result;
use capstan_testbed::plane::{items, text};
use capstan_tests_aws::{Bed, Kind};
use serde_json::{Value, json};

use super::{group_id, rules};

/// One rule with each sort of source. Each list gets ports of its own.
pub(super) fn ingress(port: u16, group: &str, role: &str) -> Value {
    let sources = [
        json!({"cidrBlocks": ["198.51.100.0/24"], "ipv6CidrBlocks": ["2001:db8:7::/48"]}),
        json!({"sourceSecurityGroupRoles": [role]}),
        json!({"natGatewaysIPsSource": true}),
        json!({"sourceSecurityGroupIds": [group]}),
    ];
    let rules = sources
        .into_iter()
        .zip((port..).step_by(2))
        .map(|(mut rule, port)| {
            (rule["description"], rule["protocol"]) = (format!("rule {port}").into(), "udp".into());
            (rule["fromPort"], rule["toPort"]) = (port.into(), (port + 1).into());
            rule
        });
    rules.collect()
}

/// Whether the cluster's group of that role has every rule at the pointer, for every source.
pub(super) async fn admits(bed: &Bed, cluster: &Value, role: &str, pointer: &str) -> Result<bool> {
    let found = rules(
        &bed.aws
            .get(Kind::SecurityGroup, group_id(cluster, role))
            .await?,
    );
    let texts = |it: &Value, list: &str| -> Vec<String> {
        items(it, list)
            .iter()
            .map(|it| text(it, "").into())
            .collect()
    };
    Ok(items(cluster, pointer).iter().all(|rule| {
        let mut sources = ["/cidrBlocks", "/ipv6CidrBlocks", "/sourceSecurityGroupIds"]
            .map(|list| texts(rule, list))
            .concat();
        let roles = texts(rule, "/sourceSecurityGroupRoles");
        sources.extend(roles.iter().map(|role| group_id(cluster, role).into()));
        if rule["natGatewaysIPsSource"] == true {
            sources.extend(
                texts(cluster, "/status/networkStatus/natGatewaysIPs")
                    .iter()
                    .map(|ip| format!("{ip}/32")),
            );
        }
        let (from, to, description) = (
            &rule["fromPort"],
            &rule["toPort"],
            text(rule, "/description"),
        );
        let is_admitted =
            |source| found.contains(&format!("udp {from}-{to} {source} {description}"));
        !sources.is_empty() && sources.iter().all(is_admitted)
    }))
}

/// The cluster's groups do not exist before it does, so a rule names one only afterwards.
pub(super) async fn add_rules(
    bed: &Bed,
    cluster: &Value,
    spec: Value,
    role: &str,
    last: &str,
) -> Result<Value> {
    let cluster = bed.edit(cluster, spec).await?;
    let arrived = async || {
        anyhow::ensure!(
            admits(bed, &cluster, role, last).await?,
            "the rules are missing"
        );
        Ok(())
    };
    bed.until(&cluster, "the rules", arrived).await?;
    bed.ready(&cluster).await
}
