//! `capstan-arm` against the fake, with no manager in between.

mod credentials;
mod fake;
mod faults;
mod lists;
mod operations;

use std::time::Duration;

use anyhow::Result;
use capstan_arm::{Account, Arm, Credentials, Environment, Id, Proof, Seen};
use capstan_door::{Door, Fault};
use capstan_fake_azure::Azure;
use capstan_tests_azure::*;
use serde_json::{Value, json};

const GROUP: &str = "g";
const SECURITY_GROUPS: &str = "Microsoft.Network/networkSecurityGroups";

/// A subscription with one resource group, and a way into it.
struct Rig {
    azure: Azure,
    subscription: Subscription,
    login: Login,
    environment: Environment,
}

impl Rig {
    async fn new() -> Result<Self> {
        let site = Site::shared().await?;
        let (azure, pki) = (site.azure.clone(), site.provider.plane().pki());
        let subscription = azure.open_subscription();
        subscription.put(&subscription.group_id(GROUP), located())?;
        let mut environment = Environment::named("")?;
        environment.authority = azure.url().into();
        environment.resource_manager = azure.url().into();
        environment.trusted = Some(std::fs::read(pki.dir().join("ca.crt"))?);
        Ok(Self {
            login: Login::register(&azure, &subscription),
            azure,
            subscription,
            environment,
        })
    }

    /// As a restarted manager would: it remembers nothing.
    async fn connect(&self) -> Result<Arm, Fault> {
        self.connect_with(Proof::Secret(self.login.secret.clone()))
            .await
    }

    async fn connect_with(&self, proof: Proof) -> Result<Arm, Fault> {
        let Login { tenant, client, .. } = &self.login;
        let credentials = Credentials::new(&self.environment, tenant, client, proof);
        self.connect_as(self.subscription.id(), credentials).await
    }

    async fn connect_as(&self, subscription: &str, credentials: Credentials) -> Result<Arm, Fault> {
        let account = Account::new(self.environment.clone(), subscription, credentials)?;
        Arm::connect(Door::new("arm", &account.subscription), &account).await
    }

    fn id(&self, kind: &str, name: &str) -> Id {
        let subscription = Id::subscription(self.subscription.id());
        subscription.group(GROUP).resource(kind, name)
    }

    fn seed(&self, kind: &str, name: &str, properties: Value) -> Result<Id> {
        let id = self.id(kind, name);
        let body = with(located(), json!({"properties": properties}));
        self.subscription.put(&id.to_string(), body)?;
        Ok(id)
    }

    /// How many requests had a path that ends so.
    fn asked(&self, end: &str) -> usize {
        let requests = self.subscription.requests();
        requests.iter().filter(|it| it.path.ends_with(end)).count()
    }
}

fn located() -> Value {
    json!({"location": LOCATION})
}

/// Observes as a controller would, until the resource is not busy.
async fn settled(arm: &Arm, id: &Id) -> Result<Seen, Fault> {
    let observe = async {
        loop {
            match arm.observe(id).await? {
                Seen::Busy(wait) => tokio::time::sleep(wait).await,
                seen => return Ok(seen),
            }
        }
    };
    let seen = tokio::time::timeout(Duration::from_secs(120), observe).await;
    seen.expect("the resource stays busy")
}

/// The class and the reason of a fault.
fn verdict<T>(result: Result<T, Fault>) -> String {
    match result {
        Ok(_) => "no fault".into(),
        Err(fault) => format!("{} {}", fault.class(), fault.why().reason),
    }
}
