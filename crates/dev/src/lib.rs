//! The demos, which the tests of real clusters also draw on.

pub mod demo;
