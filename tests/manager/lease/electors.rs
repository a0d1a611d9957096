//! The elector under faults.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Metrics, Refused};
use capstan_testbed::proxy::{Action, Proxy, Request, Rule};
use capstan_testbed::wait::{PATIENCE, until};
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::site::{BRISK, NEVER, STEADY, Site, Times, holder, leads, never_both, wall_clock};

fn metric(site: &Site, name: &str) -> Option<f64> {
    Metrics(capstan_telemetry::encode()).sum(name, &[("name", &site.name)])
}

fn is_read(request: &Request) -> bool {
    !request.is_write() && !request.is_watch()
}

/// Plays a holder whose clock is `skew` seconds off: it renews for two lease durations, then dies.
async fn outlive_a_holder_with_skew(name: &str, skew: i64) -> Result<()> {
    let site = Site::new(name).await?;
    let mut renewed = Instant::now();
    let spec = json!({"holderIdentity": "skewed", "leaseDurationSeconds": BRISK.lease.as_secs(), "renewTime": wall_clock(skew)});
    let mut lease = site.create(spec).await?;
    let elector = site.elector("ours", BRISK).await?;
    let dies = Instant::now() + 2 * BRISK.lease;
    while Instant::now() < dies {
        sleep(BRISK.retry).await;
        let (sent, version) = (Instant::now(), &lease["metadata"]["resourceVersion"]);
        let renewal = json!({"metadata": {"resourceVersion": version}, "spec": {"renewTime": wall_clock(skew)}});
        match site.plane.patch(site.lease(), renewal).await {
            Ok(written) => (lease, renewed) = (written, sent),
            Err(error)
                if error
                    .downcast_ref::<Refused>()
                    .is_some_and(|refused| refused.code == 409) =>
            {
                break;
            }
            Err(error) => return Err(error),
        }
    }
    leads(&elector).await?;
    let waited = renewed.elapsed();
    println!(
        "skew {skew} s: took a {:?} Lease {waited:?} after its last renewal",
        BRISK.lease
    );
    ensure!(waited >= BRISK.lease, "took a live Lease");
    ensure!(
        waited < Duration::from_secs(60),
        "waited for the holder's clock"
    );
    Ok(())
}

#[tokio::test]
async fn a_holder_a_minute_behind_keeps_its_lease() -> Result<()> {
    outlive_a_holder_with_skew("behind", -60).await
}

#[tokio::test]
async fn a_dead_holder_a_minute_ahead_loses_its_lease() -> Result<()> {
    outlive_a_holder_with_skew("ahead", 60).await
}

#[tokio::test]
async fn a_standby_learns_of_a_release_from_its_watch() -> Result<()> {
    let site = Site::new("release").await?;
    let leader = site.elector("leader", NEVER).await?;
    let term = leads(&leader).await?;
    site.elector("passer-by", NEVER).await?.release().await;
    let proxy = Proxy::api(site.plane)?;
    let standby = site.elector_through(proxy.url(), "standby", NEVER).await?;
    // Its first read, and the one that its watch's first event prompts.
    until("the standby to settle", || proxy.count(is_read) == 2).await?;
    assert!(term.is_held() && proxy.count(Request::is_write) == 0);

    never_both(&term, &standby.leadership(), async {
        leader.release().await;
        leads(&standby).await
    })
    .await?;
    let lease = site.plane.get(site.lease()).await?;
    assert_eq!(
        (holder(&lease), &lease["spec"]["leaseTransitions"]),
        ("standby", &json!(1))
    );
    Ok(())
}

#[tokio::test]
async fn a_standby_that_may_not_watch_polls() -> Result<()> {
    let site = Site::new("poll").await?;
    let leader = site.elector("leader", NEVER).await?;
    leads(&leader).await?;
    let proxy = Proxy::api(site.plane)?;
    let refusals = proxy.add(Rule::when(Request::is_watch), Action::Refuse(403));
    let standby = site.elector_through(proxy.url(), "standby", STEADY).await?;
    refusals.wait_hits(2).await?;
    leader.release().await;
    leads(&standby).await.map(drop)
}

#[tokio::test]
async fn a_leader_that_is_cut_off_stops_first_and_campaigns_again() -> Result<()> {
    let site = Site::new("cut-off").await?;
    let proxy = Proxy::api(site.plane)?;
    let first = site.elector_through(proxy.url(), "first", BRISK).await?;
    let term = leads(&first).await?;
    let second = site.elector("second", BRISK).await?;
    never_both(&first.leadership(), &second.leadership(), async {
        proxy.black_hole();
        leads(&second).await?;
        proxy.restore();
        let reads = proxy.count(is_read);
        until("the old leader to read the Lease", || {
            proxy.count(is_read) > reads + 2
        })
        .await?;
        second.release().await;
        leads(&first).await
    })
    .await?;
    assert!(!term.is_held(), "the old term came back to life");
    Ok(())
}

/// The standby counts from when a renewal lands, so a late reply must not prolong the leader.
#[tokio::test]
async fn leadership_is_counted_from_the_request_and_not_from_the_reply() -> Result<()> {
    let site = Site::new("late-reply").await?;
    let proxy = Proxy::api(site.plane)?;
    let times = Times {
        lease: Duration::from_secs(6),
        renew: Duration::from_millis(5900),
        ..BRISK
    };
    let late = proxy.add(Rule::when(Request::is_write).nth(2), Action::HoldAfter);
    proxy.add(Rule::when(Request::is_write).after(1), Action::Reset);
    let first = site.elector_through(proxy.url(), "first", times).await?;
    leads(&first).await?;
    let second = site.elector("second", times).await?;
    proxy.add(Rule::when(is_read), Action::Reset);
    proxy.add(Rule::when(Request::is_watch), Action::HoldEvents);
    never_both(&first.leadership(), &second.leadership(), async {
        late.wait_hits(1).await?;
        sleep(Duration::from_millis(1500)).await;
        late.lift();
        leads(&second).await.map(drop)
    })
    .await
}

#[tokio::test]
async fn lost_replies_and_refusals_do_not_end_a_term() -> Result<()> {
    let site = Site::new("blips").await?;
    let proxy = Proxy::api(site.plane)?;
    proxy.add(Rule::when(Request::is_write).nth(1), Action::LoseReply);
    let elector = site.elector_through(proxy.url(), "leader", STEADY).await?;
    let term = leads(&elector).await?;
    for fault in [
        Action::LoseReply,
        Action::Reset,
        Action::Refuse(409),
        Action::Refuse(429),
        Action::Refuse(500),
    ] {
        proxy
            .add(Rule::when(Request::is_write).times(1), fault)
            .wait_hits(1)
            .await?;
    }
    let writes = proxy.count(Request::is_write);
    until("renewals to resume", || {
        proxy.count(Request::is_write) >= writes + 2
    })
    .await?;
    let reads = proxy.count(is_read);
    until("more renewals", || {
        proxy.count(Request::is_write) >= writes + 5
    })
    .await?;
    assert_eq!(
        proxy.count(is_read),
        reads,
        "a healthy renewal is one request"
    );

    assert!(term.is_held());
    assert!(metric(&site, "leader_election_slowpath_total") >= Some(4.0));
    assert_eq!(metric(&site, "leader_election_master_status"), Some(1.0));
    elector.release().await;
    assert_eq!(metric(&site, "leader_election_master_status"), Some(0.0));
    assert_eq!(site.holder().await?, "");
    Ok(())
}

#[tokio::test]
async fn deleting_the_lease_makes_no_second_leader() -> Result<()> {
    let site = Site::new("deleted").await?;
    let (near, far) = (Proxy::api(site.plane)?, Proxy::api(site.plane)?);
    let leader = site.elector_through(near.url(), "leader", STEADY).await?;
    let term = leads(&leader).await?;
    let standby = site.elector_through(far.url(), "standby", STEADY).await?;
    until("the standby to see the leader", || far.count(is_read) >= 2).await?;

    near.outage();
    site.plane.delete(site.lease()).await?;
    let reads = far.count(is_read);
    until("the standby to miss the Lease", || {
        far.count(is_read) >= reads + 3 || standby.leadership().is_held()
    })
    .await?;
    assert_eq!(far.count(Request::is_write), 0);
    near.restore();
    site.plane
        .wait(site.lease(), "made again", |lease| {
            holder(lease) == "leader"
        })
        .await?;
    assert!(term.is_held() && !standby.leadership().is_held());
    Ok(())
}

#[tokio::test]
async fn a_leader_yields_at_once_to_a_lease_given_to_another() -> Result<()> {
    let site = Site::new("usurped").await?;
    let elector = site.elector("leader", NEVER).await?;
    let term = leads(&elector).await?;
    site.plane
        .patch(site.lease(), json!({"spec": {"holderIdentity": "another"}}))
        .await?;
    timeout(PATIENCE, term.lost()).await?;
    elector.release().await;
    assert_eq!(site.holder().await?, "another");
    Ok(())
}

#[tokio::test]
async fn failures_are_paced_and_a_release_gives_up() -> Result<()> {
    let site = Site::new("paced").await?;
    let proxy = Proxy::api(site.plane)?;
    let refusals = proxy.add(Rule::when(|_| true), Action::Refuse(503));
    let began = Instant::now();
    let elector = site.elector_through(proxy.url(), "leader", STEADY).await?;
    refusals.wait_hits(10).await?;
    // One read and one watch in each period.
    let requests = refusals.hits() as f64;
    assert!(requests <= 2.0 * (began.elapsed().div_duration_f64(STEADY.retry) + 1.0));
    refusals.lift();

    let term = leads(&elector).await?;
    proxy.black_hole();
    timeout(PATIENCE, elector.release()).await?;
    assert!(!term.is_held());
    Ok(())
}
