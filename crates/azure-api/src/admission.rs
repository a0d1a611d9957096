//! The hooks of all kinds, and the rules of the AzureASOManaged ones.

use capstan_api::admission::{Hooks, Refusal, Request, Verdict};
use capstan_api::{Admission, ObjectMeta, Registration};

use crate::{
    API, AzureASOManagedCluster, AzureASOManagedControlPlane, AzureASOManagedMachinePool,
    AzureASOManagedMachinePoolTemplate, Embedded, Gates, refusals,
};

pub fn registrations() -> Vec<Registration> {
    admission(Gates::default()).registrations
}

/// `aso_api` is the ASOAPI feature gate, without which none of these objects can be created.
pub fn hooks(aso_api: bool) -> Hooks {
    hooks_with(Gates {
        aso_api,
        ..Gates::default()
    })
}

pub fn hooks_with(gates: Gates) -> Hooks {
    crate::deprecated::answer(admission(gates).hooks.without_managed_fields())
}

fn admission(gates: Gates) -> Admission {
    let areas = [
        crate::identity::admit,
        crate::cluster::admit,
        crate::machine::admit,
        crate::pool::admit,
    ];
    areas
        .iter()
        .fold(aso_managed(gates.aso_api), |so_far, admit| {
            admit(so_far, gates)
        })
}

fn aso_managed(aso_api: bool) -> Admission {
    let check = move |metadata: &ObjectMeta, resources: &[Embedded]| {
        let namespace = metadata.namespace.as_deref().unwrap_or_default();
        let mut refusals = refusals(resources, namespace);
        if !aso_api {
            let cure = "needs the ASOAPI feature gate; \
                start the manager with --feature-gates=ASOAPI=true";
            refusals.push(Refusal::new("spec", cure));
        }
        Verdict::from(refusals)
    };
    Admission::new(&API)
        .validates::<AzureASOManagedCluster>(
            move |it| check(&it.metadata, &it.spec.resources),
            any_change,
        )
        .validates::<AzureASOManagedControlPlane>(
            move |it| check(&it.metadata, &it.spec.resources),
            any_change,
        )
        .validates::<AzureASOManagedMachinePool>(
            move |it| check(&it.metadata, &it.spec.resources),
            any_change,
        )
        .validates::<AzureASOManagedMachinePoolTemplate>(pool_template, any_change)
}

/// The template's schema has a version, which the pools made from it lack.
fn pool_template(template: &AzureASOManagedMachinePoolTemplate) -> Verdict {
    if template.spec.template.spec.version.is_empty() {
        return Verdict::default();
    }
    Verdict::refuse(
        "spec.template.spec.version",
        "has no effect on a pool; set the version in the Cluster's topology",
    )
}

fn any_change<T>(_: &Request, _: &T, _: &T) -> Vec<Refusal> {
    Vec::new()
}
