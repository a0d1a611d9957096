use anyhow::{Context, Result};
use serde_json::Value;

use crate::yaml;

/// Fills in a cluster template's `${NAME}`, `${NAME:=default}` and `${NAME:start:length}` as
/// clusterctl does, and parses it. A default may hold variables itself.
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
        let (inside, after) = split_at_closing_brace(reference).context("a ${ is never closed")?;
        text.push_str(&evaluate(inside, variables)?);
        rest = after;
    }
    Ok(text + rest)
}

fn split_at_closing_brace(reference: &str) -> Option<(&str, &str)> {
    let (mut depth, mut follows_dollar) = (0_usize, false);
    for (at, character) in reference.char_indices() {
        match character {
            '{' if follows_dollar => depth += 1,
            '}' if depth == 0 => return reference.get(..at).zip(reference.get(at + 1..)),
            '}' => depth -= 1,
            _ => {}
        }
        follows_dollar = character == '$' && !follows_dollar;
    }
    None
}

/// The value of what stands between `${` and its `}`.
fn evaluate(inside: &str, variables: &[(&str, &str)]) -> Result<String> {
    let (name, operation) = inside.split_at(inside.find([':', '=']).unwrap_or(inside.len()));
    let given = variables.iter().find(|(known, _)| *known == name);
    let given = given.map(|(_, value)| *value);
    let mut signs = [":=", ":-", "="].iter();
    if let Some(default) = signs.find_map(|sign| operation.strip_prefix(sign)) {
        let given = given.filter(|value| !value.is_empty());
        return given.map_or_else(|| substitute(default, variables), |it| Ok(it.into()));
    }
    let value = given.with_context(|| format!("the template needs the variable {name}"))?;
    let part = operation.strip_prefix(':').unwrap_or("0");
    let (start, length) = part.split_once(':').unzip();
    let length = length.map_or(Ok(usize::MAX), str::parse)?;
    let start = start.unwrap_or(part).parse()?;
    Ok(value.chars().skip(start).take(length).collect())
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

    #[test]
    fn a_default_may_hold_variables() {
        let filled = |text| substitute(text, &[("A", "a"), ("B", "b")]);
        for (template, wanted) in [
            ("${X:=${B}}", "b"),
            ("${A:=${B}}", "a"),
            ("${A:=${X}}", "a"),
            ("${X:=node:${B}-net} ${A}", "node:b-net a"),
            ("${X:-${Y:=${B}}}", "b"),
            ("{k: ${X:=${B}}}", "{k: b}"),
        ] {
            assert_eq!(filled(template).unwrap(), wanted, "{template}");
        }
        for (template, words) in [("${X:=${Y}}", "variable Y"), ("${X:=${B}", "never closed")] {
            assert!(filled(template).unwrap_err().to_string().contains(words));
        }
    }
}
