use super::*;
use crate::{FetchError, Sparse, SparseEvent};

async fn synced(names: &[&str]) -> (Bed, Sparse<Widget>, Heard) {
    let bed = Bed::with(names);
    let (sparse, heard) = (bed.caches.sparse::<Widget>(), Heard::default());
    pass(10.0).await;
    let log = heard.clone();
    sparse.subscribe(move |event| {
        log.push(match event {
            SparseEvent::Applied(meta) => format!("applied {}", name(meta)),
            SparseEvent::Deleted(meta) => format!("deleted {}", name(meta)),
            SparseEvent::State => "state".into(),
        });
    });
    (bed, sparse, heard)
}

async fn get(sparse: &Sparse<Widget>, name: &str) -> Option<Arc<Widget>> {
    sparse.get(&key(name)).await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn an_object_is_remembered_only_while_held_and_unchanged() {
    let (bed, sparse, _) = synced(&["a", "b"]).await;
    let reads = || bed.server().count("widgets/a");
    let held = get(&sparse, "a").await;
    bed.put("b", 2);
    bed.server().compact();
    pass(1.0).await;
    get(&sparse, "a").await;
    assert_eq!(reads(), 1);
    drop(held);
    let _held = get(&sparse, "a").await;
    assert_eq!(reads(), 2);

    bed.put("a", 2);
    pass(0.1).await;
    let _held = get(&sparse, "a").await;
    assert_eq!((get(&sparse, "a").await.unwrap().size, reads()), (2, 3));
    bed.server().delete("a");
    pass(0.1).await;
    assert!(get(&sparse, "a").await.is_none());
}

#[tokio::test(start_paused = true)]
async fn a_reply_that_an_event_overtook_is_not_remembered() {
    let (bed, sparse, _) = synced(&["a"]).await;
    bed.server().latency = Duration::from_secs(1);
    let (stale, _) = tokio::join!(get(&sparse, "a"), async {
        pass(0.5).await;
        bed.put("a", 2)
    });
    assert_eq!(stale.as_ref().unwrap().size, 1);
    assert_eq!(get(&sparse, "a").await.unwrap().size, 2);
}

#[tokio::test(start_paused = true)]
async fn a_write_is_remembered_but_resurrects_nothing() {
    let (bed, sparse, _) = synced(&["a"]).await;
    let _held = sparse.written(bed.put("a", 2));
    pass(0.1).await;
    assert_eq!(
        (
            get(&sparse, "a").await.unwrap().size,
            bed.server().count("widgets/a")
        ),
        (2, 0)
    );

    let late_replies = [bed.put("b", 1), bed.put("b", 2)];
    bed.server().delete("b");
    pass(0.1).await;
    for reply in late_replies {
        let _held = sparse.written(reply);
        assert!(get(&sparse, "b").await.is_none());
    }
}

#[tokio::test(start_paused = true)]
async fn a_relist_tells_of_missed_deletions_that_concern_us() {
    let (bed, sparse, heard) = synced(&["held", "kept", "unused"]).await;
    let annotations = json!({"large": "x", "clusterctl.cluster.x-k8s.io/delete-for-move": ""});
    bed.server().put(
        "ours",
        json!({"metadata": {"finalizers": ["capstan.dev/in-use"], "annotations": annotations}}),
    );
    bed.server().put(
        "theirs",
        json!({"metadata": {"finalizers": ["example.com/keep"]}}),
    );
    let _held = get(&sparse, "held").await;
    pass(0.1).await;
    let [ours] = &sparse.with_finalizers()[..] else {
        panic!("expected one")
    };
    assert_eq!(
        (name(ours), ours.annotations.as_ref().unwrap().len()),
        ("ours", 1)
    );

    heard.take();
    bed.server().lagging = true;
    for name in ["held", "ours", "theirs", "unused"] {
        bed.server().delete(name);
    }
    bed.server().compact();
    pass(1.0).await;
    let mut heard = heard.take();
    heard.sort();
    assert_eq!(
        heard,
        ["applied kept", "deleted held", "deleted ours", "state"]
    );
    assert!(get(&sparse, "held").await.is_none() && sparse.with_finalizers().is_empty());
}

#[tokio::test(start_paused = true)]
async fn without_a_watch_memory_is_not_trusted() {
    let (bed, sparse, _) = synced(&["a"]).await;
    let _held = get(&sparse, "a").await;
    bed.server().refusal = Some(|path| path.contains("widgets").then_some((403, "no")));
    bed.server().disconnect();
    pass(1.0).await;
    let Err(FetchError::Unavailable(why)) = sparse.get(&key("a")).await else {
        panic!("answered")
    };
    assert_eq!(why.reason(), "KindForbidden");
}
