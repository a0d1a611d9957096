use capstan_api::admission::{Refusal, Request, Verdict, immutable, set_default};
use serde_json::{Value, json};

use super::rules::{Rules, arn_resource};
use crate::{IdentityRef, RosaControlPlane, RosaControlPlaneSpec};

pub(super) fn defaults(_: &Request, object: &mut Value) {
    set_default(object, "spec.identityRef", json!(IdentityRef::controller()));
}

pub(super) fn check(control_plane: &RosaControlPlane) -> Verdict {
    let (spec, mut rules) = (&control_plane.spec, Rules::default());
    rules.version("spec.version", &spec.version);
    rules.tags("spec.additionalTags", &spec.additional_tags, 0);
    rules.autoscaling(
        "spec.defaultMachinePoolSpec.autoscaling",
        spec.default_machine_pool_spec.autoscaling.as_ref(),
    );
    rules.require(
        spec.enable_external_auth_providers || spec.external_auth_providers.is_empty(),
        "spec.externalAuthProviders",
        "needs enableExternalAuthProviders: true",
    );
    let registries = spec.cluster_registry_config.as_ref();
    let sources = registries.and_then(|it| it.registry_sources.as_ref());
    rules.require(
        sources
            .is_none_or(|it| it.allowed_registries.is_empty() || it.blocked_registries.is_empty()),
        "spec.clusterRegistryConfig.registrySources",
        "takes allowedRegistries or blockedRegistries, not both",
    );
    encryption(&mut rules, spec);
    roles(&mut rules, spec);
    network(&mut rules, spec);
    rules.verdict()
}

pub(super) fn change(_: &Request, old: &RosaControlPlane, new: &RosaControlPlane) -> Vec<Refusal> {
    let (channel, offered) = (&new.spec.channel, &old.status.available_channels);
    let is_new = !channel.is_empty() && *channel != old.spec.channel;
    let mut rules = Rules::default();
    rules.require(
        !is_new || offered.is_empty() || offered.contains(channel),
        "spec.channel",
        format!("must be one of {}", offered.join(", ")),
    );
    let mut refusals = rules.refusals();
    // The CRD's own rules do not run when a field is added or removed.
    if !old.status.id.is_empty() {
        let (old, new) = (&old.spec, &new.spec);
        for (field, old, new) in [
            (
                "spec.billingAccount",
                &old.billing_account,
                &new.billing_account,
            ),
            ("spec.domainPrefix", &old.domain_prefix, &new.domain_prefix),
            (
                "spec.provisionShardID",
                &old.provision_shard_id,
                &new.provision_shard_id,
            ),
        ] {
            refusals.extend(immutable(field, old, new));
        }
    }
    refusals
}

fn encryption(rules: &mut Rules, spec: &RosaControlPlaneSpec) {
    const FIELD: &str = "spec.etcdEncryptionKMSARN";
    let key = &spec.etcd_encryption_kms_arn;
    if key.is_empty() {
        let message = "is required when fips is Enabled";
        rules.require(spec.fips != "Enabled", FIELD, message);
    } else {
        rules.require(
            arn_resource(key, "kms").is_some_and(|it| it.starts_with("key/")),
            FIELD,
            "must be the ARN of a key, as in arn:aws:kms:REGION:ACCOUNT:key/ID",
        );
    }
}

fn roles(rules: &mut Rules, spec: &RosaControlPlaneSpec) {
    let it = &spec.roles_ref;
    let fields = [
        ("oidcID", &spec.oidc_id),
        ("installerRoleARN", &spec.installer_role_arn),
        ("supportRoleARN", &spec.support_role_arn),
        ("workerRoleARN", &spec.worker_role_arn),
        ("rolesRef.ingressARN", &it.ingress_arn),
        ("rolesRef.imageRegistryARN", &it.image_registry_arn),
        ("rolesRef.storageARN", &it.storage_arn),
        ("rolesRef.networkARN", &it.network_arn),
        (
            "rolesRef.kubeCloudControllerARN",
            &it.kube_cloud_controller_arn,
        ),
        (
            "rolesRef.nodePoolManagementARN",
            &it.node_pool_management_arn,
        ),
        (
            "rolesRef.controlPlaneOperatorARN",
            &it.control_plane_operator_arn,
        ),
        ("rolesRef.kmsProviderARN", &it.kms_provider_arn),
    ];
    let fields = fields.map(|(name, value)| (name, !value.is_empty()));
    let referred = spec.rosa_role_config_ref.is_some();
    either(rules, "rosaRoleConfigRef", referred, &fields);
}

fn network(rules: &mut Rules, spec: &RosaControlPlaneSpec) {
    let fields = [
        ("subnets", !spec.subnets.is_empty()),
        ("availabilityZones", !spec.availability_zones.is_empty()),
    ];
    let referred = spec.rosa_network_ref.is_some();
    either(rules, "rosaNetworkRef", referred, &fields);
}

/// Asks for the reference, or else for all of the fields that it stands for.
fn either(rules: &mut Rules, reference: &str, referred: bool, fields: &[(&str, bool)]) {
    let message = match referred {
        true => format!("cannot be set together with {reference}"),
        false => format!("is required unless {reference} is set"),
    };
    for (name, is_set) in fields {
        rules.require(*is_set != referred, &format!("spec.{name}"), &message);
    }
}
