//! The steps of one CRD's migration. Each can be repeated.

use std::time::Duration;

use capstan_contract::names::DELETE_FOR_MOVE_ANNOTATION;
use capstan_gate::wire::{self, Failure};
use http::Request;
use kube::Client;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

pub(crate) const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
/// Upstream's, so that neither provider repeats the other's work.
const DONE: &str = "crd-migration.cluster.x-k8s.io/observed-generation";
const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
const DEADLINE: Duration = Duration::from_secs(35);
const REPLY_LIMIT: usize = 64 << 20;

pub(crate) enum Stop {
    /// Which version of Cluster API is served decides, and is not known yet.
    CoreUnknown,
    Held(String),
    Failed(String),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure.to_string())
    }
}

pub(crate) struct Crd<'a> {
    client: &'a Client,
    path: String,
    json: Value,
    pub storage: String,
}

impl<'a> Crd<'a> {
    /// `None` if it is gone or going.
    pub async fn read(client: &'a Client, name: &str) -> Result<Option<Self>, Stop> {
        let path = format!("{CRDS}/{name}");
        let json = match send(client, Request::get(&path), Vec::new()).await {
            Err(failure) if failure.is_missing(name) => return Ok(None),
            json => json?,
        };
        let stored = items(&json["spec"]["versions"]).find(|it| it["storage"] == true);
        let storage = text(&stored.ok_or(Failure::Malformed)?["name"]).to_owned();
        let is_going = !json["metadata"]["deletionTimestamp"].is_null();
        Ok((!is_going).then_some(Self {
            client,
            path,
            json,
            storage,
        }))
    }

    pub fn has_stored(&self, version: &str) -> bool {
        items(&self.json["status"]["storedVersions"]).any(|stored| stored == version)
    }

    pub fn has_other_stored_versions(&self) -> bool {
        self.json["status"]["storedVersions"] != json!([self.storage])
    }

    pub fn is_marked_done(&self) -> bool {
        let metadata = &self.json["metadata"];
        let done = text(&metadata["annotations"][DONE]).parse::<i64>();
        done.is_ok_and(|generation| metadata["generation"] == generation)
    }

    pub async fn mark_done(&self) -> Result<(), Stop> {
        let generation = self.json["metadata"]["generation"].to_string();
        let mark = json!({"metadata": {"annotations": {DONE: generation}}});
        patch(self.client, &self.path, &self.json, mark).await?;
        Ok(())
    }

    /// Stores every object at the storage version, and then says that no other is stored.
    pub async fn rewrite_objects(&mut self) -> Result<(), Stop> {
        // Admission hooks do not see writes to the status, and so cannot refuse an old object.
        let has_status = items(&self.json["spec"]["versions"])
            .any(|it| it["storage"] == true && it["subresources"]["status"].is_object());
        let subresource = if has_status { "/status" } else { "" };
        // The API server stores an unchanged object again if its encoding differs. A conflict
        // means that somebody else has written it since the list.
        let objects = self
            .patch_each(subresource, true, |_| Some(json!({})))
            .await?;
        let stored = json!({"status": {"storedVersions": [self.storage]}});
        let path = format!("{}/status", self.path);
        self.json = patch(self.client, &path, &self.json, stored).await?;
        let (crd, version) = (text(&self.json["metadata"]["name"]), &self.storage);
        tracing::info!(crd, version, objects, "Migrated the stored objects");
        Ok(())
    }

    /// Server-side apply fails on an object with fields owned at a version that is not served.
    pub async fn clean_managed_fields(&self) -> Result<(), Stop> {
        let group = text(&self.json["spec"]["group"]);
        let served: Vec<_> = items(&self.json["spec"]["versions"])
            .filter(|version| version["served"] == true)
            .map(|version| format!("{group}/{}", text(&version["name"])))
            .collect();
        let storage = format!("{group}/{}", self.storage);
        let clean = |object: &Value| {
            let kept = without_unserved(&object["metadata"]["managedFields"], &served, &storage)?;
            Some(json!({"metadata": {"managedFields": kept}}))
        };
        self.patch_each("", false, clean).await.map(drop)
    }

    /// Counts the objects patched. One that fails does not hold up the others.
    async fn patch_each(
        &self,
        subresource: &str,
        conflict_will_do: bool,
        change: impl Fn(&Value) -> Option<Value>,
    ) -> Result<usize, Stop> {
        let spec = &self.json["spec"];
        let base = format!("/apis/{}/{}", text(&spec["group"]), self.storage);
        let plural = text(&spec["names"]["plural"]);
        let (mut token, mut patched, mut first_failure) = (String::new(), 0, None);
        loop {
            let list = Request::get(format!("{base}/{plural}?limit=100&continue={token}"));
            let list = list.header("accept", METADATA_LIST);
            let page = send(self.client, list, Vec::new()).await?;
            for object in items(&page["items"]) {
                let Some(change) = change(object) else {
                    continue;
                };
                let metadata = &object["metadata"];
                let name = text(&metadata["name"]);
                let path = match text(&metadata["namespace"]) {
                    "" => format!("{base}/{plural}/{name}"),
                    namespace => format!("{base}/namespaces/{namespace}/{plural}/{name}"),
                };
                if !metadata["annotations"][DELETE_FOR_MOVE_ANNOTATION].is_null() {
                    first_failure.get_or_insert(format!("{path} is being moved"));
                    continue;
                }
                match patch(self.client, &format!("{path}{subresource}"), object, change).await {
                    Ok(_) => patched += 1,
                    Err(failure) if failure.is_missing(name) => {}
                    Err(failure) if failure.code() == Some(409) && conflict_will_do => {}
                    Err(failure) => {
                        first_failure.get_or_insert(format!("{path}: {failure}"));
                    }
                }
            }
            let next = text(&page["metadata"]["continue"]);
            if next.is_empty() {
                return first_failure.map_or(Ok(patched), |why| Err(Stop::Failed(why)));
            }
            token = utf8_percent_encode(next, NON_ALPHANUMERIC).to_string();
        }
    }
}

/// The entries to keep, or `None` if that is all of them.
fn without_unserved(entries: &Value, served: &[String], storage: &str) -> Option<Vec<Value>> {
    let (mut kept, dropped): (Vec<_>, Vec<_>) = items(entries)
        .cloned()
        .partition(|entry| served.iter().any(|version| entry["apiVersion"] == *version));
    let dropped = dropped.first()?;
    // Given an object with no entries, the next apply invents a co-owner for every field.
    if kept.is_empty() {
        kept.push(json!({
            "manager": dropped["manager"],
            "operation": dropped["operation"],
            "time": dropped["time"],
            "apiVersion": storage,
            "fieldsType": "FieldsV1",
            "fieldsV1": {"f:metadata": {"f:name": {}}},
        }));
    }
    Some(kept)
}

/// A merge patch that fails unless the object is still as `seen`.
async fn patch(
    client: &Client,
    path: &str,
    seen: &Value,
    mut change: Value,
) -> Result<Value, Failure> {
    change["metadata"]["resourceVersion"] = seen["metadata"]["resourceVersion"].clone();
    let request = Request::patch(path).header("content-type", "application/merge-patch+json");
    send(client, request, change.to_string().into_bytes()).await
}

async fn send(
    client: &Client,
    request: http::request::Builder,
    body: Vec<u8>,
) -> Result<Value, Failure> {
    let request = request.body(body).map_err(kube::Error::HttpError);
    let request = request.map_err(Failure::Transport)?;
    let reply = wire::send(client, request, REPLY_LIMIT, DEADLINE).await?;
    serde_json::from_slice(&reply).map_err(|_| Failure::Malformed)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_entries_at_unserved_versions_go_and_one_always_stays() {
        let entry = |version| json!({"manager": "a", "operation": "Apply", "apiVersion": version});
        let clean = |entries| without_unserved(&entries, &["g/v2".into()], "g/v2");
        assert_eq!(clean(json!([entry("g/v2")])), None);
        assert_eq!(clean(Value::Null), None);
        let mixed = clean(json!([entry("g/v1"), entry("g/v2")]));
        assert_eq!(mixed.unwrap(), [entry("g/v2")]);
        let seeded = clean(json!([entry("g/v1")])).unwrap();
        assert_eq!(seeded[0]["apiVersion"], "g/v2");
        assert_eq!(seeded[0]["manager"], "a");
    }
}
