//! Cluster API infrastructure provider for Docker.
