//! Reads of other objects. Each is noted, so that a change in what was read wakes the reader.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;

use aws_lc_rs::digest;
use capstan_cache::{Key, Kind, ObjectMeta, Sparse, Store, Unavailable, Watched};
use capstan_contract::{Cluster, Machine, MachinePool, cluster_name, owner_name};
use capstan_door::Fault;
use k8s_openapi::api::core::v1::Secret;
use parking_lot::Mutex;
use serde::Serialize;

use crate::annotations::{Origin, StoredRecord};
use crate::context::{Context, Waker};
use crate::dependencies::{Dependent, Digest, Topic};
use crate::meta::Meta;
use crate::ownership::CLAIMS_INDEX;
use crate::shared::undeclared;
use crate::sources::{CLUSTER_INDEX, Object, failed_read, or_absent, wait_for};
use crate::{Infrastructure, Mark, Proof};

/// Reads objects in the namespace of the one being reconciled, and cluster-scoped ones.
///
/// A kind that is not installed, not permitted or not yet listed gives [`Fault::Waiting`], never
/// "not found".
pub struct Reader {
    pub(crate) context: Arc<Context>,
    pub(crate) object: ObjectMeta,
    dependent: Arc<Dependent>,
    trail: Mutex<Trail>,
}

pub(crate) struct Trail {
    pub topics: BTreeSet<Digest>,
    /// Fetched objects stay in memory only while somebody holds them.
    pub fetched: Vec<Arc<dyn Any + Send + Sync>>,
    /// Whether something was read outside the namespace that the manager watches.
    pub unwatched: bool,
    digest: digest::Context,
}

impl Default for Trail {
    fn default() -> Self {
        Self {
            topics: BTreeSet::new(),
            fetched: Vec::new(),
            unwatched: false,
            digest: digest::Context::new(&digest::SHA256),
        }
    }
}

/// A Secret's content. It serializes as its name and version, so no fingerprint derives from what
/// it holds.
#[derive(Clone)]
pub struct SecretData(Arc<Secret>);

impl SecretData {
    pub fn name(&self) -> &str {
        self.0.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn metadata(&self) -> &ObjectMeta {
        &self.0.metadata
    }

    pub fn get(&self, key: &str) -> Option<&[u8]> {
        Some(&self.0.data.as_ref()?.get(key)?.0)
    }

    pub fn require(&self, key: &str) -> Result<&[u8], Fault> {
        self.get(key).ok_or_else(|| {
            let message = format!("Secret {} has no key {key:?}; add it", self.name());
            Fault::rejected("InvalidSecret", message)
        })
    }
}

impl Serialize for SecretData {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.name(), &self.0.metadata.resource_version).serialize(serializer)
    }
}

impl Reader {
    /// The object's Cluster, or a wait for it.
    pub fn cluster(&self) -> Result<Arc<Cluster>, Fault> {
        let name = self.cluster_name()?;
        self.require(&name.ok_or_else(|| no_owner(&Cluster::KIND))?)
    }

    /// The Machine that owns the object, or a wait for it.
    pub fn machine(&self) -> Result<Arc<Machine>, Fault> {
        self.owner()
    }

    /// The MachinePool that owns the object, or a wait for it.
    pub fn pool(&self) -> Result<Arc<MachinePool>, Fault> {
        self.owner()
    }

    /// The object's owner of that kind, or a wait for it.
    pub fn owner<T: Watched>(&self) -> Result<Arc<T>, Fault> {
        self.require(owner_name(&self.object, &T::KIND).ok_or_else(|| no_owner(&T::KIND))?)
    }

    /// The name of the object's Cluster, from whatever still tells it.
    pub fn cluster_name(&self) -> Result<Option<String>, Fault> {
        if let Some(name) = cluster_name(&self.object) {
            return Ok(Some(name.into()));
        }
        if let Some(machine) = self.surviving_owner::<Machine>()? {
            return Ok(Some(machine.cluster_name.clone()));
        }
        let pool = self.surviving_owner::<MachinePool>()?;
        Ok(pool.map(|pool| pool.cluster_name.clone()))
    }

    /// Waits for what the contract puts ahead of a machine: its cluster's infrastructure, and the
    /// Secret that `Machine::bootstrap_secret` names.
    pub async fn bootstrap_data(&self, secret: Option<&str>) -> Result<SecretData, Fault> {
        if !self.cluster()?.infrastructure_provisioned {
            return Err(Fault::waiting(
                "WaitingForClusterInfrastructureReady",
                "the cluster's infrastructure is not provisioned yet",
            ));
        }
        let waiting = |message: String| Fault::waiting("WaitingForBootstrapData", message);
        let name = secret
            .ok_or_else(|| waiting("the bootstrap provider has not made the data yet".into()))?;
        let data = self.secret(name).await?;
        data.ok_or_else(|| waiting(format!("the bootstrap Secret {name} does not exist")))
    }

    pub fn get<T: Watched>(&self, name: &str) -> Result<Option<Arc<T>>, Fault> {
        self.cached(name)?.map_err(|missing| wait_for(&missing))
    }

    /// As [`Self::get`], waiting for an object that does not exist.
    pub fn require<T: Watched>(&self, name: &str) -> Result<Arc<T>, Fault> {
        self.get(name)?.ok_or_else(|| {
            let message = format!("{} {name} does not exist", T::KIND.kind());
            Fault::waiting("WaitingForObject", message)
        })
    }

    /// As [`Self::get`], for deletions: an object whose CRD was removed is gone.
    pub fn surviving<T: Watched>(&self, name: &str) -> Result<Option<Arc<T>>, Fault> {
        or_absent(self.cached(name)?).map_err(|missing| wait_for(&missing))
    }

    pub fn surviving_owner<T: Watched>(&self) -> Result<Option<Arc<T>>, Fault> {
        match owner_name(&self.object, &T::KIND) {
            Some(name) if self.context.shared.source(&T::KIND).is_ok() => self.surviving(name),
            _ => Ok(None),
        }
    }

    /// The objects labelled as part of that cluster, by name. None if their CRD was removed.
    pub fn in_cluster<T: Watched>(&self, cluster: &str) -> Result<Vec<Arc<T>>, Fault> {
        let cluster = Key::new(self.context.key.namespace.clone(), cluster);
        let store = self.store::<T>(|source| Topic::Cluster(source, cluster.clone()))?;
        or_absent(store.indexed(CLUSTER_INDEX, &cluster.to_string())).map_err(|m| wait_for(&m))
    }

    /// Every object of the kind, in all namespaces and in key order. Any change among them wakes
    /// the reader. None if their CRD was removed.
    pub fn all<T: Watched>(&self) -> Result<Vec<Arc<T>>, Fault> {
        let objects = or_absent(self.store::<T>(Topic::All)?.list());
        let mut objects = objects.map_err(|missing| wait_for(&missing))?;
        objects.sort_by_cached_key(|object| object.meta().key());
        Ok(objects)
    }

    /// An object of a kind that was declared with `fetches`.
    pub async fn fetch<T: Watched>(&self, name: &str) -> Result<Option<Arc<T>>, Fault> {
        self.fetch_at(self.key_for(&T::KIND, name)).await
    }

    pub async fn secret(&self, name: &str) -> Result<Option<SecretData>, Fault> {
        self.secret_at(self.key_for(&Secret::KIND, name)).await
    }

    /// Another controller's object's title to its resources, once it has a finalizer.
    pub fn proof<I: Infrastructure>(&self, object: &I::Object) -> Result<Option<Proof>, Fault> {
        let (token, origin) = match StoredRecord::read(object.meta()) {
            StoredRecord::Own(record) => (record.token, record.origin),
            StoredRecord::Missing if !object.meta().finalizers().is_empty() => {
                (String::new(), Origin::Recovered)
            }
            _ => return Ok(None),
        };
        self.prove::<I>(object, token, origin).map(Some)
    }

    /// Adds a value to the fingerprint, for an input that is no Kubernetes object. It is stored
    /// hashed, so pass a secret's version and never its content.
    pub fn depends_on(&self, value: &impl Serialize) {
        let mut json = serde_json::to_value(value).unwrap_or_default();
        json.sort_all_objects();
        let text = format!("{json}\n");
        self.trail.lock().digest.update(text.as_bytes());
    }

    /// Whether this deletion is to leave what the object made.
    pub fn is_orphaning(&self) -> bool {
        self.object.is_deleting() && self.context.is_orphaned()
    }

    /// Whether the object is protected from destruction, by itself or through its owners.
    pub fn is_protected(&self) -> bool {
        self.context.is_protected()
    }

    pub fn waker(&self) -> Waker {
        self.context.waker()
    }

    pub(crate) fn new(context: &Arc<Context>, object: &ObjectMeta) -> Self {
        Self {
            context: Arc::clone(context),
            object: object.clone(),
            dependent: Arc::new((context.position, context.key.clone())),
            trail: Mutex::default(),
        }
    }

    /// Of the inputs read so far, and of this spec.
    pub(crate) fn fingerprint(&self, spec: &serde_json::Value) -> String {
        let mut digest = self.trail.lock().digest.clone();
        digest.update(format!("{} {spec}", self.object.is_deleting()).as_bytes());
        hex::encode(digest.finish().as_ref().get(..8).unwrap_or_default())
    }

    pub(crate) fn into_trail(self) -> Trail {
        self.trail.into_inner()
    }

    pub(crate) async fn secret_at(&self, key: Key) -> Result<Option<SecretData>, Fault> {
        Ok(self.fetch_at(key).await?.map(SecretData))
    }

    /// An object of any controller's declared kinds, for the driver's own checks.
    pub(crate) fn peek(&self, source: usize, key: &Key) -> Result<Option<Object>, Fault> {
        self.note(&Topic::Object(source, key.clone()));
        or_absent(self.context.shared.sources[source].get(key)).map_err(|m| wait_for(&m))
    }

    pub(crate) fn peek_cluster(&self, source: usize, cluster: &Key) -> Result<Vec<Object>, Fault> {
        self.note(&Topic::Cluster(source, cluster.clone()));
        let source = &self.context.shared.sources[source];
        or_absent(source.indexed(CLUSTER_INDEX, &cluster.to_string())).map_err(|m| wait_for(&m))
    }

    /// Whether any object of that cluster still has the finalizer.
    pub(crate) fn peek_finalizer(
        &self,
        source: usize,
        cluster: &Key,
        finalizer: &str,
    ) -> Result<bool, Fault> {
        self.note(&Topic::Cluster(source, cluster.clone()));
        let source = &self.context.shared.sources[source];
        let mut has_it = |object: &ObjectMeta| object.has_finalizer(finalizer);
        let found = source.any_indexed(CLUSTER_INDEX, &cluster.to_string(), &mut has_it);
        or_absent(found).map_err(|missing| wait_for(&missing))
    }

    pub(crate) fn prove<I: Infrastructure>(
        &self,
        object: &I::Object,
        token: String,
        origin: Origin,
    ) -> Result<Proof, Fault> {
        let key = object.meta().key();
        let mut claims = Vec::new();
        if origin == Origin::Recovered {
            for claim in I::claims(object) {
                let rival = self.rival(&I::Object::KIND, &key, &claim)?;
                claims.push((claim, rival));
            }
        }
        let Key { namespace, name } = key;
        let mark = Mark {
            namespace,
            name,
            token,
        };
        Ok(Proof {
            mark,
            origin,
            claims,
        })
    }

    fn rival(&self, kind: &Kind, key: &Key, claim: &str) -> Result<Option<String>, Fault> {
        let shared = &self.context.shared;
        for controller in shared
            .controllers
            .iter()
            .filter(|c| c.declaration.uses.is_some())
        {
            let theirs = &controller.declaration.kind;
            let claimants = shared.sources[controller.source].indexed_keys(CLAIMS_INDEX, claim);
            let claimants = or_absent(claimants).map_err(|missing| wait_for(&missing))?;
            let mut keys = claimants.into_iter();
            if let Some(rival) = keys.find(|other| (theirs, other) != (kind, key)) {
                self.note(&Topic::Object(controller.source, rival.clone()));
                return Ok(Some(format!("{} {rival}", theirs.kind())));
            }
        }
        Ok(None)
    }

    async fn fetch_at<T: Watched>(&self, key: Key) -> Result<Option<Arc<T>>, Fault> {
        self.declared(&T::KIND, |source| Topic::Object(source, key.clone()))?;
        let sparse: &Sparse<T> = self.context.shared.typed(&T::KIND)?;
        let watched = self.context.shared.options.namespace.as_ref();
        self.trail.lock().unwatched |=
            T::KIND.is_namespaced() && watched.is_some_and(|watched| *watched != key.namespace);
        let found = sparse.get(&key).await;
        let found = found.map_err(|error| failed_read(&T::KIND, &error))?;
        if let Some(object) = &found {
            self.keep(object.clone());
        }
        Ok(found)
    }

    fn cached<T: Watched>(&self, name: &str) -> Result<Result<Option<Arc<T>>, Unavailable>, Fault> {
        let key = self.key_for(&T::KIND, name);
        let store = self.store::<T>(|source| Topic::Object(source, key.clone()))?;
        Ok(store.get(&key))
    }

    fn store<T: Watched>(&self, topic: impl FnOnce(usize) -> Topic) -> Result<&Store<T>, Fault> {
        self.declared(&T::KIND, topic)?;
        self.context.shared.store()
    }

    fn declared(&self, kind: &Kind, topic: impl FnOnce(usize) -> Topic) -> Result<(), Fault> {
        let is_core = kind.group() == capstan_contract::names::CORE_GROUP;
        if !is_core && self.context.controller().declaration.need(kind).is_none() {
            return Err(undeclared(kind));
        }
        self.note(&topic(self.context.shared.source(kind)?.0));
        Ok(())
    }

    /// Keeps something in memory until the object's next run has ended.
    pub(crate) fn keep(&self, held: Arc<dyn Any + Send + Sync>) {
        self.trail.lock().fetched.push(held);
    }

    /// Called before the read, so that no change falls between the two.
    pub(crate) fn note(&self, topic: &Topic) {
        let dependencies = &self.context.shared.dependencies;
        let topic = dependencies.digest(topic);
        if self.trail.lock().topics.insert(topic) {
            dependencies.add(topic, &self.dependent);
        }
    }

    pub(crate) fn key_for(&self, kind: &Kind, name: &str) -> Key {
        match kind.is_namespaced() {
            true => Key::new(self.context.key.namespace.clone(), name),
            false => Key::new("", name),
        }
    }
}

fn no_owner(kind: &Kind) -> Fault {
    let kind = kind.kind();
    Fault::waiting(
        "WaitingForOwner",
        format!("no {kind} owns this object yet; check that one refers to it"),
    )
}
