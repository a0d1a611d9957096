//! The Query and EC2 protocols, to and from JSON in the API's own shape.

mod model;
mod tree;

use serde_json::{Map, Value};

pub(crate) use model::{Model, Protocol};
pub(crate) use tree::Node;

use crate::json::Json;
use model::Member;

/// Requests and replies name the same member differently.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Request,
    Reply,
}

impl Model {
    fn wire_name(&self, side: Side, name: &str, member: &Member) -> String {
        let located = member.location_name.as_deref().unwrap_or(name);
        if side == Side::Reply || self.metadata.protocol != Protocol::Ec2 {
            return located.into();
        }
        member.query_name.clone().unwrap_or_else(|| {
            let mut letters = located.chars();
            let first = letters.next().map(|it| it.to_ascii_uppercase());
            first.into_iter().chain(letters).collect()
        })
    }

    /// Whether a list's items lie under `member`, as in `Tags.member.1`.
    fn wraps_lists(&self, side: Side) -> bool {
        side == Side::Request && self.metadata.protocol == Protocol::Query
    }

    pub fn decode(&self, side: Side, shape: &str, node: &Node) -> Value {
        let Some(shape) = self.shapes.get(shape) else {
            return Value::Object(Map::new());
        };
        match (shape.kind.as_str(), &shape.member) {
            ("structure", _) => {
                let members = shape.members.iter().filter_map(|(name, member)| {
                    let child = node.child(&self.wire_name(side, name, member))?;
                    Some((name.as_str(), self.decode(side, &member.shape, child)))
                });
                members.collect()
            }
            ("list", Some(item)) => {
                let list = node.child("member").filter(|_| self.wraps_lists(side));
                let items = list.unwrap_or(node).children.iter();
                items.map(|it| self.decode(side, &item.shape, it)).collect()
            }
            ("boolean" | "integer" | "long" | "float" | "double", _) => {
                serde_json::from_str(&node.text).unwrap_or_default()
            }
            _ => node.text.as_str().into(),
        }
    }

    /// Leaves out what the shape does not have.
    pub fn encode(&self, side: Side, shape: &str, name: String, value: &Value) -> Node {
        let mut node = Node::named(name);
        let Some(shape) = self.shapes.get(shape) else {
            return node;
        };
        match (value, &shape.member) {
            (Value::Object(members), _) => {
                let present = members.iter().filter(|(_, value)| !value.is_null());
                node.children.extend(present.filter_map(|(name, value)| {
                    let member = shape.members.get(name)?;
                    let name = self.wire_name(side, name, member);
                    Some(self.encode(side, &member.shape, name, value))
                }));
            }
            (Value::Array(items), Some(item)) => {
                let name = |index: usize| match side {
                    Side::Reply => item.location_name.as_deref().unwrap_or("member").into(),
                    Side::Request if self.wraps_lists(side) => format!("member.{}", index + 1),
                    Side::Request => (index + 1).to_string(),
                };
                let encode = |(index, it)| self.encode(side, &item.shape, name(index), it);
                node.children.extend(items.iter().enumerate().map(encode));
            }
            (Value::String(_), _) => node.text = value.str().into(),
            _ => node.text = value.to_string(),
        }
        let is_ec2_request = side == Side::Request && !self.wraps_lists(side);
        if is_ec2_request {
            // An empty list or structure has no spelling there.
            let is_empty = |it: &Node| it.children.is_empty() && it.is_container;
            node.children.retain(|it| !is_empty(it));
        }
        node.is_container = value.is_array() || value.is_object();
        node
    }
}
