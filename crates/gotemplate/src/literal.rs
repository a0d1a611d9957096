//! Go's number, string and character literals.

use serde_json::{Number, Value};

pub(crate) fn number(text: &str) -> Option<Value> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ if unsigned.contains(['.', 'e']) => {
            return Number::from_f64(text.parse().ok()?).map(Value::Number);
        }
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    let sign = if text.starts_with('-') { "-" } else { "" };
    i64::from_str_radix(&format!("{sign}{digits}"), radix)
        .ok()
        .map(Value::from)
}

pub(crate) fn string(inside: &str) -> Result<String, String> {
    String::from_utf8(unescape(inside)?).map_err(|_| format!("\"{inside}\" is not valid UTF-8"))
}

pub(crate) fn character(inside: &str) -> Result<u32, String> {
    if let [byte] = unescape(inside)?[..] {
        return Ok(byte.into());
    }
    let parsed = string(inside)?.parse::<char>();
    parsed
        .map(u32::from)
        .map_err(|_| format!("'{inside}' is not one character; quote text with \""))
}

fn unescape(mut text: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        bytes.extend(plain.bytes());
        text = one_escape(escape, &mut bytes).ok_or_else(|| {
            format!(
                "bad escape \\{}; write a backslash as \\\\",
                escape.chars().next().unwrap_or(' ')
            )
        })?;
    }
    bytes.extend(text.bytes());
    Ok(bytes)
}

/// Decodes what follows a backslash, and returns the rest.
fn one_escape<'a>(text: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let code = |text: &'a str, length, radix| {
        let (digits, rest) = text.split_at_checked(length)?;
        Some((u32::from_str_radix(digits, radix).ok()?, rest))
    };
    let (letter, rest) = text.split_at_checked(1)?;
    let (byte, rest) = match letter {
        "a" => (7, rest),
        "b" => (8, rest),
        "t" => (9, rest),
        "n" => (10, rest),
        "v" => (11, rest),
        "f" => (12, rest),
        "r" => (13, rest),
        "\\" | "\"" | "'" => (letter.bytes().next()?.into(), rest),
        "x" => code(rest, 2, 16)?,
        "u" | "U" => {
            let (point, rest) = code(rest, if letter == "u" { 4 } else { 8 }, 16)?;
            bytes.extend(char::from_u32(point)?.to_string().bytes());
            return Some(rest);
        }
        _ => code(text, 3, 8)?,
    };
    bytes.push(u8::try_from(byte).ok()?);
    Some(rest)
}
