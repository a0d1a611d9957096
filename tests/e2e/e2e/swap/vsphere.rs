use anyhow::Result;
use capstan_dev::release::{Contract, Provider};
use capstan_testbed::plane::CoreVersion;
use capstan_testbed::tools::{Peer, say};
use capstan_testbed::vcsim::Vcsim;

use super::{Cloud, scale, there_and_back};
use crate::management::{Management, scenario};

impl Cloud for Vcsim {
    const PROVIDER: Provider = Provider::Vsphere;
    const CONTRACT: Contract = Contract::V1Beta2;
    const FLAGS: &[&str] = &["--sync-period=20s"];
    const KINDS: &[&str] = &["VSphereCluster", "VSphereVM"];
    const HARMFUL: &[&str] = &["PowerOffVM_Task", "ShutdownGuest", "Destroy_Task"];

    fn address(&self) -> &str {
        self.server()
    }

    fn variables(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    fn manifests(&self) -> String {
        include_str!("vsphere.yaml")
            .replace("SERVER", self.server())
            .replace("THUMBPRINT", &self.shown_thumbprint())
    }

    async fn inventory(&self) -> Result<Vec<String>> {
        Ok(self
            .vms()
            .await?
            .iter()
            .map(|vm| format!("{vm:?}"))
            .collect())
    }

    async fn mutations(&self) -> Result<Vec<String>> {
        self.changes().await
    }

    async fn scale(&self, management: &Management, replicas: usize) -> Result<()> {
        scale(management, "MachineDeployment", "workers", replicas).await?;
        management.servers("swap", replicas).await.map(drop)
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by `make e2e`"]
async fn changes_hands_twice_and_no_server_is_touched() -> Result<()> {
    let Some(peer) = Peer::vsphere()? else {
        say("SKIPPED: the swap with CAPV");
        return Ok(());
    };
    scenario(CoreVersion::V1_14, async |management| {
        there_and_back(management, &Vcsim::start().await?, &peer).await
    })
    .await
}
