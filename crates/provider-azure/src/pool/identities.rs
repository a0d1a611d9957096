//! A scale set's identities, to which others add: Azure Policy does, for its agents.

use std::collections::BTreeSet;

use capstan_azure_api::machine::{SYSTEM_ASSIGNED, USER_ASSIGNED};
use serde_json::{Map, Value, json};

/// Each identity of a scale set's `identity`: its resource id, or the word for the set's own.
pub fn names(identity: &Value) -> impl Iterator<Item = &str> {
    let kinds = identity["type"].as_str().unwrap_or_default();
    let system = kinds.contains(SYSTEM_ASSIGNED).then_some(SYSTEM_ASSIGNED);
    let assigned = identity["userAssignedIdentities"].as_object();
    let assigned = assigned.into_iter().flat_map(Map::keys).map(String::as_str);
    system.into_iter().chain(assigned)
}

/// `wanted`, with those that the spec has never named. `own` are those that it has, in lower case.
pub fn with_others(wanted: &Value, existing: &Value, own: &BTreeSet<String>) -> Value {
    let others = names(existing).filter(|it| !own.contains(&it.to_lowercase()));
    let all = names(wanted).chain(others);
    let mut assigned: Map<_, _> = all.map(|it| (it.to_owned(), json!({}))).collect();
    let kind = match (assigned.remove(SYSTEM_ASSIGNED), assigned.is_empty()) {
        (None, true) if existing.is_null() => return Value::Null,
        (None, true) => return json!({"type": "None"}),
        (Some(_), true) => return json!({"type": SYSTEM_ASSIGNED}),
        (None, false) => USER_ASSIGNED,
        (Some(_), false) => "SystemAssigned, UserAssigned",
    };
    json!({"type": kind, "userAssignedIdentities": assigned})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_spec_has_named_is_removed() {
        let of = |kind, ids| json!({"type": kind, "userAssignedIdentities": ids});
        let (both, own) = ("SystemAssigned, UserAssigned", ["/old", "/new"]);
        let own = own.map(String::from).into();
        let wanted = of(USER_ASSIGNED, json!({"/new": {}}));
        let existing = of(both, json!({"/OLD": {}, "/theirs": {"clientId": "c"}}));
        assert_eq!(
            with_others(&wanted, &existing, &own),
            of(both, json!({"/new": {}, "/theirs": {}}))
        );
        let none = Value::Null;
        assert_eq!(with_others(&none, &wanted, &own), json!({"type": "None"}));
        assert_eq!(with_others(&none, &none, &own), none);
    }
}
