//! What a machine and a scale set's model have in common.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::catalogue::{Size, check_image};
use super::error::{Result, require};
use super::json::{at, default, get, guid, has, items, items_mut, same, text};

const CUSTOM_DATA_LIMIT: usize = 65_535;

pub fn birth() -> Value {
    json!({"vmId": guid(), "timeCreated": jiff::Timestamp::now().to_string()})
}

pub fn check_extension(extension: &Value) -> Result {
    let fields = [
        "/properties/publisher",
        "/properties/type",
        "/properties/typeHandlerVersion",
    ];
    require!(
        fields.iter().all(|it| !text(extension, it).is_empty()),
        400,
        "InvalidParameter",
        "An extension needs {fields:?}."
    );
    Ok(())
}

pub fn check_acceleration(interface: &Value, size: &Size) -> Result {
    require!(
        interface["properties"]["enableAcceleratedNetworking"] != true
            || size.has("AcceleratedNetworkingEnabled"),
        400,
        "VMSizeIsNotPermittedToEnableAcceleratedNetworking",
        "{} has no accelerated networking.",
        size.name
    );
    Ok(())
}

pub fn admit_identity(body: &mut Value, before: Option<&Value>) {
    if let Some(identity) = before.and_then(|it| it.get("identity")) {
        default(&mut body["identity"], identity);
    }
    if text(body, "/identity/type").contains("SystemAssigned") {
        default(
            &mut body["identity"],
            &json!({"principalId": guid(), "tenantId": guid()}),
        );
    }
}

/// `longest` is the length that the name at `name` may have on Linux and on Windows.
pub fn admit_profile(profile: &mut Value, size: &Size, name: &str, longest: [usize; 2]) -> Result {
    let is_windows = same(text(profile, "/storageProfile/osDisk/osType"), "Windows")
        || has(profile, "/osProfile/windowsConfiguration");
    admit_os(at(profile, "/osProfile"), is_windows)?;
    let longest = longest[usize::from(is_windows)];
    require!(
        (1..=longest).contains(&text(&profile["osProfile"], name).len()),
        400,
        "InvalidParameter",
        "osProfile{name} needs 1 to {longest} characters."
    );
    let needs = |is_asked: bool, capability: &str| {
        require!(
            !is_asked || size.has(capability),
            400,
            "BadRequest",
            "{} lacks {capability}.",
            size.name
        );
        Ok(())
    };
    let security = get(profile, "/securityProfile");
    needs(
        security["encryptionAtHost"] == true,
        "EncryptionAtHostSupported",
    )?;
    needs(
        security["securityType"] == "ConfidentialVM",
        "ConfidentialComputingType",
    )?;
    require!(
        security["securityType"] != "TrustedLaunch" || !size.has("TrustedLaunchDisabled"),
        400,
        "BadRequest",
        "{} has no trusted launch.",
        size.name
    );
    require!(
        same(text(profile, "/priority"), "Spot") || !has(profile, "/evictionPolicy"),
        400,
        "InvalidParameter",
        "Only a spot machine has an eviction policy."
    );

    let storage = at(profile, "/storageProfile");
    check_image(storage)?;
    let is_ephemeral = has(storage, "/osDisk/diffDiskSettings");
    needs(is_ephemeral, "EphemeralOSDiskSupported")?;
    let class = if size.has("PremiumIO") && !is_ephemeral {
        "Premium_LRS"
    } else {
        "Standard_LRS"
    };
    let disk = json!({"caching": "None", "managedDisk": {"storageAccountType": class}});
    let os_disk = json!({
        "osType": if is_windows { "Windows" } else { "Linux" },
        "caching": if is_ephemeral { "ReadOnly" } else { "ReadWrite" },
        "diskSizeGB": if is_windows { 127 } else { 30 },
    });
    default(storage, &json!({"osDisk": os_disk, "dataDisks": []}));
    default(&mut storage["osDisk"], &disk);
    let mut luns = BTreeSet::new();
    for data in items_mut(storage, "/dataDisks") {
        default(data, &disk);
        let is_unique = data["lun"].as_u64().is_some_and(|lun| luns.insert(lun));
        require!(
            is_unique,
            400,
            "InvalidParameter",
            "Each data disk needs a LUN of its own."
        );
    }
    for disk in items(storage, "/dataDisks")
        .iter()
        .chain([&storage["osDisk"]])
    {
        require!(
            has(disk, "/createOption"),
            400,
            "InvalidParameter",
            "A disk needs a createOption."
        );
        needs(
            text(disk, "/managedDisk/storageAccountType").starts_with("Premium"),
            "PremiumIO",
        )?;
    }
    Ok(())
}

fn admit_os(os: &mut Value, is_windows: bool) -> Result {
    let has_password = !text(os, "/adminPassword").is_empty();
    let has_key = !items(os, "/linuxConfiguration/ssh/publicKeys").is_empty();
    require!(
        !text(os, "/adminUsername").is_empty() && (has_password || (has_key && !is_windows)),
        400,
        "InvalidParameter",
        "osProfile needs an administrator with a password or a key."
    );
    let data = BASE64_STANDARD.decode(text(os, "/customData"));
    require!(
        data.is_ok_and(|it| it.len() <= CUSTOM_DATA_LIMIT),
        400,
        "InvalidParameter",
        "customData must be at most {CUSTOM_DATA_LIMIT} bytes, in base64."
    );
    let system = if is_windows {
        "windowsConfiguration"
    } else {
        "linuxConfiguration"
    };
    let defaults = json!({"secrets": [], "allowExtensionOperations": true, system: {"provisionVMAgent": true}});
    default(os, &defaults);
    Ok(())
}
