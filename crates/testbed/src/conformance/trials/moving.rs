//! `clusterctl move` to a second plane, request for request, with a manager at each end.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{Fixtures, Phase, QUIET, Run, watches};
use crate::conformance::{Site, Tenant, annotation};
use crate::plane::{Plane, Ref, Refused, items, items_mut, text, unless_missing};
use crate::proxy::{Action, RuleHandle};

const BLOCK_MOVE: &str = "clusterctl.cluster.x-k8s.io/block-move";
const DELETE_FOR_MOVE: &str = "clusterctl.cluster.x-k8s.io/delete-for-move";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::conformance) enum Move {
    Plain,
    /// The source's watch of Clusters lags, so it sees the deletions before the pause.
    PauseUnseen,
    /// The source restarts while each object is deleted and still has its finalizers.
    SourceRestarted,
}

pub(super) async fn conduct<F: Fixtures>(source: &Run<'_, F>, variant: Move) -> Result<()> {
    let suite = source.suite;
    let site = suite
        .target
        .get_or_try_init(|| Site::start(&suite.fixtures))
        .await?;
    source.play(Phase::Create).await?;
    let tenant = Tenant {
        plane: site.provider.plane().clone(),
        cloud: match F::CLOUD_IS_API {
            true => suite.fixtures.proxy(site.provider.plane())?,
            false => source.tenant.cloud.clone(),
        },
        ..source.tenant.clone()
    };
    let namespace =
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": tenant.name}});
    tenant.plane.create(&namespace).await?;
    let target = Run::on(suite, &site.provider, tenant, source.manifests.clone(), &[]).await?;
    target.made.replace(source.made());
    // Neither end may create or destroy, until the target is told to delete.
    target
        .watchdog
        .amend(|terms| *terms = source.watchdog.terms());
    if !F::CLOUD_IS_API {
        // The proxy is shared, and the source's watchdog would look on the wrong plane.
        source.watchdog.dismiss();
    }
    let moving = async {
        transfer(source, &target, variant)
            .await
            .context("during the move")?;
        target.bring_up().await.context("on the target")?;
        target
            .converged(Phase::Create)
            .await
            .context("on the target")?;
        let (before, now) = (source.made().inventory, target.inventory().await?);
        ensure!(before == now, "the move turned {before:?} into {now:?}");
        let left = source.objects().await?;
        ensure!(left.is_empty(), "the source still has {left:?}");
        source.at_rest().await?;
        target.play_those(|phase| phase > Phase::Create).await
    };
    target.guarded(moving).await
}

async fn transfer<F: Fixtures>(
    source: &Run<'_, F>,
    target: &Run<'_, F>,
    variant: Move,
) -> Result<()> {
    let (from, to, cluster) = (
        &source.tenant.plane,
        &target.tenant.plane,
        source.cluster()?.owner,
    );
    let core = text(&cluster, "/apiVersion");
    let others = [
        (core, "Cluster"),
        (core, "Machine"),
        (core, "MachinePool"),
        ("v1", "Secret"),
        ("v1", "ConfigMap"),
    ];
    let mut kinds =
        Vec::from(others.map(|(api_version, kind)| Ref::new(api_version, kind, "", "")));
    kinds.extend(source.suite.kinds());
    kinds.extend(F::cloud_kinds());
    let sequence = owners_first(source.list(&kinds).await?)?;
    let lag = (variant == Move::PauseUnseen).then(|| {
        source
            .api
            .add(watches(source, Some("clusters")), Action::HoldEvents)
    });

    from.patch(&cluster, json!({"spec": {"paused": true}}))
        .await?;
    for object in sequence
        .iter()
        .filter(|object| annotation(object, BLOCK_MOVE).is_some())
    {
        // clusterctl waits as long as it takes, so here the pause cannot stay unseen.
        lag.iter().for_each(RuleHandle::lift);
        let is_free = |object: &Value| annotation(object, BLOCK_MOVE).is_none();
        from.wait(object, "free to move", is_free).await?;
    }
    let mut uids = HashMap::new();
    for listed in &sequence {
        let mut object = from.get(listed).await?;
        object["metadata"]["resourceVersion"] = "".into();
        for owner in items_mut(&mut object, "/metadata/ownerReferences") {
            owner["uid"] = uids
                .get(text(owner, "/uid"))
                .cloned()
                .context("an owner was not moved")?;
        }
        // The API server drops the status and gives a new UID.
        let created = create_or_replace(to, object).await?;
        uids.insert(
            text(listed, "/metadata/uid"),
            created["metadata"]["uid"].clone(),
        );
    }
    for object in sequence.iter().rev() {
        let mark =
            json!([{"op": "add", "path": "/metadata/annotations", "value": {DELETE_FOR_MOVE: ""}}]);
        let Some(marked) = unless_missing(from.patch(object, mark).await)? else {
            continue;
        };
        from.delete(object).await?;
        if items(&marked, "/metadata/finalizers").is_empty() {
            continue;
        }
        if variant == Move::SourceRestarted {
            source.manager.restart().await?;
        }
        if variant != Move::Plain {
            sleep(QUIET).await;
        }
        // clusterctl fails here if the object has gone, so the source must have left it alone.
        from.patch(object, json!({"metadata": {"finalizers": []}}))
            .await?;
    }
    lag.inspect(|rule| rule.lift());
    to.patch(&cluster, json!({"spec": {"paused": null}}))
        .await
        .map(drop)
}

/// A controller on the target may have made the object already, as an exported Secret for one.
async fn create_or_replace(to: &Plane, mut object: Value) -> Result<Value> {
    let is_taken = |error: &anyhow::Error| {
        error
            .downcast_ref()
            .is_some_and(|it: &Refused| it.code == 409)
    };
    match to.create(&object).await {
        Err(error) if is_taken(&error) => {}
        created => return created,
    }
    let existing = to.get(&object).await?;
    for field in ["uid", "resourceVersion"] {
        object["metadata"][field] = existing["metadata"][field].clone();
    }
    to.request(http::Method::PUT, &Ref::from(&object).path(), Some(&object))
        .await
}

/// Orders objects by their depth in the graph of owners. The Cluster must be first in `objects`.
fn owners_first(mut objects: Vec<Value>) -> Result<Vec<Value>> {
    let mut sequence: Vec<Value> = Vec::new();
    while !objects.is_empty() {
        let placed = |owner: &Value| {
            sequence
                .iter()
                .any(|it| it["metadata"]["uid"] == owner["uid"])
        };
        let ready = |object: &Value| {
            items(object, "/metadata/ownerReferences")
                .iter()
                .all(placed)
        };
        let (group, rest): (Vec<_>, Vec<_>) = objects.into_iter().partition(ready);
        ensure!(
            !group.is_empty(),
            "these have owners that would not move: {rest:?}"
        );
        sequence.extend(group);
        objects = rest;
    }
    Ok(sequence)
}
