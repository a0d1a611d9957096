//! Splits a template into text and actions, applying trim markers and dropping comments.

use serde_json::Value;

use crate::{Error, literal};

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Text(String),
    /// `{{`
    Begin,
    /// `}}`
    Finish,
    Word(String),
    Variable(String),
    Field(String),
    Literal(Value),
    /// `.`, `|`, `(`, `)`, `,`, `=` or `:=`
    Sign(&'static str),
    End,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(_) => f.write_str("text"),
            Self::Begin => f.write_str("\"{{\""),
            Self::Finish => f.write_str("\"}}\""),
            Self::Word(name) | Self::Variable(name) => write!(f, "{name:?}"),
            Self::Field(name) => write!(f, "\".{name}\""),
            Self::Literal(value) => write!(f, "{value}"),
            Self::Sign(sign) => write!(f, "{sign:?}"),
            Self::End => f.write_str("the end of the template"),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub line: usize,
    /// Whether white space comes before it: `$a.b` is one operand, `$a .b` two.
    pub spaced: bool,
}

pub(crate) fn lex(source: &str) -> Result<Vec<Token>, Error> {
    let mut lexer = Lexer {
        rest: source,
        line: 1,
        tokens: Vec::new(),
    };
    while !lexer.rest.is_empty() {
        let line = lexer.line;
        let mut text = lexer.take(lexer.rest.find("{{").unwrap_or(lexer.rest.len()));
        let opens = lexer.eat("{{");
        if lexer
            .rest
            .strip_prefix('-')
            .is_some_and(|after| after.starts_with(SPACE))
        {
            text = text.trim_end_matches(SPACE);
            lexer.take(2);
        }
        if !text.is_empty() {
            lexer.tokens.push(Token {
                kind: Kind::Text(text.to_owned()),
                line,
                spaced: false,
            });
        }
        if lexer.eat("/*") {
            lexer.comment()?;
        } else if opens {
            lexer.action()?;
        }
    }
    Ok(lexer.tokens)
}

struct Lexer<'a> {
    rest: &'a str,
    line: usize,
    tokens: Vec<Token>,
}

fn is_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}

impl<'a> Lexer<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at_checked(bytes).unwrap_or((self.rest, ""));
        self.rest = rest;
        self.line += taken.matches('\n').count();
        taken
    }

    fn take_while(&mut self, mut wanted: impl FnMut(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.starts_with(prefix) && !self.take(prefix.len()).is_empty()
    }

    fn skip_space(&mut self) -> bool {
        !self.take_while(|c| SPACE.contains(&c)).is_empty()
    }

    fn close(&mut self, spaced: bool) -> bool {
        if spaced && self.eat("-}}") {
            self.skip_space();
            return true;
        }
        self.eat("}}")
    }

    fn comment(&mut self) -> Result<(), Error> {
        let length = self
            .rest
            .find("*/")
            .ok_or_else(|| Error::new(self.line, "unclosed comment"))?;
        self.take(length + 2);
        let spaced = self.skip_space();
        if self.close(spaced) {
            return Ok(());
        }
        Err(Error::new(
            self.line,
            "a comment must be followed by \"}}\"",
        ))
    }

    fn action(&mut self) -> Result<(), Error> {
        let opened = self.line;
        self.tokens.push(Token {
            kind: Kind::Begin,
            line: opened,
            spaced: false,
        });
        loop {
            let spaced = self.skip_space();
            let line = self.line;
            if self.close(spaced) {
                self.tokens.push(Token {
                    kind: Kind::Finish,
                    line,
                    spaced,
                });
                return Ok(());
            }
            let first = self.rest.chars().next();
            let first =
                first.ok_or_else(|| Error::new(opened, "unclosed action: \"}}\" is missing"))?;
            let kind = self
                .token(first)
                .map_err(|message| Error::new(line, message))?;
            self.tokens.push(Token { kind, line, spaced });
        }
    }

    fn token(&mut self, first: char) -> Result<Kind, String> {
        let second = self.rest.chars().nth(1).unwrap_or(' ');
        Ok(match first {
            '"' => Kind::Literal(literal::string(self.quoted('"')?)?.into()),
            '\'' => Kind::Literal(literal::character(self.quoted('\'')?)?.into()),
            '`' => Kind::Literal(self.quoted('`')?.into()),
            '0'..='9' | '+' | '-' => self.number()?,
            '.' if second.is_ascii_digit() => self.number()?,
            '.' if is_word(second) => {
                self.take(1);
                Kind::Field(self.take_while(is_word).to_owned())
            }
            '$' => Kind::Variable([self.take(1), self.take_while(is_word)].concat()),
            _ if is_word(first) => match self.take_while(is_word) {
                "true" => Kind::Literal(true.into()),
                "false" => Kind::Literal(false.into()),
                "nil" => Kind::Literal(Value::Null),
                word => Kind::Word(word.to_owned()),
            },
            _ => {
                let sign = [".", "|", "(", ")", ",", "=", ":="]
                    .into_iter()
                    .find(|sign| self.eat(sign));
                Kind::Sign(sign.ok_or_else(|| format!("unexpected {first:?} in an action"))?)
            }
        })
    }

    fn quoted(&mut self, quote: char) -> Result<&'a str, String> {
        self.take(1);
        let (raw, mut escaped) = (quote == '`', false);
        let inside = self.take_while(|c| {
            let ends = (c == quote && !escaped) || (c == '\n' && !raw);
            escaped = !raw && !escaped && c == '\\';
            !ends
        });
        if self.take(1).starts_with(quote) {
            Ok(inside)
        } else {
            Err(format!("the closing {quote} is missing"))
        }
    }

    fn number(&mut self) -> Result<Kind, String> {
        // A sign may come first, or after the `e` of an exponent.
        let mut previous = 'e';
        let text = self.take_while(|c| {
            let signed = matches!(c, '+' | '-') && matches!(previous, 'e' | 'E');
            previous = c;
            signed || c == '.' || is_word(c)
        });
        literal::number(text)
            .map(Kind::Literal)
            .ok_or_else(|| format!("bad number {text:?}"))
    }
}
