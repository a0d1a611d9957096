//! What the manager's service account may not do, of all that `manifests` would grant it.

use std::collections::{BTreeMap, BTreeSet};

use capstan_cache::Kind;
use capstan_gate::wire::Failure;
use capstan_reconcile::Declaration;
use futures::{StreamExt, TryStreamExt};
use serde_json::json;

use super::{Finding, Severity};
use crate::Manager;
use crate::client::review;
use crate::commands::inventory::Inventory;
use crate::flags::common;
use crate::manifests::{lease_rules, manager_rules};

const AT_ONCE: usize = 8;
/// Groups of ours to ask about whose resources lie in no namespace.
const CLUSTER_GROUPS: [&str; 3] = [
    "apiextensions.k8s.io",
    "authentication.k8s.io",
    "authorization.k8s.io",
];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Question<'a> {
    group: String,
    resource: String,
    verb: &'static str,
    namespace: Option<&'a str>,
    name: Option<String>,
}

pub(super) struct Denials {
    account: String,
    /// The verbs denied, by resource as `plural.group`.
    verbs: Result<BTreeMap<String, BTreeSet<&'static str>>, Failure>,
}

pub(super) async fn examine(
    manager: &Manager,
    inventory: &Inventory<'_>,
    declarations: &[Declaration],
    account: &str,
) -> Denials {
    let home = inventory.config.own_namespace().unwrap_or_default();
    let user = format!("system:serviceaccount:{home}:{account}");
    let of_home = format!("system:serviceaccounts:{home}");
    let groups = ["system:authenticated", "system:serviceaccounts", &of_home];
    let ask = async |question: Question<'_>| {
        let (plural, subresource) = match question.resource.split_once('/') {
            Some((plural, subresource)) => (plural, Some(subresource)),
            None => (question.resource.as_str(), None),
        };
        let spec = json!({"user": user, "groups": groups, "resourceAttributes": {
            "group": question.group,
            "resource": plural,
            "subresource": subresource,
            "verb": question.verb,
            "namespace": question.namespace,
            "name": question.name,
        }});
        let is_allowed = review::is_allowed(&inventory.client, spec).await?;
        let denied = (
            qualified(&question.resource, &question.group),
            question.verb,
        );
        Ok((!is_allowed).then_some(denied))
    };
    let answers = futures::stream::iter(questions(manager, inventory, declarations))
        .map(ask)
        .buffer_unordered(AT_ONCE);
    let answers: Result<Vec<_>, Failure> = answers.try_collect().await;
    let verbs = answers.map(|answers| {
        let mut verbs = BTreeMap::<_, BTreeSet<_>>::new();
        for (resource, verb) in answers.into_iter().flatten() {
            verbs.entry(resource).or_default().insert(verb);
        }
        verbs
    });
    Denials {
        account: format!("{home}/{account}"),
        verbs,
    }
}

fn questions<'a>(
    manager: &Manager,
    inventory: &'a Inventory<'_>,
    declarations: &[Declaration],
) -> BTreeSet<Question<'a>> {
    let config = inventory.config;
    let needs = || declarations.iter().flat_map(|it| &it.needs);
    let in_scope = manager_rules(manager, declarations)
        .into_iter()
        .map(|rule| {
            let plural = rule.resource.split('/').next().unwrap_or_default();
            let is_global = CLUSTER_GROUPS.contains(&rule.group.as_str())
                || needs().any(|need| need.kind.plural() == plural && !need.kind.is_namespaced());
            let namespace = config.optional(common::NAMESPACE).filter(|_| !is_global);
            (rule, namespace)
        });
    let for_lease = lease_rules().into_iter();
    let for_lease = for_lease.map(|rule| (rule, config.lease_namespace()));
    let mut questions = BTreeSet::new();
    for (rule, namespace) in in_scope.chain(for_lease) {
        questions.extend(rule.verbs.iter().map(|verb| Question {
            group: rule.group.clone(),
            resource: rule.resource.clone(),
            verb,
            namespace,
            name: rule.names.first().cloned(),
        }));
    }
    questions
}

fn qualified(resource: &str, group: &str) -> String {
    match (resource.split_once('/'), group) {
        (_, "") => resource.into(),
        (Some((plural, subresource)), _) => format!("{plural}.{group}/{subresource}"),
        (None, _) => format!("{resource}.{group}"),
    }
}

impl Denials {
    pub fn forbids_reading(&self, kind: &Kind) -> bool {
        let resource = qualified(kind.plural(), kind.group());
        let denied = self.verbs.as_ref().ok().and_then(|all| all.get(&resource));
        denied.is_some_and(|verbs| verbs.contains("list") || verbs.contains("watch"))
    }

    pub fn findings(&self, manager: &Manager) -> Option<Finding> {
        let finding = |severity, state, why, cure| Finding {
            severity,
            subject: format!("ServiceAccount {}", self.account),
            state,
            since: None,
            why,
            cure,
        };
        match &self.verbs {
            Ok(denied) if denied.is_empty() => None,
            Ok(denied) => {
                let each = denied.iter().map(|(resource, verbs)| {
                    format!("{} {resource}", Vec::from_iter(verbs.clone()).join(", "))
                });
                let why = format!("it may not {}", each.collect::<Vec<_>>().join("; "));
                let cure = format!(
                    "apply the roles from `{} manifests`; if the manager runs as another account, \
                     give doctor --manager-namespace and --service-account",
                    manager.program()
                );
                Some(finding(Severity::Problem, "Forbidden", why, cure))
            }
            Err(failure) => Some(finding(
                Severity::Unchecked,
                "PermissionsUnknown",
                failure.to_string(),
                "run doctor as a user who may create subjectaccessreviews".into(),
            )),
        }
    }
}
