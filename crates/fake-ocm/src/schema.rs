//! Checks requests and replies against OCM's OpenAPI description.
//!
//! The description and the service differ in a few places, where this follows what Red Hat's own
//! SDK and `rosa` command send and read.

use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::message::{Reply, Request, items, text};

const FOLDER: &str = "../shared/upstream/ocm";
const FILES: [&str; 2] = [
    "clusters_mgmt-v1.openapi.json",
    "accounts_mgmt-v1.openapi.json",
];

/// By the end of their path.
const UNLISTED_PARAMETERS: [(&str, &str); 3] = [
    ("/control_plane/upgrade_policies", "dryRun"),
    ("/versions", "product"),
    ("/sts_credential_requests", "is_hypershift"),
];

/// Described as arrays, and sent as `{"items": [...]}`.
const LINKED_LISTS: [&str; 3] = ["ingresses", "log_forwarders", "users"];

pub struct Description(Vec<Value>);

/// Says once that nothing is validated if the description is not beside the checkout.
pub fn published() -> Option<&'static Description> {
    static PUBLISHED: LazyLock<Option<Description>> = LazyLock::new(|| {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let read = |file| -> io::Result<Value> {
            let bytes = std::fs::read(checkout.join(FOLDER).join(file))?;
            Ok(serde_json::from_slice(&bytes)?)
        };
        let documents: io::Result<_> = FILES.into_iter().map(read).collect();
        if let Err(error) = &documents {
            // Not `eprintln!`, which the test harness hides.
            let line = format!("SKIPPED: validating the fake OCM against {FOLDER}: {error}\n");
            let _ = io::stderr().write_all(line.as_bytes());
        }
        documents.ok().map(Description)
    });
    PUBLISHED.as_ref()
}

impl Description {
    pub fn check_request(&self, request: &Request, body: &Value) -> Vec<String> {
        let Some((mut check, operation)) = self.operation(request) else {
            return vec!["there is no such operation".into()];
        };
        for name in request.query.keys() {
            let listed = |p: &Value| p["in"] == "query" && p["name"] == *name;
            let known = |&(end, known): &(&str, &str)| known == name && request.path.ends_with(end);
            if !items(&operation["parameters"]).iter().any(listed)
                && !UNLISTED_PARAMETERS.iter().any(known)
            {
                check.faults.push(format!("there is no parameter {name}"));
            }
        }
        check.body(&operation["requestBody"], body);
        check.faults
    }

    pub fn check_reply(&self, request: &Request, reply: &Reply) -> Vec<String> {
        let Some((mut check, operation)) = self.operation(request) else {
            return Vec::new();
        };
        let mut body = reply.body.clone();
        let mut leave_out = |names: &[&str]| {
            if let Some(fields) = body.as_object_mut() {
                fields.retain(|name, _| !names.contains(&name.as_str()));
            }
        };
        let response = &operation["responses"][reply.status.to_string()];
        if reply.status >= 400 {
            leave_out(&["id", "operation_id", "timestamp", "details"]);
            check.value(&json!({"$ref": "#/components/schemas/Error"}), &body, "");
        } else if response.is_object() {
            if text(&reply.body["kind"]).ends_with("List") {
                leave_out(&["kind"]);
            }
            check.body(response, &body);
        } else if request.parameter("dryRun") != "true" {
            check.faults.push(format!("{} is no answer", reply.status));
        }
        check.faults
    }

    fn operation(&self, request: &Request) -> Option<(Check<'_>, &Value)> {
        let segments: Vec<_> = request.path.split('/').collect();
        let fits = |template: &str| {
            let mut parts = template.split('/');
            let same = |segment: &&str| {
                let part = parts.next();
                part.is_some_and(|part| part == *segment || part.starts_with('{'))
            };
            segments.iter().all(same) && parts.next().is_none()
        };
        self.0.iter().find_map(|document| {
            let paths = document["paths"].as_object()?.iter();
            let fitting = paths.filter(|(template, _)| fits(template));
            let (_, path) = fitting.min_by_key(|(template, _)| template.matches('{').count())?;
            let faults = Vec::new();
            let operation = path.get(request.method.to_lowercase())?;
            Some((Check { document, faults }, operation))
        })
    }
}

struct Check<'a> {
    document: &'a Value,
    faults: Vec<String>,
}

impl Check<'_> {
    fn body(&mut self, message: &Value, body: &Value) {
        match &message["content"]["application/json"]["schema"] {
            Value::Null if body.is_null() => {}
            Value::Null => self.faults.push("no body is expected".into()),
            schema => self.value(schema, body, ""),
        }
    }

    fn value(&mut self, schema: &Value, value: &Value, at: &str) {
        if let Some(pointer) = text(&schema["$ref"]).strip_prefix('#') {
            let document = self.document;
            return match document.pointer(pointer) {
                Some(schema) => self.value(schema, value, at),
                None => self.faults.push(format!("{pointer} is not described")),
            };
        }
        let kind = schema["type"].as_str().unwrap_or("object");
        let fits = match (kind, value) {
            ("object", Value::Object(fields)) => {
                for (name, field) in fields {
                    self.field(schema, name, field, &format!("{at}.{name}"));
                }
                true
            }
            ("array", Value::Array(elements)) => {
                for (index, element) in elements.iter().enumerate() {
                    self.value(&schema["items"], element, &format!("{at}[{index}]"));
                }
                true
            }
            ("string", Value::String(text)) => {
                schema["format"] != "date-time" || text.parse::<jiff::Timestamp>().is_ok()
            }
            ("integer", Value::Number(number)) => number
                .as_i64()
                .is_some_and(|n| schema["format"] != "int32" || i32::try_from(n).is_ok()),
            ("number", Value::Number(_)) | ("boolean", Value::Bool(_)) => true,
            _ => false,
        };
        let allowed = items(&schema["enum"]);
        if !fits {
            let kind = schema["format"].as_str().unwrap_or(kind);
            self.faults.push(format!("{at} must be of type {kind}"));
        } else if !allowed.is_empty() && !allowed.contains(value) {
            self.faults.push(format!("{at} cannot be {value}"));
        }
    }

    fn field(&mut self, parent: &Value, name: &str, value: &Value, at: &str) {
        match (&parent["properties"][name], &parent["additionalProperties"]) {
            (schema, _) if schema["type"] == "array" && LINKED_LISTS.contains(&name) => {
                self.value(&json!({"properties": {"items": schema}}), value, at);
            }
            (schema @ Value::Object(_), _) | (_, schema @ Value::Object(_)) => {
                self.value(schema, value, at);
            }
            (_, Value::Bool(true)) => {}
            _ => self.faults.push(format!("there is no field {at}")),
        }
    }
}
