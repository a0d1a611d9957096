//! OCM's SQL-like search expressions. A search only narrows a list: callers compare what comes
//! back themselves, so no decision rests on how the service reads a quote or a wildcard.

pub fn equals(field: &'static str, value: &str) -> String {
    format!("{field} = {}", quoted(value))
}

pub fn contains(field: &'static str, value: &str) -> String {
    // A backslash escapes in a pattern; any one character matches it just as well.
    let pattern = format!("%{}%", value.replace('\\', "_"));
    format!("{field} like {}", quoted(&pattern))
}

fn quoted(value: &str) -> String {
    format!("'{}'", value.replace('\'', "''"))
}
