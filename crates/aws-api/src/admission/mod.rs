//! The defaulting and validating hooks.

mod account;
mod control_plane;
mod identity;
mod pool;
pub(crate) mod rules;

use capstan_api::admission::Hooks;
use capstan_api::{Admission, Registration, Watched};

use crate::machine::AwsMachine;
use crate::{
    API, AwsClusterControllerIdentity, AwsClusterRoleIdentity, AwsClusterStaticIdentity, Gates,
    RosaControlPlane, RosaMachinePool, RosaNetwork, RosaRoleConfig,
};

pub fn registrations() -> Vec<Registration> {
    let mut registrations = admission(Gates::default()).registrations;
    // The Go provider's names are irregular.
    for it in &mut registrations {
        let (group, plural) = (it.kind.group(), it.kind.plural());
        let role = if it.mutating { "default" } else { "validation" };
        if group != crate::GROUP {
            it.name = format!("{role}.{plural}.{group}");
        } else if it.mutating && it.kind == AwsMachine::KIND {
            it.name = format!("mutation.awsmachine.{group}");
        }
    }
    registrations
}

pub fn hooks() -> Hooks {
    hooks_with(Gates::default())
}

pub fn hooks_with(gates: Gates) -> Hooks {
    admission(gates).hooks.without_managed_fields()
}

fn admission(gates: Gates) -> Admission {
    let areas = [
        crate::cluster::admit,
        crate::machine::admit,
        crate::pool::admit,
        crate::eks::admit,
        crate::bootstrap::admit,
    ];
    areas
        .iter()
        .fold(identities_and_rosa(), |so_far, admit| admit(so_far, gates))
}

fn identities_and_rosa() -> Admission {
    Admission::new(&API)
        .defaults::<AwsClusterControllerIdentity>(identity::defaults)
        .defaults::<AwsClusterRoleIdentity>(identity::defaults)
        .defaults::<AwsClusterStaticIdentity>(identity::defaults)
        .defaults::<RosaControlPlane>(control_plane::defaults)
        .defaults::<RosaMachinePool>(pool::defaults)
        // These two have no defaults, but hooks that the Go provider registered fail closed.
        .defaults::<RosaNetwork>(|_, _| {})
        .defaults::<RosaRoleConfig>(|_, _| {})
        .validates(identity::controller, identity::controller_change)
        .validates(identity::role, |_, _, _| Vec::new())
        .validates(identity::static_key, identity::static_key_change)
        .validates(control_plane::check, control_plane::change)
        .validates(pool::check, pool::change)
        .validates(account::network, account::network_change)
        .validates(account::role_config, account::role_config_change)
}
