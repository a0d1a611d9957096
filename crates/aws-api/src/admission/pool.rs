use std::time::Duration;

use capstan_api::admission::{Refusal, Request, Verdict, immutable, set_default};
use capstan_api::duration;
use serde_json::{Value, json};

use super::rules::Rules;
use crate::RosaMachinePool;

const GRACE_PERIOD: &str = "spec.nodeDrainGracePeriod";
const LONGEST_GRACE: Duration = Duration::from_hours(168);

pub(super) fn defaults(_: &Request, object: &mut Value) {
    set_default(object, GRACE_PERIOD, "0s");
    let one_by_one = json!({"maxUnavailable": 0, "maxSurge": 1});
    set_default(object, "spec.updateConfig.rollingUpdate", one_by_one);
}

pub(super) fn check(pool: &RosaMachinePool) -> Verdict {
    let (spec, mut rules) = (&pool.spec, Rules::default());
    if !spec.version.is_empty() {
        rules.version("spec.version", &spec.version);
    }
    match duration::parse(&spec.node_drain_grace_period) {
        Ok(grace) => rules.require(grace <= LONGEST_GRACE, GRACE_PERIOD, "is at most 168h"),
        Err(error) => rules.require(false, GRACE_PERIOD, error),
    }
    rules.tags("spec.additionalTags", &spec.additional_tags, 0);
    rules.autoscaling("spec.autoscaling", spec.autoscaling.as_ref());
    rules.verdict()
}

pub(super) fn change(_: &Request, old: &RosaMachinePool, new: &RosaMachinePool) -> Vec<Refusal> {
    let (old, new) = (&old.spec, &new.spec);
    let groups = immutable(
        "spec.additionalSecurityGroups",
        &old.additional_security_groups,
        &new.additional_security_groups,
    );
    let tags = immutable(
        "spec.additionalTags",
        &old.additional_tags,
        &new.additional_tags,
    );
    [groups, tags].concat()
}
