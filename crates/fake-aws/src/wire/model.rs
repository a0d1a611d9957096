//! botocore's description of one API, and the checks that follow from it alone.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Answer, ApiError, require};
use crate::json::Json;

#[derive(Deserialize)]
pub(crate) struct Model {
    pub metadata: Metadata,
    operations: HashMap<String, Operation>,
    pub(super) shapes: HashMap<String, Shape>,
    /// By action.
    pub pagination: HashMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Metadata {
    pub protocol: Protocol,
    pub api_version: String,
    /// As in signatures.
    pub endpoint_prefix: String,
    #[serde(default)]
    pub target_prefix: String,
    #[serde(default)]
    pub json_version: String,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Protocol {
    Ec2,
    Query,
    Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Operation {
    pub input: Member,
    pub output: Member,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Shape {
    #[serde(rename = "type")]
    pub kind: String,
    pub members: BTreeMap<String, Member>,
    pub member: Option<Member>,
    required: Vec<String>,
    #[serde(rename = "enum")]
    choices: Vec<String>,
    min: Option<f64>,
    max: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Member {
    pub shape: String,
    pub location_name: Option<String>,
    pub query_name: Option<String>,
    /// The filter names that its documentation lists.
    filters: Vec<String>,
}

impl Model {
    pub fn operation(&self, action: &str) -> Answer<&Operation> {
        let unknown = || ApiError::new("InvalidAction", format!("{action} is no action"));
        self.operations.get(action).ok_or_else(unknown)
    }

    pub fn check(&self, action: &str, params: &Value) -> Answer<()> {
        self.check_shape(&self.operation(action)?.input, action, params)
    }

    fn check_shape(&self, member: &Member, path: &str, value: &Value) -> Answer<()> {
        let Some(shape) = self.shapes.get(&member.shape) else {
            return Ok(());
        };
        let (missing, invalid) = match self.metadata.protocol {
            Protocol::Ec2 => ("MissingParameter", "InvalidParameterValue"),
            Protocol::Query => ("ValidationError", "ValidationError"),
            Protocol::Json => ("ValidationException", "ValidationException"),
        };
        for name in &shape.required {
            require!(
                !value[name].is_null(),
                missing,
                "{path} must contain {name}"
            );
        }
        let size = match value {
            Value::String(text) if shape.kind == "blob" => {
                Some((text.trim_end_matches('=').len() * 3 / 4) as f64)
            }
            Value::String(text) => Some(text.chars().count() as f64),
            Value::Array(items) => Some(items.len() as f64),
            other => other.as_f64(),
        };
        if let Some(size) = size {
            let (min, max) = (shape.min.unwrap_or(f64::MIN), shape.max.unwrap_or(f64::MAX));
            require!(
                size >= min,
                invalid,
                "{path} must be or have at least {min}, not {size}"
            );
            require!(
                size <= max,
                invalid,
                "{path} must be or have at most {max}, not {size}"
            );
        }
        // New instance types appear faster than the description does.
        let is_open = shape.choices.is_empty() || member.shape == "InstanceType";
        let is_known = is_open || shape.choices.iter().any(|it| value == it);
        require!(
            is_known,
            invalid,
            "{value} at {path} is none of {:?}",
            shape.choices
        );
        for item in value.list() {
            let name = item["Name"].str();
            let is_listed =
                |it: &String| it == name || (it.starts_with("tag") && name.starts_with("tag:"));
            let is_known = member.filters.is_empty() || member.filters.iter().any(is_listed);
            require!(is_known, invalid, "The filter '{name}' is invalid");
            if let Some(member) = &shape.member {
                self.check_shape(member, path, item)?;
            }
        }
        let members = value.as_object().filter(|_| shape.kind == "structure");
        for (name, value) in members.into_iter().flatten().filter(|it| !it.1.is_null()) {
            let unknown = || ApiError::new("UnknownParameter", format!("{path} has no {name}"));
            let member = shape.members.get(name).ok_or_else(unknown)?;
            self.check_shape(member, &format!("{path}.{name}"), value)?;
        }
        Ok(())
    }
}
