//! The conformance suite, twice: the kinds of a cluster, and the kinds that prepare its account.
//! Together they would have 120 orders of deletion.

mod account;
mod calls;
mod clouds;
mod cluster;

use anyhow::Result;
use capstan_testbed::conformance;

#[tokio::test]
async fn rosa_clusters_conform() -> Result<()> {
    conformance::run(cluster::Clusters::new().await?).await?;
    clouds::followed_the_description().await
}

#[tokio::test]
async fn rosa_networks_and_roles_conform() -> Result<()> {
    conformance::run(account::Accounts::new().await?).await?;
    clouds::followed_the_description().await
}
