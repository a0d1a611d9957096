//! Real control planes, engines and fault injection for tests and the demo.

pub mod demo;
pub mod engine;
pub mod images;
pub mod tools;
pub mod yaml;
mod background;
pub mod conformance;
pub mod pki;
pub mod plane;
pub mod process;
pub mod proxy;
pub mod wait;
pub mod vcsim;
