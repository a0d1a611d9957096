//! The hooks of AzureMachine and its template.

use capstan_api::Admission;
use capstan_api::admission::{
    Refusal, Request, Verdict, immutable, immutable_template, template_metadata,
};

use super::rules::{RESOURCE_ID, is_resource_id};
use super::{AzureMachine, AzureMachineTemplate, MachineSpec, defaults};
use crate::Gates;

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission
        .defaults::<AzureMachine>(defaults::machine)
        .validates::<AzureMachine>(|it| refusals(&it.spec, "spec").into(), change)
        .defaults::<AzureMachineTemplate>(defaults::template)
        .validates::<AzureMachineTemplate>(template, |request, old, new| {
            immutable_template(request, &old.spec.template.spec, &new.spec.template.spec)
        })
}

fn refusals(spec: &MachineSpec, at: &str) -> Vec<Refusal> {
    let mut refusals = spec.hardware().refusals(at);
    refusals.extend(spec.identities().refusals(at));
    let mut refuse =
        |field: &str, cure: &str| refusals.push(Refusal::new(format!("{at}.{field}"), cure));
    let reservation = spec.capacity_reservation_group_id.as_deref();
    if reservation.is_some_and(|id| !is_resource_id(id)) {
        refuse("capacityReservationGroupID", RESOURCE_ID);
    }
    if spec.disable_extension_operations == Some(true) && !spec.vm_extensions.is_empty() {
        refuse(
            "vmExtensions",
            "must be empty while disableExtensionOperations is true",
        );
    }
    refusals
}

fn template(template: &AzureMachineTemplate) -> Verdict {
    const AT: &str = "spec.template.spec";
    let spec = &template.spec.template.spec;
    let mut refusals = refusals(spec, AT);
    refusals.extend(template_metadata(&template.spec.template.metadata));
    let role = spec.system_assigned_identity_role.as_ref();
    for (field, name) in [
        ("roleAssignmentName", spec.role_assignment_name.as_str()),
        (
            "systemAssignedIdentityRole.name",
            role.map_or("", |it| &it.name),
        ),
    ] {
        if !name.is_empty() {
            let cure = "cannot be set in a template, since each machine needs its own";
            refusals.push(Refusal::new(format!("{AT}.{field}"), cure));
        }
    }
    refusals.into()
}

fn change(_: &Request, old: &AzureMachine, new: &AzureMachine) -> Vec<Refusal> {
    let (mut old, new) = (old.spec.clone(), &new.spec);
    let is_made = !old.provider_id.is_empty();
    old.provider_id.clone_from(&new.provider_id);
    old.additional_tags.clone_from(&new.additional_tags);
    // The controller fills these in.
    let firsts = old
        .network_interfaces
        .first_mut()
        .zip(new.network_interfaces.first());
    if let Some((old, new)) = firsts {
        fill(&mut old.subnet_name, &new.subnet_name);
    }
    let old_role = old.system_assigned_identity_role.as_mut();
    if let Some((old, new)) = old_role.zip(new.system_assigned_identity_role.as_ref()) {
        fill(&mut old.scope, &new.scope);
        fill(&mut old.definition_id, &new.definition_id);
    }
    if old.disable_vm_bootstrap_extension.is_none() {
        old.disable_vm_bootstrap_extension = new.disable_vm_bootstrap_extension;
    }
    // Of a VM that exists, none of these would be changed. Extensions can still be added.
    if !is_made {
        old.vm_size.clone_from(&new.vm_size);
        old.failure_domain.clone_from(&new.failure_domain);

        old.additional_capabilities
            .clone_from(&new.additional_capabilities);
    }
    if !is_made
        || old
            .vm_extensions
            .iter()
            .all(|it| new.vm_extensions.contains(it))
    {
        old.vm_extensions.clone_from(&new.vm_extensions);
    }
    immutable("spec", &old, new)
}

fn fill(old: &mut String, new: &str) {
    if old.is_empty() {
        new.clone_into(old);
    }
}
