//! The conformance suite, twice: the kinds of a cluster, and the kinds that prepare its account.
//! Together they would have 120 orders of deletion.

mod account;
mod calls;
mod clouds;
mod cluster;

use anyhow::Result;
use capstan_testbed::conformance;
use capstan_testbed::tools::say;

#[tokio::test]
async fn rosa_clusters_conform() -> Result<()> {
    conformance::run(cluster::Clusters::new().await?).await?;
    clouds::followed_the_description().await
}

/// Each run makes hundreds of calls to moto, which is too slow for every `make test`.
#[tokio::test]
async fn rosa_networks_and_roles_conform() -> Result<()> {
    if std::env::var("CAPSTAN_CONFORMANCE")
        .unwrap_or_default()
        .is_empty()
    {
        say("SKIPPED: conformance of ROSANetwork and ROSARoleConfig; set CAPSTAN_CONFORMANCE");
        return Ok(());
    }
    conformance::run(account::Accounts::new().await?).await?;
    clouds::followed_the_description().await
}
