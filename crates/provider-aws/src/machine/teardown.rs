//! A machine's deletion.

use capstan_aws::Aws;
use capstan_aws::compute::Ec2Instance;
use capstan_reconcile::{Fault, Progress, Proof};

use super::controller::Machines;
use super::record::Record;
use super::{address, groups, host, membership, permission, title};
use crate::steps::Steps;

pub async fn destroy(
    machines: &Machines,
    aws: &Aws,
    proof: &Proof,
    record: &Record,
) -> Result<Progress, Fault> {
    let token = &proof.mark().token;
    let pending = |message: String| Ok(Progress::pending("Deleting", message, machines.poll));
    let (instances, is_foreign) = find(aws, proof, record).await?;

    // An instance costs money, so no other step's refusal keeps it running.
    let mut steps = Steps::default();
    let mut tidy = |outcome: Result<(), Fault>| steps.note(outcome.map(|()| Progress::Done));
    tidy(groups::return_interfaces(aws, proof, record, &instances).await)?;
    for instance in instances.iter().filter(|it| !it.is_ending()) {
        // Leaving first spares its clients an error, but an instance that ends leaves anyway.
        match membership::leave(aws, &record.balancers, instance).await {
            Err(Fault::Rejected(why)) => {
                tracing::warn!("The instance ends in its load balancer: {why}")
            }
            outcome => outcome?,
        }
        aws.terminate_instance(&instance.id).await?;
    }
    if let Some(instance) = instances.iter().find(|it| !it.is_terminated()) {
        return pending(format!("instance {} is shutting down", instance.id));
    }
    let was_launched = record.instance.is_some() || !instances.is_empty();
    match record.stash.remove(aws, proof).await {
        // The record names the data before it is stored, which may have been what was refused.
        outcome if !was_launched => tidy(permission::or_nothing(outcome))?,
        outcome => tidy(outcome)?,
    }
    let may_yet_show =
        instances.is_empty() && !is_foreign && !record.hints.was_seen && record.pool.is_none();
    if may_yet_show && machines.doubts.is_open(token) {
        return pending(
            "waiting to see whether EC2 shows an instance that was just launched".into(),
        );
    }
    if record.has_address {
        let (instance, doubt) = (
            record.instance.as_deref().filter(|_| !is_foreign),
            address::doubt(token),
        );
        match address::release(aws, proof, instance).await {
            Ok(true) => machines.doubts.set(&doubt, None),
            Ok(false) if machines.doubts.is_open(&doubt) => {
                return pending(
                    "waiting to see whether EC2 shows an address that was just allocated".into(),
                );
            }
            outcome => tidy(outcome.map(drop))?,
        }
    }
    if record.has_host {
        let known = record.hints.host.as_deref();
        tidy(host::release(aws, proof, known, was_launched).await)?;
    }
    steps.outcome().inspect(|_| {
        machines.doubts.forget(token);
        machines.doubts.forget(&address::doubt(token));
    })
}

/// The machine's instances, and whether the record names somebody else's.
async fn find(
    aws: &Aws,
    proof: &Proof,
    record: &Record,
) -> Result<(Vec<Ec2Instance>, bool), Fault> {
    let mut ours = match record.pool {
        Some(_) => Vec::new(),
        None => title::search(aws, proof, record).await?,
    };
    let unlisted = record
        .instance
        .as_ref()
        .filter(|id| ours.iter().all(|it| it.id != **id));
    if let Some(id) = unlisted
        && let Some(instance) = aws.instance(id).await?
    {
        if !title::judge(proof, record, &instance).may_destroy()? {
            return Ok((ours, true));
        }
        ours.push(instance);
    }
    Ok((ours, false))
}
