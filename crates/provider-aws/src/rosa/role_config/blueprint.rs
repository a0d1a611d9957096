//! What each role must be, from the policies that OCM publishes.

use std::collections::BTreeMap;

use capstan_aws::{Aws, Role, Tags};
use capstan_aws_api::{RosaRoleConfigSpec, SharedVpcConfig};
use capstan_ocm::{Ocm, Operator, Release, StsPolicy};
use capstan_reconcile::Fault;
use serde_json::{Value, json};

use super::catalog::{Entry, Kind, Shared};
use super::oidc::Issuer;

/// On everything that Red Hat's tools and the Go provider make.
pub const RED_HAT_MANAGED: &str = "red-hat-managed";

pub struct Blueprint {
    pub role: Role,
    pub policy_arn: String,
    /// The inline policy for a shared VPC.
    pub shared_vpc: Option<Value>,
}

pub struct Blueprints<'a> {
    spec: &'a RosaRoleConfigSpec,
    partition: &'a str,
    red_hat_account: &'static str,
    policies: BTreeMap<String, StsPolicy>,
    operators: BTreeMap<String, Operator>,
}

impl<'a> Blueprints<'a> {
    pub async fn fetch(
        ocm: &Ocm,
        aws: &'a Aws,
        spec: &'a RosaRoleConfigSpec,
    ) -> Result<Self, Fault> {
        let mut policies = ocm.sts_policies("AccountRole").await?;
        policies.extend(ocm.sts_policies("OperatorRole").await?);
        Ok(Self {
            spec,
            partition: aws.partition(),
            red_hat_account: ocm.installer_account(),
            policies,
            operators: ocm.credential_requests().await?,
        })
    }

    pub fn of(&self, entry: &Entry, issuer: &Issuer) -> Result<Blueprint, Fault> {
        let (account, operator) = (
            &self.spec.account_role_config,
            &self.spec.operator_role_config,
        );
        let mut tags = vec![
            (RED_HAT_MANAGED, "true".to_owned()),
            ("rosa_managed_policies", "true".into()),
            ("rosa_hcp_policies", "true".into()),
        ];
        let (trust_policy, policy, boundary, shared) = match entry.kind {
            Kind::Account(type_) => {
                let version = Release::new(&account.version, "", "")?;
                tags.extend([
                    ("rosa_openshift_version", version.raw().to_string()),
                    ("rosa_role_prefix", account.prefix.clone()),
                    ("rosa_role_type", type_.into()),
                ]);
                let values = [("aws_account_id", self.red_hat_account)];
                (
                    self.document(&format!("sts_{type_}_trust_policy"), &values)?,
                    format!("sts_hcp_{type_}_permission_policy"),
                    &account.permissions_boundary_arn,
                    &account.shared_vpc_config,
                )
            }
            Kind::Operator(namespace, name) => {
                tags.extend([
                    ("operator_namespace", namespace.into()),
                    ("operator_name", name.into()),
                ]);
                let (request, trust_policy) = self.operator_trust(namespace, name, issuer)?;
                (
                    trust_policy,
                    format!("openshift_hcp_{request}_policy"),
                    &operator.permissions_boundary_arn,
                    &operator.shared_vpc_config,
                )
            }
        };
        let tags: Tags = tags
            .into_iter()
            .map(|(key, value)| (key.into(), value))
            .collect();
        let role = Role {
            name: entry.name(&account.prefix, &operator.prefix),
            arn: String::new(),
            path: Some(account.path.as_str())
                .filter(|it| !it.is_empty())
                .unwrap_or("/")
                .into(),
            trust_policy,
            permissions_boundary: Some(boundary.trim().to_owned()).filter(|it| !it.is_empty()),
            tags,
        };
        let policy_arn = self.policies.get(&policy).map(|it| it.arn.clone());
        Ok(Blueprint {
            role,
            policy_arn: policy_arn
                .filter(|it| !it.is_empty())
                .ok_or_else(|| unpublished(&policy))?,
            shared_vpc: shared_vpc(entry, shared),
        })
    }

    /// Also returns OCM's name for the operator's credentials.
    fn operator_trust(
        &self,
        namespace: &str,
        name: &str,
        issuer: &Issuer,
    ) -> Result<(&str, String), Fault> {
        let mut operators = self.operators.iter();
        let (request, operator) = operators
            .find(|(_, it)| it.namespace == namespace && it.name == name)
            .ok_or_else(|| unpublished(&format!("the operator {namespace}/{name}")))?;
        let subjects = operator.service_accounts.iter();
        let subjects: Vec<_> = subjects
            .map(|it| format!("system:serviceaccount:{namespace}:{it}"))
            .collect();
        // OCM's document has the placeholder inside the quotes of a list's only item.
        let subjects = subjects.join(r#"",""#);
        let values = [
            ("oidc_provider_arn", issuer.provider_arn.as_str()),
            ("issuer_url", &issuer.address),
            ("service_accounts", &subjects),
        ];
        Ok((request, self.document("operator_iam_role_policy", &values)?))
    }

    fn document(&self, id: &str, values: &[(&str, &str)]) -> Result<String, Fault> {
        let policy = self.policies.get(id).ok_or_else(|| unpublished(id))?;
        let mut text = policy.details.replace("arn:aws:", "arn:%{partition}:");
        for (name, value) in values.iter().chain(&[("partition", self.partition)]) {
            text = text.replace(&format!("%{{{name}}}"), value);
        }
        if text.contains("%{") || serde_json::from_str::<Value>(&text).is_err() {
            return Err(unpublished(id));
        }
        Ok(text)
    }
}

fn shared_vpc(entry: &Entry, config: &SharedVpcConfig) -> Option<Value> {
    let arns = entry.assumes.iter().map(|shared| match shared {
        Shared::Route53 => config.route_role_arn.trim(),
        Shared::VpcEndpoint => config.vpc_endpoint_role_arn.trim(),
    });
    let arns = arns.filter(|arn| !arn.is_empty());
    let statements =
        arns.map(|arn| json!({"Effect": "Allow", "Action": "sts:AssumeRole", "Resource": arn}));
    let statements: Vec<_> = statements.collect();
    (!statements.is_empty()).then(|| json!({"Version": "2012-10-17", "Statement": statements}))
}

fn unpublished(what: &str) -> Fault {
    let message = format!("OCM publishes no policy for {what} that this release can use");
    Fault::rejected("PolicyUnavailable", message)
}
