//! One shard of the soak: its replicas, its simulator, its work and its troubles.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use capstan_testbed::plane::{Audited, Manager, Plane, Provider};
use capstan_testbed::process::Signal;
use capstan_testbed::vcsim::Effect;
use capstan_testbed::wait::eventually;
use serde::Serialize;
use serde_json::json;
use tokio::time::sleep;

use crate::cloud::{self, Case, Cloud};
use crate::fleet::Fleet;

const MACHINES: usize = 10;
const CASE: Case = Case {
    provider: cloud::Provider::Vsphere,
    machines: MACHINES,
};
const BETWEEN_ROUNDS: Duration = Duration::from_secs(12);
const FAULT_PERIOD: Duration = Duration::from_secs(10);
const LEADER_PERIOD: Duration = Duration::from_secs(60);
/// Longer than the Lease.
const FREEZE: Duration = Duration::from_secs(20);

const FAULTS: [(&str, Effect); 6] = [
    ("*", Effect::Unavailable),
    ("*", Effect::LoseReply),
    ("CloneVM_Task", Effect::LoseReply),
    ("CloneVM_Task", Effect::FailTask("SystemError")),
    ("PowerOnVM_Task", Effect::FailTask("SystemError")),
    ("Destroy_Task", Effect::LoseReply),
];

/// How a leader is made to lose its Lease.
#[derive(Clone, Copy)]
pub enum Upset {
    Freeze,
    /// By SIGTERM and SIGKILL in turn.
    Restart,
}

pub struct Shard {
    name: &'static str,
    upset: Option<Upset>,
    plane: Plane,
    cloud: Cloud,
    pub replicas: [Manager; 2],
}

#[derive(Debug, Serialize)]
pub struct Work {
    shard: &'static str,
    machines: usize,
    faults: usize,
    leader_changes: usize,
}

impl Shard {
    pub async fn start(
        provider: &Provider,
        name: &'static str,
        upset: Option<Upset>,
    ) -> Result<Self> {
        let replica = provider.manager().leader_elect().args([
            format!("--watch-filter={name}"),
            format!("--leader-election-id={name}"),
        ]);
        Ok(Self {
            name,
            upset,
            plane: provider.plane().clone(),
            cloud: Cloud::start(CASE).await?,
            replicas: [replica.clone().start().await?, replica.start().await?],
        })
    }

    pub async fn work(&self, end: Instant, seed: u64) -> Result<Work> {
        let (machines, faults, leader_changes) = tokio::try_join!(
            self.churn(end),
            self.inject_faults(end, seed),
            self.change_leaders(end)
        )?;
        Ok(Work {
            shard: self.name,
            machines,
            faults,
            leader_changes,
        })
    }

    /// Every name is new, so that whatever is kept by name would pile up.
    async fn churn(&self, end: Instant) -> Result<usize> {
        let mut rounds = 0;
        while Instant::now() < end {
            let (prefix, shard) = (format!("{}-{rounds}", self.name), Some(self.name));
            let fleet = Fleet::prepare(&self.plane, &self.cloud, &prefix, MACHINES, shard).await?;
            fleet.create().await?;
            fleet.verify().await?;
            fleet.delete().await?;
            fleet.dissolve().await?;
            fleet.collect_garbage().await?;
            rounds += 1;
            sleep(BETWEEN_ROUNDS).await;
        }
        Ok(rounds * MACHINES)
    }

    async fn inject_faults(&self, end: Instant, seed: u64) -> Result<usize> {
        let Cloud::Vsphere(sims) = &self.cloud else {
            bail!("only vcsim takes these faults");
        };
        let sim = sims.first().context("no vCenter")?;
        let (mut random, mut count) = (fastrand::Rng::with_seed(seed), 0);
        while Instant::now() < end {
            match FAULTS.get(random.usize(..=FAULTS.len())) {
                Some((operation, effect)) => {
                    sim.inject_some(operation, *effect, random.usize(..5), 1)
                        .await?
                }
                None => sim.run("expire-sessions", json!({})).await?,
            }
            count += 1;
            sleep(FAULT_PERIOD).await;
            // Left to pile up during a back-off, faults would meet every later attempt.
            sim.heal().await?;
        }
        Ok(count)
    }

    async fn change_leaders(&self, end: Instant) -> Result<usize> {
        let mut count = 0;
        while let Some(upset) = self.upset
            && Instant::now() + LEADER_PERIOD < end
        {
            sleep(LEADER_PERIOD).await;
            let leader = self.leader().await?;
            match upset {
                Upset::Freeze => {
                    leader.signal(Signal::STOP)?;
                    sleep(FREEZE).await;
                    leader.signal(Signal::CONT)?;
                }
                Upset::Restart if count % 2 == 0 => {
                    leader.terminate().await?;
                    leader.restart().await?;
                }
                Upset::Restart => leader.restart().await?,
            }
            count += 1;
        }
        Ok(count)
    }

    pub async fn leader(&self) -> Result<&Manager> {
        eventually("one leader", || self.only_leader()).await
    }

    async fn only_leader(&self) -> Result<&Manager> {
        let mut leaders = Vec::new();
        for replica in &self.replicas {
            let metrics = replica.metrics().await?;
            if metrics.sum("leader_election_master_status", &[]) == Some(1.0) {
                leaders.push(replica);
            }
        }
        match leaders.as_slice() {
            [leader] => Ok(leader),
            _ => bail!("{} has {} leaders", self.name, leaders.len()),
        }
    }

    /// Every object's name begins with its shard's.
    pub fn kept_to_its_own(&self) -> Result<()> {
        for replica in &self.replicas {
            let writes = replica.writes()?;
            let may_be_idle = self.upset.is_none();
            ensure!(
                may_be_idle || !writes.is_empty(),
                "a replica of {} never led",
                self.name
            );
            // The log does not name an object that is created, but it is written again later.
            let mut named = writes.iter().filter(|it| !it.name.is_empty());
            // Shards can share a credential, so any of them releases one that nothing uses.
            let is_release = |it: &Audited| {
                it.resource == "secrets" && it.verb == "patch" && !it.name.ends_with("-bootstrap")
            };
            let foreign = named.find(|it| {
                it.resource != "events" && !is_release(it) && !it.name.starts_with(self.name)
            });
            ensure!(foreign.is_none(), "{} wrote {foreign:?}", self.name);
        }
        Ok(())
    }
}
