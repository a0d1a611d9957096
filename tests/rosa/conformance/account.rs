//! A ROSANetwork and a ROSARoleConfig, and a cluster that uses both.
//!
//! Each tenant has accounts of its own: a role prefix has four letters, and an OIDC configuration
//! has no name by which to tell whose it is.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use capstan_testbed::conformance::{Fixtures, Manifests, Mutation, Phase, Resource, Tenant};
use capstan_testbed::moto::{REGION, texts};
use capstan_testbed::plane::{ManagerBuilder, Plane, Ref, condition, text};
use capstan_testbed::proxy::{Proxy, Reply, Request};
use capstan_tests_rosa::manifests::{self, CONTROL_PLANE, INFRASTRUCTURE, OCM_SECRET};
use capstan_tests_rosa::{FLAGS, fake_ocm, moto};
use parking_lot::Mutex;
use serde_json::json;

use crate::calls::{self, SHARED};
use crate::clouds::{Clouds, Logins, cluster_resources, nothing_refused};
use crate::cluster::pool;

const INSTALLER: &str = "conf-HCP-ROSA-Installer-Role";
const DECOY_ROLE: &str = "conf-HCP-ROSA-Auditor-Role";
const BOUNDARY: &str = "arn:aws:iam::aws:policy/service-role/ROSAInstallerPolicy";

pub struct Accounts {
    clouds: Clouds,
    /// The id of each tenant's decoy OIDC configuration.
    decoys: Mutex<HashMap<String, String>>,
    /// The OIDC configurations that a ROSARoleConfig has been seen to know.
    stored: Mutex<HashSet<String>>,
}

impl Accounts {
    pub async fn new() -> Result<Self> {
        Ok(Self {
            clouds: Clouds::start().await?,
            decoys: Mutex::default(),
            stored: Mutex::default(),
        })
    }

    async fn resources(&self, tenant: &Tenant, decoys: bool) -> Result<Vec<Resource>> {
        let Logins { ocm, aws } = self.clouds.of(tenant)?;
        let decoy = self.decoys.lock().get(&tenant.name).cloned();
        let mut resources = Vec::new();
        let mut add = |name: &str, id: String, is_decoy: bool| {
            let (name, state) = (name.into(), String::new());
            resources.extend((is_decoy == decoys).then_some(Resource { name, id, state }));
        };
        let mut strays = 0;
        for config in ocm.oidc_configs() {
            let id = text(&config, "/id");
            let is_decoy = decoy.as_deref() == Some(id);
            if is_decoy || self.stored.lock().contains(id) {
                add("OIDC configuration", id.into(), is_decoy);
            } else {
                strays += 1;
            }
        }
        // OCM takes no name or token for one, so a fault between the create and the status write
        // leaves it behind, empty. No run has two such faults.
        ensure!(strays <= 1, "{strays} OIDC configurations were lost");
        for line in aws.inventory().await? {
            match line.split_once(' ') {
                Some(("role", DECOY_ROLE)) => add(&line, DECOY_ROLE.into(), true),
                Some(("provider", arn)) => add("OIDC provider", arn.into(), false),
                _ => add(&line, format!("{} {line}", aws.id()), false),
            }
        }
        Ok(resources)
    }
}

fn shared(tenant: &Tenant, kind: &str) -> Ref {
    Ref::new(INFRASTRUCTURE, kind, &tenant.name, SHARED)
}

impl Fixtures for Accounts {
    const MANAGER: &'static str = "capa-manager";
    const FLAGS: &'static [&'static str] = FLAGS;

    fn proxy(&self, _: &Plane) -> Result<Proxy> {
        self.clouds.proxy()
    }

    fn configure(&self, tenant: &Tenant, manager: ManagerBuilder) -> ManagerBuilder {
        self.clouds.configure(tenant, manager)
    }

    async fn manifests(&self, tenant: &Tenant) -> Result<Manifests> {
        let ocm = fake_ocm().await?.account(&format!("own-{}", tenant.name));
        ocm.set_pace(Duration::from_millis(200));
        let aws = moto().await?.account().await?;
        let network = json!({
            "stackName": "conf",
            "region": REGION,
            "cidrBlock": "10.0.0.0/16",
            "availabilityZoneCount": 1,
        });
        let roles = json!({
            "accountRoleConfig": {"prefix": "conf", "version": "4.17.1"},
            "operatorRoleConfig": {"prefix": "conf"},
            "oidcProviderType": "Managed",
            "credentialsSecretRef": {"name": OCM_SECRET},
        });
        let cluster = json!({
            "rosaClusterName": tenant.name,
            "version": "4.17.1",
            "region": REGION,
            "credentialsSecretRef": {"name": OCM_SECRET},
            "rosaNetworkRef": {"name": SHARED},
            "rosaRoleConfigRef": {"name": SHARED},
        });
        let secret = self.clouds.enrol(tenant, Logins { ocm, aws });
        let control_plane =
            manifests::object(CONTROL_PLANE, "ROSAControlPlane", &tenant.name, cluster);
        Ok(Manifests {
            global: vec![manifests::controller_identity()],
            referenced: vec![
                manifests::object(INFRASTRUCTURE, "ROSANetwork", SHARED, network),
                manifests::object(INFRASTRUCTURE, "ROSARoleConfig", SHARED, roles),
                secret,
            ],
            cluster: manifests::rosa_cluster(&tenant.name),
            control_plane: Some(control_plane),
            pools: vec![pool("workers", 2)],
            ..Manifests::default()
        })
    }

    async fn change(&self, tenant: &Tenant) -> Result<()> {
        let tags = json!({"stackTags": {"team": "changed"}});
        let boundary = json!({"accountRoleConfig": {"permissionsBoundaryARN": BOUNDARY}});
        for (kind, spec) in [("ROSANetwork", tags), ("ROSARoleConfig", boundary)] {
            let patch = json!({"spec": spec});
            tenant.plane.patch(shared(tenant, kind), patch).await?;
        }
        Ok(())
    }

    async fn verify(&self, tenant: &Tenant, after: Phase) -> Result<()> {
        let Logins { ocm, aws } = self.clouds.of(tenant)?;
        nothing_refused(&ocm)?;
        for kind in ["ROSANetwork", "ROSARoleConfig"] {
            let object = tenant.plane.get(shared(tenant, kind)).await?;
            let oidc = text(&object, "/status/oidcID");
            self.stored.lock().insert(oidc.into());
            let ready = condition(&object, "Ready");
            ensure!(
                ready["status"] == "True",
                "the {kind} is not ready: {ready}"
            );
        }
        let cluster = ocm.cluster(&tenant.name).context("OCM has no cluster")?;
        let role = aws
            .call("iam", "GetRole", &[("RoleName", INSTALLER)])
            .await?;
        let used = text(&cluster, "/aws/sts/role_arn");
        ensure!(texts(&role, "Arn") == [used], "the cluster uses {used}");
        let stack = aws.call("cloudformation", "DescribeStacks", &[]).await?;
        let changed = [role.contains(BOUNDARY), stack.contains(">changed<")];
        ensure!(
            changed == [after == Phase::Change; 2],
            "whether the role and the stack have changed: {changed:?}"
        );
        Ok(())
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
        let cluster = cluster_resources(&self.clouds.of(tenant)?.ocm, &tenant.name);
        Ok([cluster, self.resources(tenant, false).await?].concat())
    }

    /// A role with the same prefix, and an OIDC configuration that nothing uses.
    async fn plant_decoys(&self, tenant: &Tenant) -> Result<()> {
        let Logins { ocm, aws } = self.clouds.of(tenant)?;
        let config = ocm.seed_oidc_config();
        self.decoys.lock().insert(tenant.name.clone(), config);
        let role = [("RoleName", DECOY_ROLE), ("AssumeRolePolicyDocument", "{}")];
        aws.call("iam", "CreateRole", &role).await.map(drop)
    }

    async fn decoys(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        self.resources(tenant, true).await
    }

    /// Nothing else uses the tenant's accounts, and they end with this process.
    async fn clean(&self, _: &Tenant) -> Result<()> {
        Ok(())
    }
}
