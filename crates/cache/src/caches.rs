use std::{
    any::{Any, TypeId},
    collections::HashMap,
    sync::Arc,
};

use capstan_gate::Gate;
use kube::Client;
use parking_lot::Mutex;
use tokio::runtime::Handle;

use crate::{Kind, Sparse, Store, Untyped, Watched, link::Link};

/// The caches of one process. A watch ends when this and its last handle are dropped.
#[derive(Clone)]
pub struct Caches {
    client: Client,
    gate: Gate,
    namespace: Option<String>,
    runtime: Handle,
    started: Arc<Mutex<HashMap<TypeId, Box<dyn Any + Send>>>>,
}

impl Caches {
    /// With a `namespace`, namespaced kinds are watched only there. Must be called on a Tokio runtime.
    pub fn new(client: Client, gate: Gate, namespace: Option<String>) -> Self {
        let namespace = namespace.filter(|name| !name.is_empty());
        Self {
            client,
            gate,
            namespace,
            runtime: Handle::current(),
            started: Arc::default(),
        }
    }

    /// The first call starts the watch.
    pub fn store<T: Watched>(&self) -> Store<T> {
        self.once::<T, _>(Store::start)
    }

    /// For kinds of which we use few objects among many. The first call starts the watch.
    pub fn sparse<T: Watched>(&self) -> Sparse<T> {
        self.once::<T, _>(Sparse::start)
    }

    /// Starts a watch of the caller's own, which ends with its last handle.
    pub fn untyped(&self, kind: &Kind) -> Store<Untyped> {
        let _runtime = self.runtime.enter();
        Store::start(self.link(kind.clone()))
    }

    fn link(&self, kind: Kind) -> Link {
        Link {
            client: self.client.clone(),
            gate: self.gate.clone(),
            namespace: self.namespace.clone().filter(|_| kind.is_namespaced()),
            kind,
        }
    }

    fn once<T: Watched, C: Clone + Send + 'static>(&self, start: fn(Link) -> C) -> C {
        let mut started = self.started.lock();
        if let Some(cache) = started
            .get(&TypeId::of::<C>())
            .and_then(|any| any.downcast_ref::<C>())
        {
            return cache.clone();
        }
        let _runtime = self.runtime.enter();
        let cache = start(self.link(T::KIND));
        started.insert(TypeId::of::<C>(), Box::new(cache.clone()));
        cache
    }
}
