//! What each version says, which a round trip alone cannot show.

use capstan_api::CONVERSION_DATA;
use capstan_docker_api::API;
use serde_json::{Value, json};

use crate::{convert, object};

fn memo(object: &Value) -> Value {
    serde_json::from_str(
        object["metadata"]["annotations"][CONVERSION_DATA]
            .as_str()
            .unwrap(),
    )
    .unwrap()
}

#[test]
fn a_cluster_changes_contract() {
    let (new, old) = (json!([{"type": "New"}]), json!([{"type": "Old"}]));
    let map = json!({"b": {"controlPlane": true}, "a": {"attributes": {"k": "v"}}});
    let list = json!([
        {"name": "a", "controlPlane": false, "attributes": {"k": "v"}},
        {"name": "b", "controlPlane": true},
    ]);
    let spoke = object(
        "v1beta1",
        "DockerCluster",
        json!({
            "spec": {"failureDomains": map},
            "status": {"ready": true, "failureDomains": map, "conditions": old, "v1beta2": {"conditions": new}},
        }),
    );
    let hub = object(
        "v1beta2",
        "DockerCluster",
        json!({
            "spec": {"failureDomains": list},
            "status": {
                "initialization": {"provisioned": true},
                "failureDomains": list,
                "conditions": new,
                "deprecated": {"v1beta1": {"conditions": old}},
            },
        }),
    );
    assert_eq!(convert(&spoke, "v1beta2"), hub);
    let back = convert(&hub, "v1beta1");
    assert_eq!(
        (&back["spec"], &back["status"]),
        (&spoke["spec"], &spoke["status"])
    );
}

#[test]
fn zeros_that_v1beta2_refuses_become_unset() {
    let spec = json!({"controlPlaneEndpoint": {"host": "", "port": 0}, "failureDomains": {}});
    let spoke = object("v1beta1", "DockerCluster", json!({"spec": spec}));
    let mut hub = convert(&spoke, "v1beta2");
    assert_eq!(hub["spec"], json!({}));

    hub["spec"]["controlPlaneEndpoint"] = json!({"host": "lb", "port": 6443});
    assert_eq!(
        convert(&hub, "v1beta1")["spec"]["controlPlaneEndpoint"],
        hub["spec"]["controlPlaneEndpoint"]
    );
}

#[test]
fn the_annotation_is_a_v1beta2_object_as_upstream_reads_it() {
    let spec = json!({"customImage": "a"});
    let status = json!({"failureDomain": "fd1", "conditions": [{"type": "Ready"}]});
    let hub = object(
        "v1beta2",
        "DockerMachine",
        json!({"spec": spec, "status": status}),
    );
    assert_eq!(
        memo(&convert(&hub, "v1beta1")),
        json!({"apiVersion": hub["apiVersion"], "kind": "DockerMachine", "spec": spec, "status": {"failureDomain": "fd1"}})
    );
}

#[test]
fn upstreams_annotation_restores_only_what_v1beta1_cannot_say() {
    let stale = json!({
        "spec": {"customImage": "old", "providerID": "gone"},
        "status": {"failureDomain": "fd1", "initialization": {"provisioned": false}},
    });
    let spoke = object(
        "v1beta1",
        "DockerMachine",
        json!({
            "metadata": {"annotations": {CONVERSION_DATA: stale.to_string()}},
            "spec": {"customImage": "new"},
            "status": {"ready": true},
        }),
    );
    let hub = object(
        "v1beta2",
        "DockerMachine",
        json!({
            "spec": {"customImage": "new"},
            "status": {"failureDomain": "fd1", "initialization": {"provisioned": true}},
        }),
    );
    assert_eq!(convert(&spoke, "v1beta2"), hub);
}

#[test]
fn an_edit_to_an_unsorted_list_does_not_mix_its_items() {
    let domains =
        json!([{"name": "b", "controlPlane": true}, {"name": "a", "controlPlane": false}]);
    let hub = object(
        "v1beta2",
        "DockerCluster",
        json!({"status": {"failureDomains": domains}}),
    );
    let mut spoke = convert(&hub, "v1beta1");
    spoke["status"]["failureDomains"]["a"]["attributes"] = json!({"k": "v"});
    assert_eq!(
        convert(&spoke, "v1beta2")["status"]["failureDomains"],
        json!([{"name": "a", "controlPlane": false, "attributes": {"k": "v"}}, {"name": "b", "controlPlane": true}])
    );
}

#[test]
fn a_mangled_annotation_does_not_break_conversion() {
    let wrong_types = r#"{"spec":[1],"status":{"failureDomain":7,"conditions":"x"},"original":{"spec":{"customImage":7,"extraMounts":"x"}},"convertsTo":{"spec":{}}}"#;
    for text in [
        "",
        "{",
        "[]",
        "null",
        r#"{"original":1,"convertsTo":2}"#,
        wrong_types,
    ] {
        for (from, to) in [("v1beta1", "v1beta2"), ("v1beta2", "v1beta1")] {
            let mut fields = json!({"spec": {"bootstrapTimeout": "5m"}, "status": {"loadBalancerConfigured": true}});
            fields["metadata"] = json!({"annotations": {CONVERSION_DATA: text}});
            let converted = convert(&object(from, "DockerMachine", fields.clone()), to);
            assert_eq!(
                (&converted["spec"], &converted["status"]),
                (&fields["spec"], &fields["status"]),
                "{text}"
            );
        }
    }
}

#[test]
fn unknown_kinds_and_versions_are_named() {
    let v1beta1 = "infrastructure.cluster.x-k8s.io/v1beta1";
    let error = |kind| {
        API.convert(object("v1beta2", kind, json!({})), v1beta1)
            .unwrap_err()
    };
    assert!(error("DevMachinePool").contains("its versions are v1beta2"));
    assert!(error("Other").contains("\"Other\""));
}

#[test]
fn a_forged_annotation_cannot_change_an_admitted_object() {
    let image = |name| json!({"spec": {"customImage": name}});
    let forged = json!({"original": image("forged"), "convertsTo": image("admitted")});
    let mut hub = object("v1beta2", "DockerMachine", image("admitted"));
    hub["metadata"]["annotations"] = json!({CONVERSION_DATA: forged.to_string()});
    assert_eq!(convert(&hub, "v1beta1")["spec"], hub["spec"]);
}
