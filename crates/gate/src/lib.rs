//! Which kinds are served, and at which version.
