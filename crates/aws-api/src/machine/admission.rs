use capstan_api::Admission;
use capstan_api::admission::{
    Refusal, Request, Verdict, immutable, immutable_template, set_default,
};
use serde_json::Value;

use super::{
    AwsMachine, AwsMachineSpec, AwsMachineTemplate, CloudInit, DEFAULT_IGNITION_VERSION,
    IGNITION_IN_BUCKET, IGNITION_IN_USER_DATA, InstanceMetadataOptions, SECRETS_MANAGER,
};
use crate::Gates;
use crate::admission::rules::Rules;

/// Name, role, machine, two for the cluster and three for the mark.
const OWN_TAGS: usize = 8;
const IN_TEMPLATE: &str = "spec.template.spec";

pub(crate) fn admit(admission: Admission, gates: Gates) -> Admission {
    admission
        .defaults::<AwsMachine>(defaults)
        .validates(move |it: &AwsMachine| machine(&it.spec, gates), change)
        .validates(
            move |it: &AwsMachineTemplate| template(it, gates),
            template_change,
        )
}

fn defaults(_: &Request, object: &mut Value) {
    if object["spec"]["ignition"].is_object() {
        set_default(object, "spec.ignition.storageType", IGNITION_IN_BUCKET);
        if object["spec"]["ignition"]["storageType"] != IGNITION_IN_USER_DATA {
            set_default(object, "spec.ignition.version", DEFAULT_IGNITION_VERSION);
        }
    } else if object["spec"]["cloudInit"]["insecureSkipSecretsManager"] != true {
        set_default(
            object,
            "spec.cloudInit.secureSecretsBackend",
            SECRETS_MANAGER,
        );
    }
}

fn machine(spec: &AwsMachineSpec, gates: Gates) -> Verdict {
    let mut rules = check("spec", spec, gates);
    let throughput = spec.root_volume.as_ref().and_then(|it| it.throughput);
    rules.require(
        throughput.is_none_or(|it| (125..=2000).contains(&it)),
        "spec.rootVolume.throughput",
        "must be between 125 and 2000 MiB/s",
    );
    rules.verdict()
}

fn template(template: &AwsMachineTemplate, gates: Gates) -> Verdict {
    let spec = &template.spec.template.spec;
    let mut rules = check(IN_TEMPLATE, spec, gates);
    for (field, is_set) in [
        ("providerID", spec.provider_id.is_some()),
        ("instanceID", spec.instance_id.is_some()),
        (
            "cloudInit.secretPrefix",
            !spec.cloud_init.secret_prefix.is_empty(),
        ),
        ("cloudInit.secretCount", spec.cloud_init.secret_count != 0),
    ] {
        let message = "belongs to one machine, and cannot be set in a template";
        rules.require(!is_set, &format!("{IN_TEMPLATE}.{field}"), message);
    }
    let has_host = spec.host_id.is_some() || spec.dynamic_host_allocation.is_some();
    rules.require(
        has_host || spec.host_affinity != "host",
        &format!("{IN_TEMPLATE}.hostID"),
        "is required when hostAffinity is host, unless dynamicHostAllocation is set",
    );
    rules.verdict()
}

fn check(at: &str, spec: &AwsMachineSpec, gates: Gates) -> Rules {
    let mut rules = Rules::default();
    let field = |name: &str| format!("{at}.{name}");
    if let Some(volume) = &spec.root_volume {
        rules.volume(&field("rootVolume"), volume);
    }
    rules.extra_volumes(&field("nonRootVolumes"), &spec.non_root_volumes);
    rules.ssh_key(&field("sshKeyName"), spec.ssh_key_name.as_deref());
    rules.references(
        &field("additionalSecurityGroups"),
        &spec.additional_security_groups,
    );
    rules.tags(&field("additionalTags"), &spec.additional_tags, OWN_TAGS);
    if let Some(pool) = &spec.elastic_ip_pool {
        rules.elastic_ip_pool(&field("elasticIpPool"), pool);
    }
    if let Some(ignition) = &spec.ignition {
        rules.ignition(&field("ignition"), ignition, gates);
    }
    for (name, is_wrong, message) in conflicts(spec) {
        rules.require(!is_wrong, &field(name), message);
    }
    rules
}

/// Each field that others can rule out, whether they do, and why.
fn conflicts(spec: &AwsMachineSpec) -> Vec<(&'static str, bool, &'static str)> {
    let init = &spec.cloud_init;
    let (has_prefix, has_count) = (!init.secret_prefix.is_empty(), init.secret_count != 0);
    let has_backend = !init.secure_secrets_backend.is_empty();
    let skips = init.insecure_skip_secrets_manager;
    let skipped = "cannot be set with insecureSkipSecretsManager";
    let preference = spec.capacity_reservation_preference.0.as_str();
    let only_reserved = preference == "CapacityReservationsOnly";
    let is_reserved = spec.capacity_reservation_id.is_some();
    let (has_host, allocates) = (
        spec.host_id.is_some(),
        spec.dynamic_host_allocation.is_some(),
    );
    let (is_shared, is_bound) = (spec.tenancy != "host", spec.host_affinity == "host");
    let (lends, needs_new) = (
        !spec.network_interfaces.is_empty(),
        "applies only to a new interface; remove it or networkInterfaces",
    );
    let needs_host = "needs tenancy: host";
    vec![
        (
            "publicIP",
            lends && spec.public_ip == Some(true) && spec.elastic_ip_pool.is_none(),
            needs_new,
        ),
        (
            "networkInterfaceType",
            lends && spec.network_interface_type == "efa",
            needs_new,
        ),
        (
            "assignPrimaryIPv6",
            lends && spec.assign_primary_ipv6 == "enabled",
            needs_new,
        ),
        ("cloudInit.secretPrefix", skips && has_prefix, skipped),
        ("cloudInit.secretCount", skips && has_count, skipped),
        (
            "cloudInit.secureSecretsBackend",
            skips && has_backend,
            skipped,
        ),
        (
            "cloudInit.secretCount",
            has_prefix != has_count,
            "must be set together with secretPrefix",
        ),
        (
            "cloudInit",
            spec.ignition.is_some() && *init != CloudInit::default(),
            "cannot be set with ignition",
        ),
        (
            "elasticIpPool",
            spec.elastic_ip_pool.is_some() && spec.public_ip != Some(true),
            "needs publicIP: true",
        ),
        (
            "marketType",
            spec.spot_market_options.is_some()
                && !["", "Spot"].contains(&spec.market_type.as_str()),
            "must be Spot, or left out, when spotMarketOptions is set",
        ),
        (
            "capacityReservationId",
            spec.market_type == "CapacityBlock" && !is_reserved,
            "is required when marketType is CapacityBlock",
        ),
        (
            "capacityReservationPreference",
            is_reserved && !only_reserved && !preference.is_empty(),
            "must be CapacityReservationsOnly, or left out, when capacityReservationId is set",
        ),
        (
            "capacityReservationPreference",
            only_reserved && spec.is_spot(),
            "cannot be CapacityReservationsOnly for a Spot instance",
        ),
        (
            "placementGroupPartition",
            spec.placement_group_partition != 0 && spec.placement_group_name.is_empty(),
            "needs placementGroupName",
        ),
        (
            "hostID",
            has_host && allocates,
            "cannot be set with dynamicHostAllocation",
        ),
        ("hostID", has_host && is_shared, needs_host),
        ("hostAffinity", is_bound && is_shared, needs_host),
        ("dynamicHostAllocation", allocates && is_shared, needs_host),
        (
            "dynamicHostAllocation",
            allocates && !is_bound,
            "needs hostAffinity: host",
        ),
    ]
}

fn change(_: &Request, old: &AwsMachine, new: &AwsMachine) -> Vec<Refusal> {
    immutable("spec", &fixed_part(&old.spec), &fixed_part(&new.spec))
}

fn fixed_part(spec: &AwsMachineSpec) -> AwsMachineSpec {
    let mut spec = spec.clone();
    (spec.provider_id, spec.instance_id) = (None, None);
    spec.additional_tags.clear();
    spec.additional_security_groups.clear();
    spec.cloud_init = CloudInit {
        insecure_skip_secrets_manager: spec.cloud_init.insecure_skip_secrets_manager,
        ..CloudInit::default()
    };
    // Spelling out the defaults changes nothing.
    let options = &mut spec.instance_metadata_options;
    options.get_or_insert_with(InstanceMetadataOptions::standard);
    spec
}

fn template_change(
    request: &Request,
    old: &AwsMachineTemplate,
    new: &AwsMachineTemplate,
) -> Vec<Refusal> {
    let (mut old, new) = (old.spec.template.spec.clone(), &new.spec.template.spec);
    // Templates that predate this field may gain it.
    if old.instance_metadata_options.is_none() {
        old.instance_metadata_options = new.instance_metadata_options.clone();
    }
    immutable_template(request, &old, new)
}
