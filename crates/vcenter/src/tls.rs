//! Trust in a server: by pinned thumbprint, or without one by anything, noting whether it verified.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor as verify_chain;
use rustls::client::verify_server_name;
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use crate::Thumbprint;

/// The system's authorities, or those in `SSL_CERT_FILE`.
static ROOTS: LazyLock<RootCertStore> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
});

#[derive(Debug)]
pub struct Trust {
    pinned: Option<Thumbprint>,
    provider: Arc<CryptoProvider>,
    verified: AtomicBool,
    mismatch: Mutex<Option<Thumbprint>>,
}

impl Trust {
    pub fn new(pinned: Option<Thumbprint>) -> Arc<Self> {
        Arc::new(Self {
            pinned,
            provider: Arc::new(rustls::crypto::aws_lc_rs::default_provider()),
            verified: AtomicBool::new(false),
            mismatch: Mutex::new(None),
        })
    }

    pub fn config(self: &Arc<Self>) -> Result<ClientConfig, Error> {
        Ok(ClientConfig::builder_with_provider(self.provider.clone())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(self.clone())
            .with_no_client_auth())
    }

    /// Whether the last handshake proved who the server is.
    pub fn verified(&self) -> bool {
        self.verified.load(Ordering::Relaxed)
    }

    /// What the server last presented, if that was not the pinned certificate.
    pub fn mismatch(&self) -> Option<Thumbprint> {
        self.mismatch.lock().clone()
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let verified = if let Some(pinned) = &self.pinned {
            let presented = pinned.of(certificate);
            let matches = presented == *pinned;
            *self.mismatch.lock() = (!matches).then_some(presented);
            if !matches {
                return Err(CertificateError::ApplicationVerificationFailure.into());
            }
            true
        } else {
            let algorithms = self.provider.signature_verification_algorithms.all;
            ParsedCertificate::try_from(certificate).is_ok_and(|parsed| {
                verify_chain(&parsed, &ROOTS, intermediates, now, algorithms).is_ok()
                    && verify_server_name(&parsed, name).is_ok()
            })
        };
        self.verified.store(verified, Ordering::Relaxed);
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        let algorithms = &self.provider.signature_verification_algorithms;
        algorithms.supported_schemes()
    }
}
