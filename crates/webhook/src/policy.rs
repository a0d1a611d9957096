//! `--tls-min-version` and `--tls-cipher-suites`, as Go spells them.

use std::sync::Arc;

use rustls::crypto::aws_lc_rs::default_provider;
use rustls::server::ResolvesServerCert;
use rustls::{ServerConfig, SupportedCipherSuite};

/// Suites that Go accepts and rustls does not implement, as none has both AEAD and forward secrecy.
const WEAK_SUITES: &[&str] = &[
    "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA",
    "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256",
    "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA",
    "TLS_ECDHE_ECDSA_WITH_RC4_128_SHA",
    "TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA",
    "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA",
    "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256",
    "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA",
    "TLS_ECDHE_RSA_WITH_RC4_128_SHA",
    "TLS_RSA_WITH_3DES_EDE_CBC_SHA",
    "TLS_RSA_WITH_AES_128_CBC_SHA",
    "TLS_RSA_WITH_AES_128_CBC_SHA256",
    "TLS_RSA_WITH_AES_128_GCM_SHA256",
    "TLS_RSA_WITH_AES_256_CBC_SHA",
    "TLS_RSA_WITH_AES_256_GCM_SHA384",
    "TLS_RSA_WITH_RC4_128_SHA",
];

/// A TLS flag with a value that Go would refuse too.
#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error("--tls-min-version: unknown version {0:?}; use VersionTLS12 or VersionTLS13")]
    Version(String),
    #[error("--tls-cipher-suites: unknown suite {0:?}; choose from {known}", known = known_suites())]
    Suite(String),
}

/// The protocol versions and cipher suites to serve. The default is all of TLS 1.2 and 1.3.
#[derive(Clone, Debug)]
pub struct TlsPolicy {
    suites: Vec<SupportedCipherSuite>,
    notes: Vec<String>,
}

impl Default for TlsPolicy {
    fn default() -> Self {
        Self {
            suites: default_provider().cipher_suites,
            notes: Vec::new(),
        }
    }
}

impl TlsPolicy {
    /// Reads the two flags. Each entry of `cipher_suites` may be a comma-separated list. As in Go,
    /// the list restricts TLS 1.2 only.
    pub fn parse(min_version: &str, cipher_suites: &[String]) -> Result<Self, PolicyError> {
        let Self {
            mut suites,
            mut notes,
        } = Self::default();
        let min_version = min_version.trim();
        let allows_tls12 = match min_version.to_ascii_lowercase().as_str() {
            "versiontls10" | "versiontls11" => {
                notes.push(format!(
                    "--tls-min-version={min_version}: nothing below TLS 1.2 is served"
                ));
                true
            }
            "" | "versiontls12" => true,
            "versiontls13" => false,
            _ => return Err(PolicyError::Version(min_version.to_owned())),
        };

        let mut chosen = Vec::new();
        for given in cipher_suites
            .iter()
            .flat_map(|list| list.split(','))
            .map(str::trim)
        {
            let mut name = given.to_ascii_uppercase();
            // Go still takes the ChaCha20 suites' names from before their standardisation.
            if name.ends_with("_WITH_CHACHA20_POLY1305") {
                name.push_str("_SHA256");
            }
            if name.is_empty() {
                continue;
            } else if WEAK_SUITES.contains(&name.as_str()) {
                notes.push(format!(
                    "--tls-cipher-suites: {name} is weak and is not served"
                ));
            } else if !suites.iter().any(|suite| go_name(suite) == name) {
                return Err(PolicyError::Suite(given.to_owned()));
            }
            chosen.push(name);
        }

        let is_chosen =
            |suite: &SupportedCipherSuite| chosen.is_empty() || chosen.contains(&go_name(suite));
        suites.retain(|suite| suite.tls13().is_some() || (allows_tls12 && is_chosen(suite)));
        if allows_tls12 && suites.iter().all(|suite| suite.tls13().is_some()) {
            notes
                .push("--tls-cipher-suites leaves no TLS 1.2 suite: only TLS 1.3 is served".into());
        }
        Ok(Self { suites, notes })
    }

    /// Where the flags ask for something that is not served. Log each once.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn server_config(
        &self,
        certificate: Arc<dyn ResolvesServerCert>,
    ) -> Result<ServerConfig, rustls::Error> {
        let mut provider = default_provider();
        provider.cipher_suites.clone_from(&self.suites);
        let mut versions = vec![&rustls::version::TLS13];
        if self.suites.iter().any(|suite| suite.tls13().is_none()) {
            versions.push(&rustls::version::TLS12);
        }
        let mut config = ServerConfig::builder_with_provider(Arc::new(provider))
            .with_protocol_versions(&versions)?
            .with_no_client_auth()
            .with_cert_resolver(certificate);
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(config)
    }
}

fn go_name(suite: &SupportedCipherSuite) -> String {
    suite
        .suite()
        .as_str()
        .unwrap_or_default()
        .replace("TLS13_", "TLS_")
}

fn known_suites() -> String {
    default_provider()
        .cipher_suites
        .iter()
        .map(go_name)
        .collect::<Vec<_>>()
        .join(", ")
}
