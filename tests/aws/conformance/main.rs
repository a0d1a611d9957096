//! The conformance suite, for a self-managed cluster and for an EKS one.
#![cfg(test)]

mod accounts;
mod calls;
mod eks;
mod fixtures;
mod self_managed;

use anyhow::Result;
use capstan_testbed::conformance;

use fixtures::Aws;

#[tokio::test]
async fn self_managed_clusters_conform() -> Result<()> {
    conformance::run(Aws::<self_managed::SelfManaged>::new().await?).await
}

#[tokio::test]
async fn eks_clusters_conform() -> Result<()> {
    conformance::run(Aws::<eks::Eks>::new().await?).await
}
