//! Disks, and the rules for them.

use std::collections::BTreeSet;

use capstan_api::admission::Refusal;
use capstan_api::object;

pub(crate) const ULTRA: &str = "UltraSSD_LRS";
pub(crate) const WITH_GUEST_STATE: &str = "DiskWithVMGuestState";
const STORAGE_TYPES: [&str; 7] = [
    "Standard_LRS",
    "StandardSSD_LRS",
    "StandardSSD_ZRS",
    "Premium_LRS",
    "Premium_ZRS",
    "PremiumV2_LRS",
    ULTRA,
];

object! {
    pub struct OsDisk {
        required {
            /// Linux or Windows.
            #[schemars(extend("default" = "Linux"))]
            pub os_type: String,
        }
        /// The size in GiB. Without it, the image's.
        #[serde(rename = "diskSizeGB")]
        pub disk_size_gb: Option<i32>,
        /// How the disk is stored and encrypted.
        pub managed_disk: Option<ManagedDisk>,
        /// Keeps the disk on the host, where it ends with the VM.
        pub diff_disk_settings: Option<DiffDiskSettings>,
        /// How the host caches the disk.
        #[schemars(extend("default" = "None", "enum" = ["None", "ReadOnly", "ReadWrite"]))]
        pub caching_type: String,
    }

    pub struct DataDisk {
        required {
            /// Follows the machine's name and an underscore in the disk's name.
            pub name_suffix: String,
            /// The size in GiB.
            #[serde(rename = "diskSizeGB")]
            pub disk_size_gb: i32,
        }
        /// How the disk is stored and encrypted.
        pub managed_disk: Option<ManagedDisk>,
        /// The logical unit, from 0 to 63. Without it, the lowest that is free.
        pub lun: Option<i32>,
        /// How the host caches the disk.
        #[schemars(extend("enum" = ["None", "ReadOnly", "ReadWrite"]))]
        pub caching_type: String,
    }

    pub struct ManagedDisk {
        /// Such as Premium_LRS.
        pub storage_account_type: String,
        /// Encrypts the disk with a key of yours.
        pub disk_encryption_set: Option<DiskEncryptionSet>,
        /// Encryption for a confidential VM.
        pub security_profile: Option<DiskSecurityProfile>,
    }

    pub struct DiskEncryptionSet {
        /// The set's resource id.
        pub id: String,
    }

    pub struct DiskSecurityProfile {
        /// Encrypts the disk and the guest's state with a key of yours.
        pub disk_encryption_set: Option<DiskEncryptionSet>,
        /// What is encrypted.
        #[schemars(extend("enum" = ["VMGuestStateOnly", "DiskWithVMGuestState"]))]
        pub security_encryption_type: String,
    }

    pub struct DiffDiskSettings {
        required {
            /// Always Local.
            #[schemars(extend("enum" = ["Local"]))]
            pub option: String,
        }
        /// Which of the host's disks holds it.
        #[schemars(extend("enum" = ["CacheDisk", "NvmeDisk", "ResourceDisk"]))]
        pub placement: String,
    }
}

impl OsDisk {
    pub fn is_windows(&self) -> bool {
        self.os_type.trim().eq_ignore_ascii_case("Windows")
    }

    /// Set for the disk of a confidential VM.
    pub fn security_profile(&self) -> Option<&DiskSecurityProfile> {
        self.managed_disk.as_ref()?.security_profile.as_ref()
    }

    pub(crate) fn refusals(&self, at: &str) -> Vec<Refusal> {
        let mut refusals = Vec::new();
        let mut refuse =
            |field: &str, cure: &str| refusals.push(Refusal::new(format!("{at}.{field}"), cure));
        if self
            .disk_size_gb
            .is_some_and(|size| !(1..=2048).contains(&size))
        {
            refuse("diskSizeGB", "must be from 1 to 2048");
        }
        if !self.is_windows() && !self.os_type.trim().eq_ignore_ascii_case("Linux") {
            refuse("osType", "must be Linux or Windows");
        }
        let Some(managed) = &self.managed_disk else {
            return refusals;
        };
        if managed.storage_account_type == ULTRA {
            refuse(
                "managedDisk.storageAccountType",
                "UltraSSD_LRS is for data disks only",
            );
        }
        if self.diff_disk_settings.is_some() && managed.disk_encryption_set.is_some() {
            refuse(
                "managedDisk.diskEncryptionSet",
                "cannot encrypt an ephemeral disk; remove it or diffDiskSettings",
            );
        }
        if self.security_profile().is_some_and(|it| {
            it.disk_encryption_set.is_some() && it.security_encryption_type != WITH_GUEST_STATE
        }) {
            refuse(
                "managedDisk.securityProfile.diskEncryptionSet",
                "needs the securityEncryptionType DiskWithVMGuestState",
            );
        }
        refusals.extend(managed.refusal(at));
        refusals
    }
}

impl DataDisk {
    pub fn is_ultra(&self) -> bool {
        let managed = self.managed_disk.as_ref();
        managed.is_some_and(|it| it.storage_account_type == ULTRA)
    }
}

impl ManagedDisk {
    fn refusal(&self, at: &str) -> Option<Refusal> {
        (!STORAGE_TYPES.contains(&self.storage_account_type.as_str())).then(|| {
            Refusal::new(
                format!("{at}.managedDisk.storageAccountType"),
                format!("must be one of {}", STORAGE_TYPES.join(", ")),
            )
        })
    }
}

/// Each disk's logical unit: its own, or else the lowest that is free.
pub fn logical_units(given: &[Option<i32>]) -> Vec<i32> {
    let mut free = (0..).filter(|lun| !given.contains(&Some(*lun)));
    let each = given.iter().map(|lun| lun.or_else(|| free.next()));
    each.map(Option::unwrap_or_default).collect()
}

pub(crate) fn data_disk_refusals(disks: &[DataDisk], at: &str) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    // The OS disk's name ends in `_OSDisk`, and Azure ignores case.
    let (mut suffixes, mut units) = (BTreeSet::from(["osdisk".to_owned()]), BTreeSet::new());
    for (index, disk) in disks.iter().enumerate() {
        let at = format!("{at}[{index}]");
        let mut refuse =
            |field: &str, cure: &str| refusals.push(Refusal::new(format!("{at}.{field}"), cure));
        if !(4..=32767).contains(&disk.disk_size_gb) {
            refuse("diskSizeGB", "must be from 4 to 32767");
        }
        if !super::rules::is_plain_name(&disk.name_suffix) {
            refuse("nameSuffix", super::rules::PLAIN_NAME);
        } else if !suffixes.insert(disk.name_suffix.to_lowercase()) {
            refuse("nameSuffix", "already names another disk");
        }
        match disk.lun {
            Some(lun) if !(0..=63).contains(&lun) => refuse("lun", "must be from 0 to 63"),
            Some(lun) if !units.insert(lun) => refuse("lun", "is already another disk's"),
            _ => {}
        }
        if disk.is_ultra() && !["", "None"].contains(&disk.caching_type.as_str()) {
            refuse("cachingType", "must be None for UltraSSD_LRS");
        }
        refusals.extend(disk.managed_disk.as_ref().and_then(|it| it.refusal(&at)));
    }
    refusals
}
