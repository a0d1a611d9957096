//! The demos, releases and kind clusters, which the tests of real clusters also draw on.

pub mod demo;
pub mod kind;
pub mod release;
