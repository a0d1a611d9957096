//! Whether an object is paused, protected or to be orphaned, by itself or through its owners.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use capstan_cache::{Event, Key, ObjectMeta, Store, Watched};
use capstan_contract::names::PAUSED_ANNOTATION;
use capstan_contract::{Cluster, Machine, MachinePool, Reference, Truth, owner_name};
use capstan_door::{Fault, Why};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::Instant;

use crate::annotations::{ORPHAN, PROTECT};
use crate::meta::Meta;
use crate::{Reader, Role};

pub(crate) const PAUSED: &str = "Paused";
pub(crate) const PROTECTED: &str = "Protected";

/// Starts the message of a pause or protection that comes from the Cluster, here and upstream.
/// That message is how a restarted manager knows what a vanished Cluster last said.
const BY_CLUSTER: &str = "Cluster ";
/// Long enough for the conditions of the cluster's objects to have been written.
const VANISHED_IS_KEPT: Duration = Duration::from_secs(3600);
/// A VM, under an infrastructure machine, under a Machine, under a pool.
const OWNER_LEVELS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ClusterStanding {
    paused: bool,
    protected: bool,
}

impl ClusterStanding {
    pub fn of(cluster: &Cluster) -> Self {
        Self {
            paused: cluster.paused,
            protected: cluster.metadata.protection() == Some(true),
        }
    }
}

/// What recently deleted Clusters last said.
#[derive(Default)]
pub(crate) struct VanishedClusters(Mutex<HashMap<Key, (ClusterStanding, Instant)>>);

impl VanishedClusters {
    pub fn follow(self: &Arc<Self>, clusters: &Store<Cluster>) {
        let vanished = Arc::clone(self);
        clusters.subscribe(move |event| {
            if let Event::Deleted(cluster) = event {
                let mut vanished = vanished.0.lock();
                vanished.retain(|_, (_, at)| at.elapsed() < VANISHED_IS_KEPT);
                let last = (ClusterStanding::of(cluster), Instant::now());
                vanished.insert(cluster.metadata.key(), last);
            }
        });
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Standing {
    /// The object's Cluster, where that kind is served, and what the cache shows of it.
    pub cluster: Option<(Key, Option<ClusterStanding>)>,
    pub paused: Option<Why>,
    pub protected: Option<Why>,
    pub orphaned: bool,
}

impl Standing {
    /// `object` is the JSON of the one being reconciled.
    pub fn read(reader: &Reader, object: &Value) -> Result<Self, Fault> {
        let own = &reader.object;
        let mut standing = Self {
            orphaned: own.is_orphaned(),
            ..Self::default()
        };
        let mut inherited = Ok(());
        if reader.context.controller().declaration.role != Role::Standalone {
            inherited = standing
                .read_owners(reader, own, OWNER_LEVELS)
                .and_then(|()| standing.read_cluster(reader, object));
        }
        if own.has_pause_annotation() {
            let message = format!("this object has the annotation {PAUSED_ANNOTATION}");
            standing.paused.get_or_insert(Why::new(PAUSED, message));
        }
        if own.protection() == Some(true) {
            standing.protect_for("this object");
        }
        // Orphaning destroys nothing, and is the way out when the owners cannot be read.
        if standing.orphaned && own.is_deleting() {
            return Ok(standing);
        }
        inherited.map(|()| standing)
    }

    fn read_owners(
        &mut self,
        reader: &Reader,
        of: &ObjectMeta,
        levels: usize,
    ) -> Result<(), Fault> {
        let shared = &reader.context.shared;
        let own_kinds = shared.controllers.iter().map(|c| &c.declaration);
        let own_kinds = own_kinds
            .filter(|own| !matches!(own.role, Role::Standalone | Role::Cluster))
            .map(|own| (own.kind.clone(), true));
        for (kind, is_ours) in own_kinds.chain([(Machine::KIND, false), (MachinePool::KIND, false)])
        {
            let (Some(name), Ok((source, _))) = (owner_name(of, &kind), shared.source(&kind))
            else {
                continue;
            };
            let Some(owner) = reader.peek(source, &reader.key_for(&kind, name))? else {
                continue;
            };
            self.orphaned |= is_ours && owner.is_orphaned();
            if owner.protection() == Some(true) {
                self.protect_for(&format!("{} {name}", kind.kind()));
            }
            if levels > 1 {
                self.read_owners(reader, owner.metadata(), levels - 1)?;
            }
        }
        Ok(())
    }

    fn read_cluster(&mut self, reader: &Reader, object: &Value) -> Result<(), Fault> {
        let Some(name) = reader.cluster_name()? else {
            return Ok(());
        };
        let shared = &reader.context.shared;
        let key = reader.key_for(&Cluster::KIND, &name);
        let cluster = reader.surviving::<Cluster>(&name)?;
        let present = cluster.as_deref().map(ClusterStanding::of);
        match present {
            Some(cluster) => {
                let message = format!("{BY_CLUSTER}{name} is paused");
                self.paused = cluster.paused.then(|| Why::new(PAUSED, message));
                if cluster.protected {
                    self.protected = None;
                    self.protect_for(&format!("{BY_CLUSTER}{name}"));
                }
            }
            None => self.recall_cluster(reader, &key, object),
        }
        if shared.store::<Cluster>()?.state().is_ok() {
            self.cluster = Some((key.clone(), present));
        }
        let infrastructure = cluster.as_ref().and_then(|c| c.infrastructure.as_ref());
        self.read_infrastructure(reader, &key, infrastructure, object)
    }

    /// The protection of the cluster's infrastructure object, which outlasts that object.
    fn read_infrastructure(
        &mut self,
        reader: &Reader,
        cluster: &Key,
        named: Option<&Reference>,
        object: &Value,
    ) -> Result<(), Fault> {
        let contract = reader.context.controller().declaration.contract;
        let said = contract.condition_message(object, PROTECTED, Truth::True);
        for controller in &reader.context.shared.controllers {
            let kind = &controller.declaration.kind;
            if controller.declaration.role != Role::Cluster
                || named.is_some_and(|named| !named.is(kind))
            {
                continue;
            }
            let siblings = reader.peek_cluster(controller.source, cluster)?;
            let prefix = format!("{} ", kind.kind());
            if let Some(sibling) = siblings.iter().find(|s| s.protection() == Some(true)) {
                self.protect_for(&format!("{prefix}{}", sibling.key().name));
            } else if siblings.is_empty() && said.is_some_and(|said| said.starts_with(&prefix)) {
                self.protect_after(reader, &format!("{prefix}of cluster {}", cluster.name));
            }
        }
        Ok(())
    }

    fn recall_cluster(&mut self, reader: &Reader, cluster: &Key, object: &Value) {
        let contract = reader.context.controller().declaration.contract;
        let said = |condition| {
            let message = contract.condition_message(object, condition, Truth::True);
            message.is_some_and(|message| message.starts_with(BY_CLUSTER))
        };
        let seen = reader
            .context
            .shared
            .vanished
            .0
            .lock()
            .get(cluster)
            .map(|(last, _)| *last);
        let last = seen.unwrap_or_else(|| ClusterStanding {
            paused: said(PAUSED),
            protected: said(PROTECTED),
        });
        let name = &cluster.name;
        if last.paused && !(self.orphaned && reader.object.is_deleting()) {
            let message = format!(
                "{BY_CLUSTER}{name} was paused when it was removed; create it again unpaused, or \
                 annotate this object with {ORPHAN}=true to delete it and keep what it made"
            );
            self.paused = Some(Why::new(PAUSED, message));
        }
        if last.protected {
            self.protect_after(reader, &format!("{BY_CLUSTER}{name}"));
        }
    }

    fn protect_after(&mut self, reader: &Reader, holder: &str) {
        if reader.object.protection() != Some(false) {
            let message = format!(
                "{holder} was protected when it was removed; annotate this object with \
                 {PROTECT}=false to allow its destruction"
            );
            self.protected = Some(Why::new(PROTECTED, message));
        }
    }

    fn protect_for(&mut self, holder: &str) {
        let message = format!(
            "{holder} has the annotation {PROTECT}; nothing is destroyed until it is removed"
        );
        self.protected.get_or_insert(Why::new(PROTECTED, message));
    }
}
