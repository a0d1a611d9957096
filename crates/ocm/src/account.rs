//! What an organisation needs before its first cluster: OIDC configurations and IAM policies.

use std::collections::BTreeMap;

use capstan_door::{Change, Fault};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use crate::client::{Call, decode, text, with};
use crate::credentials::is_local;
use crate::{Item, Ocm, search};

const PRODUCTION: (&str, &str) = ("production", "710019948333");

/// By host: the environment's name, and Red Hat's AWS account that installs its clusters.
const OTHER_ENVIRONMENTS: [(&str, (&str, &str)); 5] = [
    ("api.stage.openshift.com", ("staging", "644306948063")),
    (
        "api.integration.openshift.com",
        ("integration", "896164604406"),
    ),
    ("api.openshiftusgov.com", ("production", "448648337690")),
    ("api.stage.openshiftusgov.com", ("staging", "448870092490")),
    (
        "api.int.openshiftusgov.com",
        ("integration", "449053620653"),
    ),
];

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    pub id: String,
    pub username: String,
    pub organization_id: String,
}

#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct OidcConfig {
    pub id: String,
    pub issuer_url: String,
    #[serde(default)]
    pub managed: bool,
    #[serde(default)]
    pub reusable: bool,
    pub creation_timestamp: Option<Timestamp>,
}

/// An AWS managed policy (`arn`), or a document with `%{name}` placeholders (`details`).
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct StsPolicy {
    pub id: String,
    pub arn: String,
    pub details: String,
}

/// A cluster component that needs an IAM role of its own.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Operator {
    pub name: String,
    pub namespace: String,
    pub service_accounts: Vec<String>,
    pub min_version: String,
    pub max_version: String,
}

impl Ocm {
    /// `production`, `staging` or `integration`.
    pub fn environment(&self) -> &'static str {
        self.deployment().0
    }

    /// The AWS account that the installer role must trust.
    pub fn installer_account(&self) -> &'static str {
        self.deployment().1
    }

    /// Whether only Red Hat, or whoever runs this machine, can be answering.
    pub fn is_red_hats_or_local(&self) -> bool {
        let is_other = |(host, _): &(&str, _)| self.api.authority() == *host;
        is_local(&self.api)
            || self.api.authority() == "api.openshift.com"
            || OTHER_ENVIRONMENTS.iter().any(is_other)
    }

    fn deployment(&self) -> (&'static str, &'static str) {
        let mut known = OTHER_ENVIRONMENTS.into_iter();
        let found = known.find(|(host, _)| self.api.host_str() == Some(*host));
        found.map_or(PRODUCTION, |(_, deployment)| deployment)
    }

    pub async fn current_account(&self) -> Result<Account, Fault> {
        const OPERATION: &str = "GetCurrentAccount";
        let mut url = self.api.clone();
        url.set_path("/api/accounts_mgmt/v1/current_account");
        let judge = |reply| decode::<Item>(OPERATION, &reply);
        let Item { id, json } = self.ask(OPERATION, Call::get(url), judge).await?;
        Ok(Account {
            id,
            username: text(&json, "/username").into(),
            organization_id: text(&json, "/organization/id").into(),
        })
    }

    pub async fn oidc_configs(&self) -> Result<Vec<OidcConfig>, Fault> {
        self.list("ListOidcConfigs", self.url("oidc_configs", &[])?)
            .await
    }

    pub async fn oidc_config(&self, id: &str) -> Result<Option<OidcConfig>, Fault> {
        self.get("GetOidcConfig", self.url("oidc_configs/{}", &[id])?)
            .await
    }

    /// Makes one that Red Hat hosts. It has no name or mark by which to find it again.
    pub async fn create_oidc_config(&self) -> Result<OidcConfig, Fault> {
        let change = Change::create("CreateOidcConfig", "managed OIDC configuration");
        let url = self.url("oidc_configs", &[])?;
        self.create(change, url, &json!({"managed": true})).await
    }

    pub async fn delete_oidc_config(&self, id: &str) -> Result<(), Fault> {
        let change = Change::delete("DeleteOidcConfig", format!("OIDC configuration {id}"));
        self.delete(change, self.url("oidc_configs/{}", &[id])?)
            .await
    }

    /// The thumbprint of the issuer's certificate, for IAM's OIDC provider.
    pub async fn oidc_thumbprint(&self, id: &str) -> Result<String, Fault> {
        const OPERATION: &str = "GetOidcThumbprint";
        #[derive(Deserialize)]
        struct Answer {
            thumbprint: String,
        }
        let url = self.url("aws_inquiries/oidc_thumbprint", &[])?;
        let body = json!({"oidc_config_id": id});
        let judge = |reply| decode::<Answer>(OPERATION, &reply);
        let answer = self.ask(OPERATION, Call::post(url, &body), judge).await?;
        Ok(answer.thumbprint)
    }

    /// The policies of `AccountRole` or `OperatorRole`, by id.
    pub async fn sts_policies(&self, kind: &str) -> Result<BTreeMap<String, StsPolicy>, Fault> {
        let url = self.url("aws_inquiries/sts_policies", &[])?;
        let url = with(url, "search", &search::equals("policy_type", kind));
        let policies: Vec<StsPolicy> = self.list("ListStsPolicies", url).await?;
        let by_id = |policy: StsPolicy| (policy.id.clone(), policy);
        Ok(policies.into_iter().map(by_id).collect())
    }

    /// The operators of a hosted cluster, by the name that their policies' ids contain.
    pub async fn credential_requests(&self) -> Result<BTreeMap<String, Operator>, Fault> {
        #[derive(Deserialize)]
        struct Request {
            name: String,
            operator: Operator,
        }
        let url = self.url("aws_inquiries/sts_credential_requests", &[])?;
        let url = with(url, "is_hypershift", "true");
        let requests: Vec<Request> = self.list("ListCredentialRequests", url).await?;
        let by_name = |request: Request| (request.name, request.operator);
        Ok(requests.into_iter().map(by_name).collect())
    }
}
