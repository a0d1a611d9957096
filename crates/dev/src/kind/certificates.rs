//! A stand-in for cert-manager, whose programs cannot be had without a registry.
//!
//! It does the two things that providers need: a Secret for each Certificate, and its authority
//! in each object that asks for it. It never renews.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::{Api, Ref, items, text};
use serde_json::{Value, json};

use super::Kind;

const VERSION: &str = "cert-manager.io/v1";
const INJECTED: [(&str, &str); 3] = [
    (
        "admissionregistration.k8s.io/v1",
        "MutatingWebhookConfiguration",
    ),
    (
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
    ),
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
];
const POLL: Duration = Duration::from_secs(2);

/// Runs `work` with the stand-in beside it, and leaves nothing unserved.
pub(super) async fn beside<T>(kind: &Kind, work: impl Future<Output = Result<T>>) -> Result<T> {
    let api = kind.api().await?;
    // clusterctl installs no cert-manager where it can create these.
    api.apply_crds(&["Certificate", "Issuer"].map(crd)).await?;
    let mut done = HashSet::new();
    let serving = async {
        loop {
            // What clusterctl is still creating or deleting is met again in the next round.
            round(&api, &mut done).await.ok();
            tokio::time::sleep(POLL).await;
        }
    };
    let outcome = tokio::select! {
        outcome = work => outcome?,
        never = serving => never,
    };
    round(&api, &mut done).await.map(|()| outcome)
}

fn crd(kind: &str) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.cert-manager.io")},
        "spec": {
            "group": "cert-manager.io", "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

/// `done` has the uid and generation of each object that has its authority.
async fn round(api: &Api, done: &mut HashSet<String>) -> Result<()> {
    let mut authorities = Vec::new();
    for certificate in api.list(VERSION, "Certificate", "").await? {
        let target = Ref::from(&certificate);
        // clusterctl's probe, which goes as soon as it is made.
        if target.namespace != "cert-manager-test" {
            authorities.push((
                format!("{}/{}", target.namespace, target.name),
                issue(api, &certificate).await?,
            ));
        }
    }
    let state = |it: &Value| format!("{} {}", it["metadata"]["uid"], it["metadata"]["generation"]);
    for (version, kind) in INJECTED {
        for seen in api.list_metadata(version, kind).await? {
            let wanted = text(
                &seen,
                "/metadata/annotations/cert-manager.io~1inject-ca-from",
            );
            let Some((_, authority)) = authorities.iter().find(|(name, _)| name == wanted) else {
                continue;
            };
            if !done.contains(&state(&seen)) {
                let target = Ref::new(version, kind, "", text(&seen, "/metadata/name"));
                done.insert(state(&inject(api, target, authority).await?));
            }
        }
    }
    Ok(())
}

async fn inject(api: &Api, target: Ref, authority: &str) -> Result<Value> {
    let object = api.get(target).await?;
    let hooks = (0..items(&object, "/webhooks").len())
        .map(|index| format!("/webhooks/{index}/clientConfig"));
    let places = hooks.chain(["/spec/conversion/webhook/clientConfig".into()]);
    let places = places.filter(|place| object.pointer(place).is_some());
    let edits =
        places.map(|place| json!({"op": "add", "path": place + "/caBundle", "value": authority}));
    api.patch(&object, edits.collect()).await
}

/// Returns the certificate, which signs itself, in base64.
async fn issue(api: &Api, certificate: &Value) -> Result<String> {
    let (namespace, name) = (
        text(certificate, "/metadata/namespace"),
        text(certificate, "/spec/secretName"),
    );
    if let Some(secret) = api.find(Ref::new("v1", "Secret", namespace, name)).await? {
        return Ok(text(&secret, "/data/tls.crt").into());
    }
    let names: Vec<String> = serde_json::from_value(certificate["spec"]["dnsNames"].clone())
        .with_context(|| format!("the names of the certificate for {name}"))?;
    let made = rcgen::generate_simple_self_signed(names)?;
    let [chain, key] =
        [made.cert.pem(), made.signing_key.serialize_pem()].map(|it| BASE64_STANDARD.encode(it));
    let (metadata, data) = (
        json!({"namespace": namespace, "name": name}),
        json!({"tls.crt": chain, "tls.key": key}),
    );
    api.create(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}))
        .await?;
    Ok(chain)
}
