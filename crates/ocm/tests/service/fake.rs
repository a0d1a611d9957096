//! That the fake's own checks bite.

use capstan_door::unguarded;
use capstan_fake_ocm::FakeOcm;
use serde_json::json;

use crate::{connect, rejection};

#[tokio::test]
async fn what_breaks_the_description_is_a_violation_in_either_direction() {
    let fake = FakeOcm::start().unwrap();
    if !fake.validates() {
        return;
    }
    let account = fake.account("alice");
    let ocm = connect(&account.secret());
    for (body, said) in [
        (json!({"multiAZ": true}), "there is no field .multiAZ"),
        (json!({"nodes": {"compute": "2"}}), ".nodes.compute must be"),
        (json!({"api": {"listening": "all"}}), "cannot be \"all\""),
        (json!({"ingresses": []}), ".ingresses must be"),
        (json!({"channel": null}), ".channel must be"),
    ] {
        rejection(unguarded(ocm.create_cluster(&body)).await);
        let last = fake.violations().pop().unwrap();
        assert!(last.contains("request: ") && last.contains(said), "{last}");
    }
    account.seed_cluster(json!({"name": "a", "colour": "red"}));
    ocm.clusters_named("a").await.unwrap();
    let last = fake.violations().pop().unwrap();
    assert!(last.ends_with("reply: there is no field .items[0].colour"));
}
