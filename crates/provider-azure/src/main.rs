//! The Cluster API infrastructure provider for Azure.

mod aks;
mod aso;
mod cluster;
mod entra;
mod identity;
mod machine;
mod migration;
mod options;
mod pool;
mod tags;

use capstan_manager::{Config, Manager};
use capstan_reconcile::Controllers;

#[global_allocator]
static ALLOCATOR: capstan_manager::Allocator = capstan_manager::Allocator;

fn main() -> std::process::ExitCode {
    Manager::new("capz", "azure", &capstan_azure_api::API)
        .lease("controller-leader-election-capz")
        .role_apart()
        .flags(options::FLAGS)
        .feature_gates(options::GATES)
        .concurrency(&[
            ("azurecluster", 10),
            ("azuremachine", 10),
            ("azuremachinepool", 10),
            ("azuremachinepoolmachine", 10),
        ])
        .webhooks(capstan_azure_api::registrations(), |config| {
            capstan_azure_api::hooks_with(options::admission_gates(config))
        })
        .controllers(|config| options::check(config).map(|()| controllers(config)))
        .unsupported_kinds(options::UNSUPPORTED, capstan_azure_api::DEPRECATED_CURE)
        .subcommand(
            "migrate-aso-crds",
            "Clears the way for the CRDs of a newer Azure Service Operator.",
            |_, client| migration::run(client),
        )
        .run()
}

fn controllers(config: &Config) -> Controllers {
    let areas = [
        cluster::register,
        machine::register,
        pool::register,
        aks::register,
    ];
    areas
        .iter()
        .fold(Controllers::default(), |so_far, register| {
            register(config, so_far)
        })
}
