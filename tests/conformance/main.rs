//! Each provider under the conformance suite. See `docs/testing.md`.

mod docker;
