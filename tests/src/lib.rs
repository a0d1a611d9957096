//! Black-box tests of the manager binaries.
