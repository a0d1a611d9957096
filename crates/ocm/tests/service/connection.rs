//! Logins, throttling, paging and errors.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use capstan_door::{Change, Fault, Guard, guarded, unguarded};
use capstan_fake_ocm::Rule;
use capstan_ocm::Ocm;
use futures::future::{BoxFuture, join_all};
use serde_json::json;

use crate::{Bed, connect, rejection};

#[tokio::test]
async fn equal_credentials_share_one_login() {
    let bed = Bed::new();
    let account = &bed.account;
    for (secret, logins) in [
        (account.secret(), 1),
        (account.offline_secret(), 2),
        (account.access_secret(Duration::from_secs(600)), 2),
    ] {
        let mut edited = secret.clone();
        edited.entry("ocmApiUrl".into()).and_modify(|u| u.push('/'));
        edited.values_mut().for_each(|value| value.push_str("\r\n"));
        let clients = [&secret, &edited].map(connect);
        let calls = clients.iter().cycle().take(20).map(Ocm::current_account);
        for answer in join_all(calls).await {
            assert_eq!(answer.unwrap().username, "alice");
        }
        assert_eq!(account.logins(), logins);
    }
}

#[tokio::test]
async fn a_token_is_renewed_before_it_ends_and_when_it_is_refused() {
    let bed = Bed::new();
    let request = bed.request("a").await;
    bed.account.expire_access_tokens();
    bed.account.set_token_lifetime(Duration::from_secs(100));
    unguarded(bed.ocm.create_cluster(&request)).await.unwrap();
    assert_eq!(bed.account.clusters().len(), 1);
    assert_eq!(bed.account.logins(), 2);

    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(90)).await;
    tokio::time::resume();
    bed.ocm.current_account().await.unwrap();
    assert_eq!(bed.account.logins(), 3);
}

#[tokio::test]
async fn revoked_credentials_cost_one_login_and_new_ones_work_at_once() {
    let bed = Bed::new();
    let offline = bed.account.offline_secret();
    let access = connect(&bed.account.access_secret(Duration::from_secs(600)));
    bed.account.revoke();
    for (ocm, logins) in [(&bed.ocm, 1), (&connect(&offline), 2), (&access, 2)] {
        for answer in join_all((0..20).map(|_| ocm.current_account())).await {
            let fault = answer.unwrap_err();
            assert_eq!(fault.class(), "denied");
            let shown = format!("{fault:?} {ocm:?}");
            assert!(!shown.contains(&offline["ocmToken"]));
            assert!(!shown.contains(&bed.account.secret()["ocmClientSecret"]));
        }
        assert_eq!(bed.account.logins(), logins);
    }
    let rotated = connect(&bed.account.rotate().secret());
    rotated.current_account().await.unwrap();
}

#[tokio::test]
async fn a_borrowed_client_id_gets_nobody_elses_token() {
    let bed = Bed::new();
    bed.ocm.current_account().await.unwrap();
    let mut wrong = bed.account.secret();
    wrong.insert("ocmClientSecret".into(), "guess".into());
    let fault = connect(&wrong).current_account().await.unwrap_err();
    assert_eq!(fault.class(), "denied");
    bed.ocm.current_account().await.unwrap();
}

#[test]
fn only_exact_addresses_are_red_hats() {
    for (address, trusted) in [
        ("https://API.openshift.com:443/", true),
        ("https://api.stage.openshiftusgov.com", true),
        ("http://127.0.0.1:8000", true),
        ("https://api.openshift.com.example", false),
        ("https://api.mine.p1.openshiftusgov.com", false),
    ] {
        let secret = [("ocmToken", "t"), ("ocmApiUrl", address)];
        let ocm = connect(&secret.map(|(k, v)| (k.into(), v.into())).into());
        assert_eq!(ocm.is_red_hats_or_local(), trusted, "{address}");
    }
}

#[tokio::test]
async fn a_throttle_stops_the_account_and_no_other() {
    let bed = Bed::new();
    bed.account.inject(Rule::on("GET", "").throttle(600));
    let first = bed.ocm.cluster("x").await.unwrap_err();
    assert_eq!(first, Fault::Throttled(Duration::from_secs(600)));
    let second = bed.ocm.oidc_configs().await.unwrap_err();
    assert_eq!(second.class(), "throttled");
    assert_eq!(bed.account.calls().len(), 1);
    let other = connect(&bed.fake.account("bob").secret());
    assert!(other.cluster("x").await.unwrap().is_none());
}

#[tokio::test]
async fn repeated_refusals_read_alike_and_keep_their_operation_ids() {
    let bed = Bed::new();
    let mut request = bed.request("a").await;
    request["version"]["id"] = "openshift-v4.17.1-".into();
    let first = rejection(unguarded(bed.ocm.create_cluster(&request)).await);
    let second = rejection(unguarded(bed.ocm.create_cluster(&request)).await);
    assert!(first.message.contains("'openshift-v4.17.1-' doesn't exist"));
    assert_eq!(first.message, second.message);
    assert_ne!(first.detail, second.detail);
}

#[tokio::test]
async fn a_create_whose_reply_is_lost_is_sent_once_and_found() {
    let bed = Bed::new();
    let request = bed.request("a").await;
    let lose = Rule::on("POST", "/clusters").lose_reply();
    bed.account.inject(lose.times(1));
    let lost = unguarded(bed.ocm.create_cluster(&request)).await;
    assert_eq!(lost.unwrap_err().class(), "transient");
    assert_eq!(bed.account.count("POST", "/clusters"), 1);
    assert_eq!(bed.ocm.clusters_named("a").await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_conflict_passes_unless_it_meets_a_create() {
    let bed = Bed::new();
    bed.account
        .inject(Rule::on("", "/clusters").refuse(409, "Taken"));
    bed.account.inject(Rule::on("", "/x").refuse(409, "Busy"));
    rejection(unguarded(bed.ocm.create_cluster(&json!({}))).await);
    let busy = unguarded(bed.ocm.delete_cluster("x", false)).await;
    assert_eq!(busy.unwrap_err().class(), "transient");
}

#[tokio::test]
async fn a_list_is_read_to_its_last_page() {
    let bed = Bed::new();
    for _ in 0..130 {
        unguarded(bed.ocm.create_oidc_config()).await.unwrap();
    }
    assert_eq!(bed.ocm.oidc_configs().await.unwrap().len(), 130);
    assert_eq!(bed.account.count("GET", "/oidc_configs"), 2);
}

#[tokio::test]
async fn names_stay_text_in_searches_and_paths() {
    let bed = Bed::new();
    let id = bed.cluster(json!({"name": "plain"}));
    bed.cluster(json!({"name": "it's"}));
    assert_eq!(bed.ocm.clusters_named("it's").await.unwrap().len(), 1);
    for name in ["x' or name = 'plain", "%", "a&page=0", "\\"] {
        assert!(bed.ocm.clusters_named(name).await.unwrap().is_empty());
    }
    for pool in ["", ".", ".."] {
        rejection(unguarded(bed.ocm.delete_node_pool(&id, pool)).await);
    }
    for pool in ["../..", "%2e%2e", "workers?x"] {
        assert!(bed.ocm.node_pool(&id, pool).await.unwrap().is_none());
    }
    assert!(bed.account.mutations().is_empty());
}

#[tokio::test]
async fn a_rehearsal_changes_nothing() {
    struct Rehearsal;
    impl Guard for Rehearsal {
        fn permit<'a>(&'a self, _: &'a Change) -> BoxFuture<'a, Result<bool, Fault>> {
            Box::pin(async { Ok(false) })
        }
        fn leads(&self) -> bool {
            true
        }
    }
    let bed = Bed::new();
    let (ocm, id) = (bed.ocm.clone(), bed.cluster(json!({"name": "a"})));
    let rehearse = async move {
        assert_eq!(ocm.missing_gates(&id, "4.18.0").await?.len(), 1);
        ocm.ensure_admin(&id, "admin", "password").await?;
        ocm.delete_cluster(&id, false).await?;
        ocm.create_oidc_config().await
    };
    let ended = tokio::spawn(guarded(Arc::new(Rehearsal), rehearse)).await;
    assert_eq!(ended.unwrap().unwrap_err(), Fault::Halted);
    assert!(bed.account.mutations().is_empty());
}

/// A client whose service gives one reply that OCM never would.
fn answered_with(head: &str, body: String) -> Ocm {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let length = body.len();
    let reply = format!("HTTP/1.1 {head}\r\ncontent-length: {length}\r\n\r\n{body}");
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let mut lines = BufReader::new(&stream).lines();
        while !lines.next().unwrap().unwrap().is_empty() {}
        let _ = stream.write_all(reply.as_bytes());
    });
    let token = ("ocmToken".into(), "e30.e30.c2ln".into());
    connect(&[token, ("ocmApiUrl".into(), address)].into())
}

#[tokio::test]
async fn strange_replies_are_errors_and_never_absence() {
    let elsewhere = TcpListener::bind("127.0.0.1:0").unwrap();
    elsewhere.set_nonblocking(true).unwrap();
    let redirect = format!(
        "307 Go\r\nlocation: http://{}",
        elsewhere.local_addr().unwrap()
    );
    for (head, body, said) in [
        ("404 Not Found", "<html>".into(), "not in OCM's format"),
        (&*redirect, String::new(), "HTTP 307"),
        ("200 OK", "{}".into(), "cannot use the reply"),
        ("200 OK", " ".repeat(9 << 20), "over 8 MiB"),
    ] {
        let got = answered_with(head, body.clone()).cluster("x").await;
        let listed = answered_with(head, body).clusters_named("x").await;
        for fault in [got.unwrap_err(), listed.unwrap_err()] {
            assert!(fault.to_string().contains(said), "{fault}");
        }
    }
    assert!(elsewhere.accept().is_err());
}
