//! The every-field test: no spec field may be accepted and then ignored.
//!
//! A [`Ledger`] starts with every leaf of a kind's `spec` open. A test closes each one by showing
//! what it did in the simulator, or that admission refuses it by name, and [`Ledger::finish`] lists
//! the rest. So a field that is added to a type fails the test until it is given an effect.
//!
//! Paths start below `spec`, and `[]` stands for every item of a list, or every value of a map, of
//! objects: `rootVolume.size`, `subnets[].id`. Other lists and maps are leaves. A path may stop
//! short of the leaves, and then stands for those below it that the object sets.
//!
//! ```text
//! let mut ledger = Ledger::new(provider.crds(), "AWSMachine")?;
//! ledger.of(&machine)
//!     .equals("rootVolume.size", &volume["size"])
//!     .carried(&["instanceType", "placement"], &run_instances_request)
//!     .shown("publicIP", instance["publicIp"].is_string());
//! ledger.refused(&plane, &machine_that_sets_it, "outpostARN").await;
//! ledger.finish()
//! ```

mod paths;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use http::Method;
use serde_json::{Value, json};

use crate::plane::{Api, Ref, Refused, text};
use crate::tools;
use paths::{is_within, leaves, scalars, values};

/// Shorter text could occur in any evidence.
const DISTINCTIVE: usize = 3;

/// What is known of each spec field of one kind. Mismatches are collected, and told all at once.
pub struct Ledger {
    kind: String,
    fields: BTreeSet<String>,
    open: BTreeSet<String>,
    problems: Vec<String>,
}

impl Ledger {
    pub fn new(crds: &[Value], kind: &str) -> Result<Self> {
        let fields = spec_fields(crds, kind)?;
        Ok(Self {
            kind: kind.into(),
            open: fields.clone(),
            fields,
            problems: Vec::new(),
        })
    }

    /// The ledger of a template. Core copies its metadata, and each field that `stamped` has too,
    /// into an object of that kind, whose own ledger answers for them.
    pub fn of_template(crds: &[Value], kind: &str, stamped: &str) -> Result<Self> {
        let (mut ledger, copied) = (Self::new(crds, kind)?, spec_fields(crds, stamped)?);
        ledger.open.retain(|field| {
            let copied = |field| copied.contains(field);
            !is_within(field, "template.metadata")
                && !field.strip_prefix("template.spec.").is_some_and(copied)
        });
        Ok(ledger)
    }

    /// Takes evidence of what the fields of this object did.
    pub fn of<'a>(&'a mut self, object: &'a Value) -> Evidence<'a> {
        if object["kind"] != self.kind.as_str() {
            let problem = format!("evidence was given for a {}", object["kind"]);
            self.problems.push(problem);
        }
        Evidence {
            ledger: self,
            spec: &object["spec"],
        }
    }

    /// Closes all that lies at `path` if the API server will not create `object`, which sets it,
    /// and names the field in saying so.
    pub async fn refused(&mut self, api: &Api, object: &Value, path: &str) {
        let url = Ref::from(object).collection() + "?dryRun=All";
        let reply = api.request(Method::POST, &url, Some(object)).await;
        let refusal = reply.as_ref().err().and_then(|it| it.downcast_ref());
        match refusal {
            Some(Refused { message, .. }) if paths::is_named(message, path) => {
                self.set_in(&object["spec"], path);
                self.open.retain(|field| !is_within(field, path));
            }
            _ => {
                let reply = reply.map(|_| "admitted").map_err(|it| it.to_string());
                self.problems
                    .push(format!("{path} is not refused by name: {reply:?}"));
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        let open = self.open.iter();
        let open = open.map(|field| format!("{field} is neither exercised nor refused"));
        let problems: Vec<_> = self.problems.into_iter().chain(open).collect();
        ensure!(
            problems.is_empty(),
            "{}:\n  {}",
            self.kind,
            problems.join("\n  ")
        );
        Ok(())
    }

    /// The leaves at or below `path` that `spec` sets. There must be one.
    fn set_in(&mut self, spec: &Value, path: &str) -> Vec<String> {
        let within = self.fields.iter().filter(|field| is_within(field, path));
        let set = within.filter(|field| !values(spec, field).is_empty());
        let set: Vec<_> = set.cloned().collect();
        if set.is_empty() {
            let problem = format!("{path} is no field, or the object does not set it");
            self.problems.push(problem);
        }
        set
    }
}

/// One object, whose fields are matched with their effects.
pub struct Evidence<'a> {
    ledger: &'a mut Ledger,
    spec: &'a Value,
}

impl Evidence<'_> {
    /// The simulator holds the field's very value; a list of the values if the path has `[]`.
    /// Numbers and booleans also match their text, as XML gives them.
    pub fn equals(&mut self, path: &str, observed: impl serde::Serialize) -> &mut Self {
        let (wanted, observed) = (paths::value(self.spec, path), json!(observed));
        let mismatch = (!paths::is_same(&wanted, &observed))
            .then(|| format!("is {wanted}, but {observed} was observed"));
        self.close(path, mismatch)
    }

    /// As [`Self::equals`], for each pair of a field and its path in `observed`.
    pub fn mapped(&mut self, observed: &Value, pairs: &[(&str, &str)]) -> &mut Self {
        for (field, there) in pairs {
            self.equals(field, paths::value(observed, there));
        }
        self
    }

    /// Every value at these paths, and every key of a map, occurs in `evidence`, which is what the
    /// simulator received or holds. Booleans and very short values prove nothing that way.
    pub fn carried(&mut self, paths: &[&str], evidence: &str) -> &mut Self {
        for path in paths {
            for field in self.ledger.set_in(self.spec, path) {
                let parts = values(self.spec, &field).into_iter().flat_map(scalars);
                let parts: Vec<_> = parts.filter(|part| is_distinctive(part)).collect();
                let mismatch = match parts.iter().find(|part| !evidence.contains(*part)) {
                    Some(part) => Some(format!("is {part:?}, which the evidence lacks")),
                    None if parts.is_empty() => Some("is too plain; use equals or shown".into()),
                    None => None,
                };
                self.close(&field, mismatch);
            }
        }
        self
    }

    /// `holds` is the test's own check of an effect that the field has, and that its absence or
    /// its default would not have.
    pub fn shown(&mut self, path: &str, holds: bool) -> &mut Self {
        self.close(path, (!holds).then(|| "did not have its effect".into()))
    }

    fn close(&mut self, path: &str, mismatch: Option<String>) -> &mut Self {
        for field in self.ledger.set_in(self.spec, path) {
            self.ledger.open.remove(&field);
        }
        let problem = mismatch.map(|mismatch| format!("{path} {mismatch}"));
        self.ledger.problems.extend(problem);
        self
    }
}

fn is_distinctive(part: &str) -> bool {
    part.len() >= DISTINCTIVE && !["true", "false"].contains(&part)
}

fn spec_fields(crds: &[Value], kind: &str) -> Result<BTreeSet<String>> {
    let crd = crds.iter().find(|crd| crd["spec"]["names"]["kind"] == kind);
    let versions = crd.and_then(|crd| crd["spec"]["versions"].as_array());
    let stored = versions.and_then(|all| all.iter().find(|it| it["storage"] == true));
    let stored = stored.with_context(|| format!("there is no CRD of {kind}"))?;
    let spec = &stored["schema"]["openAPIV3Schema"]["properties"]["spec"];
    Ok(leaves(spec, "").into_iter().collect())
}

/// Fails unless each kind is walked under `tests/`, by a function named `every_field_of_<kind>`.
pub fn ensure_every_kind_is_walked(crds: &[Value]) -> Result<()> {
    let sources = sources(&tools::checkout().join("tests"))?;
    let kinds = crds.iter().map(|crd| text(crd, "/spec/names/kind"));
    let is_walked = |kind: &&str| {
        let test = format!("fn every_field_of_{}(", kind.to_lowercase());
        sources.contains(&test)
    };
    let left: Vec<_> = kinds.filter(|it| !is_walked(it)).collect();
    ensure!(left.is_empty(), "no test walks the fields of {left:?}");
    Ok(())
}

fn sources(folder: &Path) -> Result<String> {
    let mut all = String::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            all += &sources(&path)?;
        } else if path.extension().is_some_and(|it| it == "rs") {
            all += &fs::read_to_string(&path)?;
        }
    }
    Ok(all)
}
