//! A ROSAControlPlane's spec in OCM's words.

use capstan_aws_api::{OperatorRoles, RosaControlPlane, RosaControlPlaneSpec};
use capstan_ocm::{CREATOR_ARN, Cluster, Release};
use capstan_reconcile::Fault;
use ipnet::IpNet;
use serde_json::{Value, json};

use super::inputs::{Placement, Roles};
use super::{Run, log_forwarders, ownership};
use crate::rosa::wire::{differing, without_blanks};

/// Spec fields that the API lets users edit, but that are sent only with the create.
const FIXED: &[(&str, &str)] = &[
    ("additionalTags", "/aws/tags"),
    ("availabilityZones", "/nodes/availability_zones"),
    (
        "defaultMachinePoolSpec.instanceType",
        "/nodes/compute_machine_type",
    ),
    (
        "defaultMachinePoolSpec.volumeSize",
        "/nodes/compute_root_volume",
    ),
    ("endpointAccess", "/api/listening"),
    ("etcdEncryptionKMSARN", "/aws/etcd_encryption"),
    ("installerRoleARN", "/aws/sts/role_arn"),
    ("network", "/network"),
    ("region", "/region"),
    ("rolesRef", "/aws/sts/operator_iam_roles"),
    ("subnets", "/aws/subnet_ids"),
    ("supportRoleARN", "/aws/sts/support_role_arn"),
    ("workerRoleARN", "/aws/sts/instance_iam_roles"),
];

impl Run<'_> {
    /// The body that creates the cluster.
    pub(super) fn request(
        &self,
        object: &RosaControlPlane,
        release: &Release,
    ) -> Result<Value, Fault> {
        let spec = &object.spec;
        let (roles, placement) = (self.inputs.roles.as_ref()?, self.inputs.placement.as_ref()?);
        for (field, list) in [
            ("subnets", &placement.subnets),
            ("availabilityZones", &placement.zones),
        ] {
            if list.is_empty() {
                return Err(invalid(format!(
                    "spec.{field} is empty; set it, or spec.rosaNetworkRef"
                )));
            }
        }
        let aws = &self.accounts.aws;
        let billing_account = match spec.billing_account.as_str() {
            "" => aws.account(),
            account => account,
        };
        let mut properties = ownership::properties(self.saved.proof.mark());
        properties.insert(CREATOR_ARN.into(), aws.principal_arn());
        properties.insert("provision_shard_id".into(), spec.provision_shard_id.clone());
        let is_fips = spec.fips == "Enabled";
        let mut body = json!({
            "name": spec.rosa_cluster_name,
            "domain_prefix": spec.domain_prefix,
            "product": {"id": "rosa"},
            "hypershift": {"enabled": true},
            "multi_az": true,
            "disable_user_workload_monitoring": true,
            "version": {"id": release.id()},
            "properties": properties,
            "fips": is_fips,
            "etcd_encryption": is_fips || !spec.etcd_encryption_kms_arn.is_empty(),
            "external_auth_config": {"enabled": spec.enable_external_auth_providers.then_some(true)},
            "control_plane": {"log_forwarders": {"items": log_forwarders::wanted(spec)}},
            "aws": {
                "account_id": aws.account(),
                "billing_account_id": billing_account,
                "private_link": is_private(spec).then_some(true),
                "sts": {"auto_mode": true, "oidc_config": {"id": roles.oidc_id}},
            },
        });
        add(&mut body, fixed(spec, Some(roles), Some(placement))?);
        add(&mut body, changeable(spec)?);
        if spec.channel.is_empty() {
            body["version"]["channel_group"] = release.channel_group().into();
        }
        Ok(without_blanks(body))
    }

    /// The spec fields that have been edited in vain since the cluster was made.
    pub(super) fn unapplied(
        &self,
        spec: &RosaControlPlaneSpec,
        cluster: &Cluster,
    ) -> Result<Vec<&'static str>, Fault> {
        let (roles, placement) = (self.inputs.roles.as_ref(), self.inputs.placement.as_ref());
        let wanted = without_blanks(fixed(spec, roles.ok(), placement.ok())?);
        Ok(differing(FIXED, &wanted, &cluster.json))
    }
}

pub fn is_private(spec: &RosaControlPlaneSpec) -> bool {
    spec.endpoint_access == "Private"
}

/// What OCM lets us change later. An empty value clears the setting, and `null` leaves it alone.
pub fn changeable(spec: &RosaControlPlaneSpec) -> Result<Value, Fault> {
    let registries = spec.cluster_registry_config.clone().unwrap_or_default();
    let sources = registries.registry_sources.unwrap_or_default();
    let for_import = registries.allowed_registries_for_import.iter();
    let for_import =
        for_import.map(|it| json!({"domain_name": it.domain_name, "insecure": it.insecure}));
    let mut body = json!({
        "aws": {"audit_log": {"role_arn": spec.audit_log_role_arn}},
        "registry_config": {
            "additional_trusted_ca": registries.additional_trusted_cas,
            "allowed_registries_for_import": for_import.collect::<Vec<_>>(),
            "registry_sources": {
                "allowed_registries": sources.allowed_registries,
                "blocked_registries": sources.blocked_registries,
                "insecure_registries": sources.insecure_registries,
            },
        },
    });
    if !spec.channel.is_empty() {
        body["channel"] = json!(spec.channel);
    } else if !spec.channel_group.is_empty() {
        body["version"] = json!({"channel_group": spec.channel_group});
    }
    if let Some(auto_node) = &spec.auto_node {
        let is_enabled = auto_node.mode == "Enabled";
        if is_enabled && auto_node.role_arn.is_empty() {
            return Err(invalid(
                "spec.autoNode.roleARN is needed while the mode is Enabled".into(),
            ));
        }
        body["auto_node"] = json!({"mode": if is_enabled { "enabled" } else { "disabled" }});
        if is_enabled {
            body["aws"]["auto_node"] = json!({"role_arn": auto_node.role_arn});
        }
    }
    Ok(body)
}

fn fixed(
    spec: &RosaControlPlaneSpec,
    roles: Option<&Roles>,
    placement: Option<&Placement>,
) -> Result<Value, Fault> {
    let (network, pool) = (
        spec.network.clone().unwrap_or_default(),
        &spec.default_machine_pool_spec,
    );
    let mut body = json!({
        "region": {"id": spec.region},
        "api": {"listening": if is_private(spec) { "internal" } else { "external" }},
        "network": {
            "machine_cidr": cidr("machineCIDR", &network.machine_cidr)?,
            "pod_cidr": cidr("podCIDR", &network.pod_cidr)?,
            "service_cidr": cidr("serviceCIDR", &network.service_cidr)?,
            "host_prefix": network.host_prefix,
            "type": network.network_type,
        },
        "nodes": {
            "compute_machine_type": {"id": pool.instance_type},
            "compute_root_volume": {"aws": {"size": pool.volume_size}},
        },
        "aws": {
            "tags": spec.additional_tags,
            "etcd_encryption": {"kms_key_arn": spec.etcd_encryption_kms_arn},
        },
    });
    if let Some(limits) = &pool.autoscaling {
        body["nodes"]["autoscale_compute"] =
            json!({"min_replicas": limits.min_replicas, "max_replicas": limits.max_replicas});
    }
    if let Some(Placement { subnets, zones }) = placement {
        body["aws"]["subnet_ids"] = json!(subnets);
        body["nodes"]["availability_zones"] = json!(zones);
        if pool.autoscaling.is_none() && zones.len() > 1 {
            body["nodes"]["compute"] = zones.len().into();
        }
    }
    if let Some(roles) = roles {
        body["aws"]["sts"] = json!({
            "role_arn": roles.installer,
            "support_role_arn": roles.support,
            "instance_iam_roles": {"worker_role_arn": roles.worker},
            "operator_iam_roles": operator_roles(&roles.operators),
        });
    }
    Ok(body)
}

fn operator_roles(roles: &OperatorRoles) -> Value {
    let all = [
        (
            "openshift-ingress-operator",
            "cloud-credentials",
            &roles.ingress_arn,
        ),
        (
            "openshift-image-registry",
            "installer-cloud-credentials",
            &roles.image_registry_arn,
        ),
        (
            "openshift-cluster-csi-drivers",
            "ebs-cloud-credentials",
            &roles.storage_arn,
        ),
        (
            "openshift-cloud-network-config-controller",
            "cloud-credentials",
            &roles.network_arn,
        ),
        (
            "kube-system",
            "kube-controller-manager",
            &roles.kube_cloud_controller_arn,
        ),
        ("kube-system", "kms-provider", &roles.kms_provider_arn),
        (
            "kube-system",
            "control-plane-operator",
            &roles.control_plane_operator_arn,
        ),
        (
            "kube-system",
            "capa-controller-manager",
            &roles.node_pool_management_arn,
        ),
    ];
    let role =
        |(namespace, name, arn)| json!({"namespace": namespace, "name": name, "role_arn": arn});
    all.into_iter().map(role).collect()
}

fn add(body: &mut Value, more: Value) {
    json_patch::merge(body, &more);
}

fn cidr(field: &str, text: &str) -> Result<Option<String>, Fault> {
    if text.is_empty() {
        return Ok(None);
    }
    let block: IpNet = text.trim().parse().map_err(|_| {
        invalid(format!(
            "spec.network.{field} is {text:?}; write a block such as 10.0.0.0/16"
        ))
    })?;
    Ok(Some(block.trunc().to_string()))
}

fn invalid(message: String) -> Fault {
    Fault::rejected("InvalidConfiguration", message)
}
