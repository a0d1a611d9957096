//! The cluster's S3 bucket, in which Ignition configurations wait for their instances.

use capstan_api::ObjectMeta;
use capstan_aws::{Aws, Tags, error_code};
use capstan_aws_api::cluster::S3Bucket;
use capstan_reconcile::{Condition, Fault, Ownership, Pass, Truth};
use serde_json::{Value, json};

use super::Owner;
use crate::{marks, meta, names};

const CONDITION: &str = "S3BucketCreated";
/// A digest of what was last put on the bucket, which the provider may not read back.
const APPLIED: &str = "capstan.dev/bucket-settings";
/// The name of a bucket that was found missing and is to be made. Its tags come in a second call.
const BEGUN: &str = "capstan.dev/bucket-begun";
const POOLS: &str = "machine-pool";

enum Found {
    Nothing,
    /// Begun by us, and without tags yet.
    Blank,
    /// With tags that say whose it is.
    Tagged {
        ownership: Ownership,
        is_marked: bool,
    },
    /// The user's, which is used as it is.
    Lent,
}

pub fn claim(name: &str) -> String {
    format!("bucket {name}")
}

/// The bucket that the cluster set out to make, for its record.
pub fn begun(object: &ObjectMeta) -> Option<&str> {
    meta::annotation(object, BEGUN)
}

pub async fn converge(
    pass: &Pass,
    owner: &Owner<'_>,
    spec: &S3Bucket,
    tags: &Tags,
    object: &mut ObjectMeta,
) -> Result<(), Fault> {
    let outcome = provide(owner, spec, tags, object).await;
    pass.condition(match &outcome {
        Ok(false) => Condition::new(CONDITION, Truth::True, "Unmanaged").message(format!(
            "bucket {} was not made for this cluster, so its policy is left as it is",
            spec.name
        )),
        _ => super::condition(CONDITION, "S3BucketCreationFailed", &outcome),
    });
    outcome.map(drop)
}

/// A bucket that still holds something other than pools' data is left.
pub async fn remove(owner: &Owner<'_>, name: &str, was_begun: bool) -> Result<(), Fault> {
    let found = match find(owner, name, was_begun).await {
        // Bucket names are global, so creation may have failed on another account's.
        Err(fault)
            if !was_begun
                && matches!(
                    error_code(&fault),
                    Some("AccessDenied" | "PermanentRedirect")
                ) =>
        {
            let tags = owner.aws.bucket_tags(name).await?;
            return if names::is_owned(&tags, owner.cluster) {
                Err(fault)
            } else {
                Ok(())
            };
        }
        found => found?,
    };
    let is_ours = match found {
        Found::Blank => true,
        Found::Tagged { ownership, .. } => ownership.may_destroy()?,
        Found::Nothing | Found::Lent => false,
    };
    if !is_ours {
        return Ok(());
    }
    for key in owner.aws.object_keys(name, &format!("{POOLS}/")).await? {
        owner.aws.delete_object(name, &key).await?;
    }
    match owner.aws.delete_bucket(name).await {
        Err(fault) if error_code(&fault) == Some("BucketNotEmpty") => {
            tracing::warn!("Bucket {name} is left, since it holds other objects");
            Ok(())
        }
        outcome => outcome,
    }
}

/// Returns whether the bucket is the cluster's.
async fn provide(
    owner: &Owner<'_>,
    spec: &S3Bucket,
    tags: &Tags,
    object: &mut ObjectMeta,
) -> Result<bool, Fault> {
    let (aws, name) = (owner.aws, spec.name.as_str());
    let policy = policy(aws, spec).to_string();
    let digest = names::hash(&json!([policy, tags]).to_string(), 16);
    let applied = meta::annotation(object, APPLIED);
    if applied == Some(&digest) && aws.bucket_is_empty(name).await?.is_some() {
        return Ok(true);
    }
    let was_begun = begun(object) == Some(name);
    let is_due = match find(owner, name, was_begun).await? {
        Found::Nothing if !was_begun => {
            // Stored first, or a bucket that missed its tags would pass for the user's.
            meta::annotate(object, BEGUN, name);
            return Err(Fault::Halted);
        }
        Found::Nothing => {
            aws.create_bucket(name).await?;
            meta::remove_annotation(object, APPLIED);
            true
        }
        Found::Blank => true,
        Found::Lent => return Ok(false),
        Found::Tagged {
            ownership,
            is_marked,
        } => {
            ownership.require()?;
            // The Go provider has kept its bucket up to date.
            is_marked || applied.is_some()
        }
    };
    if is_due {
        aws.set_bucket_tags(name, &owner.tags("", "node", tags))
            .await?;
        aws.set_bucket_policy(name, &policy).await?;
        aws.expire_folder(name, POOLS).await?;
    }
    meta::annotate(object, APPLIED, digest);
    Ok(true)
}

async fn find(owner: &Owner<'_>, name: &str, was_begun: bool) -> Result<Found, Fault> {
    let Some(is_empty) = owner.aws.bucket_is_empty(name).await? else {
        return Ok(Found::Nothing);
    };
    let tags = owner.aws.bucket_tags(name).await?;
    let is_marked = tags.keys().any(|key| marks::is_mark(key));
    Ok(if is_marked || names::is_owned(&tags, owner.cluster) {
        let ownership = marks::judge(
            owner.proof,
            &format!("bucket {name}"),
            &tags,
            &[claim(name)],
        );
        Found::Tagged {
            ownership,
            is_marked,
        }
    } else if was_begun && is_empty && tags.is_empty() {
        Found::Blank
    } else {
        Found::Lent
    })
}

fn policy(aws: &Aws, spec: &S3Bucket) -> Value {
    let objects = |folder: &str| format!("{}/{folder}*", aws.bucket_arn(&spec.name));
    let may_read = |profile: &String, folders: &[&str]| {
        json!({
            "Effect": "Allow",
            "Principal": {"AWS": [aws.iam_arn(&format!("role/{profile}"))]},
            "Action": ["s3:GetObject"],
            "Resource": folders.iter().map(|it| objects(&format!("{it}/"))).collect::<Value>(),
        })
    };
    let mut statements = vec![json!({
        "Effect": "Deny",
        "Principal": {"AWS": ["*"]},
        "Action": ["s3:*"],
        "Resource": [objects("")],
        "Condition": {"Bool": {"aws:SecureTransport": "false"}},
    })];
    // A signed URL needs no grant.
    if spec.presigned_url_duration.is_none() {
        let control_plane =
            Some(&spec.control_plane_iam_instance_profile).filter(|it| !it.is_empty());
        statements.extend(control_plane.map(|it| may_read(it, &["control-plane"])));
        let nodes = spec.nodes_iam_instance_profiles.iter();
        statements.extend(nodes.map(|it| may_read(it, &["node", POOLS])));
    }
    json!({"Version": "2012-10-17", "Statement": statements})
}
