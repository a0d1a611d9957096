//! The servers that the tests of one binary share.

use anyhow::Result;
use capstan_fake_ocm::FakeOcm;
use capstan_testbed::moto::Moto;
use capstan_testbed::plane::{Core, CoreVersion, Manager, Plane, Provider};
use capstan_testbed::tools;
use tokio::sync::OnceCell;

use crate::manifests;

/// For every manager.
pub const FLAGS: &[&str] = &[
    "--feature-gates=ROSA=true",
    "--wait-infra-period=400ms",
    "--trusted-ocm-hosts=127.0.0.1",
];

pub async fn fake_ocm() -> Result<&'static FakeOcm> {
    static OCM: OnceCell<FakeOcm> = OnceCell::const_new();
    Ok(OCM.get_or_try_init(async || FakeOcm::start()).await?)
}

pub async fn moto() -> Result<&'static Moto> {
    static MOTO: OnceCell<Moto> = OnceCell::const_new();
    MOTO.get_or_try_init(Moto::start).await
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
        let start = || Self::start(Core::Crds(CoreVersion::V1_14));
        SHARED.get_or_try_init(start).await
    }

    pub async fn start(core: Core) -> Result<Self> {
        let (plane, _) = tokio::try_join!(Plane::builder().core(core).start(), moto())?;
        let provider = plane.install(tools::manager("capa-manager")?).await?;
        let webhooks = provider.manager().webhooks().namespace("none");
        let webhooks = webhooks.args(FLAGS.iter().copied()).start().await?;
        plane.apply(&manifests::controller_identity()).await?;
        Ok(Self {
            provider,
            _webhooks: webhooks,
        })
    }
}
