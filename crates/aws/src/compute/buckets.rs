use std::time::Duration;

use aws_sdk_s3::presigning::PresigningConfig;
use aws_sdk_s3::types::{
    BucketLifecycleConfiguration, CreateBucketConfiguration, ExpirationStatus, LifecycleExpiration,
    LifecycleRule, LifecycleRuleFilter, ServerSideEncryption, Tag, Tagging,
};
use capstan_door::{Change, Fault};

use super::incomplete;
use crate::calls::{Call, S3, TAGGING};
use crate::{Aws, Reply, Tags, text};

/// The key of an object's metadata that says whose it is.
const MARK: &str = "capstan-mark";
/// The one region that refuses to be named when a bucket is made.
const FIRST_REGION: &str = "us-east-1";

impl Aws {
    /// `None` if there is no such bucket.
    pub fn bucket_is_empty<'a>(&'a self, bucket: &'a str) -> Reply<'a, Option<bool>> {
        Box::pin(async move {
            let request = self.clients.s3.list_objects_v2().bucket(bucket).max_keys(1);
            let reply = self
                .find(Call::new(S3, "ListObjectsV2", request.send()))
                .await?;
            Ok(reply.map(|reply| reply.contents().is_empty()))
        })
    }

    /// Through the tagging API, which lags, since `clusterawsadm` does not grant S3's own call.
    pub fn bucket_tags<'a>(&'a self, bucket: &'a str) -> Reply<'a, Tags> {
        Box::pin(async move {
            let arn = self.bucket_arn(bucket);
            let request = self.clients.tagging.get_resources().resource_arn_list(&arn);
            let reply = self
                .read(Call::new(TAGGING, "GetResources", request.send()))
                .await?;
            let found = reply.resource_tag_mapping_list().iter();
            let tags = found
                .filter(|it| it.resource_arn() == Some(&arn))
                .flat_map(|it| it.tags());
            Ok(tags
                .map(|tag| (text(tag.key()), text(tag.value())))
                .collect())
        })
    }

    pub fn bucket_arn(&self, bucket: &str) -> String {
        format!("arn:{}:s3:::{bucket}", self.partition())
    }

    pub fn create_bucket<'a>(&'a self, bucket: &'a str) -> Reply<'a, ()> {
        Box::pin(async move {
            let place =
                CreateBucketConfiguration::builder().location_constraint(self.region().into());
            let place = (self.region() != FIRST_REGION).then(|| place.build());
            let request = self.clients.s3.create_bucket().bucket(bucket);
            let request = request.set_create_bucket_configuration(place);
            let call = Call::new(S3, "CreateBucket", request.send());
            let change = Change::create("CreateBucket", format!("bucket {bucket}"));
            self.adjust(change, call.tolerating(&["BucketAlreadyOwnedByYou"]))
                .await
        })
    }

    /// Replaces all of its tags.
    pub fn set_bucket_tags<'a>(&'a self, bucket: &'a str, tags: &'a Tags) -> Reply<'a, ()> {
        Box::pin(async move {
            let tag = |(key, value)| Tag::builder().key(key).value(value).build();
            let tags = tags.iter().map(tag).collect::<Result<_, _>>();
            let tagging = Tagging::builder().set_tag_set(Some(tags.map_err(incomplete)?));
            let request = self.clients.s3.put_bucket_tagging().bucket(bucket);
            let request = request.tagging(tagging.build().map_err(incomplete)?);
            let call = Call::new(S3, "PutBucketTagging", request.send());
            self.update(format!("the tags of bucket {bucket}"), call)
                .await
        })
    }

    pub fn set_bucket_policy(&self, bucket: &str, policy: &str) -> Reply<'_, ()> {
        let request = self
            .clients
            .s3
            .put_bucket_policy()
            .bucket(bucket)
            .policy(policy);
        let call = Call::new(S3, "PutBucketPolicy", request.send());
        Box::pin(self.update(format!("the policy of bucket {bucket}"), call))
    }

    /// Has S3 delete what lies in a folder once it is a day old.
    pub fn expire_folder<'a>(&'a self, bucket: &'a str, folder: &'a str) -> Reply<'a, ()> {
        Box::pin(async move {
            let rule = LifecycleRule::builder()
                .id(folder)
                .filter(
                    LifecycleRuleFilter::builder()
                        .prefix(format!("{folder}/"))
                        .build(),
                )
                .expiration(LifecycleExpiration::builder().days(1).build())
                .status(ExpirationStatus::Enabled);
            let rules =
                BucketLifecycleConfiguration::builder().rules(rule.build().map_err(incomplete)?);
            let request = self
                .clients
                .s3
                .put_bucket_lifecycle_configuration()
                .bucket(bucket);
            let request = request.lifecycle_configuration(rules.build().map_err(incomplete)?);
            let call = Call::new(S3, "PutBucketLifecycleConfiguration", request.send());
            self.update(format!("the lifecycle of bucket {bucket}"), call)
                .await
        })
    }

    pub fn delete_bucket(&self, bucket: &str) -> Reply<'_, ()> {
        let request = self.clients.s3.delete_bucket().bucket(bucket);
        let call = Call::new(S3, "DeleteBucket", request.send());
        Box::pin(self.delete(format!("bucket {bucket}"), call))
    }

    pub fn object_keys<'a>(&'a self, bucket: &'a str, prefix: &'a str) -> Reply<'a, Vec<String>> {
        Box::pin(self.list(
            move |token| {
                let request = self
                    .clients
                    .s3
                    .list_objects_v2()
                    .bucket(bucket)
                    .prefix(prefix);
                let request = request.set_continuation_token(token);
                Call::new(S3, "ListObjectsV2", request.send())
            },
            |page| {
                let keys = page.contents().iter().map(|it| text(it.key()));
                (keys.collect(), page.next_continuation_token)
            },
        ))
    }

    /// The mark that an object was put with, which is empty if it has none. `None` if it is absent.
    pub fn object_mark<'a>(&'a self, bucket: &'a str, key: &'a str) -> Reply<'a, Option<String>> {
        Box::pin(async move {
            let request = self.clients.s3.head_object().bucket(bucket).key(key);
            let reply = self
                .find(Call::new(S3, "HeadObject", request.send()))
                .await?;
            Ok(reply.map(|it| {
                it.metadata
                    .and_then(|mut it| it.remove(MARK))
                    .unwrap_or_default()
            }))
        })
    }

    pub fn put_object(&self, bucket: &str, key: &str, data: &[u8], mark: &str) -> Reply<'_, ()> {
        let request = (self.clients.s3.put_object())
            .bucket(bucket)
            .key(key)
            .body(data.to_vec().into())
            .metadata(MARK, mark)
            .server_side_encryption(ServerSideEncryption::AwsKms);
        let call = Call::new(S3, "PutObject", request.send());
        let change = Change::create("PutObject", format!("object s3://{bucket}/{key}"));
        Box::pin(self.adjust(change, call))
    }

    /// It counts as an update, since protection must not keep spent bootstrap data around.
    pub fn delete_object(&self, bucket: &str, key: &str) -> Reply<'_, ()> {
        let request = self.clients.s3.delete_object().bucket(bucket).key(key);
        let call = Call::new(S3, "DeleteObject", request.send());
        Box::pin(self.update(
            format!("object s3://{bucket}/{key}"),
            call.tolerating(&["NoSuchBucket"]),
        ))
    }

    /// A URL from which anyone can read the object for so long. Nothing is sent.
    pub fn presigned_url<'a>(
        &'a self,
        bucket: &'a str,
        key: &'a str,
        life: Duration,
    ) -> Reply<'a, String> {
        Box::pin(async move {
            self.ready().await?;
            let refused = |cause: &str| {
                let message = format!("no URL can be signed for s3://{bucket}/{key}: {cause}");
                Fault::rejected("InvalidBucket", message)
            };
            let life = PresigningConfig::expires_in(life);
            let life = life.map_err(|_| refused("presignedURLDuration must be at most 168h"))?;
            let request = self.clients.s3.get_object().bucket(bucket).key(key);
            let signed = request.presigned(life).await;
            let signed = signed.map_err(|error| refused(&crate::faults::causes(&error)))?;
            Ok(signed.uri().to_owned())
        })
    }
}
