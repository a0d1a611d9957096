//! Defaults, applied to JSON so that a field that is left out stays so.

use capstan_api::admission::{Request, set_default};
use serde_json::{Value, json};

use super::disks::{ULTRA, logical_units};
use super::{SYSTEM_ASSIGNED, ssh};

pub(super) fn machine(request: &Request, object: &mut Value) {
    key(request, object, "/spec");
    role(request, object);
    let Some(spec) = at(object, "/spec") else {
        return;
    };
    data_disks(spec);
    interfaces(spec);
    diagnostics(spec);
    if spec["spotVMOptions"].is_object() {
        // An ephemeral disk cannot outlast an eviction.
        let is_ephemeral = spec["osDisk"]["diffDiskSettings"].is_object();
        let policy = if is_ephemeral { "Delete" } else { "Deallocate" };
        set_default(spec, "spotVMOptions.evictionPolicy", policy);
    }
}

pub(super) fn template(request: &Request, object: &mut Value) {
    key(request, object, "/spec/template/spec");
    if let Some(spec) = at(object, "/spec/template/spec") {
        data_disks(spec);
        interfaces(spec);
    }
}

pub(crate) fn at<'a>(object: &'a mut Value, pointer: &str) -> Option<&'a mut Value> {
    object.pointer_mut(pointer).filter(|it| it.is_object())
}

fn text<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str().filter(|it| !it.is_empty())
}

/// A value that was made up once, and that an update which leaves it out must not change.
fn earlier(request: &Request, pointer: &str) -> Option<String> {
    let known = text(&request.old_object, pointer).or(text(&request.object, pointer));
    known.map(Into::into)
}

pub(crate) fn key(request: &Request, object: &mut Value, spec: &str) {
    let pointer = format!("{spec}/sshPublicKey");
    if text(object, &pointer).is_none()
        && let Some(spec) = at(object, spec)
        && let Some(key) = earlier(request, &pointer).or_else(ssh::unusable_key)
    {
        spec["sshPublicKey"] = key.into();
    }
}

/// The controller fills in scope and definition, for it alone can read the subscription.
pub(crate) fn role(request: &Request, object: &mut Value) {
    const ROLE: &str = "/spec/systemAssignedIdentityRole";
    let is_named = text(object, &format!("{ROLE}/name")).is_some();
    let Some(spec) = at(object, "/spec").filter(|spec| spec["identity"] == SYSTEM_ASSIGNED) else {
        return;
    };
    if !is_named {
        let deprecated = remove(spec, "roleAssignmentName");
        let name = text(&deprecated, "").map(Into::into);
        let name = name.or_else(|| earlier(request, &format!("{ROLE}/name")));
        let name = name.unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        set_default(spec, "systemAssignedIdentityRole.name", name);
    }
    for field in ["scope", "definitionID"] {
        if let Some(value) = text(&request.old_object, &format!("{ROLE}/{field}")) {
            set_default(spec, &format!("systemAssignedIdentityRole.{field}"), value);
        }
    }
}

pub(crate) fn diagnostics(spec: &mut Value) {
    set_default(spec, "diagnostics.boot.storageAccountType", "Managed");
}

/// Moves the deprecated fields into a first interface. Beside a list they stay, to be refused.
pub(crate) fn interfaces(spec: &mut Value) {
    if items(spec, "networkInterfaces").is_empty() {
        let mut first = json!({});
        for field in ["subnetName", "acceleratedNetworking"] {
            let value = remove(spec, field);
            if !value.is_null() && value != "" {
                first[field] = value;
            }
        }
        spec["networkInterfaces"] = json!([first]);
    }
    for interface in items(spec, "networkInterfaces") {
        set_default(interface, "privateIPConfigs", 1);
    }
}

fn data_disks(spec: &mut Value) {
    let disks = items(spec, "dataDisks");
    let given = |disk: &Value| disk["lun"].as_i64().and_then(|lun| lun.try_into().ok());
    let units = logical_units(&disks.iter().map(given).collect::<Vec<_>>());
    for (disk, lun) in disks.iter_mut().zip(units) {
        if disk["lun"].is_null() {
            set_default(disk, "lun", lun);
        }
        let is_ultra = disk["managedDisk"]["storageAccountType"] == ULTRA;
        set_default(
            disk,
            "cachingType",
            if is_ultra { "None" } else { "ReadWrite" },
        );
    }
}

fn items<'a>(spec: &'a mut Value, field: &str) -> &'a mut [Value] {
    let list = spec.get_mut(field).and_then(Value::as_array_mut);
    list.map(Vec::as_mut_slice).unwrap_or_default()
}

fn remove(spec: &mut Value, field: &str) -> Value {
    let removed = spec.as_object_mut().and_then(|it| it.remove(field));
    removed.unwrap_or_default()
}
