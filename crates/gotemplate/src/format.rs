//! How Go prints a value when no format is given.

use serde_json::{Map, Value};

pub(crate) const TOO_LONG: &str = "the output is larger than 4 MiB";

/// The value's type, for error messages.
pub(crate) fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "nil",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if number.is_f64() => "a float",
        Value::Number(_) => "an integer",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}

/// Sorts whether or not serde_json is built to keep insertion order.
pub(crate) fn sorted(map: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_by_key(|(key, _)| *key);
    entries
}

/// What `{{value}}` writes.
pub(crate) fn action(value: &Value) -> String {
    if value.is_null() {
        "<no value>".into()
    } else {
        plain(value)
    }
}

/// `%v`
pub(crate) fn plain(value: &Value) -> String {
    nested(value, &mut |scalar| match scalar {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => general(number.as_f64().unwrap_or(0.0), None),
        Value::Null => "<nil>".into(),
        other => other.to_string(),
    })
}

/// Lays out lists and maps, leaving their keys and elements to `scalar`.
pub(crate) fn nested(value: &Value, scalar: &mut dyn FnMut(&Value) -> String) -> String {
    match value {
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| nested(item, scalar)).collect();
            format!("[{}]", items.join(" "))
        }
        Value::Object(map) => {
            let entry = |(key, value): (&String, &Value)| {
                format!("{}:{}", scalar(&key.as_str().into()), nested(value, scalar))
            };
            format!(
                "map[{}]",
                sorted(map)
                    .into_iter()
                    .map(entry)
                    .collect::<Vec<_>>()
                    .join(" ")
            )
        }
        other => scalar(other),
    }
}

/// `print`: a space goes between two operands when neither is a string.
pub(crate) fn print(values: &[&Value]) -> String {
    let (mut text, mut after_string) = (String::new(), true);
    for value in values {
        if !after_string && !value.is_string() {
            text.push(' ');
        }
        text.push_str(&plain(value));
        after_string = value.is_string();
    }
    text
}

/// The mantissa and exponent, with `decimals` digits after the point or as few as will do.
fn split(number: f64, decimals: Option<usize>) -> (String, i32) {
    let text = decimals.map_or_else(
        || format!("{number:e}"),
        |decimals| format!("{number:.decimals$e}"),
    );
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}

/// `%e`
pub(crate) fn scientific(number: f64, decimals: usize) -> String {
    let (mantissa, exponent) = split(number, Some(decimals));
    format!("{mantissa}e{exponent:+03}")
}

/// `%g`
pub(crate) fn general(number: f64, digits: Option<usize>) -> String {
    let digits = digits.map(|digits| digits.max(1));
    let (mantissa, exponent) = split(number, digits.map(|digits| digits - 1));
    let trim = |text: &str| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text.to_owned(),
    };
    if exponent < -4
        || usize::try_from(exponent).is_ok_and(|exponent| exponent >= digits.unwrap_or(6))
    {
        return format!("{}e{exponent:+03}", trim(&mantissa));
    }
    match digits {
        None => number.to_string(),
        Some(digits) => {
            let decimals = (digits - 1).saturating_add_signed(-exponent as isize);
            trim(&format!("{number:.decimals$}"))
        }
    }
}
