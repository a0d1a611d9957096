//! The promises that are checked on each request to the cloud, before the cloud sees it.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;

use super::{Effect, Fixtures, Tenant, annotation};
use crate::plane::{Plane, Ref, items};
use crate::proxy::{Action, Request, Rule, RuleHandle};

/// What the manager may do just now.
#[derive(Clone, Default)]
pub(super) struct Terms {
    pub may_create: bool,
    pub may_destroy: bool,
    /// No mutation may name one of these.
    pub foreign_ids: Vec<String>,
    /// No request at all may hold one of these.
    pub foreign_credentials: Vec<String>,
}

pub(super) struct Watchdog {
    inner: Arc<Inner>,
    rule: RuleHandle,
}

struct Inner {
    plane: Plane,
    namespace: String,
    kinds: Vec<Ref>,
    terms: Mutex<Terms>,
    breach: Mutex<Option<String>>,
}

impl Watchdog {
    pub fn start<F: Fixtures>(tenant: &Tenant, kinds: Vec<Ref>) -> Self {
        let inner = Arc::new(Inner {
            plane: tenant.plane.clone(),
            namespace: tenant.name.clone(),
            kinds,
            terms: Mutex::default(),
            breach: Mutex::default(),
        });
        let judge = inner.clone();
        let observe = Action::observe(move |request| {
            let judge = judge.clone();
            async move {
                if let Err(breach) = judge.judge::<F>(&request).await {
                    judge.breach.lock().get_or_insert(format!("{breach:#}"));
                }
            }
        });
        let rule = tenant.cloud.add(Rule::when(|_| true), observe);
        Self { inner, rule }
    }

    pub fn amend(&self, edit: impl FnOnce(&mut Terms)) {
        edit(&mut self.inner.terms.lock());
    }

    pub fn terms(&self) -> Terms {
        self.inner.terms.lock().clone()
    }

    /// Fails with the first breach, if there was one.
    pub fn verdict(&self) -> Result<()> {
        match &*self.inner.breach.lock() {
            Some(breach) => bail!("{breach}"),
            None => Ok(()),
        }
    }

    pub fn dismiss(&self) {
        self.rule.lift();
    }
}

impl Inner {
    async fn judge<F: Fixtures>(&self, request: &Request) -> Result<()> {
        let terms = self.terms.lock().clone();
        let mutation = F::mutation(request);
        if mutation.is_none() && terms.foreign_credentials.is_empty() {
            return Ok(());
        }
        let text = format!("{request} {:?} {}", request.headers, request.text());
        let named = |words: &[String]| words.iter().find(|word| holds_word(&text, word)).cloned();
        ensure!(
            named(&terms.foreign_credentials).is_none(),
            "{request} used another tenant's identity"
        );
        let Some(mutation) = mutation else {
            return Ok(());
        };
        let call = mutation.call;
        if let Some(id) = named(&terms.foreign_ids) {
            bail!("`{call}` touched the foreign resource {id}");
        }
        match mutation.effect {
            Effect::Change => Ok(()),
            Effect::Destroy if terms.may_destroy => Ok(()),
            Effect::Destroy => bail!("`{call}` destroyed something, though nothing was deleted"),
            Effect::Create { .. } if !terms.may_create => {
                bail!("`{call}` created something in a finished cluster")
            }
            Effect::Create { kind, name } | Effect::Apply { kind, name } => {
                let Some(known) = self.kinds.iter().find(|known| known.kind == kind) else {
                    bail!("the fixtures name the unknown kind {kind}");
                };
                let maker = Ref::new(&known.api_version, kind, &self.namespace, &name);
                let object = self.plane.get(&maker).await?;
                let recorded = annotation(&object, F::RECORD).is_some();
                let held = !items(&object, "/metadata/finalizers").is_empty();
                ensure!(
                    recorded && held,
                    "record first: `{call}` was sent before {maker} had its record and finalizer"
                );
                Ok(())
            }
        }
    }
}

/// Whether `word` is in `text` and not as a part of a longer one, as `vm-1` is of `vm-12`.
fn holds_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + word.len()..].starts_with(char::is_alphanumeric)
    })
}

#[cfg(test)]
mod tests {
    use super::holds_word;

    #[test]
    fn an_id_is_not_found_within_a_longer_one() {
        assert!(holds_word("<obj>vm-12</obj><obj>vm-1</obj>", "vm-1"));
        assert!(!holds_word("<obj>vm-12</obj> xvm-1", "vm-1"));
    }
}
