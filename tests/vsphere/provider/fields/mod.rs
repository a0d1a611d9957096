//! Every spec field of every kind has an effect on vCenter.

mod clusters;
mod network;
mod vms;
mod zones;

use anyhow::Result;
use capstan_testbed::fields::{Ledger, ensure_every_kind_is_walked};
use serde_json::Value;

use crate::bed::Installed;

async fn crds() -> Result<&'static [Value]> {
    Ok(Installed::shared().await?.provider.crds())
}

#[tokio::test]
async fn every_field_of_vsphereclustertemplate() -> Result<()> {
    template("VSphereCluster").await
}

#[tokio::test]
async fn every_field_of_vspheremachinetemplate() -> Result<()> {
    template("VSphereMachine").await
}

async fn template(kind: &str) -> Result<()> {
    Ledger::of_template(crds().await?, &format!("{kind}Template"), kind)?.finish()
}

#[tokio::test]
async fn every_kind_is_walked() -> Result<()> {
    ensure_every_kind_is_walked(crds().await?)
}
