//! Events about settings that a launch has no use for. The Go provider's objects and templates
//! often have them, so a refusal would block their scaling.

use capstan_aws_api::machine::{AmiReference, Volume};
use capstan_reconcile::Pass;

use super::image::{self, Lookup};
use super::site::Site;

const REASON: &str = "SettingNotApplied";

/// Says so if `root` names a device other than the one that the AMI boots from.
pub fn root_device(pass: &Pass, root: &Volume, ami: &str, boots_from: &str) {
    if let Some(device) = idle_device(root, boots_from) {
        let message = format!(
            "rootVolume.deviceName is {device:?}, but AMI {ami} boots from {boots_from}, so the \
             volume is there; remove the field"
        );
        pass.event(REASON, message);
    }
}

fn idle_device<'a>(root: &'a Volume, boots_from: &str) -> Option<&'a str> {
    Some(root.device_name.trim()).filter(|device| !device.is_empty() && *device != boots_from)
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

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn only_another_device_is_idle() {
        for (device, idle) in [("", None), ("/dev/xvda ", None), ("/dev/a", Some("/dev/a"))] {
            let root = from_value(json!({"size": 8, "deviceName": device})).unwrap();
            assert_eq!(idle_device(&root, "/dev/xvda"), idle);
        }
    }

    #[test]
    fn a_family_is_idle_outside_eks_and_beside_an_id() {
        for (id, is_eks, is_idle) in [
            (None, true, false),
            (None, false, true),
            (Some("ami-1"), true, true),
        ] {
            let site = Site {
                is_eks,
                ..Site::default()
            };
            let ami = from_value(json!({"eksLookupType": "AmazonLinux", "id": id})).unwrap();
            assert_eq!(has_idle_family(&site, &ami, &Lookup::default()), is_idle);
        }
    }
}
