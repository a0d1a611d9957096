//! A cluster's network and security groups.
