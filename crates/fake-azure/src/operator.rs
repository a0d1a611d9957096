//! What ASO 2.18 does with each of its objects: claim it, send it to Azure, report, export.

mod network;
mod translate;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::{Ref, condition, items, text};
use futures::StreamExt;
use http::Method;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind};
use kube_runtime::watcher::{self, Event};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use self::network::Unready;
use crate::arm::{self, CLUSTER, GROUP, POOL, Refusal};
use crate::{Shared, nodes};

const FINALIZER: &str = "serviceoperator.azure.com/finalizer";
const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";
const RESOURCE_ID: &str = "serviceoperator.azure.com/resource-id";
const MOVING: &str = "clusterctl.cluster.x-k8s.io/delete-for-move";
const TICK: Duration = Duration::from_millis(100);
const RETRY_WATCH: Duration = Duration::from_millis(500);

/// By kind, namespace and name.
type Objects = HashMap<(String, String, String), Arc<Value>>;

struct Operator {
    shared: Arc<Shared>,
    client: kube::Client,
    objects: Mutex<Objects>,
    /// By UID, what each object was like when nothing more was to be done for it.
    settled: Mutex<HashMap<String, Value>>,
}

pub async fn run(shared: Arc<Shared>, client: kube::Client) {
    let operator = Arc::new(Operator {
        shared,
        client,
        objects: Mutex::default(),
        settled: Mutex::default(),
    });
    for crd in &operator.shared.crds {
        let stored = items(crd, "/spec/versions")
            .iter()
            .find(|it| it["storage"] == true);
        let version = stored.map_or("", |it| text(it, "/name"));
        let kind = GroupVersionKind::gvk(
            text(crd, "/spec/group"),
            version,
            text(crd, "/spec/names/kind"),
        );
        let resource = ApiResource::from_gvk_with_plural(&kind, text(crd, "/spec/names/plural"));
        tokio::spawn(operator.clone().watch(resource));
    }
    let mut running: HashMap<_, JoinHandle<()>> = HashMap::new();
    loop {
        running.retain(|_, task| !task.is_finished());
        let objects = operator.objects.lock().clone();
        for (key, object) in objects {
            let operator = operator.clone();
            // A write that fails was made on a stale copy, and the next round has a newer one.
            let step = async move { drop(operator.reconcile(&object).await) };
            running.entry(key).or_insert_with(|| tokio::spawn(step));
        }
        tokio::time::sleep(TICK).await;
    }
}

fn annotation<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][name].as_str()
}

impl Operator {
    async fn watch(self: Arc<Self>, resource: ApiResource) {
        let api = Api::<DynamicObject>::all_with(self.client.clone(), &resource);
        let key = |object: &DynamicObject| {
            let (namespace, name) = (
                object.metadata.namespace.clone(),
                object.metadata.name.clone(),
            );
            (
                resource.kind.clone(),
                namespace.unwrap_or_default(),
                name.unwrap_or_default(),
            )
        };
        loop {
            let mut events = watcher::watcher(api.clone(), watcher::Config::default()).boxed();
            while let Some(Ok(event)) = events.next().await {
                let mut objects = self.objects.lock();
                match event {
                    Event::Init => objects.retain(|(kind, ..), _| *kind != resource.kind),
                    Event::Apply(object) | Event::InitApply(object) => {
                        objects.insert(key(&object), Arc::new(json!(object)));
                    }
                    Event::Delete(object) => drop(objects.remove(&key(&object))),
                    Event::InitDone => {}
                }
            }
            tokio::time::sleep(RETRY_WATCH).await;
        }
    }

    async fn reconcile(&self, object: &Value) -> Result<()> {
        let is_claimed = items(object, "/metadata/finalizers").contains(&FINALIZER.into());
        let is_deleting = !object["metadata"]["deletionTimestamp"].is_null();
        match (is_claimed, is_deleting) {
            (false, true) => Ok(()),
            (false, false) => self.claim(object).await,
            (true, true) => self.delete(object).await,
            // ASO would race with clusterctl here, which makes for no repeatable test.
            (true, false) if annotation(object, MOVING).is_some() => Ok(()),
            (true, false) => self.converge(object).await,
        }
    }

    async fn claim(&self, object: &Value) -> Result<()> {
        let own = Ref::from(object);
        let mut owners = items(object, "/metadata/ownerReferences").to_vec();
        let mut parent = text(object, "/spec/owner/armId").to_owned();
        if own.kind != GROUP && parent.is_empty() {
            let kind = match own.kind.as_str() {
                POOL | "MaintenanceConfiguration" => CLUSTER,
                translate::SUBNET => translate::VNET,
                _ => GROUP,
            };
            let name = text(object, "/spec/owner/name");
            let owner = self
                .objects
                .lock()
                .get(&(kind.into(), own.namespace.clone(), name.into()))
                .cloned();
            let Some(owner) = owner.filter(|it| condition(it, "Ready")["status"] == "True") else {
                let waiting = Refusal::new(
                    "Warning",
                    "WaitingForOwner",
                    format!("{kind} {name} is not ready"),
                );
                return self.report(object, None, Some(waiting.into())).await;
            };
            parent = annotation(&owner, RESOURCE_ID).unwrap_or_default().into();
            let uid = &owner["metadata"]["uid"];
            owners.retain(|it| it["uid"] != *uid);
            owners.push(
                json!({"apiVersion": owner["apiVersion"], "kind": kind, "name": name, "uid": uid}),
            );
        }
        if let Some(lack) = self.lacks_credential(object).await? {
            return self.report(object, None, Some(lack)).await;
        }
        if own.kind == GROUP
            && let Some(subscription) = self.credited(object).await?
        {
            parent = format!("/subscriptions/{}", subscription.id());
        }
        let name = text(object, "/spec/azureName");
        let id = (self.subscription_of(&parent))
            .and_then(|_| translate::id(&parent, &own.kind, name))
            .unwrap_or_else(|| arm::id_of(&own.namespace, &parent, &own.kind, name));
        let mut finalizers = items(object, "/metadata/finalizers").to_vec();
        finalizers.push(FINALIZER.into());
        let metadata = json!({"finalizers": finalizers, "ownerReferences": owners, "annotations": {RESOURCE_ID: id}});
        self.patch(object, "", json!({"metadata": metadata})).await
    }

    async fn delete(&self, object: &Value) -> Result<()> {
        let is_kept = matches!(
            annotation(object, POLICY),
            Some("skip" | "detach-on-delete")
        );
        let id = annotation(object, RESOURCE_ID).filter(|_| !is_kept);
        let refusal = match id.map(|id| (id, self.subscription_of(id))) {
            Some((id, Some(subscription))) => self.remove_from(&subscription, object, id).await?,
            Some((id, None)) => self.shared.arm.lock().delete(id).err().map(Unready::from),
            None => None,
        };
        if refusal.is_some() {
            return self.report(object, None, refusal).await;
        }
        // clusterctl strips the finalizers itself.
        if annotation(object, MOVING).is_some() {
            return Ok(());
        }
        let finalizers = items(object, "/metadata/finalizers").iter();
        let others: Vec<_> = finalizers.filter(|it| *it != FINALIZER).collect();
        self.patch(object, "", json!({"metadata": {"finalizers": others}}))
            .await
    }

    async fn converge(&self, object: &Value) -> Result<()> {
        let id = annotation(object, RESOURCE_ID).unwrap_or_default();
        if let Some(subscription) = self.subscription_of(id) {
            return self.converge_in(&subscription, object).await;
        }
        let (uid, policy) = (text(object, "/metadata/uid"), annotation(object, POLICY));
        let revision = self.shared.arm.lock().get(id).map_or(0, |it| it.revision);
        let premise = json!([object["metadata"]["generation"], policy, revision]);
        if self.settled.lock().get(uid) == Some(&premise) {
            return Ok(());
        }
        let (sent, status) = {
            let mut arm = self.shared.arm.lock();
            let sent = match policy {
                Some("skip") => Ok(()),
                _ => arm.put(id, text(object, "/kind"), &object["spec"]),
            };
            (sent, arm.status(id))
        };
        let refusal = match (sent, &status) {
            (Err(refusal), _) => Some(refusal),
            (Ok(()), None) => Some(Refusal::new(
                "Warning",
                "AzureResourceNotFound",
                "it does not exist",
            )),
            (Ok(()), Some(status)) => self.export(object, id, status).await?,
        };
        let is_final = refusal.as_ref().is_none_or(|it| it.severity == "Error");
        self.report(object, status, refusal.map(Unready::from))
            .await?;
        if is_final {
            self.settled.lock().insert(uid.into(), premise);
        }
        Ok(())
    }

    /// Writes a ManagedCluster's kubeconfigs, never to a Secret that it does not own.
    async fn export(&self, object: &Value, id: &str, status: &Value) -> Result<Option<Refusal>> {
        let own = Ref::from(object);
        for (field, is_admin) in [("adminCredentials", true), ("userCredentials", false)] {
            let to = &object["spec"]["operatorSpec"]["secrets"][field];
            if to.is_null() {
                continue;
            }
            if is_admin && status["disableLocalAccounts"] == true {
                let message = "there is no administrator while local accounts are disabled";
                return Ok(Some(Refusal::new("Warning", "BadRequest", message)));
            }
            let needs_login = !is_admin && status["aadProfile"]["managed"] == true;
            let kubeconfig = nodes::kubeconfig(&self.shared, id, needs_login);
            let data = json!({text(to, "/key"): BASE64_STANDARD.encode(kubeconfig)});
            let target = Ref::new("v1", "Secret", &own.namespace, text(to, "/name"));
            let uid = &object["metadata"]["uid"];
            match self.send(Method::GET, &target.path(), None).await {
                Err(kube::Error::Api(status)) if status.code == 404 => {
                    let owner = json!({"apiVersion": own.api_version, "kind": own.kind, "name": own.name, "uid": uid});
                    let secret = json!({"metadata": {"name": target.name, "ownerReferences": [owner]}, "data": data});
                    self.send(Method::POST, &target.collection(), Some(secret))
                        .await?;
                }
                found => {
                    let found = found?;
                    if !items(&found, "/metadata/ownerReferences")
                        .iter()
                        .any(|it| it["uid"] == *uid)
                    {
                        let message = format!("Secret {} is not owned by this object", target.name);
                        return Ok(Some(Refusal::new(
                            "Error",
                            "FailedWritingAdditionalKubernetesObjects",
                            message,
                        )));
                    }
                    self.patch(&found, "", json!({"data": data})).await?;
                }
            }
        }
        Ok(None)
    }

    async fn report(
        &self,
        object: &Value,
        status: Option<Value>,
        refusal: Option<Unready>,
    ) -> Result<()> {
        let mut ready = match refusal {
            None => json!({"status": "True", "reason": "Succeeded"}),
            Some(it) => {
                json!({"status": "False", "severity": it.severity, "reason": it.reason, "message": it.message})
            }
        };
        ready["type"] = "Ready".into();
        ready["observedGeneration"] = object["metadata"]["generation"].clone();
        ready["lastTransitionTime"] = object["metadata"]["creationTimestamp"].clone();
        let mut status = status.unwrap_or(json!({}));
        status["conditions"] = json!([ready]);
        let mut fields = status.as_object().into_iter().flatten();
        if fields.all(|(name, field)| object["status"][name] == *field) {
            return Ok(());
        }
        self.patch(object, "/status", json!({"status": status}))
            .await
    }

    async fn patch(&self, object: &Value, subresource: &str, mut patch: Value) -> Result<()> {
        patch["metadata"]["resourceVersion"] = object["metadata"]["resourceVersion"].clone();
        let path = Ref::from(object).path() + subresource;
        self.send(Method::PATCH, &path, Some(patch)).await?;
        Ok(())
    }

    async fn send(&self, method: Method, path: &str, body: Option<Value>) -> kube::Result<Value> {
        nodes::send(&self.client, method, path, body).await
    }
}
