//! ASO's own CRDs where the reference data has them, and schemaless ones for the rest.

use anyhow::Result;
use capstan_testbed::pki::Pki;
use capstan_testbed::plane::text;
use capstan_testbed::tools::say;
use capstan_testbed::upstream::Upstream;
use capstan_testbed::yaml;
use serde_json::{Value, json};

const AKS_VERSIONS: &[&str] = &["v1api20240402preview", "v1api20240901", "v1api20250801"];
/// The service, the kind and its versions, oldest first.
const KINDS: [(&str, &str, &[&str]); 9] = [
    ("resources", "ResourceGroup", &["v1api20200601"]),
    ("containerservice", "ManagedCluster", AKS_VERSIONS),
    ("containerservice", "ManagedClustersAgentPool", AKS_VERSIONS),
    (
        "containerservice",
        "MaintenanceConfiguration",
        &["v1api20240901"],
    ),
    (
        "network",
        "VirtualNetwork",
        &["v1api20201101", "v1api20240301"],
    ),
    (
        "network",
        "VirtualNetworksSubnet",
        &["v1api20201101", "v1api20240301"],
    ),
    ("network", "NatGateway", &["v1api20220701", "v1api20240301"]),
    ("network", "BastionHost", &["v1api20220701"]),
    ("network", "PrivateEndpoint", &["v1api20220701"]),
];

pub fn load() -> Result<Vec<Value>> {
    let files = Upstream::find("azure").and_then(|upstream| upstream.files("aso-crds").ok());
    let files = files.unwrap_or_default();
    let (mut crds, mut invented) = (Vec::new(), Vec::new());
    for (service, kind, versions) in KINDS {
        let (group, plural) = (
            format!("{service}.azure.com"),
            format!("{}s", kind.to_lowercase()),
        );
        match files
            .iter()
            .find(|(name, _)| *name == format!("{group}_{plural}.yaml"))
        {
            Some((_, file)) => crds.extend(
                yaml::documents(file)?
                    .into_iter()
                    .map(|crd| adapted(crd, versions)),
            ),
            None => {
                crds.push(schemaless(&group, kind, &plural, versions));
                invented.push(kind);
            }
        }
    }
    say(&format!(
        "Using {} of ASO's own CRDs, and schemaless ones for {}",
        crds.len() - invented.len(),
        invented.join(", ")
    ));
    Ok(crds)
}

pub fn all_schemaless() -> Vec<Value> {
    let crds = KINDS.map(|(service, kind, versions)| {
        let plural = format!("{}s", kind.to_lowercase());
        schemaless(&format!("{service}.azure.com"), kind, &plural, versions)
    });
    crds.into()
}

pub fn converted_at(mut crds: Vec<Value>, url: &str, pki: &Pki) -> Vec<Value> {
    for crd in &mut crds {
        crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": {
            "clientConfig": {"url": format!("{url}/convert"), "caBundle": pki.ca_bundle()},
            "conversionReviewVersions": ["v1"],
        }});
    }
    crds
}

/// Keeps only the versions in use: each costs the API server seconds.
fn adapted(mut crd: Value, used: &[&str]) -> Value {
    if let Some(versions) = crd["spec"]["versions"].as_array_mut() {
        versions.retain(|it| used.contains(&text(it, "/name").trim_end_matches("storage")));
    }
    for version in crd["spec"]["versions"].as_array_mut().into_iter().flatten() {
        let is_stored = version["storage"] == true;
        let schema = &mut version["schema"]["openAPIV3Schema"];
        remove_descriptions(schema);
        // In place of the property bags in which ASO stores the fields of other versions.
        if is_stored {
            schema["properties"]["spec"]["x-kubernetes-preserve-unknown-fields"] = true.into();
        }
    }
    crd
}

/// They are most of the text, and slow every request about the CRD.
fn remove_descriptions(schema: &mut Value) {
    if let Value::Object(fields) = schema {
        fields.retain(|name, field| name != "description" || !field.is_string());
        fields.values_mut().for_each(remove_descriptions);
    }
}

fn schemaless(group: &str, kind: &str, plural: &str, versions: &[&str]) -> Value {
    let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let schema = json!({"type": "object", "properties": {"spec": anything, "status": anything}});
    let stored = format!("{}storage", versions.last().copied().unwrap_or_default());
    let names = versions
        .iter()
        .flat_map(|it| [it.to_string(), format!("{it}storage")]);
    let versions = names.map(|name| {
        json!({
            "name": name,
            "served": true,
            "storage": name == stored,
            "schema": {"openAPIV3Schema": schema},
            "subresources": {"status": {}},
        })
    });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": versions.collect::<Value>(),
        },
    })
}
