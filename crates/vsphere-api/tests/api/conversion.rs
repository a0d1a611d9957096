//! What each version says, which a round trip alone cannot show.

use capstan_api::CONVERSION_DATA;
use serde_json::json;

use crate::{convert, object};

#[test]
fn a_machine_reads_as_upstream_converts_it() {
    let spoke = object(
        "v1beta1",
        "VSphereMachine",
        json!({
            "spec": {
                "template": "t",
                "thumbprint": "",
                "cloneMode": "",
                "numCPUs": 0,
                "numCoresPerSocket": 0,
                "failureDomain": "a",
                "namingStrategy": {"template": "x"},
                "guestSoftPowerOffTimeout": "1m30.5s",
                "network": {"devices": [{"networkName": "n", "dhcp4": true, "dhcp6": false}]},
            },
            "status": {"ready": true, "failureReason": "r", "failureMessage": "m"},
        }),
    );
    let hub = convert(&spoke, "v1beta2");
    assert_eq!(
        hub["spec"],
        json!({
            "template": "t",
            "naming": {"template": "x"},
            "guestSoftPowerOffTimeoutSeconds": 90,
            "network": {"devices": [{"networkName": "n", "dhcp4": true}]},
        })
    );
    assert_eq!(
        hub["status"],
        json!({
            "initialization": {"provisioned": true},
            "deprecated": {"v1beta1": {"failureReason": "r", "failureMessage": "m"}},
        })
    );
}

#[test]
fn edits_at_v1beta2_win_and_the_rest_keeps_its_spelling() {
    let spec = json!({"guestSoftPowerOffTimeout": "300s", "failureDomain": "a", "thumbprint": ""});
    let mut hub = convert(
        &object("v1beta1", "VSphereMachine", json!({"spec": spec})),
        "v1beta2",
    );
    hub["spec"]["thumbprint"] = json!("t");
    assert_eq!(
        convert(&hub, "v1beta1")["spec"],
        json!({"guestSoftPowerOffTimeout": "300s", "failureDomain": "a", "thumbprint": "t"})
    );
    hub["spec"]["guestSoftPowerOffTimeoutSeconds"] = json!(90);
    assert_eq!(
        convert(&hub, "v1beta1")["spec"]["guestSoftPowerOffTimeout"],
        "1m30s"
    );
}

#[test]
fn upstreams_annotation_tells_zero_from_unset() {
    let (first, second) = (
        json!({"networkName": "n", "dhcp4": false}),
        json!({"networkName": "new"}),
    );
    let data = json!({"spec": {"numCoresPerSocket": 0, "network": {"devices": [first]}}});
    let spoke = object(
        "v1beta1",
        "VSphereVM",
        json!({
            "metadata": {"annotations": {CONVERSION_DATA: data.to_string()}},
            "spec": {"network": {"devices": [second, {"networkName": "n"}]}},
        }),
    );
    assert_eq!(
        convert(&spoke, "v1beta2")["spec"],
        json!({"numCoresPerSocket": 0, "network": {"devices": [second, first]}})
    );
}

#[test]
fn v1beta1_gets_what_an_older_provider_needs() {
    let vm = object(
        "v1beta2",
        "VSphereVM",
        json!({"spec": {"bootstrapRef": {"name": "s"}}}),
    );
    assert_eq!(
        convert(&vm, "v1beta1")["spec"]["bootstrapRef"],
        json!({"apiVersion": "v1", "kind": "Secret", "namespace": "b", "name": "s"})
    );
    let zone = object(
        "v1beta2",
        "VSphereDeploymentZone",
        json!({"spec": {"failureDomain": "f"}}),
    );
    assert_eq!(
        convert(&zone, "v1beta1")["spec"]["placementConstraint"],
        json!({})
    );
}
