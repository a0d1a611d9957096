//! One cluster with a machine and a scale set, whose rules and tags change.
//!
//! The resource group is the user's, so that no leak can vanish with it. One principal may use
//! every tenant's subscription, so that only the provider keeps a forged record from doing harm.

#![cfg(test)]

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use capstan_fake_azure::Azure;
use capstan_testbed::conformance::{
    self, Effect, Fixtures, ForeignIdentity, Manifests, Mutation, Phase, Resource, Tenant,
};
use capstan_testbed::plane::{MachineSpec, ManagerBuilder, Plane, PoolSpec, Ref, items, text};
use capstan_testbed::proxy::{Proxy, Reply, Request};
use capstan_tests_azure::*;
use http::Method;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

const MACHINES: &str = "Microsoft.Compute/virtualMachines";
const SCALE_SETS: &str = "Microsoft.Compute/virtualMachineScaleSets";
const RULE: &str = "web";

#[tokio::test(flavor = "multi_thread")]
async fn azure_conforms() -> Result<()> {
    conformance::run(SelfManaged::default()).await
}

#[derive(Default)]
struct SelfManaged {
    cloud: OnceCell<(Azure, Login)>,
    /// By tenant.
    subscriptions: Mutex<HashMap<String, Subscription>>,
}

fn machine(tenant: &str) -> String {
    format!("{tenant}-node")
}

fn pool(tenant: &str) -> String {
    format!("{tenant}-pool")
}

fn error(status: u16, code: &str) -> Reply {
    let message = format!("Injected. Tracking id: {}", uuid::Uuid::new_v4());
    Reply::json(
        status,
        &json!({"error": {"code": code, "message": message}}),
    )
}

/// ASO sends each of its objects again after a move, which renews the ETag and nothing else.
fn without_etag(shown: &Value) -> String {
    shown.to_string().replace(&shown["etag"].to_string(), "")
}

impl SelfManaged {
    fn cloud(&self) -> Result<&(Azure, Login)> {
        self.cloud.get().context("no plane was prepared")
    }

    fn subscription(&self, tenant: &Tenant) -> Result<Subscription> {
        let found = self.subscriptions.lock().get(&tenant.name).cloned();
        found.context("the tenant has no subscription")
    }

    /// Named as the Go provider would name them, had the machine an address and a data disk.
    fn decoy_ids(&self, tenant: &Tenant) -> Result<[String; 2]> {
        let (azure, node) = (self.subscription(tenant)?, machine(&tenant.name));
        let id = |kind, name: String| azure.resource_id(&tenant.name, kind, &name);
        Ok([
            id("Microsoft.Network/publicIPAddresses", format!("pip-{node}")),
            id("Microsoft.Compute/disks", format!("{node}_etcddisk")),
        ])
    }

    fn resources(&self, tenant: &Tenant, decoys: bool) -> Result<Vec<Resource>> {
        let (azure, planted) = (self.subscription(tenant)?, self.decoy_ids(tenant)?);
        let group = azure.group_id(&tenant.name);
        let mut ids = azure.inventory();
        ids.retain(|id| !id.eq_ignore_ascii_case(&group));
        ids.retain(|id| planted.iter().any(|it| it.eq_ignore_ascii_case(id)) == decoys);
        let resource = |shown: Value| {
            let name = text(&shown, "/id")[group.len()..].to_owned();
            Resource {
                id: format!("{group}{name}"),
                state: without_etag(&shown),
                name,
            }
        };
        Ok(ids
            .iter()
            .filter_map(|id| azure.get(id))
            .map(resource)
            .collect())
    }

    /// Core's part for a pool whose instances must join: bootstrap data, and a kubeconfig.
    async fn assist(&self, tenant: &Tenant) -> Result<()> {
        let (plane, name) = (&tenant.plane, &tenant.name);
        let owner = plane.get(named("MachinePool", name, &pool(name))).await?;
        if !text(&owner, "/spec/template/spec/bootstrap/dataSecretName").is_empty() {
            return Ok(());
        }
        let (core, secret) = (plane.stand_in(name), format!("{}-bootstrap", pool(name)));
        let kubeconfig = self.cloud()?.0.kubeconfig(&self.subscription(tenant)?);
        core.secret(
            name,
            &format!("{name}-kubeconfig"),
            &[("value", &kubeconfig)],
        )
        .await?;
        core.secret(name, &secret, &[("value", "#cloud-config\n")])
            .await?;
        let patch =
            json!({"spec": {"template": {"spec": {"bootstrap": {"dataSecretName": secret}}}}});
        plane.patch(&owner, patch).await.map(drop)
    }
}

impl Fixtures for SelfManaged {
    const MANAGER: &'static str = MANAGER;
    const HAS_IDENTITIES: bool = true;
    const FLAGS: &'static [&'static str] = FLAGS;

    async fn prepare(&self, plane: &Plane) -> Result<()> {
        let start = || async {
            let azure = Azure::start(plane).await?;
            let login = Login::register(&azure, &azure.open_subscription());
            anyhow::Ok((azure, login))
        };
        let (azure, _) = self.cloud.get_or_try_init(start).await?;
        plane.apply_crds(&azure.schemaless_crds()).await?;
        azure.operate(plane).await
    }

    fn cloud_kinds() -> Vec<Ref> {
        let kinds = [
            "ResourceGroup",
            "VirtualNetwork",
            "VirtualNetworksSubnet",
            "NatGateway",
        ];
        kinds.map(|kind| named(kind, "", "")).into()
    }

    fn proxy(&self, plane: &Plane) -> Result<Proxy> {
        Proxy::tcp(self.cloud()?.0.url(), Some(plane.pki()))
    }

    fn configure(&self, tenant: &Tenant, manager: ManagerBuilder) -> ManagerBuilder {
        let (azure, _) = self.cloud().unwrap();
        let through = |value: String| value.replace(azure.url(), tenant.cloud.url());
        let environment = azure.environment().into_iter();
        environment.fold(manager, |manager, (name, value)| {
            manager.env(name, through(value))
        })
    }

    async fn manifests(&self, tenant: &Tenant) -> Result<Manifests> {
        let ((azure, login), name) = (self.cloud()?, &tenant.name);
        let subscription = azure.open_subscription();
        subscription.grant(&login.client);
        subscription.set_node_version(VERSION);
        let network = json!({"networkSpec": {"subnets": [{"name": "all", "role": "cluster"}]}});
        let cluster = with(
            azure_cluster(name, subscription.id()),
            json!({"spec": network}),
        );
        self.subscriptions.lock().insert(name.clone(), subscription);
        let control_plane = MachineSpec {
            control_plane: true,
            version: VERSION.into(),
            ..MachineSpec::default()
        };
        let size = PoolSpec {
            version: VERSION.into(),
            ..PoolSpec::default()
        };
        let labels = json!({"metadata": {"labels": {"cluster.x-k8s.io/control-plane": ""}}});
        Ok(Manifests {
            referenced: login.objects(name).into(),
            cluster,
            machines: vec![(with(azure_machine(&machine(name)), labels), control_plane)],
            pools: vec![(azure_machine_pool(&pool(name)), size)],
            ..Manifests::default()
        })
    }

    async fn change(&self, tenant: &Tenant) -> Result<()> {
        let (plane, name) = (&tenant.plane, &tenant.name);
        let rule = json!({
            "name": RULE, "description": "Web", "priority": 300, "protocol": "Tcp", "direction": "Inbound",
            "source": "*", "sourcePorts": "*", "destination": "*", "destinationPorts": "443",
        });
        let path = "/spec/networkSpec/subnets/0/securityGroup/securityRules";
        let patch = json!([{"op": "add", "path": path, "value": [rule]}]);
        plane
            .patch(named("AzureCluster", name, name), patch)
            .await?;
        for (kind, own) in [
            ("AzureMachine", machine(name)),
            ("AzureMachinePool", pool(name)),
        ] {
            let tags = json!({"spec": {"additionalTags": {"team": "blue"}}});
            plane.patch(named(kind, name, &own), tags).await?;
        }
        Ok(())
    }

    async fn verify(&self, tenant: &Tenant, after: Phase) -> Result<()> {
        self.assist(tenant).await?;
        let (azure, name) = (self.subscription(tenant)?, &tenant.name);
        let is_changed = after == Phase::Change;
        for (kind, own) in [(MACHINES, machine(name)), (SCALE_SETS, pool(name))] {
            let found = azure
                .find(kind, &own)
                .with_context(|| format!("Azure has no {own}"))?;
            ensure!(
                found["properties"]["provisioningState"] == "Succeeded",
                "{own} is busy"
            );
            ensure!(
                (found["tags"]["team"] == "blue") == is_changed,
                "{own} has {}",
                found["tags"]
            );
        }
        let rule = azure.find(
            "Microsoft.Network/networkSecurityGroups/securityRules",
            RULE,
        );
        ensure!(rule.is_some() == is_changed, "the rule is {rule:?}");
        let own = tenant
            .plane
            .get(named("AzureMachinePool", name, &pool(name)))
            .await?;
        let ids = items(&own, "/spec/providerIDList");
        ensure!(ids.len() == 1, "the pool has the provider ids {ids:?}");
        Ok(())
    }

    fn mutation(request: &Request) -> Option<Mutation> {
        let (_, within) = request.path.split_once("/resourceGroups/")?;
        let steps: Vec<_> = within.split('/').collect();
        let (tenant, kind) = (steps[0].to_lowercase(), steps.get(3).unwrap_or(&"group"));
        let effect = match request.method {
            Method::GET => return None,
            Method::DELETE => Effect::Destroy,
            Method::PUT if !request.headers.contains_key("if-match") => {
                let (kind, name) = match *kind {
                    _ if request.names("inboundNatRules") => ("AzureMachine", machine(&tenant)),
                    "networkInterfaces" | "virtualMachines" => ("AzureMachine", machine(&tenant)),
                    "virtualMachineScaleSets" => ("AzureMachinePool", pool(&tenant)),
                    _ => ("AzureCluster", tenant),
                };
                Effect::Create { kind, name }
            }
            _ => Effect::Change,
        };
        let kinds = steps
            .iter()
            .skip(3)
            .step_by(2)
            .filter(|it| **it != "providers");
        let kinds: Vec<_> = kinds.copied().collect();
        let call = match (&effect, kinds.join("/")) {
            // The sample loses the lease twice at each name of a create, so the small ones share.
            (Effect::Create { kind, .. }, own) if !own.starts_with("virtualMachine") => {
                format!("PUT a part of {kind}")
            }
            (_, own) => format!("{} {own}", request.method),
        };
        Some(Mutation { call, effect })
    }

    fn rejection(_: &Request) -> Reply {
        error(400, "InvalidParameter")
    }

    fn failure(code: u16, _: &Request) -> Reply {
        match code {
            409 => error(409, "AnotherOperationInProgress"),
            500 => error(500, "InternalServerError"),
            code => Reply::failure(code),
        }
    }

    async fn inventory(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        self.resources(tenant, false)
    }

    async fn plant_decoys(&self, tenant: &Tenant) -> Result<()> {
        let (azure, [address, disk]) = (self.subscription(tenant)?, self.decoy_ids(tenant)?);
        azure.put(&azure.group_id(&tenant.name), json!({"location": LOCATION}))?;
        let owned = format!(
            "sigs.k8s.io_cluster-api-provider-azure_cluster_{}",
            tenant.name
        );
        let body = |properties| json!({"location": LOCATION, "tags": {&owned: "owned"}, "properties": properties});
        azure.put(
            &address,
            body(json!({"publicIPAllocationMethod": "Static"})),
        )?;
        azure.put(
            &disk,
            body(json!({"diskSizeGB": 1, "creationData": {"createOption": "Empty"}})),
        )?;
        Ok(())
    }

    async fn decoys(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        self.resources(tenant, true)
    }

    async fn foreign_identity(&self, tenant: &Tenant) -> Result<ForeignIdentity> {
        let subscription = self.subscription(tenant)?;
        let stranger = Login::register(&self.cloud()?.0, &subscription);
        let namespace = tenant.plane.namespace("stranger").await?;
        for object in stranger.objects(&namespace) {
            let placed = with(object, json!({"metadata": {"namespace": namespace}}));
            tenant.plane.create(&placed).await?;
        }
        let identity = json!({"namespace": namespace, "name": IDENTITY});
        Ok(ForeignIdentity {
            record: json!({"binding": {"subscription": subscription.id(), "identity": identity}}),
            giveaway: stranger.client,
        })
    }

    async fn clean(&self, tenant: &Tenant) -> Result<()> {
        let azure = self.subscription(tenant)?;
        // The stand-in would go on working on these for the rest of the suite.
        for kind in Self::cloud_kinds() {
            for object in tenant
                .plane
                .list(&kind.api_version, &kind.kind, &tenant.name)
                .await?
            {
                tenant.plane.force_delete(&object).await?;
            }
        }
        Ok(azure.delete(&azure.group_id(&tenant.name))?)
    }
}
