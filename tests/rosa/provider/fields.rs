//! Every spec field of ROSA's clusters and pools has an effect in OCM.

use anyhow::Result;
use capstan_testbed::fields::{Ledger, ensure_every_kind_is_walked};
use capstan_testbed::plane::text;
use capstan_tests_rosa::{Bed, Site};
use serde_json::{Value, json};

use crate::{access, creation, credentials, pools, updates};

async fn crds() -> Result<&'static [Value]> {
    Ok(Site::shared().await?.provider.crds())
}

#[tokio::test]
async fn every_field_of_rosacontrolplane() -> Result<()> {
    let mut ledger = Ledger::new(crds().await?, "ROSAControlPlane")?;
    creation::a_full_spec_reaches_ocm_and_then_nothing_is_written(&mut ledger).await?;
    creation::channel_groups_and_pre_releases_give_the_right_id(&mut ledger).await?;
    creation::a_role_config_and_a_network_are_awaited_and_not_needed_afterwards(&mut ledger)
        .await?;
    access::an_external_provider_follows_its_spec_and_its_secret(&mut ledger).await?;
    credentials::an_identity_must_allow_the_namespace_for_creation_and_deletion(&mut ledger)
        .await?;
    updates::an_upgrade_waits_at_its_gate_and_pools_follow_the_control_plane(&mut ledger).await?;

    // It cannot stand beside the full spec's list of blocked registries.
    let bed = Bed::new("registries").await?;
    let sources = json!({"registrySources": {"allowedRegistries": ["good.example"]}});
    let rosa = bed
        .cluster("web", json!({"clusterRegistryConfig": sources}))
        .await?;
    let allowed = &bed.in_ocm("web")?["registry_config"]["registry_sources"]["allowed_registries"];
    (ledger.of(&rosa.control_plane)).equals(
        "clusterRegistryConfig.registrySources.allowedRegistries",
        allowed,
    );
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_rosamachinepool() -> Result<()> {
    let mut ledger = Ledger::new(crds().await?, "ROSAMachinePool")?;
    pools::a_full_spec_reaches_ocm_and_a_change_sends_only_itself(&mut ledger).await?;
    pools::provider_ids_are_those_of_the_pools_own_live_instances(&mut ledger).await?;

    let bed = Bed::new("pool-fields").await?;
    let rosa = bed.cluster("web", pools::two_zones()).await?;
    let spec = json!({"subnet": "subnet-b", "autoscaling": {"minReplicas": 2, "maxReplicas": 6}});
    let pool = bed.pool(&rosa, "auto", spec, 2).await?;
    let pairs = [
        ("subnet", "subnet"),
        ("autoscaling.minReplicas", "autoscaling.min_replica"),
        ("autoscaling.maxReplicas", "autoscaling.max_replica"),
    ];
    ledger
        .of(&pool.infrastructure)
        .mapped(&bed.node_pool("web", "auto"), &pairs);
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_rosacluster() -> Result<()> {
    let bed = Bed::new("cluster-fields").await?;
    let cluster = bed.cluster("web", json!({})).await?.cluster.infrastructure;
    let cluster = bed.shows(&cluster, "/status/ready", json!(true)).await?;
    let mut ledger = Ledger::new(crds().await?, "ROSACluster")?;
    (ledger.of(&cluster)).carried(
        &["controlPlaneEndpoint"],
        text(&bed.in_ocm("web")?, "/api/url"),
    );
    ledger.finish()
}

#[tokio::test]
async fn every_kind_is_walked() -> Result<()> {
    ensure_every_kind_is_walked(crds().await?)
}
