//! HTTP/1.1 over TLS, with a deadline on every phase of a connection.

use std::io::{self, ErrorKind};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::response::IntoResponse as _;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt as _;

use crate::{Certificate, Limits, TlsPolicy, metrics};

const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// A TLS server for any router.
#[derive(Clone, Debug)]
pub struct Server {
    /// Names the server in logs and metrics.
    pub name: &'static str,
    pub certificate: Certificate,
    pub policy: TlsPolicy,
    pub limits: Limits,
}

impl Server {
    /// Serves until `stop`, then closes the listener and lets requests in progress finish. Until
    /// there is a certificate, handshakes are refused.
    pub async fn serve(
        self,
        listener: TcpListener,
        router: Router,
        stop: CancellationToken,
    ) -> io::Result<()> {
        let config = self
            .policy
            .server_config(self.certificate.resolver())
            .map_err(io::Error::other)?;
        let acceptor = TlsAcceptor::from(Arc::new(config));
        let server = Arc::new(self);
        let mut connections = JoinSet::new();
        let mut failing = false;
        loop {
            let accepted = tokio::select! {
                () = stop.cancelled() => break,
                Some(_) = connections.join_next() => continue,
                accepted = listener.accept() => accepted,
            };
            match accepted {
                Ok((stream, _)) => {
                    failing = false;
                    let (server, acceptor) = (server.clone(), acceptor.clone());
                    let (router, stop) = (router.clone(), stop.clone());
                    connections.spawn(async move {
                        let handshake =
                            stop.run_until_cancelled(server.handshake(&acceptor, stream));
                        if let Some(stream) = handshake.await.flatten() {
                            server.converse(stream, router, &stop).await;
                        }
                    });
                }
                // Usually a want of file descriptors, which passes as connections close.
                Err(error) => {
                    if !std::mem::replace(&mut failing, true) {
                        tracing::warn!(server = server.name, %error, "cannot accept connections");
                    }
                    sleep(ACCEPT_PAUSE).await;
                }
            }
        }
        drop(listener);
        let drained = async { while connections.join_next().await.is_some() {} };
        if timeout(server.limits.drain, drained).await.is_err() {
            tracing::warn!(
                server = server.name,
                connections = connections.len(),
                "closing unfinished requests"
            );
            connections.shutdown().await;
        }
        Ok(())
    }

    async fn handshake(
        &self,
        acceptor: &TlsAcceptor,
        stream: TcpStream,
    ) -> Option<TlsStream<TcpStream>> {
        // Without this, a reply can wait 40 ms for the client's delayed acknowledgement.
        stream.set_nodelay(true).ok();
        let reason = match timeout(self.limits.handshake, acceptor.accept(stream)).await {
            Ok(Ok(stream)) => return Some(stream),
            Err(_) => "timeout",
            // Port probes and the API server's spare connections end like this all day.
            Ok(Err(error)) if error.kind() != ErrorKind::InvalidData => "closed",
            Ok(Err(_)) if !self.certificate.is_loaded() => "no_certificate",
            Ok(Err(error)) => {
                tracing::debug!(server = self.name, %error, "TLS handshake refused");
                "refused"
            }
        };
        metrics::handshake_failed(self.name, reason);
        None
    }

    async fn converse(
        &self,
        stream: TlsStream<TcpStream>,
        router: Router,
        stop: &CancellationToken,
    ) {
        let Limits {
            request: deadline,
            idle,
            ..
        } = self.limits;
        let requested = Notify::new();
        let service = hyper::service::service_fn(|request| {
            requested.notify_one();
            let response = timeout(deadline, router.clone().oneshot(request));
            async move {
                response.await.unwrap_or_else(|_| {
                    let message = format!("the request took more than {deadline:?}");
                    Ok((StatusCode::REQUEST_TIMEOUT, message).into_response())
                })
            }
        });
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(idle)
                .serve_connection(TokioIo::new(stream), service)
        );
        let mut draining = false;
        loop {
            tokio::select! {
                _ = connection.as_mut() => return,
                () = requested.notified() => {}
                // Catches a client that never reads its reply, which no other deadline covers.
                () = sleep(deadline + idle) => return,
                () = stop.cancelled(), if !draining => {
                    draining = true;
                    connection.as_mut().graceful_shutdown();
                }
            }
        }
    }
}
