//! Black-box tests of capz-manager on self-managed clusters.
