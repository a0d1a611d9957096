//! One cluster with a credentials Secret, and one machine whose metadata changes.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::conformance::{
    self, Effect, Fixtures, ForeignIdentity, Manifests, Mutation, Phase, Resource, Tenant,
};
use capstan_testbed::plane::{MachineSpec, Plane, Ref};
use capstan_testbed::proxy::{Proxy, Reply, Request};
use capstan_testbed::vcsim::{PASSWORD, TEMPLATE, USER, Vcsim, Vm};
use serde_json::{Value, json};

const API_VERSION: &str = "infrastructure.cluster.x-k8s.io/v1beta2";

#[tokio::test]
async fn vsphere_conforms() -> Result<()> {
    conformance::run(Vsphere(Vcsim::start().await?)).await
}

struct Vsphere(Vcsim);

fn machine_name(tenant: &Tenant) -> String {
    format!("{}-node", tenant.name)
}

fn decoy_name(tenant: &Tenant) -> String {
    format!("{}-2", machine_name(tenant))
}

fn mtu(phase: Phase) -> u32 {
    if phase == Phase::Create { 1500 } else { 9000 }
}

fn network(phase: Phase) -> Value {
    json!({"devices": [{"networkName": "VM Network", "dhcp4": true, "mtu": mtu(phase)}]})
}

fn secret(metadata: Value, user: &str) -> Value {
    let data = json!({"username": BASE64_STANDARD.encode(user), "password": BASE64_STANDARD.encode(PASSWORD)});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})
}

fn fault(kind: &str) -> Reply {
    let body = format!(
        r#"<Envelope xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><Body><Fault>
        <faultstring>injected fault</faultstring><detail><{kind}Fault xsi:type="{kind}"/></detail>
        </Fault></Body></Envelope>"#
    );
    Reply::new(500, "text/xml", body)
}

fn between<'a>(text: &'a str, start: &str, end: char) -> Option<&'a str> {
    text.split_once(start)?.1.split(end).next()
}

impl Vsphere {
    async fn resources(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Resource>> {
        let resource = |vm: Vm| Resource {
            state: format!("{vm:?}"),
            name: vm.name,
            id: vm.id,
        };
        let vms = self.0.vms().await?.into_iter();
        Ok(vms.filter(|vm| wanted(&vm.name)).map(resource).collect())
    }
}

impl Fixtures for Vsphere {
    const MANAGER: &'static str = "capv-manager";
    const HAS_IDENTITIES: bool = true;

    fn proxy(&self, plane: &Plane) -> Result<Proxy> {
        Proxy::tcp(&format!("https://{}", self.0.server()), Some(plane.pki()))
    }

    async fn manifests(&self, tenant: &Tenant) -> Result<Manifests> {
        let cluster = json!({
            "apiVersion": API_VERSION,
            "kind": "VSphereCluster",
            "metadata": {"name": tenant.name},
            "spec": {"server": tenant.cloud.url(), "identityRef": {"kind": "Secret", "name": "vcenter"}},
        });
        let machine = json!({
            "apiVersion": API_VERSION,
            "kind": "VSphereMachine",
            "metadata": {"name": machine_name(tenant)},
            "spec": {"template": TEMPLATE, "network": network(Phase::Create)},
        });
        Ok(Manifests {
            referenced: vec![secret(json!({"name": "vcenter"}), USER)],
            cluster,
            machines: vec![(machine, MachineSpec::default())],
            ..Manifests::default()
        })
    }

    async fn change(&self, tenant: &Tenant) -> Result<()> {
        let machine = Ref::new(
            API_VERSION,
            "VSphereMachine",
            &tenant.name,
            &machine_name(tenant),
        );
        let patch = json!({"spec": {"network": network(Phase::Change)}});
        tenant.plane.patch(machine, patch).await.map(drop)
    }

    async fn verify(&self, tenant: &Tenant, after: Phase) -> Result<()> {
        let vm = self.0.vm(&machine_name(tenant)).await?;
        let metadata = vm
            .extra_config
            .get("guestinfo.metadata")
            .context("no metadata")?;
        let metadata = String::from_utf8(BASE64_STANDARD.decode(metadata)?)?;
        ensure!(
            metadata.contains(&format!("mtu: {}", mtu(after))),
            "{metadata}"
        );
        ensure!(vm.powered_on && vm.nics.len() == 1, "{vm:?}");
        Ok(())
    }

    fn mutation(request: &Request) -> Option<Mutation> {
        let body = request.text();
        let call = between(&body, "<s:Body><", ' ').filter(|call| call.ends_with("_Task"))?;
        let effect = match call {
            "CloneVM_Task" => Effect::Create {
                kind: "VSphereVM",
                name: between(&body, "<name>", '<')?.into(),
            },
            "Destroy_Task" | "PowerOffVM_Task" => Effect::Destroy,
            _ => Effect::Change,
        };
        let call = call.into();
        Some(Mutation { call, effect })
    }

    fn rejection(_: &Request) -> Reply {
        fault("InvalidDeviceSpec")
    }

    fn failure(code: u16, _: &Request) -> Reply {
        match code {
            409 => fault("TaskInProgress"),
            500 => fault("SystemError"),
            code => Reply::failure(code),
        }
    }

    async fn inventory(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        self.resources(|name| name.starts_with(&tenant.name) && name != decoy_name(tenant))
            .await
    }

    /// A VM as the Go provider would leave it for the same host name, which no object claims.
    async fn plant_decoys(&self, tenant: &Tenant) -> Result<()> {
        let metadata = BASE64_STANDARD.encode(format!("local-hostname: {}", machine_name(tenant)));
        let keys = json!({"guestinfo.metadata": metadata});
        self.0
            .run(
                "create-vm",
                json!({"name": decoy_name(tenant), "extraConfig": keys}),
            )
            .await
    }

    async fn decoys(&self, tenant: &Tenant) -> Result<Vec<Resource>> {
        self.resources(|name| name == decoy_name(tenant)).await
    }

    async fn foreign_identity(&self, tenant: &Tenant) -> Result<ForeignIdentity> {
        let (name, giveaway) = (&tenant.name, "stranger".to_owned());
        tenant
            .plane
            .apply(&secret(
                json!({"namespace": "capv-system", "name": name}),
                &giveaway,
            ))
            .await?;
        let allowed = json!({"selector": {"matchLabels": {"team": "other"}}});
        let identity = json!({
            "apiVersion": API_VERSION,
            "kind": "VSphereClusterIdentity",
            "metadata": {"name": name},
            "spec": {"secretName": name, "allowedNamespaces": allowed},
        });
        tenant.plane.apply(&identity).await?;
        let record = json!({"identity": {"kind": "VSphereClusterIdentity", "name": name}});
        Ok(ForeignIdentity { record, giveaway })
    }

    async fn clean(&self, tenant: &Tenant) -> Result<()> {
        for vm in self
            .resources(|name| name.starts_with(&tenant.name))
            .await?
        {
            self.0.run("remove-vm", json!({"name": vm.name})).await?;
        }
        let violations: Vec<String> = self.0.ask("violations", json!({})).await?;
        ensure!(violations.is_empty(), "invalid requests: {violations:#?}");
        Ok(())
    }
}
