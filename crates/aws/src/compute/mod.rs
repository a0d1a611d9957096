//! Instances, and what they are launched from, bootstrapped through and watched by.

mod buckets;
mod catalog;
mod events;
mod hosts;
mod instances;
mod interfaces;
mod launch;
mod roster;
mod secrets;

pub use catalog::{FoundSubnet, Image, InstanceType};
pub use events::{Message, Queue, Rule};
pub use hosts::Host;
pub use instances::{Attachment, Ec2Instance, MetadataOptions, NameOptions};
pub use launch::{Disk, Launch, Market, Network};
pub(crate) use roster::Roster;

pub use crate::vpc::Filter;

use aws_sdk_ec2::types;
use aws_smithy_types::error::operation::BuildError;
use capstan_door::Fault;

impl Filter {
    /// With `*` and `?` as wildcards.
    pub fn new(name: &str, value: &str) -> Self {
        Self {
            name: name.into(),
            values: vec![value.into()],
        }
    }
}

fn incomplete(error: BuildError) -> Fault {
    Fault::rejected("InternalError", format!("a request is incomplete: {error}"))
}

pub(crate) fn tag_filters(tags: &crate::Tags) -> Vec<types::Filter> {
    let filter =
        |(key, value): (&String, &String)| crate::ec2::filter(&format!("tag:{key}"), &[value]);
    tags.iter().map(filter).collect()
}
