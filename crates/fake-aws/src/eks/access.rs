//! Access entries and their policies, which change at once.

use capstan_testbed::plane::{items, text};
use serde_json::{Value, json};

use super::request::{Answer, Request, invalid, missing, require, untimely};
use super::state::now;
use super::{Cluster, Part, tags};

const NODE_TYPES: [&str; 6] = [
    "EC2_LINUX",
    "EC2_WINDOWS",
    "FARGATE_LINUX",
    "EC2",
    "HYBRID_LINUX",
    "HYPERPOD_LINUX",
];
const POLICIES: &str = "arn:aws:eks::aws:cluster-access-policy/";

pub(super) fn answer(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    if cluster.view["accessConfig"]["authenticationMode"] == "CONFIG_MAP" {
        return Err(untimely(
            "The cluster's authentication mode must be set to one of [API, API_AND_CONFIG_MAP] to \
             perform this operation.",
        ));
    }
    match request.operation {
        "CreateAccessEntry" => return create(cluster, request),
        "ListAccessEntries" => {
            return request.page("accessEntries", cluster.names(Part::AccessEntry));
        }
        _ => {}
    }
    let principal = request.name(1);
    let mut entry = cluster.find(Part::AccessEntry, principal)?.clone();
    let key = (Part::AccessEntry, principal.to_owned());
    match request.operation {
        "UpdateAccessEntry" => {
            identify(&mut entry, request)?;
            cluster.parts.insert(key, entry.clone());
            Ok(json!({"accessEntry": entry}))
        }
        "DeleteAccessEntry" => {
            cluster.parts.remove(&key);
            cluster.policies.retain(|(of, _), _| of != principal);
            Ok(json!({}))
        }
        "AssociateAccessPolicy" => associate(cluster, &entry, request),
        "ListAssociatedAccessPolicies" => {
            let own = cluster.policies.iter().filter(|(it, _)| it.0 == principal);
            request.page("associatedAccessPolicies", own.map(|(_, policy)| policy))
        }
        "DisassociateAccessPolicy" => {
            let removed = (cluster.policies).remove(&(principal.into(), request.name(2).into()));
            (removed.map(|_| json!({}))).ok_or_else(|| missing("The policy is not associated."))
        }
        _ => Ok(json!({"accessEntry": entry})),
    }
}

fn create(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let principal = request.required("principalArn")?;
    cluster.require_new(Part::AccessEntry, principal)?;
    let type_ = request.body["type"].as_str().unwrap_or("STANDARD");
    let is_node = NODE_TYPES.contains(&type_);
    require(is_node || type_ == "STANDARD", "Invalid access entry type")?;
    let is_role = principal.contains(":role/");
    let is_valid = principal.starts_with("arn:aws:iam::") && (is_role || !is_node);
    require(is_valid, "The specified principalArn is invalid")?;
    let (account, name) = (
        request.peers.id(),
        principal.rsplit('/').next().unwrap_or(""),
    );
    let (username, groups) = match (is_node, is_role) {
        (true, _) => (
            "system:node:{{EC2PrivateDNSName}}".into(),
            vec!["system:nodes"],
        ),
        (_, true) => {
            let session = format!("arn:aws:sts::{account}:assumed-role/{name}/{{{{SessionName}}}}");
            (session, Vec::new())
        }
        _ => (principal.to_owned(), Vec::new()),
    };
    let id = uuid::Uuid::new_v4();
    let mut entry = json!({
        "clusterName": cluster.name(),
        "principalArn": principal,
        "accessEntryArn": request.arn(&format!("access-entry/{}/{name}/{id}", cluster.name())),
        "createdAt": now(),
        "type": type_,
        "username": username,
        "kubernetesGroups": groups,
        "tags": tags::checked(&json!({}), &request.body["tags"])?,
    });
    identify(&mut entry, request)?;
    let key = (Part::AccessEntry, principal.into());
    cluster.parts.insert(key, entry.clone());
    Ok(json!({"accessEntry": entry}))
}

/// Sets the name and the groups, where the request has them.
fn identify(entry: &mut Value, request: &Request<'_>) -> Answer<()> {
    let asked = request.pick(&["username", "kubernetesGroups"]);
    require(
        entry["type"] == "STANDARD" || asked == json!({}),
        "A username and groups are only allowed for an entry of type STANDARD",
    )?;
    let mut names = items(&asked, "/kubernetesGroups")
        .iter()
        .chain(asked.get("username"));
    let is_reserved = |name: &Value| {
        let reserved = ["system:", "eks:", "aws:", "amazon:", "iam:"];
        reserved.iter().any(|it| text(name, "").starts_with(it))
    };
    require(!names.any(is_reserved), "The name has a reserved prefix")?;
    json_patch::merge(entry, &asked);
    entry["modifiedAt"] = now().into();
    Ok(())
}

fn associate(cluster: &mut Cluster, entry: &Value, request: &Request<'_>) -> Answer {
    let (policy, scope) = (request.required("policyArn")?, &request.body["accessScope"]);
    if !policy.starts_with(POLICIES) {
        return Err(missing("The specified policyArn could not be found."));
    }
    if ["EC2_LINUX", "EC2_WINDOWS"].contains(&text(entry, "/type")) {
        return Err(invalid("An entry of this type can have no access policy"));
    }
    let namespaces = items(scope, "/namespaces");
    let wanted_type = if namespaces.is_empty() {
        "cluster"
    } else {
        "namespace"
    };
    require(scope["type"] == wanted_type, "The access scope is invalid")?;
    let associated = json!({
        "policyArn": policy,
        "accessScope": {"type": wanted_type, "namespaces": Vec::from_iter(namespaces.iter().rev())},
        "associatedAt": now(),
    });
    let key = (request.name(1).into(), policy.into());
    cluster.policies.insert(key, associated.clone());
    Ok(json!({"associatedAccessPolicy": associated}))
}
