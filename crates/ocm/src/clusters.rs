//! Clusters.

use std::collections::BTreeMap;
use std::fmt;

use capstan_door::{Change, Fault};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::client::{text, with};
use crate::{Ocm, Version, search};

/// The property that holds the ARN of the AWS identity that asked for the cluster.
pub const CREATOR_ARN: &str = "rosa_creator_arn";

/// OCM expects the version of the `rosa` command, whose requests these follow.
const CLI_VERSION: (&str, &str) = ("rosa_cli_version", "1.2.64");

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cluster {
    pub id: String,
    pub name: String,
    pub state: ClusterState,
    pub properties: BTreeMap<String, String>,
    pub version: Version,
    pub json: Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClusterState {
    Error,
    Hibernating,
    Installing,
    Pending,
    PoweringDown,
    Ready,
    Resuming,
    Uninstalling,
    Updating,
    Validating,
    Waiting,
    #[default]
    #[serde(other)]
    Unknown,
}

impl fmt::Display for ClusterState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PoweringDown => f.write_str("powering_down"),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}

impl<'de> Deserialize<'de> for Cluster {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct View {
            id: String,
            name: String,
            state: Option<ClusterState>,
            status: Option<Status>,
            properties: Option<BTreeMap<String, String>>,
            version: Option<Version>,
        }
        #[derive(Deserialize)]
        struct Status {
            state: Option<ClusterState>,
        }
        let json = Value::deserialize(deserializer)?;
        let view = View::deserialize(&json).map_err(serde::de::Error::custom)?;
        let state = view.status.and_then(|status| status.state).or(view.state);
        Ok(Self {
            id: view.id,
            name: view.name,
            state: state.unwrap_or_default(),
            properties: view.properties.unwrap_or_default(),
            version: view.version.unwrap_or_default(),
            json,
        })
    }
}

/// Each text is empty until OCM knows it.
impl Cluster {
    pub fn api_url(&self) -> &str {
        text(&self.json, "/api/url")
    }

    pub fn console_url(&self) -> &str {
        text(&self.json, "/console/url")
    }

    pub fn oidc_endpoint_url(&self) -> &str {
        text(&self.json, "/aws/sts/oidc_endpoint_url")
    }

    /// The AWS account that the cluster's machines run in.
    pub fn aws_account_id(&self) -> &str {
        let creator = self.properties.get(CREATOR_ARN).map(String::as_str);
        [Some(text(&self.json, "/aws/sts/role_arn")), creator]
            .into_iter()
            .find_map(|arn| arn?.split(':').nth(4))
            .unwrap_or_else(|| text(&self.json, "/aws/account_id"))
    }

    pub fn description(&self) -> &str {
        text(&self.json, "/status/description")
    }

    /// The code and the message of a failed installation.
    pub fn provision_error(&self) -> (&str, &str) {
        (
            text(&self.json, "/status/provision_error_code"),
            text(&self.json, "/status/provision_error_message"),
        )
    }

    pub fn delete_protected(&self) -> bool {
        self.json.pointer("/delete_protection/enabled") == Some(&Value::Bool(true))
    }

    fn operator_roles(&self) -> impl Iterator<Item = &str> {
        let roles = self.json.pointer("/aws/sts/operator_iam_roles");
        let roles = roles.and_then(Value::as_array).into_iter().flatten();
        roles.map(|role| text(role, "/role_arn"))
    }
}

impl Ocm {
    /// The organisation's clusters of this name, in any AWS account.
    pub async fn clusters_named(&self, name: &str) -> Result<Vec<Cluster>, Fault> {
        let search = search::equals("name", name);
        self.search_clusters(&search, |cluster| cluster.name == name)
            .await
    }

    /// `None` also for a cluster of another organisation.
    pub async fn cluster(&self, id: &str) -> Result<Option<Cluster>, Fault> {
        self.get("GetCluster", self.url("clusters/{}", &[id])?)
            .await
    }

    pub async fn create_cluster(&self, body: &Value) -> Result<Cluster, Fault> {
        let target = format!("ROSA cluster {}", text(body, "/name"));
        let mut body = body.clone();
        if let Some(properties) = body.get_mut("properties").and_then(Value::as_object_mut) {
            let (key, version) = CLI_VERSION;
            properties.entry(key).or_insert(version.into());
        }
        let change = Change::create("CreateCluster", target);
        self.create(change, self.url("clusters", &[])?, &body).await
    }

    pub async fn update_cluster(&self, id: &str, patch: &Value) -> Result<(), Fault> {
        let target = format!("ROSA cluster {id} ({})", field_names(patch));
        let change = Change::update("UpdateCluster", target);
        self.patch(change, self.url("clusters/{}", &[id])?, patch)
            .await
    }

    /// With `best_effort`, OCM forgets the cluster even if it cannot clean up in AWS.
    pub async fn delete_cluster(&self, id: &str, best_effort: bool) -> Result<(), Fault> {
        let url = self.url("clusters/{}", &[id])?;
        let url = with(url, "best_effort", &best_effort.to_string());
        let change = Change::delete("DeleteCluster", format!("ROSA cluster {id}"));
        self.delete(change, url).await
    }

    /// The names of the clusters whose service accounts this issuer vouches for.
    pub async fn clusters_using_issuer(&self, issuer_url: &str) -> Result<Vec<String>, Fault> {
        let search = search::equals("aws.sts.oidc_endpoint_url", issuer_url);
        let uses = |cluster: &Cluster| cluster.oidc_endpoint_url() == issuer_url;
        self.search_clusters(&search, uses).await.map(names)
    }

    /// The names of the clusters that have this account role or operator role.
    pub async fn clusters_using_role(&self, arn: &str) -> Result<Vec<String>, Fault> {
        const ACCOUNT_ROLES: [&str; 3] = [
            "aws.sts.role_arn",
            "aws.sts.support_role_arn",
            "aws.sts.instance_iam_roles.worker_role_arn",
        ];
        let fields = ACCOUNT_ROLES.into_iter().chain([OPERATOR_ROLES]);
        let terms: Vec<_> = fields.map(|field| search::equals(field, arn)).collect();
        let uses = |cluster: &Cluster| {
            let role = |field: &str| text(&cluster.json, &format!("/{}", field.replace('.', "/")));
            let account_roles = ACCOUNT_ROLES.into_iter().map(role);
            account_roles
                .chain(cluster.operator_roles())
                .any(|role| role == arn)
        };
        let found = self.search_clusters(&terms.join(" or "), uses).await;
        found.map(names)
    }

    /// The names of the clusters with an operator role whose name starts with `prefix` and a dash.
    pub async fn clusters_using_operator_prefix(&self, prefix: &str) -> Result<Vec<String>, Fault> {
        let part = format!("/{prefix}-");
        let search = search::contains(OPERATOR_ROLES, &part);
        let uses = |cluster: &Cluster| cluster.operator_roles().any(|arn| arn.contains(&part));
        self.search_clusters(&search, uses).await.map(names)
    }

    async fn search_clusters(
        &self,
        search: &str,
        keep: impl Fn(&Cluster) -> bool,
    ) -> Result<Vec<Cluster>, Fault> {
        let search = format!("product.id = 'rosa' and ({search})");
        let url = with(self.url("clusters", &[])?, "search", &search);
        let mut clusters = self.list("ListClusters", url).await?;
        clusters.retain(keep);
        Ok(clusters)
    }
}

const OPERATOR_ROLES: &str = "aws.sts.operator_iam_roles.role_arn";

fn names(clusters: Vec<Cluster>) -> Vec<String> {
    let mut names: Vec<_> = clusters.into_iter().map(|cluster| cluster.name).collect();
    names.sort();
    names
}

/// What a patch touches, for a plan or a log line.
pub(crate) fn field_names(patch: &Value) -> String {
    let names = patch.as_object().into_iter().flat_map(|map| map.keys());
    names.map(String::as_str).collect::<Vec<_>>().join(", ")
}
