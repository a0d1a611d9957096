//! One side's run of one case, on a plane and a simulator of its own.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use capstan_testbed::plane::{
    Audited, Core, CoreVersion, Manager, ManagerBuilder, Plane, Provider, Ref,
};
use capstan_testbed::process::{Port, Signal};
use capstan_testbed::tools::{Peer, say};
use tokio::time::sleep;

use crate::audit::Audit;
use crate::cloud::{Case, Cloud};
use crate::fleet::Fleet;
use crate::measure::{Measure, Outcome, Side, tally};
use crate::{admission, usage};

const IDLE: Duration = Duration::from_secs(10);
const QUIET: Duration = Duration::from_secs(3);
const LONGEST_WAIT: Duration = Duration::from_secs(900);
const METRICS_POLL: Duration = Duration::from_millis(20);

struct Trial<'a> {
    provider: Provider,
    cloud: &'a Cloud,
    audit: Audit,
    outcome: Outcome,
}

pub async fn run(case: Case, binaries: &Path, peer: Option<&Peer>) -> Result<Outcome> {
    let plane = Plane::builder().core(Core::Crds(CoreVersion::V1_14));
    let (plane, cloud) = tokio::try_join!(plane.kubeadm().start(), Cloud::start(case))?;
    let provider = match peer {
        Some(peer) => plane.install_peer(peer).await?,
        None => {
            plane
                .install(binaries.join(case.provider.manager()))
                .await?
        }
    };
    let mut trial = Trial {
        provider,
        cloud: &cloud,
        audit: Audit::open(&plane)?,
        outcome: Outcome {
            case,
            side: peer.map_or(Side::Ours, |_| Side::Go),
            version: peer
                .map_or(env!("CARGO_PKG_VERSION"), |it| &it.version)
                .into(),
            figures: Default::default(),
            requests: Default::default(),
            servers: Default::default(),
        },
    };
    let first = trial.manager().webhooks().start().await?;
    sleep(IDLE).await;
    trial.note(Measure::IdleMemory, usage::resident(&first)?);
    if case.machines > 0 {
        let fleet = Fleet::prepare(&plane, &cloud, "bench", case.machines, None).await?;
        let machine = fleet.first_machine().context("no machine")?;
        trial.create(&fleet, &first).await?;
        let object = plane.get(&machine).await?;
        if let Some(latency) = admission::latency(&trial.provider, &object).await? {
            trial.note(Measure::Admission, latency);
        }
        let controller = machine.kind.to_lowercase();
        let second = trial.restart(first, &controller).await?;
        trial.rest(&second, &controller).await?;
        let (third, _port) = trial.hand_over(second, &controller).await?;
        trial.delete(&fleet, &third).await?;
    }
    Ok(trial.outcome)
}

impl Trial<'_> {
    fn manager(&self) -> ManagerBuilder {
        self.cloud.configure(self.provider.manager().leader_elect())
    }

    fn note(&mut self, measure: Measure, value: f64) {
        say(&format!("  {}: {value:.2}", measure.title()));
        self.outcome.figures.insert(measure, value);
    }

    fn figure(&self, measure: Measure) -> f64 {
        let figure = self.outcome.figures.get(&measure);
        figure.copied().unwrap_or_default()
    }

    /// The default is 10 minutes. This leaves either side the time to visit every machine.
    fn sync_period(&self) -> Duration {
        Duration::from_secs((self.outcome.case.machines as u64 / 25).clamp(10, 60))
    }

    async fn create(&mut self, fleet: &Fleet<'_>, manager: &Manager) -> Result<()> {
        self.settle().await?;
        let (cpu, calls) = (usage::cpu(manager)?, self.cloud.calls().await?);
        let (servers_cpu, began) = (self.servers_cpu()?, Instant::now());
        fleet.create().await?;
        self.note(Measure::Provisioning, began.elapsed().as_secs_f64());
        if let (Some(before), Some(after)) = (servers_cpu, self.servers_cpu()?) {
            let cores = std::thread::available_parallelism()?.get() as f64;
            self.note(Measure::ServersBound, (after - before) / cores);
        }
        let requests = self.settle().await?;
        let each = |count: usize| count as f64 / self.outcome.case.machines as f64;
        for (measure, value) in [
            (Measure::Cpu, usage::cpu(manager)? - cpu),
            (Measure::PeakMemory, usage::peak_resident(manager)?),
            (Measure::Writes, each(writes(&requests))),
            (Measure::Requests, each(requests.len())),
            (Measure::CloudCalls, each(self.cloud.calls().await? - calls)),
        ] {
            self.note(measure, value);
        }
        let named = |it: &Audited| format!("{} {}/{}", it.verb, it.resource, it.subresource);
        self.outcome.requests = tally(requests.iter().map(named));
        self.outcome.servers = fleet.verify().await?;
        Ok(())
    }

    /// The Lease is removed, so that neither side waits for its predecessor's to run out.
    async fn restart(&mut self, old: Manager, controller: &str) -> Result<Manager> {
        old.kill();
        let (plane, namespace) = (
            self.provider.plane(),
            &self.provider.service_account().namespace,
        );
        for lease in plane
            .list("coordination.k8s.io/v1", "Lease", namespace)
            .await?
        {
            plane.delete(Ref::from(&lease)).await?;
        }
        let period = format!("--sync-period={}s", self.sync_period().as_secs());
        let manager = self.manager().webhooks().arg(period).spawn().await?;
        self.note(Measure::Start, reconciled(&manager, controller, 1).await?);
        Ok(manager)
    }

    /// Counts only once the start, which visits every machine, is over.
    async fn rest(&mut self, manager: &Manager, controller: &str) -> Result<()> {
        reconciled(manager, controller, self.outcome.case.machines).await?;
        drained(manager).await?;
        sleep(self.sync_period() / 2).await;
        self.audit.news()?;
        let calls = self.cloud.calls().await?;
        sleep(self.sync_period() * 2).await;
        let calls = self.cloud.calls().await? - calls;
        let written = writes(&self.audit.news()?);
        self.note(Measure::RestWrites, written as f64);
        self.note(Measure::RestCloudCalls, calls as f64);
        Ok(())
    }

    async fn hand_over(&mut self, leader: Manager, controller: &str) -> Result<(Manager, Port)> {
        let port = Port::free()?;
        let standby = self.manager().arg(format!("--webhook-port={port}"));
        let standby = standby.start().await?;
        self.provider.route_webhooks(port.number()).await?;
        sleep(QUIET + self.sync_period() / 10).await;
        let peak = usage::peak_resident(&leader)?.max(self.figure(Measure::PeakMemory));
        self.outcome.figures.insert(Measure::PeakMemory, peak);
        leader.signal(Signal::TERM)?;
        self.note(
            Measure::HandOver,
            reconciled(&standby, controller, 1).await?,
        );
        Ok((standby, port))
    }

    async fn delete(&mut self, fleet: &Fleet<'_>, manager: &Manager) -> Result<()> {
        self.settle().await?;
        let (cpu, began) = (usage::cpu(manager)?, Instant::now());
        fleet.delete().await?;
        self.note(Measure::Deletion, began.elapsed().as_secs_f64());
        let cpu = usage::cpu(manager)? - cpu + self.figure(Measure::Cpu);
        let peak = usage::peak_resident(manager)?.max(self.figure(Measure::PeakMemory));
        self.note(Measure::Cpu, cpu);
        self.note(Measure::PeakMemory, peak);
        fleet.dissolve().await
    }

    fn servers_cpu(&self) -> Result<Option<f64>> {
        let plane = self.provider.plane();
        let own = usage::cpu(plane.api_server())? + usage::cpu(plane.etcd())?;
        Ok(self.cloud.cpu()?.map(|simulator| simulator + own))
    }

    /// Waits until the manager neither writes nor calls the cloud. Returns its requests meanwhile.
    async fn settle(&mut self) -> Result<Vec<Audited>> {
        let (mut requests, began) = (self.audit.news()?, Instant::now());
        loop {
            let calls = self.cloud.calls().await?;
            sleep(QUIET).await;
            let news = self.audit.news()?;
            let is_quiet = writes(&news) == 0 && self.cloud.calls().await? == calls;
            requests.extend(news);
            if is_quiet {
                return Ok(requests);
            }
            ensure!(began.elapsed() < LONGEST_WAIT, "the manager never rests");
        }
    }
}

fn writes(requests: &[Audited]) -> usize {
    requests.iter().filter(|it| it.is_write()).count()
}

/// Seconds from now until `count` reconciles have ended. Only the manager can tell, since a
/// reconcile at rest need not make a request.
async fn reconciled(manager: &Manager, controller: &str, count: usize) -> Result<f64> {
    let began = Instant::now();
    loop {
        let metrics = manager.metrics().await.ok();
        let labels = [("controller", controller)];
        let runs = metrics.and_then(|it| it.sum("controller_runtime_reconcile_total", &labels));
        if runs.is_some_and(|runs| runs >= count as f64) {
            return Ok(began.elapsed().as_secs_f64());
        }
        manager.ensure_running()?;
        ensure!(began.elapsed() < LONGEST_WAIT, "nothing was reconciled");
        sleep(if count == 1 { METRICS_POLL } else { QUIET }).await;
    }
}

/// Waits until no controller has work queued. A count of reconciles cannot tell that, since one
/// object may take several while another waits.
async fn drained(manager: &Manager) -> Result<()> {
    let began = Instant::now();
    while manager.metrics().await?.sum("workqueue_depth", &[]) > Some(0.0) {
        ensure!(began.elapsed() < LONGEST_WAIT, "the queues never empty");
        sleep(Duration::from_secs(1)).await;
    }
    Ok(())
}
