//! The parsed form of a template.

use std::collections::HashMap;

use serde_json::Value;

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub body: Vec<Node>,
    pub definitions: HashMap<String, Vec<Node>>,
    /// Every function named, with its line.
    pub calls: Vec<(String, usize)>,
}

#[derive(Debug)]
pub(crate) enum Node {
    Text {
        line: usize,
        text: String,
    },
    Action(Pipeline),
    /// `if` or `with`, and its `else if` or `else with` arms.
    Choice {
        sets_dot: bool,
        arms: Vec<(Pipeline, Vec<Node>)>,
        otherwise: Vec<Node>,
    },
    Range {
        over: Pipeline,
        body: Vec<Node>,
        otherwise: Vec<Node>,
    },
    Template {
        line: usize,
        name: String,
        argument: Option<Pipeline>,
    },
    Break,
    Continue,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub line: usize,
    pub variables: Vec<String>,
    /// `=` rather than `:=`.
    pub assigns: bool,
    pub commands: Vec<Command>,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub line: usize,
    pub head: Operand,
    pub arguments: Vec<Operand>,
}

/// A term and the `.Field`s that follow it.
#[derive(Debug)]
pub(crate) struct Operand {
    pub term: Term,
    pub fields: Vec<String>,
}

#[derive(Debug)]
pub(crate) enum Term {
    Dot,
    Literal(Value),
    Variable(String),
    Function(String),
    Group(Pipeline),
}
