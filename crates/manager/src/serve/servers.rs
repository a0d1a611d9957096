//! Webhooks, probes and metrics. None of them waits for the API server, the gate or the Lease.

use std::path::Path;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use capstan_webhook::{Certificate, Limits, Server, TlsPolicy};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::{diagnostics, listen};
use crate::client::{Connector, Writes};
use crate::exit::Error;
use crate::flags::common;
use crate::issuer::Issuer;
use crate::{Config, Flag, Manager};

/// Where controller-runtime looks before it signs a certificate for itself.
const DIAGNOSTICS_CERT_DIR: &str = "/tmp/k8s-metrics-server/serving-certs";

pub(super) fn tls_policy(config: &Config) -> Result<TlsPolicy, Error> {
    let suites = config.list(common::TLS_SUITES);
    TlsPolicy::parse(config.text(common::TLS_MIN_VERSION), &suites)
        .map_err(|error| Error::Invalid(error.to_string()))
}

pub(super) struct Servers {
    policy: TlsPolicy,
    stop: CancellationToken,
    draining: TaskTracker,
}

impl Servers {
    pub async fn start(
        manager: &Manager,
        config: &Config,
        policy: TlsPolicy,
        connector: &Connector,
    ) -> Result<Self, Error> {
        for note in policy.notes() {
            tracing::info!("{note}");
        }
        let servers = Self {
            policy,
            stop: CancellationToken::new(),
            draining: TaskTracker::new(),
        };
        let certificate = servers.start_webhooks(manager, config, connector).await?;
        servers.start_diagnostics(config, connector).await?;
        if let Some(listener) = bind(config, common::HEALTH_ADDRESS).await? {
            let probes = probes(certificate, servers.stop.clone());
            tokio::spawn(listen::serve_plain(listener, probes));
        }
        Ok(servers)
    }

    /// Takes no more webhook requests, and finishes those in progress.
    pub async fn drain(&self) {
        self.stop.cancel();
        self.draining.close();
        self.draining.wait().await;
    }

    async fn start_webhooks(
        &self,
        manager: &Manager,
        config: &Config,
        connector: &Connector,
    ) -> Result<Option<Certificate>, Error> {
        let Ok(port @ 1..) = config.text(common::WEBHOOK_PORT).parse::<u16>() else {
            return Ok(None);
        };
        let host = config.text(common::WEBHOOK_HOST);
        let listener = listen::bind(common::WEBHOOK_PORT, host, port).await?;
        let folder = Path::new(config.text(common::CERT_DIR));
        let certificate = match config.boolean(common::ISSUE_CERT) {
            true => Issuer::new(manager, config, connector.client(Writes::Always)?)?.start(),
            false => Certificate::watch(
                folder.join(config.text(common::CERT_NAME)),
                folder.join(config.text(common::KEY_NAME)),
            ),
        };
        let router = (manager.hooks)(config).into_router(Limits::default());
        self.serve_tls("webhook", certificate.clone(), listener, router);
        Ok(Some(certificate))
    }

    async fn start_diagnostics(&self, config: &Config, connector: &Connector) -> Result<(), Error> {
        let Some(listener) = bind(config, common::DIAGNOSTICS_ADDRESS).await? else {
            return Ok(());
        };
        if config.boolean(common::INSECURE_DIAGNOSTICS) {
            tokio::spawn(listen::serve_plain(listener, diagnostics::open()));
            return Ok(());
        }
        let [chain, key] =
            ["tls.crt", "tls.key"].map(|it| Path::new(DIAGNOSTICS_CERT_DIR).join(it));
        let certificate = match chain.exists() {
            true => Certificate::watch(chain, key),
            false => Certificate::self_signed().map_err(|e| Error::Failed(e.to_string()))?,
        };
        // Its own client, so that strangers' requests cannot use up the controllers' rate.
        let router = diagnostics::guarded(connector.client(Writes::Never)?);
        self.serve_tls("diagnostics", certificate, listener, router);
        Ok(())
    }

    fn serve_tls(
        &self,
        name: &'static str,
        certificate: Certificate,
        listener: TcpListener,
        router: Router,
    ) {
        let server = Server {
            name,
            certificate,
            policy: self.policy.clone(),
            limits: Limits::default(),
        };
        let serving = server.serve(listener, router, self.stop.clone());
        self.draining.spawn(async move {
            if let Err(error) = serving.await {
                tracing::error!(server = name, %error, "Cannot serve");
            }
        });
    }
}

async fn bind(config: &Config, flag: Flag) -> Result<Option<TcpListener>, Error> {
    match config.address(flag) {
        Some((host, port)) => listen::bind(flag, host, port).await.map(Some),
        None => Ok(None),
    }
}

/// Alive for as long as it answers. Ready for as long as it can answer a webhook request.
fn probes(certificate: Option<Certificate>, stop: CancellationToken) -> Router {
    let alive = get(async || "ok");
    let ready = get(move || {
        std::future::ready(if stop.is_cancelled() {
            (StatusCode::SERVICE_UNAVAILABLE, "stopping")
        } else if certificate.as_ref().is_some_and(|it| !it.is_loaded()) {
            let why = "waiting for a certificate: in --webhook-cert-dir, unless it is self-issued";
            (StatusCode::SERVICE_UNAVAILABLE, why)
        } else {
            (StatusCode::OK, "ok")
        })
    });
    Router::new()
        .route("/healthz", alive.clone())
        .route("/healthz/{check}", alive)
        .route("/readyz", ready.clone())
        .route("/readyz/{check}", ready)
}
