//! Leader election against a real API server: the elector alone, then whole managers.
//!
//! A slow machine can cost a leader its Lease, so these tests assert what must hold regardless:
//! that no two lead at once, and that nobody takes a Lease early. Times are only printed.

#[path = "../bed.rs"]
mod bed;
mod electors;
mod go;
mod managers;
mod races;
mod site;
