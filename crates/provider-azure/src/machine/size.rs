//! Checks a size against the region's SKUs, before anything is made for it.

use capstan_arm::{Arm, Sku};
use capstan_azure_api::machine::Hardware;
use capstan_reconcile::Fault;

use super::profile::wants_ultra;

/// What kubeadm asks of a machine, in CPUs and in GiB.
const LEAST: f64 = 2.0;

/// What a request takes from the size.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub accelerates: bool,
    pub is_arm: bool,
}

impl Size {
    pub fn of(sku: &Sku) -> Self {
        let architecture = sku.capability("CpuArchitectureType");
        Self {
            accelerates: sku.has("AcceleratedNetworkingEnabled"),
            is_arm: architecture.is_some_and(|it| it.eq_ignore_ascii_case("Arm64")),
        }
    }

    pub async fn check(
        arm: &Arm,
        location: &str,
        zones: &[String],
        hardware: &Hardware<'_>,
    ) -> Result<Self, Fault> {
        let skus = arm.skus(location).await?;
        let sku = skus.require_size(hardware.size, None)?;
        for zone in zones {
            skus.require_size(hardware.size, Some(zone))?;
        }
        match lack(sku, zones, hardware) {
            None => Ok(Self::of(sku)),
            Some(lack) => Err(Fault::rejected(
                "SizeUnsuitable",
                format!(
                    "the size {} lacks {lack} in {location}; choose another vmSize",
                    hardware.size
                ),
            )),
        }
    }
}

fn lack(sku: &Sku, zones: &[String], hardware: &Hardware<'_>) -> Option<&'static str> {
    let is_enough = |name| {
        sku.number(name)
            .is_some_and(|amount| amount.round() >= LEAST)
    };
    let security = hardware.security.cloned().unwrap_or_default();
    let is_confidential =
        security.security_type == "ConfidentialVM" || hardware.os_disk.security_profile().is_some();
    let mut interfaces = hardware.interfaces.iter();
    let needs = [
        ("2 CPUs", true, is_enough("vCPUs")),
        ("2 GiB of memory", true, is_enough("MemoryGB")),
        (
            "ephemeral OS disks",
            hardware.os_disk.diff_disk_settings.is_some(),
            sku.has("EphemeralOSDiskSupported"),
        ),
        (
            "accelerated networking",
            interfaces.any(|it| it.accelerated_networking == Some(true)),
            Size::of(sku).accelerates,
        ),
        (
            "encryption at the host",
            security.encryption_at_host == Some(true),
            sku.has("EncryptionAtHostSupported"),
        ),
        (
            "trusted launch",
            security.security_type == "TrustedLaunch",
            !sku.has("TrustedLaunchDisabled"),
        ),
        (
            "confidential computing",
            is_confidential,
            sku.capability("ConfidentialComputingType").is_some(),
        ),
        (
            "Ultra disks in the zones asked for",
            wants_ultra(hardware) == Some(true),
            zones
                .iter()
                .all(|zone| sku.has_in_zone("UltraSSDAvailable", zone)),
        ),
    ];
    let mut needs = needs.into_iter();
    needs.find_map(|(what, is_needed, is_there)| (is_needed && !is_there).then_some(what))
}
