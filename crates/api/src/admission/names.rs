//! Kubernetes' rules for names, labels and annotations.

use super::Refusal;
use crate::types::TemplateMetadata;

const ANNOTATIONS_LIMIT: usize = 256 * 1024;
const NAME_RULE: &str =
    "at most 63 letters, digits, '-', '_' or '.', beginning and ending with a letter or digit";

/// Whether this can name a Kubernetes object.
pub fn is_dns_subdomain(name: &str) -> bool {
    let is_label = |label| is_word(label, "-");
    name.len() <= 253 && !name.contains(char::is_uppercase) && name.split('.').all(is_label)
}

/// Refuses a template's labels and annotations that no object could carry.
pub fn template_metadata(metadata: &TemplateMetadata) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    let mut refuse = |field: &str, message: String| {
        refusals.push(Refusal::new(
            format!("spec.template.metadata.{field}"),
            message,
        ));
    };
    let bad_key =
        |key| format!("key {key:?} must be an optional DNS name and '/', then {NAME_RULE}");
    for (key, value) in &metadata.labels {
        if !is_key(key) {
            refuse("labels", bad_key(key));
        }
        if !value.is_empty() && !is_name(value) {
            refuse("labels", format!("value {value:?} must be {NAME_RULE}"));
        }
    }
    let mut size = 0;
    for (key, value) in &metadata.annotations {
        size += key.len() + value.len();
        if !is_key(&key.to_lowercase()) {
            refuse("annotations", bad_key(key));
        }
    }
    if size > ANNOTATIONS_LIMIT {
        refuse("annotations", "must total at most 256 KiB".to_owned());
    }
    refusals
}

fn is_key(key: &str) -> bool {
    match key.split_once('/') {
        Some((prefix, name)) => is_dns_subdomain(prefix) && is_name(name),
        None => is_name(key),
    }
}

fn is_name(name: &str) -> bool {
    name.len() <= 63 && is_word(name, "-_.")
}

fn is_word(word: &str, inner: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric();
    word.starts_with(plain)
        && word.ends_with(plain)
        && word.chars().all(|c| plain(c) || inner.contains(c))
}
