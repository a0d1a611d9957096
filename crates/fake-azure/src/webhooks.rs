//! ASO's conversion and defaulting.

use anyhow::Result;
use capstan_webhook::{Hooks, Verdict};
use k8s_openapi::api::admissionregistration::v1::MutatingWebhookConfiguration;
use kube::api::{Api, Patch, PatchParams};
use serde_json::{Value, json};

use crate::Shared;

const NAME: &str = "azure-service-operator-stand-in";
const DEFAULT_PATH: &str = "/default";

pub fn hooks() -> Hooks {
    Hooks::default()
        .convert(convert)
        .mutate(DEFAULT_PATH, |_, object| {
            let name = object["metadata"]["name"].clone();
            if let Some(Value::Object(spec)) = object.get_mut("spec") {
                // ASO's Go types omit what is empty.
                spec.retain(|_, it| *it != json!([]) && *it != json!({}) && it != "");
                spec.entry("azureName").or_insert(name);
            }
            Verdict::default()
        })
}

/// Only the storage versions say at which version an object was last written.
fn convert(mut object: Value, to: &str) -> Result<Value, String> {
    let from = object["apiVersion"].as_str().unwrap_or_default();
    let from = from.rsplit('/').next().unwrap_or_default().to_owned();
    if let Some(Value::Object(spec)) = object.get_mut("spec") {
        if !to.ends_with("storage") {
            spec.remove("originalVersion");
        } else if !from.ends_with("storage") {
            spec.insert("originalVersion".into(), from.into());
        }
    }
    object["apiVersion"] = to.into();
    // Server-side apply converts fragments, and wants metadata back even if it sent none.
    if object["metadata"].is_null() {
        object["metadata"] = json!({});
    }
    Ok(object)
}

pub async fn register(shared: &Shared, client: &kube::Client) -> Result<()> {
    let rules = shared.crds.iter().map(|crd| {
        json!({
            "apiGroups": [crd["spec"]["group"]],
            "apiVersions": ["*"],
            "resources": [crd["spec"]["names"]["plural"]],
            "operations": ["CREATE", "UPDATE"],
        })
    });
    let configuration = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": NAME},
        "webhooks": [{
            "name": "default.azure.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "timeoutSeconds": 30,
            "clientConfig": {"url": format!("{}{DEFAULT_PATH}", shared.url), "caBundle": shared.pki.ca_bundle()},
            "rules": rules.collect::<Value>(),
        }],
    });
    let api = Api::<MutatingWebhookConfiguration>::all(client.clone());
    api.patch(
        NAME,
        &PatchParams::apply(NAME).force(),
        &Patch::Apply(configuration),
    )
    .await?;
    Ok(())
}
