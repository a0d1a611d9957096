//! A plane with the provider, ASO's stand-in and the fake Azure.

use std::time::Duration;

use anyhow::Result;
use capstan_fake_azure::{Application, Azure, Proof, Subscription};
use capstan_testbed::plane::{Core, CoreVersion, Manager, ManagerBuilder, Plane, Provider};
use capstan_testbed::tools;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::{IDENTITY, IDENTITY_SECRET, MANAGER, client_secret, object};

/// For every manager.
pub const FLAGS: &[&str] = &["--reconciler-requeue=250ms"];

pub struct Site {
    pub provider: Provider,
    pub azure: Azure,
    _webhooks: Manager,
}

impl Site {
    /// With core's CRDs and none of its controllers.
    pub async fn shared() -> Result<&'static Self> {
        static SHARED: OnceCell<Site> = OnceCell::const_new();
        let start = || async {
            let plane = Plane::builder().core(Core::Crds(CoreVersion::V1_14));
            Self::on(plane.start().await?).await
        };
        SHARED.get_or_try_init(start).await
    }

    /// The webhooks admit what is behind a feature gate.
    pub async fn on(plane: Plane) -> Result<Self> {
        let azure = Azure::start(&plane).await?;
        plane.apply_crds(&azure.crds()).await?;
        azure.operate(&plane).await?;
        let provider = plane.install(tools::manager(MANAGER)?).await?;
        let gates = "--feature-gates=APIServerILB=true,EdgeZone=true";
        let webhooks = provider.webhook_server().arg(gates).start().await?;
        plane.start_controller_manager()?;
        Ok(Self {
            provider,
            azure,
            _webhooks: webhooks,
        })
    }

    /// A manager that can reach no Azure but the fake.
    pub fn manager(&self) -> ManagerBuilder {
        let manager = self.provider.manager().args(FLAGS.iter().copied());
        let environment = self.azure.environment().into_iter();
        environment.fold(manager, |it, (name, value)| it.env(name, value))
    }
}

/// A new service principal with a role in one subscription.
#[derive(Clone)]
pub struct Login {
    pub tenant: String,
    pub client: String,
    pub secret: String,
}

impl Login {
    pub fn register(azure: &Azure, subscription: &Subscription) -> Self {
        let [tenant, client, secret] = [(); 3].map(|()| uuid::Uuid::new_v4().to_string());
        let application = Application {
            tenant: tenant.clone(),
            proof: Proof::Secret(secret.clone()),
            lifetime: Duration::from_secs(3600),
        };
        azure.entra().register(&client, application);
        subscription.grant(&client);
        Self {
            tenant,
            client,
            secret,
        }
    }

    /// Its Secret and its AzureClusterIdentity, for this namespace alone.
    pub fn objects(&self, namespace: &str) -> [Value; 2] {
        let spec = json!({
            "type": "ServicePrincipal",
            "tenantID": self.tenant,
            "clientID": self.client,
            "clientSecret": {"name": IDENTITY_SECRET, "namespace": namespace},
            "allowedNamespaces": {"list": [namespace]},
        });
        [
            client_secret(IDENTITY_SECRET, &self.secret),
            object("AzureClusterIdentity", IDENTITY, spec),
        ]
    }
}
