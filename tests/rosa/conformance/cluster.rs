//! A control plane, the pool that OCM makes with it, and a pool of the user's.
//!
//! All tenants share one OCM organisation and one AWS account, so that only the provider's own
//! checks keep a forged record from a neighbour's cluster.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use capstan_fake_ocm::Account;
use capstan_testbed::conformance::{
    Fixtures, ForeignIdentity, Manifests, Mutation, Phase, Resource, Tenant,
};
use capstan_testbed::moto::{self, REGION};
use capstan_testbed::plane::{ManagerBuilder, Plane, PoolSpec, Ref, text};
use capstan_testbed::proxy::{Proxy, Reply, Request};
use capstan_tests_rosa::manifests::{self, CONTROL_PLANE, INFRASTRUCTURE, OCM_SECRET};
use capstan_tests_rosa::{FLAGS, fake_ocm, moto};
use serde_json::{Value, json};

use crate::calls;
use crate::clouds::{Clouds, Logins, cluster_resources, nothing_refused};

const FORBIDDEN: &str = "forbidden";
const FORBIDDEN_KIND: &str = "AWSClusterStaticIdentity";

pub struct Clusters {
    clouds: Clouds,
    organisation: Account,
    aws: moto::Account,
    /// Another user of the same AWS account.
    forbidden: moto::Account,
}

impl Clusters {
    pub async fn new() -> Result<Self> {
        let organisation = fake_ocm().await?.account("conformance");
        organisation.set_pace(Duration::from_millis(200));
        let aws = moto().await?.account().await?;
        Ok(Self {
            clouds: Clouds::start().await?,
            forbidden: moto().await?.account_with_id(aws.id()).await?,
            organisation,
            aws,
        })
    }

    fn identities(&self) -> Vec<Value> {
        let keys = [
            ("AccessKeyID".into(), self.forbidden.key_id.clone()),
            ("SecretAccessKey".into(), self.forbidden.secret_key.clone()),
        ];
        let mut secret = manifests::secret(FORBIDDEN, &keys.into());
        secret["metadata"]["namespace"] = "capa-system".into();
        let spec = json!({"secretRef": FORBIDDEN, "allowedNamespaces": {"list": ["elsewhere"]}});
        let identity = manifests::object(INFRASTRUCTURE, FORBIDDEN_KIND, FORBIDDEN, spec);
        vec![manifests::controller_identity(), secret, identity]
    }

    fn audit_role(&self) -> String {
        manifests::role_arn(self.aws.id(), "audit")
    }
}

fn decoy_name(tenant: &Tenant) -> String {
    format!("{}-2", tenant.name)
}

pub fn pool(name: &str, replicas: u32) -> (Value, PoolSpec) {
    let spec = PoolSpec {
        replicas,
        ..PoolSpec::default()
    };
    (manifests::pool(name, json!({})), spec)
}

impl Fixtures for Clusters {
    const MANAGER: &'static str = "capa-manager";
    const HAS_IDENTITIES: bool = true;
    const FLAGS: &'static [&'static str] = FLAGS;

    fn proxy(&self, _: &Plane) -> Result<Proxy> {
        self.clouds.proxy()
    }

    fn configure(&self, tenant: &Tenant, manager: ManagerBuilder) -> ManagerBuilder {
        self.clouds.configure(tenant, manager)
    }

    async fn manifests(&self, tenant: &Tenant) -> Result<Manifests> {
        let (ocm, aws) = (self.organisation.rotate(), self.aws.clone());
        let control_plane = manifests::control_plane(&tenant.name, aws.id(), json!({}));
        Ok(Manifests {
            global: self.identities(),
            referenced: vec![self.clouds.enrol(tenant, Logins { ocm, aws })],
            cluster: manifests::rosa_cluster(&tenant.name),
            control_plane: Some(control_plane),
            pools: vec![pool("workers", 2), pool("apps", 1)],
            ..Manifests::default()
        })
    }

    async fn change(&self, tenant: &Tenant) -> Result<()> {
        let Tenant { plane, name, .. } = tenant;
        let spec = json!({"version": "4.17.2", "auditLogRoleARN": self.audit_role()});
        let control_plane = Ref::new(CONTROL_PLANE, "ROSAControlPlane", name, name);
        plane.patch(control_plane, json!({"spec": spec})).await?;
        let pool = Ref::new("cluster.x-k8s.io/v1beta2", "MachinePool", name, "apps");
        plane.patch(pool, json!({"spec": {"replicas": 3}})).await?;
        Ok(())
    }

    async fn verify(&self, tenant: &Tenant, after: Phase) -> Result<()> {
        let (ocm, name) = (self.clouds.of(tenant)?.ocm, &tenant.name);
        nothing_refused(&ocm)?;
        let cluster = ocm.cluster(name).context("OCM has no cluster")?;
        let pools = ocm.node_pools(name);
        let sizes = pools.iter().map(|pool| &pool["status"]["current_replicas"]);
        let found = json!([
            cluster["state"],
            cluster["version"]["raw_id"],
            text(&cluster, "/aws/audit_log/role_arn"),
            sizes.collect::<Vec<_>>(),
        ]);
        let wanted = match after {
            Phase::Create => json!(["ready", "4.17.1", "", [1, 2]]),
            _ => json!(["ready", "4.17.2", self.audit_role(), [3, 2]]),
        };
        ensure!(found == wanted, "OCM has {found}, not {wanted}");
        let kubeconfig = Ref::new("v1", "Secret", name, &format!("{name}-kubeconfig"));
        tenant.plane.get(kubeconfig).await.map(drop)
    }

    fn mutation(request: &Request) -> Option<Mutation> {
        calls::mutation(request)
    }

    fn rejection(request: &Request) -> Reply {
        calls::failure(400, request)
    }

    fn failure(code: u16, request: &Request) -> Reply {
        calls::failure(code, request)
    }

    async fn inventory(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        Ok(cluster_resources(&self.organisation, &tenant.name))
    }

    /// A cluster as the Go provider or the `rosa` command would make it, which no object claims.
    async fn plant_decoys(&self, tenant: &Tenant) -> Result<()> {
        self.organisation.seed_cluster(json!({
            "name": decoy_name(tenant),
            "properties": {"rosa_creator_arn": manifests::role_arn(self.aws.id(), "creator")},
        }));
        Ok(())
    }

    async fn decoys(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        Ok(cluster_resources(&self.organisation, &decoy_name(tenant)))
    }

    async fn foreign_identity(&self, _: &Tenant) -> Result<ForeignIdentity> {
        let identity = json!({"kind": FORBIDDEN_KIND, "name": FORBIDDEN});
        Ok(ForeignIdentity {
            record: json!({"login": {"identity": identity, "region": REGION, "secret": OCM_SECRET}}),
            giveaway: self.forbidden.key_id.clone(),
        })
    }

    async fn clean(&self, tenant: &Tenant) -> Result<()> {
        self.organisation.remove_cluster(&tenant.name);
        self.organisation.remove_cluster(&decoy_name(tenant));
        Ok(())
    }
}
