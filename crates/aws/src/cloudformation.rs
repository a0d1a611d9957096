use std::collections::BTreeMap;

use aws_sdk_cloudformation::types::{Parameter, Tag};

use crate::calls::{CLOUDFORMATION, Call};
use crate::faults::stable;
use crate::{Aws, Reply, Tags, text};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stack {
    /// Its ARN, which no later stack of the same name shares.
    pub id: String,
    pub name: String,
    /// Such as `CREATE_COMPLETE`.
    pub status: String,
    pub reason: String,
    pub parameters: BTreeMap<String, String>,
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewStack {
    pub name: String,
    pub template: String,
    pub parameters: BTreeMap<String, String>,
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct StackResource {
    pub logical_id: String,
    pub physical_id: String,
    /// Such as `AWS::EC2::VPC`.
    pub type_: String,
    pub status: String,
    pub reason: String,
}

impl Aws {
    pub fn stack<'a>(&'a self, name: &'a str) -> Reply<'a, Option<Stack>> {
        Box::pin(async move {
            let request = self.clients.cloudformation.describe_stacks();
            let request = request.stack_name(name);
            let call = Call::new(CLOUDFORMATION, "DescribeStacks", request.send());
            let reply = self.find(call).await?;
            let stacks = reply.iter().flat_map(|reply| reply.stacks());
            let mut stacks = stacks.map(|stack| Stack {
                id: text(stack.stack_id()),
                name: text(stack.stack_name()),
                status: text(stack.stack_status().map(|it| it.as_str())),
                reason: stable(stack.stack_status_reason().unwrap_or_default()),
                parameters: (stack.parameters().iter())
                    .map(|it| (text(it.parameter_key()), text(it.parameter_value())))
                    .collect(),
                tags: (stack.tags().iter())
                    .map(|tag| (text(tag.key()), text(tag.value())))
                    .collect(),
            });
            Ok(stacks.find(|stack| stack.status != "DELETE_COMPLETE"))
        })
    }

    /// By logical id.
    pub fn stack_resources<'a>(&'a self, stack: &'a Stack) -> Reply<'a, Vec<StackResource>> {
        let resources = self.list(
            move |token| {
                let request = self.clients.cloudformation.list_stack_resources();
                let request = request.stack_name(&stack.id).set_next_token(token);
                Call::new(CLOUDFORMATION, "ListStackResources", request.send())
            },
            |page| {
                let resources = page.stack_resource_summaries().iter();
                let resources = resources.map(|it| StackResource {
                    logical_id: text(it.logical_resource_id()),
                    physical_id: text(it.physical_resource_id()),
                    type_: text(it.resource_type()),
                    status: text(it.resource_status().map(|it| it.as_str())),
                    reason: stable(it.resource_status_reason().unwrap_or_default()),
                });
                (resources.collect(), page.next_token)
            },
        );
        Box::pin(async move {
            let mut resources = resources.await?;
            resources.sort();
            Ok(resources)
        })
    }

    /// The earliest failure to create a resource. A rollback leaves it only in the stack's events.
    pub fn first_stack_failure<'a>(&'a self, stack: &'a Stack) -> Reply<'a, Option<String>> {
        let failures = self.list(
            move |token| {
                let request = self.clients.cloudformation.describe_stack_events();
                let request = request.stack_name(&stack.id).set_next_token(token);
                Call::new(CLOUDFORMATION, "DescribeStackEvents", request.send())
            },
            |page| {
                let failures = page.stack_events().iter().filter_map(|event| {
                    let failed = event.resource_status()?.as_str() == "CREATE_FAILED";
                    let reason = stable(event.resource_status_reason()?);
                    failed.then(|| format!("{}: {reason}", text(event.logical_resource_id())))
                });
                (failures.collect(), page.next_token)
            },
        );
        // Events come newest first.
        Box::pin(async move { Ok(failures.await?.pop()) })
    }

    pub fn create_stack<'a>(&'a self, stack: &'a NewStack) -> Reply<'a, ()> {
        Box::pin(async move {
            let parameters = stack.parameters.iter().map(|(key, value)| {
                let parameter = Parameter::builder().parameter_key(key);
                parameter.parameter_value(value).build()
            });
            let request = (self.clients.cloudformation.create_stack())
                .stack_name(&stack.name)
                .template_body(&stack.template)
                .set_parameters(Some(parameters.collect()))
                .set_tags(Some(wire_tags(&stack.tags)));
            let call = Call::new(CLOUDFORMATION, "CreateStack", request.send());
            self.create(format!("stack {}", stack.name), call).await?;
            Ok(())
        })
    }

    /// Replaces all of the stack's tags, and keeps its template and parameters.
    pub fn retag_stack<'a>(&'a self, stack: &'a Stack, tags: &'a Tags) -> Reply<'a, ()> {
        let parameters = stack.parameters.keys().map(|key| {
            let parameter = Parameter::builder().parameter_key(key);
            parameter.use_previous_value(true).build()
        });
        let request = (self.clients.cloudformation.update_stack())
            .stack_name(&stack.id)
            .use_previous_template(true)
            .set_parameters(Some(parameters.collect()))
            .set_tags(Some(wire_tags(tags)));
        let call = Call::new(CLOUDFORMATION, "UpdateStack", request.send());
        Box::pin(self.update(format!("the tags of stack {}", stack.name), call))
    }

    pub fn delete_stack<'a>(&'a self, stack: &'a Stack) -> Reply<'a, ()> {
        let request = self.clients.cloudformation.delete_stack();
        let request = request.stack_name(&stack.id);
        let call = Call::new(CLOUDFORMATION, "DeleteStack", request.send());
        Box::pin(self.delete(format!("stack {}", stack.name), call))
    }
}

fn wire_tags(tags: &Tags) -> Vec<Tag> {
    let tag = |(key, value)| Tag::builder().key(key).value(value).build();
    tags.iter().map(tag).collect()
}
