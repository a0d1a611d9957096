//! Reading resources, singly and in lists.

use std::sync::Arc;
use std::time::Duration;

use azure_core::http::Method;
use capstan_door::Fault;
use serde_json::Value;
use url::Url;

use crate::client::Query;
use crate::faults::{is_absence, unavailable};
use crate::{Arm, Id, Resource, Step};

const PAGE_DEADLINE: Duration = Duration::from_secs(60);
const MOST_PAGES: usize = 1000;
const LIST_LIMIT: usize = 128 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Absent,
    /// It is being made, changed or deleted. Look again after this long.
    Busy(Duration),
    /// It may have [failed](Resource::has_failed).
    Present(Resource),
}

impl Arm {
    /// Where a resource stands. If an operation that we began on it has failed, that is the fault,
    /// once. Without any memory of the operation, the resource's own state still shows it as busy.
    pub async fn observe(&self, id: &Id) -> Result<Seen, Fault> {
        self.observe_with(id, &[]).await
    }

    pub async fn observe_with(&self, id: &Id, query: Query<'_>) -> Result<Seen, Fault> {
        if let Step::Running(wait) = self.poll(id).await? {
            return Ok(Seen::Busy(wait));
        }
        let operations = &self.shared.operations;
        Ok(match self.get_with(id, query).await? {
            Some(found) if found.is_busy() => Seen::Busy(operations.wait_for(id)),
            found => {
                operations.stop_waiting_for(id);
                found.map_or(Seen::Absent, Seen::Present)
            }
        })
    }

    /// As [`Self::observe`], but a resource in good order comes from the shared list of its kind.
    pub async fn observe_listed(&self, id: &Id) -> Result<Seen, Fault> {
        if let Step::Running(wait) = self.poll(id).await? {
            return Ok(Seen::Busy(wait));
        }
        let kind = id.kind();
        let kind = match kind.rsplit_once('/') {
            Some((above, child)) if above.contains('/') => child,
            _ => &kind,
        };
        if let Some(scope) = id.parent() {
            let listed = self.shared_list(&scope, kind, &[]).await?;
            let found = listed.iter().find(|it| it.id == *id);
            if let Some(found) = found.filter(|it| !it.is_busy() && !it.has_failed()) {
                return Ok(Seen::Present(found.clone()));
            }
        }
        // Lists lag, so only a read proves that something is absent.
        self.observe(id).await
    }

    /// There is none if its parent or resource group is gone, too.
    pub async fn get(&self, id: &Id) -> Result<Option<Resource>, Fault> {
        self.get_with(id, &[]).await
    }

    pub async fn get_with(&self, id: &Id, query: Query<'_>) -> Result<Option<Resource>, Fault> {
        let request = self.prepare(Method::Get, self.url(id, None, query)?);
        let (request, doing) = (request.await?, format!("read {}", id.describe()));
        let sending = self.send(request, &doing, is_absence);
        let reply = self.shared.door.read("Get", sending).await?;
        if !reply.is_success() {
            return Ok(None);
        }
        let (id, json) = (id.clone(), reply.json());
        if !json.is_object() {
            return Err(unavailable("sent a reply that is not a resource"));
        }
        Ok(Some(Resource { id, json }))
    }

    /// All pages. `kind` is like `Microsoft.Compute/disks`, or for children like `extensions`.
    /// A scope that is gone has none.
    pub async fn list(
        &self,
        scope: &Id,
        kind: &str,
        query: Query<'_>,
    ) -> Result<Vec<Resource>, Fault> {
        let (url, doing) = (
            self.list_url(scope, kind, query)?,
            format!("list the {kind} of {}", scope.describe()),
        );
        let identified = |json: Value| {
            // Gallery images and SKUs have no id.
            let id = json["id"].as_str().and_then(Id::parse);
            let name = json["name"].as_str().unwrap_or_default();
            let id = id.unwrap_or_else(|| scope.resource(kind, name));
            Resource { id, json }
        };
        let all = self.pages(url, &doing).await?;
        Ok(all.into_iter().map(identified).collect())
    }

    /// A list that is at most five seconds old, and no older than this connection's last change in
    /// the resource group.
    pub async fn shared_list(
        &self,
        scope: &Id,
        kind: &str,
        query: Query<'_>,
    ) -> Result<Arc<[Resource]>, Fault> {
        let key = (scope.clone(), self.list_url(scope, kind, query)?);
        let fetch = async { Ok(self.list(scope, kind, query).await?.into()) };
        self.shared.lists.get(key, fetch).await
    }

    async fn pages(&self, mut url: Url, doing: &str) -> Result<Vec<Value>, Fault> {
        let door = self.shared.door.within(PAGE_DEADLINE);
        let (mut all, mut size) = (Vec::new(), 0);
        for number in 0..MOST_PAGES {
            let request = self.prepare(Method::Get, url).await?;
            let sending = self.send(request, doing, is_absence);
            let reply = door.read("List", sending).await?;
            match (reply.is_success(), number) {
                (true, _) => {}
                (false, 0) => return Ok(all),
                (false, _) => return Err(unavailable("lost a list between its pages")),
            }
            size += reply.body.len();
            if size > LIST_LIMIT {
                break;
            }
            let mut page = reply.json();
            let next = page["nextLink"].as_str().unwrap_or_default().to_owned();
            // Marketplace images come as a bare array.
            match page.get_mut("value").map(Value::take).unwrap_or(page) {
                Value::Array(items) => all.extend(items),
                _ => return Err(unavailable("sent a reply that is not a list")),
            }
            if next.is_empty() {
                return Ok(all);
            }
            let elsewhere = || unavailable("put the next page of a list on another host");
            url = self.own_link(&next).ok_or_else(elsewhere)?;
        }
        Err(unavailable("sent a list that is too long"))
    }
}
