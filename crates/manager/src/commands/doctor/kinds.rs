//! Which kinds can be read, and their objects.

use std::collections::{BTreeMap, BTreeSet};

use capstan_cache::{Cause, Key, Kind, Unavailable};
use capstan_reconcile::Declaration;
use futures::future::join_all;

use super::{Finding, Severity};
use crate::Manager;
use crate::commands::inventory::{Inventory, Object};

/// Each declared kind, with its objects if a controller reconciles them.
pub(super) struct Survey(BTreeMap<Kind, Result<Vec<Object>, Unavailable>>);

pub(super) async fn survey(inventory: &Inventory<'_>, declarations: &[Declaration]) -> Survey {
    let needs = declarations.iter().flat_map(|it| &it.needs);
    let kinds: BTreeSet<_> = needs.map(|need| need.kind.clone()).collect();
    let look = async |kind: Kind| {
        let is_own = declarations.iter().any(|it| it.kind == kind && !it.foreign);
        let found = match inventory.probe(&kind).await {
            Ok(()) if is_own => inventory.objects(&kind).await,
            other => other.map(|()| Vec::new()),
        };
        (kind, found)
    };
    let found = join_all(kinds.into_iter().map(look)).await;
    Survey(found.into_iter().collect())
}

impl Survey {
    pub fn objects(&self, kind: &Kind) -> &[Object] {
        match self.0.get(kind) {
            Some(Ok(objects)) => objects,
            _ => &[],
        }
    }

    /// Why the manager cannot read a kind. What our own user is forbidden says nothing of that.
    pub fn lack(&self, kind: &Kind) -> Option<&'static str> {
        let missing = self.0.get(kind)?.as_ref().err()?;
        (missing.cause != Cause::Forbidden).then(|| missing.reason())
    }

    pub fn findings(&self, manager: &Manager, declarations: &[Declaration]) -> Vec<Finding> {
        let finding = |missing: &Unavailable| {
            let requires = |it: &&Declaration| {
                let mut needs = it.needs.iter();
                needs.any(|need| need.kind == missing.kind && need.required)
            };
            let waiting: Vec<_> = declarations.iter().filter(requires).collect();
            let names: Vec<_> = waiting.iter().map(|it| it.name.as_str()).collect();
            // A controller for another project's kind has no work until that is installed.
            let is_needed = waiting.iter().any(|it| !it.foreign);
            let mut finding = unreadable(missing, manager);
            if missing.cause == Cause::Forbidden {
                return finding;
            }
            finding.why += &match names.is_empty() {
                true => "; only objects that refer to it wait".into(),
                false => format!("; waiting for it: {}", names.join(", ")),
            };
            if missing.cause == Cause::Absent && !is_needed {
                finding.severity = Severity::Note;
            }
            finding
        };
        let missing = self.0.values().filter_map(|found| found.as_ref().err());
        missing.map(finding).collect()
    }
}

/// Objects of kinds that only the Go provider reconciles.
pub(super) async fn unsupported(manager: &Manager, inventory: &Inventory<'_>) -> Vec<Finding> {
    let look = async |(kind, cure): &(Kind, &str)| {
        let finding = |severity, subject, since| Finding {
            severity,
            subject,
            state: "Unsupported",
            since,
            why: format!("this provider does not reconcile {kind}"),
            cure: (*cure).into(),
        };
        let in_use = |Object { metadata, .. }: Object| {
            let subject = format!("{} {}", kind.kind(), Key::of(&metadata));
            let since = metadata.creation_timestamp.map(|time| time.0);
            finding(Severity::Problem, subject, since)
        };
        match inventory.objects(kind).await {
            Ok(objects) if objects.is_empty() => {
                vec![finding(Severity::Note, kind.to_string(), None)]
            }
            Ok(objects) => objects.into_iter().map(in_use).collect(),
            Err(missing) if missing.cause == Cause::Absent => Vec::new(),
            Err(missing) => vec![unreadable(&missing, manager)],
        }
    };
    let found = join_all(manager.unsupported_kinds.iter().map(look)).await;
    found.into_iter().flatten().collect()
}

fn unreadable(missing: &Unavailable, manager: &Manager) -> Finding {
    let text = missing.to_string();
    let (why, cure) = text.split_once(": ").unwrap_or((&text, ""));
    let mut ours = manager.api.crds().into_iter();
    let is_ours = ours.any(|crd| crd.metadata.name == Some(missing.kind.crd_name()));
    let (severity, why, cure) = match &missing.cause {
        Cause::Forbidden => (
            Severity::Unchecked,
            "this kubeconfig's user may not list it",
            "run doctor as a user who may, or give --namespace".into(),
        ),
        Cause::Failing(_) => (
            Severity::Problem,
            text.as_str(),
            "if its conversion webhook is down, start the manager that serves it".into(),
        ),
        _ if is_ours => {
            let cure = format!("{cure}, which `{} crds` prints", manager.program());
            (Severity::Problem, why, cure)
        }
        _ => (Severity::Problem, why, cure.into()),
    };
    Finding {
        severity,
        subject: missing.kind.to_string(),
        state: missing.reason(),
        since: None,
        why: why.into(),
        cure,
    }
}
