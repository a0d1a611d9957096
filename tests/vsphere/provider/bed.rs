//! One test's share of the plane: a namespace, a manager and a simulator of its own.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::{
    Audited, Core, CoreVersion, MachineSpec, Manager, Pair, Plane, Provider, Ref, StandIn,
    condition, is_provisioned, text,
};
use capstan_testbed::tools;
use capstan_testbed::vcsim::{PASSWORD, TEMPLATE, USER, Vcsim, Vm};
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

pub const API: &str = "infrastructure.cluster.x-k8s.io/v1beta2";
pub const FILTER: &str = "cluster.x-k8s.io/watch-filter";
pub const SECRET: &str = "vcenter";
pub const CLONE: &str = "CloneVM_Task";

/// Long enough for a manager that was going to do something to have begun.
pub const QUIET: Duration = Duration::from_millis(1500);

pub struct Installed {
    pub provider: Provider,
    _webhooks: Manager,
}

impl Installed {
    pub async fn on(plane: Plane) -> Result<Self> {
        let provider = plane.install(tools::manager("capv-manager")?).await?;
        let _webhooks = provider.serve_webhooks().await?;
        Ok(Self {
            provider,
            _webhooks,
        })
    }

    pub async fn shared() -> Result<&'static Self> {
        static SHARED: OnceCell<Installed> = OnceCell::const_new();
        let start = || async {
            let plane = Plane::builder().core(Core::Crds(CoreVersion::V1_14));
            Self::on(plane.start().await?).await
        };
        SHARED.get_or_try_init(start).await
    }
}

pub struct Bed {
    pub plane: Plane,
    pub namespace: String,
    pub core: StandIn,
    pub sim: Vcsim,
    pub manager: Manager,
}

pub fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

pub fn secret(namespace: &str, name: &str, user: &str, password: &str) -> Value {
    let data = json!({"username": BASE64_STANDARD.encode(user), "password": BASE64_STANDARD.encode(password)});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": namespace, "name": name}, "data": data})
}

pub fn machine_spec(patch: Value) -> Value {
    let devices = json!([{"networkName": "VM Network", "dhcp4": true}]);
    merged(
        json!({"template": TEMPLATE, "network": {"devices": devices}}),
        patch,
    )
}

pub fn guestinfo(vm: &Vm, key: &str) -> Result<String> {
    let key = format!("guestinfo.{key}");
    ensure!(
        vm.extra_config
            .get(&format!("{key}.encoding"))
            .is_some_and(|it| it == "base64"),
        "{vm:?}"
    );
    let value = vm.extra_config.get(&key).context(key)?;
    Ok(String::from_utf8(BASE64_STANDARD.decode(value)?)?)
}

impl Bed {
    pub async fn start(name: &str) -> Result<Self> {
        Self::with(name, &[]).await
    }

    pub async fn with(name: &str, flags: &[&str]) -> Result<Self> {
        Self::on(Installed::shared().await?, name, flags).await
    }

    /// The filter keeps the tests' managers off each other's zones and identities.
    pub async fn on(installed: &Installed, name: &str, flags: &[&str]) -> Result<Self> {
        let plane = installed.provider.plane().clone();
        let namespace = plane.namespace(name).await?;
        let no_file = plane.dir().join(format!("{namespace}.yaml"));
        let manager = (installed.provider.manager().namespace(&namespace))
            .arg(format!("--watch-filter={namespace}"))
            .arg(format!("--credentials-file={}", no_file.display()))
            .args(flags.iter().copied());
        let (sim, manager) = tokio::try_join!(Vcsim::start(), manager.start())?;
        plane
            .apply(&secret(&namespace, SECRET, USER, PASSWORD))
            .await?;
        Ok(Self {
            core: plane.stand_in(&namespace),
            plane,
            namespace,
            sim,
            manager,
        })
    }

    pub fn named(&self, kind: &str, name: &str) -> Ref {
        Ref::new(API, kind, &self.namespace, name)
    }

    pub fn vm(&self, name: &str) -> Ref {
        self.named("VSphereVM", name)
    }

    /// The manager also releases other tests' identities, which belong to no namespace.
    pub fn writes(&self) -> Result<Vec<Audited>> {
        let mut writes = self.manager.writes()?;
        writes.retain(|write| write.namespace == self.namespace);
        Ok(writes)
    }

    pub fn secret(&self) -> Ref {
        Ref::new("v1", "Secret", &self.namespace, SECRET)
    }

    /// Without a namespace.
    pub fn object(&self, kind: &str, name: &str, spec: Value) -> Value {
        let metadata = json!({"name": name, "labels": {FILTER: self.namespace}});
        json!({"apiVersion": API, "kind": kind, "metadata": metadata, "spec": spec})
    }

    pub fn local(&self, kind: &str, name: &str, spec: Value) -> Value {
        merged(
            self.object(kind, name, spec),
            json!({"metadata": {"namespace": self.namespace}}),
        )
    }

    pub fn cluster_object(&self, name: &str, patch: Value) -> Value {
        let spec = json!({
            "server": self.sim.server(),
            "thumbprint": self.sim.thumbprint(),
            "identityRef": {"kind": "Secret", "name": SECRET},
        });
        self.object("VSphereCluster", name, merged(spec, patch))
    }

    pub async fn new_cluster(&self, name: &str, patch: Value) -> Result<Pair> {
        self.core.cluster(self.cluster_object(name, patch)).await
    }

    pub async fn cluster(&self) -> Result<Pair> {
        let cluster = self.new_cluster("one", json!({})).await?;
        self.core.provision(&cluster).await?;
        Ok(cluster)
    }

    pub async fn new_machine(&self, cluster: &Pair, name: &str, patch: Value) -> Result<Pair> {
        self.new_machine_as(cluster, name, patch, &MachineSpec::default())
            .await
    }

    pub async fn new_machine_as(
        &self,
        cluster: &Pair,
        name: &str,
        patch: Value,
        spec: &MachineSpec,
    ) -> Result<Pair> {
        let machine = self.object("VSphereMachine", name, machine_spec(patch));
        self.core.machine(cluster, machine, spec).await
    }

    pub async fn machine(&self, cluster: &Pair, name: &str, patch: Value) -> Result<Pair> {
        let machine = self.new_machine(cluster, name, patch).await?;
        self.ready(&machine).await?;
        Ok(machine)
    }

    pub async fn ready(&self, pair: &Pair) -> Result<Value> {
        let is_ready =
            |it: &Value| is_provisioned(it) && condition(it, "Ready")["status"] == "True";
        self.plane
            .wait(&pair.infrastructure, "ready", is_ready)
            .await
    }

    /// Waits until a condition has this reason, and returns its message.
    pub async fn because(
        &self,
        object: impl Into<Ref>,
        name: &str,
        reason: &str,
    ) -> Result<String> {
        let holds = |object: &Value| condition(object, name)["reason"] == reason;
        let object = self
            .plane
            .wait(object, &format!("{name} for {reason}"), holds)
            .await?;
        Ok(text(condition(&object, name), "/message").into())
    }

    pub async fn unready(&self, pair: &Pair, reason: &str) -> Result<String> {
        self.because(&pair.infrastructure, "Ready", reason).await
    }

    pub async fn edit(&self, pair: &Pair, spec: Value) -> Result<()> {
        self.plane
            .patch(&pair.infrastructure, json!({"spec": spec}))
            .await
            .map(drop)
    }

    /// Ends an object's back-off, as a user would: by pausing and resuming it.
    pub async fn retry(&self, object: Ref) -> Result<()> {
        let paused = "cluster.x-k8s.io/paused";
        self.plane.annotate(&object, paused, Some("")).await?;
        self.plane.wait_condition(&object, "Paused", "True").await?;
        self.plane.annotate(&object, paused, None).await.map(drop)
    }

    pub async fn vm_names(&self) -> Result<Vec<String>> {
        Ok(self
            .sim
            .vms()
            .await?
            .into_iter()
            .map(|vm| vm.name)
            .collect())
    }

    pub async fn wait_vm(&self, name: &str, holds: impl Fn(&Vm) -> bool) -> Result<Vm> {
        let check = || async {
            let vm = self.sim.vm(name).await?;
            ensure!(holds(&vm), "{vm:?}\n{}", self.manager.log_tail(20));
            Ok(vm)
        };
        eventually(name, check).await
    }

    /// The bodies of the calls of one operation.
    pub async fn sent(&self, operation: &str) -> Result<Vec<String>> {
        let calls = self.sim.calls().await?.into_iter();
        Ok(calls
            .filter(|call| call.operation == operation)
            .map(|call| call.body)
            .collect())
    }
}

pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text}");
    }
}
