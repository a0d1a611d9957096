//! How a manager talks to the management cluster.

use std::time::{Duration, Instant};

use anyhow::Result;
use capstan_testbed::proxy::{Action, Request, Rule};
use capstan_testbed::wait::until;
use http::HeaderValue;

use crate::bed::Bed;

#[tokio::test]
async fn a_warning_is_logged_once_and_a_refused_write_is_not_resent() -> Result<()> {
    let bed = Bed::new("client").await?;
    let replica = bed.replica().await?;
    let is_patch = |request: &Request| request.is_write() && request.names("dockerclusters");
    let refusal = Action::Refuse(503);
    let refusing = replica.api.add(Rule::when(is_patch).times(2), refusal);
    let warn = Action::rewrite(|_, reply| {
        let warning = HeaderValue::from_static(r#"299 - "this is going away""#);
        reply.headers.append("warning", warning);
    });
    let warning = replica.api.add(Rule::when(is_patch), warn);
    bed.cluster("a").await?;
    refusing.wait_hits(2).await?;
    warning.wait_hits(2).await?;

    let log = replica.manager.log();
    assert_eq!(log.matches("warns: this is going away").count(), 1, "{log}");
    // A retry inside the client would have hidden both refusals from the count.
    let metrics = replica.manager.metrics().await?;
    let refused = [("code", "503"), ("method", "PATCH")];
    assert_eq!(
        metrics.sum("rest_client_requests_total", &refused),
        Some(2.0)
    );
    Ok(())
}

#[tokio::test]
async fn requests_keep_to_the_rate() -> Result<()> {
    let bed = Bed::new("rate").await?;
    for suffix in ["a", "b", "c", "d"] {
        bed.begin(suffix).await?;
    }
    let (args, began) = (["--kube-api-qps=2", "--kube-api-burst=2"], Instant::now());
    let replica = bed.replica_with(|manager, _| manager.args(args)).await?;
    let sent = || (replica.api).count(|it| it.names("dockerclusters") && !it.is_watch());
    until("10 requests for one kind", || sent() >= 10).await?;
    assert!(began.elapsed() >= Duration::from_secs(4));
    Ok(())
}
