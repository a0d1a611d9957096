//! Walks the tree.

use std::mem::replace;
use std::ops::Deref;
use std::rc::Rc;

use serde_json::Value;

use crate::builtins::{self, is_true};
use crate::format::{self, kind};
use crate::syntax::{Command, Node, Operand, Pipeline, Term};
use crate::{Error, Functions, MAX_DEPTH, MAX_OUTPUT_BYTES, MAX_STEPS, MissingKey, Template};

/// Bytes handled count as steps, which bounds memory as well as time.
const BYTES_PER_STEP: usize = 16;
const NIL: Datum<'static> = Datum::Given(&Value::Null);

pub(crate) fn render(
    template: &Template,
    data: &Value,
    functions: &Functions,
) -> Result<String, Error> {
    let dot = Datum::Given(data);
    let variables = vec![("$", dot.clone())];
    let mut renderer = Renderer {
        template,
        functions,
        variables,
        output: String::new(),
        line: 1,
        depth: 0,
        steps: 0,
    };
    renderer.list(&template.tree.body, &dot)?;
    Ok(renderer.output)
}

/// A value that is cheap to copy.
#[derive(Clone)]
enum Datum<'a> {
    Given(&'a Value),
    Made(Rc<Value>),
}

impl Deref for Datum<'_> {
    type Target = Value;

    fn deref(&self) -> &Value {
        match self {
            Self::Given(value) => value,
            Self::Made(value) => value,
        }
    }
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
}

struct Renderer<'a> {
    template: &'a Template,
    functions: &'a Functions,
    variables: Vec<(&'a str, Datum<'a>)>,
    output: String,
    line: usize,
    depth: usize,
    steps: usize,
}

impl<'a> Renderer<'a> {
    fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.line, message)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Error> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS {
            return Err(self.error(format!("rendering takes more than {MAX_STEPS} steps")));
        }
        Ok(())
    }

    fn spend_on(&mut self, name: &str) -> Result<(), Error> {
        self.spend(1 + name.len() / BYTES_PER_STEP)
    }

    fn made(&mut self, value: Value) -> Result<Datum<'a>, Error> {
        self.spend(weight(&value))?;
        Ok(Datum::Made(Rc::new(value)))
    }

    fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if self.depth > MAX_DEPTH {
            return Err(self.error(format!(
                "templates nest or recurse more than {MAX_DEPTH} deep"
            )));
        }
        self.spend(1)?;
        self.depth += 1;
        let outcome = run(self);
        self.depth -= 1;
        outcome
    }

    fn write(&mut self, text: &str) -> Result<(), Error> {
        if self.output.len() + text.len() > MAX_OUTPUT_BYTES {
            return Err(self.error(format::TOO_LONG));
        }
        self.output.push_str(text);
        Ok(())
    }

    fn list(&mut self, nodes: &'a [Node], dot: &Datum<'a>) -> Result<Flow, Error> {
        self.nested(|renderer| {
            for node in nodes {
                renderer.spend(1)?;
                let declared = renderer.variables.len();
                let flow = renderer.node(node, dot)?;
                if matches!(node, Node::Choice { .. } | Node::Range { .. }) {
                    renderer.variables.truncate(declared);
                }
                if flow != Flow::Next {
                    return Ok(flow);
                }
            }
            Ok(Flow::Next)
        })
    }

    fn node(&mut self, node: &'a Node, dot: &Datum<'a>) -> Result<Flow, Error> {
        match node {
            Node::Text { line, text } => {
                self.line = *line;
                self.write(text)?;
            }
            Node::Action(pipeline) => {
                let value = self.pipeline(pipeline, dot)?;
                if pipeline.variables.is_empty() {
                    self.write(&format::action(&value))?;
                }
            }
            Node::Choice {
                sets_dot,
                arms,
                otherwise,
            } => {
                for (condition, body) in arms {
                    let value = self.pipeline(condition, dot)?;
                    if is_true(&value) {
                        return self.list(body, if *sets_dot { &value } else { dot });
                    }
                }
                return self.list(otherwise, dot);
            }
            Node::Range {
                over,
                body,
                otherwise,
            } => {
                // In Go, a break in the else arm ends this range and not the one around it.
                if !self.range(over, body, dot)? && self.list(otherwise, dot)? == Flow::Continue {
                    return Ok(Flow::Continue);
                }
            }
            Node::Template {
                line,
                name,
                argument,
            } => {
                self.line = *line;
                self.spend_on(name)?;
                let body = self.template.tree.definitions.get(name);
                let body =
                    body.ok_or_else(|| self.error(format!("template {name:?} is not defined")))?;
                let dot = argument
                    .as_ref()
                    .map_or(Ok(NIL), |pipeline| self.pipeline(pipeline, dot))?;
                let outer = replace(&mut self.variables, vec![("$", dot.clone())]);
                self.list(body, &dot)?;
                self.variables = outer;
            }
            Node::Break => return Ok(Flow::Break),
            Node::Continue => return Ok(Flow::Continue),
        }
        Ok(Flow::Next)
    }

    /// Returns whether there was anything to range over.
    fn range(
        &mut self,
        over: &'a Pipeline,
        body: &'a [Node],
        dot: &Datum<'a>,
    ) -> Result<bool, Error> {
        let collection = self.pipeline(over, dot)?;
        let keys: Box<dyn Iterator<Item = Value>> = match &*collection {
            Value::Null => return Ok(false),
            Value::Array(items) => Box::new((0..items.len()).map(Value::from)),
            Value::Object(map) => {
                self.spend(map.len())?;
                Box::new(
                    format::sorted(map)
                        .into_iter()
                        .map(|(key, _)| key.as_str().into()),
                )
            }
            Value::Number(count) if count.is_i64() && over.variables.len() < 2 => {
                Box::new((0..count.as_i64().unwrap_or(0)).map(Value::from))
            }
            other => return Err(self.error(format!("cannot range over {} like this", kind(other)))),
        };
        let (declared, mut any) = (self.variables.len(), false);
        for (position, key) in keys.enumerate() {
            any = true;
            let key = self.made(key)?;
            let element = match key.as_str() {
                Some(name) => self.part(&collection, |map| map.get(name))?,
                None => self.part(&collection, |list| list.get(position))?,
            };
            let element = element.unwrap_or_else(|| key.clone());
            for (name, value) in over.variables.iter().rev().zip([&element, &key]) {
                *self.variable(name)? = value.clone();
            }
            let flow = self.list(body, &element)?;
            self.variables.truncate(declared);
            if flow == Flow::Break {
                break;
            }
        }
        Ok(any)
    }

    fn part(
        &mut self,
        whole: &Datum<'a>,
        pick: impl Fn(&Value) -> Option<&Value>,
    ) -> Result<Option<Datum<'a>>, Error> {
        match whole {
            Datum::Given(value) => Ok(pick(value).map(Datum::Given)),
            Datum::Made(value) => pick(value).map(|part| self.made(part.clone())).transpose(),
        }
    }

    fn variable(&mut self, name: &str) -> Result<&mut Datum<'a>, Error> {
        self.spend(self.variables.len().saturating_mul(name.len()) / BYTES_PER_STEP)?;
        let found = self
            .variables
            .iter_mut()
            .rev()
            .find(|(declared, _)| *declared == name);
        found
            .map(|(_, value)| value)
            .ok_or_else(|| Error::new(self.line, format!("variable {name} is not defined")))
    }

    fn pipeline(&mut self, pipeline: &'a Pipeline, dot: &Datum<'a>) -> Result<Datum<'a>, Error> {
        let mut piped = None;
        for command in &pipeline.commands {
            piped = Some(self.command(command, piped, dot)?);
        }
        self.line = pipeline.line;
        let value = piped.unwrap_or(NIL);
        for name in &pipeline.variables {
            if pipeline.assigns {
                *self.variable(name)? = value.clone();
            } else {
                self.variables.push((name, value.clone()));
            }
        }
        Ok(value)
    }

    fn command(
        &mut self,
        command: &'a Command,
        piped: Option<Datum<'a>>,
        dot: &Datum<'a>,
    ) -> Result<Datum<'a>, Error> {
        let Command {
            line,
            head,
            arguments,
        } = command;
        self.line = *line;
        match &head.term {
            Term::Function(name) if head.fields.is_empty() => {
                self.call(name, arguments, piped, dot)
            }
            Term::Literal(Value::Null) => Err(self.error("nil can only be an argument")),
            _ if arguments.is_empty() && piped.is_none() => self.operand(head, dot),
            _ => Err(self.error("only a function takes arguments")),
        }
    }

    fn operand(&mut self, operand: &'a Operand, dot: &Datum<'a>) -> Result<Datum<'a>, Error> {
        self.spend(1)?;
        let mut value = match &operand.term {
            Term::Dot => dot.clone(),
            Term::Literal(value) => Datum::Given(value),
            Term::Variable(name) => self.variable(name)?.clone(),
            Term::Function(name) => self.call(name, &[], None, dot)?,
            Term::Group(pipeline) => self.nested(|renderer| renderer.pipeline(pipeline, dot))?,
        };
        let strict = self.template.missing_key == MissingKey::Error;
        for (position, name) in operand.fields.iter().enumerate() {
            self.spend_on(name)?;
            value = match (self.part(&value, |map| map.get(name))?, &*value) {
                (Some(field), _) => field,
                (None, Value::Object(map)) if strict => {
                    let keys: Vec<&str> = format::sorted(map)
                        .into_iter()
                        .map(|(key, _)| key.as_str())
                        .collect();
                    return Err(self.error(format!(
                        "there is no .{name}; the keys here are: {}",
                        keys.join(", ")
                    )));
                }
                (None, Value::Object(_)) => return Ok(NIL),
                (None, Value::Null) if !strict && position == 0 => return Ok(NIL),
                (None, other) => {
                    return Err(self.error(format!("cannot read .{name} of {}", kind(other))));
                }
            };
        }
        Ok(value)
    }

    fn call(
        &mut self,
        name: &str,
        operands: &'a [Operand],
        piped: Option<Datum<'a>>,
        dot: &Datum<'a>,
    ) -> Result<Datum<'a>, Error> {
        let custom = self.functions.get(name);
        let short_circuits = custom.is_none() && matches!(name, "and" | "or");
        let mut arguments = Vec::new();
        for operand in operands {
            let value = self.operand(operand, dot)?;
            if short_circuits && is_true(&value) == (name == "or") {
                return Ok(value);
            }
            arguments.push(value);
        }
        arguments.extend(piped);
        if short_circuits {
            return arguments
                .pop()
                .ok_or_else(|| self.error(format!("{name}: needs an argument")));
        }
        // These two do not read through their first argument.
        let unread = usize::from(matches!(name, "index" | "len"));
        for argument in arguments.iter().skip(unread) {
            self.spend(weight(argument))?;
        }
        let arguments: Vec<&Value> = arguments.iter().map(Deref::deref).collect();
        let result = custom.map_or_else(
            || builtins::call(name, &arguments),
            |custom| custom(&arguments),
        );
        let value = result.map_err(|message| self.error(format!("{name}: {message}")))?;
        self.made(value)
    }
}

/// The steps that it costs to copy or read a value.
fn weight(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / BYTES_PER_STEP,
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| key.len() / BYTES_PER_STEP + weight(value))
            .sum(),
        _ => 0,
    }
}
