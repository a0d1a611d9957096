//! AWSMachine and its template, and the descriptions of instances that other kinds share.

mod admission;
mod instance;
mod options;
mod rules;
mod spec;
mod template;

pub(crate) use admission::admit;
pub use instance::*;
pub use options::*;
pub use spec::*;
pub use template::*;
