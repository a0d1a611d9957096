//! Two replicas of capd-manager on one Lease.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use capstan_testbed::plane::{ManagerBuilder, Ref};
use capstan_testbed::process::Signal;
use capstan_testbed::proxy::{Action, Request, Rule};
use capstan_testbed::wait::{eventually, until};
use serde_json::Value;
use tokio::time::sleep;

use crate::bed::{Bed, Replica, is_create, is_list};
use crate::site::{LEASES, holder};

/// No timer fires within a test, so only a release can move the Lease.
const PATIENT: [&str; 3] = [
    "--leader-elect-lease-duration=3h",
    "--leader-elect-renew-deadline=2h",
    "--leader-elect-retry-period=1h",
];
const BRISK: [&str; 3] = [
    "--leader-elect-lease-duration=5s",
    "--leader-elect-renew-deadline=4s",
    "--leader-elect-retry-period=500ms",
];
const UPSTREAM_DURATION: Duration = Duration::from_secs(15);

fn lease(bed: &Bed) -> Ref {
    Ref::new(
        LEASES,
        "Lease",
        &bed.provider.service_account().namespace,
        &bed.namespace,
    )
}

async fn candidate(bed: &Bed, times: &[&str]) -> Result<Replica> {
    let id = format!("--leader-election-id={}", bed.namespace);
    bed.replica_with(|manager, _| manager.leader_elect().arg(id).args(times.iter().copied()))
        .await
}

/// A leader, and a standby whose caches are filled.
async fn replicas(bed: &Bed, times: &[&str]) -> Result<(Replica, Replica)> {
    let leader = candidate(bed, times).await?;
    leader.manager.wait_log("acquired the Lease").await?;
    let standby = candidate(bed, times).await?;
    standby.manager.wait_log("standing by").await?;
    let all_synced = || async {
        let metrics = standby.manager.metrics().await?;
        ensure!(
            metrics.sum("capstan_kind_unavailable", &[]).is_none(),
            "a kind is not cached yet"
        );
        Ok(())
    };
    eventually("the standby's caches", all_synced).await?;
    Ok((leader, standby))
}

/// Waits for a successful write to the Lease, and returns when it was sent.
async fn takes_over(replica: &Replica, since: Instant) -> Result<Instant> {
    let claim = || {
        let mut exchanges = replica.api.exchanges().into_iter();
        let won = exchanges.find(|it| {
            let is_claim =
                it.request.is_write() && it.request.names("leases") && it.request.received >= since;
            is_claim && it.status.is_some_and(|status| status.is_success())
        });
        won.map(|exchange| exchange.request.received)
    };
    until("the standby to take the Lease", || claim().is_some()).await?;
    Ok(claim().unwrap_or(since))
}

#[tokio::test]
async fn the_lease_has_upstreams_name_and_lies_where_it_is_told_to() -> Result<()> {
    let bed = Bed::new("names").await?;
    let home = bed.provider.service_account().namespace.clone();
    let elsewhere = [
        bed.plane.namespace("variable").await?,
        bed.plane.namespace("flag").await?,
    ];
    let admin = |manager: ManagerBuilder| {
        manager
            .token(bed.plane.token())
            .env("POD_NAMESPACE", &elsewhere[0])
    };
    let flag = format!("--leader-election-namespace={}", elsewhere[1]);
    let places: [(&String, &dyn Fn(ManagerBuilder) -> ManagerBuilder); 3] = [
        (&home, &|manager| manager),
        (&elsewhere[0], &admin),
        (&elsewhere[1], &|manager| admin(manager).arg(&flag)),
    ];
    for (namespace, place) in places {
        let _replica = bed
            .replica_with(|manager, _| place(manager.leader_elect()))
            .await?;
        let lease = Ref::new(
            LEASES,
            "Lease",
            namespace,
            "controller-leader-election-capd",
        );
        let lease = bed
            .plane
            .wait(lease, "held", |lease| !holder(lease).is_empty())
            .await?;
        assert_eq!(
            lease["spec"]["leaseDurationSeconds"],
            UPSTREAM_DURATION.as_secs()
        );
    }
    Ok(())
}

#[tokio::test]
async fn on_sigterm_the_standby_takes_over_with_a_warm_cache() -> Result<()> {
    let bed = Bed::new("sigterm").await?;
    let (leader, standby) = replicas(&bed, &PATIENT).await?;
    let cluster = bed.cluster("a").await?;
    // The leader is in the middle of a call when it is told to go.
    let hung = leader.cloud.add(Rule::when(is_create), Action::HoldBefore);
    let unfinished = bed.begin("b").await?;
    hung.wait_hits(1).await?;
    assert_eq!(standby.changes() + standby.cloud.count(|_| true), 0);
    let is_cached = |request: &Request| is_list(request) && request.names(&bed.namespace);
    let lists = standby.api.count(is_cached);

    let signalled = Instant::now();
    let status = leader.manager.terminate().await?;
    let taken = takes_over(&standby, signalled).await?;
    println!(
        "a standby took the Lease {:.2?} after SIGTERM to a busy leader",
        taken - signalled
    );
    assert!(status.success(), "{status}");
    bed.ready(&unfinished).await?;
    bed.set_paused(&cluster, true).await?;
    assert_eq!(
        standby.api.count(is_cached),
        lists,
        "the new leader listed again"
    );

    leader.manager.restart().await?;
    until("the restarted replica to stand by", || {
        leader.manager.log().contains("standing by")
    })
    .await?;
    let signalled = Instant::now();
    standby.manager.terminate().await?;
    let taken = takes_over(&leader, signalled).await?;
    println!(
        "a standby took the Lease {:.2?} after SIGTERM to an idle leader",
        taken - signalled
    );
    Ok(())
}

#[tokio::test]
async fn after_sigkill_the_standby_waits_out_the_lease_and_takes_over() -> Result<()> {
    let bed = Bed::new("sigkill").await?;
    let (leader, standby) = replicas(&bed, &[]).await?;
    // Just after a renewal, which is the longest wait.
    let is_renewal = |request: &Request| request.is_write() && request.names("leases");
    let reply = leader.api.add(Rule::when(is_renewal), Action::HoldAfter);
    reply.wait_hits(1).await?;
    leader.manager.kill();
    let killed = Instant::now();
    let exchanges = leader.api.exchanges();
    let renewal = exchanges
        .iter()
        .rfind(|it| is_renewal(&it.request) && it.status.is_some());
    let renewed = renewal.map_or(killed, |it| it.request.received);

    let cluster = bed.begin("a").await?;
    let taken = takes_over(&standby, killed).await?;
    println!(
        "a standby took the {UPSTREAM_DURATION:?} Lease {:.2?} after SIGKILL",
        taken - killed
    );
    assert!(taken - renewed >= UPSTREAM_DURATION, "it was taken early");
    bed.ready(&cluster).await.map(drop)
}

/// The leader makes a container, and is away for longer than its lease before it hears the reply.
async fn is_deposed_in_the_middle_of_a_pass(
    label: &str,
    leave: fn(&Replica) -> Result<()>,
    come_back: fn(&Replica) -> Result<()>,
) -> Result<()> {
    let bed = Bed::new(label).await?;
    let leader = candidate(&bed, &BRISK).await?;
    let reply = leader.cloud.add(Rule::when(is_create), Action::HoldAfter);
    let cluster = bed.begin("a").await?;
    reply.wait_hits(1).await?;
    leave(&leader)?;
    let (left, standby) = (Instant::now(), candidate(&bed, &PATIENT).await?);
    takes_over(&standby, left).await?;

    let changes = leader.changes();
    reply.lift();
    sleep(Duration::from_millis(250)).await;
    come_back(&leader)?;
    leader.manager.wait_log("standing by").await?;
    bed.ready(&cluster).await?;
    bed.set_paused(&cluster, true).await?;
    ensure!(
        leader.changes() == changes,
        "the old leader went on:\n{}",
        leader.manager.log_tail(20)
    );
    ensure!(bed.containers(&cluster).await?.len() == 1);

    standby.manager.terminate().await?;
    bed.set_paused(&cluster, false).await?;
    leader.is_healthy().await
}

#[tokio::test]
async fn a_frozen_leader_changes_nothing_once_thawed_and_leads_again_later() -> Result<()> {
    let freeze = |replica: &Replica| replica.manager.signal(Signal::STOP);
    let thaw = |replica: &Replica| replica.manager.signal(Signal::CONT);
    is_deposed_in_the_middle_of_a_pass("frozen", freeze, thaw).await
}

#[tokio::test]
async fn a_leader_that_is_cut_off_changes_nothing_and_leads_again_later() -> Result<()> {
    let cut = |replica: &Replica| {
        replica.api.black_hole();
        Ok(())
    };
    let mend = |replica: &Replica| {
        replica.api.restore();
        Ok(())
    };
    is_deposed_in_the_middle_of_a_pass("cut-off", cut, mend).await
}

#[tokio::test]
async fn an_outage_that_outlasts_every_deadline_ends_no_process() -> Result<()> {
    let bed = Bed::new("outage").await?;
    let (first, second) = replicas(&bed, &BRISK).await?;
    let both = [&first, &second];
    both.iter().for_each(|replica| replica.api.outage());
    first.manager.wait_log("lost the Lease").await?;
    let cluster = bed.begin("a").await?;
    for replica in both {
        replica
            .reaches("dockercluster", "the API server does not answer")
            .await?;
    }
    tokio::try_join!(first.is_silent(), second.is_silent())?;
    // A manager that starts during the outage waits as well.
    second.manager.restart().await?;

    both.iter().for_each(|replica| replica.api.restore());
    let back = Instant::now();
    let began = |object: &Value| object["metadata"]["finalizers"].is_array();
    bed.plane
        .wait(&cluster.infrastructure, "a finalizer", began)
        .await?;
    println!("work resumed {:.2?} after the outage", back.elapsed());
    bed.ready(&cluster).await?;
    ensure!(!holder(&bed.plane.get(lease(&bed)).await?).is_empty());
    tokio::try_join!(first.is_healthy(), second.is_healthy()).map(drop)
}
