//! The guarded door that every cloud call goes through.
