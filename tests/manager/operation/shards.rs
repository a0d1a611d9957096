use anyhow::Result;
use capstan_testbed::plane::{Pair, Ref, text};
use serde_json::json;

use crate::bed::{Bed, Replica};

async fn shard(bed: &Bed, name: &str) -> Result<Replica> {
    let args = [
        format!("--watch-filter={name}"),
        format!("--leader-election-id={}-{name}", bed.namespace),
    ];
    bed.replica_with(|manager, _| manager.leader_elect().args(args))
        .await
}

async fn labelled(bed: &Bed, suffix: &str, shard: &str) -> Result<Pair> {
    let mut cluster = bed.docker_cluster(suffix);
    cluster["metadata"]["labels"] = json!({"cluster.x-k8s.io/watch-filter": shard});
    bed.plane.stand_in(&bed.namespace).cluster(cluster).await
}

#[tokio::test]
async fn each_shard_leads_and_writes_only_its_own_objects() -> Result<()> {
    let (bed, elsewhere) = (Bed::new("shards").await?, Bed::new("other").await?);
    let strays = [
        bed.begin("none").await?,
        labelled(&elsewhere, "a", "a").await?,
    ];
    let (a, b) = (shard(&bed, "a").await?, shard(&bed, "b").await?);
    for (name, replica) in [("a", &a), ("b", &b)] {
        bed.ready(&labelled(&bed, name, name).await?).await?;
        let own = format!("{}-{name}", bed.namespace);
        let lease = Ref::new("coordination.k8s.io/v1", "Lease", "capd-system", &own);
        let lease = bed.plane.get(lease).await?;
        assert!(text(&lease, "/spec/holderIdentity").starts_with("capd-manager"));
        let mut writes = replica.manager.writes()?;
        writes.retain(|write| write.resource != "events");
        assert!(!writes.is_empty());
        assert!(writes.iter().all(|write| write.name == own), "{writes:?}");
    }
    for stray in strays {
        let object = bed.plane.get(&stray.infrastructure).await?;
        assert!(object["status"].is_null() && object["metadata"]["finalizers"].is_null());
    }
    let mut lists = a.manager.requests()?;
    lists.retain(|request| request.resource == "dockerclusters");
    assert!(lists.iter().all(|it| it.namespace == bed.namespace));
    Ok(())
}
