//! The permissions that follow from what the controllers declare.

use std::collections::{BTreeMap, BTreeSet};

use capstan_reconcile::Declaration;
use serde_json::{Value, json};

use crate::Manager;

const READ: &[&str] = &["get", "list", "watch"];
const ON_DEMAND: &[&str] = &["get", "list", "watch", "create", "patch", "delete"];
const EXTENSIONS: &str = "apiextensions.k8s.io";
const CRDS: &str = "customresourcedefinitions";

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub group: String,
    /// A plural, perhaps followed by `/` and a subresource.
    pub resource: String,
    pub verbs: Vec<&'static str>,
    /// Empty for every object.
    pub names: Vec<String>,
}

impl Rule {
    pub fn new(group: &str, resource: impl Into<String>, verbs: &[&'static str]) -> Self {
        Self {
            group: group.into(),
            resource: resource.into(),
            verbs: verbs.into(),
            names: Vec::new(),
        }
    }
}

pub(crate) fn manager_rules(manager: &Manager, declarations: &[Declaration]) -> Vec<Rule> {
    let mut rules = vec![
        Rule::new(EXTENSIONS, CRDS, READ),
        Rule::new("events.k8s.io", "events", &["create"]),
        Rule::new("authentication.k8s.io", "tokenreviews", &["create"]),
        Rule::new("authorization.k8s.io", "subjectaccessreviews", &["create"]),
    ];
    for declaration in declarations {
        let (group, plural) = (declaration.kind.group(), declaration.kind.plural());
        if !declaration.foreign {
            rules.push(Rule::new(group, format!("{plural}/status"), &["patch"]));
            // Where owner references are enforced, `blockOwnerDeletion` needs this on the owner.
            rules.push(Rule::new(
                group,
                format!("{plural}/finalizers"),
                &["update"],
            ));
        }
        for (group, plurals) in declaration.grants {
            rules.extend(plurals.iter().map(|it| Rule::new(group, *it, ON_DEMAND)));
        }
        for need in &declaration.needs {
            let kind = &need.kind;
            rules.push(Rule::new(kind.group(), kind.plural(), &need.verbs));
        }
    }
    if manager.migrates_crds {
        rules.extend(migration_rules(manager));
    }
    rules.extend(manager.permits.iter().cloned());
    rules
}

fn migration_rules(manager: &Manager) -> Vec<Rule> {
    let (mut rules, mut names) = (Vec::new(), Vec::new());
    for crd in manager.api.crds() {
        let (group, plural) = (&crd.spec.group, &crd.spec.names.plural);
        rules.push(Rule::new(group, plural, &["list", "patch"]));
        if crd.spec.versions.iter().any(|it| it.subresources.is_some()) {
            rules.push(Rule::new(group, format!("{plural}/status"), &["patch"]));
        }
        names.extend(crd.metadata.name);
    }
    for resource in [CRDS.into(), format!("{CRDS}/status")] {
        rules.push(Rule {
            names: names.clone(),
            ..Rule::new(EXTENSIONS, resource, &["patch"])
        });
    }
    rules
}

pub(crate) fn lease_rules() -> Vec<Rule> {
    let verbs = ["create", "get", "list", "patch", "watch"];
    vec![Rule::new("coordination.k8s.io", "leases", &verbs)]
}

/// All that `plan` needs: the manager's reads, and a look at the kinds that it would not serve.
pub(super) fn plan_rules(manager: &Manager, declarations: &[Declaration]) -> Vec<Rule> {
    let mut rules = manager_rules(manager, declarations);
    for rule in &mut rules {
        rule.verbs.retain(|verb| READ.contains(verb));
    }
    rules.retain(|rule| !rule.verbs.is_empty());
    for (kind, _) in &manager.unsupported_kinds {
        rules.push(Rule::new(kind.group(), kind.plural(), &["list"]));
    }
    rules
}

/// A role's `rules`, in a stable order, with resources that share their verbs listed together.
pub(super) fn render(rules: &[Rule]) -> Value {
    let mut verbs = BTreeMap::<_, BTreeSet<&str>>::new();
    for rule in rules {
        let key = (&rule.group, &rule.names, &rule.resource);
        verbs.entry(key).or_default().extend(&rule.verbs);
    }
    let mut resources = BTreeMap::<_, Vec<_>>::new();
    for ((group, names, resource), verbs) in verbs {
        let key = (group, names, verbs);
        resources.entry(key).or_default().push(resource);
    }
    let rules = resources.into_iter().map(|((group, names, verbs), list)| {
        let mut rule = json!({"apiGroups": [group], "resources": list, "verbs": verbs});
        if !names.is_empty() {
            rule["resourceNames"] = json!(names);
        }
        rule
    });
    rules.collect()
}
