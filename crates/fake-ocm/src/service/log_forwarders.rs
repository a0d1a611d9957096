//! Log forwarders: at most one to S3 and one to CloudWatch.

use serde_json::Value;

use super::Service;
use super::store::merged;
use crate::message::{Outcome, items, new_id, require};

impl Service<'_> {
    pub(super) fn create_forwarder(&mut self, forwarders: &str, body: &Value) -> Outcome {
        check(body)?;
        let alike = |other: &Value| other["s3"].is_null() == body["s3"].is_null();
        require(
            !self.org.children(forwarders).iter().any(alike),
            "The cluster already has a log forwarder of this type",
        )?;
        let path = self.add_forwarder(forwarders, body);
        self.show(201, &path)
    }

    pub(super) fn update_forwarder(&mut self, path: &str, patch: &Value) -> Outcome {
        let forwarder = merged(self.org.get(path)?, patch);
        check(&forwarder)?;
        self.org.replace(path, with_group_versions(forwarder));
        self.show(200, path)
    }

    pub(super) fn add_forwarder(&mut self, forwarders: &str, body: &Value) -> String {
        let forwarder = with_group_versions(body.clone());
        self.org
            .add(forwarders, &new_id(), "LogForwarder", forwarder)
    }
}

pub(super) fn check(forwarder: &Value) -> Outcome<()> {
    require(
        forwarder["s3"].is_null() != forwarder["cloudwatch"].is_null(),
        "A log forwarder needs exactly one of 's3' and 'cloudwatch'",
    )?;
    require(
        !items(&forwarder["applications"]).is_empty() || !items(&forwarder["groups"]).is_empty(),
        "A log forwarder needs an application or a group",
    )
}

fn with_group_versions(mut forwarder: Value) -> Value {
    let groups = forwarder.get_mut("groups").and_then(Value::as_array_mut);
    for group in groups
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
    {
        group.entry("version").or_insert("1".into());
    }
    forwarder
}
