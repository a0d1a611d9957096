//! How the manager's own settings lead it to AWS.

use std::fs;

use anyhow::{Context, Result};
use capstan_testbed::pki::Pki;
use capstan_testbed::process::scratch_dir;
use capstan_testbed::proxy::{Proxy, Rule};
use capstan_testbed::wait::PATIENCE;
use capstan_tests_rosa::{Bed, Site, moto};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpListener;

use crate::network;
use crate::wire::{refuse, scope, sent};

#[tokio::test]
async fn an_untidy_credentials_file_works_and_a_new_one_is_used_at_once() -> Result<()> {
    let (proxy, account) = (
        Proxy::tcp(moto().await?.url(), None)?,
        moto().await?.account().await?,
    );
    let file = scratch_dir("credentials")?.join("credentials");
    let write = |id: &str| {
        let text = format!(
            "\u{feff}# keys\r\n[default] ; the only one\r\naws_access_key_id = {id} \r\n  \
             # rotated\r\n  aws_secret_access_key={}\r\n\r\n",
            account.secret_key
        );
        fs::write(&file, text)
    };
    write("AKIAREVOKED")?;
    let revoked = Rule::when(|it| scope(it).starts_with("AKIAREVOKED/"));
    proxy.add(revoked, refuse(403, "InvalidClientTokenId", "No such key."));
    let bed = Bed::with("file", |manager, _| {
        manager
            .env("AWS_ENDPOINT_URL", format!("{}/", proxy.url()))
            .env("AWS_ACCESS_KEY_ID", "")
            .env("AWS_SECRET_ACCESS_KEY", "")
            .env("AWS_SHARED_CREDENTIALS_FILE", &file)
    });
    let bed = bed.await?;
    let object = bed.apply(network("web", json!({}))).await?;
    bed.says(&object, "Ready", "InvalidCredentials").await?;
    let first = sent(&proxy, "GetCallerIdentity");
    assert_eq!(first.len(), 1);

    write(&account.key_id)?;
    bed.ready(&object).await?;
    assert_eq!(account.inventory().await?, ["stack web"]);
    let waited = sent(&proxy, "GetCallerIdentity")[1].received - first[0].received;
    println!("the new key was tried after {waited:?}");
    assert!(!bed.manager.log().contains(&account.secret_key));
    Ok(())
}

#[tokio::test]
async fn service_endpoints_outrank_the_variable_and_a_private_ca_is_trusted() -> Result<()> {
    let pki = Pki::open(scratch_dir("ca")?)?;
    let ca = pki.dir().join("trusted.pem");
    fs::write(&ca, pki.ca_pem())?;
    let proxy = Proxy::tcp(moto().await?.url(), Some(&pki))?;
    let flag = format!("--service-endpoints=eu-west-1:sts={}/", proxy.url());
    let bed = Bed::with("endpoints", |it, _| it.arg(flag).env("SSL_CERT_FILE", &ca)).await?;
    let object = bed.apply(network("web", json!({}))).await?;
    bed.ready(&object).await?;

    let exchanges = proxy.exchanges();
    assert_eq!(exchanges.len(), 1);
    assert!(scope(&exchanges[0].request).ends_with("/eu-west-1/sts/aws4_request"));
    let labels = [
        ("controller", "rosanetwork"),
        ("service", "CloudFormation"),
        ("region", "us-east-1"),
        ("operation", "CreateStack"),
    ];
    let metrics = bed.manager.metrics().await?;
    for series in [
        "requests_total",
        "request_duration_seconds_count",
        "call_retries_count",
    ] {
        assert_eq!(
            metrics.sum(&format!("aws_api_{series}"), &labels),
            Some(1.0)
        );
    }
    Ok(())
}

#[tokio::test]
async fn calls_go_through_the_https_proxy() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let port = listener.local_addr()?.port();
    let bed = Bed::with("proxy", |manager, _| {
        manager
            .env("AWS_ENDPOINT_URL", format!("https://localhost:{port}"))
            .env("HTTPS_PROXY", format!("http://127.0.0.1:{port}"))
            .env("NO_PROXY", "127.0.0.1")
    });
    let bed = bed.await?;
    let object = bed.apply(network("web", json!({}))).await?;
    let (stream, _) = tokio::time::timeout(PATIENCE, listener.accept()).await??;
    let line = BufReader::new(stream).lines().next_line().await?;
    assert_eq!(
        line.context("no request")?,
        format!("CONNECT localhost:{port} HTTP/1.1")
    );
    drop(listener);

    // It never connected, so nothing holds it.
    bed.says(&object, "Ready", "AWSUnavailable").await?;
    bed.delete(&object).await
}

#[tokio::test]
async fn malformed_service_endpoints_end_start_up_with_the_cure() -> Result<()> {
    let provider = &Site::shared().await?.provider;
    let mut command = provider.command(&["doctor", "--service-endpoints=ec2=https://localhost"]);
    let output = command.output().await?;
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr)?.contains("REGION:SERVICE=URL"));
    Ok(())
}
