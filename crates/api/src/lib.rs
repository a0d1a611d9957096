//! What every provider's API is made of: types, CRDs, conversion and admission rules.
//!
//! A provider writes each kind once, at its newest version (the hub), with [`object!`] and
//! [`kind!`]. An older version (the spoke) is a list of [`Step`]s, from which both its schema and
//! a lossless conversion follow.

// Lets the macros name this crate the same way inside and outside it.
extern crate self as capstan_api;

pub mod admission;
mod convert;
mod definition;
pub mod duration;
mod macros;
pub mod meta;
mod path;
mod schema;
pub mod testing;
pub mod types;

pub use admission::{Admission, Registration};
pub use capstan_cache::{Kind, ObjectMeta, Watched};
pub use convert::{CONVERSION_DATA, Step};
pub use definition::{Api, Column, Definition, Version};
pub use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
#[doc(hidden)]
pub use macros::is_unset;
pub use schema::Schema;

/// A watched type that can also be written.
pub trait Stored: Watched + Clone {
    /// The object at one of `KIND.versions()`, with `apiVersion` and `kind`.
    fn encode(&self, version: &str) -> Result<serde_json::Value, String>;

    fn meta_mut(&mut self) -> &mut ObjectMeta;
}

/// A kind whose CRD is ours.
pub trait Defined: Stored {
    fn definition() -> &'static Definition;
}
