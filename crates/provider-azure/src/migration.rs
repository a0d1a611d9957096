//! `migrate-aso-crds`, which ASO's Deployment runs as its init container.
//!
//! The API server refuses a CRD that omits a version once stored, and ASO 2.18 omits three. An
//! empty CRD is deleted, for ASO to install again. One that has objects is never touched.

use std::time::Duration;

use capstan_gate::wire::{self, Failure};
use kube::Client;
use serde_json::{Value, json};

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const GROUP: &str = "containerservice.azure.com";
/// Each plural with the version that ASO no longer lists.
const RETIRED: [(&str, &str); 3] = [
    ("fleetsmembers", "v1api20230315previewstorage"),
    ("managedclusters", "v1api20231001storage"),
    ("managedclustersagentpools", "v1api20231001storage"),
];
const DEADLINE: Duration = Duration::from_secs(30);
const DELETION_DEADLINE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(500);

pub async fn run(client: Client) -> Result<(), String> {
    // All are checked first: the old ASO is still running, and needs them all if we stop short.
    let mut stale = Vec::new();
    for (plural, retired) in RETIRED {
        let name = format!("{plural}.{GROUP}");
        let crd = get_crd(&client, &name).await?.unwrap_or_default();
        let mut stored = crd["status"]["storedVersions"]
            .as_array()
            .into_iter()
            .flatten();
        if stored.any(|version| version == retired) {
            require_empty(&client, &crd, plural, retired).await?;
            stale.push((name, crd, plural, retired));
        } else {
            println!("{name} needs no migration");
        }
    }
    for (name, crd, plural, retired) in stale {
        // Deleting the one before may have taken a while.
        require_empty(&client, &crd, plural, retired).await?;
        delete(&client, &name, &crd["metadata"]["uid"]).await?;
        println!("{name} had no objects and was deleted; Azure Service Operator installs it again");
    }
    Ok(())
}

async fn get_crd(client: &Client, name: &str) -> Result<Option<Value>, String> {
    match get(client, &format!("{CRDS}/{name}")).await {
        Err(failure) if failure.is_missing(name) => Ok(None),
        crd => crd
            .map(Some)
            .map_err(|failure| format!("reading the CRD {name}: {failure}")),
    }
}

async fn get(client: &Client, path: &str) -> Result<Value, Failure> {
    let body = wire::get(client, path, DEADLINE).await?;
    serde_json::from_slice(&body).map_err(|_| Failure::Malformed)
}

/// Every version shows the same objects. The stored one does so without ASO's webhook.
async fn require_empty(
    client: &Client,
    crd: &Value,
    plural: &str,
    retired: &str,
) -> Result<(), String> {
    let unknown =
        |cause: &str| format!("{plural}.{GROUP} may have objects, and is left alone: {cause}");
    let versions = crd["spec"]["versions"].as_array().into_iter().flatten();
    let served = versions.filter(|version| version["served"] == true);
    let version = served.max_by_key(|version| version["storage"] == true);
    let version = version.and_then(|version| version["name"].as_str());
    let version = version.ok_or_else(|| unknown("it serves no version"))?;
    let list = get(client, &format!("/apis/{GROUP}/{version}/{plural}?limit=1")).await;
    match list.map_err(|failure| unknown(&failure.to_string()))?["items"].as_array() {
        None => Err(unknown("the reply is no list")),
        Some(items) if items.is_empty() => Ok(()),
        Some(_) => Err(format!(
            "{plural}.{GROUP} has objects that may be stored at {retired}, which the new Azure \
             Service Operator lacks; run `asoctl clean crds` against this cluster, then upgrade again"
        )),
    }
}

async fn delete(client: &Client, name: &str, uid: &Value) -> Result<(), String> {
    let failed = |cause: String| format!("deleting the CRD {name}: {cause}");
    let request = http::Request::delete(format!("{CRDS}/{name}"))
        .header("content-type", "application/json")
        .body(
            json!({"preconditions": {"uid": uid}})
                .to_string()
                .into_bytes(),
        )
        .map_err(|error| failed(error.to_string()))?;
    match wire::send(client, request, wire::OBJECT_LIMIT, DEADLINE).await {
        Err(failure) if !failure.is_missing(name) => return Err(failed(failure.to_string())),
        _ => {}
    }
    let gone = async {
        while get_crd(client, name)
            .await?
            .is_some_and(|crd| crd["metadata"]["uid"] == *uid)
        {
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    };
    let gone = tokio::time::timeout(DELETION_DEADLINE, gone).await;
    gone.map_err(|_| failed("it is still there after two minutes".into()))?
}
