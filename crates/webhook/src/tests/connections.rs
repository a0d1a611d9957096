use axum::routing::post;

use super::*;
use crate::Verdict;

const SHORT: Duration = Duration::from_millis(300);

fn failures(server: &str, reason: &str) -> f64 {
    metric(&format!(
        r#"capstan_tls_handshake_failures_total{{server="{server}",reason="{reason}"}}"#
    ))
}

async fn in_flight(path: &str, count: f64) {
    let series = format!(r#"controller_runtime_webhook_requests_in_flight{{webhook="{path}"}}"#);
    until(async || metric(&series) == count).await;
}

fn allow(path: &str) -> Hooks {
    Hooks::default().validate(path, |_| Verdict::default())
}

#[tokio::test]
async fn a_connection_closed_before_the_handshake_is_counted_and_not_logged() {
    let server = Running::start(
        "probed",
        Router::new(),
        TlsPolicy::default(),
        Limits::default(),
    )
    .await;
    log::take();
    for _ in 0..5 {
        TcpStream::connect(server.address).await.unwrap();
    }
    until(async || failures("probed", "closed") == 5.0).await;
    assert_eq!(log::take(), "");

    let mut plain = TcpStream::connect(server.address).await.unwrap();
    plain.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
    until(async || failures("probed", "refused") == 1.0).await;
}

#[tokio::test]
async fn a_silent_client_is_dropped() {
    let limits = Limits {
        handshake: SHORT,
        ..Limits::default()
    };
    let server = Running::start("silent", Router::new(), TlsPolicy::default(), limits).await;
    let mut stream = TcpStream::connect(server.address).await.unwrap();
    assert_eq!(stream.read(&mut [0]).await.unwrap(), 0);
    until(async || failures("silent", "timeout") == 1.0).await;
}

#[tokio::test]
async fn slow_headers_are_dropped() {
    let server = Running::hooks(
        allow("/headers"),
        Limits {
            idle: SHORT,
            ..Limits::default()
        },
    )
    .await;
    let mut stream = server.connect().await.unwrap();
    send(&mut stream, "POST /headers HTTP/1.1\r\nHo").await;
    assert_eq!(reply(stream).await.0, 0);
}

#[tokio::test]
async fn a_slow_body_is_refused() {
    let server = Running::hooks(
        allow("/slow"),
        Limits {
            request: SHORT,
            ..Limits::default()
        },
    )
    .await;
    assert_eq!(
        reply(server.begin("/slow", "Content-Length: 9", "{").await)
            .await
            .0,
        408
    );
    assert_eq!(
        metric(r#"controller_runtime_webhook_requests_total{webhook="/slow",code="408"}"#),
        1.0
    );
}

#[tokio::test]
async fn a_client_that_never_reads_its_reply_is_dropped() {
    struct Reply(Vec<u8>, #[expect(dead_code)] tokio_util::sync::DropGuard);
    impl AsRef<[u8]> for Reply {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }
    const SIZE: usize = 64 << 20;
    let freed = CancellationToken::new();
    let token = freed.clone();
    let large =
        async move || axum::body::Bytes::from_owner(Reply(vec![0; SIZE], token.drop_guard()));
    let limits = Limits {
        request: 3 * SHORT,
        idle: 3 * SHORT,
        ..Limits::default()
    };
    let server = Running::start(
        "unread",
        Router::new().route("/", post(large)),
        TlsPolicy::default(),
        limits,
    )
    .await;
    let stream = server.begin("/", "Content-Length: 0", "").await;
    until(async || freed.is_cancelled()).await;
    assert!(reply(stream).await.1.len() < SIZE);
}

#[tokio::test]
async fn shutdown_finishes_requests_in_progress_and_closes_the_rest() {
    let server = Running::hooks(
        allow("/drain"),
        Limits {
            drain: 10 * PATIENCE,
            ..Limits::default()
        },
    )
    .await;
    let body = admission("CREATE", json!({}), Value::Null).to_string();
    let _before_handshake = TcpStream::connect(server.address).await.unwrap();
    let idle = server.connect().await.unwrap();
    let mut busy = server
        .begin("/drain", &format!("Content-Length: {}", body.len()), "")
        .await;
    in_flight("/drain", 1.0).await;

    server.stop.cancel();
    assert_eq!(reply(idle).await.0, 0);
    until(async || TcpStream::connect(server.address).await.is_err()).await;
    assert!(!server.task.is_finished());
    send(&mut busy, &body).await;
    assert_eq!(reply(busy).await.0, 200);
    until(async || server.task.is_finished()).await;
}

#[tokio::test]
async fn shutdown_does_not_wait_for_ever() {
    let server = Running::hooks(
        allow("/stuck"),
        Limits {
            drain: SHORT,
            ..Limits::default()
        },
    )
    .await;
    let stuck = server.begin("/stuck", "Content-Length: 9", "").await;
    in_flight("/stuck", 1.0).await;
    server.stop.cancel();
    assert_eq!(reply(stuck).await.0, 0);
    server.task.await.unwrap().unwrap();
    in_flight("/stuck", 0.0).await;
}
