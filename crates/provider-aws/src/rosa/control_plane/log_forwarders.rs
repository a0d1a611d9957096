//! Forwarding of control plane logs. A cluster has at most one forwarder to each destination.

use capstan_aws_api::RosaControlPlaneSpec;
use capstan_ocm::drift;
use capstan_reconcile::{Fault, Progress};
use serde_json::{Value, json};

use super::Run;
use crate::rosa::wire::{clearing, without_blanks};

const DESTINATIONS: [&str; 2] = ["cloudwatch", "s3"];

pub fn wanted(spec: &RosaControlPlaneSpec) -> Vec<Value> {
    let groups = |ids: &[String]| -> Value { ids.iter().map(|id| json!({"id": id})).collect() };
    let cloudwatch = spec.cloud_watch_log_forwarder.iter().map(|it| {
        json!({
            "cloudwatch": {
                "log_distribution_role_arn": it.cloud_watch_log_role_arn,
                "log_group_name": it.cloud_watch_log_group_name,
            },
            "applications": it.applications,
            "groups": groups(&it.group_log_ids),
        })
    });
    let s3 = spec.s3_log_forwarder.iter().map(|it| {
        json!({
            "s3": {"bucket_name": it.s3_config_bucket_name, "bucket_prefix": it.s3_config_bucket_prefix},
            "applications": it.applications,
            "groups": groups(&it.group_log_ids),
        })
    });
    cloudwatch.chain(s3).collect()
}

impl Run<'_> {
    pub(super) async fn forward_logs(
        &self,
        spec: &RosaControlPlaneSpec,
        cluster: &str,
    ) -> Result<Progress, Fault> {
        let ocm = &self.accounts.ocm;
        let (wanted, existing) = (wanted(spec), ocm.log_forwarders(cluster).await?);
        for destination in DESTINATIONS {
            let wanted = wanted.iter().find(|body| body[destination].is_object());
            let existing = existing
                .iter()
                .find(|item| item.json[destination].is_object());
            match (wanted, existing) {
                (Some(body), None) => {
                    ocm.create_log_forwarder(cluster, &without_blanks(body.clone()))
                        .await?;
                }
                (Some(body), Some(item)) if drift(body, &item.json).is_some() => {
                    let patch = clearing(body.clone(), &item.json);
                    ocm.update_log_forwarder(cluster, &item.id, &patch).await?;
                }
                (None, Some(item)) => ocm.delete_log_forwarder(cluster, &item.id).await?,
                _ => {}
            }
        }
        Ok(Progress::Done)
    }
}
