#![cfg(test)]

mod admission;
mod schemas;
