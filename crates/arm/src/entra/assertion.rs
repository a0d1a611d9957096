//! The signed statements that stand in for a client secret.

use std::fmt;

use aws_lc_rs::signature::RSA_PSS_SHA256;
use aws_lc_rs::{digest, rand};
use azure_core::http::ClientMethodOptions;
use azure_identity::ClientAssertion;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use capstan_door::Fault;
use serde_json::json;

use super::certificate::Bundle;
use crate::credentials::{invalid, read};
use crate::environment::variable;

const TOKEN_FILE: &str = "/var/run/secrets/azure/tokens/azure-identity-token";
const VALID_SECONDS: i64 = 600;

pub struct Assertion(String);

impl fmt::Debug for Assertion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Assertion")
    }
}

#[async_trait::async_trait]
impl ClientAssertion for Assertion {
    async fn secret(&self, _: Option<ClientMethodOptions<'_>>) -> azure_core::Result<String> {
        Ok(self.0.clone())
    }
}

/// The manager's service account token, read anew since the kubelet replaces it.
pub async fn projected() -> Result<Assertion, Fault> {
    let path = variable("AZURE_FEDERATED_TOKEN_FILE").unwrap_or(TOKEN_FILE.into());
    let token = read("a service account token for workload identity", &path).await?;
    Ok(Assertion(String::from_utf8_lossy(&token).trim().into()))
}

/// A JSON web token signed with the certificate's key.
pub fn signed(stored: &[u8], client: &str, audience: &str) -> Result<Assertion, Fault> {
    let unusable = || {
        invalid(
            "the client certificate must hold its RSA key, as PEM or PKCS#12 without a password; \
             convert it with `openssl pkcs12 -in FILE -nodes`",
        )
    };
    let Bundle { key, chain } = Bundle::read(stored).ok_or_else(unusable)?;
    let thumbprint = digest::digest(&digest::SHA256, chain.first().ok_or_else(unusable)?);
    let now = jiff::Timestamp::now().as_second();
    let header = json!({
        "alg": "PS256",
        "typ": "JWT",
        "x5t#S256": BASE64_URL_SAFE_NO_PAD.encode(thumbprint),
        // A managed identity's certificate is known by its subject and issuer alone.
        "x5c": chain.iter().map(|der| BASE64_STANDARD.encode(der)).collect::<Vec<_>>(),
    });
    let claims = json!({
        "aud": audience,
        "iss": client,
        "sub": client,
        "jti": uuid::Uuid::new_v4().to_string(),
        "nbf": now,
        "exp": now + VALID_SECONDS,
    });
    let body = [header, claims]
        .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()))
        .join(".");
    let mut signature = vec![0; key.public_modulus_len()];
    key.sign(
        &RSA_PSS_SHA256,
        &rand::SystemRandom::new(),
        body.as_bytes(),
        &mut signature,
    )
    .map_err(|_| unusable())?;
    Ok(Assertion(format!(
        "{body}.{}",
        BASE64_URL_SAFE_NO_PAD.encode(signature)
    )))
}
