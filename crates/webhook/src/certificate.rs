//! The serving certificate, and its rotation.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::pem::PemObject as _;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio::io::AsyncReadExt as _;
use tokio::sync::watch;

use crate::metrics::METRICS;

/// Polling sees every way of replacing a file, the kubelet's swap of a symbolic link among them.
const POLL: Duration = Duration::from_secs(1);
const READ_DEADLINE: Duration = Duration::from_secs(10);
const MAX_FILE_BYTES: u64 = 1 << 20;

type Current = Option<Arc<CertifiedKey>>;

/// Why a certificate and key cannot be served.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CertificateError(String);

fn context<E: std::fmt::Display>(what: &str) -> impl FnOnce(E) -> CertificateError {
    move |error| CertificateError(format!("{what}: {error}"))
}

/// The certificate that new connections get.
#[derive(Clone)]
pub struct Certificate(watch::Receiver<Current>);

impl Certificate {
    /// Follows a pair of PEM files, which need not exist yet. While they are missing, unreadable or
    /// mismatched, the last good pair stays in use.
    pub fn watch(certificate: PathBuf, key: PathBuf) -> Self {
        let (sender, receiver) = watch::channel(None);
        tokio::spawn(async move {
            tokio::select! {
                () = follow(&certificate, &key, &sender) => {}
                () = sender.closed() => {}
            }
        });
        Self(receiver)
    }

    /// One that has nothing to serve until it is given something through the [`Supply`].
    pub fn supplied() -> (Self, Supply) {
        let (sender, receiver) = watch::channel(None);
        (Self(receiver), Supply(sender))
    }

    /// A new certificate for `localhost`, signed by its own key and kept in memory.
    pub fn self_signed() -> Result<Self, CertificateError> {
        let names = ["localhost".to_owned(), "127.0.0.1".to_owned()];
        let made = rcgen::generate_simple_self_signed(names).map_err(context("self-signing"))?;
        let pair = parse(
            made.cert.pem().as_bytes(),
            made.signing_key.serialize_pem().as_bytes(),
        )?;
        Ok(Self(watch::channel(Some(pair)).1))
    }

    /// Whether there is a certificate to serve.
    pub fn is_loaded(&self) -> bool {
        self.0.borrow().is_some()
    }

    pub(crate) fn resolver(&self) -> Arc<dyn ResolvesServerCert> {
        Arc::new(Resolver(self.clone()))
    }
}

/// Replaces what a [`Certificate`] serves.
pub struct Supply(watch::Sender<Current>);

impl Supply {
    /// Both are PEM. An unusable pair changes nothing.
    pub fn give(&self, chain: &str, key: &str) -> Result<(), CertificateError> {
        self.0
            .send_replace(Some(parse(chain.as_bytes(), key.as_bytes())?));
        Ok(())
    }
}

impl std::fmt::Debug for Certificate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Certificate")
            .field("loaded", &self.is_loaded())
            .finish()
    }
}

#[derive(Debug)]
struct Resolver(Certificate);

impl ResolvesServerCert for Resolver {
    fn resolve(&self, _: ClientHello<'_>) -> Current {
        self.0.0.borrow().clone()
    }
}

async fn follow(certificate: &Path, key: &Path, current: &watch::Sender<Current>) {
    let mut last = None;
    loop {
        let files = async { Ok((read(certificate).await?, read(key).await?)) }.await;
        if last.as_ref() != Some(&files) {
            METRICS.certificate_reads.inc();
            let path = certificate.display();
            match files.clone().and_then(|(chain, key)| parse(&chain, &key)) {
                Ok(pair) => {
                    current.send_replace(Some(pair));
                    tracing::info!(%path, "loaded the serving certificate");
                }
                Err(error) => {
                    METRICS.certificate_errors.inc();
                    if current.borrow().is_some() {
                        tracing::warn!(%path, %error, "keeping the previous serving certificate");
                    } else {
                        tracing::warn!(%path, %error, "waiting for a serving certificate");
                    }
                }
            }
            last = Some(files);
        }
        tokio::time::sleep(POLL).await;
    }
}

async fn read(path: &Path) -> Result<Vec<u8>, CertificateError> {
    let content = async {
        let mut bytes = Vec::new();
        tokio::fs::File::open(path)
            .await?
            .take(MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .await?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(std::io::Error::other("larger than 1 MiB"));
        }
        Ok(bytes)
    };
    let outcome = tokio::time::timeout(READ_DEADLINE, content).await;
    outcome
        .unwrap_or_else(|late| Err(late.into()))
        .map_err(context(&path.display().to_string()))
}

fn parse(chain: &[u8], key: &[u8]) -> Result<Arc<CertifiedKey>, CertificateError> {
    let chain: Vec<_> = CertificateDer::pem_slice_iter(without_bom(chain))
        .collect::<Result<_, _>>()
        .map_err(context("the certificate is not PEM"))?;
    // The parser's own message can quote a line of the key.
    let key = PrivateKeyDer::from_pem_slice(without_bom(key))
        .map_err(|_| CertificateError("the key file holds no PEM private key".into()))?;
    CertifiedKey::from_der(chain, key, &rustls::crypto::aws_lc_rs::default_provider())
        .map(Arc::new)
        .map_err(context("the certificate and key are not a usable pair"))
}

fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}
