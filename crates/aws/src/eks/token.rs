//! Tokens for a cluster's API server: a signed request to STS, which EKS sends to learn who we are.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials as Key;
use aws_credential_types::provider::ProvideCredentials;
use aws_sdk_sts::config::endpoint::{DefaultResolver, Params, ResolveEndpoint};
use aws_sigv4::http_request::{
    SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign,
};
use aws_sigv4::sign::v4;
use aws_smithy_runtime_api::box_error::BoxError;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use capstan_door::Fault;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{Aws, Reply};

/// EKS accepts a signature for this long, whatever the request says.
const LIFETIME: Duration = Duration::from_secs(15 * 60);
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

#[non_exhaustive]
pub struct Token {
    pub text: String,
    /// It ends early with the session that signed it.
    pub lifetime: Duration,
}

impl Aws {
    /// Sends nothing. It names STS's own address, since EKS accepts no other.
    pub fn eks_token<'a>(&'a self, cluster: &'a str) -> Reply<'a, Token> {
        Box::pin(async move {
            self.ready().await?;
            let token = async {
                let key = self.clients.keys.current.provide_credentials().await?;
                let params = Params::builder().region(self.region()).build()?;
                let resolver = DefaultResolver::new();
                let sts = resolver.resolve_endpoint(&params).await?;
                presign(sts.url(), self.region(), cluster, key, SystemTime::now())
            };
            token.await.map_err(|error: BoxError| {
                let message = format!("no token can be signed for EKS cluster {cluster}");
                Fault::transient("TokenNotSigned", message).with_detail(error)
            })
        })
    }
}

fn presign(
    sts: &str,
    region: &str,
    cluster: &str,
    key: Key,
    now: SystemTime,
) -> Result<Token, BoxError> {
    let left = |expiry: SystemTime| expiry.duration_since(now).unwrap_or_default();
    let lifetime = key.expiry().map_or(LIFETIME, left).min(LIFETIME);
    let mut settings = SigningSettings::default();
    settings.signature_location = SignatureLocation::QueryParams;
    settings.expires_in = Some(Duration::from_secs(60));
    let identity = key.into();
    let params = (v4::SigningParams::builder().identity(&identity))
        .region(region)
        .name("sts")
        .time(now)
        .settings(settings)
        .build()?;
    let sts = sts.trim_end_matches('/');
    let mut url = format!("{sts}/?Action=GetCallerIdentity&Version=2011-06-15");
    let headers = [("x-k8s-aws-id", cluster)].into_iter();
    let request = SignableRequest::new("GET", url.clone(), headers, SignableBody::Bytes(&[]))?;
    let (instructions, _) = sign(request, &params.into())?.into_parts();
    for (name, value) in instructions.params() {
        url.push_str(&format!("&{name}={}", utf8_percent_encode(value, RESERVED)));
    }
    let text = format!("k8s-aws-v1.{}", BASE64_URL_SAFE_NO_PAD.encode(url));
    Ok(Token { text, lifetime })
}

#[cfg(test)]
mod tests {
    use super::*;

    const STS: &str = "https://sts.eu-west-1.amazonaws.com";

    fn token(expiry: Option<SystemTime>, now: SystemTime) -> Token {
        let key = Key::new(
            "AKIDEXAMPLE",
            "secret",
            Some("a+b/c=".into()),
            expiry,
            "test",
        );
        presign(STS, "eu-west-1", "team_web", key, now).unwrap()
    }

    /// The signature is the one that botocore makes of the same request.
    #[test]
    fn a_token_is_a_signed_request_that_names_its_cluster() {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_767_225_600);
        let text = token(None, now).text;
        let url = BASE64_URL_SAFE_NO_PAD.decode(text.strip_prefix("k8s-aws-v1.").unwrap());
        let url = String::from_utf8(url.unwrap()).unwrap();
        for part in [
            "https://sts.eu-west-1.amazonaws.com/?Action=GetCallerIdentity&",
            "X-Amz-SignedHeaders=host%3Bx-k8s-aws-id",
            "X-Amz-Security-Token=a%2Bb%2Fc%3D",
            "X-Amz-Signature=da70c3c9c8bc99628ed07c5611e045fb9a87e3d225d8f267ea81419c873467fb",
        ] {
            assert!(url.contains(part), "{part} in {url}");
        }
    }

    #[test]
    fn a_token_ends_with_the_session_that_signed_it() {
        let (now, minute) = (SystemTime::now(), Duration::from_secs(60));
        assert_eq!(token(None, now).lifetime, 15 * minute);
        assert_eq!(token(Some(now + 60 * minute), now).lifetime, 15 * minute);
        assert_eq!(token(Some(now + 3 * minute), now).lifetime, 3 * minute);
    }
}
