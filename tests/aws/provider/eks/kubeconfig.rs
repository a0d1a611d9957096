//! The two kubeconfig Secrets.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use capstan_testbed::plane::text;
use capstan_testbed::yaml;
use capstan_tests_aws::Bed;
use serde_json::{Value, json};

use super::{eks_name, in_eks, in_network};

const RENEW_AT: &str = "/metadata/annotations/capstan.dev~1renew-at";

pub async fn kubeconfig(bed: &Bed, secret: &str) -> Result<Value> {
    let mut documents = yaml::documents(&bed.secret_value(secret).await?)?;
    documents.pop().context("the kubeconfig is empty")
}

/// Of a time of day such as `12:00:00`.
fn seconds(time: &str) -> Result<u64> {
    let mut parts = time.split(':').map(str::parse::<u64>);
    parts.try_fold(0, |sum, part| Ok(sum * 60 + part?))
}

#[tokio::test]
async fn the_token_is_renewed_in_time_even_while_the_control_plane_backs_off() -> Result<()> {
    const DAY: u64 = 24 * 3600;
    let bed = Bed::new("eks-token").await?;
    let eks = bed
        .eks("web", in_network(&bed.aws.network(2).await?, json!({})))
        .await?;
    let (control_plane, name) = (&eks.control_plane, eks_name(&eks.control_plane));
    let cluster = in_eks(&bed, control_plane)?.view;

    let admin = kubeconfig(&bed, "web-kubeconfig").await?;
    let authority = &cluster["certificateAuthority"]["data"];
    let server = json!({"server": cluster["endpoint"], "certificate-authority-data": authority});
    assert_eq!(
        admin["clusters"],
        json!([{"name": name, "cluster": server}])
    );
    assert_eq!(
        admin["current-context"],
        format!("{name}-capi-admin@{name}")
    );
    let token = text(&admin, "/users/0/user/token");
    let url = BASE64_URL_SAFE_NO_PAD.decode(token.trim_start_matches("k8s-aws-v1."))?;
    assert!(url.starts_with(b"https://sts.us-east-1.amazonaws.com/?Action=GetCallerIdentity"));
    let secret = bed.plane.get(bed.secret("web-kubeconfig")).await?;
    let key = |key: &str| BASE64_STANDARD.decode(text(&secret["data"][key], ""));
    assert_eq!(key("token-file")?, token.as_bytes());
    assert!(String::from_utf8(key("relative")?)?.contains("./token-file"));
    assert_eq!(
        secret["metadata"]["ownerReferences"][0]["kind"],
        "AWSManagedControlPlane"
    );
    assert_eq!(
        secret["metadata"]["labels"]["cluster.x-k8s.io/cluster-name"],
        "web"
    );
    let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
    let wait = (seconds(&text(&secret, RENEW_AT)[11..19])? + DAY - now % DAY) % DAY;
    assert!((60..=450).contains(&wait), "renewal is {wait} s away");
    let users = kubeconfig(&bed, "web-user-kubeconfig").await?;
    assert_eq!(
        users["users"][0]["user"]["exec"]["args"],
        json!(["token", "-i", name])
    );

    let unknown = json!([{"name": "no-such-addon", "version": "v1.0.0-eksbuild.1"}]);
    bed.edit(control_plane, json!({"addons": unknown})).await?;
    bed.not_ready(control_plane, "no-such-addon").await?;
    assert_eq!(bed.fault_class(control_plane).await?, "rejected");
    let expired = json!({
        "metadata": {"annotations": {"capstan.dev/renew-at": "2020-01-01T00:00:00Z"}},
        "data": {"token-file": BASE64_STANDARD.encode("expired")},
    });
    let expired = bed.plane.patch(&secret, expired).await?;
    let is_renewed = |it: &Value| it["data"]["token-file"] != expired["data"]["token-file"];
    bed.wait(&secret, "renewed", is_renewed).await?;
    assert_eq!(
        bed.aws.sent("CreateAddon").len(),
        1,
        "the renewal ended the back-off"
    );
    Ok(())
}
