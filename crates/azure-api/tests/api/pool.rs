//! Admission of AzureMachinePool and AzureMachinePoolMachine.

use serde_json::{Value, json};

use crate::machine::{admit, hardware, patched};

const KIND: &str = "azuremachinepool";

fn pool(patch: &Value) -> Value {
    patched(
        json!({"location": "westeurope", "template": hardware()}),
        patch,
    )
}

#[test]
fn defaults_are_upstreams() {
    let (spec, refused) = admit(
        KIND,
        None,
        pool(&json!({"template": {"subnetName": "nodes"}})),
    );
    assert_eq!(refused, [""; 0]);
    let wanted = pool(&json!({"template": {
        "networkInterfaces": [{"subnetName": "nodes", "privateIPConfigs": 1}],
        "diagnostics": {"boot": {"storageAccountType": "Managed"}},
        "osDisk": {"cachingType": "None"},
    }}));
    assert_eq!(spec, wanted);
}

#[test]
fn each_fault_names_its_field() {
    let limits = |surge, unavailable| json!({"strategy": {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}});
    for (patch, field) in [
        (
            limits(json!(0), json!(0)),
            "strategy.rollingUpdate.maxUnavailable",
        ),
        (
            limits(json!("many"), json!("10%")),
            "strategy.rollingUpdate.maxSurge",
        ),
        (
            limits(json!(1), json!(-1)),
            "strategy.rollingUpdate.maxUnavailable",
        ),
        (
            json!({"template": {"terminateNotificationTimeout": 4}}),
            "template.terminateNotificationTimeout",
        ),
        (json!({"template": {"image": {}}}), "template.image"),
        (
            json!({"identity": "UserAssigned"}),
            "userAssignedIdentities",
        ),
    ] {
        assert_eq!(
            admit(KIND, None, pool(&patch)).1,
            [format!("spec.{field}")],
            "{patch}"
        );
    }
}

#[test]
fn what_azure_fixes_cannot_change() {
    let made =
        json!({"providerID": "azure:///x", "template": {"disableVMBootstrapExtension": false}});
    let (old, _) = admit(KIND, None, pool(&made));
    let refused = |patch| admit(KIND, Some(&old), patched(old.clone(), &patch)).1;
    let allowed = json!({"location": "West Europe", "identity": "SystemAssigned", "template": {"vmSize": "other"}});
    assert_eq!(refused(allowed), [""; 0]);
    assert_eq!(
        refused(json!({"orchestrationMode": "Flexible"})),
        ["spec.orchestrationMode"]
    );
    let unset = json!({"template": {"disableVMBootstrapExtension": null}});
    assert_eq!(
        refused(unset),
        ["spec.template.disableVMBootstrapExtension"]
    );
}

#[test]
fn a_member_keeps_its_provider_id() {
    let (old, new) = (json!({"providerID": "a"}), json!({"providerID": "b"}));
    assert_eq!(
        admit("azuremachinepoolmachine", Some(&old), new).1,
        ["spec.providerID"]
    );
}
