//! Go text templates.
