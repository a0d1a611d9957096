//! Running a manager: flags, shards, servers, telemetry and the subcommands.

mod annotations;
#[path = "../bed.rs"]
mod bed;
mod certificates;
mod client;
mod command;
mod deploy;
mod doctor;
mod flags;
mod handover;
mod metrics;
mod migration;
mod monitoring;
mod shards;
mod telemetry;
mod webhooks;
