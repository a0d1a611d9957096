//! Settings that a template has no use for.

use capstan_api::ObjectMeta;
use capstan_aws_api::pool::LaunchTemplate;
use capstan_reconcile::Pass;

use super::{Blueprint, Found, data};
use crate::machine::overruled;
use crate::meta;

/// Names the field that has been reported, so that a pool at rest repeats no Event.
const REPORTED: &str = "capstan.dev/settings-not-applied";

impl Blueprint<'_> {
    /// The root volume's device is always the image's. A spec that names another is corrected, as
    /// the Go provider corrects it.
    pub fn report_overruled(
        &self,
        pass: &Pass,
        found: &Found,
        object: &mut ObjectMeta,
        spec: &mut LaunchTemplate,
    ) {
        let (latest, ami) = (&found.latest, &found.latest.data.image);
        if let Some((device, _)) = data::root_disk(&latest.data, spec).filter(|_| latest.is_native)
            && let Some(root) = &mut spec.root_volume
            && !root.device_name.is_empty()
        {
            overruled::root_device(pass, root, ami, device);
            root.device_name.clone_from(device);
        }
        if !overruled::has_idle_family(self.site, &spec.ami, &self.lookup()) {
            meta::remove_annotation(object, REPORTED);
        } else if meta::annotation(object, REPORTED).is_none() {
            overruled::family(pass, ami);
            meta::annotate(object, REPORTED, "ami.eksLookupType");
        }
    }
}
