use anyhow::{Context, Result};
use serde_json::Value;

use crate::yaml;

/// Fills in a cluster template's `${NAME}`, `${NAME:=default}` and `${NAME:start:length}` as
/// clusterctl does, and parses it.
pub fn render(template: &str, variables: &[(&str, &str)]) -> Result<Vec<Value>> {
    yaml::documents(&substitute(template, variables)?)
}

fn substitute(mut rest: &str, variables: &[(&str, &str)]) -> Result<String> {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('$') {
        text.push_str(before);
        let Some(reference) = after.strip_prefix('{') else {
            // `$$` is an escaped dollar.
            text.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        let (inside, after) = reference.split_once('}').context("a ${ is never closed")?;
        let split = [":=", ":-", "="]
            .iter()
            .find_map(|sign| inside.split_once(sign));
        let (name, default) = split.map_or((inside, None), |(name, it)| (name, Some(it)));
        let (name, part) = name.split_once(':').unwrap_or((name, "0"));
        let given = variables.iter().find(|(known, _)| *known == name);
        let value = match given {
            Some((_, value)) if !value.is_empty() || default.is_none() => value,
            _ => default.with_context(|| format!("the template needs the variable {name}"))?,
        };
        let (start, length) = part.split_once(':').unzip();
        let length = length.map_or(Ok(usize::MAX), str::parse)?;
        let start = start.unwrap_or(part).parse()?;
        text.extend(value.chars().skip(start).take(length));
        rest = after;
    }
    Ok(text + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_defaults_and_escapes_are_filled_in() {
        let text = substitute(
            "${A} ${A:=x} ${B:-y} ${C=z} $${D} $E",
            &[("A", "a"), ("B", "")],
        );
        assert_eq!(text.unwrap(), "a a y z ${D} $E");
        let text = substitute("${A:0:2} ${A:1} ${A:0:54}", &[("A", "abc")]);
        assert_eq!(text.unwrap(), "ab bc abc");
        assert!(
            substitute("${A}", &[])
                .unwrap_err()
                .to_string()
                .contains("variable A")
        );
    }
}
