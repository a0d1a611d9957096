use std::collections::BTreeSet;

use capstan_aws_api::IdentityRef;
use capstan_aws_api::cluster::AwsCluster;
use serde::{Deserialize, Serialize};

use super::Clusters;
use crate::machine::bucket;
use crate::vpc;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub region: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<IdentityRef>,
    /// An ARN in the account, once something was made there.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub account: String,
    pub network: vpc::Record,
    /// Every bucket that the spec has named.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub buckets: BTreeSet<String>,
    /// The one of them that the cluster set out to make, which may not have got its mark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub begun_bucket: Option<String>,
    /// Whether a manager with EventBridgeInstanceState has run the cluster.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_events: bool,
}

impl Record {
    pub fn of(
        controller: &Clusters,
        object: &AwsCluster,
        cluster: &str,
        previous: Option<&Self>,
    ) -> Self {
        let (spec, settings) = (&object.spec, &controller.settings);
        let before = previous.map(|it| &it.network);
        let mut network = vpc::Record::new(
            settings,
            &object.metadata,
            cluster,
            cluster,
            &spec.network,
            before,
        );
        let groups = spec
            .load_balancers()
            .flat_map(|it| &it.additional_security_groups);
        network.kept.extend(groups.cloned());
        let mut buckets = previous.map(|it| it.buckets.clone()).unwrap_or_default();
        buckets.extend(spec.s3_bucket.iter().map(|it| it.name.clone()));
        Self {
            region: spec.region.clone(),
            identity: spec.identity_ref.clone(),
            account: previous.map(|it| it.account.clone()).unwrap_or_default(),
            network,
            buckets,
            begun_bucket: bucket::begun(&object.metadata).map(Into::into),
            has_events: controller.has_events || previous.is_some_and(|it| it.has_events),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_of_the_record_opens() {
        let stored = r#"{"account":"arn:aws:iam::1:root","begunBucket":"b","buckets":["b"],"hasEvents":true,
            "identity":{"kind":"AWSClusterStaticIdentity","name":"a"},"region":"r",
            "network":{"cluster":"web","garbage":["load-balancer"],"id":"vpc-1","kept":["sg-1"],
            "kubernetesName":"web"}}"#;
        let record: Record = serde_json::from_str(stored).unwrap();
        let stored: serde_json::Value = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::json!(record), stored);
    }
}
