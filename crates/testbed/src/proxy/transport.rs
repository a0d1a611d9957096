//! TCP, TLS and Unix sockets, on both sides.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures::FutureExt;
use futures::future::BoxFuture;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, ServerConfig, SignatureScheme};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream, UnixListener, UnixStream};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use crate::pki::Pki;
use crate::process::Port;

pub(super) trait Io: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}
pub(super) type Stream = Box<dyn Io>;

pub(super) enum Listener {
    Tcp(TcpListener, Option<TlsAcceptor>),
    Unix(UnixListener),
}

impl Listener {
    pub fn tcp(port: &Port, tls: Option<&Pki>) -> Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port.number()))?;
        listener.set_nonblocking(true)?;
        Ok(Self::Tcp(
            listener.try_into()?,
            tls.map(acceptor).transpose()?,
        ))
    }

    pub fn unix(path: &Path) -> Result<Self> {
        Ok(Self::Unix(UnixListener::bind(path)?))
    }

    /// Accepts a connection, and returns its handshake, which owns the socket.
    pub async fn accept(&self) -> Result<BoxFuture<'static, Result<Stream>>> {
        let (stream, tls): (Stream, _) = match self {
            Self::Unix(listener) => (Box::new(listener.accept().await?.0), None),
            Self::Tcp(listener, tls) => {
                let (stream, _) = listener.accept().await?;
                stream.set_nodelay(true)?;
                (Box::new(stream), tls.clone())
            }
        };
        let handshake = async move {
            Ok(match tls {
                Some(tls) => Box::new(tls.accept(stream).await?),
                None => stream,
            })
        };
        Ok(handshake.boxed())
    }
}

fn acceptor(pki: &Pki) -> Result<TlsAcceptor> {
    let chain = vec![CertificateDer::from_pem_file(pki.certificate())?];
    let config = ServerConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, PrivateKeyDer::from_pem_file(pki.key())?)?;
    Ok(Arc::new(config).into())
}

pub(super) enum Upstream {
    Tcp(SocketAddr, Option<TlsConnector>),
    Unix(PathBuf),
}

impl Upstream {
    pub fn tcp(url: &str) -> Result<Self> {
        let parsed = url::Url::parse(url).with_context(|| format!("{url} is not a URL"))?;
        let ip = match parsed.host() {
            Some(url::Host::Ipv4(ip)) => Some(ip),
            Some(url::Host::Domain("localhost")) => Some(Ipv4Addr::LOCALHOST),
            _ => None,
        };
        let ip = ip
            .filter(Ipv4Addr::is_loopback)
            .with_context(|| format!("{url} is not on loopback"))?;
        ensure!(
            matches!(parsed.scheme(), "http" | "https"),
            "{url} is not an HTTP URL"
        );
        let port = parsed.port_or_known_default().context("no port")?;
        let config = ClientConfig::builder_with_provider(default_provider().into())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(AnyCertificate))
            .with_no_client_auth();
        let tls = (parsed.scheme() == "https").then(|| Arc::new(config).into());
        Ok(Self::Tcp((ip, port).into(), tls))
    }

    pub async fn connect(&self) -> Result<Stream> {
        let (address, tls) = match self {
            Self::Unix(path) => return Ok(Box::new(UnixStream::connect(path).await?)),
            Self::Tcp(address, tls) => (address, tls),
        };
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(match tls {
            Some(tls) => Box::new(tls.connect(address.ip().into(), stream).await?),
            None => Box::new(stream),
        })
    }
}

/// The upstream is a test's own server on loopback, often with a certificate that nobody issued.
#[derive(Debug)]
struct AnyCertificate;

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        (default_provider().signature_verification_algorithms).supported_schemes()
    }
}
