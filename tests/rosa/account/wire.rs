//! AWS's query protocol, as the proxy sees it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Result, ensure};
use capstan_testbed::proxy::{Action, Proxy, Reply, Request, Rule};
use capstan_testbed::wait::eventually;
use capstan_tests_rosa::Bed;
use serde_json::Value;

/// Empty if the request lacks it.
pub fn field(request: &Request, name: &str) -> String {
    let mut form = url::form_urlencoded::parse(&request.body);
    let found = form.find(|(key, _)| key == name);
    found.map(|(_, value)| value.into()).unwrap_or_default()
}

/// The key's id, the date, the region and the service that a request was signed for.
pub fn scope(request: &Request) -> String {
    let header = request.headers.get("authorization");
    let header = header.and_then(|it| it.to_str().ok()).unwrap_or_default();
    let scope = header.split("Credential=").nth(1).unwrap_or_default();
    scope.split(',').next().unwrap_or_default().into()
}

pub fn on(action: &'static str) -> Rule {
    Rule::when(move |request| field(request, "Action") == action)
}

pub fn sent(proxy: &Proxy, action: &str) -> Vec<Arc<Request>> {
    let requests = proxy.exchanges().into_iter().map(|it| it.request);
    requests
        .filter(|it| field(it, "Action") == action)
        .collect()
}

/// The actions that change something, in order.
pub fn mutations(proxy: &Proxy) -> Vec<String> {
    let actions = proxy.exchanges().into_iter();
    let actions = actions.map(|it| field(&it.request, "Action"));
    let reads = ["Get", "List", "Describe", "AssumeRole"];
    let is_read = |action: &String| reads.iter().any(|it| action.starts_with(it));
    actions.filter(|action| !is_read(action)).collect()
}

/// Refuses as IAM, STS and CloudFormation do, with a new request id each time.
pub fn refuse(status: u16, code: &'static str, message: &'static str) -> Action {
    let count = AtomicU32::new(0);
    Action::answer(move |_| {
        let id = count.fetch_add(1, Ordering::Relaxed);
        let body = format!(
            "<ErrorResponse><Error><Type>Sender</Type><Code>{code}</Code>\
             <Message>{message}</Message></Error><RequestId>request-{id}</RequestId>\
             </ErrorResponse>"
        );
        Reply::new(status, "text/xml", body)
    })
}

/// Replaces the content of every element of that name in a reply.
pub fn replace(element: &'static str, content: &'static str) -> Action {
    Action::rewrite(move |_, reply| {
        let (open, close) = (format!("<{element}>"), format!("</{element}>"));
        let body = String::from_utf8_lossy(&reply.body).into_owned();
        let parts = body.split(&close).map(|part| match part.split_once(&open) {
            Some((before, _)) => format!("{before}{open}{content}"),
            None => part.to_owned(),
        });
        let body = parts.collect::<Vec<_>>().join(&close);
        *reply = Reply::new(reply.status.as_u16(), "text/xml", body);
    })
}

/// Succeeds once the object can be reconciled afresh with no write to Kubernetes or AWS. `last` is
/// the action that ends a run.
pub async fn assert_at_rest(bed: &Bed, proxy: &Proxy, object: &Value, last: &str) -> Result<()> {
    let round = || async {
        let (writes, changes) = (bed.manager.writes()?.len(), mutations(proxy).len());
        // The second run begins only when the first has stored whatever it would.
        for _ in 0..2 {
            let reads = sent(proxy, last).len();
            let poke = Some(reads.to_string());
            (bed.plane
                .annotate(object, "example.com/poke", poke.as_deref()))
            .await?;
            bed.until("a run", || sent(proxy, last).len() > reads)
                .await?;
        }
        let writes = bed.manager.writes()?.split_off(writes);
        let changes = mutations(proxy).split_off(changes);
        ensure!(
            writes.is_empty() && changes.is_empty(),
            "{writes:?} {changes:?}"
        );
        Ok(())
    };
    eventually("rest", round).await
}
