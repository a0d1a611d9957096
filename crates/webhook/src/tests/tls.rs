use rustls::CipherSuite;
use rustls::version::{TLS12, TLS13};

use super::*;

fn policy(version: &str, suites: &str) -> TlsPolicy {
    TlsPolicy::parse(version, &[suites.to_owned()]).unwrap()
}

/// The suite agreed with a client of one version, if any.
async fn negotiate(
    server: &Running,
    version: &'static SupportedProtocolVersion,
) -> Option<CipherSuite> {
    let stream = server
        .connect_with(default_provider(), &[version])
        .await
        .ok()?;
    Some(stream.get_ref().1.negotiated_cipher_suite()?.suite())
}

#[tokio::test]
async fn a_certificate_is_awaited_kept_while_broken_and_replaced() {
    let logged = |text| log::take().matches(text).count();
    let mut server = Running::without_certificate(
        "late",
        Router::new(),
        TlsPolicy::default(),
        Limits::default(),
    )
    .await;
    assert!(server.connect().await.is_err());
    tokio::time::sleep(Duration::from_millis(2100)).await;
    assert!(!server.certificate.is_loaded());
    assert_eq!(logged("waiting for a serving certificate"), 1);
    assert_eq!(
        metric(r#"capstan_tls_handshake_failures_total{server="late",reason="no_certificate"}"#),
        1.0
    );

    server.write_pair();
    until(async || server.connect().await.is_ok()).await;
    let mut established = server.connect().await.unwrap();

    // Half of a rotation: the new certificate, saved on Windows, beside the old key.
    let next = new_pair();
    server.write(
        "tls.crt",
        &format!("\u{feff}{}", next.cert.pem().replace('\n', "\r\n")),
    );
    until(async || logged("keeping the previous serving certificate") == 1).await;
    server.connect().await.unwrap();

    server.write("tls.key", &next.signing_key.serialize_pem());
    server.pair = next;
    until(async || server.connect().await.is_ok()).await;
    send(
        &mut established,
        "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n",
    )
    .await;
    assert_eq!(reply(established).await.0, 404);
    assert!(metric("certwatcher_read_certificate_total") >= 4.0);
    assert!(metric("certwatcher_read_certificate_errors_total") >= 2.0);
}

#[test]
fn a_self_signed_certificate_is_ready_at_once() {
    assert!(Certificate::self_signed().unwrap().is_loaded());
}

#[tokio::test]
async fn the_flags_decide_what_is_negotiated() {
    let start = |policy| Running::start("policy", Router::new(), policy, Limits::default());
    let server = start(policy(
        "VersionTLS12",
        "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305, TLS_AES_128_GCM_SHA256",
    ))
    .await;
    assert_eq!(
        negotiate(&server, &TLS12).await,
        Some(CipherSuite::TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256)
    );
    assert!(negotiate(&server, &TLS13).await.is_some());

    for policy in [
        policy("VersionTLS13", ""),
        policy("", "TLS_RSA_WITH_AES_128_CBC_SHA"),
    ] {
        let server = start(policy).await;
        assert_eq!(negotiate(&server, &TLS12).await, None);
        assert!(negotiate(&server, &TLS13).await.is_some());
    }
}

#[test]
fn weak_values_are_noted_and_unknown_ones_refused() {
    assert!(policy("VersionTLS12", "").notes().is_empty());
    let weak = policy(
        "VersionTLS10",
        "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_RSA_WITH_AES_128_GCM_SHA256",
    );
    assert_eq!(weak.notes().len(), 2, "{weak:?}");
    assert!(
        TlsPolicy::parse("1.2", &[])
            .unwrap_err()
            .to_string()
            .contains("use VersionTLS12")
    );
    let error = TlsPolicy::parse("", &["AES".into()])
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("\"AES\"") && error.contains("TLS_AES_256_GCM_SHA384"),
        "{error}"
    );
}
