//! Manifests as JSON values.

use anyhow::{Context, Result};
use serde_json::Value;

/// Parses a stream of YAML documents, skipping the empty ones.
pub fn documents(text: &str) -> Result<Vec<Value>> {
    // A set of CRDs is far past the default budget, and the input is the test's own.
    let options = serde_saphyr::options! { budget: None, strict_booleans: true };
    let mut documents: Vec<Value> =
        serde_saphyr::from_multiple_with_options(text, options).context("parsing manifests")?;
    documents.retain(|document| !document.is_null());
    Ok(documents)
}
