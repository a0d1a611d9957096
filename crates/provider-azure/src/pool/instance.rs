//! A scale set's instances, in either orchestration mode.

use capstan_arm::{Arm, Id, Resource};
use capstan_reconcile::Fault;

use super::model::MODEL_TAG;
use crate::machine::image::identify;
use crate::machine::record::VMS;

/// The children of a Uniform scale set. A Flexible one's are ordinary VMs.
pub const CHILDREN: &str = "virtualMachines";

pub async fn list(arm: &Arm, group: &Id, set: &Resource) -> Result<Vec<Resource>, Fault> {
    let mode = set
        .text("/properties/orchestrationMode")
        .unwrap_or_default();
    let mut all = match mode.eq_ignore_ascii_case("Flexible") {
        true => arm.list(group, VMS, &[]).await?,
        false => arm.list(&set.id, CHILDREN, &[]).await?,
    };
    all.retain(|it| belongs(it, &set.id));
    Ok(all)
}

/// The instance that a provider id names, if it could be one of this scale set's.
pub fn id(provider_id: &str, set: &Id) -> Option<Id> {
    let id = Id::parse(provider_id)?;
    let is_child = id == set.child(CHILDREN, id.name());
    (is_child || (id.is_a(VMS) && id.parent() == set.parent())).then_some(id)
}

pub fn belongs(instance: &Resource, set: &Id) -> bool {
    let named = instance.text("/properties/virtualMachineScaleSet/id");
    instance.id.parent().as_ref() == Some(set) || named.is_some_and(|it| set.is(it))
}

/// Azure's own `latestModelApplied` turns false with each new bootstrap token, so it will not do.
///
/// The Go provider replaced no instance for its size. So that a takeover replaces none either, the
/// size counts only once the model is of our making.
pub fn is_current(instance: &Resource, set: &Resource) -> bool {
    let profile = &set.json["properties"]["virtualMachineProfile"];
    let (image, version) = identify(&profile["storageProfile"]["imageReference"]);
    let own = &instance.json["properties"]["storageProfile"]["imageReference"];
    let (own_image, own_version) = identify(own);
    // An instance that is being made may not show its image yet.
    let has_image =
        own.is_null() || (own_image == image && (version.is_none() || own_version == version));
    let size = instance
        .text("/sku/name")
        .or(instance.text("/properties/hardwareProfile/vmSize"));
    let sizes = size
        .zip(set.text("/sku/name"))
        .filter(|_| set.tag(MODEL_TAG).is_some());
    has_image && sizes.is_none_or(|(own, wanted)| own.eq_ignore_ascii_case(wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_provider_id_leads_nowhere_but_to_the_sets_own_group() {
        let group = Id::subscription("s").group("g");
        let set = group.resource("Microsoft.Compute/virtualMachineScaleSets", "web");
        let compute = "azure:///subscriptions/s/resourceGroups/G/providers/Microsoft.Compute";
        for (rest, is_possible) in [
            ("virtualMachineScaleSets/WEB/virtualMachines/3", true),
            ("virtualMachines/web_1a2b", true),
            ("virtualMachineScaleSets/db/virtualMachines/3", false),
            ("virtualMachineScaleSets/web", false),
            ("virtualMachineScaleSets/web/virtualMachines/..", false),
            ("disks/web_1a2b", false),
        ] {
            assert_eq!(
                id(&format!("{compute}/{rest}"), &set).is_some(),
                is_possible,
                "{rest}"
            );
        }
    }
}
