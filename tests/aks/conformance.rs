//! The conformance suite, with ASO's objects as the cloud.

#![cfg(test)]

use anyhow::{Context, Result, ensure};
use capstan_fake_azure::Azure;
use capstan_testbed::conformance::{
    self, Effect, Fixtures, Manifests, Mutation, Phase, Resource, Tenant,
};
use capstan_testbed::plane::{ManagerBuilder, Plane, PoolSpec, Ref, text};
use capstan_testbed::proxy::{Proxy, Reply, Request};
use capstan_tests_aks::*;
use http::Method;
use serde_json::json;
use tokio::sync::OnceCell;

const DECOY: &str = "decoy";
const UPGRADED: &str = "1.34.1";

#[tokio::test(flavor = "multi_thread")]
async fn aks() -> Result<()> {
    conformance::run(Aks::default()).await
}

#[derive(Default)]
struct Aks {
    azure: OnceCell<Azure>,
}

impl Aks {
    fn azure(&self) -> Result<&Azure> {
        self.azure.get().context("no plane was prepared")
    }

    /// What Azure has, under the names by which requests would reach it.
    fn resources(&self, tenant: &Tenant, decoys: bool) -> Result<Vec<Resource>> {
        let all = self.azure()?.arm().resources(&tenant.name).into_iter();
        let chosen = all
            .filter(|it| (it.name() == DECOY) == decoys)
            .map(|it| Resource {
                name: format!("{} {}", it.kind, it.name()),
                id: format!(
                    "namespaces/{}/{}s/{}",
                    tenant.name,
                    it.kind.to_lowercase(),
                    it.name()
                ),
                state: it.properties.to_string(),
            });
        Ok(chosen.collect())
    }
}

impl Fixtures for Aks {
    const MANAGER: &'static str = MANAGER;
    const RECORD: &'static str = OWNED_KINDS;
    const CLOUD_IS_API: bool = true;

    async fn prepare(&self, plane: &Plane) -> Result<()> {
        let start = || Azure::start(plane);
        let azure = self.azure.get_or_try_init(start).await?;
        plane.apply_crds(&azure.crds()).await?;
        azure.operate(plane).await
    }

    fn cloud_kinds() -> Vec<Ref> {
        [GROUP, MANAGED_CLUSTER, AGENT_POOL]
            .map(|kind| named(kind, "", ""))
            .into()
    }

    fn proxy(&self, plane: &Plane) -> Result<Proxy> {
        Proxy::api(plane)
    }

    fn configure(&self, _: &Tenant, manager: ManagerBuilder) -> ManagerBuilder {
        let environment = self.azure.get().into_iter().flat_map(Azure::environment);
        environment.fold(manager, |manager, (name, value)| manager.env(name, value))
    }

    async fn manifests(&self, tenant: &Tenant) -> Result<Manifests> {
        let name = &tenant.name;
        let size = PoolSpec {
            replicas: 1,
            version: VERSION.into(),
        };
        Ok(Manifests {
            cluster: listing(CLUSTER, &[group(name)]),
            control_plane: Some(listing(CONTROL_PLANE, &[managed_cluster(name)])),
            pools: vec![(listing(POOL, &[agent_pool(name, "system")]), size)],
            ..Manifests::default()
        })
    }

    async fn change(&self, tenant: &Tenant) -> Result<()> {
        let (plane, name) = (&tenant.plane, &tenant.name);
        let upgrade = json!({"spec": {"version": format!("v{UPGRADED}")}});
        plane
            .patch(named(CONTROL_PLANE, name, name), upgrade)
            .await?;
        let pool = named("MachinePool", name, &format!("{name}-system"));
        plane
            .patch(pool, json!({"spec": {"replicas": 2}}))
            .await
            .map(drop)
    }

    async fn verify(&self, tenant: &Tenant, after: Phase) -> Result<()> {
        let (plane, name) = (&tenant.plane, &tenant.name);
        let (version, count) = match after {
            Phase::Create => (VERSION.trim_start_matches('v'), 1),
            _ => (UPGRADED, 2),
        };
        let find = |kind, own: &str| {
            let found = self.azure()?.arm().find(name, kind, own);
            found.with_context(|| format!("Azure has no {kind}"))
        };
        let (cluster, pool) = (find(MANAGED_CLUSTER, name)?, find(AGENT_POOL, "system")?);
        ensure!(
            cluster.properties["kubernetesVersion"] == version,
            "{cluster:?}"
        );
        ensure!(pool.properties["count"] == count, "{pool:?}");
        let pool = plane
            .get(named(POOL, name, &format!("{name}-system")))
            .await?;
        let ids = pool["spec"]["providerIDList"].as_array().map(Vec::len);
        ensure!(ids == Some(count), "the pool has {ids:?} provider ids");
        for kind in Self::cloud_kinds() {
            for object in plane.list(&kind.api_version, &kind.kind, name).await? {
                let policy = &object["metadata"]["annotations"][POLICY];
                ensure!(
                    policy != "skip",
                    "{} still has the policy {policy}",
                    Ref::from(&object)
                );
                ensure!(
                    object["spec"]["agentPoolProfiles"].is_null(),
                    "the first pools are still listed"
                );
            }
        }
        Ok(())
    }

    fn mutation(request: &Request) -> Option<Mutation> {
        let mut path = request.path.split_once(".azure.com/")?.1.rsplit('/');
        let (name, plural) = (path.next()?, path.next()?);
        let body = request.json();
        let (verb, effect) = match request.method {
            Method::DELETE => ("delete", Effect::Destroy),
            Method::PATCH if body["kind"].is_null() => ("patch", Effect::Change),
            Method::PATCH if !text(&body, "/metadata/resourceVersion").is_empty() => {
                ("update", Effect::Change)
            }
            Method::PATCH => {
                let kind = match plural {
                    "resourcegroups" => CLUSTER,
                    "managedclusters" => CONTROL_PLANE,
                    _ => POOL,
                };
                let name = name.into();
                ("create", Effect::Create { kind, name })
            }
            _ => return None,
        };
        let call = format!("{verb} {plural}/{name}");
        Some(Mutation { call, effect })
    }

    fn rejection(_: &Request) -> Reply {
        let status = json!({
            "kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "Invalid", "code": 422,
            "message": format!("spec.location: Invalid value, request {}", fastrand::u32(..)),
        });
        Reply::json(422, &status)
    }

    async fn inventory(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        self.resources(tenant, false)
    }

    async fn plant_decoys(&self, tenant: &Tenant) -> Result<()> {
        let labels = json!({"cluster.x-k8s.io/cluster-name": tenant.name});
        // Lets it outlive its namespace. The suite itself catches any request that names it.
        let kept = json!({POLICY: "detach-on-delete"});
        let metadata = json!({"namespace": tenant.name, "labels": labels, "annotations": kept});
        let metadata = json!({"metadata": metadata});
        let decoy = tenant.plane.create(&with(group(DECOY), metadata)).await?;
        tenant
            .plane
            .wait_condition(&decoy, "Ready", "True")
            .await
            .map(drop)
    }

    async fn decoys(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        self.resources(tenant, true)
    }

    async fn clean(&self, tenant: &Tenant) -> Result<()> {
        for kind in Self::cloud_kinds() {
            for object in tenant
                .plane
                .list(&kind.api_version, &kind.kind, &tenant.name)
                .await?
            {
                tenant.plane.force_delete(&object).await?;
            }
        }
        self.azure()?.arm().close(&tenant.name);
        Ok(())
    }
}
