//! What admission refuses in the parts that machines and pools share.

use capstan_api::admission::Refusal;

use super::disks::{WITH_GUEST_STATE, data_disk_refusals};
use super::{Hardware, Identities, SYSTEM_ASSIGNED, USER_ASSIGNED, ssh};

pub(super) const PLAIN_NAME: &str = "must be made of letters, digits, '-', '_' and '.'";
pub(super) const RESOURCE_ID: &str = "must be a resource id, which begins with /subscriptions/";
/// Azure's limit for one interface.
const MOST_ADDRESSES: i64 = 256;

pub(super) fn is_plain_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    name.chars().all(is_plain) && name.chars().any(|c| c != '.')
}

pub(super) fn is_resource_id(text: &str) -> bool {
    let id = text.trim().trim_start_matches("azure://").trim_matches('/');
    let segments: Vec<_> = id.split('/').collect();
    id.to_lowercase().starts_with("subscriptions/")
        && segments.len().is_multiple_of(2)
        && segments.iter().all(|it| !["", ".", ".."].contains(it))
}

impl Hardware<'_> {
    /// `at` is the path of the object that holds these fields.
    pub(crate) fn refusals(&self, at: &str) -> Vec<Refusal> {
        let image = self.image.map(|it| it.refusals(&format!("{at}.image")));
        let mut refusals = image.unwrap_or_default();
        refusals.extend(self.os_disk.refusals(&format!("{at}.osDisk")));
        refusals.extend(data_disk_refusals(
            self.data_disks,
            &format!("{at}.dataDisks"),
        ));
        let mut refuse =
            |field: &str, cure: &str| refusals.push(Refusal::new(format!("{at}.{field}"), cure));
        if ssh::authorized_key(self.ssh_public_key).is_none() {
            refuse(
                "sshPublicKey",
                "must be an OpenSSH public key, encoded with base64",
            );
        }
        self.check_network(&mut refuse);
        self.check_diagnostics(&mut refuse);
        self.check_confidential(&mut refuse);
        for (index, extension) in self.extensions.iter().enumerate() {
            let field = format!("vmExtensions[{index}].name");
            let mut earlier = self.extensions.iter().take(index);
            if !is_plain_name(&extension.name) {
                refuse(&field, PLAIN_NAME);
            } else if earlier.any(|it| it.name.eq_ignore_ascii_case(&extension.name)) {
                refuse(&field, "already names another extension");
            }
        }
        refusals
    }

    fn check_network(&self, refuse: &mut impl FnMut(&str, &str)) {
        if !self.interfaces.is_empty() {
            let cure = "cannot be set beside networkInterfaces; set it on an interface";
            if !self.subnet_name.is_empty() {
                refuse("subnetName", cure);
            }
            if self.accelerated_networking.is_some() {
                refuse("acceleratedNetworking", cure);
            }
        }
        for (index, interface) in self.interfaces.iter().enumerate() {
            if !(1..=MOST_ADDRESSES).contains(&interface.private_ip_configs) {
                let field = format!("networkInterfaces[{index}].privateIPConfigs");
                refuse(&field, "must be from 1 to 256");
            }
        }
    }

    fn check_diagnostics(&self, refuse: &mut impl FnMut(&str, &str)) {
        if let Some(boot) = self.diagnostics.and_then(|it| it.boot.as_ref())
            && (boot.storage_account_type == "UserManaged") != boot.user_managed.is_some()
        {
            refuse(
                "diagnostics.boot.userManaged",
                "must be set if storageAccountType is UserManaged, and only then",
            );
        }
    }

    fn check_confidential(&self, refuse: &mut impl FnMut(&str, &str)) {
        let disk = self.os_disk.security_profile();
        let encryption = disk.map_or("", |it| it.security_encryption_type.as_str());
        let Some(profile) = self.security.filter(|_| !encryption.is_empty()) else {
            return;
        };
        let mut require = |holds: bool, field: &str, value: &str| {
            if !holds {
                let cure = format!("must be {value} for the securityEncryptionType {encryption}");
                refuse(&format!("securityProfile.{field}"), &cure);
            }
        };
        let uefi = profile.uefi_settings.clone().unwrap_or_default();
        require(
            profile.security_type == "ConfidentialVM",
            "securityType",
            "ConfidentialVM",
        );
        require(
            uefi.v_tpm_enabled == Some(true),
            "uefiSettings.vTpmEnabled",
            "true",
        );
        if encryption == WITH_GUEST_STATE {
            require(
                profile.encryption_at_host != Some(true),
                "encryptionAtHost",
                "false",
            );
            let is_secure = uefi.secure_boot_enabled == Some(true);
            require(is_secure, "uefiSettings.secureBootEnabled", "true");
        }
    }
}

impl Identities<'_> {
    pub(crate) fn refusals(&self, at: &str) -> Vec<Refusal> {
        let mut refusals = Vec::new();
        let mut refuse =
            |field: &str, cure: &str| refusals.push(Refusal::new(format!("{at}.{field}"), cure));
        if (self.kind == USER_ASSIGNED) == self.user_assigned.is_empty() {
            refuse(
                "userAssignedIdentities",
                "must be set if identity is UserAssigned, and only then",
            );
        }
        for (index, identity) in self.user_assigned.iter().enumerate() {
            if !is_resource_id(&identity.provider_id) {
                refuse(
                    &format!("userAssignedIdentities[{index}].providerID"),
                    RESOURCE_ID,
                );
            }
        }
        let name = self.role.map_or("", |role| role.name.trim());
        if self.kind != SYSTEM_ASSIGNED {
            let cure = "needs the identity SystemAssigned";
            if self.role.is_some() {
                refuse("systemAssignedIdentityRole", cure);
            }
            if !self.deprecated_role_name.is_empty() {
                refuse("roleAssignmentName", cure);
            }
        } else if !name.is_empty() && !self.deprecated_role_name.is_empty() {
            refuse(
                "roleAssignmentName",
                "cannot be set beside systemAssignedIdentityRole.name; remove it",
            );
        } else if !name.is_empty() && !crate::is_guid(name) {
            refuse(
                "systemAssignedIdentityRole.name",
                "must be a GUID; leave it out to have one made",
            );
        }
        refusals
    }
}
