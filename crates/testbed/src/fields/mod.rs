//! The every-field test.
