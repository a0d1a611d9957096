use anyhow::Result;
use capstan_dev::release::{Contract, Provider};
use capstan_fake_aws::{Account, FakeAws};
use capstan_testbed::plane::{CoreVersion, Ref, items};
use capstan_testbed::tools::Peer;
use serde_json::Value;

use super::{Cloud, INFRASTRUCTURE, scale, there_and_back};
use crate::management::{Management, NAMESPACE, scenario};

struct Aws {
    fake: FakeAws,
    account: Account,
}

impl Cloud for Aws {
    const PROVIDER: Provider = Provider::Aws;
    const CONTRACT: Contract = Contract::V1Beta1;
    const FLAGS: &[&str] = &["--wait-infra-period=2s", "--sync-period=20s"];
    const KINDS: &[&str] = &["AWSCluster", "AWSMachine", "AWSMachinePool"];
    const HARMFUL: &[&str] = &[
        "TerminateInstances",
        "StartInstanceRefresh",
        "CreateLaunchTemplateVersion",
    ];

    fn address(&self) -> &str {
        self.fake.url()
    }

    fn variables(&self) -> Vec<(&'static str, String)> {
        self.account.env()
    }

    fn manifests(&self) -> String {
        include_str!("aws.yaml").into()
    }

    async fn inventory(&self) -> Result<Vec<String>> {
        self.account.inventory().await
    }

    async fn mutations(&self) -> Result<Vec<String>> {
        let calls = self.account.mutations().into_iter();
        Ok(calls
            .map(|it| format!("{} {}", it.action, it.params))
            .collect())
    }

    async fn scale(&self, management: &Management, replicas: usize) -> Result<()> {
        scale(management, "MachineDeployment", "workers", replicas).await?;
        scale(management, "MachinePool", "pool", replicas).await?;
        management.servers("swap", replicas).await?;
        let pool = Ref::new(INFRASTRUCTURE, "AWSMachinePool", NAMESPACE, "pool");
        let is_full = |it: &Value| items(it, "/spec/providerIDList").len() == replicas;
        management
            .api
            .wait(pool, "its instances", is_full)
            .await
            .map(drop)
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by `make e2e`"]
async fn changes_hands_twice_and_no_server_is_touched() -> Result<()> {
    scenario(CoreVersion::V1_14, async |management| {
        let fake = FakeAws::start().await?;
        let account = fake.account().await?;
        there_and_back(management, &Aws { fake, account }, &Peer::aws()?).await
    })
    .await
}
