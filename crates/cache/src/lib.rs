//! One watch per kind, with sync state, indexes and fan-out.
