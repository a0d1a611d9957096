//! One tenant's life: create, change and delete, with the checks that follow each.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::trace::Side;
use super::watchdog::Watchdog;
use super::{BACKOFF, Fixtures, Manifests, Phase, Resource, Suite, Tenant, annotation};
use crate::plane::{Manager, Pair, Provider, Ref, StandIn, is_provisioned, unless_missing};
use crate::proxy::{Exchange, Proxy};
use crate::wait::PATIENCE;

pub(super) const PHASES: [Phase; 3] = [Phase::Create, Phase::Change, Phase::Delete];

/// How long a manager is watched after it was given a reason to reconcile.
pub(super) const QUIET: Duration = Duration::from_secs(1);

/// What has been created so far.
#[derive(Clone, Default)]
pub(super) struct Made {
    pub referenced: Vec<Value>,
    pub cluster: Option<Pair>,
    pub control_plane: Option<Value>,
    pub machines: Vec<Pair>,
    pub pools: Vec<Pair>,
    pub inventory: Vec<Resource>,
    pub decoys: Vec<Resource>,
}

impl Made {
    pub fn members(&self) -> impl Iterator<Item = &Pair> {
        self.machines.iter().chain(&self.pools)
    }

    /// The provider's objects that core waits for.
    pub fn awaited(&self) -> impl Iterator<Item = &Value> {
        let pairs = self.cluster.iter().chain(self.members());
        pairs
            .map(|pair| &pair.infrastructure)
            .chain(&self.control_plane)
    }
}

pub(super) struct Run<'a, F> {
    pub suite: &'a Suite<F>,
    pub tenant: Tenant,
    pub manifests: Manifests,
    pub api: Proxy,
    pub manager: Arc<Manager>,
    pub watchdog: Watchdog,
    pub made: RefCell<Made>,
    /// How long each wait may take.
    pub patience: Cell<Duration>,
    /// Whether the case itself has stopped the manager.
    stopped: RefCell<bool>,
}

impl<'a, F: Fixtures> Run<'a, F> {
    pub async fn start(suite: &'a Suite<F>, flags: &[&str], meets_neighbour: bool) -> Result<Self> {
        let plane = suite.site.provider.plane();
        let tenant = Tenant {
            plane: plane.clone(),
            name: plane.namespace("conform").await?,
            cloud: suite.fixtures.proxy(plane)?,
        };
        if meets_neighbour {
            suite.fixtures.meets_neighbour(&tenant);
        }
        let manifests = suite.fixtures.manifests(&tenant).await?;
        Self::on(suite, &suite.site.provider, tenant, manifests, flags).await
    }

    /// Starts a manager for a tenant whose namespace exists.
    pub async fn on(
        suite: &'a Suite<F>,
        provider: &Provider,
        tenant: Tenant,
        manifests: Manifests,
        flags: &[&str],
    ) -> Result<Self> {
        for object in &manifests.global {
            tenant.plane.apply(object).await?;
        }
        let api = match F::CLOUD_IS_API {
            true => tenant.cloud.clone(),
            false => Proxy::api(&tenant.plane)?,
        };
        let manager = (provider
            .manager()
            .namespace(&tenant.name)
            .through(api.url()))
        .arg(format!("--leader-election-id={}", tenant.name))
        .args(F::FLAGS.iter().chain(flags).copied());
        Ok(Self {
            manager: Arc::new(suite.fixtures.configure(&tenant, manager).start().await?),
            watchdog: Watchdog::start::<F>(&tenant, suite.kinds()),
            made: RefCell::default(),
            patience: Cell::new(PATIENCE),
            stopped: RefCell::default(),
            suite,
            tenant,
            manifests,
            api,
        })
    }

    pub fn proxy(&self, side: Side) -> &Proxy {
        match side {
            Side::Api => &self.api,
            Side::Cloud => &self.tenant.cloud,
        }
    }

    pub fn core(&self) -> StandIn {
        self.tenant
            .plane
            .stand_in(&self.tenant.name)
            .within(self.patience.get())
    }

    pub fn made(&self) -> Made {
        self.made.borrow().clone()
    }

    pub fn cluster(&self) -> Result<Pair> {
        self.made().cluster.context("there is no cluster yet")
    }

    /// Runs `work`, and ends it early if the manager exits or the watchdog sees a breach.
    pub async fn guarded<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let sound = || {
            self.watchdog.verdict()?;
            ensure!(
                *self.stopped.borrow() || self.manager.is_running(),
                "the manager exited"
            );
            Ok(())
        };
        let watching = async {
            loop {
                sound()?;
                sleep(Duration::from_millis(200)).await;
            }
        };
        let outcome = tokio::select! {
            outcome = Box::pin(work) => sound().and(outcome),
            breach = watching => breach,
        };
        outcome.map_err(|error| {
            let (log, tail) = (self.manager.log_path().display(), self.manager.log_tail(12));
            anyhow!("{error:#}\n--- {log}\n{tail}")
        })
    }

    /// Does `work` while no manager runs.
    pub async fn unattended(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        self.stopped.replace(true);
        self.manager.kill();
        work.await?;
        self.manager.restart().await?;
        self.stopped.replace(false);
        Ok(())
    }

    pub async fn play_those(&self, wanted: impl Fn(Phase) -> bool) -> Result<()> {
        for phase in PHASES.into_iter().filter(|phase| wanted(*phase)) {
            self.play(phase).await?;
        }
        Ok(())
    }

    pub async fn play(&self, phase: Phase) -> Result<()> {
        let played = match phase {
            Phase::Create => Box::pin(self.create()).await,
            Phase::Change => Box::pin(self.change()).await,
            Phase::Delete => Box::pin(self.delete()).await,
        };
        played.with_context(|| format!("in {phase:?}"))
    }

    async fn create(&self) -> Result<()> {
        let (fixtures, tenant, core) = (&self.suite.fixtures, &self.tenant, self.core());
        fixtures.plant_decoys(tenant).await?;
        let decoys = fixtures.decoys(tenant).await?;
        ensure!(!decoys.is_empty(), "the fixtures planted no decoy");
        let neighbours = self
            .suite
            .neighbour
            .get()
            .into_iter()
            .flat_map(|other| &other.inventory);
        self.watchdog.amend(|terms| {
            terms.may_create = true;
            terms.foreign_ids = decoys
                .iter()
                .chain(neighbours)
                .map(|it| it.id.clone())
                .collect();
        });
        self.made.borrow_mut().decoys = decoys;
        for mut object in self.manifests.referenced.clone() {
            object["metadata"]["namespace"] = tenant.name.as_str().into();
            let object = tenant.plane.create(&object).await?;
            self.made.borrow_mut().referenced.push(object);
        }
        let infrastructure = self.manifests.cluster.clone();
        let cluster = match self.manifests.control_plane.clone() {
            Some(control_plane) => {
                let (cluster, control_plane) =
                    core.managed_cluster(infrastructure, control_plane).await?;
                self.made.borrow_mut().control_plane = Some(control_plane);
                cluster
            }
            None => core.cluster(infrastructure).await?,
        };
        self.made.borrow_mut().cluster = Some(cluster.clone());
        for (pool, spec) in &self.manifests.pools {
            let pool = core.pool(&cluster, pool.clone(), spec).await?;
            self.made.borrow_mut().pools.push(pool);
        }
        self.bring_up().await?;
        for (machine, spec) in &self.manifests.machines {
            let machine = core.machine(&cluster, machine.clone(), spec).await?;
            self.made.borrow_mut().machines.push(machine);
        }
        self.converged(Phase::Create).await?;
        self.watchdog.amend(|terms| terms.may_create = false);
        let inventory = self.inventory().await?;
        self.nothing_duplicated(&inventory)?;
        self.made.borrow_mut().inventory = inventory;
        Ok(())
    }

    /// Tells the Cluster when its infrastructure and its control plane are there, as core does.
    pub async fn bring_up(&self) -> Result<()> {
        let (core, cluster) = (self.core(), self.cluster()?);
        let Some(control_plane) = self.made().control_plane else {
            core.provision(&cluster).await?;
            return core.initialise_control_plane(&cluster).await;
        };
        let waiting = async {
            core.provision(&cluster).await?;
            self.tenant
                .plane
                .within(self.patience.get())
                .wait(&control_plane, "ready", is_provisioned)
                .await?;
            // A managed cluster learns its endpoint from its control plane.
            core.provision(&cluster).await?;
            core.initialise_control_plane(&cluster).await
        };
        let assisting = async {
            loop {
                sleep(QUIET).await;
                self.suite
                    .fixtures
                    .verify(&self.tenant, Phase::Create)
                    .await
                    .ok();
            }
        };
        tokio::select! {
            outcome = waiting => outcome,
            never = assisting => never,
        }
    }

    async fn change(&self) -> Result<()> {
        self.suite.fixtures.change(&self.tenant).await?;
        self.converged(Phase::Change).await?;
        self.nothing_replaced().await
    }

    async fn delete(&self) -> Result<()> {
        self.watchdog.amend(|terms| terms.may_destroy = true);
        let (plane, made, cluster) = (&self.tenant.plane, self.made(), self.cluster()?);
        plane.delete(&cluster.owner).await?;
        for pair in made.members() {
            self.core().delete(pair).await?;
        }
        if let Some(control_plane) = &made.control_plane {
            plane.delete(control_plane).await?;
            plane
                .within(self.patience.get())
                .wait_gone(control_plane)
                .await?;
        }
        self.core().delete(&cluster).await?;
        self.deleted().await
    }

    /// Gives each of the provider's objects an event that changes nothing of meaning.
    pub async fn poke(&self) -> Result<()> {
        let value = fastrand::u64(..).to_string();
        for object in self.objects().await? {
            unless_missing(
                self.tenant
                    .plane
                    .annotate(&object, "example.com/poke", Some(&value))
                    .await,
            )?;
        }
        Ok(())
    }

    /// Pauses and unpauses the cluster, which ends any back-off.
    pub async fn wake(&self) -> Result<()> {
        let (plane, cluster) = (&self.tenant.plane, self.cluster()?);
        plane
            .patch(&cluster.owner, json!({"spec": {"paused": true}}))
            .await?;
        for object in &self.objects().await? {
            let is_awake = |object: &Value| annotation(object, BACKOFF).is_none();
            plane.wait(object, "out of its back-off", is_awake).await?;
        }
        sleep(QUIET).await;
        plane
            .patch(&cluster.owner, json!({"spec": {"paused": null}}))
            .await
            .map(drop)
    }

    /// The writes and mutations that the manager has sent since then, in order.
    pub fn calls_since(&self, since: Instant) -> Vec<(Side, String, Exchange)> {
        let mut calls = Vec::new();
        for side in [Side::Api, Side::Cloud] {
            for exchange in self.proxy(side).exchanges() {
                if exchange.request.received >= since
                    && let Some(call) = side.call::<F>(&exchange.request, &self.tenant.name)
                {
                    calls.push((side, call, exchange));
                }
            }
        }
        calls.sort_by_key(|(_, _, exchange)| exchange.request.received);
        calls
    }

    pub fn names_of_calls_since(&self, since: Instant) -> Vec<String> {
        let calls = self.calls_since(since).into_iter();
        calls.map(|(_, call, _)| call).collect()
    }

    /// The objects of the provider's kinds.
    pub async fn objects(&self) -> Result<Vec<Value>> {
        self.list(&self.suite.kinds()).await
    }

    /// Those of them that go with the cluster.
    pub async fn parts(&self) -> Result<Vec<Value>> {
        let (mut objects, referenced) = (self.objects().await?, self.made().referenced);
        let name = |object: &Value| (object["kind"].clone(), object["metadata"]["name"].clone());
        objects.retain(|object| referenced.iter().all(|other| name(other) != name(object)));
        Ok(objects)
    }

    pub async fn list(&self, kinds: &[Ref]) -> Result<Vec<Value>> {
        let mut objects = Vec::new();
        for kind in kinds {
            objects.extend(
                self.tenant
                    .plane
                    .list(&kind.api_version, &kind.kind, &self.tenant.name)
                    .await?,
            );
        }
        Ok(objects)
    }

    pub async fn inventory(&self) -> Result<Vec<Resource>> {
        Ok(sorted(self.suite.fixtures.inventory(&self.tenant).await?))
    }

    pub async fn clean(&self) -> Result<()> {
        self.manager.kill();
        self.suite
            .fixtures
            .clean(&self.tenant)
            .await
            .context("cleaning up")
    }
}

pub(super) fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}
