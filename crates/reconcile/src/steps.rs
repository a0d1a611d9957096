//! The two provider traits, brought to the one shape that the driver runs.
//!
//! A provider's futures are boxed: each enclosing future would otherwise copy them on the stack.

use capstan_api::Stored;
use capstan_cache::{Store, Watched};
use capstan_contract::names::BLOCK_MOVE_ANNOTATION;
use capstan_door::Fault;
use serde::Serialize;

use crate::annotations::{Envelope, FORMAT, Origin, RECORD, StoredRecord};
use crate::holds::{self, HOLDS_INDEX};
use crate::meta::Meta;
use crate::ownership::{CLAIMS_INDEX, standing_claims};
use crate::subject::Subject;
use crate::{
    Cloud, Controller, Infrastructure, Mark, Pass, Progress, Proof, Reader, Saved, Unsupported,
};

pub(crate) trait Steps: Send + Sync + 'static {
    type Object: Stored;
    type Prepared: Send + Sync;

    /// Whether a deletion acts on a record, rather than on other Kubernetes objects.
    const HAS_RECORD: bool;

    fn add_indexes(_store: &Store<Self::Object>) {}

    fn unsupported(&self, object: &Self::Object) -> Vec<Unsupported>;

    /// Reads, and feeds the reader's fingerprint. It calls no cloud and writes nothing.
    fn prepare(
        &self,
        reader: &Reader,
        object: &Self::Object,
    ) -> impl Future<Output = Result<Self::Prepared, Fault>> + Send;

    fn pause(
        &self,
        _pass: &Pass,
        _reader: &Reader,
        _object: &Self::Object,
    ) -> impl Future<Output = Result<Progress, Fault>> + Send {
        async { Ok(Progress::Done) }
    }

    /// `edited` is left empty unless the provider was given the object to edit.
    fn act(
        &self,
        pass: &Pass,
        reader: &Reader,
        subject: &mut Subject<Self::Object>,
        edited: &mut Option<Self::Object>,
        prepared: Self::Prepared,
    ) -> impl Future<Output = Result<Progress, Fault>> + Send;
}

pub(crate) struct Plain<C>(pub C);

impl<C: Controller> Steps for Plain<C> {
    type Object = C::Object;
    /// Absent on deletion.
    type Prepared = Option<C::Inputs>;
    const HAS_RECORD: bool = false;

    fn unsupported(&self, object: &C::Object) -> Vec<Unsupported> {
        self.0.unsupported(object)
    }

    async fn pause(
        &self,
        pass: &Pass,
        reader: &Reader,
        object: &C::Object,
    ) -> Result<Progress, Fault> {
        Box::pin(self.0.pause(pass.writer(), reader, object)).await
    }

    async fn prepare(&self, reader: &Reader, object: &C::Object) -> Result<Self::Prepared, Fault> {
        if object.meta().is_deleting() {
            return Ok(None);
        }
        let inputs = Box::pin(self.0.inputs(reader, object)).await?;
        reader.depends_on(&inputs);
        Ok(Some(inputs))
    }

    async fn act(
        &self,
        pass: &Pass,
        reader: &Reader,
        subject: &mut Subject<C::Object>,
        edited: &mut Option<C::Object>,
        prepared: Self::Prepared,
    ) -> Result<Progress, Fault> {
        let Some(inputs) = prepared else {
            return Box::pin(self.0.finalize(pass.writer(), reader, &subject.object)).await;
        };
        let mut intent = self.0.intent(&subject.object, &inputs);
        if reader.context.controller().declaration.delegates {
            intent.push((BLOCK_MOVE_ANNOTATION, Some("true".into())));
        }
        subject.claim(intent).await?;
        let object = edited.insert((*subject.object).clone());
        Box::pin(self.0.reconcile(pass, object, &inputs)).await
    }
}

pub(crate) struct Recorded<I>(pub I);

pub(crate) struct Intent<I: Infrastructure> {
    /// Absent on deletion.
    inputs: Option<I::Inputs>,
    /// Absent when there is nothing to destroy.
    credentials: Option<<I::Cloud as Cloud>::Credentials>,
    /// Not yet stored, if it differs from the object's.
    saved: Saved<I::Record>,
}

impl<I: Infrastructure> Steps for Recorded<I> {
    type Object = I::Object;
    type Prepared = Intent<I>;
    const HAS_RECORD: bool = true;

    fn add_indexes(store: &Store<I::Object>) {
        store.add_index(CLAIMS_INDEX, standing_claims::<I>);
        store.add_index(HOLDS_INDEX, |object| holds::index_terms::<I>(object.meta()));
    }

    fn unsupported(&self, object: &I::Object) -> Vec<Unsupported> {
        self.0.unsupported(object)
    }

    async fn pause(
        &self,
        pass: &Pass,
        reader: &Reader,
        object: &I::Object,
    ) -> Result<Progress, Fault> {
        Box::pin(self.0.pause(pass.writer(), reader, object)).await
    }

    async fn prepare(&self, reader: &Reader, object: &I::Object) -> Result<Intent<I>, Fault> {
        let Some(finalizer) = reader.context.controller().declaration.finalizer else {
            let message = "the controller declares no finalizer; this is a bug in the provider";
            return Err(Fault::rejected("InternalError", message));
        };
        let attempted = object.meta().has_finalizer(finalizer);
        let new_token = || uuid::Uuid::new_v4().to_string();
        let (previous, token, origin) = match StoredRecord::read(object.meta()) {
            StoredRecord::Own(own) => (
                serde_json::from_value(own.record).ok(),
                own.token,
                own.origin,
            ),
            StoredRecord::Newer(format) => return Err(newer_record(format)),
            StoredRecord::Missing if attempted => (None, new_token(), Origin::Recovered),
            StoredRecord::Copied if attempted => (None, new_token(), Origin::Copied),
            StoredRecord::Missing | StoredRecord::Copied => (None, new_token(), Origin::Made),
        };
        let (inputs, record) = if object.meta().is_deleting() {
            let mut record = match previous {
                Some(record) => record,
                None => Box::pin(self.0.recover(reader, object)).await?,
            };
            self.0.amend(reader, object, &mut record);
            reader.depends_on(&record);
            (None, record)
        } else {
            let inputs = Box::pin(self.0.inputs(reader, object)).await?;
            reader.depends_on(&inputs);
            let record = self.0.record(object, &inputs, previous.as_ref())?;
            (Some(inputs), record)
        };
        let credentials = match inputs.is_none() && I::is_empty(&record) {
            true => None,
            false => Some(Box::pin(self.0.credentials(&reader.access(), &record)).await?),
        };
        let proof = reader.prove::<I>(object, token, origin)?;
        reader.depends_on(&proof.claims);
        Ok(Intent {
            inputs,
            credentials,
            saved: Saved {
                record,
                proof,
                is_first: !attempted,
            },
        })
    }

    async fn act(
        &self,
        pass: &Pass,
        reader: &Reader,
        subject: &mut Subject<I::Object>,
        edited: &mut Option<I::Object>,
        intent: Intent<I>,
    ) -> Result<Progress, Fault> {
        let Some(credentials) = &intent.credentials else {
            return Ok(Progress::Done);
        };
        let cloud = Box::pin(I::Cloud::open(pass, credentials)).await?;
        // Also on deletion: what a recovered record was built from may not survive the next step.
        save::<I>(reader, subject, &intent.saved).await?;
        let Some(inputs) = &intent.inputs else {
            let writer = pass.writer();
            return Box::pin(self.0.dismantle(writer, reader, &cloud, &intent.saved)).await;
        };
        let object = edited.insert((*subject.object).clone());
        let progress = Box::pin(self.0.converge(pass, &cloud, &intent.saved, object, inputs)).await;
        // Some ids are known only once their resource exists.
        if let Ok(record) = self.0.record(object, inputs, Some(&intent.saved.record)) {
            let text = envelope(&intent.saved.proof, &record)?;
            object
                .meta_mut()
                .annotations
                .get_or_insert_default()
                .insert(RECORD.into(), text);
        }
        progress
    }
}

fn envelope(proof: &Proof, record: &impl Serialize) -> Result<String, Fault> {
    let unwritable = |error| Fault::rejected("InternalError", format!("bad record: {error}"));
    let mut record = serde_json::to_value(record).map_err(unwritable)?;
    record.sort_all_objects();
    let Mark {
        namespace,
        name,
        token,
    } = proof.mark.clone();
    let envelope = Envelope {
        format: FORMAT,
        namespace,
        name,
        token,
        origin: proof.origin,
        record,
    };
    serde_json::to_string(&envelope).map_err(unwritable)
}

/// Holds the credentials, then stores finalizer and record: in that order no kill leaves an object
/// that cannot be deleted.
async fn save<I: Infrastructure>(
    reader: &Reader,
    subject: &mut Subject<I::Object>,
    saved: &Saved<I::Record>,
) -> Result<(), Fault> {
    let context = &reader.context;
    let text = envelope(&saved.proof, &saved.record)?;
    let is_new = subject.object.meta().finalizers().is_empty();

    let _placing = context.shared.holds.placing.read().await;
    let mut placed = false;
    for held in I::holds(&saved.record) {
        placed |= holds::place(context, &held, is_new).await?;
    }
    let mut annotations = vec![(RECORD, Some(text))];
    if context.controller().declaration.delegates && !subject.object.meta().is_deleting() {
        annotations.push((BLOCK_MOVE_ANNOTATION, Some("true".into())));
    }
    subject.claim(annotations).await?;
    match placed {
        // The hold changed the Secret's version, and so the fingerprint. Its event starts a run
        // that a back-off can be tied to.
        true => Err(Fault::Halted),
        false => Ok(()),
    }
}

fn newer_record(format: u64) -> Fault {
    Fault::rejected(
        "RecordTooNew",
        format!(
            "the annotation {RECORD} has format {format}, from a later release; run that release, \
             or remove the annotation to have it rebuilt"
        ),
    )
}
