//! The real server on a loopback port, driven by a bare TLS client.

mod connections;
mod log;
mod reviews;
mod tls;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use rustls::crypto::CryptoProvider;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::{ClientConfig, RootCertStore, SupportedProtocolVersion};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt as _, AsyncWriteExt as _};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio_rustls::TlsConnector;
use tokio_util::sync::CancellationToken;

use crate::{Certificate, Hooks, Limits, Server, TlsPolicy};

type Stream = tokio_rustls::client::TlsStream<TcpStream>;
type Pair = rcgen::CertifiedKey<rcgen::KeyPair>;

const PATIENCE: Duration = Duration::from_secs(60);

fn new_pair() -> Pair {
    rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap()
}

async fn until(mut holds: impl AsyncFnMut() -> bool) {
    let poll = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, poll).await.unwrap();
}

/// The value of a series, which is zero while absent.
fn metric(series: &str) -> f64 {
    let text = capstan_telemetry::encode();
    text.lines()
        .find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
        .unwrap_or(0.0)
}

struct Running {
    address: SocketAddr,
    folder: tempfile::TempDir,
    /// The pair that clients trust.
    pair: Pair,
    certificate: Certificate,
    stop: CancellationToken,
    task: JoinHandle<std::io::Result<()>>,
}

impl Running {
    async fn without_certificate(
        name: &'static str,
        router: Router,
        policy: TlsPolicy,
        limits: Limits,
    ) -> Self {
        log::capture();
        let folder = tempfile::tempdir().unwrap();
        let certificate =
            Certificate::watch(folder.path().join("tls.crt"), folder.path().join("tls.key"));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, stop) = (listener.local_addr().unwrap(), CancellationToken::new());
        let server = Server {
            name,
            certificate: certificate.clone(),
            policy,
            limits,
        };
        let task = tokio::spawn(server.serve(listener, router, stop.clone()));
        Self {
            address,
            folder,
            pair: new_pair(),
            certificate,
            stop,
            task,
        }
    }

    async fn start(name: &'static str, router: Router, policy: TlsPolicy, limits: Limits) -> Self {
        let running = Self::without_certificate(name, router, policy, limits).await;
        running.write_pair();
        until(async || running.certificate.is_loaded()).await;
        running
    }

    async fn hooks(hooks: Hooks, limits: Limits) -> Self {
        Self::start(
            "hooks",
            hooks.into_router(limits),
            TlsPolicy::default(),
            limits,
        )
        .await
    }

    fn write(&self, file: &str, content: &str) {
        std::fs::write(self.folder.path().join(file), content).unwrap();
    }

    fn write_pair(&self) {
        self.write("tls.crt", &self.pair.cert.pem());
        self.write("tls.key", &self.pair.signing_key.serialize_pem());
    }

    async fn connect_with(
        &self,
        provider: CryptoProvider,
        versions: &[&'static SupportedProtocolVersion],
    ) -> std::io::Result<Stream> {
        let mut roots = RootCertStore::empty();
        roots.add(self.pair.cert.der().clone()).unwrap();
        let config = ClientConfig::builder_with_provider(Arc::new(provider))
            .with_protocol_versions(versions)
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        let stream = TcpStream::connect(self.address).await?;
        TlsConnector::from(Arc::new(config))
            .connect("localhost".try_into().unwrap(), stream)
            .await
    }

    async fn connect(&self) -> std::io::Result<Stream> {
        self.connect_with(default_provider(), rustls::ALL_VERSIONS)
            .await
    }

    /// Sends a POST, or the start of one.
    async fn begin(&self, path: &str, framing: &str, body: &str) -> Stream {
        let mut stream = self.connect().await.unwrap();
        let head = format!(
            "POST {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{framing}\r\n\r\n"
        );
        send(&mut stream, &(head + body)).await;
        stream
    }

    async fn post(&self, path: &str, body: &str) -> (u16, String) {
        reply(
            self.begin(path, &format!("Content-Length: {}", body.len()), body)
                .await,
        )
        .await
    }

    async fn review(&self, path: &str, review: &Value) -> Value {
        let (status, body) = self.post(path, &review.to_string()).await;
        assert_eq!(status, 200, "{body}");
        let mut answer: Value = serde_json::from_str(&body).unwrap();
        assert_eq!(
            (&answer["apiVersion"], &answer["kind"]),
            (&review["apiVersion"], &review["kind"])
        );
        assert_eq!(answer["response"]["uid"], review["request"]["uid"]);
        answer["response"].take()
    }
}

async fn send(stream: &mut Stream, text: &str) {
    stream.write_all(text.as_bytes()).await.unwrap();
    stream.flush().await.unwrap();
}

/// Reads until the server closes the connection. The status is 0 if it sent nothing.
async fn reply(mut stream: Stream) -> (u16, String) {
    let mut bytes = Vec::new();
    tokio::time::timeout(PATIENCE, stream.read_to_end(&mut bytes))
        .await
        .unwrap()
        .ok();
    let text = String::from_utf8(bytes).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").unwrap_or_default();
    (
        head.split(' ')
            .nth(1)
            .map_or(0, |code| code.parse().unwrap()),
        body.to_owned(),
    )
}

fn admission(operation: &str, object: Value, old: Value) -> Value {
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "u-1", "operation": operation, "name": "one", "namespace": "ns", "dryRun": true,
        "kind": {"group": "example.com", "version": "v1", "kind": "Widget"},
        "userInfo": {"username": "someone"}, "object": object, "oldObject": old,
    }})
}
