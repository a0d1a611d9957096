use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Cluster;
use super::request::{Answer, Request, merged, or, require};
use crate::ApiError;

const ARN_FIELDS: [&str; 6] = [
    "arn",
    "addonArn",
    "accessEntryArn",
    "identityProviderConfigArn",
    "nodegroupArn",
    "fargateProfileArn",
];

pub(super) fn answer(all: &mut BTreeMap<String, Cluster>, request: &Request<'_>) -> Answer {
    let mut views = (all.values_mut())
        .flat_map(|it| std::iter::once(&mut it.view).chain(it.parts.values_mut()));
    let view = views.find(|view| ARN_FIELDS.iter().any(|it| view[*it] == request.name(0)));
    let unknown = || ApiError::new("NotFoundException", "The resource was not found.").status(404);
    let tags = &mut view.ok_or_else(unknown)?["tags"];
    let bad = |error: ApiError| ApiError::new("BadRequestException", error.message);
    match request.operation {
        "TagResource" => {
            require(request.has("tags"), "tags is required.").map_err(bad)?;
            *tags = checked(tags, &request.body["tags"]).map_err(bad)?;
        }
        "UntagResource" => {
            let keys = request.query("tagKeys");
            require(!keys.is_empty(), "tagKeys is required.").map_err(bad)?;
            let removed = keys.into_iter().map(|key| (key, Value::Null)).collect();
            json_patch::merge(tags, &removed);
        }
        _ => return Ok(json!({"tags": tags})),
    }
    Ok(json!({}))
}

/// The tags of a resource once these are added.
pub(super) fn checked(old: &Value, added: &Value) -> Answer {
    require(*added != json!({}), "A map of tags cannot be empty")?;
    let tags = merged(old.clone(), or(added, json!({})));
    let count = tags.as_object().map_or(0, |it| it.len());
    require(count <= 50, "A resource can have at most 50 tags")?;
    for (key, value) in added.as_object().into_iter().flatten() {
        let fits = value.as_str().is_some_and(|it| it.len() <= 256);
        let is_valid = fits && (1..=128).contains(&key.len()) && !key.starts_with("aws:");
        require(is_valid, format!("The tag {key} is invalid"))?;
    }
    Ok(tags)
}
