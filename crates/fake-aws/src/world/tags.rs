//! The tags of EC2 resources and load balancers.

use serde_json::{Value, json};

use super::World;
use crate::error::{Answer, ApiError, require};
use crate::json::{Json, Tags};
use crate::{Kind, filters, tags};

const MOST: usize = 50;

/// The `Tags` of a request, if they are allowed. `invalid` is the service's code for bad ones.
pub(super) fn checked(holder: &Value, invalid: &str) -> Answer<Tags> {
    let tags = tags(holder);
    require!(
        tags.len() == holder["Tags"].list().len(),
        invalid,
        "Duplicate tag key specified."
    );
    require!(
        tags.len() <= MOST,
        "TagLimitExceeded",
        "A resource has at most {MOST} tags."
    );
    for (key, value) in &tags {
        require!(
            !key.starts_with("aws:"),
            invalid,
            "Tag keys starting with 'aws:' are reserved for internal use"
        );
        let fits = (1..=128).contains(&key.chars().count()) && value.chars().count() <= 256;
        require!(fits, invalid, "The tag '{key}' exceeds the maximum length");
    }
    Ok(tags)
}

/// The tags that a create specifies for `kind`. It may specify them only for the `taggable`.
pub(super) fn specified(params: &Value, kind: Kind, taggable: &[Kind]) -> Answer<Tags> {
    let mut found = Tags::new();
    for specification in params["TagSpecifications"].list() {
        let of = specification["ResourceType"].str();
        let is_spot = of == "spot-instances-request" && taggable.contains(&Kind::Instance);
        let is_taggable = is_spot || taggable.iter().any(|it| it.facts().resource_type == of);
        require!(
            is_taggable,
            "InvalidParameterValue",
            "'{of}' is not a valid taggable resource type for this operation."
        );
        let tags = checked(specification, "InvalidParameterValue")?;
        require!(
            !tags.is_empty(),
            "InvalidParameterValue",
            "Tag specification must have at least one tag"
        );
        if of == kind.facts().resource_type {
            found.extend(tags);
        }
    }
    Ok(found)
}

impl World {
    pub(super) async fn tagging(&mut self, action: &str, params: &Value) -> Answer<Option<Value>> {
        match action {
            "CreateTags" | "DeleteTags" => {}
            "DescribeTags" => return Ok(Some(self.describe_tags(params))),
            _ => return Ok(None),
        }
        let asked = checked(params, "InvalidParameterValue")?;
        require!(
            action == "DeleteTags" || !asked.is_empty(),
            "MissingParameter",
            "The request must contain the parameter tagSet"
        );
        for id in params["Resources"].strs() {
            let kind = Kind::of(id)
                .ok_or_else(|| ApiError::new("InvalidID", format!("The ID '{id}' is not valid")))?;
            self.need(kind, id).await?;
        }
        for id in params["Resources"].strs() {
            if action == "CreateTags" {
                self.add_tags(id, asked.clone(), "TagLimitExceeded")?;
                continue;
            }
            // With no tag named, all go. With a value, a tag goes only if it has that value.
            let is_meant = |key: &str, value: &str| {
                let names_it = |tag: &Value| {
                    tag["Key"] == key && (tag["Value"].is_null() || tag["Value"] == value)
                };
                !key.starts_with("aws:")
                    && (asked.is_empty() || params["Tags"].list().iter().any(names_it))
            };
            self.tags
                .entry(id.into())
                .or_default()
                .retain(|key, value| !is_meant(key, value));
        }
        Ok(Some(json!({})))
    }

    fn add_tags(&mut self, id: &str, mut more: Tags, too_many: &str) -> Answer<()> {
        let mut all = self.tags.get(id).cloned().unwrap_or_default();
        all.append(&mut more);
        let count = all.keys().filter(|it| !it.starts_with("aws:")).count();
        require!(
            count <= MOST,
            too_many,
            "A resource has at most {MOST} tags."
        );
        self.tags.insert(id.into(), all);
        Ok(())
    }

    fn describe_tags(&self, params: &Value) -> Value {
        let mut all = Vec::new();
        for (id, tags) in &self.tags {
            let Some(kind) = Kind::of(id) else { continue };
            let of = kind.facts().resource_type;
            let tags = tags.iter().map(|(key, value)| json!({"ResourceId": id, "ResourceType": of, "Key": key, "Value": value}));
            all.extend(tags.filter(|it| {
                filters::passes(kind, &it.with(&json!({"Tags": [it]})), &params["Filters"])
            }));
        }
        json!({"Tags": all})
    }

    /// AddTags, RemoveTags and DescribeTags, in either version of Elastic Load Balancing.
    pub(super) async fn balancer_tags(&mut self, action: &str, params: &Value) -> Answer {
        let mut described = Vec::new();
        let ids = [
            params["LoadBalancerNames"].strs(),
            params["ResourceArns"].strs(),
        ]
        .concat();
        require!(
            ids.len() <= 20,
            "ValidationError",
            "At most 20 resources can be named"
        );
        for id in ids {
            match id.split(':').nth(5).and_then(|it| it.split('/').next()) {
                None => drop(self.need(Kind::ClassicBalancer, id).await?),
                Some("targetgroup") => drop(self.need(Kind::TargetGroup, id).await?),
                Some("listener") => drop(
                    self.read("elbv2", "DescribeListeners", &json!({"ListenerArns": [id]}))
                        .await?,
                ),
                Some(_) => drop(self.need(Kind::Balancer, id).await?),
            }
            if action == "AddTags" {
                self.add_tags(id, checked(params, "ValidationError")?, "TooManyTags")?;
            } else if action == "RemoveTags" {
                let keys = [params["TagKeys"].strs(), params["Tags"].each("Key")].concat();
                self.tags
                    .entry(id.into())
                    .or_default()
                    .retain(|key, _| !keys.contains(&key.as_str()));
            }
            described
                .push(json!({"LoadBalancerName": id, "ResourceArn": id, "Tags": self.tags_of(id)}));
        }
        Ok(json!({"TagDescriptions": described}))
    }
}
