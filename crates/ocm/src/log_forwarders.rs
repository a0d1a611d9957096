//! Forwarding of control plane logs to S3 and CloudWatch.

use capstan_door::{Change, Fault};
use serde_json::Value;

use crate::{Item, Ocm};

const FORWARDERS: &str = "clusters/{}/control_plane/log_forwarders";
const FORWARDER: &str = "clusters/{}/control_plane/log_forwarders/{}";

impl Ocm {
    pub async fn log_forwarders(&self, cluster: &str) -> Result<Vec<Item>, Fault> {
        self.list("ListLogForwarders", self.url(FORWARDERS, &[cluster])?)
            .await
    }

    pub async fn create_log_forwarder(&self, cluster: &str, body: &Value) -> Result<Item, Fault> {
        let to_s3 = body.get("s3").is_some();
        let target = describe(cluster, if to_s3 { "to S3" } else { "to CloudWatch" });
        let change = Change::create("CreateLogForwarder", target);
        self.create(change, self.url(FORWARDERS, &[cluster])?, body)
            .await
    }

    pub async fn update_log_forwarder(
        &self,
        cluster: &str,
        id: &str,
        body: &Value,
    ) -> Result<(), Fault> {
        let change = Change::update("UpdateLogForwarder", describe(cluster, id));
        self.patch(change, self.url(FORWARDER, &[cluster, id])?, body)
            .await
    }

    pub async fn delete_log_forwarder(&self, cluster: &str, id: &str) -> Result<(), Fault> {
        let change = Change::delete("DeleteLogForwarder", describe(cluster, id));
        self.delete(change, self.url(FORWARDER, &[cluster, id])?)
            .await
    }
}

fn describe(cluster: &str, which: &str) -> String {
    format!("log forwarder {which} of ROSA cluster {cluster}")
}
