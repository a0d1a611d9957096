//! Small questions about objects, and small edits to them.

use capstan_api::ObjectMeta;
pub use capstan_api::meta::*;
use capstan_aws::Tags;

/// The additional tags as they were last applied, as a JSON object. The Go provider starts an
/// instance refresh unless a pool's lists them.
pub const APPLIED_TAGS: &str = "sigs.k8s.io/cluster-api-provider-aws-last-applied-tags";

pub fn applied_tags(object: &ObjectMeta) -> Tags {
    let text = annotation(object, APPLIED_TAGS).unwrap_or_default();
    serde_json::from_str(text).unwrap_or_default()
}
