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

fn wire_filters(filters: &[Filter]) -> Option<Vec<types::Filter>> {
    let wire = |it: &Filter| {
        let filter = types::Filter::builder().name(&it.name);
        filter.set_values(Some(it.values.clone())).build()
    };
    Some(filters.iter().map(wire).collect())
}

/// A string, or one of the SDK's enums, unless the text is empty.
fn given<'a, T: From<&'a str>>(text: &'a str) -> Option<T> {
    (!text.is_empty()).then(|| text.into())
}

/// The text of one of the SDK's enums.
fn word(value: Option<&impl AsRef<str>>) -> String {
    crate::text(value.map(AsRef::as_ref))
}

fn incomplete(error: BuildError) -> Fault {
    Fault::rejected("InternalError", format!("a request is incomplete: {error}"))
}

fn tag_filters(tags: &crate::Tags) -> Vec<types::Filter> {
    let filter =
        |(key, value): (&String, &String)| crate::ec2::filter(&format!("tag:{key}"), &[value]);
    tags.iter().map(filter).collect()
}
