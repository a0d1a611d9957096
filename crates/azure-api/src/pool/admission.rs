//! The hooks of AzureMachinePool and AzureMachinePoolMachine.

use capstan_api::Admission;
use capstan_api::admission::{Refusal, Request, Verdict, immutable, set_default};
use serde_json::Value;

use super::{Amount, AzureMachinePool, AzureMachinePoolMachine, PoolSpec};
use crate::machine::defaults;
use crate::{Gates, canonical_location};

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    let mut admission = admission
        .defaults::<AzureMachinePool>(pool_defaults)
        .validates::<AzureMachinePool>(check, change)
        .validates::<AzureMachinePoolMachine>(|_| Verdict::default(), member_change);
    // Upstream's name, so that applying our configuration replaces its entry.
    if let Some(last) = admission.registrations.last_mut() {
        last.name = "azuremachinepoolmachine.kb.io".into();
    }
    admission
}

fn pool_defaults(request: &Request, object: &mut Value) {
    defaults::key(request, object, "/spec/template");
    defaults::role(request, object);
    if let Some(template) = defaults::at(object, "/spec/template") {
        defaults::diagnostics(template);
        defaults::interfaces(template);
        set_default(template, "osDisk.osType", "Linux");
        set_default(template, "osDisk.cachingType", "None");
    }
}

fn check(pool: &AzureMachinePool) -> Verdict {
    let spec = &pool.spec;
    let mut refusals = spec.hardware().refusals("spec.template");
    refusals.extend(spec.identities().refusals("spec"));
    let notice = spec.template.terminate_notification_timeout;
    if notice.is_some_and(|minutes| !(5..=15).contains(&minutes)) {
        let field = "spec.template.terminateNotificationTimeout";
        refusals.push(Refusal::new(field, "must be from 5 to 15 minutes"));
    }
    let limits = spec.strategy.rolling_update.clone().unwrap_or_default();
    let mut refuse = |field: &str, cure: &str| {
        refusals.push(Refusal::new(
            format!("spec.strategy.rollingUpdate.{field}"),
            cure,
        ));
    };
    for (field, amount) in [
        ("maxSurge", &limits.max_surge),
        ("maxUnavailable", &limits.max_unavailable),
    ] {
        if amount
            .as_ref()
            .is_some_and(|it| it.hundredths_of(1).is_none())
        {
            refuse(field, "must be a count, or a percentage such as 25%");
        }
    }
    let zero = Some(Amount::Count(0));
    if limits.max_surge == zero && limits.max_unavailable == zero {
        refuse("maxUnavailable", "must be above 0 while maxSurge is 0");
    }
    refusals.into()
}

fn change(_: &Request, old: &AzureMachinePool, new: &AzureMachinePool) -> Vec<Refusal> {
    let (old, new) = (&old.spec, &new.spec);
    let mut refusals = Vec::new();
    let mut keep = |field: &str, is_kept: bool| {
        if !is_kept {
            let cure = "is immutable; create a new pool instead";
            refusals.push(Refusal::new(format!("spec.{field}"), cure));
        }
    };
    if let Some((old, new)) = old.identities().role.zip(new.identities().role) {
        for (field, old, new) in [
            ("name", &old.name, &new.name),
            ("scope", &old.scope, &new.scope),
            ("definitionID", &old.definition_id, &new.definition_id),
        ] {
            keep(
                &format!("systemAssignedIdentityRole.{field}"),
                old.is_empty() || old == new,
            );
        }
    }
    let check = |spec: &PoolSpec| spec.template.disable_vm_bootstrap_extension;
    let is_kept = check(old).is_none() || check(old) == check(new);
    keep("template.disableVMBootstrapExtension", is_kept);
    // Azure fixes these when it makes the scale set.
    if !old.provider_id.is_empty() {
        let place = |spec: &PoolSpec| canonical_location(&spec.location);
        let is_windows = |spec: &PoolSpec| spec.template.os_disk.is_windows();
        keep("location", place(old) == place(new));
        keep("orchestrationMode", old.is_flexible() == new.is_flexible());
        keep("template.osDisk.osType", is_windows(old) == is_windows(new));
    }
    refusals
}

fn member_change(
    _: &Request,
    old: &AzureMachinePoolMachine,
    new: &AzureMachinePoolMachine,
) -> Vec<Refusal> {
    match old.spec.provider_id.is_empty() {
        true => Vec::new(),
        false => immutable(
            "spec.providerID",
            &old.spec.provider_id,
            &new.spec.provider_id,
        ),
    }
}
