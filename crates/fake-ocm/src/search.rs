//! The part of OCM's search language that ROSA tools use: `=`, `like`, `and`, `or` and brackets.

use std::iter::Peekable;
use std::vec;

use serde_json::Value;

use crate::message::{Outcome, Refusal};

#[derive(Debug)]
pub enum Search {
    Any(Vec<Search>),
    All(Vec<Search>),
    Equals(String, String),
    Like(String, Vec<char>),
}

#[derive(Debug, PartialEq)]
enum Token {
    Word(String),
    Text(String),
    Sign(char),
}

type Tokens = Peekable<vec::IntoIter<Token>>;

impl Search {
    pub fn parse(source: &str) -> Outcome<Self> {
        if source.trim().is_empty() {
            return Ok(Self::All(Vec::new()));
        }
        let parsed = tokenise(source).and_then(|tokens| {
            let mut tokens = tokens.into_iter().peekable();
            any(&mut tokens).filter(|_| tokens.next().is_none())
        });
        parsed.ok_or_else(|| Refusal::new(400, format!("Failed to parse search query: {source}")))
    }

    pub fn matches(&self, document: &Value) -> bool {
        match self {
            Self::Any(terms) => terms.iter().any(|term| term.matches(document)),
            Self::All(terms) => terms.iter().all(|term| term.matches(document)),
            Self::Equals(field, wanted) => values(document, field).contains(wanted),
            Self::Like(field, pattern) => values(document, field)
                .iter()
                .any(|value| like(pattern, &value.chars().collect::<Vec<_>>())),
        }
    }
}

fn tokenise(source: &str) -> Option<Vec<Token>> {
    let in_word = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.');
    let (mut chars, mut tokens) = (source.chars().peekable(), Vec::new());
    while let Some(first) = chars.next() {
        match first {
            ' ' => {}
            '(' | ')' | '=' => tokens.push(Token::Sign(first)),
            '\'' => {
                let mut text = String::new();
                loop {
                    match chars.next()? {
                        '\'' if chars.next_if_eq(&'\'').is_none() => break,
                        other => text.push(other),
                    }
                }
                tokens.push(Token::Text(text));
            }
            _ if in_word(&first) => {
                let rest = std::iter::from_fn(|| chars.next_if(in_word));
                let word: String = std::iter::once(first).chain(rest).collect();
                tokens.push(Token::Word(word.to_lowercase()));
            }
            _ => return None,
        }
    }
    Some(tokens)
}

fn any(tokens: &mut Tokens) -> Option<Search> {
    let all = |tokens: &mut Tokens| joined(tokens, "and", term).map(Search::All);
    joined(tokens, "or", all).map(Search::Any)
}

fn joined(
    tokens: &mut Tokens,
    by: &str,
    part: fn(&mut Tokens) -> Option<Search>,
) -> Option<Vec<Search>> {
    let mut parts = vec![part(tokens)?];
    while tokens.next_if_eq(&Token::Word(by.into())).is_some() {
        parts.push(part(tokens)?);
    }
    Some(parts)
}

fn term(tokens: &mut Tokens) -> Option<Search> {
    if tokens.next_if_eq(&Token::Sign('(')).is_some() {
        return any(tokens).filter(|_| tokens.next() == Some(Token::Sign(')')));
    }
    match (tokens.next()?, tokens.next()?, tokens.next()?) {
        (Token::Word(field), Token::Sign('='), Token::Text(value)) => {
            Some(Search::Equals(field, value))
        }
        (Token::Word(field), Token::Word(operator), Token::Text(pattern)) if operator == "like" => {
            Some(Search::Like(field, pattern.chars().collect()))
        }
        _ => None,
    }
}

/// Everything at a dotted path, through any arrays on the way.
fn values(document: &Value, field: &str) -> Vec<String> {
    // The one field here that is searched under another name than it is shown.
    let field = if field == "policy_type" {
        "type"
    } else {
        field
    };
    match document {
        Value::Array(elements) => elements.iter().flat_map(|e| values(e, field)).collect(),
        Value::Object(_) if !field.is_empty() => {
            let (first, rest) = field.split_once('.').unwrap_or((field, ""));
            values(&document[first], rest)
        }
        Value::String(text) if field.is_empty() => vec![text.clone()],
        Value::Bool(flag) if field.is_empty() => vec![flag.to_string()],
        _ => Vec::new(),
    }
}

fn like(pattern: &[char], text: &[char]) -> bool {
    match (pattern, text) {
        (['%', rest @ ..], _) => (0..=text.len()).any(|skip| like(rest, &text[skip..])),
        ([wanted, pattern @ ..], [first, text @ ..]) => {
            (*wanted == '_' || wanted == first) && like(pattern, text)
        }
        _ => pattern.is_empty() && text.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn expressions_mean_what_they_do_in_sql() {
        let document = json!({"name": "it's", "on": true, "roles": [{"arn": "a/b-c"}]});
        for (source, wanted) in [
            ("name = 'it''s' AND on = 'true'", true),
            ("name = 'x' and on = 'true' or roles.arn like '%/_-%'", true),
            ("name = 'x' and (on = 'true' or name = 'y')", false),
            ("roles.arn like 'b%'", false),
        ] {
            let search = Search::parse(source).unwrap();
            assert_eq!(search.matches(&document), wanted, "{source}");
        }
        for source in ["name = 'it's'", "name = x", "(name = 'x'", "a = 'b' c"] {
            assert!(Search::parse(source).is_err(), "{source}");
        }
    }
}
