//! YAML within limits, with errors that quote nothing.

use serde::de::DeserializeOwned;
use serde_saphyr::{Budget, DuplicateKeyPolicy, Options};

use crate::{Error, MAX_BYTES};

const MAX_DEPTH: usize = 32;
const MAX_ALIASES: usize = 1024;
const MAX_NODES: usize = 100_000;

/// Reads one YAML document that came in bootstrap data, within the limits set for the data itself.
pub fn to_json(text: &str) -> Result<serde_json::Value, Error> {
    read(text, "plain data")
}

pub fn read<T: DeserializeOwned>(text: &str, shape: &str) -> Result<T, Error> {
    let mut budget = Budget::default();
    budget.max_depth = MAX_DEPTH;
    budget.max_aliases = MAX_ALIASES;
    budget.max_nodes = MAX_NODES;
    budget.max_total_scalar_bytes = MAX_BYTES;
    budget.max_recorded_anchor_bytes = MAX_BYTES;
    budget.enforce_alias_anchor_ratio = false;
    let mut options = Options::default();
    options.budget = Some(budget);
    options.alias_limits.max_total_replayed_events = MAX_NODES;
    options.with_snippet = false;
    // Decoded by the caller, since a file's content need not be text.
    options.ignore_binary_tag_for_string = true;
    // Bootstrap providers append users' text to their own, which can repeat a section.
    options.duplicate_keys = DuplicateKeyPolicy::PassThrough;
    serde_saphyr::from_str_with_options(text, options).map_err(|error| explain(&error, shape))
}

fn explain(error: &serde_saphyr::Error, shape: &str) -> Error {
    use serde_saphyr::Error as E;
    let problem = match error.without_snippet() {
        E::Budget { .. }
        | E::AliasReplayLimitExceeded { .. }
        | E::AliasExpansionLimitExceeded { .. }
        | E::AliasReplayStackDepthExceeded { .. } => format!(
            "the YAML exceeds a limit ({MAX_DEPTH} levels, {MAX_ALIASES} aliases, {MAX_NODES} values, {} MiB)",
            MAX_BYTES >> 20
        ),
        E::AliasError { .. } => {
            "a YAML alias expands too far, or to the wrong kind of value".to_owned()
        }
        E::ExternalMessage { .. } | E::Eof { .. } | E::UnknownAnchor { .. } => {
            "not valid YAML".to_owned()
        }
        E::MultipleDocuments { .. } => "more than one YAML document".to_owned(),
        _ => format!("expected {shape}"),
    };
    match error.location() {
        Some(at) => Error::at(
            &format!("line {}, column {}", at.line(), at.column()),
            &problem,
        ),
        None => Error(problem),
    }
}
