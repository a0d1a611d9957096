//! The API server's part, for tests of a provider's kinds that run without one.

use serde_json::{Value, json};

use crate::admission::{Hooks, Operation, Request, Verdict};
use crate::{Api, Registration, Stored};

pub fn create(object: &Value) -> Request {
    Request {
        object: object.clone(),
        ..Request::default()
    }
}

pub fn update(old: &Value, new: &Value) -> Request {
    Request {
        operation: Operation::Update,
        old_object: old.clone(),
        ..create(new)
    }
}

/// An update if there is an old object, and otherwise a creation.
pub fn write(old: Option<&Value>, new: &Value) -> Request {
    old.map_or_else(|| create(new), |old| update(old, new))
}

/// Runs the hooks that are registered for `kind`, in whichever case it is spelt, the mutating ones
/// first. Returns the object as defaulted, and the verdict.
pub fn admit(
    hooks: &Hooks,
    registrations: &[Registration],
    kind: &str,
    mut request: Request,
) -> (Value, Verdict) {
    let is_due = |it: &&Registration| it.kind.kind().eq_ignore_ascii_case(kind);
    let mut due: Vec<_> = registrations.iter().filter(is_due).collect();
    due.sort_by_key(|it| !it.mutating);
    let mut all = Verdict::default();
    for hook in due {
        let Some((verdict, object)) = hooks.admit(&hook.path, &request) else {
            return (request.object, Verdict::refuse("", unanswered(hook)));
        };
        all.refusals.extend(verdict.refusals);
        all.warnings.extend(verdict.warnings);
        request.object = object;
    }
    (request.object, all)
}

/// Every registration, as `TYPE NAME PATH GROUP/VERSION/RESOURCE OPERATIONS`. It fails if one has
/// no hook to answer it.
pub fn webhooks(hooks: &Hooks, registrations: &[Registration]) -> Result<Vec<String>, String> {
    let line = |it: &Registration| {
        if !hooks.paths().any(|path| path == it.path) {
            return Err(unanswered(it));
        }
        let sort = match it.mutating {
            true => "mutating",
            false => "validating",
        };
        let resource = format!("{}/{}", it.kind.api_version(it.version), it.kind.plural());
        let (name, path) = (&it.name, &it.path);
        Ok(format!("{sort} {name} {path} {resource} CREATE,UPDATE"))
    };
    registrations.iter().map(line).collect()
}

fn unanswered(registration: &Registration) -> String {
    format!("no hook answers at {}", registration.path)
}

pub fn crds(api: &Api) -> Vec<Value> {
    api.crds().iter().map(|crd| json!(crd)).collect()
}

pub fn crd<T: Stored>(api: &Api) -> Option<Value> {
    let is_its = |crd: &Value| crd["spec"]["names"]["kind"] == T::KIND.kind();
    crds(api).into_iter().find(is_its)
}

/// The object after a passage through its type, which drops any field that the type lacks.
pub fn reencode<T: Stored>(object: Value, api_version: &str) -> Result<Value, String> {
    let version = api_version.rsplit('/').next().unwrap_or_default();
    T::decode(version, object)?.encode(version)
}
