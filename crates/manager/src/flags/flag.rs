//! One flag, and the values that it takes.

use capstan_api::duration;
use clap::{Arg, ArgAction};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Text,
    Boolean,
    Number,
    Duration,
    /// Comma-separated, and extended by each repetition.
    List,
    Rate,
    Port,
    Address,
    Choice(&'static [&'static str]),
}

#[derive(Clone, Copy, Debug)]
enum Fallback {
    Text(&'static str),
    Number(u32),
}

/// A command-line flag. [`Config`](crate::Config) has its value.
#[derive(Clone, Copy, Debug)]
pub struct Flag {
    pub(crate) name: &'static str,
    shape: Shape,
    default: Fallback,
    help: &'static str,
    pub(crate) unused: Option<&'static str>,
}

impl Flag {
    pub const fn text(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self::new(name, Shape::Text, default, help)
    }

    pub const fn boolean(name: &'static str, default: bool, help: &'static str) -> Self {
        let default = if default { "true" } else { "false" };
        Self::new(name, Shape::Boolean, default, help)
    }

    pub const fn number(name: &'static str, default: u32, help: &'static str) -> Self {
        Self {
            default: Fallback::Number(default),
            ..Self::new(name, Shape::Number, "", help)
        }
    }

    /// `default` is in Go's spelling, such as `1h30m`.
    pub const fn duration(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self::new(name, Shape::Duration, default, help)
    }

    pub const fn list(name: &'static str, help: &'static str) -> Self {
        Self::new(name, Shape::List, "", help)
    }

    /// Accepts the flag for the sake of existing Deployments. Giving it logs `why` once.
    #[must_use]
    pub const fn unused(mut self, why: &'static str) -> Self {
        self.unused = Some(why);
        self
    }

    pub(crate) const fn new(
        name: &'static str,
        shape: Shape,
        default: &'static str,
        help: &'static str,
    ) -> Self {
        Self {
            name,
            shape,
            default: Fallback::Text(default),
            help,
            unused: None,
        }
    }

    pub(crate) fn with_default(mut self, default: &'static str) -> Self {
        self.default = Fallback::Text(default);
        self
    }

    pub(crate) fn default_text(&self) -> String {
        match self.default {
            Fallback::Text(text) => text.into(),
            Fallback::Number(number) => number.to_string(),
        }
    }

    pub(crate) fn arg(&self) -> Arg {
        let shape = self.shape;
        let help = match self.default_text() {
            default if default.is_empty() => self.help.into(),
            default => format!("{} [default: {default}]", self.help),
        };
        let arg = Arg::new(self.name)
            .long(self.name)
            .short((self.name == "v").then_some('v'))
            .global(true)
            .help(help)
            .hide(self.unused.is_some())
            .value_name(shape.placeholder())
            .value_parser(move |text: &str| shape.check(text.trim()));
        match shape {
            // As in Go, `--flag false` would leave `false` as an argument of its own.
            Shape::Boolean => arg
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true"),
            Shape::List => arg.action(ArgAction::Append),
            _ => arg.allow_negative_numbers(true),
        }
    }
}

impl Shape {
    fn placeholder(self) -> &'static str {
        match self {
            Self::Text | Self::Choice(_) => "TEXT",
            Self::Boolean => "BOOL",
            Self::Number | Self::Rate => "NUMBER",
            Self::Duration => "DURATION",
            Self::List => "LIST",
            Self::Port => "PORT",
            Self::Address => "HOST:PORT",
        }
    }

    /// The value as it is kept, or what to write instead.
    fn check(self, text: &str) -> Result<String, String> {
        let require = |fits: bool, cure: &str| match fits {
            true => Ok(text.to_owned()),
            false => Err(format!("write {cure}")),
        };
        match self {
            Self::Text | Self::List => Ok(text.into()),
            Self::Boolean => require(boolean(text).is_some(), "true or false"),
            Self::Number => require(text.parse::<u32>().is_ok(), "a whole number from 0 up"),
            Self::Duration => duration::parse(text).map(|_| text.into()),
            Self::Rate => require(
                text.parse::<f64>().is_ok_and(f64::is_finite),
                "a number of requests a second, such as 100",
            ),
            Self::Port => require(
                text == "-1" || text.parse::<u16>().is_ok(),
                "a port from 1 to 65535, or 0 for none",
            ),
            Self::Address => require(
                matches!(text, "" | "0") || host_and_port(text).is_some(),
                "an address such as :8443 or 127.0.0.1:8443, or 0 for none",
            ),
            Self::Choice(choices) => choices
                .iter()
                .find(|choice| choice.eq_ignore_ascii_case(text))
                .map(ToString::to_string)
                .ok_or_else(|| format!("write {}", choices.join(" or "))),
        }
    }
}

/// What Go's `strconv.ParseBool` reads.
pub(crate) fn boolean(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "t" | "true" => Some(true),
        "0" | "f" | "false" => Some(false),
        _ => None,
    }
}

/// Splits `host:port`, `[host]:port` or `:port`.
pub(crate) fn host_and_port(address: &str) -> Option<(&str, u16)> {
    let (host, port) = address.rsplit_once(':')?;
    let bracketed = host.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let host = bracketed.or((!host.contains(':')).then_some(host))?;
    Some((host, port.parse().ok()?))
}
