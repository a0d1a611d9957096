//! The "cloud": a folder with one file for each server.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use capstan_reconcile::{Change, Cloud, Door, Fault, Mark};
use serde_json::{Value, json};
use tokio::fs;
use tokio::io::AsyncReadExt;

/// A Secret holds at most 1 MiB, and escaping can make it six times that.
const LARGEST_FILE: u64 = 8 << 20;

pub struct Folder {
    door: Door,
    path: PathBuf,
}

impl Cloud for Folder {
    type Credentials = PathBuf;
    const SERVICE: &'static str = "folder";

    fn account(path: &PathBuf) -> String {
        path.display().to_string()
    }

    async fn connect(door: Door, path: &PathBuf) -> Result<Self, Fault> {
        let open = async { fs::read_dir(path).await.map(drop).map_err(classify) };
        door.read("Open", open).await?;
        let path = path.clone();
        Ok(Self { door, path })
    }
}

impl Folder {
    /// `None` if there is no such server, and otherwise its mark if it has one.
    pub async fn find(&self, name: &str) -> Result<Option<Option<Mark>>, Fault> {
        let read = async {
            let mut file = match fs::File::open(self.path.join(name)).await {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                file => file.map_err(classify)?.take(LARGEST_FILE),
            };
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).await.map_err(classify)?;
            let mut server: Value = serde_json::from_slice(&bytes).unwrap_or_default();
            let mark = server.get_mut("mark").map(Value::take);
            Ok(Some(
                mark.and_then(|mark| serde_json::from_value(mark).ok()),
            ))
        };
        self.door.read("Read", read).await
    }

    /// The server and its mark appear in one step, so that no kill leaves one without the other.
    pub async fn create(&self, name: &str, mark: &Mark, data: &[u8]) -> Result<(), Fault> {
        let content = json!({"mark": mark, "bootstrap": String::from_utf8_lossy(data)});
        let create = async {
            let draft = self.path.join(format!(".{name}"));
            fs::write(&draft, content.to_string()).await?;
            let linked = fs::hard_link(&draft, self.path.join(name)).await;
            fs::remove_file(&draft).await.and(linked)
        };
        let change = Change::create("Create", format!("file {name}"));
        self.door
            .change(change, async { create.await.map_err(classify) })
            .await
    }

    pub async fn remove(&self, name: &str) -> Result<(), Fault> {
        let remove = async {
            fs::remove_file(self.path.join(name))
                .await
                .map_err(classify)
        };
        let change = Change::delete("Remove", format!("file {name}"));
        self.door.adjust(change, remove).await
    }
}

fn classify(error: io::Error) -> Fault {
    match error.kind() {
        ErrorKind::PermissionDenied => Fault::denied("Forbidden", "--folder is not writable"),
        kind => Fault::transient("FolderFailed", format!("cannot use --folder: {kind}")),
    }
}
