#![cfg(test)]

mod admission;
mod cluster;
mod identity;
mod machine;
mod pool;
mod schemas;
