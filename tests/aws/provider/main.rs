#![cfg(test)]

mod bootstrap;
mod cluster;
mod eks;
mod machine;
mod pool;
mod real_core;
