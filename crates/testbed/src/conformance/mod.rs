//! The conformance suite: a provider's real binary creates, changes and deletes a cluster, once
//! in good health and then once for each fault. See `docs/testing.md`.

mod batch;
mod case;
mod checks;
mod fixtures;
mod report;
mod run;
mod trace;
mod trials;
mod watchdog;

use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use futures::StreamExt;
use serde_json::Value;
use tokio::sync::{OnceCell, Semaphore};

pub use fixtures::{
    Effect, Fixtures, ForeignIdentity, Manifests, Mutation, Phase, Resource, Tenant,
};

use crate::plane::{Core, CoreVersion, Manager, Plane, Provider, Ref, items, text};
use crate::tools::{self, say};
use batch::Batch;
use case::{Case, Selection};
use report::{Outcome, Report};
use run::Run;

const RECORD: &str = "capstan.dev/record";
const BACKOFF: &str = "capstan.dev/backoff";

/// Runs the cases that the environment selects, prints their counts, and fails if any did.
pub async fn run<F: Fixtures>(fixtures: F) -> Result<()> {
    let began = Instant::now();
    let selection = Selection::from_env()?;
    let jobs = case::number("CAPSTAN_JOBS")?.unwrap_or(10).max(1);
    let suite = Suite::start(fixtures).await?;
    let neighbour = Run::start(&suite, &[], true).await?;
    let report = async {
        suite
            .settle_neighbour(&neighbour)
            .await
            .context("creating the neighbouring cluster")?;
        suite.run_cases(&selection, jobs.try_into()?).await
    };
    let report = report.await;
    neighbour.clean().await?;
    let report = report?;
    say(&format!(
        "Conformance of {}, {selection}, in {:.0?}\n{report}",
        F::MANAGER,
        began.elapsed()
    ));
    report.verdict()
}

/// A plane with the provider installed and its webhooks served.
struct Site {
    provider: Provider,
    _webhooks: Manager,
}

impl Site {
    async fn start<F: Fixtures>(fixtures: &F) -> Result<Self> {
        let binary = tools::manager(F::MANAGER)?;
        let plane = Plane::builder()
            .core(Core::Crds(CoreVersion::V1_14))
            .start()
            .await?;
        fixtures.prepare(&plane).await?;
        let provider = plane.install(binary).await?;
        let webhooks = provider.webhook_server().args(F::FLAGS.iter().copied());
        let webhooks = webhooks.start().await?;
        Ok(Self {
            provider,
            _webhooks: webhooks,
        })
    }
}

/// Another tenant's finished cluster. It has no manager, so nothing may ever change it.
struct Neighbour {
    tenant: Tenant,
    objects: Vec<Value>,
    inventory: Vec<Resource>,
    requests: usize,
}

struct Suite<F> {
    fixtures: F,
    site: Site,
    /// Where clusters are moved to.
    target: OnceCell<Site>,
    neighbour: OnceCell<Neighbour>,
}

impl<F: Fixtures> Suite<F> {
    async fn start(fixtures: F) -> Result<Self> {
        let site = Site::start(&fixtures).await?;
        site.provider.plane().start_controller_manager()?;
        Ok(Self {
            fixtures,
            site,
            target: OnceCell::new(),
            neighbour: OnceCell::new(),
        })
    }

    async fn settle_neighbour(&self, run: &Run<'_, F>) -> Result<()> {
        run.guarded(run.play(Phase::Create)).await?;
        run.manager.kill();
        let neighbour = Neighbour {
            tenant: run.tenant.clone(),
            objects: run.objects().await?,
            inventory: run.inventory().await?,
            requests: run.tenant.cloud.count(|_| true),
        };
        ensure!(
            !neighbour.inventory.is_empty(),
            "the inventory of a finished cluster is empty"
        );
        self.neighbour
            .set(neighbour)
            .ok()
            .context("there is a neighbour already")
    }

    async fn run_cases(&self, selection: &Selection, jobs: usize) -> Result<Report> {
        let healthy = Run::start(self, &[], false).await?;
        let trace = healthy.guarded(trace::record(&healthy)).await;
        healthy.clean().await?;
        let trace = trace.context("the healthy run failed")?;
        let points: Vec<_> = trace.points.iter().map(ToString::to_string).collect();
        say(&format!(
            "The healthy run made these calls:\n  {}",
            points.join("\n  ")
        ));
        let all = case::list::<F>(&trace);
        let mut report = Report::new(&all);
        let batches = batch::pack(selection.choose(all)?);
        let again = self.run_batches(batches, jobs, &mut report).await;
        // Passes coalesce and faults divert them, so a write of the healthy run is not in every run.
        let alone = again.into_iter().map(|case| vec![vec![case]]).collect();
        for case in self.run_batches(alone, jobs, &mut report).await {
            report.add(&case, Outcome::Unreached);
        }
        Ok(report)
    }

    /// Returns the cases whose fault never happened.
    async fn run_batches(
        &self,
        batches: Vec<Batch>,
        jobs: usize,
        report: &mut Report,
    ) -> Vec<Case> {
        // Shared by a program's suites. An overloaded API server cannot renew the short Leases.
        static SLOTS: OnceLock<Semaphore> = OnceLock::new();
        let slots = SLOTS.get_or_init(|| Semaphore::new(jobs.min(Semaphore::MAX_PERMITS)));
        let (mut done, total, mut unreached) = (0_usize, batches.len(), Vec::new());
        let attempts = futures::stream::iter(&batches).map(|batch| async move {
            let _slot = slots.acquire().await;
            let mut outcomes = Vec::new();
            let ending = self.attempt(batch, &mut outcomes).await;
            (batch, outcomes, ending)
        });
        let mut attempts = attempts.buffer_unordered(jobs);
        while let Some((batch, mut outcomes, ending)) = attempts.next().await {
            let mut cases = batch.concat();
            if let Err(error) = ending {
                let met: Vec<_> = cases.drain(..outcomes.len().max(1)).collect();
                report.fail(&met, &error);
                outcomes = vec![Outcome::Unreached; cases.len()];
            }
            for (case, outcome) in cases.into_iter().zip(outcomes) {
                match outcome {
                    Outcome::Unreached => unreached.push(case),
                    outcome => report.add(&case, outcome),
                }
            }
            done += 1;
            if done.is_multiple_of(10) || done == total {
                say(&format!("{done} of {total} runs done"));
            }
        }
        unreached
    }

    async fn attempt(&self, batch: &Batch, outcomes: &mut Vec<Outcome>) -> Result<()> {
        let flags = batch.iter().flatten().next().map(trials::flags);
        let forges = batch
            .iter()
            .flatten()
            .any(|case| matches!(case, Case::RecordForged(..)));
        let run = Run::start(self, flags.unwrap_or_default(), forges).await?;
        let ending = run.guarded(trials::conduct(&run, batch, outcomes)).await;
        ending.and(run.clean().await)
    }

    /// The provider's namespaced kinds: all of them, until the neighbour has shown which are used.
    fn kinds(&self) -> Vec<Ref> {
        let crds = self.site.provider.crds().iter();
        let kinds = crds
            .filter(|crd| crd["spec"]["scope"] == "Namespaced")
            .filter_map(|crd| {
                let stored = items(crd, "/spec/versions")
                    .iter()
                    .find(|v| v["storage"] == true)?;
                let api_version = format!("{}/{}", text(crd, "/spec/group"), text(stored, "/name"));
                Some(Ref::new(
                    &api_version,
                    text(crd, "/spec/names/kind"),
                    "",
                    "",
                ))
            });
        let used = |kind: &Ref| {
            let has_one =
                |neighbour: &Neighbour| neighbour.objects.iter().any(|o| o["kind"] == *kind.kind);
            self.neighbour.get().is_none_or(has_one)
        };
        kinds.filter(used).collect()
    }
}

fn annotation<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][name].as_str()
}
