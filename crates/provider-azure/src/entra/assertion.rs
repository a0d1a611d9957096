//! The signed statements that stand in for a client secret.

use std::fmt;

use aws_lc_rs::signature::{RSA_PSS_SHA256, RsaKeyPair};
use aws_lc_rs::{digest, rand};
use azure_core::http::ClientMethodOptions;
use azure_identity::ClientAssertion;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use capstan_reconcile::Fault;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::json;
use tokio::io::AsyncReadExt;

const TOKEN_FILE: &str = "/var/run/secrets/azure/tokens/azure-identity-token";
const TOKEN_LIMIT: u64 = 64 << 10;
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
    let path = std::env::var("AZURE_FEDERATED_TOKEN_FILE").unwrap_or_default();
    let path = Some(path.trim())
        .filter(|it| !it.is_empty())
        .unwrap_or(TOKEN_FILE);
    let mut token = String::new();
    let read = async {
        let file = tokio::fs::File::open(path).await?;
        file.take(TOKEN_LIMIT).read_to_string(&mut token).await
    };
    read.await.map_err(|error| {
        let message = format!("workload identity needs a service account token at {path}: {error}");
        Fault::rejected("InvalidCredentials", message)
    })?;
    Ok(Assertion(token.trim().into()))
}

/// A JSON web token signed with the certificate's key.
pub fn signed(pem: &[u8], client: &str, audience: &str) -> Result<Assertion, Fault> {
    let unusable = || {
        let message = "AZURE_CLIENT_CERTIFICATE must be PEM with a certificate and its unencrypted \
            RSA key; convert a PKCS#12 file with `openssl pkcs12 -in FILE -nodes`";
        Fault::rejected("InvalidCredentials", message)
    };
    let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pem);
    let key = match PrivateKeyDer::from_pem_slice(pem) {
        Ok(PrivateKeyDer::Pkcs1(key)) => RsaKeyPair::from_der(key.secret_pkcs1_der()),
        Ok(PrivateKeyDer::Pkcs8(key)) => RsaKeyPair::from_pkcs8(key.secret_pkcs8_der()),
        _ => return Err(unusable()),
    };
    let key = key.map_err(|_| unusable())?;
    // A bundle may list the issuers first.
    let public = aws_lc_rs::signature::KeyPair::public_key(&key).as_ref();
    let mut certificates = CertificateDer::pem_slice_iter(pem).flatten();
    let certificate = certificates.find(|it| it.windows(public.len()).any(|part| part == public));
    let thumbprint = digest::digest(&digest::SHA256, &certificate.ok_or_else(unusable)?);

    let now = jiff::Timestamp::now().as_second();
    let header = json!({"alg": "PS256", "typ": "JWT", "x5t#S256": BASE64_URL_SAFE_NO_PAD.encode(thumbprint)});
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
