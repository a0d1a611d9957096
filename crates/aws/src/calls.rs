//! How one request passes the door.

use std::fmt;
use std::time::Instant;

use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::BeforeDeserializationInterceptorContextMut;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::config_bag::ConfigBag;
use capstan_door::{Change, Door, Fault};
use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use http_body_util::Limited;

use crate::faults::Failure;
use crate::{Aws, metrics};

const LARGEST_REPLY: usize = 32 << 20;
const MOST_PAGES: usize = 1000;

pub(crate) const CLOUDFORMATION: Service = Service::new("CloudFormation", "cloudformation");
pub(crate) const EC2: Service = Service::new("EC2", "ec2");
pub(crate) const IAM: Service = Service::new("IAM", "iam");
pub(crate) const AUTOSCALING: Service = Service::new("Auto Scaling", "autoscaling");
pub(crate) const EKS: Service = Service::new("EKS", "eks");
pub(crate) const ELB: Service = Service::new("Elastic Load Balancing", "elasticloadbalancing");
pub(crate) const ELBV2: Service = Service::new("Elastic Load Balancing v2", "elasticloadbalancing");
pub(crate) const EVENTBRIDGE: Service = Service::new("EventBridge", "events");
pub(crate) const TAGGING: Service = Service::new("Resource Groups Tagging API", "tag");
pub(crate) const S3: Service = Service::new("S3", "s3");
pub(crate) const SECRETS_MANAGER: Service = Service::new("Secrets Manager", "secretsmanager");
pub(crate) const SQS: Service = Service::new("SQS", "sqs");
pub(crate) const SSM: Service = Service::new("SSM", "ssm");
pub(crate) const STS: Service = Service::new("STS", "sts");

#[derive(Clone, Copy)]
pub(crate) struct Service {
    /// As in metrics.
    pub id: &'static str,
    /// As in IAM actions.
    pub prefix: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) struct Operation {
    pub service: Service,
    pub name: &'static str,
}

impl Service {
    const fn new(id: &'static str, prefix: &'static str) -> Self {
        Self { id, prefix }
    }

    /// What `--service-endpoints` may call it, in lower case and the most exact first.
    pub fn endpoint_names(self) -> [String; 3] {
        let id = self.id.to_lowercase();
        let family = id.trim_end_matches(" v2").to_owned();
        let short = match self.prefix {
            "tag" => "tagging",
            prefix => prefix,
        };
        [id, family, short.into()]
    }

    pub fn operation(self, name: &'static str) -> Operation {
        Operation {
            service: self,
            name,
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A few of S3's calls are granted under another name.
        let action = match self.name {
            "HeadObject" => "GetObject",
            "ListObjectsV2" => "ListBucket",
            "PutBucketLifecycleConfiguration" => "PutLifecycleConfiguration",
            name => name,
        };
        write!(f, "{}:{action}", self.service.prefix)
    }
}

/// A request that has not been sent yet.
pub(crate) struct Call<'a, T> {
    operation: Operation,
    send: BoxFuture<'a, Result<T, Failure>>,
    tolerated: &'static [&'static str],
}

impl<'a, T> Call<'a, T> {
    pub fn new<E: Into<Failure> + 'a>(
        service: Service,
        name: &'static str,
        send: impl Future<Output = Result<T, E>> + Send + 'a,
    ) -> Self {
        Self {
            operation: service.operation(name),
            send: send.map_err(Into::into).boxed(),
            tolerated: &[],
        }
    }

    /// These error codes mean "absent" to `find` and `list`, and success to `update` and `delete`.
    pub fn tolerating(mut self, codes: &'static [&'static str]) -> Self {
        self.tolerated = codes;
        self
    }
}

/// Who is calling, for the door, the metrics and the text of faults.
#[derive(Clone)]
pub(crate) struct Caller {
    pub door: Door,
    pub controller: &'static str,
    pub identity: String,
    pub region: String,
}

impl Caller {
    pub async fn read<T>(&self, call: Call<'_, T>) -> Result<T, Fault> {
        self.door.read(call.operation.name, self.send(call)).await
    }

    async fn send<T>(&self, call: Call<'_, T>) -> Result<T, Fault> {
        let operation = call.operation;
        let reply = self.measure(call).await;
        reply.map_err(|failure| failure.into_fault(operation, &self.identity))
    }

    async fn send_if_present<T>(&self, call: Call<'_, T>) -> Result<Option<T>, Fault> {
        self.send_unless(call, Failure::is_absent).await
    }

    async fn send_unless<T>(
        &self,
        call: Call<'_, T>,
        is_harmless: fn(&Failure) -> bool,
    ) -> Result<Option<T>, Fault> {
        let (operation, tolerated) = (call.operation, call.tolerated);
        match self.measure(call).await {
            Ok(reply) => Ok(Some(reply)),
            Err(failure) if is_harmless(&failure) || tolerated.contains(&&*failure.code) => {
                Ok(None)
            }
            Err(failure) => Err(failure.into_fault(operation, &self.identity)),
        }
    }

    async fn measure<T>(&self, call: Call<'_, T>) -> Result<T, Failure> {
        let started = Instant::now();
        let reply = call.send.await;
        let (status, code) = match &reply {
            Ok(_) => (200, ""),
            Err(failure) => (failure.status, failure.code.as_str()),
        };
        metrics::observe(self, call.operation, status, code, started.elapsed());
        reply
    }
}

impl Aws {
    pub(crate) async fn read<T>(&self, call: Call<'_, T>) -> Result<T, Fault> {
        self.ready().await?.read(call).await
    }

    pub(crate) async fn find<T>(&self, call: Call<'_, T>) -> Result<Option<T>, Fault> {
        let (caller, name) = (self.ready().await?, call.operation.name);
        caller.door.read(name, caller.send_if_present(call)).await
    }

    /// Every item of a list, and none if what it belongs to is gone. `page` makes the call for a
    /// token, and `open` gives a reply's items and the next token.
    pub(crate) async fn list<'a, P, T>(
        &self,
        page: impl Fn(Option<String>) -> Call<'a, P>,
        open: impl Fn(P) -> (Vec<T>, Option<String>),
    ) -> Result<Vec<T>, Fault> {
        let (mut all, mut token) = (Vec::new(), None);
        for _ in 0..MOST_PAGES {
            let Some(reply) = self.find(page(token)).await? else {
                return Ok(Vec::new());
            };
            let (items, next) = open(reply);
            all.extend(items);
            token = next.filter(|token| !token.is_empty());
            if token.is_none() {
                return Ok(all);
            }
        }
        let message = format!("{} has more than {MOST_PAGES} pages", page(None).operation);
        Err(Fault::rejected("ListTooLong", message))
    }

    pub(crate) async fn create<T>(&self, target: String, call: Call<'_, T>) -> Result<T, Fault> {
        let change = Change::create(call.operation.name, target);
        self.change(change, call).await
    }

    pub(crate) async fn update<T>(&self, target: String, call: Call<'_, T>) -> Result<(), Fault> {
        let change = Change::update(call.operation.name, target);
        self.adjust(change, call).await
    }

    /// A mutation whose reply is needed, and at which `plan` therefore stops.
    pub(crate) async fn change<T>(&self, change: Change, call: Call<'_, T>) -> Result<T, Fault> {
        let caller = self.ready().await?;
        caller.door.change(change, caller.send(call)).await
    }

    pub(crate) async fn adjust<T>(&self, change: Change, call: Call<'_, T>) -> Result<(), Fault> {
        let caller = self.ready().await?;
        let send = caller.send_unless(call, |_| false).map_ok(drop);
        caller.door.adjust(change, send).await
    }

    pub(crate) async fn delete<T>(&self, target: String, call: Call<'_, T>) -> Result<(), Fault> {
        let caller = self.ready().await?;
        let change = Change::delete(call.operation.name, target);
        let send = caller.send_if_present(call).map_ok(drop);
        caller.door.adjust(change, send).await
    }
}

/// The SDK would read a reply of any size into memory.
#[derive(Debug)]
pub(crate) struct LimitReplies;

impl Intercept for LimitReplies {
    fn name(&self) -> &'static str {
        "LimitReplies"
    }

    fn modify_before_deserialization(
        &self,
        context: &mut BeforeDeserializationInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let body = context.response_mut().take_body();
        let limited = SdkBody::from_body_1_x(Limited::new(body, LARGEST_REPLY));
        *context.response_mut().body_mut() = limited;
        Ok(())
    }
}
