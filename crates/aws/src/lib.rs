//! The one crate that names the AWS SDK.
//!
//! Everything public is a plain type, and every call returns a boxed future, so that no dependant
//! compiles any of the SDK's generic code. Reading what does not exist gives `None`, deleting it
//! succeeds, and every list is read to its end. The SDK never retries: the driver does.

pub mod balancers;
pub mod compute;
pub mod eks;
pub mod node_groups;
pub mod scaling;
pub mod vpc;

mod calls;
mod cloudformation;
mod connection;
mod credentials;
mod ec2;
mod endpoints;
mod faults;
mod iam;
mod keys;
mod metrics;
mod shared_files;

use std::collections::BTreeMap;

pub use cloudformation::{NewStack, Stack, StackResource};
pub use connection::Aws;
pub use credentials::{AssumedRole, Credentials, Source};
pub use ec2::{Instance, Subnet};
pub use endpoints::Endpoints;
pub use faults::error_code;
pub use iam::{OidcProvider, Policy, Role};
pub use shared_files::SharedFiles;

pub type Tags = BTreeMap<String, String>;
pub type Reply<'a, T> = futures::future::BoxFuture<'a, Result<T, capstan_door::Fault>>;

/// The account that an ARN lies in.
pub fn account_of(arn: &str) -> Option<&str> {
    arn.split(':').nth(4).filter(|account| !account.is_empty())
}

/// The SDK's models mark nearly every field optional, and some only in certain releases.
fn text<'a>(field: impl Into<Option<&'a str>>) -> String {
    field.into().unwrap_or_default().to_owned()
}

/// The spelling of one of the SDK's enums.
fn word(value: Option<&impl AsRef<str>>) -> String {
    text(value.map(AsRef::as_ref))
}

/// A string, or one of the SDK's enums. It leaves an empty text out of a request.
fn given<'a, T: From<&'a str>>(text: &'a str) -> Option<T> {
    (!text.is_empty()).then(|| text.into())
}

/// Leaves an empty list out of a request.
fn listed<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}
