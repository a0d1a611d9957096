//! Listening sockets, and HTTP without TLS.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;

use crate::Flag;
use crate::exit::Error;

/// For one request and its reply, which is all that a connection carries.
const DEADLINE: Duration = Duration::from_secs(30);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// An empty `host` means every address of both families, as in Go.
pub(super) async fn bind(flag: Flag, host: &str, port: u16) -> Result<TcpListener, Error> {
    let bound = match host {
        "" => match TcpListener::bind((Ipv6Addr::UNSPECIFIED, port)).await {
            Err(error) if error.kind() != ErrorKind::AddrInUse => {
                TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)).await
            }
            bound => bound,
        },
        host => TcpListener::bind((host, port)).await,
    };
    bound.map_err(|error| {
        Error::Invalid(format!(
            "--{}: cannot listen on {host}:{port}: {error}; choose another, or 0 for none",
            flag.name
        ))
    })
}

/// Serves until the process ends.
pub(super) async fn serve_plain(listener: TcpListener, router: Router) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Usually a want of file descriptors, which passes as connections close.
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        let connection = http1::Builder::new().keep_alive(false).serve_connection(
            TokioIo::new(stream),
            TowerToHyperService::new(router.clone()),
        );
        tokio::spawn(tokio::time::timeout(DEADLINE, connection));
    }
}
