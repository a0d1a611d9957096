//! The ConversionReview wire format.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::hooks::{Convert, Hooks};

/// Objects stay as text and are parsed one at a time: a parsed list is many times its size.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Review<'a> {
    api_version: String,
    #[serde(borrow)]
    request: Request<'a>,
}

#[derive(Deserialize)]
struct Request<'a> {
    uid: String,
    #[serde(rename = "desiredAPIVersion")]
    desired: String,
    #[serde(borrow)]
    objects: Option<Vec<&'a RawValue>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply<'a> {
    api_version: &'a str,
    kind: &'a str,
    response: Response<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    converted_objects: Vec<Box<RawValue>>,
    result: Value,
}

impl Review<'_> {
    pub fn convert(&self, hooks: &Hooks, hook: &Convert) -> Result<Vec<Box<RawValue>>, String> {
        let objects = self.request.objects.iter().flatten();
        objects
            .map(|object| convert_one(hooks, hook, object, &self.request.desired))
            .collect()
    }

    pub fn answer(
        &self,
        outcome: Result<Vec<Box<RawValue>>, String>,
    ) -> serde_json::Result<Vec<u8>> {
        let (converted_objects, result) = match outcome {
            Ok(objects) => (objects, json!({"status": "Success"})),
            Err(message) => (Vec::new(), json!({"status": "Failure", "message": message})),
        };
        serde_json::to_vec(&Reply {
            api_version: &self.api_version,
            kind: "ConversionReview",
            response: Response {
                uid: &self.request.uid,
                converted_objects,
                result,
            },
        })
    }
}

fn convert_one(
    hooks: &Hooks,
    hook: &Convert,
    text: &RawValue,
    desired: &str,
) -> Result<Box<RawValue>, String> {
    let object = hooks.parse(text).map_err(|error| error.to_string())?;
    let field = |pointer| {
        object
            .pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_default()
    };
    if field("/apiVersion") == desired {
        return Ok(text.to_owned());
    }
    let subject = format!(
        "{} {}/{}",
        field("/kind"),
        field("/metadata/namespace"),
        field("/metadata/name")
    );
    hook(object, desired)
        .map(with_metadata)
        .and_then(|converted| to_raw_value(&converted).map_err(|error| error.to_string()))
        .map_err(|error| format!("cannot convert {subject} to {desired}: {error}"))
}

/// Server-side apply converts fragments that have no `metadata`, and refuses a reply without it.
fn with_metadata(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.entry("metadata").or_insert_with(|| json!({}));
    }
    object
}
