//! A complete provider whose servers are files. `docs/writing-a-provider.md` walks through it.

mod api;
mod controllers;
mod folder;

use std::process::ExitCode;

use capstan_manager::{Flag, Manager};
use capstan_reconcile::Controllers;

const FOLDER: Flag = Flag::text("folder", "/var/lib/capf", "Where the servers are kept.");

fn main() -> ExitCode {
    Manager::new("capf", "file", &api::API)
        .lease("controller-leader-election-capf")
        .flags(&[FOLDER])
        .controllers(|config| {
            Ok(Controllers::default()
                .plain(controllers::Clusters)
                .infrastructure(controllers::Machines(config.text(FOLDER).into())))
        })
        .run()
}
