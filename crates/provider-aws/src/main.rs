//! The Cluster API infrastructure provider for AWS.

mod bootstrap;
mod cluster;
mod eks;
mod identity;
mod machine;
mod marks;
mod meta;
mod names;
mod options;
mod pool;
mod rosa;
mod steps;
mod vpc;

use capstan_aws::Endpoints;
use capstan_manager::{Config, Manager};
use capstan_reconcile::Controllers;

use options::{AUTO_IDENTITY, SERVICE_ENDPOINTS};

fn main() -> std::process::ExitCode {
    Manager::new("capa", "aws", &capstan_aws_api::API)
        .lease("controller-leader-elect-capa")
        .service_account("capa-controller-manager")
        .flags(options::FLAGS)
        .feature_gates(options::GATES)
        .webhooks(capstan_aws_api::registrations(), |config| {
            capstan_aws_api::hooks_with(options::admission_gates(config))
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
    let identities = Controllers::default()
        .plain(identity::RoleIdentities)
        .plain(identity::StaticIdentities);
    let areas = [
        cluster::register,
        machine::register,
        pool::register,
        eks::register,
        bootstrap::register,
    ];
    let controllers = areas
        .iter()
        .fold(identities, |so_far, register| register(config, so_far));
    rosa::register(config, controllers)
}
