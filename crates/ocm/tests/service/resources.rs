//! Each kind of resource, through its life.

use std::time::Duration;

use capstan_door::{Fault, unguarded};
use capstan_ocm::{ClusterState, LAST_NODE_POOL, Release, Target, drift, generate_password};
use serde_json::json;

use crate::{Bed, connect, rejection};

#[tokio::test]
async fn a_cluster_is_created_changed_and_deleted() -> Result<(), Fault> {
    let bed = &Bed::new();
    let (ocm, account) = (&bed.ocm, &bed.account);
    unguarded(async {
        let request = bed.request("a").await;
        let created = ocm.create_cluster(&request).await?;
        assert_eq!(created.state, ClusterState::Validating);
        let duplicate = rejection(ocm.create_cluster(&request).await);
        assert!(duplicate.message.contains("Duplicate cluster name"));

        let id = &created.id;
        let ready = ocm.cluster(id).await?.unwrap();
        assert_eq!(ready.state, ClusterState::Ready);
        assert_eq!(ready.aws_account_id(), "111122223333");
        assert_eq!(drift(&request, &ready.json), None);
        let stranger = connect(&bed.fake.account("bob").secret());
        assert!(stranger.cluster(id).await?.is_none());

        let wanted = json!({
            "aws": {"audit_log": {"role_arn": "arn:aws:iam::1:role/audit"}},
            "channel": "fast-4.17",
            "properties": {"mark": "1"},
        });
        ocm.update_cluster(id, &drift(&wanted, &ready.json).unwrap())
            .await?;
        let changed = ocm.cluster(id).await?.unwrap();
        assert_eq!(drift(&wanted, &changed.json), None);
        assert_eq!(changed.properties.len(), ready.properties.len() + 1);
        assert_eq!(changed.version.id, "openshift-v4.17.1-fast");
        rejection(ocm.update_cluster(id, &json!({"name": "b"})).await);

        account.hold(true);
        ocm.delete_cluster(id, false).await?;
        let leaving = ocm.cluster(id).await?.unwrap();
        assert_eq!(leaving.state, ClusterState::Uninstalling);
        account.hold(false);
        ocm.delete_cluster(id, true).await?;
        assert!(account.inventory().is_empty());
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_version_not_offered_gets_its_neighbours() -> Result<(), Fault> {
    let bed = Bed::new();
    let ocm = &bed.ocm;
    let require = async |raw, group| ocm.require_version(&Release::new(raw, group, "")?).await;
    assert_eq!(require("v4.17.1", "").await?.id, "openshift-v4.17.1");
    let candidate = require("4.21.0-rc.1", "candidate").await?;
    assert_eq!(candidate.id, "openshift-v4.21.0-rc.1-candidate");
    for (raw, ending) in [
        (
            "4.17.99",
            "4.17.13, 4.17.14, 4.17.15, 4.18.0, 4.18.1, 4.18.2",
        ),
        ("4.13.0", "are 4.14.0, 4.14.1, 4.14.2"),
        (
            "4.21.0-rc.1",
            "4.20.15; 4.21.0-rc.1 is in channel group candidate",
        ),
    ] {
        let why = rejection(require(raw, "").await);
        assert_eq!(why.reason, "VersionNotOffered");
        assert!(why.message.ends_with(ending), "{why}");
    }
    let new = Release::new("4.21.0", "", "")?;
    assert_eq!(ocm.version(&new).await?, None);
    bed.fake.offer("4.21.0", "stable");
    assert_eq!(ocm.version(&new).await?.unwrap().raw(), "4.21.0");
    Ok(())
}

#[tokio::test]
async fn a_pool_settles_after_one_patch_and_the_last_one_stays() -> Result<(), Fault> {
    let bed = Bed::new();
    let (ocm, id) = (&bed.ocm, &bed.cluster(json!({"name": "a"})));
    unguarded(async {
        let pool =
            json!({"id": "p", "replicas": 3, "aws_node_pool": {"instance_type": "m5.large"}});
        let created = ocm.create_node_pool(id, &pool).await?;
        assert_eq!(created.status.current_replicas, 0);
        assert_eq!(created.tags()["api.openshift.com/nodepool-ocm"], "p");
        rejection(ocm.create_node_pool(id, &pool).await);
        let taint = json!({"key": "k", "value": "", "effect": "NoSchedule"});
        for (wanted, nodes) in [
            (json!({"labels": {"a": "", "b": "1"}, "taints": [taint]}), 3),
            (
                json!({"autoscaling": {"min_replica": 1, "max_replica": 2}}),
                2,
            ),
            (json!({"replicas": 0, "labels": {}, "taints": []}), 0),
        ] {
            let before = ocm.node_pool(id, "p").await?.unwrap();
            ocm.update_node_pool(id, "p", &drift(&wanted, &before.json).unwrap())
                .await?;
            let after = ocm.node_pool(id, "p").await?.unwrap();
            assert_eq!(drift(&wanted, &after.json), None);
            assert_eq!(after.status.current_replicas, nodes);
        }
        rejection(
            ocm.update_node_pool(id, "p", &json!({"subnet": "other"}))
                .await,
        );
        bed.account.hold(true);
        ocm.delete_node_pool(id, "workers").await?;
        assert!(ocm.node_pool(id, "workers").await?.unwrap().is_deleting());
        let last = rejection(ocm.delete_node_pool(id, "p").await);
        assert_eq!(last.reason, LAST_NODE_POOL);
        bed.account.hold(false);
        assert_eq!(ocm.node_pools(id).await?.len(), 1);
        Ok(())
    })
    .await
}

#[tokio::test]
async fn an_upgrade_waits_for_its_gate_and_pools_follow() -> Result<(), Fault> {
    let bed = Bed::new();
    let (ocm, cluster) = (&bed.ocm, &*bed.cluster(json!({"name": "a"})));
    let control_plane = Target::ControlPlane { cluster };
    let pool = "workers";
    unguarded(async {
        assert!(ocm.missing_gates(cluster, "4.17.2").await?.is_empty());
        rejection(ocm.missing_gates(cluster, "4.19.0").await);
        rejection(ocm.schedule_upgrade(control_plane, "4.18.0").await);
        rejection(
            ocm.schedule_upgrade(Target::NodePool { cluster, pool }, "4.18.0")
                .await,
        );
        for gate in ocm.missing_gates(cluster, "4.18.0").await? {
            ocm.agree_to_gate(cluster, &gate.id).await?;
        }
        for target in [control_plane, Target::NodePool { cluster, pool }] {
            bed.account.hold(true);
            let first = ocm.schedule_upgrade(target, "4.17.2").await?;
            ocm.cancel_upgrade(target, &first.id).await?;
            ocm.schedule_upgrade(target, "4.18.0").await?;
            assert_eq!(ocm.upgrades(target).await?[0].state.value, "pending");
            bed.account.hold(false);
            assert!(ocm.upgrades(target).await?.is_empty());
        }
        assert_eq!(ocm.cluster(cluster).await?.unwrap().version.raw(), "4.18.0");
        assert_eq!(ocm.node_pools(cluster).await?[0].version.raw(), "4.18.0");
        Ok(())
    })
    .await
}

#[tokio::test]
async fn an_administrator_is_made_once_and_can_log_in() -> Result<(), Fault> {
    let bed = Bed::new();
    let (ocm, id) = (&bed.ocm, &bed.cluster(json!({"name": "a"})));
    let cluster = ocm.cluster(id).await?.unwrap();
    let (old, new) = (generate_password()?, generate_password()?);
    unguarded(async {
        assert!(ocm.cluster_token(&cluster, "admin", &old).await?.is_none());
        for user in ["admin", "admin", "second"] {
            ocm.ensure_admin(id, user, &old).await?;
        }
        assert_eq!(bed.account.mutations().len(), 4);
        let token = ocm.cluster_token(&cluster, "admin", &old).await?.unwrap();
        assert!(token.token.starts_with("sha256~"));
        assert_eq!(token.lifetime, Duration::from_secs(86_400));
        ocm.set_admin_password(id, "admin", &new).await?;
        assert!(ocm.cluster_token(&cluster, "admin", &old).await?.is_none());
        assert!(ocm.cluster_token(&cluster, "admin", &new).await?.is_some());
        Ok(())
    })
    .await
}

#[tokio::test]
async fn external_authentication_replaces_the_administrator() -> Result<(), Fault> {
    let bed = Bed::new();
    let external = json!({"name": "a", "external_auth_config": {"enabled": true}});
    let (ocm, id) = (&bed.ocm, &bed.cluster(external));
    unguarded(async {
        rejection(ocm.ensure_admin(id, "admin", &generate_password()?).await);
        let mut provider = json!({
            "id": "corp",
            "issuer": {"url": "https://login.example", "audiences": ["a"]},
            "clients": [{"id": "console", "secret": "hunter2"}],
        });
        ocm.create_external_auth(id, &provider).await?;
        provider["issuer"]["audiences"] = json!(["b"]);
        ocm.update_external_auth(id, "corp", &provider).await?;
        let stored = ocm.external_auths(id).await?.remove(0).json;
        assert_eq!(stored["issuer"], provider["issuer"]);
        assert_eq!(stored["clients"], json!([{"id": "console"}]));
        ocm.delete_external_auth(id, "corp").await?;
        assert!(ocm.external_auths(id).await?.is_empty());

        let week = Duration::from_secs(7 * 86_400);
        let asked = ocm.create_break_glass_credential(id, "me", week).await?;
        rejection(ocm.create_break_glass_credential(id, "me", week).await);
        assert_eq!(ocm.break_glass_credentials(id).await?[0].status, "issued");
        let issued = ocm.break_glass_credential(id, &asked.id).await?.unwrap();
        assert!(asked.kubeconfig.is_empty() && issued.kubeconfig.contains("contexts"));
        Ok(())
    })
    .await
}

#[tokio::test]
async fn logs_are_forwarded_from_creation_or_later() -> Result<(), Fault> {
    let bed = Bed::new();
    let ocm = &bed.ocm;
    let mut to_s3 = json!({"s3": {"bucket_name": "logs"}, "groups": [{"id": "api"}]});
    let mut request = bed.request("a").await;
    request["control_plane"] = json!({"log_forwarders": {"items": [to_s3]}});
    unguarded(async {
        let id = &ocm.create_cluster(&request).await?.id;
        let first = ocm.log_forwarders(id).await?.remove(0);
        assert_eq!(drift(&to_s3, &first.json), None);
        rejection(ocm.create_log_forwarder(id, &to_s3).await);
        ocm.delete_log_forwarder(id, &first.id).await?;
        let second = ocm.create_log_forwarder(id, &to_s3).await?;
        to_s3["applications"] = json!(["etcd"]);
        ocm.update_log_forwarder(id, &second.id, &to_s3).await?;
        assert_eq!(drift(&to_s3, &ocm.log_forwarders(id).await?[0].json), None);
        Ok(())
    })
    .await
}

#[tokio::test]
async fn roles_and_issuers_know_their_clusters() -> Result<(), Fault> {
    let bed = Bed::new();
    let ocm = &bed.ocm;
    let policies = ocm.sts_policies("OperatorRole").await?;
    for name in ocm.credential_requests().await?.keys() {
        let policy = &policies[&format!("openshift_hcp_{name}_policy")];
        assert!(policy.arn.starts_with("arn:aws:iam::aws:policy/"));
    }
    assert!(!policies.contains_key("sts_installer_trust_policy"));
    unguarded(async {
        let config = ocm.create_oidc_config().await?;
        assert_eq!(ocm.oidc_thumbprint(&config.id).await?.len(), 40);
        let mut request = bed.request("ab").await;
        request["aws"]["sts"]["oidc_config"]["id"] = config.id.clone().into();
        let cluster = ocm.create_cluster(&request).await?;
        ocm.create_cluster(&bed.request("other").await).await?;

        assert_eq!(ocm.clusters_using_issuer(&config.issuer_url).await?, ["ab"]);
        for role in ["worker", "kms-provider"] {
            let arn = format!("arn:aws:iam::111122223333:role/ab-{role}");
            assert_eq!(ocm.clusters_using_role(&arn).await?, ["ab"]);
        }
        assert_eq!(ocm.clusters_using_operator_prefix("ab").await?, ["ab"]);
        assert!(ocm.clusters_using_operator_prefix("a_").await?.is_empty());

        rejection(ocm.delete_oidc_config(&config.id).await);
        ocm.delete_cluster(&cluster.id, false).await?;
        ocm.delete_oidc_config(&config.id).await?;
        assert!(ocm.oidc_config(&config.id).await?.is_none());
        Ok(())
    })
    .await
}
