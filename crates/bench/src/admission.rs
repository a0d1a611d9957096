//! Times a manager's webhooks directly, without the API server's own share.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use capstan_testbed::plane::{Provider, Ref, items, text};
use serde_json::{Value, json};

use crate::measure::quantile;

const WARM_UP: usize = 50;
const REVIEWS: usize = 1000;

/// The 99th percentile in milliseconds, over the hooks that see an update of `object`.
pub async fn latency(provider: &Provider, object: &Value) -> Result<Option<f64>> {
    let target = Ref::from(object);
    let hooks = provider.manifests().iter();
    let urls: Vec<_> = hooks
        .flat_map(|configuration| items(configuration, "/webhooks"))
        .filter(|hook| items(hook, "/rules/0/resources").contains(&target.plural().into()))
        .map(|hook| text(hook, "/clientConfig/url"))
        .collect();
    let authority = reqwest::Certificate::from_pem(provider.plane().pki().ca_pem().as_bytes())?;
    let client = (reqwest::Client::builder().tls_certs_only([authority]))
        .no_proxy()
        .timeout(Duration::from_secs(10))
        .build()?;
    let body = review(object)?.to_string();
    let mut times = Vec::new();
    for url in urls.iter().cycle().take(WARM_UP + REVIEWS) {
        let request = client.post(*url).header("content-type", "application/json");
        let (request, began) = (request.body(body.clone()), Instant::now());
        let reply = request.send().await?.bytes().await?;
        times.push(began.elapsed().as_secs_f64() * 1000.0);
        let reply: Value = serde_json::from_slice(&reply)?;
        ensure!(reply["response"]["allowed"] == true, "{url}: {reply}");
    }
    Ok(quantile(times.get(WARM_UP..).unwrap_or_default(), 0.99))
}

fn review(object: &Value) -> Result<Value> {
    let target = Ref::from(object);
    let (group, version) = target.api_version.split_once('/').context("no group")?;
    let mut changed = object.clone();
    changed["metadata"]["labels"]["example.com/changed"] = "true".into();
    Ok(json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": {
            "uid": object["metadata"]["uid"],
            "kind": {"group": group, "version": version, "kind": target.kind},
            "resource": {"group": group, "version": version, "resource": target.plural()},
            "namespace": target.namespace,
            "name": target.name,
            "operation": "UPDATE",
            "userInfo": {"username": "admin"},
            "dryRun": false,
            "object": changed,
            "oldObject": object,
        },
    }))
}
