//! Releases, installed with clusterctl on kind. `make test` runs the tests that are not ignored,
//! with debug builds; `make e2e` runs all, with release builds.

#![cfg(test)]

mod docker;
mod install;
mod management;
mod relay;
mod simulators;
mod swap;
