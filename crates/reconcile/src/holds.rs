//! Finalizers on credential Secrets and identities, for as long as a record names them.
//!
//! Releasing is a job of its own that works from the caches, so it survives a kill between a
//! user's last write and its own.

use std::sync::Arc;
use std::time::Duration;

use capstan_cache::{Key, Kind, ObjectMeta, Watched};
use capstan_door::{Fault, Guard};
use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};
use tokio::sync::{Notify, RwLock};
use tokio::time::Instant;

use crate::access::CREDENTIALS_UNAVAILABLE;
use crate::annotations::StoredRecord;
use crate::api::{ApiError, REFUSED};
use crate::backoff::Streak;
use crate::context::{Context, Term};
use crate::grace::Grace;
use crate::meta::Meta;
use crate::shared::{ControllerState, Shared, undeclared};
use crate::sources::{Source, failed_read, or_absent, wait_for};
use crate::{Declaration, Infrastructure, clock};

pub(crate) const HOLDS_INDEX: &str = "holds";
/// Gathers a burst of events into one review.
const REVIEW_PAUSE: Duration = Duration::from_millis(250);

/// A credential in the object's own namespace, or a cluster-scoped one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Held {
    kind: Kind,
    name: String,
    namespace: Option<String>,
}

impl Held {
    pub fn secret(name: impl Into<String>) -> Self {
        Self::identity::<Secret>(name)
    }

    pub fn identity<T: Watched>(name: impl Into<String>) -> Self {
        Self {
            kind: T::KIND,
            name: name.into(),
            namespace: None,
        }
    }

    /// For a credential that namespaces share. Tenants edit records, so `credentials` must refuse
    /// one that names anything which the object may not use.
    #[must_use]
    pub fn in_namespace(mut self, namespace: impl Into<String>) -> Self {
        self.namespace = Some(namespace.into());
        self
    }

    fn key(&self, user: &Key) -> Key {
        let namespace = if self.kind.is_namespaced() {
            self.namespace.as_ref().unwrap_or(&user.namespace)
        } else {
            ""
        };
        Key::new(namespace, &self.name)
    }
}

#[derive(Default)]
pub(crate) struct Holds {
    /// Shared from placing a hold until the record that justifies it is stored.
    pub placing: RwLock<()>,
    changed: Notify,
}

impl Holds {
    pub fn review(&self) {
        self.changed.notify_one();
    }
}

fn term(kind: &Kind, key: &Key) -> String {
    format!("{kind} {key}")
}

/// An object without a readable record may be using any credential that it can reach.
fn unknown_use(namespace: &str) -> String {
    format!("any {namespace}")
}

pub(crate) fn index_terms<I: Infrastructure>(object: &ObjectMeta) -> Vec<String> {
    let user = object.key();
    let record = match StoredRecord::read(object) {
        StoredRecord::Own(stored) => serde_json::from_value(stored.record).ok(),
        _ => None,
    };
    match record {
        Some(record) => {
            let held = I::holds(&record);
            held.iter()
                .map(|held| term(&held.kind, &held.key(&user)))
                .collect()
        }
        None if object.finalizers().is_empty() => Vec::new(),
        None => vec![unknown_use(&user.namespace), unknown_use("")],
    }
}

/// Returns whether a finalizer was added.
pub(crate) async fn place(context: &Context, held: &Held, is_new: bool) -> Result<bool, Fault> {
    let (shared, key) = (&context.shared, held.key(&context.key));
    let need = context.controller().declaration.need(&held.kind);
    let finalizer = need
        .and_then(|need| need.hold)
        .ok_or_else(|| undeclared(&held.kind))?;
    // What no watch covers would never be released.
    let is_unwatched = held.kind.is_namespaced()
        && (shared.options.namespace.as_ref()).is_some_and(|only| *only != key.namespace);
    if context.is_rehearsal() || is_managers_own(shared, &key) || is_unwatched {
        return Ok(false);
    }
    let source = shared.source(&held.kind)?.1;
    let found = match source.get(&key).map_err(|missing| wait_for(&missing))? {
        Some(cached) => Some(cached),
        None => source
            .fetch(&key)
            .await
            .map_err(|e| failed_read(&held.kind, &e))?,
    };
    let Some(object) = found.filter(|object| !object.is_moving()) else {
        return Ok(false);
    };
    if is_new && object.is_deleting() && !object.has_finalizer(finalizer) {
        let message = format!("{} {key} is being deleted", held.kind.kind());
        return Err(Fault::waiting(CREDENTIALS_UNAVAILABLE, message));
    }
    if !context.leads() {
        return Err(Fault::Halted);
    }
    let (object, declaration) = (object.metadata(), &context.controller().declaration);
    let signed = signed(declaration, &held.kind, &context.key);
    let added = std::iter::once(finalizer.to_owned()).chain(signed);
    let added: Vec<_> = added.filter(|it| !object.has_finalizer(it)).collect();
    // The API server allows no new finalizer on an object that is being deleted.
    if added.is_empty() || object.is_deleting() {
        return Ok(false);
    }
    let finalizers = [object.finalizers(), added.as_slice()].concat();
    let patch = json!({"metadata": {"finalizers": finalizers}});
    write(shared, source, object, patch).await?;
    Ok(true)
}

/// One user's own finalizer on an identity, if its controller [signs](Declaration::signs) them.
fn signed(declaration: &Declaration, kind: &Kind, user: &Key) -> Option<String> {
    let signature = declaration.need(kind)?.signature?(&user.namespace, &user.name);
    Some(format!("{}/{signature}", declaration.finalizer?))
}

/// Uninstalling deletes that namespace together with the manager that would release it.
fn is_managers_own(shared: &Shared, key: &Key) -> bool {
    shared.options.own_namespace.as_ref() == Some(&key.namespace)
}

async fn write(
    shared: &Shared,
    source: &dyn Source,
    object: &ObjectMeta,
    patch: Value,
) -> Result<(), ApiError> {
    let version = source
        .state()
        .map_err(|missing| ApiError::Other(wait_for(&missing)))?;
    let reply = shared
        .api(&source.kind(), &version)
        .patch(object, "", patch)
        .await?;
    source.written(&version, reply);
    Ok(())
}

/// Runs for one term of leadership.
pub(crate) async fn release_unused(shared: &Shared, term: &Term) {
    let needs = shared.controllers.iter().flat_map(|c| &c.declaration.needs);
    let mut kinds: Vec<_> = needs
        .filter_map(|need| Some((&need.kind, need.hold?)))
        .collect();
    kinds.sort();
    kinds.dedup();
    if kinds.is_empty() {
        return std::future::pending().await;
    }
    let (mut streak, mut grace) = (Streak::default(), Grace::default());
    loop {
        let mut failed = false;
        for (kind, finalizer) in &kinds {
            failed |= !review(shared, term, kind, finalizer, &mut grace).await;
        }
        let next_end = grace.end_review();
        if failed {
            // A conflict or a passing fault must not hold up releases that fall due meanwhile.
            let retry = streak.failed(clock::now()).min(Duration::from_secs(30));
            let retry = Instant::now() + retry;
            tokio::time::sleep_until(next_end.map_or(retry, |end| end.min(retry))).await;
        } else {
            streak.reset();
            tokio::time::sleep(REVIEW_PAUSE).await;
            let changed = shared.holds.changed.notified();
            match next_end {
                Some(end) => drop(tokio::time::timeout_at(end, changed).await),
                None => changed.await,
            }
        }
    }
}

/// Returns whether every release that was due succeeded.
async fn review(
    shared: &Shared,
    term: &Term,
    kind: &Kind,
    finalizer: &str,
    grace: &mut Grace,
) -> bool {
    let Ok((_, source)) = shared.source(kind) else {
        return true;
    };
    let mut due = source.known().unwrap_or_default();
    due.retain(|object| !unneeded(shared, kind, object.metadata(), finalizer).is_empty());
    if shared.options.watch_filter.is_some() {
        due.retain(|object| grace.is_over(object.metadata()));
    }
    let mut succeeded = true;
    for object in due {
        let object = object.metadata();
        let used = is_used_beyond_shard(shared, kind, object).await;
        succeeded &= used.is_ok();
        if used.unwrap_or(true) {
            continue;
        }
        let _alone = shared.holds.placing.write().await;
        let unneeded = unneeded(shared, kind, object, finalizer);
        if !term.leadership.is_held() || unneeded.is_empty() {
            continue;
        }
        let kept = object.finalizers().iter();
        let kept: Vec<_> = kept.filter(|it| !unneeded.contains(it)).collect();
        let patch = json!({"metadata": {"finalizers": kept}});
        match write(shared, source, object, patch).await {
            Ok(()) | Err(ApiError::NotFound) => {}
            Err(ApiError::Conflict | ApiError::NotServed) => succeeded = false,
            Err(ApiError::Other(fault)) => {
                tracing::warn!(%kind, object = %object.key(), "Cannot release a credential: {fault}");
                succeeded = false;
            }
        }
    }
    succeeded
}

/// The finalizers on a credential that no user accounts for.
fn unneeded<'a>(
    shared: &Shared,
    kind: &Kind,
    object: &'a ObjectMeta,
    hold: &str,
) -> Vec<&'a String> {
    let is_unneeded = |finalizer: &&String| match *finalizer == hold {
        true => is_releasable(shared, kind, object),
        false => holders(shared, kind).any(|it| is_stale(shared, it, kind, object, finalizer)),
    };
    object.finalizers().iter().filter(is_unneeded).collect()
}

/// Whether a finalizer has the form that the controller signs with, and is none of its users'.
fn is_stale(
    shared: &Shared,
    controller: &ControllerState,
    kind: &Kind,
    identity: &ObjectMeta,
    finalizer: &str,
) -> bool {
    let (declaration, source) = (&controller.declaration, &shared.sources[controller.source]);
    let own = declaration.finalizer.unwrap_or_default();
    let is_signature = declaration
        .need(kind)
        .is_some_and(|it| it.signature.is_some())
        && finalizer.split_once('/').is_some_and(|(of, _)| of == own);
    if !is_signature || identity.is_moving() {
        return false;
    }
    let signs = |user: &Key| signed(declaration, kind, user).is_some_and(|it| it == finalizer);
    let is_users = |term: String| {
        // Only the signer is read, since there is one such finalizer for each user.
        let is_held = |user: &Key| {
            let user = source.get(user);
            user.map_or(true, |user| user.is_some_and(|it| it.has_finalizer(own)))
        };
        let users = or_absent(source.indexed_keys(HOLDS_INDEX, &term));
        users.map_or(true, |users| {
            users.iter().any(|it| signs(it) && is_held(it))
        })
    };
    !is_users(term(kind, &identity.key()))
        && !is_users(unknown_use(""))
        && !source.undecodable().iter().any(|(user, _)| signs(user))
}

fn is_releasable(shared: &Shared, kind: &Kind, object: &ObjectMeta) -> bool {
    // A manager for one namespace cannot see an identity's other users, and would fight theirs.
    let sees_all_users = kind.is_namespaced() || shared.options.namespace.is_none();
    if object.is_moving() || !(sees_all_users || object.is_deleting()) {
        return false;
    }
    let key = object.key();
    let terms = [term(kind, &key), unknown_use(&key.namespace)];
    holders(shared, kind).all(|controller| {
        let source = &shared.sources[controller.source];
        let finalizer = controller.declaration.finalizer.unwrap_or_default();
        let unused = terms.iter().all(|term| {
            let mut is_user = |it: &ObjectMeta| it.has_finalizer(finalizer);
            or_absent(source.any_indexed(HOLDS_INDEX, term, &mut is_user)).is_ok_and(|used| !used)
        });
        let in_reach = |user: &Key| key.namespace.is_empty() || user.namespace == key.namespace;
        unused && !source.undecodable().iter().any(|(user, _)| in_reach(user))
    })
}

fn holders<'a>(
    shared: &'a Shared,
    kind: &'a Kind,
) -> impl Iterator<Item = &'a Arc<ControllerState>> {
    shared.controllers.iter().filter(|controller| {
        let declaration = &controller.declaration;
        declaration.uses.is_some()
            && declaration
                .need(kind)
                .is_some_and(|need| need.hold.is_some())
    })
}

/// Asks the API server what the caches of a manager for one namespace cannot tell. The shard of
/// the last user then releases the identity. One that may not look elsewhere has no neighbours.
async fn is_used_beyond_shard(
    shared: &Shared,
    kind: &Kind,
    identity: &ObjectMeta,
) -> Result<bool, ApiError> {
    if kind.is_namespaced() || shared.options.namespace.is_none() {
        return Ok(false);
    }
    let terms = [term(kind, &identity.key()), unknown_use("")];
    for controller in holders(shared, kind) {
        let declaration = &controller.declaration;
        let Ok(version) = shared.sources[controller.source].state() else {
            continue;
        };
        let is_user = |object: &ObjectMeta| {
            let uses = declaration
                .uses
                .map(|uses| uses(object))
                .unwrap_or_default();
            object.has_finalizer(declaration.finalizer.unwrap_or_default())
                && uses.iter().any(|used| terms.contains(used))
        };
        match shared
            .api(&declaration.kind, &version)
            .find("", is_user)
            .await
        {
            Ok(users) if users.is_empty() => {}
            Ok(_) => return Ok(true),
            Err(ApiError::Other(fault)) if fault.why().reason == REFUSED => {}
            Err(error) => return Err(error),
        }
    }
    Ok(false)
}
