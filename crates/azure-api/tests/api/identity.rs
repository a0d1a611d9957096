//! Admission of AzureClusterIdentity, and whom it lets in.

use std::collections::BTreeMap;

use capstan_azure_api::Gates;
use capstan_azure_api::identity::AllowedNamespaces;
use serde_json::{Value, json};

use crate::cluster::{admit, with};

fn identity(spec: Value) -> Value {
    let least = json!({"type": "WorkloadIdentity", "clientID": "c", "tenantID": "t"});
    json!({"spec": with(least, spec)})
}

#[test]
fn each_fault_names_its_field() {
    let refused = |old: Option<&Value>, spec| {
        admit(
            Gates::default(),
            "azureclusteridentity",
            old,
            identity(spec),
        )
        .1
    };
    let malformed = json!({"matchExpressions": [{"key": "a", "operator": "In"}]});
    for (spec, field) in [
        (json!({"resourceID": "/x"}), "resourceID"),
        (json!({"certPath": "/x"}), "certPath"),
        (json!({"type": "ServicePrincipal"}), "clientSecret.name"),
        (
            json!({"type": "UserAssignedIdentityCredential"}),
            "userAssignedIdentityCredentialsPath",
        ),
        (
            json!({"userAssignedIdentityCredentialsCloudType": "china"}),
            "userAssignedIdentityCredentialsCloudType",
        ),
        (
            json!({"allowedNamespaces": {"selector": malformed}}),
            "allowedNamespaces.selector",
        ),
    ] {
        assert_eq!(refused(None, spec.clone()), [format!("spec.{field}")]);
        assert_eq!(refused(Some(&identity(spec.clone())), spec), [""; 0]);
    }
    let old = identity(json!({}));
    assert_eq!(
        refused(Some(&old), json!({"type": "UserAssignedMSI"})),
        ["spec.type"]
    );
}

#[test]
fn only_an_empty_object_allows_every_namespace() {
    let labels = BTreeMap::from([("team".to_owned(), "a".to_owned())]);
    for (allowed, wanted) in [
        (json!({}), true),
        (json!({"list": null}), true),
        (json!({"list": []}), false),
        (json!({"selector": {}}), false),
        (json!({"list": ["other"], "selector": {}}), false),
        (
            json!({"list": ["own"], "selector": {"matchLabels": {"team": "b"}}}),
            true,
        ),
        (
            json!({"list": ["other"], "selector": {"matchLabels": {"team": "a"}}}),
            true,
        ),
        (json!({"selector": {"matchLabels": {"team": "b"}}}), false),
    ] {
        let parsed: AllowedNamespaces = serde_json::from_value(allowed.clone()).unwrap();
        let is_allowed = parsed.names("own") || parsed.selects(&labels).unwrap();
        assert_eq!(is_allowed, wanted, "{allowed}");
    }
}
