//! `release`: removes what the Go providers would never remove, before handing back to one.

use capstan_cache::{Key, Kind, ObjectMeta};
use serde_json::{Map, Value, json};

use crate::annotations::{BACKOFF, PREFIX, RECORD};
use crate::api::{Api, ApiError};
use crate::meta::Meta;
use crate::{Controllers, Options};

/// Rounds over a kind whose objects keep changing under us.
const ROUNDS: usize = 5;

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Release {
    pub released: Vec<Released>,
    /// One line for each kind or object that is not released yet.
    pub failures: Vec<String>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Released {
    pub kind: Kind,
    pub key: Key,
    /// The names of annotations and finalizers.
    pub removed: Vec<String>,
}

/// Strips our records, back-offs and finalizers. Upstream's finalizers, and the annotations that
/// users set, stay.
pub async fn release(
    client: kube::Client,
    controllers: &Controllers,
    options: &Options,
) -> Release {
    let mut kinds = Vec::new();
    for declaration in controllers.declarations() {
        for need in &declaration.needs {
            let is_own = need.kind == declaration.kind && !declaration.foreign;
            let is_held_by_us = need.hold.is_some_and(|hold| hold.starts_with(PREFIX));
            if (is_own || is_held_by_us) && !kinds.contains(&(need.kind.clone(), is_own)) {
                kinds.push((need.kind.clone(), is_own));
            }
        }
    }
    let mut release = Release::default();
    for (kind, is_own) in &kinds {
        // With conversion down only the stored version can be read, whichever that is.
        let mut failure = None;
        for version in kind.versions() {
            let api = Api {
                client: &client,
                manager: &options.manager,
                kind,
                version,
            };
            let filter = options.watch_filter.as_deref().filter(|_| *is_own);
            let namespace = options.namespace.as_deref().unwrap_or_default();
            match release_kind(&api, namespace, filter, &mut release).await {
                Ok(()) => {
                    failure = None;
                    break;
                }
                Err(ApiError::NotFound | ApiError::NotServed) => {}
                Err(ApiError::Conflict) => failure = Some("its objects keep changing".into()),
                Err(ApiError::Other(fault)) => failure = Some(fault.to_string()),
            }
        }
        release
            .failures
            .extend(failure.map(|failure: String| format!("{kind}: {failure}")));
    }
    release
}

async fn release_kind(
    api: &Api<'_>,
    namespace: &str,
    filter: Option<&str>,
    release: &mut Release,
) -> Result<(), ApiError> {
    let is_marked = |object: &ObjectMeta| {
        let label = object.label(capstan_contract::names::WATCH_FILTER_LABEL);
        (filter.is_none() || label == filter) && strip(object).is_some()
    };
    for _ in 0..ROUNDS {
        let (mut conflicted, mut failures) = (false, Vec::new());
        for object in api.find(namespace, is_marked).await? {
            let Some((patch, removed)) = strip(&object) else {
                continue;
            };
            let (kind, key) = (api.kind.clone(), object.key());
            match api.patch(&object, "", patch).await {
                Ok(_) => release.released.push(Released { kind, key, removed }),
                Err(ApiError::NotFound) => {}
                Err(ApiError::Conflict | ApiError::NotServed) => conflicted = true,
                Err(ApiError::Other(fault)) => failures.push(format!("{kind} {key}: {fault}")),
            }
        }
        if !conflicted {
            release.failures.extend(failures);
            return Ok(());
        }
    }
    Err(ApiError::Conflict)
}

fn strip(object: &ObjectMeta) -> Option<(Value, Vec<String>)> {
    let annotations = [RECORD, BACKOFF]
        .into_iter()
        .filter(|name| object.annotation(name).is_some());
    let annotations: Map<_, _> = annotations.map(|name| (name.into(), Value::Null)).collect();
    let (ours, theirs): (Vec<_>, Vec<_>) = object
        .finalizers()
        .iter()
        .partition(|finalizer| finalizer.starts_with(PREFIX));
    let removed: Vec<_> = annotations.keys().chain(ours).cloned().collect();
    let patch = json!({"metadata": {"annotations": annotations, "finalizers": theirs}});
    (!removed.is_empty() && !object.is_moving()).then_some((patch, removed))
}
