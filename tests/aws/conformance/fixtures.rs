//! What the fixtures of both kinds of cluster share.
//!
//! moto's lists cost more as an account fills, so a tenant has an account of its own unless it is
//! to reach for the neighbour's resources.

use std::collections::{HashMap, HashSet};
use std::marker::PhantomData;

use anyhow::{Context, Result, ensure};
use capstan_fake_aws::{Account, Call, FakeAws, REGION};
use capstan_testbed::conformance::{
    Fixtures, ForeignIdentity, Manifests, Mutation, Phase, Resource, Tenant,
};
use capstan_testbed::plane::{ManagerBuilder, Plane};
use capstan_testbed::proxy::{Proxy, Reply, Request};
use capstan_tests_aws::{manifests, simulator};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::accounts::Tenancy;
use crate::calls;

const FORBIDDEN: &str = "forbidden";
const FORBIDDEN_KIND: &str = "AWSClusterStaticIdentity";

/// One kind of cluster.
pub trait Flavour: 'static {
    async fn manifests(name: &str, aws: &Account) -> Result<Manifests>;
    async fn change(tenant: &Tenant) -> Result<()>;
    async fn verify(tenant: &Tenant, aws: &Account, after: Phase) -> Result<()>;
    /// See [`calls::mutation`].
    fn main_create(call: &Call) -> Option<(&'static str, String)>;
}

pub struct Aws<F> {
    simulator: &'static FakeAws,
    shared: Account,
    forbidden: Account,
    sharing: Mutex<HashSet<String>>,
    tenancies: Mutex<HashMap<String, Tenancy>>,
    flavour: PhantomData<F>,
}

impl<F> Aws<F> {
    pub async fn new() -> Result<Self> {
        let simulator = simulator().await?;
        Ok(Self {
            simulator,
            shared: simulator.account().await?,
            forbidden: simulator.account().await?,
            sharing: Mutex::default(),
            tenancies: Mutex::default(),
            flavour: PhantomData,
        })
    }

    fn of(&self, tenant: &Tenant) -> Result<Tenancy> {
        let tenancy = self.tenancies.lock().get(&tenant.name).cloned();
        tenancy.context("the tenant has no account")
    }

    fn identities(&self) -> Vec<Value> {
        let secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"namespace": "capa-system", "name": FORBIDDEN},
            "stringData": {"AccessKeyID": self.forbidden.key_id(), "SecretAccessKey": "made-up"},
        });
        let spec = json!({"secretRef": FORBIDDEN, "allowedNamespaces": {"list": ["elsewhere"]}});
        vec![
            manifests::controller_identity(),
            secret,
            manifests::object(FORBIDDEN_KIND, FORBIDDEN, spec),
        ]
    }
}

impl<F: Flavour> Fixtures for Aws<F> {
    const MANAGER: &'static str = "capa-manager";
    const HAS_IDENTITIES: bool = true;
    const FLAGS: &'static [&'static str] = &[
        "--feature-gates=EKSEnableIAM=true",
        "--wait-infra-period=300ms",
    ];

    fn proxy(&self, _: &Plane) -> Result<Proxy> {
        Proxy::tcp(self.simulator.url(), None)
    }

    fn configure(&self, tenant: &Tenant, manager: ManagerBuilder) -> ManagerBuilder {
        let aws = self
            .of(tenant)
            .map_or_else(|_| self.shared.clone(), |it| it.aws);
        let manager = aws
            .env()
            .into_iter()
            .fold(manager, |manager, (name, value)| manager.env(name, value));
        manager.env("AWS_ENDPOINT_URL", tenant.cloud.url())
    }

    fn meets_neighbour(&self, tenant: &Tenant) {
        self.sharing.lock().insert(tenant.name.clone());
    }

    async fn manifests(&self, tenant: &Tenant) -> Result<Manifests> {
        let is_shared = self.sharing.lock().contains(&tenant.name);
        let aws = if is_shared {
            self.shared.clone()
        } else {
            self.simulator.account().await?
        };
        let manifests = F::manifests(&tenant.name, &aws).await?;
        let given = aws.resources().await?;
        let tenancy = Tenancy {
            name: tenant.name.clone(),
            given: given.iter().map(|(kind, it)| kind.id(it).into()).collect(),
            decoys: Vec::new(),
            aws,
            is_shared,
        };
        self.tenancies.lock().insert(tenant.name.clone(), tenancy);
        Ok(Manifests {
            global: self.identities(),
            ..manifests
        })
    }

    async fn change(&self, tenant: &Tenant) -> Result<()> {
        F::change(tenant).await
    }

    async fn verify(&self, tenant: &Tenant, after: Phase) -> Result<()> {
        F::verify(tenant, &self.of(tenant)?.aws, after).await
    }

    fn mutation(request: &Request) -> Option<Mutation> {
        calls::mutation(request, F::main_create)
    }

    fn rejection(request: &Request) -> Reply {
        calls::failure(400, request)
    }

    fn failure(code: u16, request: &Request) -> Reply {
        calls::failure(code, request)
    }

    async fn inventory(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        self.of(tenant)?.inventory().await
    }

    async fn plant_decoys(&self, tenant: &Tenant) -> Result<()> {
        let mut tenancy = self.of(tenant)?;
        tenancy.plant_decoys().await?;
        self.tenancies.lock().insert(tenant.name.clone(), tenancy);
        Ok(())
    }

    async fn decoys(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        self.of(tenant)?.decoys().await
    }

    async fn foreign_identity(&self, _: &Tenant) -> Result<ForeignIdentity> {
        let identity = json!({"kind": FORBIDDEN_KIND, "name": FORBIDDEN});
        Ok(ForeignIdentity {
            // Clusters' records name it directly, and the others within a login.
            record: json!({"identity": identity, "login": {"identity": identity, "region": REGION}}),
            giveaway: self.forbidden.key_id(),
        })
    }

    /// What is left goes with the simulator.
    async fn clean(&self, tenant: &Tenant) -> Result<()> {
        let aws = self.of(tenant)?.aws;
        let (gaps, ungranted) = (aws.gaps(), aws.ungranted());
        ensure!(gaps.is_empty(), "not simulated: {gaps:?}");
        ensure!(
            ungranted.is_empty(),
            "clusterawsadm does not grant {ungranted:?}"
        );
        Ok(())
    }
}
