//! One tenant's life: create, change and delete, with the checks that follow each.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::trace::Side;
use super::watchdog::Watchdog;
use super::{BACKOFF, Fixtures, Manifests, Phase, Resource, Suite, Tenant, annotation};
use crate::plane::{
    Manager, Pair, Provider, Ref, StandIn, condition, is_provisioned, unless_missing,
};
use crate::proxy::Proxy;
use crate::wait::eventually;

pub(super) const PHASES: [Phase; 3] = [Phase::Create, Phase::Change, Phase::Delete];

/// How long a manager is watched after it was given a reason to reconcile.
pub(super) const QUIET: Duration = Duration::from_secs(1);
const ROUNDS_TO_COME_TO_REST: usize = 10;

/// What has been created so far.
#[derive(Clone, Default)]
pub(super) struct Made {
    pub referenced: Vec<Value>,
    pub cluster: Option<Pair>,
    pub machines: Vec<Pair>,
    pub inventory: Vec<Resource>,
    decoys: Vec<Resource>,
}

pub(super) struct Run<'a, F> {
    pub suite: &'a Suite<F>,
    pub tenant: Tenant,
    pub manifests: Manifests,
    pub api: Proxy,
    pub manager: Arc<Manager>,
    pub watchdog: Watchdog,
    pub made: RefCell<Made>,
    /// Whether the case itself has stopped the manager.
    stopped: RefCell<bool>,
}

impl<'a, F: Fixtures> Run<'a, F> {
    pub async fn start(suite: &'a Suite<F>, flags: &[&str]) -> Result<Self> {
        let plane = suite.site.provider.plane();
        let tenant = Tenant {
            plane: plane.clone(),
            name: plane.namespace("conform").await?,
            cloud: suite.fixtures.proxy(plane)?,
        };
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
        let api = Proxy::api(&tenant.plane)?;
        let manager = (provider
            .manager()
            .namespace(&tenant.name)
            .through(api.url()))
        .arg(format!("--leader-election-id={}", tenant.name))
        .args(flags.iter().copied());
        Ok(Self {
            manager: Arc::new(suite.fixtures.configure(&tenant, manager).start().await?),
            watchdog: Watchdog::start::<F>(&tenant, suite.kinds()),
            made: RefCell::default(),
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
        self.tenant.plane.stand_in(&self.tenant.name)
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

    pub async fn before(&self, phase: Phase) -> Result<()> {
        self.play_those(|other| other < phase).await
    }

    pub async fn after(&self, phase: Phase) -> Result<()> {
        self.play_those(|other| other > phase).await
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
        let cluster = core.cluster(self.manifests.cluster.clone()).await?;
        self.made.borrow_mut().cluster = Some(cluster.clone());
        core.provision(&cluster).await?;
        core.initialise_control_plane(&cluster).await?;
        for (machine, spec) in &self.manifests.machines {
            let machine = core.machine(&cluster, machine.clone(), spec).await?;
            self.made.borrow_mut().machines.push(machine);
        }
        self.converged(Phase::Create).await?;
        self.watchdog.amend(|terms| terms.may_create = false);
        let inventory = self.inventory().await?;
        if let Some(neighbour) = self.suite.neighbour.get() {
            let (ours, theirs) = (
                names(&inventory, tenant),
                names(&neighbour.inventory, &neighbour.tenant),
            );
            ensure!(
                ours == theirs,
                "duplicated or missing: the cloud has {ours:?}, not {theirs:?}"
            );
        }
        self.made.borrow_mut().inventory = inventory;
        Ok(())
    }

    async fn change(&self) -> Result<()> {
        self.suite.fixtures.change(&self.tenant).await?;
        self.converged(Phase::Change).await?;
        self.nothing_replaced().await
    }

    async fn delete(&self) -> Result<()> {
        self.watchdog.amend(|terms| terms.may_destroy = true);
        let Made {
            cluster, machines, ..
        } = self.made();
        for pair in machines.iter().chain(&cluster) {
            self.core().delete(pair).await?;
        }
        self.deleted().await
    }

    /// Waits until objects and cloud are as asked, and then until the manager is at rest.
    pub async fn converged(&self, after: Phase) -> Result<()> {
        let Made {
            cluster, machines, ..
        } = self.made();
        eventually("convergence", || async {
            let cloud = self.suite.fixtures.verify(&self.tenant, after).await;
            let objects = self.objects().await?;
            for pair in cluster.iter().chain(&machines) {
                let wanted = Ref::from(&pair.infrastructure);
                let object = objects.iter().find(|object| {
                    Ref::from(*object).name == wanted.name && object["kind"] == *wanted.kind
                });
                let object = object.with_context(|| format!("{wanted} is gone"))?;
                let ready =
                    is_provisioned(object) && condition(object, "Ready")["status"] == "True";
                ensure!(
                    ready,
                    "{wanted} is not ready: {}",
                    object["status"]["conditions"]
                );
            }
            if let Some(object) = objects
                .iter()
                .find(|object| annotation(object, BACKOFF).is_some())
            {
                anyhow::bail!(
                    "{} is backing off: {}",
                    Ref::from(object),
                    object["status"]["conditions"]
                );
            }
            cloud
        })
        .await?;
        self.at_rest().await
    }

    /// Checks that deletion left no object, finalizer or resource, and spared all that is foreign.
    pub async fn deleted(&self) -> Result<()> {
        eventually("the provider's objects to go", || async {
            let objects = self.objects().await?;
            let left = objects
                .iter()
                .map(|o| format!("{} {}", Ref::from(o), o["status"]["conditions"]));
            ensure!(
                objects.is_empty(),
                "stuck: {}",
                left.collect::<Vec<_>>().join("\n")
            );
            Ok(())
        })
        .await?;
        let left = self.inventory().await?;
        ensure!(left.is_empty(), "leaked: {left:?}");
        for object in &self.made().referenced {
            self.tenant.plane.delete(object).await?;
            self.tenant.plane.wait_gone(object).await?;
        }
        self.at_rest().await?;
        self.nothing_foreign_touched().await
    }

    /// Passes once a reconcile of every object has caused no write and no mutation. A loaded
    /// machine may still be finishing earlier work in the first rounds; a loop fails them all.
    pub async fn at_rest(&self) -> Result<()> {
        let mut calls = Vec::new();
        for _ in 0..ROUNDS_TO_COME_TO_REST {
            let since = Instant::now();
            self.poke().await?;
            sleep(QUIET).await;
            calls = self.calls_since(since);
            if calls.is_empty() {
                return Ok(());
            }
        }
        Err(anyhow!("the manager never came to rest: {calls:?}"))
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
        for pair in self.made().machines.iter().chain([&cluster]) {
            plane
                .wait_condition(&pair.infrastructure, "Paused", "True")
                .await?;
        }
        sleep(QUIET).await;
        plane
            .patch(&cluster.owner, json!({"spec": {"paused": null}}))
            .await
            .map(drop)
    }

    /// The writes and mutations that the manager has sent since then.
    pub fn calls_since(&self, since: Instant) -> Vec<String> {
        let calls = [Side::Api, Side::Cloud].map(|side| {
            let exchanges = self.proxy(side).exchanges().into_iter();
            let recent = exchanges.filter(|exchange| exchange.request.received >= since);
            let calls =
                recent.filter_map(|exchange| side.call::<F>(&exchange.request, &self.tenant.name));
            calls.collect::<Vec<_>>()
        });
        calls.concat()
    }

    pub async fn nothing_replaced(&self) -> Result<()> {
        let ids = |inventory: &[Resource]| -> Vec<_> {
            inventory.iter().map(|it| it.id.clone()).collect()
        };
        let (before, now) = (self.made().inventory, self.inventory().await?);
        ensure!(
            ids(&before) == ids(&now),
            "replaced or duplicated: {before:?} became {now:?}"
        );
        Ok(())
    }

    pub async fn nothing_foreign_touched(&self) -> Result<()> {
        let fixtures = &self.suite.fixtures;
        let (before, now) = (self.made().decoys, fixtures.decoys(&self.tenant).await?);
        ensure!(
            sorted(before.clone()) == sorted(now.clone()),
            "the decoys {before:?} became {now:?}"
        );
        let Some(neighbour) = self.suite.neighbour.get() else {
            return Ok(());
        };
        let (before, now) = (
            &neighbour.inventory,
            sorted(fixtures.inventory(&neighbour.tenant).await?),
        );
        ensure!(*before == now, "the neighbour's {before:?} became {now:?}");
        // A copied record can name the neighbour's own endpoint.
        let exchanges = neighbour.tenant.cloud.exchanges();
        let mut late = exchanges.iter().skip(neighbour.requests);
        let mutation = late.find_map(|exchange| F::mutation(&exchange.request));
        ensure!(
            mutation.is_none(),
            "the neighbour's endpoint received {mutation:?}"
        );
        Ok(())
    }

    /// The objects of the provider's kinds.
    pub async fn objects(&self) -> Result<Vec<Value>> {
        self.list(&self.suite.kinds()).await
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

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

fn names(inventory: &[Resource], tenant: &Tenant) -> Vec<String> {
    sorted(
        inventory
            .iter()
            .map(|it| it.name.replace(&tenant.name, "*"))
            .collect(),
    )
}
