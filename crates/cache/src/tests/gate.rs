use capstan_gate::Availability::{self, Absent, NotEstablished, OtherVersions, Served, Unknown};

use super::*;

fn served(version: &str) -> Availability {
    Served {
        version: version.into(),
    }
}

#[tokio::test(start_paused = true)]
async fn it_follows_a_crd_through_its_life() {
    let bed = Bed::empty();
    let kind = bed.gate.watch(&Widget::KIND);
    assert_eq!(*kind.borrow(), Unknown);
    pass(1.0).await;
    assert_eq!(*kind.borrow(), Absent);
    for (versions, expected) in [
        (&[][..], NotEstablished),
        (&["v9", "v0"], OtherVersions(vec!["v0".into(), "v9".into()])),
        (&["v1"], served("v1")),
        (&["v1", "v2"], served("v2")),
        (&["v1"], served("v1")),
    ] {
        pass(30.0).await;
        bed.server().install(versions);
        pass(2.0).await;
        assert_eq!(*kind.borrow(), expected);
    }
    bed.server().uninstall();
    pass(1.0).await;
    assert_eq!(*kind.borrow(), Absent);
}

#[tokio::test(start_paused = true)]
async fn discovery_may_lag_the_crd() {
    for lag in [0.01, 0.3, 1.6, 2.6, 4.0] {
        let bed = Bed::empty();
        let kind = bed.gate.watch(&Widget::KIND);
        pass(8.0).await;
        bed.server().install(&[]);
        pass(lag).await;
        bed.server().versions = vec!["v1"];
        pass(1.6).await;
        assert_eq!(*kind.borrow(), served("v1"), "with a lag of {lag} s");
    }
}

#[tokio::test(start_paused = true)]
async fn it_polls_when_crds_are_forbidden() {
    let bed = Bed::empty();
    bed.server().refusal = Some(|path| path.contains("customresource").then_some((403, "no")));
    let kind = bed.gate.watch(&Widget::KIND);
    pass(60.0).await;
    assert_eq!(*kind.borrow(), Absent);
    assert!(bed.server().requests.len() < 4 * 60);
    bed.server().install(&["v1"]);
    pass(2.0).await;
    assert_eq!(*kind.borrow(), served("v1"));
}

#[tokio::test(start_paused = true)]
async fn a_failure_is_never_absence() {
    for refusal in [
        (|path| path.contains("test.io").then_some((503, "down"))) as fn(&str) -> _,
        |path| path.contains("test.io").then_some((403, "no")),
        |path| path.contains("test.io").then_some((200, "not discovery")),
        |path| path.contains("customresource").then_some((500, "down")),
    ] {
        let bed = Bed::empty();
        bed.server().refusal = Some(refusal);
        let kind = bed.gate.watch(&Widget::KIND);
        pass(120.0).await;
        assert!(!kind.has_changed().unwrap(), "{:?}", kind.borrow());
        bed.server().refusal = None;
        pass(2.0).await;
        assert_eq!(*kind.borrow(), Absent);
    }
}

#[tokio::test(start_paused = true)]
async fn a_gap_in_discovery_is_not_published() {
    let bed = Bed::with(&[]);
    let mut kind = bed.gate.watch(&Widget::KIND);
    pass(30.0).await;
    kind.mark_unchanged();
    bed.server().versions.clear();
    bed.gate.recheck(&Widget::KIND);
    pass(0.5).await;
    bed.server().versions = vec!["v1"];
    pass(30.0).await;
    assert!(!kind.has_changed().unwrap());
}

#[tokio::test(start_paused = true)]
async fn a_built_in_kind_needs_no_crd() {
    let bed = Bed::empty();
    bed.server().versions = vec!["v1"];
    let grouped = bed.gate.watch(&Widget::KIND);
    let core = bed
        .gate
        .watch(&Kind::namespaced("", "Secret", "secrets", &["v1"]));
    assert_eq!(*core.borrow(), served("v1"));
    pass(1.0).await;
    assert_eq!(*grouped.borrow(), served("v1"));
}

#[tokio::test(start_paused = true)]
async fn dropping_the_last_handle_ends_all_requests() {
    let Bed {
        server,
        gate,
        caches,
    } = Bed::with(&["a"]);
    caches.store::<Widget>();
    caches.sparse::<Widget>();
    pass(1.0).await;
    drop((gate, caches));
    let before = server.lock().requests.len();
    pass(120.0).await;
    assert_eq!(server.lock().requests.len(), before);
}
