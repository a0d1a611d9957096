//! The steps of one run, in order.

use capstan_api::meta::controller_reference;
use capstan_arm::Arm;
use capstan_azure_api::cluster::AzureCluster;
use capstan_azure_api::{Gates, canonical_location};
use capstan_reconcile::{Fault, Pass, Progress, Saved};

use super::build::{Build, both};
use super::layout::Layout;
use super::record::Record;
use super::stage::{PRUNING_FIRST, PRUNING_LAST};
use super::{Inputs, report};

pub async fn converge(
    pass: &Pass,
    arm: &Arm,
    saved: &Saved<Record>,
    object: &mut AzureCluster,
    inputs: &Inputs,
    gates: Gates,
) -> Result<Progress, Fault> {
    let setting = &inputs.setting;
    let owner = controller_reference(&*object, "v1beta1");
    if let Some(secret) = &inputs.secret {
        let written = secret.write(pass.writer(), arm.account(), &setting.cluster, &owner);
        written.await?;
    }
    let zones = match object.spec.extended_location {
        Some(_) => Vec::new(),
        None => arm
            .skus(&canonical_location(&object.spec.location))
            .await?
            .zones(),
    };
    report::failure_domains(object, &zones);
    report::prepare(&mut object.spec, setting, arm.account());

    let spec = object.spec.clone();
    let layout = Layout::new(&spec, setting, &zones);
    let build = Build {
        pass,
        arm,
        saved,
        inputs,
        layout: &layout,
        additional_tags: &spec.additional_tags,
        owner,
        applied_rules: report::applied_rules(&object.metadata, &layout),
        settled: Default::default(),
    };
    // What cannot be removed yet must not hold up what is to be added.
    let pruned = match build.prune(PRUNING_FIRST).await {
        Err(Fault::Halted) => return Err(Fault::Halted),
        pruned => pruned,
    };
    let built = build.run().await;
    report::findings(object, &layout, &build.settled.lock(), gates);
    let built = built?;
    if built != Progress::Done {
        return Ok(both(built, pruned?));
    }
    inputs.news.tagged(&spec.additional_tags);
    let endpoint = report::endpoint(&mut object.spec, setting);
    if endpoint.is_ok() {
        pass.provisioned();
    }
    match pruned? {
        Progress::Done => match build.prune(PRUNING_LAST).await? {
            Progress::Done => endpoint.map(|()| Progress::Done),
            pending => Ok(pending),
        },
        pending => Ok(pending),
    }
}
