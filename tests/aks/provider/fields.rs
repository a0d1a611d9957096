//! Every spec field of the AzureASOManaged kinds has an effect, or is refused.

use anyhow::Result;
use capstan_testbed::fields::{Ledger, ensure_every_kind_is_walked};
use capstan_testbed::plane::items;
use capstan_tests_aks::*;
use serde_json::{Value, json};

use crate::bed::{Bed, NAME, SYSTEM_POOL, Site};

async fn crds() -> Result<&'static [Value]> {
    Ok(Site::shared().await?.provider.crds())
}

/// A running cluster, with the ledger of one of its kinds and its object of that kind.
async fn running(kind: &str, name: &str) -> Result<(Bed, Ledger, Value)> {
    let bed = Bed::new("fields").await?;
    bed.running(json!({})).await?;
    let object = bed.get(kind, name).await?;
    Ok((bed, Ledger::new(crds().await?, kind)?, object))
}

#[tokio::test]
async fn every_field_of_azureasomanagedcluster() -> Result<()> {
    let (bed, mut ledger, cluster) = running(CLUSTER, NAME).await?;
    let host = &bed.get(MANAGED_CLUSTER, NAME).await?["status"]["fqdn"];
    (ledger.of(&cluster))
        .equals("controlPlaneEndpoint", json!({"host": host, "port": 443}))
        .shown(
            "resources",
            bed.in_azure(GROUP, NAME)["location"] == "westeurope",
        );
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_azureasomanagedcontrolplane() -> Result<()> {
    let (bed, mut ledger, control_plane) = running(CONTROL_PLANE, NAME).await?;
    let azure = bed.in_azure(MANAGED_CLUSTER, NAME);
    (ledger.of(&control_plane))
        .shown("version", azure["kubernetesVersion"] == VERSION[1..])
        .shown("resources", azure["dnsPrefix"] == NAME);
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_azureasomanagedmachinepool() -> Result<()> {
    let (bed, mut ledger, pool) = running(POOL, SYSTEM_POOL).await?;
    let azure = bed.in_azure(AGENT_POOL, "system");
    (ledger.of(&pool))
        .shown(
            "providerIDList",
            azure["count"] == items(&pool, "/spec/providerIDList").len(),
        )
        .shown("resources", azure["vmSize"] == "Standard_D2s_v5");
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_azureasomanagedmachinepooltemplate() -> Result<()> {
    let (plane, kind) = (
        Site::shared().await?.provider.plane(),
        format!("{POOL}Template"),
    );
    let mut ledger = Ledger::of_template(crds().await?, &kind, POOL)?;
    let versioned = json!({
        "apiVersion": INFRASTRUCTURE, "kind": kind, "metadata": {"namespace": "default", "name": "versioned"},
        "spec": {"template": {"spec": {"version": VERSION}}},
    });
    ledger
        .refused(plane, &versioned, "template.spec.version")
        .await;
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_azureasomanagedclustertemplate() -> Result<()> {
    template("AzureASOManagedCluster").await
}

#[tokio::test]
async fn every_field_of_azureasomanagedcontrolplanetemplate() -> Result<()> {
    template("AzureASOManagedControlPlane").await
}

async fn template(kind: &str) -> Result<()> {
    Ledger::of_template(crds().await?, &format!("{kind}Template"), kind)?.finish()
}

#[tokio::test]
async fn every_kind_is_walked() -> Result<()> {
    ensure_every_kind_is_walked(crds().await?)
}
