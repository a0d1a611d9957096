use std::collections::BTreeMap;

use super::*;
use crate::kept::Kept;
use crate::table::{Sighting, Table};
use crate::{Cause, Event, Store};

const NOTHING: [&str; 0] = [];

fn listen(bed: &Bed) -> (Store<Widget>, Heard) {
    let (store, heard) = (bed.caches.store::<Widget>(), Heard::default());
    let (reader, log) = (store.clone(), heard.clone());
    store.subscribe(move |event| {
        log.push(match event {
            Event::Applied {
                new, listed: true, ..
            } => format!("listed {}", name(&new.metadata)),
            Event::Applied { old: None, new, .. } => format!("added {}", name(&new.metadata)),
            Event::Applied {
                old: Some(old),
                new,
                ..
            } => {
                format!("{} {} to {}", name(&new.metadata), old.size, new.size)
            }
            Event::Deleted(last) => format!("deleted {} at {}", name(&last.metadata), last.size),
            Event::Undecodable(key) => format!("undecodable {}", key.name),
            Event::State => reader.state().unwrap_or_else(|why| why.reason().into()),
        });
    });
    (store, heard)
}

async fn synced(names: &[&str]) -> (Bed, Store<Widget>, Heard) {
    let bed = Bed::with(names);
    let (store, heard) = listen(&bed);
    pass(10.0).await;
    assert_eq!(heard.take().last().unwrap(), "v1");
    (bed, store, heard)
}

fn size(store: &Store<Widget>, name: &str) -> Option<u64> {
    store.get(&key(name)).unwrap().map(|widget| widget.size)
}

#[tokio::test(start_paused = true)]
async fn nothing_is_missing_until_the_last_page_has_come() {
    let bed = Bed::with(&[]);
    for number in 0..450 {
        bed.put(&format!("w{number}"), number);
    }
    bed.server().latency = Duration::from_secs(1);
    let (store, heard) = listen(&bed);
    pass(2.5).await;
    assert_eq!(store.get(&key("none")).unwrap_err().cause, Cause::Syncing);
    assert!(store.list().is_err());
    pass(1.0).await;
    assert_eq!(bed.server().count("widgets?limit"), 3);
    assert_eq!(size(&store, "none"), None);
    assert_eq!(
        heard
            .take()
            .iter()
            .filter(|words| words.starts_with("listed"))
            .count(),
        450
    );
    assert_eq!(bed.caches.store::<Widget>().list().unwrap().len(), 450);
    assert_eq!(
        store
            .get(&key("w7"))
            .unwrap()
            .unwrap()
            .metadata
            .managed_fields,
        None
    );
}

#[tokio::test(start_paused = true)]
async fn a_list_that_expires_between_pages_starts_over() {
    let bed = Bed::with(&["a"]);
    for number in 0..250 {
        bed.put(&format!("w{number}"), number);
    }
    bed.server().latency = Duration::from_millis(500);
    let (store, _) = listen(&bed);
    pass(0.25).await;
    bed.server().delete("a");
    bed.server().compact();
    pass(3.0).await;
    assert_eq!(
        (size(&store, "a"), store.list().unwrap().len()),
        (None, 250)
    );
}

#[tokio::test(start_paused = true)]
async fn indexes_are_filled_and_kept_in_step() {
    let (bed, store, _) = synced(&["b", "a", "c"]).await;
    assert!(store.indexed("size", "1").is_err());
    store.add_index("size", |widget| vec![widget.size.to_string()]);
    store.add_index("size", |_| Vec::new());
    let sized = |size| -> Vec<_> {
        store
            .indexed("size", size)
            .unwrap()
            .iter()
            .map(|widget| name(&widget.metadata).to_owned())
            .collect()
    };
    assert_eq!(sized("1"), ["a", "b", "c"]);
    bed.put("a", 2);
    bed.server().delete("b");
    pass(0.1).await;
    assert_eq!(
        (sized("1"), sized("2")),
        (vec!["c".into()], vec!["a".into()])
    );
}

#[tokio::test(start_paused = true)]
async fn only_the_latest_changes_and_what_was_read_in_bulk_stay_decoded() {
    let (bed, store, _) = synced(&["a", "b", "c", "d"]).await;
    store.add_index("size", |widget| vec![widget.size.to_string()]);
    let decoded = || -> String {
        let read = |name| store.get(&key(name)).unwrap().unwrap();
        let names = ["a", "b", "c", "d"].into_iter();
        names
            .filter(|it| Arc::ptr_eq(&read(it), &read(it)))
            .collect()
    };
    assert_eq!(decoded(), "cd");
    for size in 2..9 {
        bed.put("d", size);
    }
    pass(0.1).await;
    assert_eq!(decoded(), "d");

    // A reply is all that there is of its revision until the watch brings that too.
    bed.server().lagging = true;
    store.written(bed.put("a", 1));
    assert_eq!(decoded(), "ad");
    bed.put("b", 2);
    bed.put("c", 2);
    bed.server().flush();
    pass(0.1).await;
    assert_eq!(decoded(), "bc");

    assert_eq!(store.keys().unwrap(), ["a", "b", "c", "d"].map(key));
    assert_eq!(
        store.indexed_keys("size", "2").unwrap(),
        ["b", "c"].map(key)
    );
    for (wanted, is_there) in [("a", true), ("b", false)] {
        let found = store.any_indexed("size", "1", |it| name(&it.metadata) == wanted);
        assert_eq!(found.unwrap(), is_there);
    }
    assert_eq!(decoded(), "bc");
    store.indexed("size", "1").unwrap();
    assert_eq!(decoded(), "abc");
}

#[test]
fn the_watchs_copy_silently_replaces_a_reply_that_overtook_it() {
    let [reply, event] = [(); 2].map(|()| {
        let widget = Widget::decode("v1", json!({"metadata": {}, "size": 1}));
        Kept::new(Arc::new(widget.unwrap()))
    });
    let seen = |kept| Sighting {
        uid: "1".into(),
        revision: 7,
        object: Ok(Arc::clone(kept)),
    };
    let mut table = Table::new();
    table.written(key("a"), seen(&reply));
    table.applied(key("a"), seen(&event));
    assert_eq!(table.changes.len(), 1);
    assert_eq!(Arc::strong_count(&reply), 1);
}

#[tokio::test(start_paused = true)]
async fn a_relist_tells_exactly_what_was_missed() {
    let (bed, _, heard) = synced(&["changed", "gone", "replaced", "same"]).await;
    bed.server().lagging = true;
    bed.put("changed", 2);
    bed.server().delete("gone");
    bed.server().delete("replaced");
    bed.put("replaced", 2);
    bed.server().compact();
    pass(1.0).await;
    assert_eq!(
        heard.take(),
        [
            "deleted gone at 1",
            "changed 1 to 2",
            "deleted replaced at 1",
            "added replaced"
        ]
    );
}

#[tokio::test(start_paused = true)]
async fn bookmarks_spare_an_idle_kind_the_relist() {
    let (bed, _, heard) = synced(&["a"]).await;
    bed.server().install(&["v1"]);
    pass(600.0).await;
    assert!(
        bed.server()
            .requests
            .iter()
            .rfind(|r| r.contains("widgets?"))
            .unwrap()
            .ends_with("Version=3")
    );
    assert_eq!(bed.server().count("widgets?limit"), 1);
    assert_eq!(heard.take(), NOTHING);
}

#[tokio::test(start_paused = true)]
async fn a_silent_watch_is_replaced() {
    let (bed, _, heard) = synced(&["a"]).await;
    bed.server().silence();
    bed.put("a", 2);
    pass(14.0).await;
    assert_eq!(heard.take(), ["a 1 to 2"]);
}

#[tokio::test(start_paused = true)]
async fn a_garbled_watch_costs_only_a_delay() {
    let endless = "x".repeat(capstan_gate::wire::OBJECT_LIMIT + 1);
    for garbage in [
        "{\"type\":\"ADD",
        "<html>\n",
        "{\"type\":\"ERROR\",\"object\":{\"code\":500}}\n",
        &endless,
    ] {
        let (bed, _, heard) = synced(&["a"]).await;
        bed.server().inject(garbage.to_owned());
        bed.put("a", 2);
        pass(1.0).await;
        assert_eq!(heard.take(), ["a 1 to 2"]);
    }
}

#[tokio::test(start_paused = true)]
async fn an_undecodable_object_is_told_once_and_is_not_missing() {
    let (bed, store, heard) = synced(&["a", "b"]).await;
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    bed.server().put("a", json!({"size": "large"}));
    bed.server().put("a", json!({"size": "large"}));
    bed.server().put("deep", json!({"size": deep}));
    bed.server().put("panics", json!({"size": "panic"}));
    pass(0.1).await;
    bed.server().compact();
    pass(1.0).await;
    assert_eq!(
        heard.take(),
        ["undecodable a", "undecodable deep", "undecodable panics"]
    );
    assert!(
        store
            .get(&key("a"))
            .unwrap_err()
            .to_string()
            .contains("ns/a cannot be read")
    );
    assert_eq!(
        (store.undecodable().len(), store.list().unwrap().len()),
        (3, 1)
    );

    bed.put("a", 2);
    bed.server().delete("deep");
    pass(0.1).await;
    assert_eq!(heard.take(), ["a 1 to 2", "undecodable deep"]);
    assert_eq!(store.undecodable().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_panicking_subscriber_stops_nobody() {
    let bed = Bed::with(&["a"]);
    bed.caches
        .store::<Widget>()
        .subscribe(|_| panic!("on purpose"));
    let (_, heard) = listen(&bed);
    pass(1.0).await;
    assert_eq!(heard.take(), ["listed a", "v1"]);
}

#[tokio::test(start_paused = true)]
async fn versions_change_both_ways_without_a_gap() {
    let (bed, store, heard) = synced(&["a"]).await;
    for (versions, expected) in [(&["v1", "v2"][..], "v2"), (&["v1"], "v1"), (&["v2"], "v2")] {
        bed.server().install(versions);
        pass(1.0).await;
        assert_eq!(heard.take(), ["a 1 to 1", expected]);
        assert!(
            store
                .get(&key("a"))
                .unwrap()
                .unwrap()
                .api_version
                .ends_with(expected)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn objects_go_with_their_crd_but_not_with_its_versions() {
    let (bed, store, heard) = synced(&["a"]).await;
    bed.server().install(&["v9"]);
    pass(60.0).await;
    assert_eq!(heard.take(), ["VersionNotServed"]);
    bed.server().uninstall();
    pass(60.0).await;
    assert_eq!(heard.take(), ["KindNotInstalled", "deleted a at 1"]);
    assert_eq!(store.get(&key("a")).unwrap_err().cause, Cause::Absent);
    bed.server().install(&["v1"]);
    bed.put("b", 1);
    pass(1.0).await;
    assert_eq!(heard.take(), ["CacheSyncing", "listed b", "v1"]);
}

#[tokio::test(start_paused = true)]
async fn a_permission_is_awaited_quietly() {
    for refusal in [
        (|path| path.contains("widgets").then_some((403, "no"))) as fn(&str) -> _,
        |path| path.contains("widgets?watch").then_some((403, "no")),
    ] {
        let bed = Bed::with(&[]);
        bed.server().refusal = Some(refusal);
        let (_, heard) = listen(&bed);
        pass(60.0).await;
        assert_eq!(heard.take(), ["KindForbidden"]);
        assert!(bed.server().count("widgets") < 60);
        bed.put("a", 1);
        bed.server().refusal = None;
        pass(2.0).await;
        let heard = heard.take();
        assert!(
            heard.len() == 2 && heard[0].ends_with(" a") && heard[1] == "v1",
            "{heard:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_dead_conversion_webhook_is_named_once() {
    let bed = Bed::with(&[]);
    bed.server().refusal = Some(|path| {
        let answers = [
            (500, "conversion webhook for Widget failed"),
            (429, "storage is (re)initializing"),
        ];
        path.contains("widgets")
            .then(|| answers[fastrand::usize(..2)])
    });
    let (store, heard) = listen(&bed);
    pass(120.0).await;
    assert!(
        store
            .state()
            .unwrap_err()
            .to_string()
            .contains("conversion webhook")
    );
    heard.take();
    pass(120.0).await;
    bed.server().refusal = None;
    pass(2.0).await;
    assert_eq!(heard.take(), ["v1"]);
}

#[tokio::test(start_paused = true)]
async fn a_short_outage_is_ridden_out_and_a_long_one_admitted() {
    let (bed, store, heard) = synced(&["a"]).await;
    for (seconds, during, after) in [
        (10.0, &[][..], &["a 1 to 10"][..]),
        (3600.0, &["KindFailing"], &["a 10 to 3600", "v1"]),
    ] {
        bed.server().refusal = Some(|_| Some((503, "down")));
        bed.server().disconnect();
        bed.server().requests.clear();
        bed.put("a", seconds as u64);
        pass(seconds).await;
        assert_eq!(heard.take(), during);
        assert_eq!(store.get(&key("a")).is_ok(), during.is_empty());
        assert!(bed.server().count("widgets") < 10 + seconds as usize);
        bed.server().refusal = None;
        pass(5.0).await;
        assert_eq!(heard.take(), after);
    }
}

#[tokio::test(start_paused = true)]
async fn a_restored_etcd_takes_the_store_back_with_it() {
    let (bed, store, _) = synced(&["a"]).await;
    bed.put("a", 2);
    store.written(bed.put("b", 1));
    pass(0.1).await;
    bed.server().restore(2);
    pass(1.0).await;
    assert_eq!((size(&store, "a"), size(&store, "b")), (Some(1), None));
    store.written(bed.put("a", 3));
    assert_eq!(size(&store, "a"), Some(3));
}

#[tokio::test(start_paused = true)]
async fn a_write_is_read_at_once_told_once_and_never_undone() {
    let (bed, store, heard) = synced(&["a"]).await;
    bed.server().lagging = true;
    bed.put("a", 2);
    store.written(bed.put("a", 3));
    assert_eq!(size(&store, "a"), Some(3));
    bed.server().flush();
    pass(0.1).await;
    assert_eq!(heard.take(), ["a 1 to 3"]);

    let late_reply = bed.put("a", 4);
    bed.server().delete("a");
    bed.server().flush();
    pass(0.1).await;
    store.written(late_reply);
    assert_eq!(size(&store, "a"), None);
}

#[tokio::test(start_paused = true)]
async fn a_write_during_a_relist_survives_it() {
    let (bed, store, heard) = synced(&["a"]).await;
    bed.server().latency = Duration::from_secs(1);
    bed.server().compact();
    pass(0.5).await;
    store.written(bed.put("a", 2));
    store.written(bed.put("b", 1));
    pass(2.0).await;
    assert_eq!(heard.take(), ["a 1 to 2", "added b"]);
}

#[tokio::test(start_paused = true)]
async fn a_fetch_does_not_take_an_unserved_version_for_a_deletion() {
    let (bed, store, _) = synced(&["a"]).await;
    bed.server().lagging = true;
    bed.put("a", 2);
    assert_eq!(store.fetch(&key("a")).await.unwrap().unwrap().size, 2);
    assert_eq!(size(&store, "a"), Some(2));
    for name in ["none", "", "..", "a/status"] {
        assert!(store.fetch(&key(name)).await.unwrap().is_none());
    }
    bed.server().versions = vec!["v2"];
    assert!(store.fetch(&key("a")).await.is_err());
    pass(0.5).await;
    assert_eq!(store.state().unwrap(), "v2");
}

#[tokio::test(start_paused = true)]
async fn a_shard_does_not_speak_for_other_namespaces() {
    let bed = Bed::with(&["a"]);
    let store = Caches::new(
        Server::client(&bed.server),
        bed.gate.clone(),
        Some("ns".into()),
    )
    .store::<Widget>();
    pass(1.0).await;
    let scoped = bed.server().count("/namespaces/ns/widgets");
    assert_eq!(scoped, bed.server().count("widgets"));
    assert_eq!(size(&store, "a"), Some(1));
    assert!(store.get(&Key::new("other", "a")).is_err());
}

#[tokio::test(start_paused = true)]
async fn after_any_faults_store_and_subscriber_agree_with_the_server() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (bed, store, _) = synced(&[]).await;
        let mirror = Arc::new(Mutex::new(BTreeMap::new()));
        let (shared, disorder) = (mirror.clone(), Heard::default());
        let complaints = disorder.clone();
        store.subscribe(move |event| {
            let mut mirror = shared.lock();
            let in_order = match event {
                Event::Applied { old, new, .. } => {
                    mirror.insert(name(&new.metadata).to_owned(), new.size)
                        == old.map(|old| old.size)
                        && old.is_none_or(|old| old.size <= new.size)
                }
                Event::Deleted(last) => mirror.remove(name(&last.metadata)).is_some(),
                _ => true,
            };
            if !in_order {
                complaints.push(format!("seed {seed}"));
            }
        });
        let mut replies = Vec::new();
        for step in 0..150 {
            let name = ["a", "b", "c"][random.usize(..3)];
            match random.u8(..14) {
                0..4 => replies.push(bed.put(name, step)),
                4..7 if !replies.is_empty() => {
                    drop(store.written(replies.remove(random.usize(..replies.len()))))
                }
                7 | 8 => bed.server().delete(name),
                9 => bed.server().lagging = random.bool(),
                10 => bed.server().compact(),
                11 => bed.server().latency = Duration::from_millis(random.u64(..1500)),
                12 => bed.server().install(&[["v1", "v2"][random.usize(..2)]]),
                _ => bed.server().silence(),
            }
            pass(random.f64()).await;
        }
        bed.server().lagging = false;
        pass(90.0).await;
        let truth: BTreeMap<_, _> = bed
            .server()
            .widgets()
            .into_iter()
            .map(|(name, w)| (name, w["size"].as_u64().unwrap()))
            .collect();
        let held = store
            .list()
            .unwrap()
            .iter()
            .map(|w| (name(&w.metadata).to_owned(), w.size))
            .collect();
        assert_eq!((&truth, &truth), (&held, &*mirror.lock()), "seed {seed}");
        assert_eq!(disorder.take(), NOTHING);
    }
}
