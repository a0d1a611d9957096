//! Events about settings that a launch has no use for. The Go provider's objects and templates
//! often have them, so a refusal would block their scaling.

use capstan_aws_api::machine::{AmiReference, Volume};
use capstan_reconcile::Pass;

use super::image::{self, Lookup};
use super::site::Site;

const REASON: &str = "SettingNotApplied";

/// Says so if `root` names a device other than the one that the AMI boots from.
pub fn root_device(pass: &Pass, root: &Volume, ami: &str, boots_from: &str) {
    let device = root.device_name.trim();
    if !device.is_empty() && device != boots_from {
        let message = format!(
            "rootVolume.deviceName is {device:?}, but AMI {ami} boots from {boots_from}, so the \
             volume is there; remove the field"
        );
        pass.event(REASON, message);
    }
}

pub fn has_idle_family(site: &Site, ami: &AmiReference, lookup: &Lookup) -> bool {
    !ami.eks_lookup_type.is_empty() && !image::takes_amazons(site, ami, lookup)
}

pub fn family(pass: &Pass, ami: &str) {
    let message = format!(
        "ami.eksLookupType did not choose AMI {ami}: it applies only on EKS, with neither ami.id \
         nor an imageLookup field set; remove it or those"
    );
    pass.event(REASON, message);
}
