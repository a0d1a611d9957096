use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Limits, Request, Verdict};

pub(crate) const CONVERT_PATH: &str = "/convert";

type Admit = dyn Fn(&Request, &mut Value) -> Verdict + Send + Sync;
pub(crate) type Convert = dyn Fn(Value, &str) -> Result<Value, String> + Send + Sync;

/// A provider's webhooks, by URL path. Hooks that share a path all run, in the order added.
#[derive(Default)]
pub struct Hooks {
    admission: BTreeMap<String, Vec<Box<Admit>>>,
    pub(crate) conversion: Option<Box<Convert>>,
    skips_managed_fields: bool,
}

impl Hooks {
    /// Adds a hook that edits the object in place. It is skipped when the request has no object.
    #[must_use]
    pub fn mutate(
        self,
        path: impl Into<String>,
        hook: impl Fn(&Request, &mut Value) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        self.add(
            path.into(),
            Box::new(move |request, object| match object {
                Value::Null => Verdict::default(),
                object => hook(request, object),
            }),
        )
    }

    /// Adds a hook that admits or refuses.
    #[must_use]
    pub fn validate(
        self,
        path: impl Into<String>,
        hook: impl Fn(&Request) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        self.add(path.into(), Box::new(move |request, _| hook(request)))
    }

    /// Sets the hook at `/convert`, which gets one object and the `apiVersion` wanted.
    #[must_use]
    pub fn convert(
        mut self,
        hook: impl Fn(Value, &str) -> Result<Value, String> + Send + Sync + 'static,
    ) -> Self {
        self.conversion = Some(Box::new(hook));
        self
    }

    /// Shows no hook an object's managed fields, which are most of it. The API server keeps them:
    /// an edit is sent as a patch, and of converted metadata it takes only labels and annotations.
    #[must_use]
    pub fn without_managed_fields(mut self) -> Self {
        self.skips_managed_fields = true;
        self
    }

    /// Every path that is answered.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let convert = self.conversion.as_ref().map(|_| CONVERT_PATH);
        self.admission.keys().map(String::as_str).chain(convert)
    }

    /// Runs the admission hooks at `path`, if there are any, and returns the object as edited.
    pub fn admit(&self, path: &str, request: &Request) -> Option<(Verdict, Value)> {
        let hooks = self.admission.get(path)?;
        let mut object = request.object.clone();
        let mut all = Verdict::default();
        for hook in hooks {
            let verdict = hook(request, &mut object);
            all.refusals.extend(verdict.refusals);
            all.warnings.extend(verdict.warnings);
        }
        Some((all, object))
    }

    /// The HTTP routes for these hooks, under the size limits in `limits`.
    pub fn into_router(self, limits: Limits) -> axum::Router {
        crate::router::new(self, limits)
    }

    /// An object of a review, as the hooks are to see it.
    pub(crate) fn parse(&self, object: &RawValue) -> serde_json::Result<Value> {
        if self.skips_managed_fields
            && let Ok(object) = capstan_gate::wire::object(object.get().as_bytes())
        {
            return Ok(object);
        }
        serde_json::from_str(object.get())
    }

    fn add(mut self, path: String, hook: Box<Admit>) -> Self {
        self.admission.entry(path).or_default().push(hook);
        self
    }
}
