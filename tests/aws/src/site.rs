//! The servers that the tests of one binary share.

use std::collections::BTreeMap;

use anyhow::Result;
use capstan_fake_aws::FakeAws;
use capstan_testbed::plane::{Core, CoreVersion, Manager, Plane, PlaneBuilder, Provider};
use capstan_testbed::tools;
use tokio::sync::OnceCell;

use crate::manifests;

const GATES_FLAG: &str = "--feature-gates=";
const GATES: &str =
    "BootstrapFormatIgnition=true,EKSAllowAddRoles=true,EKSEnableIAM=true,EKSFargate=true";

/// Every manager's flags, and these. Gates are merged one by one.
pub fn flags(more: &[&str]) -> Vec<String> {
    let lists = more.iter().filter_map(|it| it.strip_prefix(GATES_FLAG));
    let gates = [GATES]
        .into_iter()
        .chain(lists)
        .flat_map(|it| it.split(','));
    let gates: BTreeMap<_, _> = gates.map(|it| (it.split('=').next(), it)).collect();
    let gates: Vec<_> = gates.into_values().collect();
    let mut flags = vec![format!("{GATES_FLAG}{}", gates.join(","))];
    if !more.iter().any(|it| it.starts_with("--wait-infra-period=")) {
        flags.push("--wait-infra-period=300ms".into());
    }
    let others = more.iter().filter(|it| !it.starts_with(GATES_FLAG));
    flags.extend(others.map(ToString::to_string));
    flags
}

pub async fn simulator() -> Result<&'static FakeAws> {
    static SIMULATOR: OnceCell<FakeAws> = OnceCell::const_new();
    SIMULATOR.get_or_try_init(FakeAws::start).await
}

/// A plane with the provider installed, and the controller identity open to every namespace.
pub struct Site {
    pub provider: Provider,
    _webhooks: Manager,
}

impl Site {
    /// Has only core's CRDs.
    pub async fn shared() -> Result<&'static Self> {
        static SHARED: OnceCell<Site> = OnceCell::const_new();
        let start = || Self::start(Plane::builder().core(Core::Crds(CoreVersion::V1_14)));
        SHARED.get_or_try_init(start).await
    }

    pub async fn start(plane: PlaneBuilder) -> Result<Self> {
        let (plane, _) = tokio::try_join!(plane.start(), simulator())?;
        let provider = plane.install(tools::manager("capa-manager")?).await?;
        let webhooks = provider.webhook_server().args(flags(&[])).start().await?;
        plane.apply(&manifests::controller_identity()).await?;
        Ok(Self {
            provider,
            _webhooks: webhooks,
        })
    }
}
