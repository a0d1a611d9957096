//! Functions beyond the built-in ones.

use std::collections::BTreeMap;

use serde_json::Value;

type Function = dyn Fn(&[&Value]) -> Result<Value, String> + Send + Sync;

/// The functions that a template may call besides the built-in ones, which they override.
#[derive(Default)]
pub struct Functions(BTreeMap<String, Box<Function>>);

impl Functions {
    /// Adds a function. A value piped into it arrives as its last argument.
    #[must_use]
    pub fn with(
        mut self,
        name: &str,
        function: impl Fn(&[&Value]) -> Result<Value, String> + Send + Sync + 'static,
    ) -> Self {
        self.0.insert(name.to_owned(), Box::new(function));
        self
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Function> {
        self.0.get(name).map(AsRef::as_ref)
    }
}

/// `JoinHostPort host port`: `host:port`, with an IPv6 address in brackets.
pub fn join_host_port(arguments: &[&Value]) -> Result<Value, String> {
    match arguments {
        [Value::String(host), Value::String(port)] if host.contains(':') => {
            Ok(format!("[{host}]:{port}").into())
        }
        [Value::String(host), Value::String(port)] => Ok(format!("{host}:{port}").into()),
        _ => Err("takes a host and a port, both strings".into()),
    }
}

/// `trimSuffix suffix text`
pub fn trim_suffix(arguments: &[&Value]) -> Result<Value, String> {
    match arguments {
        [Value::String(suffix), Value::String(text)] => {
            Ok(text.strip_suffix(suffix).unwrap_or(text).into())
        }
        _ => Err("takes a suffix and a text, both strings".into()),
    }
}

/// `trunc count text`: the first `count` bytes, or the last if `count` is negative. A character
/// that would be split is left out.
pub fn trunc(arguments: &[&Value]) -> Result<Value, String> {
    let usage = || "takes a whole number and a string".to_owned();
    let [count, Value::String(text)] = arguments else {
        return Err(usage());
    };
    let count = count.as_i64().ok_or_else(usage)?;
    let bytes = usize::try_from(count.unsigned_abs()).unwrap_or(usize::MAX);
    let kept = match count {
        0.. => text.get(..text.floor_char_boundary(bytes)),
        _ => text.get(text.ceil_char_boundary(text.len().saturating_sub(bytes))..),
    };
    Ok(kept.unwrap_or_default().into())
}
