//! Real control planes, engines and fault injection for tests and the demo.

pub mod tools;
pub mod yaml;
