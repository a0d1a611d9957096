//! CRD generation and conversion between API versions.
