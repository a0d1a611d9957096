//! The AdmissionReview wire format.

use std::collections::BTreeMap;

use base64::Engine as _;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::Hooks;

/// What the client is doing to the object.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    #[default]
    Create,
    Update,
    Delete,
    Connect,
}

/// The type of the object under review.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(default)]
pub struct GroupVersionKind {
    pub group: String,
    pub version: String,
    pub kind: String,
}

/// One admission request.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub uid: String,
    pub operation: Operation,
    #[serde(default)]
    pub kind: GroupVersionKind,
    #[serde(default)]
    pub namespace: String,
    /// Empty on a create that uses `generateName`.
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub sub_resource: String,
    #[serde(default)]
    pub dry_run: bool,
    /// Null on a delete.
    #[serde(default)]
    pub object: Value,
    /// Null on a create.
    #[serde(default)]
    pub old_object: Value,
}

/// One reason to refuse an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The path of the field, such as `spec.template.spec`.
    pub field: String,
    pub message: String,
}

impl Refusal {
    pub fn new(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            field: field.into(),
            message: message.into(),
        }
    }
}

/// A hook's answer. The default admits the object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub refusals: Vec<Refusal>,
    pub warnings: Vec<String>,
}

impl Verdict {
    /// A verdict with one refusal.
    pub fn refuse(field: impl Into<String>, message: impl Into<String>) -> Self {
        vec![Refusal::new(field, message)].into()
    }

    pub fn is_allowed(&self) -> bool {
        self.refusals.is_empty()
    }
}

impl From<Vec<Refusal>> for Verdict {
    fn from(refusals: Vec<Refusal>) -> Self {
        Self {
            refusals,
            warnings: Vec::new(),
        }
    }
}

pub(crate) struct Review {
    api_version: String,
    pub request: Request,
}

impl Review {
    pub fn read(body: &[u8], hooks: &Hooks) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Envelope<'a> {
            api_version: String,
            #[serde(borrow)]
            request: BTreeMap<String, &'a RawValue>,
        }
        let Envelope {
            api_version,
            request: mut fields,
        } = serde_json::from_slice(body)?;
        let mut take = |name| fields.remove(name).map(|it| hooks.parse(it)).transpose();
        let (object, old_object) = (take("object")?, take("oldObject")?);
        let request = Request {
            object: object.unwrap_or_default(),
            old_object: old_object.unwrap_or_default(),
            ..serde_json::from_slice(&serde_json::to_vec(&fields)?)?
        };
        Ok(Self {
            api_version,
            request,
        })
    }

    /// The reply for `verdict`, with the patch that leads to `edited`.
    pub fn answer(&self, verdict: &Verdict, edited: &Value) -> serde_json::Result<Value> {
        let mut response = json!({"uid": self.request.uid, "allowed": verdict.is_allowed()});
        if !verdict.warnings.is_empty() {
            response["warnings"] = json!(verdict.warnings);
        }
        if !verdict.is_allowed() {
            response["status"] = self.invalid(&verdict.refusals);
        } else if *edited != self.request.object {
            let patch = serde_json::to_vec(&json_patch::diff(&self.request.object, edited))?;
            response["patchType"] = json!("JSONPatch");
            response["patch"] = json!(base64::engine::general_purpose::STANDARD.encode(patch));
        }
        Ok(self.reply(response))
    }

    /// The reply when the hook itself failed.
    pub fn failure(&self, message: &str) -> Value {
        self.reply(json!({
            "uid": self.request.uid,
            "allowed": false,
            "status": {"status": "Failure", "code": 500, "reason": "InternalError", "message": message},
        }))
    }

    fn reply(&self, response: Value) -> Value {
        json!({"apiVersion": self.api_version, "kind": "AdmissionReview", "response": response})
    }

    /// kubectl prints the causes of an Invalid status, while other clients print its message.
    fn invalid(&self, refusals: &[Refusal]) -> Value {
        let Request {
            kind: GroupVersionKind { group, kind, .. },
            name,
            ..
        } = &self.request;
        let reasons: Vec<String> = refusals
            .iter()
            .map(|Refusal { field, message }| match field.as_str() {
                "" => message.clone(),
                field => format!("{field}: {message}"),
            })
            .collect();
        let causes: Vec<Value> = refusals
            .iter()
            .map(|r| json!({"reason": "FieldValueInvalid", "field": r.field, "message": r.message}))
            .collect();
        json!({
            "status": "Failure",
            "code": 422,
            "reason": "Invalid",
            "message": format!("{kind}.{group} {name:?} is invalid: {}", reasons.join("; ")),
            "details": {"group": group, "kind": kind, "name": name, "causes": causes},
        })
    }
}
