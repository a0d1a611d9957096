//! Two candidates that have both read a free Lease write at the same moment.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use capstan_lease::Elector;
use capstan_testbed::wait::PATIENCE;
use futures::{StreamExt as _, TryStreamExt as _, stream};
use http::{Method, Request, StatusCode};
use kube::Client;
use kube::client::Body;
use kube_leader_election::{LeaseLock, LeaseLockParams, LeaseLockResult};
use serde_json::{Value, json};
use tokio::sync::{Barrier, mpsc};
use tokio::time::timeout;

use crate::site::{NEVER, Site, wall_clock};

/// Clients whose writes wait for each other, and the statuses of those writes.
fn starting_line(client: &Client) -> (Client, mpsc::UnboundedReceiver<StatusCode>) {
    let (client, barrier) = (client.clone(), Arc::new(Barrier::new(2)));
    let (report, statuses) = mpsc::unbounded_channel();
    let service = tower::service_fn(move |request: Request<Body>| {
        let (client, barrier, report) = (client.clone(), barrier.clone(), report.clone());
        async move {
            // A watch would tell a false winner of its mistake, and so hide it.
            if request
                .uri()
                .query()
                .is_some_and(|query| query.contains("watch=true"))
            {
                return pending().await;
            }
            if request.method() == Method::GET {
                return client.send(request).await;
            }
            barrier.wait().await;
            let response = client.send(request).await?;
            report.send(response.status()).ok();
            Ok(response)
        }
    });
    (Client::new(service, "default"), statuses)
}

fn held_by(holder: &str) -> Value {
    json!({"holderIdentity": holder, "leaseDurationSeconds": 1, "leaseTransitions": 3, "renewTime": wall_clock(-60)})
}

async fn race(site: &Site, client: &Client, start: Option<Value>) -> Result<()> {
    if let Some(spec) = start {
        site.create(spec).await?;
    }
    let (client, mut statuses) = starting_line(client);
    let start = |identity| Elector::start(client.clone(), site.settings(identity, NEVER));
    let electors = [start("a")?, start("b")?];
    let statuses = [statuses.recv().await, statuses.recv().await];
    ensure!(
        statuses.contains(&Some(StatusCode::CONFLICT)),
        "nobody lost: {statuses:?}"
    );

    let [a, b] = electors.each_ref().map(Elector::leadership);
    let (winner, loser) = tokio::select! {
        () = a.acquired() => ("a", &b),
        () = b.acquired() => ("b", &a),
    };
    ensure!(
        site.holder().await? == winner,
        "{winner} leads, but the Lease names another"
    );
    ensure!(!loser.is_held(), "two leaders");
    Ok(())
}

#[tokio::test]
async fn each_of_a_thousand_races_has_one_winner() -> Result<()> {
    let all = &Site::new("races").await?;
    let client = &all.client(all.plane.url()).await?;
    let races = stream::iter(0..1000).map(async |number| {
        let site = Site {
            name: format!("race-{number}"),
            namespace: all.namespace.clone(),
            ..*all
        };
        let start = match number % 10 {
            0 => Some(held_by("dead")),
            1 | 2 => None,
            3 | 4 => Some(json!({})),
            _ => Some(held_by("")),
        };
        timeout(PATIENCE, race(&site, client, start))
            .await?
            .with_context(|| site.name.clone())
    });
    races.buffer_unordered(16).try_collect().await
}

/// Shows that the starting line makes a real race, and that our layer is still needed.
#[tokio::test]
async fn both_win_without_the_conditional_layer() -> Result<()> {
    let site = Site::new("bare").await?;
    site.create(held_by("")).await?;
    let (client, _statuses) = starting_line(&site.client(site.plane.url()).await?);
    let [a, b] = ["a", "b"].map(|identity| {
        let params = LeaseLockParams {
            lease_name: site.name.clone(),
            holder_id: identity.into(),
            lease_ttl: Duration::from_secs(15),
        };
        LeaseLock::new(client.clone(), &site.namespace, params)
    });
    let outcomes = tokio::try_join!(a.try_acquire_or_renew(), b.try_acquire_or_renew())?;
    assert!(matches!(
        outcomes,
        (LeaseLockResult::Acquired(_), LeaseLockResult::Acquired(_))
    ));
    Ok(())
}
