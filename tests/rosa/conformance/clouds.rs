//! The fake OCM and moto behind one address, since a tenant has one proxy.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use capstan_fake_ocm::Account;
use capstan_testbed::conformance::{Resource, Tenant};
use capstan_testbed::moto;
use capstan_testbed::plane::{ManagerBuilder, text};
use capstan_testbed::proxy::Proxy;
use capstan_tests_rosa::manifests::{self, OCM_SECRET};
use capstan_tests_rosa::{fake_ocm, moto};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::{TcpListener, TcpStream};

use crate::calls::without_ids;

pub struct Clouds {
    url: String,
    tenants: Mutex<HashMap<String, Logins>>,
}

#[derive(Clone)]
pub struct Logins {
    pub ocm: Account,
    pub aws: moto::Account,
}

impl Clouds {
    pub async fn start() -> Result<Self> {
        let (ocm, aws) = (fake_ocm().await?.url(), moto().await?.url());
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}", listener.local_addr()?);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, ocm, aws));
            }
        });
        let tenants = Mutex::default();
        Ok(Self { url, tenants })
    }

    pub fn proxy(&self) -> Result<Proxy> {
        Proxy::tcp(&self.url, None)
    }

    /// Returns the tenant's OCM Secret.
    pub fn enrol(&self, tenant: &Tenant, logins: Logins) -> Value {
        let mut data = logins.ocm.secret();
        data.insert("ocmApiUrl".into(), tenant.cloud.url().into());
        self.tenants.lock().insert(tenant.name.clone(), logins);
        let mut secret = manifests::secret(OCM_SECRET, &data);
        secret["metadata"]["namespace"] = tenant.name.as_str().into();
        secret
    }

    pub fn of(&self, tenant: &Tenant) -> Result<Logins> {
        let logins = self.tenants.lock().get(&tenant.name).cloned();
        logins.context("the tenant has no accounts")
    }

    pub fn configure(&self, tenant: &Tenant, manager: ManagerBuilder) -> ManagerBuilder {
        let variables = self.of(tenant).map(|logins| logins.aws.env());
        let variables = variables.into_iter().flatten();
        let manager = variables.fold(manager, |manager, (name, value)| manager.env(name, value));
        manager.env("AWS_ENDPOINT_URL", tenant.cloud.url())
    }
}

/// No client uses one connection for both, so the first request decides.
async fn relay(mut client: TcpStream, ocm: &str, aws: &str) -> Result<()> {
    let mut start = [0; 16];
    let length = client.peek(&mut start).await?;
    let start = String::from_utf8_lossy(&start[..length]);
    let for_ocm = start.contains(" /api/") || start.contains(" /auth/");
    let url = if for_ocm { ocm } else { aws };
    let mut server = TcpStream::connect(url.trim_start_matches("http://")).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    tokio::io::copy_bidirectional(&mut client, &mut server).await?;
    Ok(())
}

/// The cluster of this name, and everything in it.
pub fn cluster_resources(ocm: &Account, name: &str) -> Vec<Resource> {
    let Some(cluster) = ocm.cluster(name) else {
        return Vec::new();
    };
    let resource = |(path, document): (String, Value)| {
        let id = path.strip_prefix("clusters/")?;
        let below = id.strip_prefix(text(&cluster, "/id"))?;
        Some(Resource {
            name: format!("{name}{}", without_ids(below)),
            id: id.into(),
            state: document.to_string(),
        })
    };
    ocm.documents().into_iter().filter_map(resource).collect()
}

/// The fake refuses a duplicate, which would otherwise hide the attempt to make one.
pub fn nothing_refused(ocm: &Account) -> Result<()> {
    let refused = ocm.calls().into_iter().find(|call| call.status == 400);
    ensure!(refused.is_none(), "OCM refused {refused:?}");
    Ok(())
}

pub async fn followed_the_description() -> Result<()> {
    let violations = fake_ocm().await?.violations();
    ensure!(
        violations.is_empty(),
        "against OCM's OpenAPI description: {violations:#?}"
    );
    Ok(())
}
