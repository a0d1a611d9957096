//! What the black-box tests of capa-manager share: a plane, the fake OCM, moto, and manifests.

mod bed;
pub mod manifests;
mod site;

pub use bed::{Bed, Rosa, name};
pub use site::{FLAGS, Site, fake_ocm, moto};
