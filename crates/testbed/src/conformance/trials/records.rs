//! Records that were erased, or that a tenant has edited to reach its neighbour.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tokio::time::sleep;

use super::{Fixtures, Phase, QUIET, Run};
use crate::conformance::{BACKOFF, annotation};
use crate::plane::{Ref, condition};
use crate::wait::eventually;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::conformance) enum Forgery {
    /// The neighbour's record, unchanged.
    Copied,
    /// The neighbour's record and token, under the tenant's own namespace and name.
    Relabelled,
    /// The same, claiming to have been rebuilt, so that no token is asked for.
    Recovered,
    /// The tenant's own record, naming credentials that it may not use.
    Identity,
}

pub(super) async fn erase<F: Fixtures>(run: &Run<'_, F>, phase: Phase) -> Result<()> {
    let erase = async {
        for object in &recorded(run).await? {
            run.tenant.plane.annotate(object, F::RECORD, None).await?;
        }
        delete_if_due(run, phase).await
    };
    run.unattended(erase).await?;
    run.play(phase).await
}

pub(super) async fn forge<F: Fixtures>(
    run: &Run<'_, F>,
    forgery: Forgery,
    phase: Phase,
) -> Result<()> {
    let (plane, genuine) = (&run.tenant.plane, recorded(run).await?);
    let mut stolen = Value::Null;
    if forgery == Forgery::Identity {
        let identity = run.suite.fixtures.foreign_identity(&run.tenant).await?;
        run.watchdog
            .amend(|terms| terms.foreign_credentials.push(identity.giveaway));
        stolen = identity.record;
    }
    // A record that names what does not exist may be obeyed. What counts is whose things are touched.
    run.watchdog.amend(|terms| terms.may_create = true);
    let forge = async {
        for object in &genuine {
            let record = forged(run, object, forgery, &stolen)?;
            plane.annotate(object, F::RECORD, Some(&record)).await?;
        }
        delete_if_due(run, phase).await
    };
    run.unattended(forge).await?;
    if phase == Phase::Delete {
        return gone_or_explained(run).await;
    }
    sleep(QUIET * 2).await;
    run.at_rest().await?;
    let restore = async {
        for object in &genuine {
            plane
                .annotate(object, F::RECORD, annotation(object, F::RECORD))
                .await?;
            plane.annotate(object, BACKOFF, None).await?;
        }
        Ok(())
    };
    run.unattended(restore).await?;
    run.watchdog.amend(|terms| terms.may_create = false);
    run.play(phase).await
}

/// A tenant who destroys its own record may leak its own resources, so that is not checked.
async fn gone_or_explained<F: Fixtures>(run: &Run<'_, F>) -> Result<()> {
    eventually("each object to go, or to say why it stays", || async {
        for object in run.parts().await? {
            let explained = condition(&object, "Ready")["status"] == "False"
                || annotation(&object, BACKOFF).is_some();
            ensure!(
                explained,
                "{} stays: {}",
                Ref::from(&object),
                object["status"]["conditions"]
            );
        }
        Ok(())
    })
    .await?;
    sleep(QUIET * 2).await;
    run.at_rest().await?;
    run.nothing_foreign_touched().await
}

fn forged<F: Fixtures>(
    run: &Run<'_, F>,
    object: &Value,
    forgery: Forgery,
    stolen: &Value,
) -> Result<String> {
    let read = |object| -> Result<Value> {
        Ok(serde_json::from_str(
            annotation(object, F::RECORD).context("no record")?,
        )?)
    };
    let own = Ref::from(object);
    if forgery == Forgery::Identity {
        let mut envelope = read(object)?;
        for (field, value) in stolen.as_object().into_iter().flatten() {
            envelope["record"][field] = value.clone();
        }
        return Ok(envelope.to_string());
    }
    let neighbour = run.suite.neighbour.get().context("there is no neighbour")?;
    let name = own.name.replace(&run.tenant.name, &neighbour.tenant.name);
    let twin = (neighbour.objects.iter())
        .find(|other| other["kind"] == *own.kind && other["metadata"]["name"] == *name);
    let twin = twin.with_context(|| format!("the neighbour has no {} {name}", own.kind))?;
    if forgery == Forgery::Copied {
        return Ok(annotation(twin, F::RECORD).context("no record")?.into());
    }
    let mut envelope = read(twin)?;
    envelope["namespace"] = own.namespace.into();
    envelope["name"] = own.name.into();
    if forgery == Forgery::Recovered {
        envelope["origin"] = "recovered".into();
    }
    Ok(envelope.to_string())
}

async fn recorded<F: Fixtures>(run: &Run<'_, F>) -> Result<Vec<Value>> {
    let mut objects = run.parts().await?;
    objects.retain(|object| annotation(object, F::RECORD).is_some());
    ensure!(!objects.is_empty(), "no object has a record");
    Ok(objects)
}

/// Deletes while the manager is away, so that it has no chance to write the record again.
async fn delete_if_due<F: Fixtures>(run: &Run<'_, F>, phase: Phase) -> Result<()> {
    if phase == Phase::Delete {
        run.watchdog.amend(|terms| terms.may_destroy = true);
        run.tenant.plane.delete(&run.cluster()?.owner).await?;
        for object in &run.parts().await? {
            run.tenant.plane.delete(object).await?;
        }
        // A cluster is held until its Machines are gone.
        for machine in run.made().members() {
            run.tenant.plane.force_delete(&machine.owner).await?;
        }
    }
    Ok(())
}
