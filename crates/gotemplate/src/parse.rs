//! Builds the tree from tokens.

use std::collections::{HashSet, VecDeque};
use std::mem::{replace, take};

use serde_json::Value;

use crate::lex::{Kind, Token};
use crate::syntax::{Command, Node, Operand, Pipeline, Term, Tree};
use crate::{Error, MAX_DEPTH};

pub(crate) fn parse(tokens: Vec<Token>) -> Result<Tree, Error> {
    let mut parser = Parser {
        tokens: tokens.into(),
        line: 1,
        ..Parser::default()
    };
    match parser.list()? {
        (body, Stop::Input) => Ok(Tree {
            body,
            ..parser.tree
        }),
        (_, Stop::Else) => Err(parser.error("unexpected {{else}}")),
        (_, Stop::End) => Err(parser.error("unexpected {{end}}")),
    }
}

/// What ended a list of nodes. After `Else`, the rest of that action is still unread.
#[derive(PartialEq)]
enum Stop {
    Input,
    Else,
    End,
}

#[derive(Default)]
struct Parser {
    tokens: VecDeque<Token>,
    line: usize,
    tree: Tree,
    /// The variables declared in each open block, outermost first.
    scopes: Vec<HashSet<String>>,
    depth: usize,
    in_range: bool,
}

impl Parser {
    fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.line, message)
    }

    fn peek(&self, ahead: usize) -> &Kind {
        self.tokens
            .get(ahead)
            .map_or(&Kind::End, |token| &token.kind)
    }

    fn next(&mut self) -> Kind {
        let Some(token) = self.tokens.pop_front() else {
            return Kind::End;
        };
        self.line = token.line;
        token.kind
    }

    fn eat(&mut self, kind: &Kind) -> bool {
        self.peek(0) == kind && self.next() == *kind
    }

    fn expect(&mut self, wanted: &Kind) -> Result<(), Error> {
        match self.next() {
            found if found == *wanted => Ok(()),
            found => Err(self.error(format!("expected {wanted} but found {found}"))),
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(format!("the template nests more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn scoped(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Node, Error>,
    ) -> Result<Node, Error> {
        self.scopes.push(HashSet::new());
        let node = self.nested(parse);
        self.scopes.pop();
        node
    }

    fn list(&mut self) -> Result<(Vec<Node>, Stop), Error> {
        let mut nodes = Vec::new();
        loop {
            match self.next() {
                Kind::Text(text) => nodes.push(Node::Text {
                    line: self.line,
                    text,
                }),
                Kind::Begin if self.eat(&Kind::Word("else".into())) => {
                    return Ok((nodes, Stop::Else));
                }
                Kind::Begin if self.eat(&Kind::Word("end".into())) => {
                    self.expect(&Kind::Finish)?;
                    return Ok((nodes, Stop::End));
                }
                Kind::Begin => nodes.extend(self.action()?),
                _ => return Ok((nodes, Stop::Input)),
            }
        }
    }

    /// A list inside the `keyword` block opened at `line`, and whether an `else` follows it.
    fn arm(&mut self, keyword: &str, line: usize) -> Result<(Vec<Node>, bool), Error> {
        match self.list()? {
            (_, Stop::Input) => Err(Error::new(
                line,
                format!("{{{{{keyword}}}}} has no {{{{end}}}}"),
            )),
            (nodes, stop) => Ok((nodes, stop == Stop::Else)),
        }
    }

    /// The last list of a block, from the `}}` that precedes it.
    fn last_arm(&mut self, keyword: &str, line: usize) -> Result<Vec<Node>, Error> {
        self.expect(&Kind::Finish)?;
        match self.arm(keyword, line)? {
            (nodes, false) => Ok(nodes),
            (_, true) => Err(self.error("expected {{end}} but found {{else}}")),
        }
    }

    fn action(&mut self) -> Result<Option<Node>, Error> {
        const KEYWORDS: [&str; 8] = [
            "if", "with", "range", "break", "continue", "template", "block", "define",
        ];
        let keyword = KEYWORDS
            .into_iter()
            .find(|keyword| self.eat(&Kind::Word((*keyword).into())));
        let line = self.line;
        Ok(Some(match keyword {
            None => Node::Action(self.pipeline(1, &Kind::Finish)?),
            Some(keyword @ ("if" | "with")) => {
                self.scoped(|parser| parser.choice(keyword, line))?
            }
            Some("range") => self.scoped(|parser| parser.range(line))?,
            Some(keyword @ ("break" | "continue")) => {
                if !self.in_range {
                    return Err(self.error(format!("{{{{{keyword}}}}} is outside {{{{range}}}}")));
                }
                self.expect(&Kind::Finish)?;
                if keyword == "break" {
                    Node::Break
                } else {
                    Node::Continue
                }
            }
            Some("define") if self.depth > 0 => {
                return Err(self.error("{{define}} must be at the top level"));
            }
            Some("define") => {
                let name = self.template_name()?;
                self.expect(&Kind::Finish)?;
                self.define("define", name, line)?;
                return Ok(None);
            }
            Some(keyword) => {
                let name = self.template_name()?;
                let bare = keyword == "template" && self.eat(&Kind::Finish);
                let argument = if bare {
                    None
                } else {
                    Some(self.pipeline(1, &Kind::Finish)?)
                };
                if keyword == "block" {
                    self.define(keyword, name.clone(), line)?;
                }
                Node::Template {
                    line,
                    name,
                    argument,
                }
            }
        }))
    }

    fn choice(&mut self, keyword: &str, line: usize) -> Result<Node, Error> {
        let mut arms = Vec::new();
        let otherwise = loop {
            let condition = self.pipeline(1, &Kind::Finish)?;
            let (body, has_else) = self.arm(keyword, line)?;
            arms.push((condition, body));
            if !has_else {
                break Vec::new();
            }
            if !self.eat(&Kind::Word(keyword.into())) {
                break self.last_arm(keyword, line)?;
            }
        };
        Ok(Node::Choice {
            sets_dot: keyword == "with",
            arms,
            otherwise,
        })
    }

    fn range(&mut self, line: usize) -> Result<Node, Error> {
        let over = self.pipeline(2, &Kind::Finish)?;
        let outer = replace(&mut self.in_range, true);
        let (body, has_else) = self.arm("range", line)?;
        self.in_range = outer;
        let otherwise = if has_else {
            self.last_arm("range", line)?
        } else {
            Vec::new()
        };
        Ok(Node::Range {
            over,
            body,
            otherwise,
        })
    }

    fn template_name(&mut self) -> Result<String, Error> {
        match self.next() {
            Kind::Literal(Value::String(name)) => Ok(name),
            found => Err(self.error(format!(
                "expected a template's name in quotes but found {found}"
            ))),
        }
    }

    fn define(&mut self, keyword: &str, name: String, line: usize) -> Result<(), Error> {
        let outer = (take(&mut self.scopes), take(&mut self.in_range));
        let (body, has_else) = self.nested(|parser| parser.arm(keyword, line))?;
        (self.scopes, self.in_range) = outer;
        if has_else {
            return Err(self.error("expected {{end}} but found {{else}}"));
        }
        let is_blank = |nodes: &[Node]| {
            nodes
                .iter()
                .all(|node| matches!(node, Node::Text { text, .. } if text.trim().is_empty()))
        };
        if self
            .tree
            .definitions
            .get(&name)
            .is_none_or(|earlier| is_blank(earlier))
        {
            self.tree.definitions.insert(name, body);
        } else if !is_blank(&body) {
            return Err(Error::new(
                line,
                format!("template {name:?} is defined twice"),
            ));
        }
        Ok(())
    }

    fn pipeline(&mut self, max_variables: usize, end: &Kind) -> Result<Pipeline, Error> {
        let line = self.line;
        let (mut variables, mut assigns) = (Vec::new(), false);
        while let (Kind::Variable(name), &Kind::Sign(sign @ ("," | "=" | ":="))) =
            (self.peek(0), self.peek(1))
        {
            variables.push(name.clone());
            self.tokens.drain(..2);
            assigns = sign == "=";
            if sign != "," {
                break;
            }
            if variables.len() == max_variables {
                return Err(self.error("too many variables: only {{range}} takes two"));
            }
            if !matches!(
                (self.peek(0), self.peek(1)),
                (Kind::Variable(_), Kind::Sign("," | "=" | ":="))
            ) {
                return Err(self.error("expected a variable and \":=\" after \",\""));
            }
        }
        let mut commands = vec![self.command()?];
        while self.eat(&Kind::Sign("|")) && self.peek(0) != end {
            let command = self.command()?;
            if !matches!(command.head.term, Term::Function(_)) {
                return Err(self.error("\"|\" must be followed by a function"));
            }
            commands.push(command);
        }
        self.expect(end)?;
        if self.scopes.is_empty() {
            self.scopes.push(HashSet::new());
        }
        if let Some(scope) = self.scopes.last_mut() {
            scope.extend(variables.iter().cloned());
        }
        Ok(Pipeline {
            line,
            variables,
            assigns,
            commands,
        })
    }

    fn command(&mut self) -> Result<Command, Error> {
        let head = self.operand()?;
        let (line, mut arguments) = (self.line, Vec::new());
        while !matches!(self.peek(0), Kind::Finish | Kind::Sign("|" | ")")) {
            if !self.tokens.front().is_some_and(|token| token.spaced) {
                let found = self.next();
                return Err(self.error(format!("unexpected {found} after a value")));
            }
            arguments.push(self.operand()?);
        }
        Ok(Command {
            line,
            head,
            arguments,
        })
    }

    fn operand(&mut self) -> Result<Operand, Error> {
        let mut fields = Vec::new();
        let term = match self.next() {
            Kind::Literal(value) => {
                return Ok(Operand {
                    term: Term::Literal(value),
                    fields,
                });
            }
            Kind::Sign(".") => {
                return Ok(Operand {
                    term: Term::Dot,
                    fields,
                });
            }
            Kind::Sign("(") => {
                Term::Group(self.nested(|parser| parser.pipeline(1, &Kind::Sign(")")))?)
            }
            Kind::Field(name) => {
                fields.push(name);
                Term::Dot
            }
            Kind::Variable(name)
                if name == "$" || self.scopes.iter().any(|scope| scope.contains(&name)) =>
            {
                Term::Variable(name)
            }
            Kind::Variable(name) => {
                return Err(self.error(format!("variable {name} is not defined")));
            }
            Kind::Word(name) => {
                self.tree.calls.push((name.clone(), self.line));
                Term::Function(name)
            }
            found => return Err(self.error(format!("expected a value but found {found}"))),
        };
        while let Some(Token {
            kind: Kind::Field(name),
            spaced: false,
            ..
        }) = self.tokens.front()
        {
            fields.push(name.clone());
            self.next();
        }
        Ok(Operand { term, fields })
    }
}
