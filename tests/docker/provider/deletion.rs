//! Deletion finishes whatever is already gone.
//!
//! Nine things can go in 362,880 orders, too many for real containers. A machine's deletion sees
//! only which of the other eight went before it, which makes 256 cases; by default a seeded sample
//! of orders runs.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt};
use serde_json::json;

use crate::bed::{Bed, balancer, name};

/// Set it to run all 256 subsets in place of the sample.
const ALL_SUBSETS: &str = "CAPSTAN_ALL_SUBSETS";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Thing {
    ConfigMap,
    BootstrapSecret,
    KubeconfigSecret,
    Machine,
    Cluster,
    DockerCluster,
    Balancer,
    Container,
    DockerMachine,
}

const OTHERS: [Thing; 8] = [
    Thing::ConfigMap,
    Thing::BootstrapSecret,
    Thing::KubeconfigSecret,
    Thing::Machine,
    Thing::Cluster,
    Thing::DockerCluster,
    Thing::Balancer,
    Thing::Container,
];

/// All nine things, with those in `subset` before the DockerMachine.
fn order(subset: u8, random: &mut fastrand::Rng) -> Vec<Thing> {
    let mut pick = |wanted| {
        let mut things: Vec<_> = (0..8)
            .filter(|bit| subset >> bit & 1 == wanted)
            .map(|bit| OTHERS[bit])
            .collect();
        random.shuffle(&mut things);
        things
    };
    [pick(1), vec![Thing::DockerMachine], pick(0)].concat()
}

fn triples(order: &[Thing]) -> HashSet<[Thing; 3]> {
    let indices = (0..9).flat_map(|c| (0..c).flat_map(move |b| (0..b).map(move |a| [a, b, c])));
    indices
        .map(|indices| indices.map(|index| order[index]))
        .collect()
}

/// Nothing gone, each thing gone alone, everything gone, and then as many orders as it takes for
/// every three of the nine things to have gone in each of their six orders.
fn sample(random: &mut fastrand::Rng) -> Vec<Vec<Thing>> {
    let mut orders: Vec<_> = [0, 1, 2, 4, 8, 16, 32, 64, 128, 255]
        .map(|subset| order(subset, random))
        .into();
    let mut covered: HashSet<_> = orders.iter().flat_map(|order| triples(order)).collect();
    while covered.len() < 9 * 8 * 7 {
        let candidates = (0..300).map(|_| order(random.u8(..), random));
        let best = candidates
            .max_by_key(|order| triples(order).difference(&covered).count())
            .unwrap_or_default();
        covered.extend(triples(&best));
        orders.push(best);
    }
    orders
}

#[tokio::test]
async fn every_order_ends_clean() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(2);
    let orders = match std::env::var_os(ALL_SUBSETS) {
        Some(_) => (0..=255).map(|subset| order(subset, &mut random)).collect(),
        None => sample(&mut random),
    };
    println!("deleting in {} orders", orders.len());
    let bed = &Bed::new("orders").await?;
    let cases = orders.iter().enumerate().map(|(index, order)| {
        let forced = random.bool();
        async move {
            run(bed, index, order, forced)
                .await
                .with_context(|| format!("order {index}, forced {forced}: {order:?}"))
        }
    });
    futures::stream::iter(cases)
        .buffer_unordered(4)
        .try_collect::<()>()
        .await?;
    let log = bed.manager.log();
    let complaints: Vec<_> = log.lines().filter(|line| is_complaint(line)).collect();
    ensure!(complaints.is_empty(), "{complaints:#?}");
    Ok(())
}

/// A container may vanish under a pass, which is a transient failure. Nothing may be refused, and
/// no write may stumble over an object that has gone.
fn is_complaint(line: &str) -> bool {
    let lower = line.to_lowercase();
    let is_gone = lower.contains("not found") || lower.contains("notfound");
    line.contains("ERROR")
        || (line.contains("Reconcile was interrupted") && is_gone)
        || (line.contains("Reconcile failed")
            && !lower.contains("transient")
            && !lower.contains("throttled"))
}

#[tokio::test]
async fn edited_names_leak_no_container() -> Result<()> {
    let bed = Bed::new("edited").await?;
    let cluster = bed.cluster(json!({})).await?;
    let machine = bed.control_plane(&cluster, "a").await?;
    let edit = json!({"spec": {"providerID": format!("docker:////{}-b", name(&cluster))}});
    bed.plane.patch(&machine.infrastructure, edit).await?;
    let seen = |object: &serde_json::Value| {
        capstan_testbed::plane::condition(object, "Ready")["observedGeneration"]
            == object["metadata"]["generation"]
    };
    bed.plane
        .wait(&machine.infrastructure, "the edit to be seen", seen)
        .await?;
    bed.core.delete(&machine).await?;
    assert_eq!(bed.container(name(&machine)).await?, None);

    let other = bed
        .begin_cluster(&format!("{}-other", name(&cluster)), json!({}))
        .await?;
    bed.core.provision(&other).await?;
    let metadata = &bed.plane.get(&other.infrastructure).await?["metadata"];
    let edit = json!({"metadata": {"ownerReferences": metadata["ownerReferences"], "labels": metadata["labels"]}});
    bed.plane.patch(&cluster.infrastructure, edit).await?;
    bed.not_ready(&cluster, "restore the owner reference")
        .await?;
    bed.plane.delete(&cluster.infrastructure).await?;
    bed.plane.wait_gone(&cluster.infrastructure).await?;
    assert_eq!(bed.container(&balancer(&cluster)).await?, None);
    assert!(bed.container(&balancer(&other)).await?.is_some());
    Ok(())
}

/// With `forced`, a DockerCluster that goes before its machine has its finalizer stripped.
async fn run(bed: &Bed, index: usize, order: &[Thing], forced: bool) -> Result<()> {
    let cluster = bed
        .cluster_with_template(&format!("{}-{index}x", bed.namespace))
        .await?;
    let machine = bed.control_plane(&cluster, "cp").await?;
    let kubeconfig = bed.kubeconfig(name(&cluster)).await?;
    let volumes: Vec<_> = bed
        .engine
        .cluster_containers(name(&cluster))
        .await?
        .into_iter()
        .flat_map(|container| container.volumes)
        .collect();

    let (mut machine_gone, mut cluster_going, mut stripped) = (false, false, false);
    for thing in order {
        match thing {
            Thing::ConfigMap => {
                bed.plane
                    .delete(bed.named("v1", "ConfigMap", name(&cluster)))
                    .await?
            }
            Thing::BootstrapSecret => {
                bed.plane
                    .delete(bed.named("v1", "Secret", &format!("{}-bootstrap", name(&machine))))
                    .await?
            }
            Thing::KubeconfigSecret => bed.plane.delete(&kubeconfig).await?,
            Thing::Machine => bed.plane.force_delete(&machine.owner).await?,
            Thing::Cluster => bed.plane.force_delete(&cluster.owner).await?,
            Thing::DockerCluster if forced && !machine_gone => {
                bed.plane.force_delete(&cluster.infrastructure).await?;
                stripped = true;
            }
            Thing::DockerCluster => {
                bed.plane.delete(&cluster.infrastructure).await?;
                cluster_going = true;
            }
            // Removing these now would hide it if the provider had not.
            Thing::Container if machine_gone => {}
            Thing::Balancer if machine_gone && cluster_going => {}
            Thing::Balancer => bed.engine.remove(&balancer(&cluster)).await?,
            Thing::Container => bed.engine.remove(name(&machine)).await?,
            Thing::DockerMachine => {
                bed.plane.delete(&machine.infrastructure).await?;
                bed.plane.wait_gone(&machine.infrastructure).await?;
                machine_gone = true;
                if let Ok(config) = bed.balancer_config(&cluster).await {
                    ensure!(
                        !config.contains(name(&machine)),
                        "the balancer still lists the machine:\n{config}"
                    );
                }
            }
        }
    }
    bed.plane.wait_gone(&cluster.infrastructure).await?;
    if stripped {
        bed.engine.remove(&balancer(&cluster)).await?;
    }
    let left = bed.engine.cluster_containers(name(&cluster)).await?;
    ensure!(left.is_empty(), "containers are left: {left:?}");
    ensure!(
        !bed.engine
            .volumes(&[])
            .await?
            .iter()
            .any(|volume| volumes.contains(volume)),
        "a volume is left"
    );
    Ok(())
}

#[tokio::test]
async fn nothing_is_destroyed_while_paused_or_moved() -> Result<()> {
    let bed = Bed::new("paused").await?;
    let cluster = bed.cluster(json!({})).await?;
    let (deleted, moved) = tokio::try_join!(
        bed.control_plane(&cluster, "a"),
        bed.control_plane(&cluster, "b")
    )?;
    bed.plane
        .patch(&cluster.owner, json!({"spec": {"paused": true}}))
        .await?;
    for pair in [&cluster, &deleted, &moved] {
        bed.plane
            .wait_condition(&pair.infrastructure, "Paused", "True")
            .await?;
    }
    let before = bed.engine_changes();
    let mut copy = bed.plane.get(&moved.infrastructure).await?;
    let container = bed.container(name(&moved)).await?;

    bed.plane.delete(&deleted.infrastructure).await?;
    let only = json!({"clusterctl.cluster.x-k8s.io/delete-for-move": ""});
    bed.plane
        .patch(
            &moved.infrastructure,
            json!([{"op": "replace", "path": "/metadata/annotations", "value": only}]),
        )
        .await?;
    bed.plane.delete(&moved.infrastructure).await?;
    let seen = |object: &serde_json::Value| {
        capstan_testbed::plane::condition(object, "Paused")["observedGeneration"]
            == object["metadata"]["generation"]
    };
    bed.plane
        .wait(&deleted.infrastructure, "its deletion to be seen", seen)
        .await?;
    assert_eq!(bed.engine_changes(), before);

    bed.plane
        .patch(&cluster.owner, json!({"spec": {"paused": false}}))
        .await?;
    bed.plane.wait_gone(&deleted.infrastructure).await?;
    assert_eq!(bed.container(name(&deleted)).await?, None);
    bed.plane.force_delete(&moved.infrastructure).await?;

    // It arrives with a new UID and no status, and finds its container.
    for field in ["uid", "resourceVersion", "managedFields"] {
        copy["metadata"][field].take();
    }
    bed.plane.create(&copy).await?;
    assert_eq!(
        bed.ready(&moved).await?["status"]["addresses"],
        copy["status"]["addresses"]
    );
    assert_eq!(bed.container(name(&moved)).await?, container);
    bed.core.delete(&moved).await?;
    assert_eq!(bed.container(name(&moved)).await?, None);
    Ok(())
}
