//! Networks and security groups.
