//! Admission of AzureMachine and its template.

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_api::testing;
use capstan_azure_api::machine::authorized_key;
use capstan_azure_api::{hooks, registrations};
use serde_json::{Value, json};

const LINE: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHrbqp0MF1QIFz3mioB4yefeF2vuOAH5j8l08Jq1eEvd";
const GUID: &str = "0B7E3C5A-1D2F-4A6B-8C9D-0E1F2A3B4C5D";

pub fn patched(mut value: Value, patch: &Value) -> Value {
    json_patch::merge(&mut value, patch);
    value
}

pub fn hardware() -> Value {
    let key = BASE64_STANDARD.encode(LINE);
    json!({"vmSize": "Standard_D2s_v3", "osDisk": {"osType": "Linux"}, "sshPublicKey": key})
}

/// Runs both hooks as the API server would, and gives the spec as stored and the refused fields.
pub fn admit(kind: &str, old: Option<&Value>, new: Value) -> (Value, Vec<String>) {
    let object =
        |spec: &Value| json!({"metadata": {"name": "a", "namespace": "team"}, "spec": spec});
    let request = testing::write(old.map(object).as_ref(), &object(&new));
    let (mut stored, verdict) = testing::admit(&hooks(true), &registrations(), kind, request);
    let fields = verdict.refusals.into_iter().map(|it| it.field);
    (stored["spec"].take(), fields.collect())
}

fn stored(patch: Value) -> Value {
    let (spec, refused) = admit("azuremachine", None, patched(hardware(), &patch));
    assert_eq!(refused, [""; 0]);
    spec
}

#[test]
fn defaults_are_upstreams() {
    let spec = stored(json!({
        "subnetName": "nodes",
        "acceleratedNetworking": false,
        "identity": "SystemAssigned",
        "roleAssignmentName": GUID,
        "spotVMOptions": {},
        "osDisk": {"diffDiskSettings": {"option": "Local"}},
        "dataDisks": [
            {"nameSuffix": "a", "diskSizeGB": 4, "managedDisk": {"storageAccountType": "UltraSSD_LRS"}},
            {"nameSuffix": "b", "diskSizeGB": 4, "lun": 0},
        ],
    }));
    let wanted = json!({
        "networkInterfaces": [{"subnetName": "nodes", "acceleratedNetworking": false, "privateIPConfigs": 1}],
        "identity": "SystemAssigned",
        "systemAssignedIdentityRole": {"name": GUID},
        "spotVMOptions": {"evictionPolicy": "Delete"},
        "diagnostics": {"boot": {"storageAccountType": "Managed"}},
        "osDisk": {"diffDiskSettings": {"option": "Local"}},
        "dataDisks": [
            {"nameSuffix": "a", "diskSizeGB": 4, "lun": 1, "cachingType": "None", "managedDisk": {"storageAccountType": "UltraSSD_LRS"}},
            {"nameSuffix": "b", "diskSizeGB": 4, "lun": 0, "cachingType": "ReadWrite"},
        ],
    });
    assert_eq!(spec, patched(hardware(), &wanted));
}

#[test]
fn what_was_made_up_survives_applying_the_manifest_again() {
    let patch = json!({"sshPublicKey": "", "identity": "SystemAssigned"});
    let first = stored(patch.clone());
    let line = authorized_key(first["sshPublicKey"].as_str().unwrap()).unwrap();
    // The type, the exponent 65537, and a modulus of 257 bytes.
    assert!(
        line.starts_with("ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQ"),
        "{line}"
    );
    let again = admit("azuremachine", Some(&first), patched(hardware(), &patch));
    assert_eq!(again, (first, vec![]));
}

#[test]
fn a_key_is_read_as_people_encode_it() {
    let encoded = BASE64_STANDARD.encode(format!("\u{feff}# mine\r\n{LINE} me@host\r\n"));
    let wrapped = format!("{}\n{}\n", &encoded[..76], &encoded[76..]);
    assert_eq!(authorized_key(&wrapped), Some(format!("{LINE} me@host")));
    assert_eq!(authorized_key(LINE), None);
    assert_eq!(
        authorized_key(&BASE64_STANDARD.encode("ssh-rsa AAAA")),
        None
    );
}

#[test]
fn each_fault_names_its_field() {
    let disk = |suffix, lun| json!({"nameSuffix": suffix, "diskSizeGB": 4, "lun": lun});
    let extension = |name| json!({"name": name, "publisher": "p", "version": "1"});
    let confidential = json!({"storageAccountType": "Premium_LRS", "securityProfile": {"securityEncryptionType": "DiskWithVMGuestState"}});
    let cases = [
        (json!({"image": {}}), "image"),
        (json!({"image": {"id": ""}}), "image.id"),
        (
            json!({"image": {"computeGallery": {"resourceGroup": "g"}}}),
            "image.computeGallery",
        ),
        (json!({"osDisk": {"diskSizeGB": 2049}}), "osDisk.diskSizeGB"),
        (json!({"osDisk": {"osType": "BSD"}}), "osDisk.osType"),
        (
            json!({"osDisk": {"managedDisk": {"storageAccountType": "UltraSSD_LRS"}}}),
            "osDisk.managedDisk.storageAccountType",
        ),
        (
            json!({"osDisk": {"managedDisk": {}}}),
            "osDisk.managedDisk.storageAccountType",
        ),
        (
            json!({"dataDisks": [disk("a", 1), disk("b", 1)]}),
            "dataDisks[1].lun",
        ),
        (
            json!({"dataDisks": [disk("a", 1), disk("A", 2)]}),
            "dataDisks[1].nameSuffix",
        ),
        (
            json!({"dataDisks": [disk("x/../../y", 1)]}),
            "dataDisks[0].nameSuffix",
        ),
        (json!({"sshPublicKey": "bm90IGEga2V5"}), "sshPublicKey"),
        (
            json!({"subnetName": "a", "networkInterfaces": [{}]}),
            "subnetName",
        ),
        (
            json!({"networkInterfaces": [{"privateIPConfigs": -1}]}),
            "networkInterfaces[0].privateIPConfigs",
        ),
        (
            json!({"identity": "UserAssigned"}),
            "userAssignedIdentities",
        ),
        (
            json!({"identity": "UserAssigned", "userAssignedIdentities": [{"providerID": "x"}]}),
            "userAssignedIdentities[0].providerID",
        ),
        (
            json!({"identity": "SystemAssigned", "roleAssignmentName": "x"}),
            "systemAssignedIdentityRole.name",
        ),
        (
            json!({"systemAssignedIdentityRole": {}}),
            "systemAssignedIdentityRole",
        ),
        (
            json!({"diagnostics": {"boot": {"storageAccountType": "UserManaged"}}}),
            "diagnostics.boot.userManaged",
        ),
        (
            json!({"capacityReservationGroupID": "x"}),
            "capacityReservationGroupID",
        ),
        (
            json!({"vmExtensions": [extension("..")]}),
            "vmExtensions[0].name",
        ),
        (
            json!({"vmExtensions": [extension("a")], "disableExtensionOperations": true}),
            "vmExtensions",
        ),
        (
            json!({"osDisk": {"managedDisk": confidential}, "securityProfile": {"securityType": "ConfidentialVM", "uefiSettings": {"vTpmEnabled": true}}}),
            "securityProfile.uefiSettings.secureBootEnabled",
        ),
    ];
    for (patch, field) in cases {
        let (_, refused) = admit("azuremachine", None, patched(hardware(), &patch));
        assert_eq!(refused, [format!("spec.{field}")], "{patch}");
    }
}

#[test]
fn only_what_can_take_effect_may_change() {
    let extension = |name, version| json!({"name": name, "publisher": "p", "version": version});
    let new = stored(json!({"identity": "SystemAssigned", "vmExtensions": [extension("a", "1")]}));
    let made = patched(new.clone(), &json!({"providerID": "azure:///x"}));
    let refused =
        |old: &Value, patch| admit("azuremachine", Some(old), patched(old.clone(), &patch)).1;
    let allowed = json!({
        "additionalTags": {"a": "b"},
        "networkInterfaces": [{"subnetName": "nodes"}],
        "systemAssignedIdentityRole": {"scope": "/subscriptions/s/"},
        "vmExtensions": [extension("a", "1"), extension("b", "1")],
    });
    assert_eq!(refused(&made, allowed), [""; 0]);
    assert_eq!(refused(&new, json!({"vmSize": "other"})), [""; 0]);
    assert_eq!(refused(&made, json!({"vmSize": "other"})), ["spec.vmSize"]);
    assert_eq!(
        refused(&new, json!({"osDisk": {"diskSizeGB": 9}})),
        ["spec.osDisk.diskSizeGB"]
    );
    let upgraded = json!({"vmExtensions": [extension("a", "2")]});
    assert_eq!(refused(&made, upgraded), ["spec.vmExtensions[0].version"]);
}

#[test]
fn a_template_is_immutable_and_names_no_role_assignment() {
    let template = |patch| json!({"template": {"spec": patched(hardware(), &patch)}});
    let (old, refused) = admit("azuremachinetemplate", None, template(json!({})));
    assert_eq!(refused, [""; 0]);
    let change = |patch| admit("azuremachinetemplate", Some(&old), template(patch)).1;
    assert_eq!(change(json!({"sshPublicKey": ""})), [""; 0]);
    assert_eq!(
        change(json!({"vmSize": "other"})),
        ["spec.template.spec.vmSize"]
    );
    let named = template(json!({"identity": "SystemAssigned", "roleAssignmentName": GUID}));
    let (_, refused) = admit("azuremachinetemplate", None, named);
    assert_eq!(refused, ["spec.template.spec.roleAssignmentName"]);
}
