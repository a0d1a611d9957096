//! What must hold at the end of each phase.

use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use tokio::time::sleep;

use super::run::{QUIET, Run, sorted};
use super::{BACKOFF, Fixtures, Phase, Resource, Tenant, annotation};
use crate::plane::{Ref, condition, is_provisioned};
use crate::wait::{eventually, within};

const ROUNDS_TO_COME_TO_REST: usize = 10;

impl<F: Fixtures> Run<'_, F> {
    /// Waits until objects and cloud are as asked, and then until the manager is at rest.
    pub async fn converged(&self, after: Phase) -> Result<()> {
        let made = self.made();
        within(self.patience.get(), "convergence", || async {
            sleep(QUIET / 4).await;
            let cloud = self.suite.fixtures.verify(&self.tenant, after).await;
            let objects = self.objects().await?;
            for wanted in made.awaited().map(Ref::from) {
                let object = objects.iter().find(|object| {
                    Ref::from(*object).name == wanted.name && object["kind"] == *wanted.kind
                });
                let object = object.with_context(|| format!("{wanted} is gone"))?;
                let ready = condition(object, "Ready");
                ensure!(
                    is_provisioned(object) && (ready.is_null() || ready["status"] == "True"),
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
            let objects = self.parts().await?;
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
        for object in &self.made().referenced {
            self.tenant.plane.delete(object).await?;
            self.tenant.plane.wait_gone(object).await?;
        }
        let left = self.inventory().await?;
        ensure!(left.is_empty(), "leaked: {left:?}");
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
            calls = self.names_of_calls_since(since);
            if calls.is_empty() {
                return Ok(());
            }
        }
        Err(anyhow!("the manager never came to rest: {calls:?}"))
    }

    pub fn nothing_duplicated(&self, inventory: &[Resource]) -> Result<()> {
        if let Some(neighbour) = self.suite.neighbour.get() {
            let (ours, theirs) = (
                names(inventory, &self.tenant),
                names(&neighbour.inventory, &neighbour.tenant),
            );
            ensure!(
                ours == theirs,
                "duplicated or missing: the cloud has {ours:?}, not {theirs:?}"
            );
        }
        Ok(())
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
}

fn names(inventory: &[Resource], tenant: &Tenant) -> Vec<String> {
    sorted(
        inventory
            .iter()
            .map(|it| it.name.replace(&tenant.name, "*"))
            .collect(),
    )
}
