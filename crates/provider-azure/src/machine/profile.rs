//! The parts of a request that VMs and scale sets have in common.

use capstan_api::types::Quantity;
use capstan_azure_api::machine::{
    DataDisk, DiskEncryptionSet, Hardware, Identities, Image, ManagedDisk, SYSTEM_ASSIGNED,
    USER_ASSIGNED, authorized_key, logical_units,
};
use capstan_reconcile::Fault;
use serde_json::{Map, Value, json};

use super::image;

const USER: &str = "capi";

/// The text, unless there is none.
pub fn given(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|it| !it.is_empty())
}

/// Drops every null, since Azure takes one as an order to clear the field.
pub fn compact(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(|it| *it = compact(it.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|it| *it = compact(it.take())),
        _ => {}
    }
    value
}

/// A quantity such as `0.05` or `50m` as a JSON number.
pub fn number(quantity: &Quantity) -> Option<Value> {
    let Quantity::Text(text) = quantity else {
        return quantity.value().map(Value::from);
    };
    let mut fractions = [("m", "e-3"), ("u", "e-6"), ("n", "e-9")].into_iter();
    let scaled =
        fractions.find_map(|(unit, power)| Some(format!("{}{power}", text.strip_suffix(unit)?)));
    match scaled.as_ref().unwrap_or(text).parse::<f64>() {
        Ok(amount) if amount.is_finite() && amount.fract() != 0.0 => Some(amount.into()),
        _ => quantity.value().map(Value::from),
    }
}

pub fn data_disk_name(owner: &str, disk: &DataDisk) -> String {
    format!("{owner}_{}", disk.name_suffix)
}

/// What a VM has in `properties`, and a scale set in its `virtualMachineProfile`.
pub fn common(
    hardware: &Hardware<'_>,
    name: &str,
    image: &Image,
    custom_data: &str,
) -> Result<Value, Fault> {
    let spot = hardware.spot;
    let price = spot.and_then(|it| it.max_price.as_ref()).map(|price| {
        let message = "spotVMOptions.maxPrice must be an amount such as 0.05";
        number(price).ok_or_else(|| Fault::rejected("InvalidConfiguration", message))
    });
    let boot = hardware.diagnostics.and_then(|it| it.boot.as_ref());
    Ok(json!({
        "storageProfile": storage(hardware, name, image),
        "osProfile": system(hardware, custom_data)?,
        "securityProfile": security(hardware)?,
        "priority": spot.map(|_| "Spot"),
        "evictionPolicy": spot.and_then(|it| given(&it.eviction_policy)),
        "billingProfile": price.transpose()?.map(|price| json!({"maxPrice": price})),
        "diagnosticsProfile": boot.map(|boot| json!({"bootDiagnostics": {
            "enabled": boot.storage_account_type != "Disabled",
            "storageUri": boot.user_managed.as_ref().map(|it| it.storage_account_uri.trim()),
        }})),
    }))
}

/// `profile` comes from [`common`].
pub fn delete_disks_with_vm(profile: &mut Value) {
    let storage = &mut profile["storageProfile"];
    storage["osDisk"]["deleteOption"] = "Delete".into();
    for disk in storage["dataDisks"].as_array_mut().into_iter().flatten() {
        disk["deleteOption"] = "Delete".into();
    }
}

fn storage(hardware: &Hardware<'_>, name: &str, image: &Image) -> Value {
    let os = hardware.os_disk;
    let units: Vec<_> = hardware.data_disks.iter().map(|disk| disk.lun).collect();
    let data = hardware.data_disks.iter().zip(logical_units(&units));
    let data = data.map(|(disk, lun)| {
        json!({
            "name": data_disk_name(name, disk),
            "createOption": "Empty",
            "diskSizeGB": disk.disk_size_gb,
            "lun": lun,
            "caching": given(&disk.caching_type),
            "managedDisk": disk.managed_disk.as_ref().map(managed),
        })
    });
    json!({
        "imageReference": image::reference(image),
        "osDisk": {
            "osType": if os.is_windows() { "Windows" } else { "Linux" },
            "createOption": "FromImage",
            "diskSizeGB": os.disk_size_gb,
            "caching": given(&os.caching_type),
            "managedDisk": os.managed_disk.as_ref().map(managed),
            "diffDiskSettings": os.diff_disk_settings.as_ref().map(|it| {
                json!({"option": it.option, "placement": given(&it.placement)})
            }),
        },
        "dataDisks": data.collect::<Vec<_>>(),
    })
}

fn managed(disk: &ManagedDisk) -> Value {
    let set = |set: &DiskEncryptionSet| json!({"id": set.id.trim()});
    json!({
        "storageAccountType": given(&disk.storage_account_type),
        "diskEncryptionSet": disk.disk_encryption_set.as_ref().map(set),
        "securityProfile": disk.security_profile.as_ref().map(|it| json!({
            "securityEncryptionType": given(&it.security_encryption_type),
            "diskEncryptionSet": it.disk_encryption_set.as_ref().map(set),
        })),
    })
}

fn system(hardware: &Hardware<'_>, custom_data: &str) -> Result<Value, Fault> {
    let mut profile = json!({"adminUsername": USER, "customData": custom_data});
    if hardware.os_disk.is_windows() {
        // Azure demands a password with every class of character. Nobody is to know it.
        let [first, second] = [(); 2].map(|()| uuid::Uuid::new_v4().simple());
        profile["adminPassword"] = format!("{first:X}-Aa1-{second:x}").into();
        profile["windowsConfiguration"] = json!({"enableAutomaticUpdates": false});
        return Ok(profile);
    }
    let key = authorized_key(hardware.ssh_public_key).ok_or_else(|| {
        let message = "sshPublicKey must be an OpenSSH public key, encoded with base64";
        Fault::rejected("InvalidConfiguration", message)
    })?;
    let path = format!("/home/{USER}/.ssh/authorized_keys");
    profile["linuxConfiguration"] = json!({
        "disablePasswordAuthentication": true,
        "ssh": {"publicKeys": [{"path": path, "keyData": key}]},
    });
    Ok(profile)
}

fn security(hardware: &Hardware<'_>) -> Result<Value, Fault> {
    let Some(profile) = hardware.security else {
        return Ok(Value::Null);
    };
    let (kind, uefi) = (
        given(&profile.security_type),
        profile.uefi_settings.as_ref(),
    );
    if kind.is_none()
        && uefi.is_some_and(|it| [it.secure_boot_enabled, it.v_tpm_enabled].contains(&Some(true)))
    {
        let message = "securityProfile.uefiSettings need a securityType; set it to TrustedLaunch";
        return Err(Fault::rejected("InvalidConfiguration", message));
    }
    Ok(json!({
        "encryptionAtHost": profile.encryption_at_host,
        "securityType": kind,
        "uefiSettings": kind.and(uefi),
    }))
}

pub fn wants_ultra(hardware: &Hardware<'_>) -> Option<bool> {
    let stated = hardware.capabilities.and_then(|it| it.ultra_ssd_enabled);
    stated.or(hardware
        .data_disks
        .iter()
        .any(DataDisk::is_ultra)
        .then_some(true))
}

pub fn capabilities(hardware: &Hardware<'_>) -> Value {
    json!(wants_ultra(hardware).map(|enabled| json!({"ultraSSDEnabled": enabled})))
}

/// The resource ids of the user-assigned identities.
pub fn user_assigned<'a>(identities: &Identities<'a>) -> Vec<&'a str> {
    let all = identities
        .user_assigned
        .iter()
        .filter(|_| identities.kind == USER_ASSIGNED);
    all.map(|it| it.provider_id.trim().trim_start_matches("azure://"))
        .collect()
}

pub fn identity(identities: &Identities<'_>) -> Value {
    let each = user_assigned(identities)
        .into_iter()
        .map(|id| (id.into(), json!({})));
    match identities.kind {
        SYSTEM_ASSIGNED => json!({"type": SYSTEM_ASSIGNED}),
        USER_ASSIGNED => {
            json!({"type": USER_ASSIGNED, "userAssignedIdentities": each.collect::<Map<_, _>>()})
        }
        _ => Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_keep_their_fractions() {
        for (text, wanted) in [
            ("0.05", json!(0.05)),
            ("50m", json!(0.05)),
            ("-1", json!(-1)),
            ("2k", json!(2000)),
            ("3000m", json!(3)),
        ] {
            assert_eq!(number(&Quantity::Text(text.into())), Some(wanted), "{text}");
        }
        assert_eq!(number(&Quantity::Text("1e999".into())), None);
    }
}
