//! The small Ignition configuration that points at the one in the cluster's bucket.

use capstan_aws::Aws;
use capstan_aws_api::machine::{DEFAULT_IGNITION_VERSION, Ignition};
use capstan_reconcile::Fault;
use serde_json::{Value, json};

use super::site::Bucket;

/// Where an instance reads an object of the bucket.
pub async fn url(aws: &Aws, bucket: &Bucket, key: &str) -> Result<String, Fault> {
    match bucket.presign {
        Some(life) => aws.presigned_url(&bucket.name, key, life).await,
        None => Ok(format!("s3://{}/{key}", bucket.name)),
    }
}

pub fn pointer(settings: Option<&Ignition>, url: &str) -> Vec<u8> {
    let version = settings
        .map(|it| it.version.as_str())
        .filter(|it| !it.is_empty());
    let version = version.unwrap_or(DEFAULT_IGNITION_VERSION);
    let verb = if version.starts_with("2.") {
        "append"
    } else {
        "merge"
    };
    let mut ignition =
        json!({"version": format!("{version}.0"), "config": {verb: [{"source": url}]}});
    if let Some(proxy) = settings.and_then(|it| it.proxy.as_ref()) {
        ignition["proxy"] = json!(proxy);
    }
    if let Some(tls) = settings.and_then(|it| it.tls.as_ref()) {
        let sources = tls.certificate_authorities.iter();
        let sources: Value = sources.map(|it| json!({"source": it})).collect();
        ignition["security"] = json!({"tls": {"certificateAuthorities": sources}});
    }
    json!({"ignition": ignition}).to_string().into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_major_version_has_its_own_verb() {
        let read =
            |settings| serde_json::from_slice::<Value>(&pointer(settings, "s3://b/\"k")).unwrap();
        let source = json!([{"source": "s3://b/\"k"}]);
        assert_eq!(
            read(None),
            json!({"ignition": {"version": "2.3.0", "config": {"append": source}}})
        );
        let recent = Ignition {
            version: "3.4".into(),
            ..Ignition::default()
        };
        assert_eq!(
            read(Some(&recent)),
            json!({"ignition": {"version": "3.4.0", "config": {"merge": source}}})
        );
    }
}
