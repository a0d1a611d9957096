//! The process that runs a provider.
