//! What a provider implements. Pause, owners, finalizers, conditions, status writes and retries
//! are not here: the driver does them.

use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use capstan_api::Stored;
use capstan_door::{Door, Fault, Why};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Access, Declaration, Held, Pass, Reader, Saved, Writer};

/// How far a step got.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    Done,
    /// Under way. The step runs again after the interval, or sooner if woken.
    Pending(Why, Duration),
}

impl Progress {
    pub fn pending(reason: &'static str, message: impl Into<String>, poll: Duration) -> Self {
        Self::Pending(Why::new(reason, message), poll)
    }
}

/// A spec field that is set but not implemented. It stops creation and change, never deletion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unsupported {
    pub field: String,
    /// What to do instead.
    pub message: String,
}

impl Unsupported {
    pub fn new(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            field: field.into(),
            message: message.into(),
        }
    }
}

/// A connection, built from credentials alone and shared by all objects with equal ones.
pub trait Cloud: Send + Sync + Sized + 'static {
    /// The endpoint and the secret's content, so that a rotated key gets a new connection.
    type Credentials: Clone + Eq + Hash + Send + Sync + 'static;

    /// Names the service in metrics and spans.
    const SERVICE: &'static str;

    /// The unit that shares a budget, a throttle and a set of workers. It holds no secret.
    fn account(credentials: &Self::Credentials) -> String;

    /// Should prove the credentials: an object that never connected gets no finalizer, and so
    /// can always be deleted.
    fn connect(
        door: Door,
        credentials: &Self::Credentials,
    ) -> impl Future<Output = Result<Self, Fault>> + Send;

    /// The pooled connection. Override it to join several, each pooled by its own credentials; the
    /// first decides whose worker the object takes, and is the one that a denial counts against.
    fn open(
        pass: &Pass,
        credentials: &Self::Credentials,
    ) -> impl Future<Output = Result<Arc<Self>, Fault>> + Send {
        pass.connect::<Self>(credentials)
    }

    /// Called when no object uses the connection any more, and at shutdown.
    fn close(&self) -> impl Future<Output = ()> + Send {
        async {}
    }
}

/// A controller whose objects own something outside Kubernetes.
///
/// The process may be killed before or after any call, so each step works from what it observes.
pub trait Infrastructure: Send + Sync + 'static {
    type Object: Stored;
    /// All that `converge` needs from other objects. Its serialized form is the fingerprint: a
    /// change in it ends a back-off, so leave out what does not bear on the outcome.
    type Inputs: Serialize + Send + Sync;
    type Cloud: Cloud;
    /// Enough to find and destroy what was made. It is stored where tenants can edit it, and
    /// stored records must keep opening: add fields only with a default.
    type Record: Serialize + DeserializeOwned + Send + Sync;

    fn declare(&self) -> Declaration;

    fn unsupported(&self, _object: &Self::Object) -> Vec<Unsupported> {
        Vec::new()
    }

    /// Runs on every event, also during a back-off, and never on deletion.
    fn inputs(
        &self,
        reader: &Reader,
        object: &Self::Object,
    ) -> impl Future<Output = Result<Self::Inputs, Fault>> + Send;

    /// The record to store before anything is created. Whatever `previous` names and may still
    /// exist must stay named. It is asked again after `converge` has edited the object.
    fn record(
        &self,
        object: &Self::Object,
        inputs: &Self::Inputs,
        previous: Option<&Self::Record>,
    ) -> Result<Self::Record, Fault>;

    /// Rebuilds the record of an object that is being deleted without one: the Go provider made
    /// it, or the annotation was erased. Use what survives; a fault holds the object and says why.
    fn recover(
        &self,
        reader: &Reader,
        object: &Self::Object,
    ) -> impl Future<Output = Result<Self::Record, Fault>> + Send;

    /// Brings a record up to date with what changed after deletion began, such as an annotation
    /// that forces it. It cannot fail, so that no deletion comes to depend on what it reads.
    fn amend(&self, _reader: &Reader, _object: &Self::Object, _record: &mut Self::Record) {}

    /// Runs on creation and deletion alike, so checks such as `allowedNamespaces` belong here.
    fn credentials(
        &self,
        access: &Access<'_>,
        record: &Self::Record,
    ) -> impl Future<Output = Result<<Self::Cloud as Cloud>::Credentials, Fault>> + Send;

    /// Whether the record names nothing to destroy. Such an object is deleted without credentials.
    fn is_empty(_record: &Self::Record) -> bool {
        false
    }

    /// The Secrets and identities to keep from deletion for as long as this record exists.
    fn holds(_record: &Self::Record) -> Vec<Held> {
        Vec::new()
    }

    /// Keys for the resources that the Go provider would have made for this object, unique across
    /// all namespaces. See [`Proof::owns`](crate::Proof::owns).
    fn claims(_object: &Self::Object) -> Vec<String> {
        Vec::new()
    }

    /// Brings the cloud to what the object asks. Edits to `object` are stored whatever the
    /// outcome. `Done` marks it provisioned and ready.
    fn converge(
        &self,
        pass: &Pass,
        cloud: &Self::Cloud,
        saved: &Saved<Self::Record>,
        object: &mut Self::Object,
        inputs: &Self::Inputs,
    ) -> impl Future<Output = Result<Progress, Fault>> + Send;

    /// Removes what the record names. What is already gone, or is not ours, counts as removed.
    fn destroy(
        &self,
        writer: &Writer,
        cloud: &Self::Cloud,
        saved: &Saved<Self::Record>,
    ) -> impl Future<Output = Result<Progress, Fault>> + Send;

    /// What the driver calls on deletion. A controller that [delegates](Declaration::delegates)
    /// overrides it, to deal with the other operator's objects around [`Self::destroy`].
    fn dismantle(
        &self,
        writer: &Writer,
        _reader: &Reader,
        cloud: &Self::Cloud,
        saved: &Saved<Self::Record>,
    ) -> impl Future<Output = Result<Progress, Fault>> + Send {
        self.destroy(writer, cloud, saved)
    }

    /// As [`Controller::pause`]. It also runs before an orphaned object is released, since garbage
    /// collection would otherwise have the other operator destroy what was to be left.
    fn pause(
        &self,
        _writer: &Writer,
        _reader: &Reader,
        _object: &Self::Object,
    ) -> impl Future<Output = Result<Progress, Fault>> + Send {
        async { Ok(Progress::Done) }
    }
}

/// A controller whose objects own nothing outside Kubernetes.
pub trait Controller: Send + Sync + 'static {
    type Object: Stored;
    /// As [`Infrastructure::Inputs`].
    type Inputs: Serialize + Send + Sync;

    fn declare(&self) -> Declaration;

    fn unsupported(&self, _object: &Self::Object) -> Vec<Unsupported> {
        Vec::new()
    }

    fn inputs(
        &self,
        reader: &Reader,
        object: &Self::Object,
    ) -> impl Future<Output = Result<Self::Inputs, Fault>> + Send;

    /// Annotations to store with the finalizer before `reconcile` runs. `None` removes one.
    fn intent(
        &self,
        _object: &Self::Object,
        _inputs: &Self::Inputs,
    ) -> Vec<(&'static str, Option<String>)> {
        Vec::new()
    }

    /// Runs while the object is paused, if it [delegates](Declaration::delegates), on every event.
    fn pause(
        &self,
        _writer: &Writer,
        _reader: &Reader,
        _object: &Self::Object,
    ) -> impl Future<Output = Result<Progress, Fault>> + Send {
        async { Ok(Progress::Done) }
    }

    /// As [`Infrastructure::converge`]. The declared finalizer is already in place.
    fn reconcile(
        &self,
        pass: &Pass,
        object: &mut Self::Object,
        inputs: &Self::Inputs,
    ) -> impl Future<Output = Result<Progress, Fault>> + Send;

    /// Runs on deletion until it is `Done`, if a finalizer was declared. What is gone must count
    /// as done: use the reader's `surviving` methods. It also runs for an orphaned object, which
    /// must then keep what it owns from being destroyed; see [`Reader::is_orphaning`].
    fn finalize(
        &self,
        _writer: &Writer,
        _reader: &Reader,
        _object: &Self::Object,
    ) -> impl Future<Output = Result<Progress, Fault>> + Send {
        async { Ok(Progress::Done) }
    }
}
