//! SSH public keys, which a spec holds as base64 of an `authorized_keys` line.

use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::KeyPair as _;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

/// Where the modulus, with its leading zero, lies in the DER of a 2048-bit RSAPublicKey.
const MODULUS: std::ops::Range<usize> = 8..265;
const EXPONENT: [u8; 3] = [1, 0, 1];

/// The key's line, or `None` if there is no key in it.
pub fn authorized_key(encoded: &str) -> Option<String> {
    let packed: String = encoded.split_whitespace().collect();
    let text = String::from_utf8(BASE64_STANDARD.decode(packed).ok()?).ok()?;
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let line = lines.find(|line| !line.starts_with('#') && holds_key(line))?;
    Some(line.to_owned())
}

/// A key names its own type, before its first field.
fn holds_key(line: &str) -> bool {
    let words = line.split_whitespace();
    words.clone().zip(words.skip(1)).any(|(kind, key)| {
        let (key, start) = (BASE64_STANDARD.decode(key), field(kind.as_bytes()));
        key.is_ok_and(|key| key.len() > start.len() && key.starts_with(&start))
    })
}

/// Azure wants a key on every Linux VM. Nobody holds this one's private half.
pub(crate) fn unusable_key() -> Option<String> {
    let pair = KeyPair::generate(KeySize::Rsa2048).ok()?;
    let modulus = pair.public_key().as_ref().get(MODULUS)?;
    let key = [field(b"ssh-rsa"), field(&EXPONENT), field(modulus)].concat();
    let line = format!("ssh-rsa {}\n", BASE64_STANDARD.encode(key));
    Some(BASE64_STANDARD.encode(line))
}

fn field(bytes: &[u8]) -> Vec<u8> {
    let length = u32::try_from(bytes.len()).unwrap_or(u32::MAX);
    [&length.to_be_bytes(), bytes].concat()
}
