//! What ends a back-off at once. The conformance suite shows what does not.
//!
//! Each back-off here has half an hour to run, so no test can pass by waiting for it.

use std::time::Instant;

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Pair, text};
use capstan_testbed::proxy::{Action, Request, Rule, RuleHandle};
use serde_json::{Value, json};

use crate::bed::{Bed, Replica, is_create};

const BACKOFF: &str = "capstan.dev/backoff";

struct Refused {
    replica: Replica,
    bed: Bed,
    cluster: Pair,
    refusals: RuleHandle,
}

impl Refused {
    /// A cluster whose container the engine has been refusing for 31 minutes, and will now accept.
    async fn start(label: &str, edit: impl FnOnce(&mut Value)) -> Result<Self> {
        let bed = Bed::new(label).await?;
        let replica = bed.replica().await?;
        let refusals = replica
            .cloud
            .add(Rule::when(is_create).times(1), Action::Refuse(400));
        let mut cluster = bed.docker_cluster("a");
        edit(&mut cluster);
        bed.plane.apply(&template(&bed, 10)).await?;
        let cluster = bed.plane.stand_in(&bed.namespace).cluster(cluster).await?;
        let has_backoff = |object: &Value| object["metadata"]["annotations"][BACKOFF].is_string();
        let object = bed
            .plane
            .wait(&cluster.infrastructure, "a back-off", has_backoff)
            .await?;

        replica.manager.kill();
        let mut backoff: Value =
            serde_json::from_str(text(&object, "/metadata/annotations/capstan.dev~1backoff"))?;
        ensure!(backoff["class"] == "rejected", "{backoff}");
        backoff["since"] = (jiff::Timestamp::now() - jiff::SignedDuration::from_mins(31))
            .to_string()
            .into();
        bed.plane
            .annotate(&object, BACKOFF, Some(&backoff.to_string()))
            .await?;
        replica.manager.restart().await?;
        // By the time that this one is ready, the other has had its turn.
        bed.cluster("bystander").await?;
        ensure!(
            bed.containers(&cluster).await?.is_empty(),
            "the restart ended the back-off"
        );
        Ok(Self {
            replica,
            bed,
            cluster,
            refusals,
        })
    }

    async fn is_retried_after(
        &self,
        what: &str,
        act: impl Future<Output = Result<Value>>,
    ) -> Result<()> {
        let retries = self
            .replica
            .cloud
            .add(Rule::when(is_create), Action::observe(|_| async {}));
        act.await?;
        let acted = Instant::now();
        retries.wait_hits(1).await?;
        println!("tried again {:.2?} after {what}", acted.elapsed());
        let ready = self.bed.ready(&self.cluster).await?;
        ensure!(ready["metadata"]["annotations"][BACKOFF].is_null() && self.refusals.hits() == 1);
        Ok(())
    }
}

fn template(bed: &Bed, connections: u32) -> Value {
    let config = format!(
        "global\n  maxconn {connections}\nfrontend api\n  timeout client 5s\n  bind *:6443\n"
    );
    let metadata = json!({"namespace": bed.namespace, "name": "template"});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"value": config}})
}

#[tokio::test]
async fn a_change_of_spec_acts_at_once() -> Result<()> {
    let it = Refused::start("spec", |_| {}).await?;
    let patch = json!({"spec": {"failureDomains": [{"name": "a"}]}});
    it.is_retried_after(
        "a change of spec",
        it.bed.plane.patch(&it.cluster.infrastructure, patch),
    )
    .await
}

#[tokio::test]
async fn a_change_of_input_acts_at_once() -> Result<()> {
    let refer = |cluster: &mut Value| {
        cluster["spec"]["loadBalancer"]["customHAProxyConfigTemplateRef"] =
            json!({"name": "template"})
    };
    let it = Refused::start("input", refer).await?;
    it.is_retried_after(
        "a change of input",
        it.bed.plane.apply(&template(&it.bed, 20)),
    )
    .await
}

#[tokio::test]
async fn an_unpause_acts_at_once() -> Result<()> {
    let it = Refused::start("unpause", |_| {}).await?;
    it.bed.set_paused(&it.cluster, true).await?;
    let unpause = it
        .bed
        .plane
        .patch(&it.cluster.owner, json!({"spec": {"paused": false}}));
    it.is_retried_after("an unpause", unpause).await
}

#[tokio::test]
async fn a_deletion_acts_at_once() -> Result<()> {
    let it = Refused::start("deletion", |_| {}).await?;
    it.bed.plane.delete(&it.cluster.infrastructure).await?;
    let deleted = Instant::now();
    it.bed.plane.wait_gone(&it.cluster.infrastructure).await?;
    println!("went {:.2?} after its deletion", deleted.elapsed());
    Ok(())
}

#[tokio::test]
async fn a_call_that_hangs_delays_no_other_cluster() -> Result<()> {
    let bed = Bed::new("hung").await?;
    let replica = bed.replica().await?;
    let is_slow = |request: &Request| is_create(request) && request.query.contains("-slow");
    let hung = replica.cloud.add(Rule::when(is_slow), Action::HoldBefore);
    let slow = bed.begin("slow").await?;
    hung.wait_hits(1).await?;
    bed.cluster("other").await?;
    assert_eq!(
        hung.hits(),
        1,
        "the other cluster waited for the call to time out"
    );
    hung.lift();
    bed.ready(&slow).await.map(drop)
}

#[tokio::test]
async fn a_forbidden_kind_delays_no_cluster_of_another_kind() -> Result<()> {
    let bed = Bed::new("unrelated").await?;
    let replica = bed.replica_with(|manager, api| {
        api.add(
            Rule::when(|request| request.names("devclusters")),
            Action::Refuse(403),
        );
        manager
    });
    let replica = replica.await?;
    replica.reaches("devcluster", "KindForbidden").await?;
    bed.cluster("a").await.map(drop)
}

#[tokio::test]
async fn a_refusal_holds_even_if_it_cannot_be_stored() -> Result<()> {
    let bed = Bed::new("unstored").await?;
    let replica = bed.replica().await?;
    let refusals = replica
        .cloud
        .add(Rule::when(is_create), Action::Refuse(400));
    let is_storing = |request: &Request| request.is_write() && request.text().contains(BACKOFF);
    let failures = replica.api.add(Rule::when(is_storing), Action::Refuse(500));
    bed.begin("a").await?;
    failures.wait_hits(3).await?;
    assert_eq!(refusals.hits(), 1);
    Ok(())
}
