//! EC2's notifications of changed state, through EventBridge rules to SQS queues.

use serde_json::{Value, json};

use super::World;
use crate::error::Answer;
use crate::json::{Json, now};

/// Exact values and nested objects, which is all of the pattern language that is known here.
fn matches(pattern: &Value, event: &Value) -> bool {
    match pattern {
        Value::Object(members) => members.iter().all(|(name, it)| matches(it, &event[name])),
        _ => pattern.list().contains(event),
    }
}

impl World {
    pub(super) async fn announce(&mut self, instance: &str, state: &str) -> Answer<()> {
        if !self.changed.contains("events") {
            return Ok(());
        }
        let event = json!({
            "version": "0", "id": uuid::Uuid::new_v4().to_string(), "time": now(),
            "source": "aws.ec2", "detail-type": "EC2 Instance State-change Notification",
            "account": self.place.account, "region": self.place.region,
            "resources": [self.place.arn("ec2", &format!("instance/{instance}"))],
            "detail": {"instance-id": instance, "state": state},
        });
        for rule in self.read("events", "ListRules", &json!({})).await?["Rules"].list() {
            let pattern = serde_json::from_str(rule["EventPattern"].str()).unwrap_or_default();
            if rule["State"] != "ENABLED" || !matches(&pattern, &event) {
                continue;
            }
            let targets = self
                .read(
                    "events",
                    "ListTargetsByRule",
                    &json!({"Rule": rule["Name"]}),
                )
                .await?;
            for arn in targets["Targets"].each("Arn") {
                // EventBridge drops what it cannot deliver.
                let name = json!({"QueueName": arn.rsplit(':').next()});
                if let Ok(queue) = self.moto("sqs", "GetQueueUrl", &name).await {
                    let message = queue.with(&json!({"MessageBody": event.to_string()}));
                    self.moto("sqs", "SendMessage", &message).await?;
                }
            }
        }
        Ok(())
    }
}
