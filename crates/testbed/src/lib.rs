//! Real control planes, engines and fault injection for tests and the demo.

pub mod conformance;
pub mod engine;
pub mod fields;
pub mod images;
pub mod moto;
pub mod pki;
pub mod plane;
pub mod process;
pub mod proxy;
pub mod roundtrip;
pub mod tools;
pub mod upstream;
pub mod vcsim;
pub mod wait;
pub mod yaml;

mod background;
