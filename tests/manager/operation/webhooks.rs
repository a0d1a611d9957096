//! The webhook server as the binary sets it up. `capstan-webhook` tests each limit on its own.

use std::path::Path;

use anyhow::{Result, ensure};
use capstan_testbed::pki::Pki;
use capstan_testbed::plane::Manager;
use capstan_testbed::process::{Port, Signal};
use capstan_testbed::wait::eventually;
use futures::StreamExt;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use crate::bed::{INFRASTRUCTURE, shared_provider};

const VALIDATE: &str = "/validate-infrastructure-cluster-x-k8s-io-v1beta2-dockercluster";

/// A manager that can reach no API server, and so has neither kinds nor a Lease.
struct Site {
    manager: Manager,
    port: Port,
    _no_api_server: Port,
}

impl Site {
    async fn spawn(certificates: &Path) -> Result<Self> {
        let (port, closed) = (Port::free()?, Port::free()?);
        let manager = shared_provider().await?.manager().leader_elect();
        let manager = manager
            .through(&format!("https://127.0.0.1:{closed}"))
            .arg(format!("--webhook-port={port}"))
            .arg(format!("--webhook-cert-dir={}", certificates.display()));
        Ok(Self {
            manager: manager.spawn().await?,
            port,
            _no_api_server: closed,
        })
    }

    fn post(&self, trusted: &Pki, path: &str) -> Result<reqwest::RequestBuilder> {
        let authority = reqwest::Certificate::from_pem(trusted.ca_pem().as_bytes())?;
        let client = reqwest::Client::builder().no_proxy();
        let client = client.tls_certs_only([authority]).build()?;
        Ok(client.post(format!("https://127.0.0.1:{}{path}", self.port)))
    }

    async fn converts(&self, trusted: &Pki) -> Result<()> {
        let reply = self
            .post(trusted, "/convert")?
            .json(&review())
            .send()
            .await?;
        let reply: Value = reply.json().await?;
        ensure!(
            reply["response"]["result"]["status"] == "Success",
            "{reply}"
        );
        Ok(())
    }

    async fn shows(&self, metric: &str, label: (&str, &str), value: f64) -> Result<()> {
        eventually(metric, || async {
            let found = self.manager.metrics().await?.sum(metric, &[label]);
            ensure!(found == Some(value), "{found:?}");
            Ok(())
        })
        .await
    }
}

fn review() -> Value {
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview", "request": {
        "uid": "1",
        "desiredAPIVersion": "infrastructure.cluster.x-k8s.io/v1beta1",
        "objects": [{"apiVersion": INFRASTRUCTURE, "kind": "DockerCluster", "metadata": {"name": "a"}}],
    }})
}

fn install(pki: &Pki, folder: &Path) -> Result<()> {
    std::fs::copy(pki.certificate(), folder.join("tls.crt"))?;
    std::fs::copy(pki.key(), folder.join("tls.key"))?;
    Ok(())
}

#[tokio::test]
async fn a_missing_certificate_is_awaited_and_a_rotated_one_served() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let site = Site::spawn(folder.path()).await?;
    let manager = &site.manager;
    manager
        .wait_log("waiting for a serving certificate")
        .await?;
    assert_eq!(eventually("life", || manager.probe("/healthz")).await?, 200);
    assert_eq!(manager.probe("/readyz").await?, 503);

    for name in ["first", "second"] {
        let pki = Pki::open(folder.path().join(name))?;
        ensure!(site.converts(&pki).await.is_err());
        install(&pki, folder.path())?;
        eventually(name, || site.converts(&pki)).await?;
        assert_eq!(manager.probe("/readyz").await?, 200);
    }
    let requests = "controller_runtime_webhook_requests_total";
    site.shows(requests, ("code", "200"), 2.0).await?;
    let metrics = manager.metrics().await?;
    assert!(metrics.sum("certwatcher_read_certificate_total", &[]) >= Some(3.0));
    assert!(metrics.sum("certwatcher_read_certificate_errors_total", &[]) >= Some(1.0));
    Ok(())
}

#[tokio::test]
async fn port_probes_are_counted_and_oversized_reviews_refused() -> Result<()> {
    let pki = shared_provider().await?.plane().pki();
    let site = Site::spawn(pki.dir()).await?;
    site.manager.wait_ready().await?;
    for _ in 0..5 {
        drop(TcpStream::connect(("127.0.0.1", site.port.number())).await?);
    }
    let failures = "capstan_tls_handshake_failures_total";
    site.shows(failures, ("reason", "closed"), 5.0).await?;
    assert!(!site.manager.log().contains("handshake"));

    // The reply comes before the body, which is never sent.
    let never = futures::stream::pending::<std::io::Result<Vec<u8>>>();
    let request = site.post(pki, VALIDATE)?.header("content-length", 17 << 20);
    let reply = request.body(reqwest::Body::wrap_stream(never)).send();
    assert_eq!(reply.await?.status(), 413);
    Ok(())
}

#[tokio::test]
async fn a_request_in_progress_at_sigterm_is_answered() -> Result<()> {
    let pki = shared_provider().await?.plane().pki();
    let site = Site::spawn(pki.dir()).await?;
    site.manager.wait_ready().await?;
    let (rest, sent) = tokio::sync::oneshot::channel::<String>();
    let body = futures::stream::iter([Ok(" ".to_owned())]).chain(futures::stream::once(sent));
    let request = site.post(pki, "/convert")?;
    let reply = tokio::spawn(request.body(reqwest::Body::wrap_stream(body)).send());
    let in_flight = "controller_runtime_webhook_requests_in_flight";
    site.shows(in_flight, ("webhook", "/convert"), 1.0).await?;

    site.manager.signal(Signal::TERM)?;
    eventually("the drain", || async {
        ensure!(site.manager.probe("/readyz").await? == 503);
        Ok(())
    })
    .await?;
    ensure!(rest.send(review().to_string()).is_ok());
    assert_eq!(reply.await??.status(), 200);
    assert!(site.manager.exited().await?.success());
    Ok(())
}

#[tokio::test]
async fn a_manifest_can_be_applied_at_one_version_and_then_at_the_other() -> Result<()> {
    let plane = shared_provider().await?.plane();
    let namespace = plane.namespace("bumped").await?;
    for (version, tag) in [("v1beta1", "a"), ("v1beta2", "b"), ("v1beta1", "c")] {
        let manifest = json!({
            "apiVersion": format!("infrastructure.cluster.x-k8s.io/{version}"),
            "kind": "DockerCluster",
            "metadata": {"namespace": namespace, "name": "a"},
            "spec": {"loadBalancer": {"imageTag": tag}},
        });
        let applied = plane.apply(&manifest).await?;
        assert_eq!(applied["spec"]["loadBalancer"]["imageTag"], tag);
    }
    Ok(())
}
