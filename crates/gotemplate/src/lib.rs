//! Go's `text/template` over JSON data, safe to run on a tenant's input.
//!
//! Every action and built-in function of Go 1.23 is here. The differences:
//!
//! - A leading byte order mark is dropped, and CRLF becomes LF.
//! - Data is JSON, so there are no methods, function values or complex numbers, and an object
//!   prints as a map. Text must stay valid UTF-8.
//! - `printf` fails on `%#U`, on `%#v` of a list or map, on `%b`, `%x` or `#` with a float, and on
//!   a width above 10,000.
//! - A few slips that Go refuses, such as `$x=1`, are accepted.
//! - A template has at most 1 MiB and nests 100 deep. Rendering writes at most 4 MiB, in at most
//!   two million steps.

mod builtins;
mod escape;
mod format;
pub mod functions;
mod lex;
mod literal;
mod parse;
mod printf;
mod render;
mod syntax;
#[cfg(test)]
mod tests;

pub use functions::Functions;
use serde_json::Value;

const MAX_SOURCE_BYTES: usize = 1 << 20;
const MAX_OUTPUT_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 100;
const MAX_STEPS: usize = 2_000_000;

/// Why a template cannot be parsed or rendered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

impl Error {
    fn new(line: usize, message: impl Into<String>) -> Self {
        // Messages quote the template, and end up in conditions.
        const MAX_MESSAGE_BYTES: usize = 300;
        let mut message = message.into();
        if message.len() > MAX_MESSAGE_BYTES {
            message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
            message.push('…');
        }
        Self { line, message }
    }
}

/// What `.Name` does when the data has no such key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MissingKey {
    /// It is false and prints as `<no value>`, as in Go for a map.
    #[default]
    NoValue,
    /// Rendering fails, as in Go for a struct or with `missingkey=error`.
    Error,
}

/// A parsed template.
#[derive(Debug)]
pub struct Template {
    tree: syntax::Tree,
    missing_key: MissingKey,
}

impl Template {
    pub fn parse(source: &str) -> Result<Self, Error> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(Error::new(1, "the template is larger than 1 MiB"));
        }
        let source = source
            .strip_prefix('\u{feff}')
            .unwrap_or(source)
            .replace("\r\n", "\n");
        Ok(Self {
            tree: parse::parse(lex::lex(&source)?)?,
            missing_key: MissingKey::default(),
        })
    }

    #[must_use]
    pub fn missing_key(self, missing_key: MissingKey) -> Self {
        Self {
            missing_key,
            ..self
        }
    }

    /// Fails if the template names a function that does not exist, even in a branch never taken.
    pub fn check(&self, functions: &Functions) -> Result<(), Error> {
        let known = |name| functions.get(name).is_some() || builtins::exists(name);
        match self.tree.calls.iter().find(|(name, _)| !known(name)) {
            Some((name, line)) => Err(Error::new(
                *line,
                format!("function {name:?} is not defined"),
            )),
            None => Ok(()),
        }
    }

    pub fn render(&self, data: &Value, functions: &Functions) -> Result<String, Error> {
        self.check(functions)?;
        render::render(self, data, functions)
    }
}
