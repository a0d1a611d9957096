//! capz-manager against a real API server, ASO's CRDs and the stand-in for ASO and Azure.

#![cfg(test)]

mod adoption;
mod bed;
mod deletion;
mod fields;
mod kubeconfig;
mod late_crds;
mod migration;
mod pause;
mod provisioning;
mod real_core;
mod resources;
