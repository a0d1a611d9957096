//! AWSMachine and its template, what pools share with them, and the parts of a cluster that serve
//! its machines: the bastion, the bucket and the event queue.

pub mod bastion;
pub mod bucket;
pub mod events;
pub mod ignition;
pub mod image;
pub mod placement;
pub mod site;
pub mod user_data;

mod address;
mod controller;
mod doubts;
mod groups;
mod host;
mod launch;
//mod listener;
mod membership;
mod owner;
mod pieces;
mod record;
mod report;
mod run;
mod stash;
mod tags;
mod teardown;
mod template;
mod title;

use std::time::Duration;

use capstan_manager::Config;
use capstan_reconcile::{Condition, Controllers, Fault, Truth};

use crate::options::WAIT_INFRA_PERIOD;
pub use owner::Owner;

const INSTANCE_READY: &str = "InstanceReady";
/// On a machine whose instance an event has reported as ending.
const STATE_LABEL: &str = "ec2-instance-state";
/// An instance starts or ends within a minute, which is the flag's default.
const LONGEST_POLL: Duration = Duration::from_secs(10);
const SHORTEST_LAG: Duration = Duration::from_secs(5);
const LONGEST_LAG: Duration = Duration::from_secs(60);

pub fn register(config: &Config, controllers: Controllers) -> Controllers {
    let period = config.duration(WAIT_INFRA_PERIOD);
    let poll = period.min(LONGEST_POLL);
    let doubts = doubts::Doubts::new(period.clamp(SHORTEST_LAG, LONGEST_LAG));
    let controllers = controllers
        .infrastructure(controller::Machines { poll, doubts })
        .plain(template::Templates);
    controllers
}

/// One of the Go provider's conditions, with its reason for a failure.
fn condition<T>(name: &'static str, failed: &'static str, outcome: &Result<T, Fault>) -> Condition {
    match outcome {
        Ok(_) => Condition::new(name, Truth::True, "Ready"),
        Err(fault) => Condition::new(name, Truth::False, failed).message(fault.why().message).warning(),
    }
}
