//! The client against the fake, which checks every exchange against OCM's OpenAPI description.

#![allow(clippy::unwrap_used, clippy::panic)]

mod connection;
mod fake;
mod resources;

use std::collections::BTreeMap;
use std::time::Duration;

use capstan_door::{Fault, Why};
use capstan_fake_ocm::{Account, FakeOcm};
use capstan_ocm::{CREATOR_ARN, Credentials, Ocm};
use serde_json::{Value, json};

/// A fake of the test's own, whose states pass at once unless they are held.
struct Bed {
    fake: FakeOcm,
    account: Account,
    ocm: Ocm,
}

impl Bed {
    fn new() -> Self {
        let fake = FakeOcm::start().unwrap();
        let account = fake.account("alice");
        account.set_pace(Duration::ZERO);
        let ocm = connect(&account.secret());
        Self { fake, account, ocm }
    }

    /// The id of a new, ready cluster.
    fn cluster(&self, fields: Value) -> String {
        let cluster = self.account.seed_cluster(fields);
        cluster["id"].as_str().unwrap().into()
    }

    async fn request(&self, name: &str) -> Value {
        let arn = |role: &str| format!("arn:aws:iam::111122223333:role/{name}-{role}");
        let operators = self.ocm.credential_requests().await.unwrap().into_values();
        let operators: Vec<_> = operators
            .map(|o| json!({"name": o.name, "namespace": o.namespace, "role_arn": arn(&o.name)}))
            .collect();
        json!({
            "name": name,
            "product": {"id": "rosa"},
            "region": {"id": "us-east-1"},
            "hypershift": {"enabled": true},
            "version": {"id": "openshift-v4.17.1"},
            "properties": {CREATOR_ARN: arn("creator")},
            "aws": {
                "account_id": "111122223333",
                "billing_account_id": "111122223333",
                "subnet_ids": ["subnet-public", "subnet-private"],
                "sts": {
                    "role_arn": arn("installer"),
                    "support_role_arn": arn("support"),
                    "instance_iam_roles": {"worker_role_arn": arn("worker")},
                    "oidc_config": {"id": "shared"},
                    "operator_iam_roles": operators,
                },
            },
        })
    }
}

impl Drop for Bed {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.fake.violations(), [""; 0]);
        }
    }
}

fn connect(secret: &BTreeMap<String, String>) -> Ocm {
    let credentials = Credentials::from_secret(|key| secret.get(key).map(String::as_bytes));
    Ocm::connect(&credentials.unwrap().unwrap()).unwrap()
}

#[track_caller]
fn rejection<T: std::fmt::Debug>(outcome: Result<T, Fault>) -> Why {
    match outcome {
        Err(Fault::Rejected(why)) => why,
        other => panic!("not rejected: {other:?}"),
    }
}
