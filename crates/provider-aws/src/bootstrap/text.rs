//! Users' text, written so that YAML 1.1 and a POSIX shell each read it back unchanged.

use serde_json::Value;

/// What YAML 1.1 takes for something other than text.
const KEYWORDS: [&str; 15] = [
    "y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "=", "<<", ".inf", "+.inf",
    ".nan",
];

/// A YAML scalar in a block, with quotes only if it needs them.
pub fn scalar(text: &str) -> String {
    match is_plain(text) {
        true => text.into(),
        false => quoted(text),
    }
}

/// As [`scalar`], for a field that cloud-init takes as a number too.
pub fn scalar_or_number(text: &str) -> String {
    match text.parse::<u16>() {
        Ok(number) if number.to_string() == text => text.into(),
        _ => scalar(text),
    }
}

/// On one line and in ASCII, whatever it holds.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            ' '..='~' => quoted.push(c),
            '\0'..='\u{ffff}' => quoted.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => quoted.push_str(&format!("\\U{:08x}", u32::from(c))),
        }
    }
    quoted + "\""
}

/// Lines of text as a value whose lines begin at this column. The last line is ended if it is not.
pub fn lines(text: &str, column: usize) -> String {
    let fits_block = !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && text.chars().all(|c| matches!(c, ' '..='~' | '\n' | '\t'));
    if !fits_block {
        let end = if text.ends_with('\n') { "" } else { "\n" };
        return quoted(&format!("{text}{end}"));
    }
    let start = format!("\n{}", " ".repeat(column));
    format!("|{start}{}", text.replace('\n', &start))
}

/// Any value, on one line.
pub fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(flow).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(fields) => {
            let field = |(key, value): (&String, _)| format!("{}: {}", quoted(key), flow(value));
            let fields: Vec<_> = fields.iter().map(field).collect();
            format!("{{{}}}", fields.join(", "))
        }
        other => other.to_string(),
    }
}

/// One argument of a shell command, with quotes only if it needs them.
pub fn word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_@%+=:,./-".contains(c);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.into(),
        false => quoted_word(text),
    }
}

pub fn quoted_word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r#"'"'"'"#))
}

fn is_plain(text: &str) -> bool {
    let is_flag = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic());
    let starts_well = match text.strip_prefix('-') {
        Some(rest) => is_flag(rest.trim_start_matches('-')),
        None => text.starts_with(|c: char| c.is_ascii_alphanumeric() || "/._$(".contains(c)),
    };
    starts_well
        && text.chars().all(|c| matches!(c, ' '..='~'))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !KEYWORDS.contains(&text.to_ascii_lowercase().as_str())
        && !may_be_number(text)
}

/// Or a time. An IPv4 address has too many dots for either.
fn may_be_number(text: &str) -> bool {
    let is_numeric = |c: char| c.is_ascii_hexdigit() || "xXoO_.:+-TtZ ".contains(c);
    text.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && text.chars().all(is_numeric)
        && (text.matches('.').count() <= 1 || text.starts_with("..."))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const PIECES: [&str; 34] = [
        "a", "0", "1.5", "0x1f", "no", "null", " ", "\n", "\r\n", "\t", ":", ": ", "#", " #", "-",
        "---", "'", "\"", "\\", "{", "]", ",", "&", "*", "!", "|", ">", "%", "$(x)", "`", "é",
        "\u{85}", "\u{feff}", "🦀",
    ];

    /// Every text of one or two pieces, and a fixed sample of longer ones.
    fn samples() -> impl Iterator<Item = String> {
        let piece = |number: usize| PIECES[number % PIECES.len()];
        let pairs = PIECES
            .iter()
            .flat_map(|a| PIECES.map(|b| format!("{a}{b}")));
        let long = (0..500).map(move |it| [it, it / 3, it * 7, it * 13 + 5].map(piece).concat());
        (PIECES.map(String::from).into_iter())
            .chain(pairs)
            .chain(long)
    }

    fn read(value: &str) -> Value {
        let text = format!("key: {value}\nnext: 1\n");
        let read: Result<Value, _> = serde_saphyr::from_str(&text);
        read.unwrap_or_else(|error| panic!("{text:?}: {error}"))["key"].clone()
    }

    #[test]
    fn yaml_gives_any_text_back() {
        for text in samples() {
            assert_eq!(read(&scalar(&text)), text, "{}", scalar(&text));
            let value = json!({&text: [text, 1, true, null]});
            assert_eq!(read(&flow(&value)), value);
            let ended = format!("{}\n", text.strip_suffix('\n').unwrap_or(&text));
            assert_eq!(read(&lines(&text, 2)), ended, "{text:?}");
        }
    }

    #[test]
    fn what_yaml_1_1_would_convert_is_quoted() {
        for text in [
            "Off",
            "0644",
            "1_000",
            "12:30:45",
            "2026-01-02",
            "1e3",
            ".5",
            "",
            "~",
        ] {
            assert_eq!(scalar(text), format!("\"{text}\""));
        }
        for text in [
            "10.100.0.10",
            "-E",
            "ALL=(ALL) NOPASSWD:ALL",
            "https://a",
            "100Mi",
        ] {
            assert_eq!(scalar(text), text);
        }
    }

    #[test]
    fn a_shell_gives_any_text_back() {
        let texts: Vec<_> = samples().chain([String::new()]).collect();
        let words: Vec<_> = texts.iter().map(|it| word(it)).collect();
        let script = format!("printf '%s\\0' {}", words.join(" "));
        let output = std::process::Command::new("sh")
            .args(["-c", &script])
            .output();
        let printed = String::from_utf8(output.unwrap().stdout).unwrap();
        assert_eq!(printed.split_terminator('\0').collect::<Vec<_>>(), texts);
    }
}
