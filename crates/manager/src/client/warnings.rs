//! The API server's `Warning` headers, which it repeats on every request.

use std::collections::BTreeSet;

use http::{HeaderMap, header};
use parking_lot::Mutex;

/// A webhook can put an object's name in its warning, so there is no natural bound.
const REMEMBERED: usize = 256;

static SEEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

pub(super) fn log_new(headers: &HeaderMap) {
    for warning in headers.get_all(header::WARNING) {
        let text = text(&String::from_utf8_lossy(warning.as_bytes()));
        let mut seen = SEEN.lock();
        if seen.len() < REMEMBERED && seen.insert(text.clone()) {
            tracing::info!(parent: None, "The API server warns: {text}");
        }
    }
}

/// The text of `299 - "text"`.
fn text(header: &str) -> String {
    let quoted = header.splitn(3, ' ').nth(2).unwrap_or(header);
    serde_json::from_str(quoted).unwrap_or_else(|_| header.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_is_unquoted() {
        assert_eq!(
            text(r#"299 - "unknown field \"a\"""#),
            "unknown field \"a\""
        );
        assert_eq!(text("odd"), "odd");
    }
}
