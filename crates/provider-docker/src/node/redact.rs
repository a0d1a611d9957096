//! Keeps credentials in commands and their output out of Events, as far as they can be recognised.

const HIDDEN: &str = "[redacted]";
const SECRET_NAMES: [&str; 6] = [
    "token",
    "password",
    "passwd",
    "secret",
    "key",
    "credentials",
];
const SEPARATORS: &str = "\"'`,;&|()<>[]{}";

/// Hides kubeadm, k3s and RKE2 tokens, long keys, passwords in URLs, and the value after a name
/// such as `--token` or `PASSWORD=`.
pub fn redact(text: &str) -> String {
    let is_separator = |c: char| c.is_whitespace() || SEPARATORS.contains(c);
    let mut shown = String::new();
    let mut value_is_next = false;
    for piece in text.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        if !word.is_empty() {
            let was_named = std::mem::replace(&mut value_is_next, announces_secret(word));
            match word.split_once('=') {
                _ if was_named && !value_is_next => shown.push_str(HIDDEN),
                Some((name, value)) if !value.is_empty() && is_secret_name(name) => {
                    shown.extend([name, "=", HIDDEN])
                }
                _ if looks_secret(word) => shown.push_str(HIDDEN),
                _ => shown.push_str(word),
            }
        }
        shown.push_str(piece.strip_prefix(word).unwrap_or_default());
    }
    shown
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SECRET_NAMES.iter().any(|suffix| name.ends_with(suffix))
}

fn announces_secret(word: &str) -> bool {
    let name = word
        .strip_suffix(['=', ':'])
        .or_else(|| word.strip_prefix('-'));
    name.is_some_and(is_secret_name) || matches!(word, "Bearer" | "Basic")
}

fn looks_secret(word: &str) -> bool {
    let runs = || word.split(|c: char| !c.is_ascii_alphanumeric());
    let join_token = runs().zip(runs().skip(1)).any(|(id, secret)| {
        id.len() == 6 && secret.len() == 16 && word.contains(&format!("{id}.{secret}"))
    });
    let authority = word
        .split_once("://")
        .and_then(|(_, rest)| rest.split('/').next());
    join_token
        || runs().any(|run| run.len() >= 32)
        || authority.is_some_and(|authority| authority.contains('@'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_hidden_and_the_rest_is_kept() {
        for (text, expected) in [
            (
                "kubeadm join --token s3cret --v 2",
                "kubeadm join --token [redacted] --v 2",
            ),
            (
                "bad token \"abcdef.0123456789abcdef\".\n",
                "bad token \"[redacted]\".\n",
            ),
            (
                "K3S_TOKEN='s3cret' A_PASSWORD=s3cret sh",
                "K3S_TOKEN='[redacted]' A_PASSWORD=[redacted] sh",
            ),
            ("token: s3cret\nserver: a", "token: [redacted]\nserver: a"),
            (
                "curl -H 'Authorization: Bearer s3cret' https://u:s3cret@h/x",
                "curl -H 'Authorization: Bearer [redacted]' [redacted]",
            ),
            (
                "K100123456789abcdef0123456789abcdef::server:x",
                "[redacted]",
            ),
        ] {
            assert_eq!(redact(text), expected);
        }
        let plain = "kubeadm init --config /run/kubeadm/kubeadm.yaml && échec: the token expired";
        assert_eq!(redact(plain), plain);
    }
}
