//! Cluster API's objects and status fields under both contracts.
