//! Machine pools and Fargate profiles.

mod admission;
mod fargate;
mod group;
mod managed;
mod template;

pub(crate) use admission::admit;
pub use fargate::*;
pub use group::*;
pub use managed::*;
pub use template::*;
