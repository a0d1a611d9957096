//! The Cluster API infrastructure provider for AWS.

mod accounts;
mod cluster;
mod control_plane;
mod identity;
mod marks;
mod meta;
mod network;
mod options;
mod pool;
mod role_config;
mod steps;
mod upgrade;
mod wire;

use capstan_aws::Endpoints;
use capstan_manager::{Config, Manager};
use capstan_reconcile::Controllers;

use options::{AUTO_IDENTITY, ROSA, SERVICE_ENDPOINTS, TRUSTED_OCM_HOSTS, WAIT_INFRA_PERIOD};
use role_config::trust::TrustedHosts;

fn main() -> std::process::ExitCode {
    Manager::new("capa", "aws", &capstan_aws_api::API)
        .lease("controller-leader-elect-capa")
        .service_account("capa-controller-manager")
        .flags(options::FLAGS)
        .feature_gates(options::GATES)
        .unsupported_kinds(options::UNBUILT_KINDS, options::UNBUILT_CURE)
        .webhooks(capstan_aws_api::registrations(), |_| {
            capstan_aws_api::hooks()
        })
        .controllers(controllers)
        .permits(
            capstan_aws_api::GROUP,
            &[identity::creator::RESOURCE],
            &["create"],
        )
        .leader_task(|config, client| identity::creator::run(config.enabled(AUTO_IDENTITY), client))
        .run()
}

fn controllers(config: &Config) -> Result<Controllers, String> {
    let endpoints = Endpoints::parse(config.text(SERVICE_ENDPOINTS));
    endpoints
        .map_err(|error| format!("--service-endpoints: {error}"))?
        .install();
    let trusted = TrustedHosts::parse(&config.list(TRUSTED_OCM_HOSTS))
        .map_err(|error| format!("--trusted-ocm-hosts: {error}"))?;
    let identities = Controllers::default()
        .plain(identity::RoleIdentities)
        .plain(identity::StaticIdentities);
    if !config.enabled(ROSA) {
        return Ok(identities);
    }
    let poll = config.duration(WAIT_INFRA_PERIOD);
    Ok(identities
        .infrastructure(control_plane::ControlPlanes { poll })
        .infrastructure(pool::Pools { poll })
        .plain(cluster::Clusters { poll })
        .infrastructure(network::Networks { poll })
        .infrastructure(role_config::RoleConfigs::new(poll, trusted)))
}
