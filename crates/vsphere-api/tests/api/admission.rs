use capstan_api::admission::{Request, Verdict};
use capstan_api::testing::{self, create, update};
use capstan_vsphere_api::{Naming, hooks, registrations, vm_name};
use serde_json::{Value, json};

use crate::{convert, object};

fn admit(request: Request) -> (Value, Verdict) {
    let kind = request.object["kind"].as_str().unwrap().to_owned();
    testing::admit(&hooks(), &registrations(), &kind, request)
}

/// The fields for which a request is refused.
fn refused(request: Request) -> Vec<String> {
    let refusals = admit(request).1.refusals;
    refusals.into_iter().map(|refusal| refusal.field).collect()
}

fn with_spec(kind: &str, spec: Value) -> Value {
    let spec = if kind.ends_with("Template") {
        json!({"template": {"spec": spec}})
    } else {
        spec
    };
    object("v1beta2", kind, json!({"spec": spec}))
}

const NONE: [&str; 0] = [];

/// A valid machine, template or VM, with some fields of its spec replaced.
fn cloned(kind: &str, fields: &Value) -> Value {
    let mut spec = json!({"template": "t", "network": {"devices": [{"networkName": "n"}]}});
    spec.as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    with_spec(kind, spec)
}

fn addressed(addresses: &[&str]) -> Value {
    json!({"network": {"devices": [{"networkName": "n", "ipAddrs": addresses}]}})
}

#[test]
fn defaults_fill_only_what_is_unset() {
    let defaulted = |object: Value| admit(create(&object)).0["spec"].clone();
    assert_eq!(
        defaulted(cloned("VSphereMachine", &json!({})))["datacenter"],
        "*"
    );
    assert_eq!(defaulted(cloned("VSphereVM", &json!({})))["os"], "Linux");
    assert_eq!(
        defaulted(cloned("VSphereVM", &json!({"os": "Windows"})))["os"],
        "Windows"
    );
    let zone = |spec| defaulted(with_spec("VSphereDeploymentZone", spec))["controlPlane"].clone();
    assert_eq!(zone(json!({})), true);
    assert_eq!(zone(json!({"controlPlane": false})), false);
}

#[test]
fn machines_are_checked_field_by_field() {
    let (machine, template, vm) = ("VSphereMachine", "VSphereMachineTemplate", "VSphereVM");
    let timeout = "guestSoftPowerOffTimeoutSeconds";
    let naming = |template| json!({"naming": {"template": template}});
    for (kind, fields, field) in [
        (
            machine,
            addressed(&["192.0.2.5/24", "2001:db8::5/64"]),
            None,
        ),
        (
            machine,
            addressed(&["192.0.2.5"]),
            Some("network.devices[0].ipAddrs[0]"),
        ),
        (
            vm,
            addressed(&["192.0.2.5/24", "192.0.2.6/33"]),
            Some("network.devices[0].ipAddrs[1]"),
        ),
        (
            template,
            addressed(&["192.0.2.5/24"]),
            Some("network.devices[0].ipAddrs"),
        ),
        (vm, json!({timeout: 5, "powerOffMode": "trySoft"}), None),
        (vm, json!({timeout: 5}), Some(timeout)),
        (
            machine,
            json!({"pciDevices": [{"vGPUProfile": "p"}, {"deviceId": 1, "vendorId": 2}]}),
            None,
        ),
        (
            machine,
            json!({"pciDevices": [{"deviceId": 1}]}),
            Some("pciDevices[0]"),
        ),
        (
            template,
            json!({"pciDevices": [{"vGPUProfile": "p", "vendorId": 2}]}),
            Some("pciDevices[0]"),
        ),
        (template, json!({"providerID": "x"}), Some("providerID")),
        (template, json!({"hardwareVersion": "vmx-19"}), None),
        (
            template,
            json!({"hardwareVersion": "vmx-09"}),
            Some("hardwareVersion"),
        ),
        (template, naming("{{ .machine.name | trunc 5 }}-x"), None),
        (
            template,
            naming("{{ .cluster.name }}"),
            Some("naming.template"),
        ),
        (
            template,
            naming("{{ .machine.name }}_X"),
            Some("naming.template"),
        ),
    ] {
        let object = cloned(kind, &fields);
        let spec = if kind == template {
            "spec.template.spec"
        } else {
            "spec"
        };
        let expected = Vec::from_iter(field.map(|field| format!("{spec}.{field}")));
        assert_eq!(refused(create(&object)), expected, "{fields}");
        assert_eq!(refused(update(&object, &object)), NONE, "{fields}");
    }
    let mut windows = cloned(vm, &json!({"os": "Windows"}));
    windows["metadata"]["name"] = json!("sixteen-letters-");
    assert_eq!(refused(create(&windows)), ["metadata.name"]);
}

#[test]
fn only_some_fields_may_change() {
    let (machine, template, vm) = ("VSphereMachine", "VSphereMachineTemplate", "VSphereVM");
    let none = || json!({});
    for (kind, old, new, field) in [
        (
            machine,
            none(),
            json!({"providerID": "x", "powerOffMode": "soft"}),
            None,
        ),
        (machine, none(), addressed(&["192.0.2.5/24"]), None),
        (machine, none(), json!({"thumbprint": "x"}), None),
        (
            machine,
            json!({"numCPUs": 2}),
            json!({"numCPUs": 4}),
            Some("spec.numCPUs"),
        ),
        (
            vm,
            none(),
            json!({"thumbprint": "x", "bootstrapRef": {"name": "s"}, "biosUUID": "u"}),
            None,
        ),
        (
            vm,
            json!({"biosUUID": "u"}),
            json!({"biosUUID": "v"}),
            Some("spec.biosUUID"),
        ),
        (vm, none(), json!({"os": "Windows"}), Some("spec.os")),
        (template, none(), json!({"powerOffMode": "hard"}), None),
        (template, json!({"numCoresPerSocket": 0}), none(), None),
        (
            template,
            none(),
            json!({"powerOffMode": "soft"}),
            Some("spec.template.spec.powerOffMode"),
        ),
    ] {
        let request = update(&cloned(kind, &old), &cloned(kind, &new));
        assert_eq!(
            refused(request),
            Vec::from_iter(field),
            "{kind} {old} {new}"
        );
    }
    let cluster = |spec| with_spec("VSphereClusterTemplate", spec);
    let selecting = cluster(json!({"failureDomainSelector": {}}));
    assert_eq!(
        refused(update(&cluster(none()), &selecting)),
        ["spec.template.spec.failureDomainSelector"]
    );
}

#[test]
fn a_topology_dry_run_may_change_a_template_and_gets_the_old_default() {
    let old = cloned("VSphereMachineTemplate", &json!({}));
    let mut new = cloned("VSphereMachineTemplate", &json!({"numCPUs": 4}));
    new["metadata"]["annotations"] = json!({"topology.cluster.x-k8s.io/dry-run": ""});
    let (real, verdict) = admit(update(&old, &new));
    assert!(real == new && !verdict.is_allowed());
    let (tried, verdict) = admit(Request {
        dry_run: true,
        ..update(&old, &new)
    });
    assert!(verdict.is_allowed());
    assert_eq!(tried["spec"]["template"]["spec"]["powerOffMode"], "hard");
}

#[test]
fn failure_domains_must_be_consistent_and_stay_as_they_are() {
    let domain = |region, zone, topology| {
        let spec =
            json!({"region": {"type": region}, "zone": {"type": zone}, "topology": topology});
        with_spec("VSphereFailureDomain", spec)
    };
    let hosts = json!({"vmGroupName": "v", "hostGroupName": "h"});
    let both = json!({"networks": ["n"], "networkConfigurations": [{"networkName": "n"}]});
    for (region, zone, topology, field) in [
        (
            "ComputeCluster",
            "HostGroup",
            json!({"computeCluster": "c", "hosts": hosts}),
            None,
        ),
        (
            "HostGroup",
            "Datacenter",
            json!({}),
            Some("spec.region.type"),
        ),
        (
            "Datacenter",
            "HostGroup",
            json!({}),
            Some("spec.topology.hosts"),
        ),
        (
            "Datacenter",
            "ComputeCluster",
            json!({}),
            Some("spec.topology.computeCluster"),
        ),
        (
            "Datacenter",
            "Datacenter",
            json!({"hosts": hosts}),
            Some("spec.topology.computeCluster"),
        ),
        (
            "Datacenter",
            "Datacenter",
            both,
            Some("spec.topology.networks"),
        ),
    ] {
        assert_eq!(
            refused(create(&domain(region, zone, topology))),
            Vec::from_iter(field)
        );
    }
    let [old, new] =
        ["a", "b"].map(|it| domain("Datacenter", "Datacenter", json!({"datastore": it})));
    assert_eq!(refused(update(&old, &new)), ["spec.topology.datastore"]);
}

#[test]
fn fields_that_only_v1beta1_has_are_not_passed_over_in_silence() {
    let network = json!({"devices": [], "preferredAPIServerCidr": "192.0.2.0/24"});
    let spec =
        json!({"network": network, "failureDomain": "a", "guestSoftPowerOffTimeout": "soon"});
    let hub = convert(
        &object("v1beta1", "VSphereMachine", json!({"spec": spec})),
        "v1beta2",
    );
    assert_eq!(refused(create(&hub)), ["spec.guestSoftPowerOffTimeout"]);
    assert_eq!(admit(create(&hub)).1.warnings.len(), 2);
    assert_eq!(admit(update(&hub, &hub)).1, Verdict::default());
}

#[test]
fn names_follow_the_template_and_are_cut_to_length() {
    let name = |template: &str, machine: &str| {
        vm_name(
            &Naming {
                template: template.into(),
            },
            machine,
        )
    };
    assert_eq!(name("", "m-1").unwrap(), "m-1");
    assert_eq!(
        name(r#"{{ trimSuffix "-" (trunc 2 .machine.name) }}-vm"#, "m-1").unwrap(),
        "m-vm"
    );
    assert_eq!(
        name("{{ .machine.name }}", &"m".repeat(70)).unwrap().len(),
        63
    );
}
