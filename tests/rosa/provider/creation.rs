//! From a spec to a cluster.

use anyhow::{Context, Result};
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::{condition, text};
use capstan_tests_rosa::Bed;
use capstan_tests_rosa::manifests::{INFRASTRUCTURE, object, operator_roles, role_arn};
use serde_json::{Value, json};

use crate::includes;

fn sent(bed: &Bed, name: &str) -> Result<Value> {
    let mut bodies = bed.ocm.mutations().into_iter().map(|call| call.body);
    bodies
        .find(|body| body["name"] == name)
        .context("no create was sent")
}

pub async fn a_full_spec_reaches_ocm_and_then_nothing_is_written(
    ledger: &mut Ledger,
) -> Result<()> {
    let bed = Bed::new("fields").await?;
    let role = |name| role_arn(bed.aws.id(), name);
    let key = "arn:aws:kms:us-east-1:111122223333:key/etcd";
    let spec = json!({
        "domainPrefix": "shop",
        "subnets": ["subnet-a", "subnet-b"],
        "availabilityZones": ["us-east-1a", "us-east-1b"],
        "billingAccount": "111122223333",
        "endpointAccess": "Private",
        "fips": "Enabled",
        "etcdEncryptionKMSARN": key,
        "auditLogRoleARN": role("audit"),
        "provisionShardID": "shard-7",
        "additionalTags": {"team": "a b+c@d", "blank": ""},
        "identityRef": {"kind": "AWSClusterControllerIdentity", "name": "default"},
        "network": {
            "machineCIDR": "10.1.2.3/16", "podCIDR": "10.132.0.0/14", "serviceCIDR": "172.31.0.0/16",
            "hostPrefix": 24, "networkType": "Other",
        },
        "defaultMachinePoolSpec": {
            "instanceType": "r5.xlarge", "volumeSize": 75,
            "autoscaling": {"minReplicas": 2, "maxReplicas": 6},
        },
        "clusterRegistryConfig": {
            "additionalTrustedCAs": {"registry.example": "PEM"},
            "allowedRegistriesForImport": [{"domainName": "registry.example:5000", "insecure": true}],
            "registrySources": {"blockedRegistries": ["bad.example"], "insecureRegistries": ["old.example"]},
        },
        "autoNode": {"mode": "Enabled", "roleARN": role("karpenter")},
        "cloudWatchlogForwarder": {
            "applications": ["kube-scheduler"], "groupLogIDs": ["api"], "cloudWatchLogRoleArn": role("logs"), "cloudWatchLogGroupName": "shop",
        },
        "s3LogForwarder": {"applications": ["etcd"], "groupLogIDs": ["authentication"], "s3ConfigBucketName": "logs", "s3ConfigBucketPrefix": "shop"},
    });
    bed.ocm.hold(true);
    let rosa = bed.begin("web", spec).await?;
    let progress = bed
        .says(&rosa.control_plane, "ROSAControlPlaneReady", "Installing")
        .await?;
    assert!(progress.contains("validating"), "{progress}");
    bed.ocm.hold(false);
    let object = bed.ready(&rosa.control_plane).await?;

    let operator =
        |namespace, name, arn| json!({"namespace": namespace, "name": name, "role_arn": role(arn)});
    let operators = json!([
        operator("openshift-ingress-operator", "cloud-credentials", "ingress"),
        operator(
            "openshift-image-registry",
            "installer-cloud-credentials",
            "imageRegistry"
        ),
        operator(
            "openshift-cluster-csi-drivers",
            "ebs-cloud-credentials",
            "storage"
        ),
        operator(
            "openshift-cloud-network-config-controller",
            "cloud-credentials",
            "network"
        ),
        operator(
            "kube-system",
            "kube-controller-manager",
            "kubeCloudController"
        ),
        operator("kube-system", "kms-provider", "kmsProvider"),
        operator(
            "kube-system",
            "control-plane-operator",
            "controlPlaneOperator"
        ),
        operator(
            "kube-system",
            "capa-controller-manager",
            "nodePoolManagement"
        ),
    ]);
    let aws = json!({
        "account_id": bed.aws.id(),
        "billing_account_id": "111122223333",
        "private_link": true,
        "subnet_ids": ["subnet-a", "subnet-b"],
        "tags": {"team": "a b+c@d", "blank": ""},
        "etcd_encryption": {"kms_key_arn": key},
        "audit_log": {"role_arn": role("audit")},
        "auto_node": {"role_arn": role("karpenter")},
        "sts": {
            "role_arn": role("installer"),
            "support_role_arn": role("support"),
            "instance_iam_roles": {"worker_role_arn": role("worker")},
            "oidc_config": {"id": "oidc"},
            "operator_iam_roles": operators,
        },
    });
    let forwarders = json!([
        {"cloudwatch": {"log_distribution_role_arn": role("logs"), "log_group_name": "shop"}, "groups": [{"id": "api"}]},
        {"s3": {"bucket_name": "logs", "bucket_prefix": "shop"}, "applications": ["etcd"]},
    ]);
    let expected = json!({
        "domain_prefix": "shop",
        "region": {"id": "us-east-1"},
        "version": {"id": "openshift-v4.17.1"},
        "api": {"listening": "internal"},
        "fips": true,
        "etcd_encryption": true,
        "properties": {"provision_shard_id": "shard-7", "capstan_namespace": bed.namespace, "capstan_name": "web"},
        "network": {
            "machine_cidr": "10.1.0.0/16", "pod_cidr": "10.132.0.0/14", "service_cidr": "172.31.0.0/16",
            "host_prefix": 24, "type": "Other",
        },
        "nodes": {
            "availability_zones": ["us-east-1a", "us-east-1b"],
            "compute_machine_type": {"id": "r5.xlarge"},
            "compute_root_volume": {"aws": {"size": 75}},
            "autoscale_compute": {"min_replicas": 2, "max_replicas": 6},
        },
        "registry_config": {
            "additional_trusted_ca": {"registry.example": "PEM"},
            "allowed_registries_for_import": [{"domain_name": "registry.example:5000", "insecure": true}],
            "registry_sources": {"blocked_registries": ["bad.example"], "insecure_registries": ["old.example"]},
        },
        "auto_node": {"mode": "enabled"},
        "control_plane": {"log_forwarders": {"items": forwarders}},
        "aws": aws,
    });
    let request = sent(&bed, "web")?;
    includes(&request, &expected)?;
    (ledger.of(&object))
        .mapped(
            &request,
            &[
                ("rosaClusterName", "name"),
                ("additionalTags", "aws.tags"),
                ("network.hostPrefix", "network.host_prefix"),
                (
                    "defaultMachinePoolSpec.volumeSize",
                    "nodes.compute_root_volume.aws.size",
                ),
                (
                    "defaultMachinePoolSpec.autoscaling.minReplicas",
                    "nodes.autoscale_compute.min_replicas",
                ),
                (
                    "defaultMachinePoolSpec.autoscaling.maxReplicas",
                    "nodes.autoscale_compute.max_replicas",
                ),
                (
                    "clusterRegistryConfig.allowedRegistriesForImport[].insecure",
                    "registry_config.allowed_registries_for_import[].insecure",
                ),
            ],
        )
        .carried(
            &[
                "auditLogRoleARN",
                "autoNode.roleARN",
                "availabilityZones",
                "billingAccount",
                "cloudWatchlogForwarder",
                "clusterRegistryConfig.additionalTrustedCAs",
                "clusterRegistryConfig.allowedRegistriesForImport[].domainName",
                "clusterRegistryConfig.registrySources",
                "defaultMachinePoolSpec.instanceType",
                "domainPrefix",
                "etcdEncryptionKMSARN",
                "installerRoleARN",
                "network.networkType",
                "network.podCIDR",
                "network.serviceCIDR",
                "oidcID",
                "provisionShardID",
                "region",
                "rolesRef",
                "s3LogForwarder",
                "subnets",
                "supportRoleARN",
                "version",
                "workerRoleARN",
            ],
            &request.to_string(),
        )
        .carried(
            &["controlPlaneEndpoint"],
            text(&bed.in_ocm("web")?, "/api/url"),
        )
        .shown("autoNode.mode", request["auto_node"]["mode"] == "enabled")
        .shown("endpointAccess", request["api"]["listening"] == "internal")
        .shown("fips", request["fips"] == true)
        .shown(
            "network.machineCIDR",
            request["network"]["machine_cidr"] == "10.1.0.0/16",
        )
        .shown("credentialsSecretRef", bed.ocm.logins() > 0);

    let cluster = bed.in_ocm("web")?;
    let status = json!({
        "ready": true, "initialized": true, "externalManagedControlPlane": true, "version": "4.17.1",
        "id": cluster["id"], "consoleURL": cluster["console"]["url"],
        "oidcEndpointURL": cluster["aws"]["sts"]["oidc_endpoint_url"],
        "availableUpgrades": cluster["version"]["available_upgrades"],
        "availableChannels": ["stable-4.17", "stable-4.18"],
    });
    includes(&object["status"], &status)?;
    assert_eq!(
        condition(&object, "ROSAControlPlaneValid")["status"],
        "True"
    );
    let endpoint = &object["spec"]["controlPlaneEndpoint"];
    assert!(text(&cluster, "/api/url").ends_with(&format!(
        "{}:{}",
        text(endpoint, "/host"),
        endpoint["port"]
    )));
    let infrastructure = &rosa.cluster.infrastructure;
    bed.shows(
        infrastructure,
        "/spec/controlPlaneEndpoint",
        endpoint.clone(),
    )
    .await?;
    bed.shows(infrastructure, "/status/ready", json!(true))
        .await?;

    bed.assert_at_rest(&[&rosa.control_plane, infrastructure])
        .await?;
    assert!(
        bed.ocm.mutations().iter().all(|call| call.method == "POST"),
        "{:?}",
        bed.ocm.mutations()
    );
    Ok(())
}

pub async fn channel_groups_and_pre_releases_give_the_right_id(ledger: &mut Ledger) -> Result<()> {
    let bed = Bed::new("channels").await?;
    let cases = [
        (
            "stable",
            json!({"channelGroup": "stable"}),
            "openshift-v4.17.1",
        ),
        (
            "fast",
            json!({"channelGroup": "fast"}),
            "openshift-v4.17.1-fast",
        ),
        (
            "rc",
            json!({"channelGroup": "candidate", "version": "4.21.0-rc.1"}),
            "openshift-v4.21.0-rc.1-candidate",
        ),
        (
            "eus",
            json!({"channel": "eus-4.18", "channelGroup": "fast", "version": "4.18.2"}),
            "openshift-v4.18.2-eus",
        ),
    ];
    let mut begun = Vec::new();
    for (name, spec, _) in &cases {
        begun.push(bed.begin(name, spec.clone()).await?);
    }
    for ((name, _, id), rosa) in cases.iter().zip(&begun) {
        let object = bed.ready(&rosa.control_plane).await?;
        let is_right = sent(&bed, name)?["version"]["id"] == *id;
        ledger.of(&object).shown(
            if *name == "eus" {
                "channel"
            } else {
                "channelGroup"
            },
            is_right,
        );
        assert_eq!(object["status"]["version"], object["spec"]["version"]);
    }
    assert_eq!(bed.ocm.logins(), 1, "one connection serves them all");

    // Each has a node pool called `workers`.
    let imported = || async {
        let pools = bed
            .plane
            .list(INFRASTRUCTURE, "ROSAMachinePool", &bed.namespace)
            .await?;
        let mut clusters: Vec<_> = pools
            .iter()
            .map(|it| text(it, "/metadata/ownerReferences/0/name"))
            .collect();
        clusters.sort_unstable();
        anyhow::ensure!(clusters == ["eus", "fast", "rc", "stable"], "{clusters:?}");
        Ok(())
    };
    capstan_testbed::wait::eventually("a pool for each cluster", imported).await?;

    for (index, version) in ["v4.17.1", " 4.17.1", "openshift-v4.17.1"]
        .into_iter()
        .enumerate()
    {
        let control_plane =
            bed.control_plane(&format!("spelt-{index}"), json!({"version": version}));
        let refusal = bed
            .apply(control_plane)
            .await
            .err()
            .context("admitted")?
            .to_string();
        assert!(
            refusal.contains("spec.version") && refusal.contains("write 4.17.1"),
            "{refusal}"
        );
    }
    Ok(())
}

/// Stands for one that its own controller has made; paused, so that it is left alone.
async fn sibling(bed: &Bed, kind: &str, spec: Value) -> Result<Value> {
    let mut sibling = object(INFRASTRUCTURE, kind, "shared", spec);
    sibling["metadata"]["annotations"] = json!({"cluster.x-k8s.io/paused": "true"});
    let sibling = bed.apply(sibling).await?;
    bed.plane.wait_condition(&sibling, "Paused", "True").await
}

fn true_condition(name: &str) -> Value {
    json!([{"type": name, "status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"}])
}

pub async fn a_role_config_and_a_network_are_awaited_and_not_needed_afterwards(
    ledger: &mut Ledger,
) -> Result<()> {
    let bed = Bed::new("siblings").await?;
    let spec = json!({
        "rosaRoleConfigRef": {"name": "shared"}, "rosaNetworkRef": {"name": "shared"},
        "installerRoleARN": null, "supportRoleARN": null, "workerRoleARN": null, "rolesRef": null,
        "oidcID": null, "subnets": null, "availabilityZones": null,
    });
    let control_plane = bed.begin("web", spec).await?.control_plane;
    bed.says(
        &control_plane,
        "ROSARoleConfigReady",
        "ROSARoleConfigNotFound",
    )
    .await?;

    let spec = json!({
        "accountRoleConfig": {"prefix": "a", "version": "4.17.1"},
        "operatorRoleConfig": {"prefix": "a"},
        "oidcProviderType": "Managed",
    });
    let roles = sibling(&bed, "ROSARoleConfig", spec).await?;
    bed.says(&control_plane, "Ready", "ROSARoleConfigNotReady")
        .await?;
    let role = |name| role_arn(bed.aws.id(), name);
    let status = json!({
        "oidcID": "made",
        "accountRolesRef": {"installerRoleARN": role("i"), "supportRoleARN": role("s"), "workerRoleARN": role("w")},
        "operatorRolesRef": operator_roles(bed.aws.id()),
        "conditions": true_condition("RosaRoleConfigReady"),
    });
    bed.plane.patch_status(&roles, status).await?;
    bed.says(&control_plane, "Ready", "ROSANetworkNotFound")
        .await?;

    let spec = json!({"stackName": "web", "region": "us-east-1", "cidrBlock": "10.0.0.0/16", "availabilityZoneCount": 2});
    let network = sibling(&bed, "ROSANetwork", spec).await?;
    bed.says(&control_plane, "Ready", "ROSANetworkNotReady")
        .await?;
    assert!(bed.ocm.mutations().is_empty());
    let zone = |z: &str| json!({"availabilityZone": format!("us-east-1{z}"), "publicSubnet": format!("public-{z}"), "privateSubnet": format!("private-{z}")});
    let status = json!({"subnets": [zone("a"), zone("b")], "conditions": true_condition("ROSANetworkReady")});
    bed.plane.patch_status(&network, status).await?;
    bed.ready(&control_plane).await?;
    let expected = json!({
        "aws": {
            "subnet_ids": ["public-a", "private-a", "public-b", "private-b"],
            "sts": {"role_arn": role("i"), "oidc_config": {"id": "made"}},
        },
        "nodes": {"availability_zones": ["us-east-1a", "us-east-1b"], "compute": 2},
    });
    let request = sent(&bed, "web")?;
    includes(&request, &expected)?;
    (ledger.of(&control_plane))
        .shown(
            "rosaRoleConfigRef",
            request["aws"]["sts"]["oidc_config"]["id"] == "made",
        )
        .shown(
            "rosaNetworkRef",
            request["aws"]["subnet_ids"][0] == "public-a",
        );

    bed.plane.force_delete(&roles).await?;
    bed.plane.force_delete(&network).await?;
    bed.says(
        &control_plane,
        "ROSARoleConfigReady",
        "ROSARoleConfigNotFound",
    )
    .await?;
    bed.edit(&control_plane, json!({"version": "4.17.2"}))
        .await?;
    bed.shows(&control_plane, "/status/version", json!("4.17.2"))
        .await?;
    bed.delete(&control_plane).await?;
    assert!(bed.ocm.clusters().is_empty());
    Ok(())
}

#[tokio::test]
async fn a_failed_or_vanished_cluster_is_reported_and_not_made_again() -> Result<()> {
    let bed = Bed::new("failure").await?;
    bed.ocm.hold(true);
    let failing = bed.begin("failing", json!({})).await?.control_plane;
    bed.says(&failing, "Ready", "Installing").await?;
    bed.ocm
        .fail_install("failing", "OCM3055", "the subnets have no route out");
    bed.ocm.hold(false);
    let object = bed
        .not_ready(&failing, "OCM3055 the subnets have no route out")
        .await?;
    assert_eq!(
        object["status"]["failureMessage"],
        "OCM3055 the subnets have no route out"
    );

    let vanishing = bed.cluster("vanishing", json!({})).await?.control_plane;
    bed.ocm.remove_cluster("vanishing");
    bed.plane
        .annotate(&vanishing, "example.com/poke", Some("1"))
        .await?;
    bed.says(&vanishing, "Ready", "ClusterVanished").await?;
    bed.shows(&vanishing, "/status/ready", json!(false)).await?;

    bed.delete(&failing).await?;
    bed.delete(&vanishing).await?;
    assert_eq!(
        (bed.ocm.count("POST", "/clusters"), bed.ocm.clusters().len()),
        (2, 0)
    );
    Ok(())
}
