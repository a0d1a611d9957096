//! Routes, paging and refusals.

use capstan_testbed::plane::items;
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Account, ApiError};

pub(super) type Answer<T = Value> = Result<T, ApiError>;

/// Small, so that a client that reads one page is found out.
const PAGE: usize = 2;

#[rustfmt::skip]
const ROUTES: &[(&str, &str, &str)] = &[
    ("POST", "clusters", "CreateCluster"),
    ("GET", "clusters", "ListClusters"),
    ("GET", "clusters/*", "DescribeCluster"),
    ("DELETE", "clusters/*", "DeleteCluster"),
    ("POST", "clusters/*/updates", "UpdateClusterVersion"),
    ("GET", "clusters/*/updates", "ListUpdates"),
    ("GET", "clusters/*/updates/*", "DescribeUpdate"),
    ("POST", "clusters/*/update-config", "UpdateClusterConfig"),
    ("POST", "clusters/*/encryption-config/associate", "AssociateEncryptionConfig"),
    ("POST", "clusters/*/addons", "CreateAddon"),
    ("GET", "clusters/*/addons", "ListAddons"),
    ("GET", "clusters/*/addons/*", "DescribeAddon"),
    ("POST", "clusters/*/addons/*/update", "UpdateAddon"),
    ("DELETE", "clusters/*/addons/*", "DeleteAddon"),
    ("POST", "clusters/*/access-entries", "CreateAccessEntry"),
    ("GET", "clusters/*/access-entries", "ListAccessEntries"),
    ("GET", "clusters/*/access-entries/*", "DescribeAccessEntry"),
    ("POST", "clusters/*/access-entries/*", "UpdateAccessEntry"),
    ("DELETE", "clusters/*/access-entries/*", "DeleteAccessEntry"),
    ("POST", "clusters/*/access-entries/*/access-policies", "AssociateAccessPolicy"),
    ("GET", "clusters/*/access-entries/*/access-policies", "ListAssociatedAccessPolicies"),
    ("DELETE", "clusters/*/access-entries/*/access-policies/*", "DisassociateAccessPolicy"),
    ("GET", "clusters/*/identity-provider-configs", "ListIdentityProviderConfigs"),
    ("POST", "clusters/*/identity-provider-configs/associate", "AssociateIdentityProviderConfig"),
    ("POST", "clusters/*/identity-provider-configs/describe", "DescribeIdentityProviderConfig"),
    ("POST", "clusters/*/identity-provider-configs/disassociate", "DisassociateIdentityProviderConfig"),
    ("POST", "clusters/*/node-groups", "CreateNodegroup"),
    ("GET", "clusters/*/node-groups", "ListNodegroups"),
    ("GET", "clusters/*/node-groups/*", "DescribeNodegroup"),
    ("POST", "clusters/*/node-groups/*/update-config", "UpdateNodegroupConfig"),
    ("POST", "clusters/*/node-groups/*/update-version", "UpdateNodegroupVersion"),
    ("DELETE", "clusters/*/node-groups/*", "DeleteNodegroup"),
    ("POST", "clusters/*/fargate-profiles", "CreateFargateProfile"),
    ("GET", "clusters/*/fargate-profiles", "ListFargateProfiles"),
    ("GET", "clusters/*/fargate-profiles/*", "DescribeFargateProfile"),
    ("DELETE", "clusters/*/fargate-profiles/*", "DeleteFargateProfile"),
    ("POST", "tags/*", "TagResource"),
    ("GET", "tags/*", "ListTagsForResource"),
    ("DELETE", "tags/*", "UntagResource"),
];

/// The action that a request stands for.
pub fn operation(method: &str, path: &str) -> Option<&'static str> {
    route(method, path).map(|(operation, _)| operation)
}

fn route(method: &str, path: &str) -> Option<(&'static str, Vec<String>)> {
    let path = path.split('?').next().unwrap_or_default();
    let parts: Vec<_> = path.trim_start_matches('/').split('/').collect();
    ROUTES.iter().find_map(|(verb, pattern, operation)| {
        let pairs = || pattern.split('/').zip(&parts);
        let matches = *verb == method
            && pattern.split('/').count() == parts.len()
            && pairs().all(|(wanted, part)| wanted == "*" || wanted == *part);
        let names = pairs().filter(|(wanted, _)| *wanted == "*");
        let names = names.map(|(_, part)| percent_decode_str(part).decode_utf8_lossy().into());
        matches.then(|| (*operation, names.collect()))
    })
}

pub(super) struct Request<'a> {
    pub operation: &'static str,
    /// The names in the path, the cluster's first.
    pub names: Vec<String>,
    query: Vec<(String, String)>,
    pub body: Value,
    pub peers: &'a Account,
}

impl<'a> Request<'a> {
    pub fn read(method: &str, target: &str, body: &[u8], peers: &'a Account) -> Answer<Self> {
        let unknown = || ApiError::new("UnknownOperationException", "No such route.").status(404);
        let (operation, names) = route(method, target).ok_or_else(unknown)?;
        let query = target.split_once('?').map_or("", |(_, query)| query);
        let query = url::form_urlencoded::parse(query.as_bytes()).into_owned();
        let body = match body.is_empty() {
            true => json!({}),
            false => serde_json::from_slice(body).map_err(|_| invalid("The body is not JSON."))?,
        };
        Ok(Self {
            operation,
            names,
            query: query.collect(),
            body,
            peers,
        })
    }

    pub fn name(&self, position: usize) -> &str {
        self.names.get(position).map_or("", String::as_str)
    }

    pub fn query(&self, key: &str) -> Vec<&str> {
        let found = self.query.iter().filter(|(name, _)| name == key);
        found.map(|(_, value)| value.as_str()).collect()
    }

    pub fn has(&self, field: &str) -> bool {
        !self.body[field].is_null()
    }

    pub fn required(&self, field: &str) -> Answer<&str> {
        let given = self.body[field].as_str().filter(|it| !it.is_empty());
        given.ok_or_else(|| invalid(format!("{field} is required.")))
    }

    pub fn or(&self, field: &str, default: impl Serialize) -> Value {
        or(&self.body[field], default)
    }

    /// The request's values of those fields that it has.
    pub fn pick(&self, fields: &[&str]) -> Value {
        let given = fields.iter().filter(|it| self.has(it));
        given.map(|it| (*it, self.body[*it].clone())).collect()
    }

    pub fn arn(&self, resource: &str) -> String {
        let (region, account) = (self.peers.region(), self.peers.id());
        format!("arn:aws:eks:{region}:{account}:{resource}")
    }

    pub fn page<T: Serialize>(&self, key: &str, all: impl IntoIterator<Item = T>) -> Answer {
        let start = match self.query("nextToken").first() {
            Some(token) => token.parse().map_err(|_| invalid("Invalid nextToken."))?,
            None => 0,
        };
        let mut rest = all.into_iter().skip(start);
        let page: Vec<_> = rest.by_ref().take(PAGE).collect();
        let next = rest.next().map(|_| (start + PAGE).to_string());
        Ok(json!({key: page, "nextToken": next}))
    }

    /// Checks that the role in this field exists, and trusts `service`.
    pub async fn role(&self, field: &str, service: &str) -> Answer<&str> {
        let arn = self.required(field)?;
        let name = json!({"RoleName": arn.rsplit('/').next()});
        let role = self.peers.api("iam", "GetRole", name).await;
        let role = &role.unwrap_or_default()["Role"];
        let trusts = role["AssumeRolePolicyDocument"]
            .to_string()
            .contains(service);
        require(
            role["Arn"] == arn && trusts,
            format!(
                "Role with arn: {arn}, could not be assumed because it does not exist or the \
                 trusted entity is not correct"
            ),
        )?;
        Ok(arn)
    }

    /// Describes subnets, all of which must exist.
    pub async fn subnets(&self, ids: &Value) -> Answer<Vec<Value>> {
        let is_given = ids.as_array().is_some_and(|it| !it.is_empty());
        require(is_given, "Subnets are required.")?;
        let found = (self.peers).api("ec2", "DescribeSubnets", json!({"SubnetIds": ids}));
        let found = found.await.map_err(|error| invalid(error.message))?;
        Ok(items(&found, "/Subnets").to_vec())
    }
}

pub(super) fn or(value: &Value, default: impl Serialize) -> Value {
    match value {
        Value::Null => json!(default),
        given => given.clone(),
    }
}

pub(super) fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

/// Whether this can name a cluster, a node group or a profile.
pub(super) fn is_name(name: &str, longest: usize) -> bool {
    name.len() <= longest
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && (name.chars()).all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

pub(super) fn require(holds: bool, message: impl Into<String>) -> Answer<()> {
    holds.then_some(()).ok_or_else(|| invalid(message))
}

pub(super) fn invalid(message: impl Into<String>) -> ApiError {
    ApiError::new("InvalidParameterException", message.into())
}

/// The request is well formed, but not for a resource in this state.
pub(super) fn untimely(message: impl Into<String>) -> ApiError {
    ApiError::new("InvalidRequestException", message.into())
}

pub(super) fn in_use(message: impl Into<String>) -> ApiError {
    ApiError::new("ResourceInUseException", message.into()).status(409)
}

pub(super) fn missing(message: impl Into<String>) -> ApiError {
    ApiError::new("ResourceNotFoundException", message.into()).status(404)
}
