//! Go's predefined functions, but for `and` and `or`, which choose what to evaluate.

use std::cmp::Ordering;

use serde_json::Value;

use crate::format::{self, kind};
use crate::{escape, printf};

const NAMES: [&str; 19] = [
    "and", "call", "eq", "ge", "gt", "html", "index", "js", "le", "len", "lt", "ne", "not", "or",
    "print", "printf", "println", "slice", "urlquery",
];

pub(crate) fn exists(name: &str) -> bool {
    NAMES.contains(&name)
}

pub(crate) fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(value) => *value,
        Value::Number(number) => number.as_f64() != Some(0.0),
        other => length(other).is_ok_and(|length| length > 0),
    }
}

pub(crate) fn call(name: &str, arguments: &[&Value]) -> Result<Value, String> {
    let text = || {
        let no_value = Value::from(format::action(&Value::Null));
        let shown = arguments
            .iter()
            .map(|&value| if value.is_null() { &no_value } else { value });
        format::print(&shown.collect::<Vec<_>>())
    };
    Ok(match (name, arguments) {
        ("not", [value]) => (!is_true(value)).into(),
        ("len", [value]) => length(value)?.into(),
        ("index", [whole, keys @ ..]) => index(whole, keys)?,
        ("slice", [whole, bounds @ ..]) => slice(whole, bounds)?,
        ("eq", [first, others @ ..]) if !others.is_empty() => others
            .iter()
            .try_fold(false, |found, other| {
                Ok::<_, String>(found || equal(first, other)?)
            })?
            .into(),
        ("ne", [a, b]) => (!equal(a, b)?).into(),
        ("lt", [a, b]) => order(a, b)?.is_lt().into(),
        ("le", [a, b]) => order(a, b)?.is_le().into(),
        ("gt", [a, b]) => order(a, b)?.is_gt().into(),
        ("ge", [a, b]) => order(a, b)?.is_ge().into(),
        ("print", _) => format::print(arguments).into(),
        ("println", _) => {
            let words: Vec<String> = arguments.iter().map(|value| format::plain(value)).collect();
            (words.join(" ") + "\n").into()
        }
        ("printf", [Value::String(layout), values @ ..]) => printf::printf(layout, values)?.into(),
        ("printf", _) => return Err("the first argument must be a string".into()),
        ("html", _) => escape::html(&text()).into(),
        ("js", _) => escape::js(&text()).into(),
        ("urlquery", _) => escape::query(&text()).into(),
        ("call", _) => return Err("the data holds no functions".into()),
        _ => return Err(format!("wrong number of arguments: {}", arguments.len())),
    })
}

fn length(value: &Value) -> Result<usize, String> {
    match value {
        Value::String(text) => Ok(text.len()),
        Value::Array(items) => Ok(items.len()),
        Value::Object(map) => Ok(map.len()),
        other => Err(format!("{} has no length", kind(other))),
    }
}

fn position(value: &Value) -> Result<usize, String> {
    value
        .as_u64()
        .and_then(|n| usize::try_from(n).ok())
        .ok_or_else(|| format!("{value} is not a position"))
}

fn index(mut whole: &Value, keys: &[&Value]) -> Result<Value, String> {
    if whole.is_null() {
        return Err("cannot look inside nil".into());
    }
    for (done, key) in keys.iter().enumerate() {
        let out_of_range = || format!("{key} is out of range");
        whole = match (whole, key) {
            (Value::Object(map), Value::String(key)) => map.get(key).unwrap_or(&Value::Null),
            (Value::Array(items), _) => items.get(position(key)?).ok_or_else(out_of_range)?,
            (Value::String(text), _) if done + 1 == keys.len() => {
                return text
                    .as_bytes()
                    .get(position(key)?)
                    .map(|&byte| byte.into())
                    .ok_or_else(out_of_range);
            }
            _ => return Err(format!("cannot index {} with {}", kind(whole), kind(key))),
        };
    }
    Ok(whole.clone())
}

fn slice(whole: &Value, bounds: &[&Value]) -> Result<Value, String> {
    let length = length(whole)?;
    let bounds: Vec<usize> = bounds
        .iter()
        .map(|bound| position(bound))
        .collect::<Result<_, _>>()?;
    let range = match bounds[..] {
        [] => 0..length,
        [from] => from..length,
        [from, to] => from..to,
        [from, to, capacity] if whole.is_array() && (to..=length).contains(&capacity) => from..to,
        _ => return Err(format!("the bounds {bounds:?} do not fit {}", kind(whole))),
    };
    let part = match whole {
        Value::String(text) => text.get(range.clone()).map(Value::from),
        Value::Array(items) => items.get(range.clone()).map(Value::from),
        other => return Err(format!("cannot slice {}", kind(other))),
    };
    part.ok_or_else(|| {
        format!("{range:?} is out of range for length {length}, or splits a character")
    })
}

fn equal(a: &Value, b: &Value) -> Result<bool, String> {
    match (a, b) {
        (Value::Null, _) | (_, Value::Null) | (Value::Bool(_), Value::Bool(_)) => Ok(a == b),
        _ => order(a, b).map(Ordering::is_eq),
    }
}

fn order(a: &Value, b: &Value) -> Result<Ordering, String> {
    let order = match (a, b) {
        (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
        (Value::Number(a), Value::Number(b)) => match (a.is_f64(), b.is_f64()) {
            (true, true) => a.as_f64().partial_cmp(&b.as_f64()),
            (false, false) => Some(a.as_i128().cmp(&b.as_i128())),
            _ => None,
        },
        _ => None,
    };
    order.ok_or_else(|| format!("cannot compare {} with {}", kind(a), kind(b)))
}
