//! What the black-box tests of capa-manager on EC2 and EKS share: a plane, the simulator, and the
//! smallest objects that work.

mod bed;
mod given;
pub mod manifests;
mod objects;
mod site;
mod waits;

pub use bed::Bed;
pub use capstan_fake_aws::{Account, Call, Fault, Kind, Network, On, REGION, images, tags};
pub use manifests::{merged, name};
pub use objects::Eks;
pub use site::{Site, flags, simulator};
