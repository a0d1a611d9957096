//! Content library items, as a source of VMs.

use std::time::Duration;

use capstan_door::{Change, Fault};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::faults::{bad_reply, shortened};
use crate::paths::ambiguous;
use crate::rest::{Call, segment};
use crate::{Client, Reference};

const LIBRARY: &str = "/com/vmware/content/library";
/// A deployment answers only once it has copied the disks.
const DEPLOY_DEADLINE: Duration = Duration::from_secs(30 * 60);

/// Where a new VM goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub folder: Reference,
    pub pool: Reference,
    pub datastore: Reference,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct LibraryItem {
    id: String,
    library_id: String,
    #[serde(default, rename = "type")]
    kind: String,
}

impl Client {
    /// Finds an OVF or VM template item by `name` or `library/name`.
    pub async fn library_item(&self, path: &str) -> Result<Option<LibraryItem>, Fault> {
        let (library, name) = path.trim_start_matches('/').rsplit_once('/').unzip();
        let name = name.unwrap_or(path);
        let find = format!("{LIBRARY}/item?~action=find");
        let find = Call::post(
            "FindLibraryItems",
            find,
            json!({ "spec": { "name": name } }),
        );
        let mut found = Vec::new();
        for id in self.session.rest_list::<String>(find).await? {
            let get = Call::get(
                "GetLibraryItem",
                format!("{LIBRARY}/item/id:{}", segment(&id)),
            );
            let item: LibraryItem = self.session.rest(get).await?;
            let get = Call::get(
                "GetLibrary",
                format!("{LIBRARY}/id:{}", segment(&item.library_id)),
            );
            let holder: Value = self.session.rest(get).await?;
            let holder = holder["name"].as_str().unwrap_or_default();
            if matches!(&*item.kind, "ovf" | "vm-template") && library.is_none_or(|l| l == holder) {
                found.push((format!("{holder}/{name}"), item));
            }
        }
        if found.len() > 1 {
            let choices = found.into_iter().map(|(path, _)| path).collect();
            return Err(ambiguous(&format!("library item {path:?} has"), choices));
        }
        Ok(found.pop().map(|(_, item)| item))
    }

    /// Makes a powered-off VM that has the item's hardware and `annotation` as its notes.
    pub async fn deploy(
        &self,
        item: &LibraryItem,
        name: &str,
        placement: &Placement,
        annotation: &str,
    ) -> Result<Reference, Fault> {
        let Placement {
            folder,
            pool,
            datastore,
        } = placement;
        let id = segment(&item.id);
        let (path, body) = if item.kind == "ovf" {
            let body = json!({
                "target": { "resource_pool_id": pool.id, "folder_id": folder.id },
                "deployment_spec": {
                    "name": name,
                    "annotation": annotation,
                    "accept_all_EULA": true,
                    "default_datastore_id": datastore.id,
                },
            });
            (
                format!("/com/vmware/vcenter/ovf/library-item/id:{id}?~action=deploy"),
                body,
            )
        } else {
            let body = json!({ "spec": {
                "name": name,
                "description": annotation,
                "placement": { "resource_pool": pool.id, "folder": folder.id },
                "vm_home_storage": { "datastore": datastore.id },
                "disk_storage": { "datastore": datastore.id },
                "powered_on": false,
            }});
            (
                format!("/vcenter/vm-template/library-items/{id}?action=deploy"),
                body,
            )
        };
        let operation = "DeployLibraryItem";
        let call = Call::post(operation, path, body).changing(Change::create, format!("VM {name}"));
        let reply: Value = self.session.rest(call.within(DEPLOY_DEADLINE)).await?;
        if reply.is_object() && reply["succeeded"] != true {
            let error = &reply["error"]["errors"][0];
            let text = (error["error"]["messages"][0]["default_message"].as_str())
                .or(error["message"]["default_message"].as_str());
            let message = format!(
                "the library item was not deployed: {}",
                text.unwrap_or_default()
            );
            return Err(Fault::rejected("DeploymentFailed", shortened(&message)));
        }
        let vm = reply.as_str().or(reply["resource_id"]["id"].as_str());
        let vm = vm.ok_or_else(|| bad_reply(operation, "it names no VM"))?;
        Ok(Reference::new("VirtualMachine", vm))
    }
}
