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

#[global_allocator]
static ALLOCATOR: capstan_manager::Allocator = capstan_manager::Allocator;

fn main() -> std::process::ExitCode {
    Manager::new("capa", "aws", &capstan_aws_api::API)
        .lease("controller-leader-elect-capa")
        .service_account("capa-controller-manager")
        .flags(options::FLAGS)
        .shared_concurrency(options::CLUSTER_CONCURRENCY, options::CLUSTER_CONTROLLERS)
        .shared_concurrency(options::MACHINE_CONCURRENCY, &["awsmachine"])
        .shared_concurrency(options::POOL_CONCURRENCY, options::POOL_CONTROLLERS)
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
    let mut controllers = Controllers::default()
        .plain(identity::RoleIdentities)
        .plain(identity::StaticIdentities);
    let runs_unmanaged = options::runs_unmanaged(config)?;
    if runs_unmanaged {
        controllers = cluster::register(config, controllers);
        controllers = machine::register(config, controllers);
    }
    for register in [pool::register, eks::register, bootstrap::register] {
        controllers = register(config, controllers);
    }
    controllers = machine::register_listeners(config, controllers, runs_unmanaged);
    rosa::register(config, controllers)
}
