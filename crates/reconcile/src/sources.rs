//! The caches of the declared kinds, behind one face for code that needs only metadata.

use std::any::Any;
use std::sync::Arc;

use capstan_cache::{
    Caches, Cause, Event, FetchError, Key, Kind, ObjectMeta, Sparse, SparseEvent, Store,
    Unavailable, Watched,
};
use capstan_contract::names::WATCH_FILTER_LABEL;
use capstan_door::Fault;
use futures::future::BoxFuture;
use serde_json::Value;

use crate::meta::Meta;

pub(crate) const CLUSTER_INDEX: &str = "cluster";
/// By the value of the label that `--watch-filter` selects.
pub(crate) const SHARD_INDEX: &str = "shard";
/// By the two terms below, so that nobody has to read every object to find those few.
pub(crate) const PHASE_INDEX: &str = "phase";
pub(crate) const DELETING: &str = "deleting";
pub(crate) const UNCLAIMED: &str = "without a finalizer";

pub(crate) type Start = fn(&Caches) -> Box<dyn Source>;
pub(crate) type Object = Box<dyn Meta + Send + Sync>;
pub(crate) type Listener = Box<dyn Fn(Notice<'_>) + Send + Sync>;

pub(crate) enum Notice<'a> {
    Changed {
        object: &'a ObjectMeta,
        before: Option<&'a ObjectMeta>,
    },
    State,
}

pub(crate) trait Source: Any + Send + Sync {
    fn kind(&self) -> Kind;
    /// The version being read.
    fn state(&self) -> Result<String, Unavailable>;
    fn listen(&self, listener: Listener);
    /// What is in memory: for a kind that is not cached, only objects with a finalizer.
    fn known(&self) -> Result<Vec<Object>, Unavailable>;
    fn fetch<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<Option<Object>, FetchError>>;
    /// Shows the API server's reply to a write in the cache at once.
    fn written(&self, version: &str, reply: Value);

    fn get(&self, _key: &Key) -> Result<Option<Object>, Unavailable> {
        Ok(None)
    }

    fn indexed(&self, _index: &'static str, _term: &str) -> Result<Vec<Object>, Unavailable> {
        Ok(Vec::new())
    }

    fn keys(&self) -> Result<Vec<Key>, Unavailable> {
        Ok(self.known()?.iter().map(|object| object.key()).collect())
    }

    fn indexed_keys(&self, _index: &'static str, _term: &str) -> Result<Vec<Key>, Unavailable> {
        Ok(Vec::new())
    }

    fn any_indexed(
        &self,
        _index: &'static str,
        _term: &str,
        _test: &mut dyn FnMut(&ObjectMeta) -> bool,
    ) -> Result<bool, Unavailable> {
        Ok(false)
    }

    fn undecodable(&self) -> Vec<(Key, String)> {
        Vec::new()
    }
}

struct Cached<T>(Arc<T>);

impl<T: Watched> Meta for Cached<T> {
    fn metadata(&self) -> &ObjectMeta {
        self.0.meta()
    }
}

impl Meta for Arc<ObjectMeta> {
    fn metadata(&self) -> &ObjectMeta {
        self
    }
}

fn erase<T: Watched>(object: Arc<T>) -> Object {
    Box::new(Cached(object))
}

pub(crate) fn cluster_of(object: &ObjectMeta) -> Option<Key> {
    Some(Key::new(object.key().namespace, object.cluster_label()?))
}

pub(crate) fn start_store<T: Watched>(caches: &Caches) -> Box<dyn Source> {
    let store = caches.store::<T>();
    store.add_index(CLUSTER_INDEX, |object| {
        cluster_of(object.meta())
            .iter()
            .map(Key::to_string)
            .collect()
    });
    store.add_index(SHARD_INDEX, |object| {
        Vec::from_iter(object.meta().label(WATCH_FILTER_LABEL).map(Into::into))
    });
    store.add_index(PHASE_INDEX, |object| {
        let deleting = object.meta().is_deleting().then_some(DELETING);
        let unclaimed = object.meta().finalizers().is_empty().then_some(UNCLAIMED);
        deleting
            .into_iter()
            .chain(unclaimed)
            .map(Into::into)
            .collect()
    });
    Box::new(store)
}

pub(crate) fn start_sparse<T: Watched>(caches: &Caches) -> Box<dyn Source> {
    Box::new(caches.sparse::<T>())
}

/// Where there is no such kind there is no such object; any other cause means that we cannot tell.
pub(crate) fn or_absent<T: Default>(read: Result<T, Unavailable>) -> Result<T, Unavailable> {
    match read {
        Err(unavailable) if unavailable.cause == Cause::Absent => Ok(T::default()),
        other => other,
    }
}

pub(crate) fn wait_for(unavailable: &Unavailable) -> Fault {
    Fault::waiting(unavailable.reason(), unavailable.to_string())
}

pub(crate) fn failed_read(kind: &Kind, error: &FetchError) -> Fault {
    match error {
        FetchError::Unavailable(unavailable) => wait_for(unavailable),
        other => {
            Fault::transient("APIRequestFailed", format!("cannot read a {kind}")).with_detail(other)
        }
    }
}

impl<T: Watched> Source for Store<T> {
    fn kind(&self) -> Kind {
        T::KIND
    }

    fn state(&self) -> Result<String, Unavailable> {
        self.state()
    }

    fn listen(&self, listener: Listener) {
        self.subscribe(move |event| {
            listener(match event {
                // The change of state that ends the first list wakes everything.
                Event::Applied { listed: true, .. } => return,
                Event::Applied { old, new, .. } => Notice::Changed {
                    object: new.meta(),
                    before: old.map(T::meta),
                },
                Event::Deleted(object) => Notice::Changed {
                    object: object.meta(),
                    before: None,
                },
                Event::State | Event::Undecodable(_) => Notice::State,
            });
        });
    }

    fn known(&self) -> Result<Vec<Object>, Unavailable> {
        Ok(self.list()?.into_iter().map(erase).collect())
    }

    fn fetch<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<Option<Object>, FetchError>> {
        Box::pin(async { Ok(self.fetch(key).await?.map(erase)) })
    }

    fn written(&self, version: &str, reply: Value) {
        if let Ok(object) = T::decode(version, reply) {
            self.written(object);
        }
    }

    fn get(&self, key: &Key) -> Result<Option<Object>, Unavailable> {
        Ok(self.get(key)?.map(erase))
    }

    fn indexed(&self, index: &'static str, term: &str) -> Result<Vec<Object>, Unavailable> {
        Ok(self.indexed(index, term)?.into_iter().map(erase).collect())
    }

    fn keys(&self) -> Result<Vec<Key>, Unavailable> {
        self.keys()
    }

    fn indexed_keys(&self, index: &'static str, term: &str) -> Result<Vec<Key>, Unavailable> {
        self.indexed_keys(index, term)
    }

    fn any_indexed(
        &self,
        index: &'static str,
        term: &str,
        test: &mut dyn FnMut(&ObjectMeta) -> bool,
    ) -> Result<bool, Unavailable> {
        self.any_indexed(index, term, |object| test(object.meta()))
    }

    fn undecodable(&self) -> Vec<(Key, String)> {
        self.undecodable()
    }
}

impl<T: Watched> Source for Sparse<T> {
    fn kind(&self) -> Kind {
        T::KIND
    }

    fn state(&self) -> Result<String, Unavailable> {
        self.state()
    }

    fn listen(&self, listener: Listener) {
        self.subscribe(move |event| {
            listener(match event {
                SparseEvent::Applied(object) | SparseEvent::Deleted(object) => Notice::Changed {
                    object,
                    before: None,
                },
                SparseEvent::State => Notice::State,
            });
        });
    }

    fn known(&self) -> Result<Vec<Object>, Unavailable> {
        self.state()?;
        let objects = self.with_finalizers().into_iter();
        Ok(objects.map(|object| Box::new(object) as Object).collect())
    }

    fn fetch<'a>(&'a self, key: &'a Key) -> BoxFuture<'a, Result<Option<Object>, FetchError>> {
        Box::pin(async { Ok(self.get(key).await?.map(erase)) })
    }

    fn written(&self, version: &str, reply: Value) {
        if let Ok(object) = T::decode(version, reply) {
            self.written(object);
        }
    }
}
