//! Defaulting and validating hooks, on the paths that the Go providers register.

mod immutable;
mod names;

use serde_json::Value;

pub use capstan_webhook::{Hooks, Operation, Refusal, Request, Verdict};
pub use immutable::{immutable, immutable_template, is_topology_dry_run};
pub use names::{is_dns_subdomain, template_metadata};

use crate::{Api, Defined, Kind, path};

/// One entry of a webhook configuration. Every hook is for CREATE and UPDATE, fails closed, has no
/// side effects, and also sees requests made at other versions, converted to `version`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Registration {
    pub name: String,
    pub path: String,
    pub mutating: bool,
    pub kind: Kind,
    pub version: &'static str,
}

/// Fills in an object's defaults.
pub type Defaults = fn(&Request, &mut Value);

/// A provider's hooks, and the registrations that send requests to them.
pub struct Admission {
    pub registrations: Vec<Registration>,
    pub hooks: Hooks,
    defaults: Vec<(Kind, Defaults)>,
}

impl Admission {
    /// Answers `/convert` for the API's kinds.
    pub fn new(api: &'static Api) -> Self {
        Self {
            registrations: Vec::new(),
            hooks: Hooks::default().convert(|object, to| api.convert(object, to)),
            defaults: Vec::new(),
        }
    }

    /// Adds a mutating hook. Add it before the kind's validating hook.
    #[must_use]
    pub fn defaults<T: Defined>(mut self, defaults: Defaults) -> Self {
        let path = self.register::<T>(true);
        self.defaults.push((T::KIND, defaults));
        self.hooks = self.hooks.mutate(path, move |request, object| {
            defaults(request, object);
            Verdict::default()
        });
        self
    }

    /// Adds a validating hook: `check` judges an object, and `change` an update from old to new.
    ///
    /// An update is refused only for faults that it brings in, so an object that is already stored
    /// can always be relabelled, released and deleted.
    #[must_use]
    pub fn validates<T: Defined>(
        mut self,
        check: impl Fn(&T) -> Verdict + Send + Sync + 'static,
        change: fn(&Request, &T, &T) -> Vec<Refusal>,
    ) -> Self {
        let path = self.register::<T>(false);
        let defaults = self.defaults.iter().find(|(kind, _)| *kind == T::KIND);
        let defaults = defaults.map(|(_, defaults)| *defaults);
        // The old object may predate a default, which must not look like a change.
        let read = move |request: &Request, object: &Value| {
            let mut object = object.clone();
            if let Some(defaults) = defaults {
                defaults(request, &mut object);
            }
            T::decode(T::KIND.preferred_version(), object)
        };
        self.hooks = self.hooks.validate(path, move |request| {
            let old = match request.operation {
                Operation::Create => None,
                Operation::Update => Some(read(request, &request.old_object)),
                Operation::Delete | Operation::Connect => return Verdict::default(),
            };
            match (old, read(request, &request.object)) {
                (Some(Err(before)), Err(error)) if before == error => Verdict::default(),
                (_, Err(error)) => match error.split_once(": ") {
                    Some((field, message)) => Verdict::refuse(field, message),
                    None => Verdict::refuse("spec", error),
                },
                (None | Some(Err(_)), Ok(new)) => check(&new),
                (Some(Ok(old)), Ok(new)) => {
                    let (before, mut verdict) = (check(&old), check(&new));
                    verdict.refusals.retain(|it| !before.refusals.contains(it));
                    verdict.warnings.retain(|it| !before.warnings.contains(it));
                    verdict.refusals.extend(change(request, &old, &new));
                    verdict
                }
            }
        });
        self
    }

    fn register<T: Defined>(&mut self, mutating: bool) -> String {
        let (verb, role) = if mutating {
            ("mutate", "default")
        } else {
            ("validate", "validation")
        };
        let (group, kind) = (T::KIND.group(), T::KIND.kind().to_lowercase());
        let version = T::KIND.preferred_version();
        let path = format!("/{verb}-{}-{version}-{kind}", group.replace('.', "-"));
        self.registrations.push(Registration {
            name: format!("{role}.{kind}.{group}"),
            path: path.clone(),
            mutating,
            kind: T::KIND,
            version,
        });
        path
    }
}

/// Sets the field at a dotted path if it is missing, `""` or `0`. `false` counts as set.
pub fn set_default(object: &mut Value, field: &str, default: impl Into<Value>) {
    if path::get(object, field).is_none_or(|value| !value.is_boolean() && path::is_zero(value)) {
        path::put(object, field, default.into());
    }
}
