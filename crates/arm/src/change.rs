//! Mutations. None waits for its operation to end.

use std::collections::BTreeMap;

use azure_core::http::{Method, Request};
use capstan_door::{Change, Fault};
use serde_json::{Value, json};

use crate::client::Query;
use crate::faults::is_absence;
use crate::operation::Operation;
use crate::wire::Reply;
use crate::{Arm, Id, Resource, Step, versions};

impl Arm {
    /// Where the kind allows it, this fails rather than overwrite a resource that has appeared.
    pub async fn create(&self, id: &Id, body: &Value) -> Result<Step, Fault> {
        let mut request = self.request(Method::Put, id, None, Some(body)).await?;
        if versions::has_if_none_match(&id.kind()) {
            request.insert_header("if-none-match", "*");
        }
        let change = Change::create("Create", id.describe());
        self.begin(change, "create", id, request).await
    }

    /// Fails if somebody else has changed the resource since it was read.
    pub async fn replace(&self, existing: &Resource, body: &Value) -> Result<Step, Fault> {
        self.update(Method::Put, "Replace", existing, body).await
    }

    /// Fails as [`Self::replace`] does.
    pub async fn patch(&self, existing: &Resource, body: &Value) -> Result<Step, Fault> {
        self.update(Method::Patch, "Patch", existing, body).await
    }

    /// The action `delete` counts as a deletion, which protection forbids.
    pub async fn post(
        &self,
        id: &Id,
        action: &'static str,
        body: Option<&Value>,
    ) -> Result<Step, Fault> {
        let request = self.request(Method::Post, id, Some(action), body).await?;
        let (change, verb) = match action {
            "delete" => (
                Change::delete(action, format!("instances of {}", id.describe())),
                "delete instances of",
            ),
            _ => (Change::update(action, id.describe()), action),
        };
        self.begin(change, verb, id, request).await
    }

    /// What is already gone counts as deleted.
    pub async fn delete(&self, id: &Id) -> Result<Step, Fault> {
        self.delete_with(id, &[]).await
    }

    pub async fn delete_with(&self, id: &Id, query: Query<'_>) -> Result<Step, Fault> {
        let request = self.prepare(Method::Delete, self.url(id, None, query)?);
        let change = Change::delete("Delete", id.describe());
        self.begin(change, "delete", id, request.await?).await
    }

    /// Leaves the other tags as they are.
    pub async fn set_tags(&self, id: &Id, tags: &BTreeMap<String, String>) -> Result<(), Fault> {
        self.retag(id, "Merge", tags).await
    }

    pub async fn remove_tags(&self, id: &Id, tags: &BTreeMap<String, String>) -> Result<(), Fault> {
        self.retag(id, "Delete", tags).await
    }

    async fn retag(
        &self,
        id: &Id,
        operation: &str,
        tags: &BTreeMap<String, String>,
    ) -> Result<(), Fault> {
        if tags.is_empty() {
            return Ok(());
        }
        let target = id.resource("Microsoft.Resources/tags", "default");
        let body = json!({"operation": operation, "properties": {"tags": tags}});
        let request = self.request(Method::Patch, &target, None, Some(&body));
        let (request, doing) = (request.await?, format!("tag {}", id.describe()));
        let change = Change::update("Tag", format!("the tags of {}", id.describe()));
        let sending = async { self.send(request, &doing, |_| false).await.map(drop) };
        let sent = self.shared.door.adjust(change, sending).await;
        self.outdate(id);
        sent
    }

    async fn update(
        &self,
        method: Method,
        operation: &'static str,
        existing: &Resource,
        body: &Value,
    ) -> Result<Step, Fault> {
        let id = &existing.id;
        let mut request = self.request(method, id, None, Some(body)).await?;
        if let Some(etag) = existing.etag() {
            request.insert_header("if-match", etag.to_owned());
        }
        let change = Change::update(operation, id.describe());
        self.begin(change, "update", id, request).await
    }

    async fn request(
        &self,
        method: Method,
        id: &Id,
        action: Option<&str>,
        body: Option<&Value>,
    ) -> Result<Request, Fault> {
        let mut request = self.prepare(method, self.url(id, action, &[])?).await?;
        if let Some(body) = body {
            request.insert_header("content-type", "application/json");
            request.set_body(bytes::Bytes::from(body.to_string()));
        }
        Ok(request)
    }

    async fn begin(
        &self,
        change: Change,
        verb: &str,
        id: &Id,
        request: Request,
    ) -> Result<Step, Fault> {
        let (method, url) = (request.method(), request.url().clone());
        let doing = format!("{verb} {}", id.describe());
        let expected: fn(&Reply) -> bool = match method {
            Method::Delete => is_absence,
            _ => |_| false,
        };
        let change = match self.replaces_machines {
            true => change.replacing_machines(),
            false => change,
        };
        let sending = self.send(request, &doing, expected);
        let reply = self.shared.door.change(change, sending).await;
        // Also after a fault: the reply may be all that was lost.
        self.outdate(id);
        let reply = reply?;
        let operations = &self.shared.operations;
        operations.end(id);
        if let Some(operation) = Operation::begun(self, method, url, doing, &reply) {
            self.touch(id);
            return Ok(Step::Running(operations.keep(id, operation, &reply)));
        }
        let made = Resource {
            id: id.clone(),
            json: reply.json(),
        };
        Ok(if reply.status == 202 || made.is_busy() {
            Step::Running(operations.wait_for(id))
        } else {
            Step::Done
        })
    }
}
