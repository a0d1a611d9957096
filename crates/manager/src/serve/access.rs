//! Asks the management cluster who a token is, and what it may do.

use std::collections::HashMap;
use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use capstan_gate::wire::Failure;
use kube::Client;
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;

use crate::client::review;

const ALLOWED_FOR: Duration = Duration::from_secs(60);
/// Short, so that a new grant soon works.
const REFUSED_FOR: Duration = Duration::from_secs(5);
const REMEMBERED: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Decision {
    Allowed,
    Unknown,
    Denied(String),
}

pub(super) struct Access {
    client: Client,
    /// By a digest of the question, with the time that the answer runs out.
    recent: Mutex<HashMap<Vec<u8>, (Decision, Instant)>>,
}

impl Access {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            recent: Mutex::default(),
        }
    }

    pub async fn decide(&self, token: &str, verb: &str, path: &str) -> Result<Decision, Failure> {
        let question = digest(&SHA256, format!("{verb} {path} {token}").as_bytes());
        if let Some((decision, until)) = self.recent.lock().get(question.as_ref())
            && Instant::now() < *until
        {
            return Ok(decision.clone());
        }
        let decision = self.ask(token, verb, path).await?;
        let (now, mut recent) = (Instant::now(), self.recent.lock());
        recent.retain(|_, (_, until)| now < *until);
        if recent.len() < REMEMBERED {
            let until = match decision {
                Decision::Allowed => now + ALLOWED_FOR,
                _ => now + REFUSED_FOR,
            };
            recent.insert(question.as_ref().into(), (decision.clone(), until));
        }
        Ok(decision)
    }

    async fn ask(&self, token: &str, verb: &str, path: &str) -> Result<Decision, Failure> {
        let Some(user) = review::user_of(&self.client, token).await? else {
            return Ok(Decision::Unknown);
        };
        let question = json!({
            "user": user["username"],
            "uid": user["uid"],
            "groups": user["groups"],
            "extra": user["extra"],
            "nonResourceAttributes": {"verb": verb, "path": path},
        });
        Ok(match review::is_allowed(&self.client, question).await? {
            true => Decision::Allowed,
            false => Decision::Denied(user["username"].as_str().unwrap_or_default().into()),
        })
    }
}
