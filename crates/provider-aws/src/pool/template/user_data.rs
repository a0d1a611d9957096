//! A template's user data: the bootstrap data itself, or a pointer to it in the cluster's bucket.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use capstan_aws::Aws;
use capstan_aws::scaling::TemplateVersion;
use capstan_aws_api::machine::IGNITION_IN_BUCKET;
use capstan_reconcile::{Fault, SecretData};
use serde_json::Value;

use super::Blueprint;
use crate::machine::site::Bucket;
use crate::machine::{ignition, user_data};

/// The bucket expires a pool's objects after a day.
const STORE_AGAIN_AFTER: Duration = Duration::from_hours(12);
/// A session is replaced two minutes before it ends, and a URL that it signed must follow in time.
const SESSION_CHECK: Duration = Duration::from_mins(1);
const SESSION_PARAMETER: &str = "X-Amz-Security-Token=";

fn key(template: &str, hash: &str) -> String {
    format!("machine-pool/{template}/{hash}")
}

/// An object that may not be deleted holds nothing up, since the bucket expires it.
pub async fn discard(aws: &Aws, bucket: &str, template: &str, hash: &str) -> Result<(), Fault> {
    match aws.delete_object(bucket, &key(template, hash)).await {
        Err(Fault::Waiting(why) | Fault::Rejected(why)) => {
            tracing::warn!(bucket, "Old bootstrap data was left to expire: {why}");
            Ok(())
        }
        outcome => outcome,
    }
}

impl Blueprint<'_> {
    fn wants_bucket(&self) -> bool {
        self.ignition
            .is_some_and(|it| it.storage_type == IGNITION_IN_BUCKET)
    }

    pub fn bucket(&self) -> Option<&Bucket> {
        self.site.bucket.as_ref().filter(|_| self.wants_bucket())
    }

    /// How soon to look whether the signed URL in `latest` needs renewing.
    pub fn url_check(&self, latest: &TemplateVersion) -> Option<Duration> {
        let check = self.bucket()?.presign? / 4;
        let url = signed_source(&latest.data.user_data, &key(self.name, ""));
        Some(match url.as_deref().and_then(session) {
            Some(_) => check.min(SESSION_CHECK),
            None => check,
        })
    }

    pub(super) async fn user_data(
        &self,
        secret: &SecretData,
        hash: &str,
        latest: Option<&TemplateVersion>,
    ) -> Result<Vec<u8>, Fault> {
        let mut data = secret.require("value")?.to_vec();
        if self.wants_bucket() && secret.get("format") == Some(b"ignition") {
            data = self.pointer(&data, &key(self.name, hash), latest).await?;
        }
        user_data::check_size(&data)?;
        Ok(data)
    }

    async fn pointer(
        &self,
        data: &[u8],
        key: &str,
        latest: Option<&TemplateVersion>,
    ) -> Result<Vec<u8>, Fault> {
        let bucket = self.bucket().ok_or_else(|| {
            let message = "spec.ignition.storageType ClusterObjectStore needs the AWSCluster's \
                           spec.s3Bucket; set that, or use UnencryptedUserData";
            Fault::rejected("NoBucket", message)
        })?;
        self.store(bucket, key, data).await?;
        let found = latest.map_or(&[][..], |it| it.data.user_data.as_slice());
        // Each signing gives another URL, so one is kept for half of its life.
        let is_fresh = latest.and_then(|it| it.created).zip(bucket.presign);
        let is_fresh = is_fresh.is_some_and(|(created, life)| age(created) < life / 2);
        let kept = signed_source(found, key).filter(|_| is_fresh);
        let url = lasting(kept, ignition::url(self.aws, bucket, key).await?);
        let pointer = ignition::pointer(self.ignition, &url);
        Ok(match meaning(found) == meaning(&pointer) {
            true => found.to_vec(),
            false => pointer,
        })
    }

    /// The object's mark says when it was stored.
    async fn store(&self, bucket: &Bucket, key: &str, data: &[u8]) -> Result<(), Fault> {
        let mark = self.aws.object_mark(&bucket.name, key).await?;
        let stored =
            mark.and_then(|mark| UNIX_EPOCH.checked_add(Duration::from_secs(mark.parse().ok()?)));
        if stored.is_some_and(|at| age(at) < STORE_AGAIN_AFTER) {
            return Ok(());
        }
        let now = age(UNIX_EPOCH).as_secs().to_string();
        self.aws.put_object(&bucket.name, key, data, &now).await
    }
}

fn age(since: SystemTime) -> Duration {
    since.elapsed().unwrap_or_default()
}

fn signed_source(pointer: &[u8], key: &str) -> Option<String> {
    let config = &meaning(pointer)["ignition"]["config"];
    let source = config.get("merge").or(config.get("append"))?[0]["source"].as_str()?;
    (source.contains(key) && source.contains('?')).then(|| source.to_owned())
}

/// A URL ends with the session that signed it, whatever life it was given.
fn lasting(kept: Option<String>, new: String) -> String {
    kept.filter(|kept| session(kept).is_none() || session(kept) == session(&new))
        .unwrap_or(new)
}

fn session(url: &str) -> Option<&str> {
    url.split(['?', '&'])
        .find_map(|it| it.strip_prefix(SESSION_PARAMETER))
}

/// Without the empty sections that the Go provider writes.
fn meaning(pointer: &[u8]) -> Value {
    fn holds_something(value: &mut Value) -> bool {
        match value {
            Value::Object(fields) => {
                fields.retain(|_, field| holds_something(field));
                !fields.is_empty()
            }
            Value::Array(items) => {
                items.retain_mut(holds_something);
                !items.is_empty()
            }
            other => !other.is_null(),
        }
    }
    let mut value = serde_json::from_slice(pointer).unwrap_or_default();
    holds_something(&mut value);
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_go_providers_pointer_means_the_same_as_ours() {
        let theirs =
            br#"{"ignition":{"config":{"append":[{"source":"s3://b/k","verification":{}}]},
            "security":{"tls":{}},"timeouts":{},"version":"2.3.0"},"networkd":{},"passwd":{}}"#;
        assert_eq!(
            meaning(theirs),
            meaning(&ignition::pointer(None, "s3://b/k"))
        );
        assert_ne!(
            meaning(theirs),
            meaning(&ignition::pointer(None, "s3://b/other"))
        );
    }

    #[test]
    fn a_url_is_not_kept_past_the_session_that_signed_it() {
        let url = |session, signature| {
            format!("https://b/k?X-Amz-Security-Token={session}&X-Amz-Signature={signature}")
        };
        assert_eq!(lasting(Some(url("a", 1)), url("a", 2)), url("a", 1));
        assert_eq!(lasting(Some(url("a", 1)), url("b", 2)), url("b", 2));
        let of_a_user = "https://b/k?X-Amz-Signature=1";
        assert_eq!(lasting(Some(of_a_user.into()), url("b", 2)), of_a_user);
    }

    #[test]
    fn only_a_signed_url_of_the_same_object_is_kept() {
        let kept = |url| signed_source(&ignition::pointer(None, url), "pool/1");
        assert_eq!(
            kept("https://b/pool/1?s=2").unwrap(),
            "https://b/pool/1?s=2"
        );
        assert_eq!(kept("https://b/pool/0?s=2"), None);
        assert_eq!(kept("s3://b/pool/1"), None);
        assert_eq!(signed_source(b"#cloud-config", "pool/1"), None);
    }
}
