//! Secrets, identities, the credentials file, sessions and certificates.

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Ref, condition, items};
use capstan_testbed::vcsim::{Effect, PASSWORD, Sessions, USER};
use capstan_testbed::wait::eventually;
use futures::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::bed::{Bed, QUIET, SECRET, assert_holds, secret};

async fn wait_sessions(bed: &Bed, soap: usize) -> Result<()> {
    eventually("the sessions", || async {
        let sessions = bed.sim.sessions().await?;
        ensure!(sessions == Sessions { soap, rest: 0 }, "{sessions:?}");
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_wrong_password_costs_one_login_and_a_new_one_needs_no_restart() -> Result<()> {
    let bed = Bed::start("rotation").await?;
    let cluster = bed.cluster().await?;
    let names = ["a", "b", "c", "d", "e"];
    let machines = try_join_all(names.map(|name| bed.machine(&cluster, name, json!({})))).await?;
    assert_eq!(bed.sim.count("Login").await?, 1);

    bed.sim.run("expire-sessions", json!({})).await?;
    bed.sim
        .run("power", json!({"name": "a", "on": false}))
        .await?;
    bed.wait_vm("a", |vm| vm.powered_on).await?;
    assert_eq!(bed.sim.count("Login").await?, 2);

    bed.sim
        .run("set-password", json!({"password": "new"}))
        .await?;
    bed.plane
        .apply(&secret(
            &bed.namespace,
            SECRET,
            &format!("{USER}\n"),
            "new\n",
        ))
        .await?;
    for name in names {
        let message = bed
            .because(bed.vm(name), "VCenterAvailable", "InvalidLogin")
            .await?;
        assert_holds(&message, &["ends in a newline"]);
    }
    bed.manager.restart().await?;
    sleep(QUIET).await;
    assert_eq!(bed.sim.count("Login").await?, 3);
    // Its VM is as well as ever, and must not be replaced for this.
    assert_eq!(
        condition(&bed.plane.get(&machines[1].infrastructure).await?, "Ready")["status"],
        "True"
    );

    bed.sim.run("expire-sessions", json!({})).await?;
    bed.plane
        .apply(&secret(&bed.namespace, SECRET, &format!("{USER}\n"), "new"))
        .await?;
    for name in names {
        bed.plane
            .wait_condition(bed.vm(name), "Ready", "True")
            .await?;
    }
    assert_eq!(bed.sim.count("Login").await?, 4);
    assert!(!bed.manager.log().contains(PASSWORD));

    try_join_all(machines.iter().map(|machine| bed.core.delete(machine))).await?;
    bed.core.delete(&cluster).await?;
    wait_sessions(&bed, 0).await
}

#[tokio::test]
async fn an_identity_serves_only_the_namespaces_that_it_allows() -> Result<()> {
    let bed = Bed::start("identity").await?;
    let name = &bed.namespace;
    let identity = bed.object("VSphereClusterIdentity", name, json!({"secretName": name}));
    bed.plane.create(&identity).await?;
    bed.because(&identity, "Available", "CredentialsUnavailable")
        .await?;
    let stored = bed
        .plane
        .create(&secret("capv-system", name, USER, PASSWORD))
        .await?;
    // A manager for one namespace only polls its own Secrets.
    bed.plane
        .wait(&identity, "ready", |it| it["status"]["ready"] == true)
        .await?;
    let stored = bed.plane.get(&stored).await?;
    assert_eq!(
        stored["metadata"]["ownerReferences"][0]["kind"],
        "VSphereClusterIdentity"
    );

    let reference = json!({"identityRef": {"kind": "VSphereClusterIdentity", "name": name}});
    let cluster = bed.new_cluster("one", reference).await?;
    assert_holds(
        &bed.unready(&cluster, "NamespaceNotAllowed").await?,
        &["no allowedNamespaces"],
    );
    let allowed = json!({"allowedNamespaces": {"selector": {"matchLabels": {"team": "a"}}}});
    bed.plane.patch(&identity, json!({"spec": allowed})).await?;
    let unselected = |it: &Value| condition(it, "Ready").to_string().contains("do not select");
    bed.plane
        .wait(&cluster.infrastructure, "refused", unselected)
        .await?;
    assert_eq!(bed.sim.count("Login").await?, 0);

    let labels = json!({"metadata": {"labels": {"team": "a"}}});
    bed.plane
        .patch(Ref::new("v1", "Namespace", "", name), labels)
        .await?;
    bed.core.provision(&cluster).await?;
    let machine = bed.machine(&cluster, "a", json!({})).await?;

    bed.plane.delete(&identity).await?;
    bed.core.delete(&machine).await?;
    assert_eq!(bed.sim.vms().await?, []);
    bed.core.delete(&cluster).await?;
    bed.plane.wait_gone(&identity).await
}

#[tokio::test]
async fn the_credentials_file_is_read_again_when_it_changes() -> Result<()> {
    let bed = Bed::start("file").await?;
    let file = bed.plane.dir().join(format!("{}.yaml", bed.namespace));
    let write = |password: &str| {
        std::fs::write(&file, format!("username: {USER}\r\npassword: '{password}'"))
    };
    let cluster = bed.new_cluster("one", json!({"identityRef": null})).await?;
    assert_holds(
        &bed.unready(&cluster, "CredentialsUnavailable").await?,
        &["credentials file"],
    );
    write("wrong")?;
    bed.unready(&cluster, "InvalidLogin").await?;
    write(PASSWORD)?;
    bed.core.provision(&cluster).await?;
    let machine = bed.machine(&cluster, "a", json!({})).await?;
    bed.core.delete(&machine).await
}

#[tokio::test]
async fn a_certificate_is_pinned_or_reported_and_an_outage_is_told() -> Result<()> {
    let bed = Bed::start("pinning").await?;
    let cluster = bed
        .new_cluster("one", json!({"thumbprint": "AB:".repeat(19) + "AB"}))
        .await?;
    bed.unready(&cluster, "ThumbprintMismatch").await?;
    assert_eq!(bed.sim.count("Login").await?, 0);

    bed.edit(&cluster, json!({"thumbprint": null})).await?;
    bed.core.provision(&cluster).await?;
    let machine = bed.machine(&cluster, "a", json!({})).await?;
    for object in [Ref::from(&cluster.infrastructure), bed.vm("a")] {
        assert_holds(
            &bed.because(object, "VCenterVerified", "NoThumbprint")
                .await?,
            &["spec.thumbprint"],
        );
    }
    bed.edit(
        &cluster,
        json!({"thumbprint": bed.sim.thumbprint().to_uppercase()}),
    )
    .await?;
    bed.plane
        .wait_condition(bed.vm("a"), "VCenterVerified", "True")
        .await?;
    wait_sessions(&bed, 1).await?;

    bed.sim.inject("*", Effect::Unavailable).await?;
    bed.sim
        .run("report-addresses", json!({"name": "a"}))
        .await?;
    bed.unready(&cluster, "VCenterUnreachable").await?;
    bed.plane
        .wait_condition(bed.vm("a"), "Ready", "Unknown")
        .await?;
    bed.ready(&machine).await?;
    bed.sim.heal().await?;
    bed.ready(&cluster).await?;
    bed.plane
        .wait_condition(bed.vm("a"), "Ready", "True")
        .await
        .map(drop)
}

#[tokio::test]
async fn a_secret_that_two_clusters_share_outlasts_both_though_deleted_first() -> Result<()> {
    let bed = Bed::start("shared").await?;
    let mut pairs = Vec::new();
    for name in ["one", "two"] {
        let cluster = bed.new_cluster(name, json!({})).await?;
        bed.core.provision(&cluster).await?;
        pairs.push((bed.machine(&cluster, name, json!({})).await?, cluster));
    }
    // These take it along in a move, and have it collected after the last cluster.
    let shared = bed.plane.get(bed.secret()).await?;
    assert_eq!(items(&shared, "/metadata/ownerReferences").len(), 2);
    assert_eq!(bed.sim.sessions().await?.soap, 1);

    bed.plane.delete(bed.secret()).await?;
    for (machine, cluster) in &pairs {
        bed.plane.get(bed.secret()).await?;
        tokio::try_join!(bed.core.delete(cluster), bed.core.delete(machine))?;
    }
    assert_eq!(bed.sim.vms().await?, []);
    bed.plane.wait_gone(bed.secret()).await
}
