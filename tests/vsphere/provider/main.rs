//! `capv-manager` against a real API server and the vCenter simulator.

mod addresses;
mod admission;
mod bed;
mod cloning;
mod credentials;
mod deletion;
mod fields;
mod old_core;
mod ownership;
mod placement;
mod real_core;
mod scale;
mod shards;
