//! Red Hat OpenShift Service on AWS.

mod accounts;
mod cluster;
mod control_plane;
mod network;
mod pool;
mod role_config;
mod upgrade;
mod wire;

use capstan_manager::Config;
use capstan_reconcile::Controllers;

use crate::options::{ROSA, TRUSTED_OCM_HOSTS, WAIT_INFRA_PERIOD};
use role_config::trust::TrustedHosts;

pub fn register(config: &Config, controllers: Controllers) -> Result<Controllers, String> {
    let trusted = TrustedHosts::parse(&config.list(TRUSTED_OCM_HOSTS))
        .map_err(|error| format!("--trusted-ocm-hosts: {error}"))?;
    if !config.enabled(ROSA) {
        return Ok(controllers);
    }
    let poll = config.duration(WAIT_INFRA_PERIOD);
    Ok(controllers
        .infrastructure(control_plane::ControlPlanes { poll })
        .infrastructure(pool::Pools { poll })
        .plain(cluster::Clusters { poll })
        .infrastructure(network::Networks { poll })
        .infrastructure(role_config::RoleConfigs::new(poll, trusted)))
}
