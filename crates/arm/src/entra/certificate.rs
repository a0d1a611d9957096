//! A client's certificate and key, in the forms in which people store them.

use aws_lc_rs::signature::{KeyPair, RsaKeyPair};
use base64::prelude::{BASE64_STANDARD, Engine};
use p12_keystore::{KeyStore, Pkcs12ImportPolicy};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

pub struct Bundle {
    pub key: RsaKeyPair,
    /// In DER. The first is the key's own.
    pub chain: Vec<Vec<u8>>,
}

impl Bundle {
    pub fn read(stored: &[u8]) -> Option<Self> {
        let text = stored.strip_prefix("\u{feff}".as_bytes()).unwrap_or(stored);
        // Key Vault hands out PKCS#12 in base64.
        let decoded = || {
            let mut text = text.to_vec();
            text.retain(|byte| !byte.is_ascii_whitespace());
            Self::from_pkcs12(&BASE64_STANDARD.decode(text).ok()?)
        };
        let mut bundle = Self::from_pem(text)
            .or_else(|| Self::from_pkcs12(stored))
            .or_else(decoded)?;
        // A bundle may list the issuers first.
        let public = bundle.key.public_key().as_ref();
        let is_own = |der: &Vec<u8>| der.windows(public.len()).any(|part| part == public);
        let own = bundle.chain.iter().position(is_own)?;
        bundle.chain.swap(0, own);
        Some(bundle)
    }

    fn from_pem(pem: &[u8]) -> Option<Self> {
        let key = match PrivateKeyDer::from_pem_slice(pem).ok()? {
            PrivateKeyDer::Pkcs1(key) => RsaKeyPair::from_der(key.secret_pkcs1_der()),
            PrivateKeyDer::Pkcs8(key) => RsaKeyPair::from_pkcs8(key.secret_pkcs8_der()),
            _ => return None,
        };
        let certificates = CertificateDer::pem_slice_iter(pem).map_while(Result::ok);
        Some(Self {
            key: key.ok()?,
            chain: certificates.map(|it| it.to_vec()).collect(),
        })
    }

    fn from_pkcs12(der: &[u8]) -> Option<Self> {
        let store = KeyStore::from_pkcs12(der, "", Pkcs12ImportPolicy::Relaxed).ok()?;
        let (_, chain) = store.private_key_chain()?;
        Some(Self {
            key: RsaKeyPair::from_pkcs8(chain.key().as_der()).ok()?,
            chain: chain.certs().iter().map(|it| it.as_der().into()).collect(),
        })
    }
}
