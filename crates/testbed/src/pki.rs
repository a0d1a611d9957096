//! A throwaway certificate authority.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

/// A folder with `ca.crt`, and `tls.crt` and `tls.key` for 127.0.0.1 and localhost.
#[derive(Clone, Debug)]
pub struct Pki {
    dir: PathBuf,
    ca: String,
}

impl Pki {
    /// Uses the files in `dir`, making them if they are missing.
    pub fn open(dir: impl Into<PathBuf>) -> Result<Self> {
        let dir = dir.into();
        if !dir.join("ca.crt").exists() {
            generate(&dir)?;
        }
        let ca = fs::read_to_string(dir.join("ca.crt"))?;
        Ok(Self { dir, ca })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn ca_pem(&self) -> &str {
        &self.ca
    }

    /// The authority as kubeconfigs and webhook configurations hold it.
    pub fn ca_bundle(&self) -> String {
        BASE64_STANDARD.encode(&self.ca)
    }

    pub fn certificate(&self) -> PathBuf {
        self.dir.join("tls.crt")
    }

    pub fn key(&self) -> PathBuf {
        self.dir.join("tls.key")
    }
}

fn generate(dir: &Path) -> Result<()> {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    (authority.distinguished_name).push(DnType::CommonName, "Capstan test bed");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
    let key = KeyPair::generate()?;
    let server = CertificateParams::new(["127.0.0.1".into(), "localhost".into()])?;
    fs::create_dir_all(dir)?;
    fs::write(
        dir.join("tls.crt"),
        server.signed_by(&key, &authority)?.pem(),
    )?;
    fs::write(dir.join("tls.key"), key.serialize_pem())?;
    // Written last: its presence says that the set is whole.
    Ok(fs::write(dir.join("ca.crt"), authority.pem())?)
}
