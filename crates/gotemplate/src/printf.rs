//! Go's `fmt.Sprintf`, which reports a misused verb in its output, such as `%!d(string=a)`.

use serde_json::Value;

use crate::{MAX_OUTPUT_BYTES, escape, format};

/// Rust's own formatting takes no more than 65,535.
const MAX_WIDTH: usize = 10_000;

#[derive(Clone, Copy, Default)]
struct Spec {
    left: bool,
    plus: bool,
    space: bool,
    sharp: bool,
    zero: bool,
    width: usize,
    precision: Option<usize>,
    verb: char,
}

struct Reader<'a> {
    layout: &'a str,
    values: &'a [&'a Value],
    next: usize,
    reordered: bool,
}

pub(crate) fn printf(layout: &str, values: &[&Value]) -> Result<String, String> {
    let mut reader = Reader {
        layout,
        values,
        next: 0,
        reordered: false,
    };
    let mut output = String::new();
    while let Some((text, rest)) = reader.layout.split_once('%') {
        output.push_str(text);
        reader.layout = rest;
        match reader.spec()? {
            None => output.push_str("%!(NOVERB)"),
            Some(Spec { verb: '%', .. }) => output.push('%'),
            Some(spec) => match reader.value() {
                Some(value) => output.push_str(&spec.apply(value)?),
                None => output.push_str(&format!("%!{}(MISSING)", spec.verb)),
            },
        }
        if output.len() > MAX_OUTPUT_BYTES {
            return Err(format::TOO_LONG.into());
        }
    }
    output.push_str(reader.layout);
    if !reader.reordered && reader.next < values.len() {
        let extra: Vec<_> = values
            .iter()
            .skip(reader.next)
            .map(|v| typed(v, &format::plain(v)))
            .collect();
        output.push_str(&format!("%!(EXTRA {})", extra.join(", ")));
    }
    Ok(output)
}

impl<'a> Reader<'a> {
    fn eat(&mut self, wanted: char) -> bool {
        self.layout
            .strip_prefix(wanted)
            .map(|rest| self.layout = rest)
            .is_some()
    }

    fn value(&mut self) -> Option<&'a Value> {
        let value = self.values.get(self.next)?;
        self.next += 1;
        Some(value)
    }

    fn spec(&mut self) -> Result<Option<Spec>, String> {
        let mut spec = Spec::default();
        while let Some(flag) = "-+ #0".chars().find(|&flag| self.eat(flag)) {
            *match flag {
                '-' => &mut spec.left,
                '+' => &mut spec.plus,
                ' ' => &mut spec.space,
                '#' => &mut spec.sharp,
                _ => &mut spec.zero,
            } = true;
        }
        let (width, negative) = self.number()?;
        (spec.width, spec.left) = (width, spec.left || negative);
        if self.eat('.') {
            let (precision, negative) = self.number()?;
            spec.precision = (!negative).then_some(precision);
        }
        self.choose_argument()?;
        let mut rest = self.layout.chars();
        let verb = rest.next();
        self.layout = rest.as_str();
        Ok(verb.map(|verb| Spec { verb, ..spec }))
    }

    /// `[n]`
    fn choose_argument(&mut self) -> Result<(), String> {
        if self.eat('[') {
            let (number, rest) = self.layout.split_once(']').ok_or("\"[\" has no \"]\"")?;
            let valid = number
                .parse()
                .ok()
                .filter(|n| (1..=self.values.len()).contains(n));
            self.next = valid.ok_or_else(|| format!("there is no argument [{number}]"))? - 1;
            (self.layout, self.reordered) = (rest, true);
        }
        Ok(())
    }

    /// A width or precision, and whether it was negative.
    fn number(&mut self) -> Result<(usize, bool), String> {
        self.choose_argument()?;
        let number = if self.eat('*') {
            self.value()
                .and_then(Value::as_i64)
                .ok_or("\"*\" needs an integer argument")?
        } else {
            let rest = self.layout.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = self.layout.strip_suffix(rest).unwrap_or_default();
            self.layout = rest;
            if digits.is_empty() {
                0
            } else {
                digits.parse().unwrap_or(i64::MAX)
            }
        };
        let size = usize::try_from(number.unsigned_abs())
            .ok()
            .filter(|size| *size <= MAX_WIDTH);
        Ok((
            size.ok_or_else(|| format!("a width or precision exceeds {MAX_WIDTH}"))?,
            number < 0,
        ))
    }
}

fn go_type(value: &Value) -> &'static str {
    match value {
        Value::Null => "<nil>",
        Value::Bool(_) => "bool",
        Value::Number(number) if number.is_f64() => "float64",
        Value::Number(_) => "int",
        Value::String(_) => "string",
        Value::Array(_) => "[]interface {}",
        Value::Object(_) => "map[string]interface {}",
    }
}

fn typed(value: &Value, shown: &str) -> String {
    if value.is_null() {
        "<nil>".into()
    } else {
        format!("{}={shown}", go_type(value))
    }
}

impl Spec {
    fn apply(mut self, value: &Value) -> Result<String, String> {
        let compound = value.is_array() || value.is_object();
        match self.verb {
            'T' if !value.is_null() => {
                return Self { verb: 's', ..self }.apply(&go_type(value).into());
            }
            'T' => return Ok(self.pad(go_type(value))),
            'v' if self.sharp && compound => {
                return Err("%#v of a list or map is not supported".into());
            }
            'v' if self.sharp && value.is_string() => {
                (self.verb, self.sharp, self.plus) = ('q', false, false)
            }
            'v' => (self.sharp, self.plus) = (false, false),
            'U' if self.sharp => return Err("%#U is not supported".into()),
            _ => {}
        }
        // Padding applies to each element, so a list can grow far beyond its size.
        let (mut written, mut has_float) = (0, false);
        let text = format::nested(value, &mut |scalar| {
            let text = match scalar {
                _ if written > MAX_OUTPUT_BYTES => String::new(),
                Value::Null if compound => "<nil>".into(),
                _ => self.scalar(scalar).unwrap_or_else(|| {
                    let shown = Self { verb: 'v', ..self }
                        .scalar(scalar)
                        .unwrap_or_default();
                    format!("%!{}({})", self.verb, typed(scalar, &shown))
                }),
            };
            written += text.len();
            has_float |= scalar.is_f64();
            text
        });
        if has_float && (self.sharp || "bxX".contains(self.verb)) {
            return Err("%b, %x and the # flag are not supported for a float".into());
        }
        Ok(text)
    }

    /// `None` if the verb does not suit the value.
    fn scalar(self, value: &Value) -> Option<String> {
        match (value, self.verb) {
            (Value::Null, 'v') | (Value::Bool(_), 'v' | 't') => {
                Some(self.pad(&format::plain(value)))
            }
            (Value::String(text), _) => self.string(text),
            (Value::Number(number), _) if number.is_f64() => self.float(number.as_f64()?),
            (Value::Number(number), _) => self.integer(number.as_i128()?),
            _ => None,
        }
    }

    fn string(self, text: &str) -> Option<String> {
        let limit = self.precision.unwrap_or(usize::MAX);
        let cut = || text.chars().take(limit).collect::<String>();
        let needs_escape =
            |c: char| c == '`' || c == '\u{feff}' || (c.is_ascii_control() && c != '\t');
        Some(self.pad(&match self.verb {
            'v' | 's' => cut(),
            'q' if self.sharp && !cut().contains(needs_escape) => format!("`{}`", cut()),
            'q' => escape::quote(&cut(), '"', self.plus),
            'x' | 'X' => {
                let bytes = text.as_bytes().get(..limit).unwrap_or(text.as_bytes());
                let prefix = if self.sharp { "0x" } else { "" };
                let groups = bytes.chunks(if self.space { 1 } else { usize::MAX });
                let groups: Vec<_> = groups
                    .map(|group| format!("{prefix}{}", hex::encode(group)))
                    .collect();
                self.cased(groups.join(" "))
            }
            _ => return None,
        }))
    }

    fn integer(self, number: i128) -> Option<String> {
        let size = number.unsigned_abs();
        let unfilled = Self {
            zero: false,
            ..self
        };
        let character = u32::try_from(number)
            .ok()
            .and_then(char::from_u32)
            .unwrap_or('\u{fffd}')
            .to_string();
        let (prefix, digits) = match self.verb {
            'v' | 'd' => ("", size.to_string()),
            'b' => ("0b", format!("{size:b}")),
            'o' | 'O' => ("0", format!("{size:o}")),
            'x' => ("0x", format!("{size:x}")),
            'X' => ("0X", format!("{size:X}")),
            'c' => return Some(self.pad(&character)),
            'q' => return Some(self.pad(&escape::quote(&character, '\'', self.plus))),
            'U' => {
                let least = self.precision.unwrap_or(0).max(4);
                return Some(unfilled.pad(&format!("U+{:0least$X}", number as u64)));
            }
            _ => return None,
        };
        if self.precision == Some(0) && number == 0 {
            return Some(unfilled.pad(""));
        }
        let sign = self.sign(number < 0);
        let least = self.precision.unwrap_or(self.zero_filled_width(sign));
        let digits = format!("{digits:0>least$}");
        let prefixed = self.sharp && !(prefix == "0" && digits.starts_with('0'));
        let octal = if self.verb == 'O' { "0o" } else { "" };
        Some(unfilled.pad(&[sign, octal, if prefixed { prefix } else { "" }, &digits].concat()))
    }

    fn float(self, number: f64) -> Option<String> {
        let (size, decimals) = (number.abs(), self.precision.unwrap_or(6));
        let digits = self.cased(match self.verb {
            'v' | 'g' | 'G' => format::general(size, self.precision),
            'e' | 'E' => format::scientific(size, decimals),
            'f' | 'F' => format!("{size:.decimals$}"),
            _ => return None,
        });
        let sign = self.sign(number.is_sign_negative());
        let least = self.zero_filled_width(sign);
        Some(self.pad(&format!("{sign}{digits:0>least$}")))
    }

    fn sign(self, negative: bool) -> &'static str {
        match (negative, self.plus, self.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    fn zero_filled_width(self, sign: &str) -> usize {
        if self.zero && !self.left {
            self.width.saturating_sub(sign.len())
        } else {
            0
        }
    }

    fn cased(self, text: String) -> String {
        if self.verb.is_ascii_uppercase() {
            text.to_ascii_uppercase()
        } else {
            text
        }
    }

    fn pad(self, text: &str) -> String {
        let width = self.width;
        match (self.left, self.zero) {
            (true, _) => format!("{text:<width$}"),
            (false, true) => format!("{text:0>width$}"),
            (false, false) => format!("{text:>width$}"),
        }
    }
}
