//! The Go provider's names and tags, by which either provider finds the other's resources.
