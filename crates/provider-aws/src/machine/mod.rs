//! AWSMachine and its template, what pools share with them, and the parts of a cluster that serve
//! its machines: the bastion, the bucket and the event queue.

pub mod bastion;
pub mod bucket;
pub mod events;
pub mod hardware;
pub mod ignition;
pub mod image;
pub mod overruled;
pub mod placement;
pub mod site;
pub mod user_data;

mod address;
mod controller;
mod doubts;
mod groups;
mod host;
mod launch;
mod listener;
mod membership;
mod owner;
mod permission;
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

use crate::options::{EKS, EVENT_BRIDGE, WAIT_INFRA_PERIOD};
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
    let doubts = doubts::Doubts::new(period.clamp(SHORTEST_LAG, LONGEST_LAG));
    controllers
        .infrastructure(controller::Machines {
            poll: poll(config),
            doubts,
        })
        .plain(template::Templates)
}

/// The controllers that read the event queues of both sorts of cluster.
pub fn register_listeners(
    config: &Config,
    mut controllers: Controllers,
    runs_unmanaged: bool,
) -> Controllers {
    if config.enabled(EVENT_BRIDGE) && runs_unmanaged {
        controllers = controllers.plain(listener::of_clusters(poll(config)));
    }
    if config.enabled(EVENT_BRIDGE) && config.enabled(EKS) {
        controllers = controllers.plain(listener::of_control_planes(poll(config)));
    }
    controllers
}

fn poll(config: &Config) -> Duration {
    config.duration(WAIT_INFRA_PERIOD).min(LONGEST_POLL)
}

/// One of the Go provider's conditions, with its reason for a failure.
fn condition<T>(name: &'static str, failed: &'static str, outcome: &Result<T, Fault>) -> Condition {
    let Err(fault) = outcome else {
        return Condition::new(name, Truth::True, "Ready");
    };
    let truth = match fault {
        Fault::Throttled(_) | Fault::Transient(_) => Truth::Unknown,
        _ => Truth::False,
    };
    Condition::new(name, truth, failed)
        .message(fault.why().message)
        .warning()
}
