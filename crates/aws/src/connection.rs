use std::sync::Arc;

use aws_config::retry::RetryConfig;
use aws_config::{AppName, BehaviorVersion, Region, SdkConfig};
use capstan_door::{Door, Fault};

use crate::calls::{
    AUTOSCALING, CLOUDFORMATION, Call, Caller, EC2, EKS, ELB, ELBV2, EVENTBRIDGE, IAM, S3,
    SECRETS_MANAGER, SQS, SSM, STS, TAGGING,
};
use crate::compute::Roster;
use crate::keys::Keys;
use crate::{Credentials, Endpoints, Reply, SharedFiles, Source, text};

/// A client of one of the SDK's crates, which share no trait.
macro_rules! client {
    ($sdk:ident, $service:expr, $config:expr, $keys:expr) => {{
        let config: &aws_config::SdkConfig = $config;
        let mut builder = $sdk::config::Builder::from(config)
            .credentials_provider($keys)
            .identity_cache($sdk::config::IdentityCache::no_cache())
            .interceptor($crate::calls::LimitReplies);
        let region = config.region().map_or("", AsRef::as_ref);
        if let Some(endpoint) = $crate::Endpoints::installed($service, region) {
            let region = aws_config::Region::new(endpoint.signing_region.clone());
            builder = builder.endpoint_url(&endpoint.url).region(region);
        }
        $sdk::Client::from_conf(builder.build())
    }};
}
pub(crate) use client;

/// One identity's connection to one region. Clones share it.
#[derive(Clone)]
pub struct Aws {
    pub(crate) clients: Arc<Clients>,
    caller: Caller,
}

pub(crate) struct Clients {
    pub cloudformation: aws_sdk_cloudformation::Client,
    pub ec2: aws_sdk_ec2::Client,
    pub iam: aws_sdk_iam::Client,
    pub autoscaling: aws_sdk_autoscaling::Client,
    pub eks: aws_sdk_eks::Client,
    pub elb: aws_sdk_elasticloadbalancing::Client,
    pub elbv2: aws_sdk_elasticloadbalancingv2::Client,
    pub eventbridge: aws_sdk_eventbridge::Client,
    pub tagging: aws_sdk_resourcegroupstagging::Client,
    pub s3: aws_sdk_s3::Client,
    pub secrets_manager: aws_sdk_secretsmanager::Client,
    pub sqs: aws_sdk_sqs::Client,
    pub ssm: aws_sdk_ssm::Client,
    pub keys: Keys,
    pub roster: Arc<Roster>,
    account: String,
    caller_arn: String,
}

impl Aws {
    /// Proves the credentials, through `door`. Later calls share a door with all other identities
    /// of the account in this region, since that is what AWS throttles.
    pub fn connect(door: Door, credentials: &Credentials) -> Reply<'_, Self> {
        Box::pin(async move {
            let config = load(credentials).await;
            let mut caller = Caller {
                door,
                controller: "identity provider",
                identity: credentials.name.clone(),
                region: credentials.region.clone(),
            };
            let keys = Keys::new(credentials, &config, &caller);
            keys.renew_if_due().await?;
            let key = || keys.current.clone();
            let request = client!(aws_sdk_sts, STS, &config, key()).get_caller_identity();
            let call = Call::new(STS, "GetCallerIdentity", request.send());
            let identity = caller.read(call).await?;
            let account = text(identity.account());
            caller.door = Door::new("aws", &format!("account {account} in {}", caller.region));
            let clients = Clients {
                cloudformation: client!(aws_sdk_cloudformation, CLOUDFORMATION, &config, key()),
                ec2: client!(aws_sdk_ec2, EC2, &config, key()),
                iam: client!(aws_sdk_iam, IAM, &config, key()),
                autoscaling: client!(aws_sdk_autoscaling, AUTOSCALING, &config, key()),
                eks: client!(aws_sdk_eks, EKS, &config, key()),
                elb: client!(aws_sdk_elasticloadbalancing, ELB, &config, key()),
                elbv2: client!(aws_sdk_elasticloadbalancingv2, ELBV2, &config, key()),
                eventbridge: client!(aws_sdk_eventbridge, EVENTBRIDGE, &config, key()),
                tagging: client!(aws_sdk_resourcegroupstagging, TAGGING, &config, key()),
                s3: by_path_if_moved(client!(aws_sdk_s3, S3, &config, key()), &config),
                secrets_manager: client!(aws_sdk_secretsmanager, SECRETS_MANAGER, &config, key()),
                sqs: client!(aws_sdk_sqs, SQS, &config, key()),
                ssm: client!(aws_sdk_ssm, SSM, &config, key()),
                keys,
                roster: Roster::of(&account, &caller.region),
                account,
                caller_arn: text(identity.arn()),
            };
            let clients = Arc::new(clients);
            Ok(Self { clients, caller })
        })
    }

    /// The same connection, with its calls counted for that controller.
    #[must_use]
    pub fn for_controller(&self, controller: &'static str) -> Self {
        let mut labelled = self.clone();
        labelled.caller.controller = controller;
        labelled
    }

    pub fn account(&self) -> &str {
        &self.clients.account
    }

    /// As STS gives it. For a role it names the session.
    pub fn caller_arn(&self) -> &str {
        &self.clients.caller_arn
    }

    /// The user or role behind the session, without a role's path.
    pub fn principal_arn(&self) -> String {
        match self.caller_arn().split_once(":assumed-role/") {
            Some((_, session)) => {
                let role = session.split('/').next().unwrap_or_default();
                self.iam_arn(&format!("role/{role}"))
            }
            None => self.caller_arn().to_owned(),
        }
    }

    /// The ARN of something in this account's IAM, such as `role/admin`.
    pub fn iam_arn(&self, resource: &str) -> String {
        format!(
            "arn:{}:iam::{}:{resource}",
            self.partition(),
            self.account()
        )
    }

    pub fn partition(&self) -> &str {
        self.caller_arn().split(':').nth(1).unwrap_or("aws")
    }

    pub fn region(&self) -> &str {
        &self.caller.region
    }

    pub(crate) async fn ready(&self) -> Result<&Caller, Fault> {
        Box::pin(self.clients.keys.renew_if_due()).await?;
        Ok(&self.caller)
    }
}

/// An address that replaces S3's own seldom has a host name for each bucket.
fn by_path_if_moved(client: aws_sdk_s3::Client, config: &SdkConfig) -> aws_sdk_s3::Client {
    let region = config.region().map_or("", AsRef::as_ref);
    let is_moved = Endpoints::installed(S3, region).is_some()
        || config.endpoint_url().is_some()
        || std::env::var_os("AWS_ENDPOINT_URL_S3").is_some();
    let builder = client.config().to_builder().force_path_style(is_moved);
    aws_sdk_s3::Client::from_conf(builder.build())
}

/// The defaults honour `AWS_ENDPOINT_URL`, `HTTPS_PROXY`, `NO_PROXY` and `SSL_CERT_FILE`.
#[expect(
    deprecated,
    reason = "the new names are in a crate that aws-config does not export"
)]
async fn load(credentials: &Credentials) -> SdkConfig {
    use aws_config::profile::profile_file::{ProfileFileKind, ProfileFiles};

    let mut loader = aws_config::defaults(BehaviorVersion::latest())
        .region(Region::new(credentials.region.clone()))
        .retry_config(RetryConfig::disabled());
    if let Ok(name) = AppName::new("capstan") {
        loader = loader.app_name(name);
    }
    let files = match &credentials.source {
        Source::DefaultChain(files) => files.clone(),
        Source::Key { .. } => {
            loader = loader.no_credentials();
            // Endpoints in the config file apply to every identity.
            SharedFiles::read().unwrap_or_default()
        }
    };
    let files = ProfileFiles::builder()
        .with_contents(ProfileFileKind::Config, files.config)
        .with_contents(ProfileFileKind::Credentials, files.credentials);
    loader.profile_files(files.build()).load().await
}
