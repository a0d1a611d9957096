#![cfg(test)]

mod admission;
mod bootstrap;
mod cluster;
mod eks;
mod machine;
mod pool;
mod schemas;
