//! A model for the trust policy of a service account's IAM role, for people to fill in.

use capstan_aws_api::eks::AwsManagedControlPlane;
use capstan_reconcile::Fault;
use capstan_workload::Workload;
use serde_json::{Value, json};

use super::CONFIG_MAP;

const NAME: &str = "boilerplate-oidc-trust-policy";
const KEY: &str = "trust-policy.json";

pub fn document(provider_arn: &str) -> Value {
    let issuer = provider_arn
        .split_once('/')
        .map_or("", |(_, issuer)| issuer);
    let subject = "system:serviceaccount:${SERVICE_ACCOUNT_NAMESPACE}:${SERVICE_ACCOUNT_NAME}";
    json!({"Version": "2012-10-17", "Statement": [{
        "Effect": "Allow",
        "Principal": {"Federated": [provider_arn]},
        "Action": ["sts:AssumeRoleWithWebIdentity"],
        "Condition": {"ForAnyValue:StringLike": {format!("{issuer}:sub"): [subject]}},
    }]})
}

/// A ConfigMap that names the provider is left as it is.
pub async fn converge(workload: &Workload, object: &AwsManagedControlPlane) -> Result<(), Fault> {
    let arn = &object.status.oidc_provider.arn;
    if !object.spec.associate_oidc_provider || arn.is_empty() {
        return Ok(());
    }
    let maps = workload.objects(&CONFIG_MAP, Some("default"));
    let data = json!({KEY: format!("{:#}", document(arn))});
    match maps.get(NAME).await? {
        Some(found)
            if found["data"][KEY]
                .as_str()
                .is_some_and(|it| it.contains(arn)) =>
        {
            Ok(())
        }
        Some(found) => maps.patch(&found, json!({"data": data})).await,
        None => {
            maps.create(json!({"metadata": {"name": NAME}, "data": data}))
                .await
        }
    }
}
