//! Changes to a running control plane.

use anyhow::Result;
use capstan_fake_ocm::Rule;
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::condition;
use capstan_tests_rosa::Bed;
use capstan_tests_rosa::manifests::role_arn;
use serde_json::json;

use crate::includes;

const UPGRADING: &str = "ROSAControlPlaneUpgrading";

#[tokio::test]
async fn settings_and_log_forwarders_are_set_changed_and_cleared() -> Result<()> {
    let bed = Bed::new("settings").await?;
    let control_plane = bed.cluster("web", json!({})).await?.control_plane;
    let role = role_arn(bed.aws.id(), "extra");
    let forwarders = || bed.ocm.children("web", "control_plane/log_forwarders");
    let spec = json!({
        "auditLogRoleARN": role,
        "channelGroup": "fast",
        "autoNode": {"mode": "Enabled", "roleARN": role},
        "clusterRegistryConfig": {
            "additionalTrustedCAs": {"a.example": "PEM", "b.example": "PEM"},
            "registrySources": {"allowedRegistries": ["a.example"]},
        },
        "s3LogForwarder": {"groupLogIDs": ["api"], "s3ConfigBucketName": "logs", "s3ConfigBucketPrefix": "web"},
    });
    bed.edit(&control_plane, spec).await?;
    bed.until("a forwarder", || forwarders().len() == 1).await?;
    let expected = json!({
        "aws": {"audit_log": {"role_arn": role}, "auto_node": {"role_arn": role}},
        "auto_node": {"mode": "enabled"},
        "version": {"id": "openshift-v4.17.1-fast"},
        "registry_config": {"registry_sources": {"allowed_registries": ["a.example"]}},
    });
    includes(&bed.in_ocm("web")?, &expected)?;
    bed.assert_at_rest(&[&control_plane]).await?;

    let spec = json!({
        "auditLogRoleARN": null,
        "channel": "fast-4.18",
        "autoNode": {"mode": "Disabled"},
        "clusterRegistryConfig": {"additionalTrustedCAs": {"b.example": null}, "registrySources": null},
        "s3LogForwarder": {"groupLogIDs": ["scheduler"], "s3ConfigBucketPrefix": null},
        "cloudWatchlogForwarder": {"applications": ["etcd"], "cloudWatchLogRoleArn": role, "cloudWatchLogGroupName": "web"},
    });
    bed.edit(&control_plane, spec).await?;
    let rescoped = |it: &serde_json::Value| {
        it["groups"][0]["id"] == "scheduler" && it["s3"]["bucket_prefix"] != "web"
    };
    bed.until("both forwarders", || {
        forwarders().len() == 2 && forwarders().iter().any(rescoped)
    })
    .await?;
    let cluster = bed.in_ocm("web")?;
    includes(
        &cluster,
        &json!({"channel": "fast-4.18", "auto_node": {"mode": "disabled"}}),
    )?;
    assert_ne!(cluster["aws"]["audit_log"]["role_arn"], role);
    assert_eq!(
        cluster["registry_config"]["additional_trusted_ca"],
        json!({"a.example": "PEM"})
    );
    assert!(cluster["registry_config"]["registry_sources"]["allowed_registries"][0].is_null());
    bed.assert_at_rest(&[&control_plane]).await?;

    let spec = json!({"s3LogForwarder": null, "cloudWatchlogForwarder": null, "endpointAccess": "Private", "additionalTags": {"a": "b"}});
    bed.edit(&control_plane, spec).await?;
    bed.until("no forwarder", || forwarders().is_empty())
        .await?;
    let message = bed
        .says(&control_plane, "ROSAControlPlaneValid", "FixedAtCreation")
        .await?;
    assert!(
        message.contains("spec.additionalTags and spec.endpointAccess,"),
        "{message}"
    );
    bed.assert_at_rest(&[&control_plane]).await
}

#[tokio::test]
async fn a_refused_update_costs_the_cluster_nothing_else() -> Result<()> {
    let bed = Bed::new("refused").await?;
    let control_plane = bed.cluster("web", json!({})).await?.control_plane;
    bed.ocm
        .inject(Rule::on("PATCH", "").refuse(400, "The audit role cannot be assumed"));
    bed.edit(
        &control_plane,
        json!({"auditLogRoleARN": role_arn(bed.aws.id(), "audit")}),
    )
    .await?;
    let object = bed
        .not_ready(&control_plane, "The audit role cannot be assumed")
        .await?;
    assert_eq!(object["status"]["ready"], true);
    assert_eq!(
        condition(&object, "ROSAControlPlaneReady")["status"],
        "True"
    );
    bed.plane
        .annotate(&control_plane, "example.com/poke", Some("1"))
        .await?;
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    assert_eq!(
        bed.plane.get(&control_plane).await?["status"],
        object["status"]
    );
    bed.plane.delete(bed.secret("web-kubeconfig")).await?;
    bed.secret_value("web-kubeconfig").await.map(drop)
}

pub async fn an_upgrade_waits_at_its_gate_and_pools_follow_the_control_plane(
    ledger: &mut Ledger,
) -> Result<()> {
    let bed = Bed::new("upgrade").await?;
    let rosa = bed.cluster("web", json!({})).await?;
    let pool = bed
        .pool(&rosa, "blue", json!({"version": "4.17.1"}), 1)
        .await?
        .infrastructure;
    let control_plane = &rosa.control_plane;
    let policies = || bed.ocm.children("web", "control_plane/upgrade_policies");

    bed.edit(control_plane, json!({"version": "4.19.0"}))
        .await?;
    bed.not_ready(control_plane, "not an available upgrade")
        .await?;
    bed.edit(control_plane, json!({"version": "4.17.0"}))
        .await?;
    bed.says(control_plane, UPGRADING, "VersionBehind").await?;

    // One that has not started is withdrawn when the spec goes back.
    bed.ocm.hold(true);
    bed.edit(control_plane, json!({"version": "4.17.2"}))
        .await?;
    let object = bed
        .plane
        .wait_condition(control_plane, UPGRADING, "True")
        .await?;
    assert_eq!(condition(&object, "Ready")["status"], "True");
    bed.edit(control_plane, json!({"version": "4.17.1"}))
        .await?;
    bed.says(control_plane, UPGRADING, "upgraded").await?;
    assert!(policies().is_empty());
    bed.ocm.hold(false);

    bed.edit(&pool, json!({"version": "4.18.0"})).await?;
    bed.edit(control_plane, json!({"version": "4.18.0"}))
        .await?;
    let message = bed
        .says(control_plane, UPGRADING, "WaitingForAcknowledge")
        .await?;
    assert!(
        message.contains("removes deprecated APIs") && message.contains("https://"),
        "{message}"
    );
    bed.says(&pool, "Ready", "WaitingForControlPlaneUpgrade")
        .await?;
    assert!(policies().is_empty() && bed.ocm.children("web", "gate_agreements").is_empty());

    bed.edit(control_plane, json!({"versionGate": "Acknowledge"}))
        .await?;
    bed.shows(control_plane, "/status/version", json!("4.18.0"))
        .await?;
    bed.shows(
        control_plane,
        "/spec/versionGate",
        json!("WaitForAcknowledge"),
    )
    .await?;
    bed.until("the pool's upgrade", || {
        bed.node_pool("web", "blue")["version"]["raw_id"] == "4.18.0"
    })
    .await?;
    bed.says(&pool, "RosaMachinePoolUpgrading", "upgraded")
        .await?;

    bed.edit(
        control_plane,
        json!({"version": "4.19.0", "versionGate": "AlwaysAcknowledge"}),
    )
    .await?;
    bed.shows(control_plane, "/status/version", json!("4.19.0"))
        .await?;
    bed.assert_at_rest(&[control_plane, &pool]).await?;
    let upgraded = bed.plane.get(control_plane).await?;
    (ledger.of(&upgraded))
        .equals("versionGate", "AlwaysAcknowledge")
        .shown(
            "versionGate",
            !bed.ocm.children("web", "gate_agreements").is_empty(),
        );

    let old = capstan_tests_rosa::manifests::pool("old", json!({"version": "4.16.9"}));
    let old = bed.begin_pool(&rosa, old, 1).await?;
    bed.not_ready(&old.infrastructure, "use 4.17.0 or later")
        .await
        .map(drop)
}
