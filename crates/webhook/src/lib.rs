//! TLS server for admission and conversion.
