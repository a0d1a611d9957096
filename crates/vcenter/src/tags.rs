//! Tags and their categories.

use capstan_door::{Change, Fault};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::faults::{self, NOT_FOUND};
use crate::rest::{Call, segment};
use crate::{Client, Reference};

const TAGGING: &str = "/com/vmware/cis/tagging";

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct Attached {
    id: String,
}

impl Client {
    /// The id of a tag. Both it and its category are given by name or id.
    pub async fn tag(&self, category: &str, name: &str) -> Result<String, Fault> {
        let missing = |what| Fault::rejected(NOT_FOUND, format!("{what} was not found"));
        let all = Call::get("ListCategories", format!("{TAGGING}/category"));
        let found = self.named("GetCategory", "category", all, category).await?;
        let id = found.ok_or_else(|| missing(format!("tag category {category:?}")))?;
        let path = format!(
            "{TAGGING}/tag/id:{}?~action=list-tags-for-category",
            segment(&id)
        );
        let all = Call::post("ListTagsForCategory", path, json!({ "category_id": id }));
        let found = self.named("GetTag", "tag", all, name).await?;
        found.ok_or_else(|| missing(format!("tag {name:?} of category {category:?}")))
    }

    async fn named(
        &self,
        operation: &'static str,
        collection: &str,
        list: Call,
        name: &str,
    ) -> Result<Option<String>, Fault> {
        for id in self.session.rest_list::<String>(list).await? {
            let get = Call::get(
                operation,
                format!("{TAGGING}/{collection}/id:{}", segment(&id)),
            );
            if id == name || self.session.rest::<Named>(get).await?.name == name {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    pub async fn has_tag(&self, tag: &str, object: &Reference) -> Result<bool, Fault> {
        let path = association(tag, "list-attached-objects");
        let attached = || async {
            let call = Call::post("ListAttachedObjects", &path, json!({}));
            let objects =
                faults::unless(NOT_FOUND, self.session.rest_list::<Attached>(call).await)?;
            let missing = || Fault::rejected(NOT_FOUND, format!("no tag has the id {tag:?}"));
            Ok(objects
                .ok_or_else(missing)?
                .into_iter()
                .map(|object| object.id)
                .collect())
        };
        self.members.contains(&path, &object.id, attached).await
    }

    /// Attaches a tag, given by id, unless the object has it.
    pub async fn attach_tag(&self, tag: &str, object: &Reference) -> Result<(), Fault> {
        if !self.has_tag(tag, object).await? {
            let body = json!({ "object_id": { "type": object.kind, "id": object.id } });
            let call = Call::post("AttachTag", association(tag, "attach"), body)
                .changing(Change::update, format!("tag {tag} on {object}"));
            self.session.rest::<Value>(call).await?;
        }
        Ok(())
    }
}

fn association(tag: &str, action: &str) -> String {
    format!(
        "{TAGGING}/tag-association/id:{}?~action={action}",
        segment(tag)
    )
}
