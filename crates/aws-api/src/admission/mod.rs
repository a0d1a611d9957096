//! The defaulting and validating hooks.

mod account;
mod control_plane;
mod identity;
mod pool;
mod rules;

use capstan_api::admission::Hooks;
use capstan_api::{Admission, Registration, Watched};

use crate::{
    API, AwsClusterControllerIdentity, AwsClusterRoleIdentity, AwsClusterStaticIdentity,
    RosaControlPlane, RosaMachinePool, RosaNetwork, RosaRoleConfig,
};

pub fn registrations() -> Vec<Registration> {
    let mut registrations = admission().registrations;
    // The Go provider names this kind's hooks by its plural.
    let kind = RosaControlPlane::KIND;
    for it in registrations.iter_mut().filter(|it| it.kind == kind) {
        it.name = it.name.replace("rosacontrolplane", kind.plural());
    }
    registrations
}

pub fn hooks() -> Hooks {
    admission().hooks
}

fn admission() -> Admission {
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
