#![cfg(test)]

mod client;
mod cluster;
mod identity;
mod machine;
mod pool;
mod real_core;
