use std::sync::Arc;

use capstan_door::{Door, Fault};
use tokio::task::JoinHandle;

use crate::Login;
use crate::memo::Memo;
use crate::paths::Tree;
use crate::session::Session;
use crate::watch::{self, View};

/// One session with one vCenter.
pub struct Client {
    pub(crate) session: Arc<Session>,
    pub(crate) view: Arc<View>,
    pub(crate) trees: Memo<Tree>,
    pub(crate) host_names: Memo<String>,
    /// The VMs that each tag, cluster module and VM group holds.
    pub(crate) members: Memo<Vec<String>>,
    /// A VM group is edited by replacing its whole list, so edits take turns.
    pub(crate) group_turn: tokio::sync::Mutex<()>,
    watcher: JoinHandle<()>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct About {
    /// The product version, such as `8.0.3`.
    pub version: String,
    /// Whether a thumbprint or a trusted authority vouched for the server.
    pub verified: bool,
}

impl Client {
    /// Connects to nothing yet. Must be called inside a Tokio runtime.
    pub fn new(door: Door, login: Login) -> Result<Self, Fault> {
        let session = Arc::new(Session::new(door, login)?);
        let view = Arc::new(View::default());
        Ok(Self {
            watcher: tokio::spawn(watch::run(session.clone(), view.clone())),
            session,
            view,
            trees: Memo::default(),
            host_names: Memo::default(),
            members: Memo::default(),
            group_turn: tokio::sync::Mutex::default(),
        })
    }

    /// Logs in if need be. While the watch shows the session to be alive, this makes no call.
    pub async fn about(&self) -> Result<About, Fault> {
        if self.view.is_broken() {
            let root = self.session.service("rootFolder").await?;
            self.session.required(&root, &["name"]).await?;
        }
        let ticket = self.session.ticket().await?;
        Ok(About {
            version: ticket.content.string("about/version"),
            verified: self.session.transport.trust.verified(),
        })
    }

    /// Stops watching and logs out.
    pub async fn close(&self) {
        self.watcher.abort();
        self.session.log_out().await;
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.watcher.abort();
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let session = self.session.clone();
            runtime.spawn(async move { session.log_out().await });
        }
    }
}
