//! `capd-manager` against a real API server and a real Docker engine. Nodes run a tiny image whose
//! kubeadm only records its calls; the `clusters` suite builds real ones.

mod admission;
mod balancer;
mod bed;
mod bootstrap;
mod deletion;
mod fields;
mod interruptions;
mod ownership;
mod pools;
mod provisioning;
mod real_core;
