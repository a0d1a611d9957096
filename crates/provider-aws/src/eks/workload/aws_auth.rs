//! The aws-auth ConfigMap, which EKS and people write to as well.

use std::collections::BTreeSet;

use capstan_aws::Aws;
use capstan_aws_api::eks::AuthenticatorConfig;
use capstan_reconcile::{Fault, Progress};
use capstan_workload::Workload;
use serde_json::{Map, Value, json};

use super::{CONFIG_MAP, SYSTEM};

const NAME: &str = "aws-auth";
/// Each key of the ConfigMap, with the field that its entries are known by.
const LISTS: [(&str, &str); 2] = [("mapRoles", "rolearn"), ("mapUsers", "userarn")];

/// Adds the spec's entries and one for the role of each instance profile, and removes those of
/// `applied` that the spec has dropped. A node's entry stays, as the node may outlive its Machine.
pub async fn converge(
    workload: &Workload,
    aws: &Aws,
    config: Option<&AuthenticatorConfig>,
    profiles: Option<&BTreeSet<String>>,
    applied: &mut Vec<Value>,
) -> Result<Progress, Fault> {
    let listed = entries(config);
    let profiles: Vec<_> = profiles.into_iter().flatten().collect();
    if listed.is_empty() && profiles.is_empty() && applied.is_empty() {
        return Ok(Progress::Done);
    }
    let maps = workload.objects(&CONFIG_MAP, SYSTEM);
    let found = maps.get(NAME).await?;
    let roles = read(found.as_ref(), "mapRoles")?;
    let (mut wanted, mut unknown) = (listed.clone(), Vec::new());
    for profile in profiles {
        // aws-auth knows a role without its path.
        let entry = node_entry(&aws.iam_arn(&format!("role/{profile}")));
        let is_mapped = |it: &Value| it["rolearn"] == entry["rolearn"];
        if roles
            .iter()
            .any(|it| is_mapped(it) && !applied.contains(it))
            || listed.iter().any(is_mapped)
        {
            continue;
        }
        match aws.role(profile).await? {
            Some(_) => wanted.push(entry),
            None => unknown.push(profile.as_str()),
        }
    }
    let mut data = Map::new();
    for (key, field) in LISTS {
        let before = read(found.as_ref(), key)?;
        let after = revised(&before, field, &wanted, applied);
        if after != before {
            data.insert(key.into(), write(&after)?.into());
        }
    }
    match &found {
        _ if data.is_empty() => {}
        Some(found) => maps.patch(found, json!({"data": data})).await?,
        None => {
            maps.create(json!({"metadata": {"name": NAME}, "data": data}))
                .await?
        }
    }
    let is_nodes = |it: &Value| {
        it["groups"]
            .as_array()
            .is_some_and(|all| all.contains(&json!("system:nodes")))
    };
    let is_seen_to = unknown.is_empty() || listed.iter().any(is_nodes);
    *applied = listed;
    if is_seen_to {
        return Ok(Progress::Done);
    }
    let message = format!(
        "no IAM role is named as instance profile {}; give its role in \
         spec.iamAuthenticatorConfig.mapRoles, with the group system:nodes",
        unknown.join(", ")
    );
    Err(Fault::rejected("NodeRoleNotFound", message))
}

fn entries(config: Option<&AuthenticatorConfig>) -> Vec<Value> {
    let entry = |field: &str, arn: &str, username: &str, groups: &[String]| json!({field: arn.trim(), "username": username.trim(), "groups": groups});
    let roles = config.iter().flat_map(|it| &it.map_roles);
    let roles = roles.map(|it| entry("rolearn", &it.rolearn, &it.username, &it.groups));
    let users = config.iter().flat_map(|it| &it.map_users);
    let users = users.map(|it| entry("userarn", &it.userarn, &it.username, &it.groups));
    roles.chain(users).collect()
}

fn node_entry(role_arn: &str) -> Value {
    json!({
        "rolearn": role_arn,
        "username": "system:node:{{EC2PrivateDNSName}}",
        "groups": ["system:bootstrappers", "system:nodes"],
    })
}

fn revised(found: &[Value], field: &str, wanted: &[Value], applied: &[Value]) -> Vec<Value> {
    let mut entries = found.to_vec();
    entries.retain(|it| wanted.contains(it) || !applied.contains(it));
    for entry in wanted.iter().filter(|it| it[field].is_string()) {
        if !entries.contains(entry) {
            entries.push(entry.clone());
        }
    }
    entries
}

/// A list that cannot be read is never written over.
fn read(config_map: Option<&Value>, key: &str) -> Result<Vec<Value>, Fault> {
    let text = config_map.and_then(|it| it["data"][key].as_str());
    let text = text.unwrap_or_default().trim_start_matches('\u{feff}');
    match serde_saphyr::from_str::<Option<Vec<Value>>>(text) {
        _ if text.trim().is_empty() => Ok(Vec::new()),
        Ok(entries) => Ok(entries.unwrap_or_default()),
        Err(_) => {
            let message =
                format!("{key} in ConfigMap kube-system/{NAME} is no YAML list; correct it");
            Err(Fault::rejected("InvalidAwsAuth", message))
        }
    }
}

fn write(entries: &[Value]) -> Result<String, Fault> {
    serde_saphyr::to_string(&entries)
        .map_err(|_| Fault::rejected("InternalError", "aws-auth cannot be written as YAML"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_spec_has_dropped_is_removed() {
        let [theirs, old, new] = ["theirs", "old", "new"].map(|it| json!({"rolearn": it}));
        let wanted = [new.clone(), json!({"userarn": "person"})];
        let found = [old.clone(), theirs.clone()];
        assert_eq!(revised(&found, "rolearn", &wanted, &[old]), [theirs, new]);
    }

    #[test]
    fn entries_read_back_as_they_were_written() {
        let odd =
            json!({"rolearn": "a: b", "username": "no", "groups": ["1", "- x\n#"], "more": 1});
        for entries in [vec![node_entry("arn:aws:iam::1:role/a"), odd], Vec::new()] {
            let map = json!({"data": {"mapRoles": write(&entries).unwrap()}});
            assert_eq!(read(Some(&map), "mapRoles").unwrap(), entries);
        }
        assert!(read(Some(&json!({"data": {"mapRoles": "a: b"}})), "mapRoles").is_err());
    }
}
