use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::duration::digits_and_scale;

/// A Kubernetes quantity, kept as it was written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Quantity {
    Number(i64),
    Text(String),
}

impl Quantity {
    /// The amount, rounded away from zero. `None` if it is malformed or does not fit.
    pub fn value(&self) -> Option<i64> {
        let text = match self {
            Self::Number(number) => return Some(*number),
            Self::Text(text) => text,
        };
        let (sign, text) = match text.strip_prefix('-') {
            Some(rest) => (-1, rest),
            None => (1, text.strip_prefix('+').unwrap_or(text)),
        };
        let end = text.find(|c: char| !c.is_ascii_digit() && c != '.');
        let (number, suffix) = text.split_at(end.unwrap_or(text.len()));
        let (mut digits, mut scale) = digits_and_scale(number)?;
        let (base, exponent) = multiplier(suffix)?;
        let factor = base.checked_pow(exponent.unsigned_abs())?;
        if exponent < 0 {
            scale = scale.checked_mul(factor)?;
        } else {
            digits = digits.checked_mul(factor)?;
        }
        Some(sign * i64::try_from(digits.div_ceil(scale)).ok()?)
    }
}

fn multiplier(suffix: &str) -> Option<(u128, i32)> {
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].into_iter().zip(1..);
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]
        .into_iter()
        .zip(-3..);
    binary
        .map(|(name, exponent)| (name, (1024, exponent)))
        .chain(decimal.map(|(name, exponent)| (name, (1000, exponent))))
        .find_map(|(name, power)| (name == suffix).then_some(power))
        .or_else(|| Some((10, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)))
}

impl JsonSchema for Quantity {
    fn schema_name() -> Cow<'static, str> {
        "Quantity".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let number = r"(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))";
        json_schema!({
            "anyOf": [{ "type": "integer" }, { "type": "string" }],
            "pattern": format!("^{number}(([KMGTPE]i)|[numkMGTPE]|([eE]{number}))?$"),
            "x-kubernetes-int-or-string": true,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_has_its_value() {
        for (text, value) in [
            ("2", Some(2)),
            ("1.5Gi", Some(1_610_612_736)),
            ("2G", Some(2_000_000_000)),
            ("1500m", Some(2)),
            ("-1k", Some(-1000)),
            ("12e3", Some(12_000)),
            ("1E", Some(1_000_000_000_000_000_000)),
            ("9Ei", None),
            ("1e999", None),
            ("Gi", None),
            ("1GB", None),
        ] {
            assert_eq!(Quantity::Text(text.into()).value(), value, "{text}");
        }
    }
}
