//! An EventBridge rule, and the SQS queue that it feeds.

use aws_sdk_eventbridge::types::{RuleState, Target};
use aws_sdk_sqs::types::QueueAttributeName;
use capstan_door::{Change, Fault};

use super::incomplete;
use crate::calls::{Call, EVENTBRIDGE, SQS};
use crate::{Aws, Reply, given, text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub description: String,
    pub pattern: String,
    pub is_enabled: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Queue {
    pub url: String,
    /// Empty if it has none.
    pub policy: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    pub body: String,
    pub receipt: String,
}

impl Aws {
    pub fn rule<'a>(&'a self, name: &'a str) -> Reply<'a, Option<Rule>> {
        Box::pin(async move {
            let request = self.clients.eventbridge.describe_rule().name(name);
            let reply = self
                .find(Call::new(EVENTBRIDGE, "DescribeRule", request.send()))
                .await?;
            Ok(reply.map(|rule| Rule {
                description: text(rule.description()),
                pattern: text(rule.event_pattern()),
                is_enabled: rule.state() != Some(&RuleState::Disabled),
            }))
        })
    }

    pub fn put_rule(&self, name: &str, rule: &Rule, is_new: bool) -> Reply<'_, ()> {
        let state = if rule.is_enabled {
            RuleState::Enabled
        } else {
            RuleState::Disabled
        };
        let request = (self.clients.eventbridge.put_rule())
            .name(name)
            .set_description(given(&rule.description))
            .event_pattern(&rule.pattern)
            .state(state);
        let change = match is_new {
            true => Change::create("PutRule", format!("rule {name}")),
            false => Change::update("PutRule", format!("rule {name}")),
        };
        Box::pin(self.adjust(change, Call::new(EVENTBRIDGE, "PutRule", request.send())))
    }

    /// The ids of a rule's targets.
    pub fn rule_targets<'a>(&'a self, rule: &'a str) -> Reply<'a, Vec<String>> {
        Box::pin(self.list(
            move |token| {
                let request = self.clients.eventbridge.list_targets_by_rule();
                let request = request.rule(rule).set_next_token(token);
                Call::new(EVENTBRIDGE, "ListTargetsByRule", request.send())
            },
            |page| {
                (
                    page.targets().iter().map(|it| text(it.id())).collect(),
                    page.next_token,
                )
            },
        ))
    }

    pub fn add_rule_target<'a>(
        &'a self,
        rule: &'a str,
        id: &'a str,
        arn: &'a str,
    ) -> Reply<'a, ()> {
        Box::pin(async move {
            let target = Target::builder()
                .id(id)
                .arn(arn)
                .build()
                .map_err(incomplete)?;
            let request = self
                .clients
                .eventbridge
                .put_targets()
                .rule(rule)
                .targets(target);
            let call = Call::new(EVENTBRIDGE, "PutTargets", request.send());
            let change = Change::update("PutTargets", format!("the targets of rule {rule}"));
            let reply = self.change(change, call).await?;
            let Some(failed) = reply.failed_entries().first() else {
                return Ok(());
            };
            let message = format!(
                "rule {rule} did not take its target ({})",
                text(failed.error_code())
            );
            Err(Fault::transient("AWSNotReady", message))
        })
    }

    pub fn remove_rule_target(&self, rule: &str, id: &str) -> Reply<'_, ()> {
        let request = self.clients.eventbridge.remove_targets().rule(rule).ids(id);
        let call = Call::new(EVENTBRIDGE, "RemoveTargets", request.send());
        Box::pin(self.delete(format!("target {id} of rule {rule}"), call))
    }

    pub fn delete_rule(&self, name: &str) -> Reply<'_, ()> {
        let request = self.clients.eventbridge.delete_rule().name(name);
        let call = Call::new(EVENTBRIDGE, "DeleteRule", request.send());
        Box::pin(self.delete(format!("rule {name}"), call))
    }

    pub fn queue<'a>(&'a self, name: &'a str) -> Reply<'a, Option<Queue>> {
        Box::pin(async move {
            let request = self.clients.sqs.get_queue_url().queue_name(name);
            let reply = self
                .find(Call::new(SQS, "GetQueueUrl", request.send()))
                .await?;
            let Some(url) = reply.and_then(|it| it.queue_url) else {
                return Ok(None);
            };
            let request = self.clients.sqs.get_queue_attributes().queue_url(&url);
            let request = request.attribute_names(QueueAttributeName::Policy);
            let reply = self
                .find(Call::new(SQS, "GetQueueAttributes", request.send()))
                .await?;
            Ok(reply.map(|reply| {
                let policy = reply
                    .attributes
                    .and_then(|mut it| it.remove(&QueueAttributeName::Policy));
                Queue {
                    url,
                    policy: policy.unwrap_or_default(),
                }
            }))
        })
    }

    pub fn create_queue(&self, name: &str, policy: &str) -> Reply<'_, ()> {
        let request = (self.clients.sqs.create_queue())
            .queue_name(name)
            .attributes(QueueAttributeName::Policy, policy)
            .attributes(QueueAttributeName::ReceiveMessageWaitTimeSeconds, "20");
        let call = Call::new(SQS, "CreateQueue", request.send());
        Box::pin(self.adjust(Change::create("CreateQueue", format!("queue {name}")), call))
    }

    pub fn set_queue_policy(&self, queue: &Queue, policy: &str) -> Reply<'_, ()> {
        let request = self
            .clients
            .sqs
            .set_queue_attributes()
            .queue_url(&queue.url);
        let request = request.attributes(QueueAttributeName::Policy, policy);
        let call = Call::new(SQS, "SetQueueAttributes", request.send());
        Box::pin(self.update(format!("the policy of queue {}", queue.url), call))
    }

    pub fn delete_queue(&self, queue: &Queue) -> Reply<'_, ()> {
        let request = self.clients.sqs.delete_queue().queue_url(&queue.url);
        let call = Call::new(SQS, "DeleteQueue", request.send());
        Box::pin(self.delete(format!("queue {}", queue.url), call))
    }

    /// Waits a second for messages: without any wait, SQS asks only some of its servers.
    pub fn receive_messages<'a>(&'a self, queue: &'a Queue) -> Reply<'a, Vec<Message>> {
        Box::pin(async move {
            let request = self.clients.sqs.receive_message().queue_url(&queue.url);
            let request = request.max_number_of_messages(10).wait_time_seconds(1);
            let reply = self
                .find(Call::new(SQS, "ReceiveMessage", request.send()))
                .await?;
            let messages = reply.iter().flat_map(|it| it.messages()).map(|it| Message {
                body: text(it.body()),
                receipt: text(it.receipt_handle()),
            });
            Ok(messages.collect())
        })
    }

    /// It consumes a message and destroys nothing, so protection does not withhold it.
    pub fn acknowledge(&self, queue: &Queue, message: &Message) -> Reply<'_, ()> {
        let request = self.clients.sqs.delete_message().queue_url(&queue.url);
        let request = request.receipt_handle(&message.receipt);
        let call = Call::new(SQS, "DeleteMessage", request.send());
        Box::pin(self.update(format!("a message in queue {}", queue.url), call))
    }
}
