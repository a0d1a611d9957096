//! The quoting rules of Go's `html`, `js`, `urlquery` and `%q`.

pub(crate) fn html(text: &str) -> String {
    replace(text, |c| {
        let entity = match c {
            '\0' => "\u{fffd}",
            '"' => "&#34;",
            '\'' => "&#39;",
            '&' => "&amp;",
            '<' => "&lt;",
            '>' => "&gt;",
            _ => return None,
        };
        Some(entity.to_owned())
    })
}

pub(crate) fn js(text: &str) -> String {
    replace(text, |c| match c {
        '\\' | '\'' | '"' => Some(format!("\\{c}")),
        '\x7f' => None,
        _ if "<>&=".contains(c) || !is_printable(c) => Some(format!("\\u{:04X}", u32::from(c))),
        _ => None,
    })
}

pub(crate) fn query(text: &str) -> String {
    // Go and the URL standard disagree on two characters.
    let encoded: String = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
    encoded.replace('*', "%2A").replace("%7E", "~")
}

pub(crate) fn quote(text: &str, quote: char, ascii_only: bool) -> String {
    let inside = replace(text, |c| {
        let point = u32::from(c);
        Some(match c {
            '\x07' => "\\a".into(),
            '\x08' => "\\b".into(),
            '\x0b' => "\\v".into(),
            '\x0c' => "\\f".into(),
            '\t' | '\n' | '\r' | '\\' => c.escape_default().to_string(),
            _ if c == quote => format!("\\{c}"),
            _ if is_printable(c) && (c.is_ascii() || !ascii_only) => return None,
            '\0'..='\x7f' => format!("\\x{point:02x}"),
            '\u{80}'..='\u{ffff}' => format!("\\u{point:04x}"),
            _ => format!("\\U{point:08x}"),
        })
    });
    format!("{quote}{inside}{quote}")
}

/// Rust escapes the same Unicode categories that Go does, and combining marks that come first.
fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~') || format!("a{c}").escape_debug().count() == 2
}

fn replace(text: &str, replacement: impl Fn(char) -> Option<String>) -> String {
    let mut replaced = String::with_capacity(text.len());
    for c in text.chars() {
        match replacement(c) {
            Some(text) => replaced.push_str(&text),
            None => replaced.push(c),
        }
    }
    replaced
}
