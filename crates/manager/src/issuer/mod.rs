//! The webhook certificate of a manager that runs without cert-manager.
//!
//! Every replica does this work, since webhooks must not wait for the Lease. Each write is
//! conditional, so replicas that race end with the same Secret.

mod succession;
mod trust;

use std::time::Duration;

use capstan_webhook::Certificate;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::api::PostParams;
use kube::{Api, Client};

use crate::exit::Error;
use crate::flags::common;
use crate::manifests::Rule;
use crate::{Config, Manager};
use succession::Succession;
use trust::Truster;

const LONGEST_POLL: Duration = Duration::from_secs(30);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const PERIODS: std::ops::RangeInclusive<Duration> =
    Duration::from_secs(1)..=Duration::from_secs(87_600 * 3600);

pub(crate) struct Issuer {
    client: Client,
    namespace: String,
    secret: String,
    names: Vec<String>,
    period: Duration,
    trusters: Vec<Truster>,
}

fn secret_name(manager: &Manager) -> String {
    format!("{}-webhook-own-cert", manager.prefix)
}

/// What the issuer needs in the cluster, and in the manager's namespace.
pub(crate) fn rules(manager: &Manager) -> (Vec<Rule>, Vec<Rule>) {
    let own = Rule {
        names: vec![secret_name(manager)],
        ..Rule::new("", "secrets", &["get", "update"])
    };
    let trusters = Truster::all(manager).iter().map(Truster::rule).collect();
    // A name cannot restrict a create.
    (trusters, vec![own, Rule::new("", "secrets", &["create"])])
}

impl Issuer {
    pub fn new(manager: &Manager, config: &Config, client: Client) -> Result<Self, Error> {
        let invalid = |message: &str| Error::Invalid(message.into());
        let namespace = config.own_namespace().ok_or_else(|| {
            invalid("--issue-webhook-cert needs the manager's namespace; set POD_NAMESPACE")
        })?;
        let period = config.duration(common::CERT_ROTATION);
        if !PERIODS.contains(&period) {
            return Err(invalid("--webhook-cert-rotation must be from 1s to 87600h"));
        }
        let mut names = vec![format!(
            "{}-webhook-service.{namespace}.svc",
            manager.prefix
        )];
        names.extend(config.optional(common::WEBHOOK_HOST).map(Into::into));
        Ok(Self {
            client,
            namespace: namespace.into(),
            secret: secret_name(manager),
            names,
            period,
            trusters: Truster::all(manager),
        })
    }

    /// The certificate is loaded only once it is trusted, so a ready pod has working webhooks.
    pub fn start(mut self) -> Certificate {
        let (certificate, supply) = Certificate::supplied();
        let poll = (self.period / 10).min(LONGEST_POLL);
        tokio::spawn(async move {
            let (mut retry, mut complaint) = (FIRST_RETRY, None);
            loop {
                let outcome = self.round().await.and_then(|it| {
                    let (chain, key) = (it.current.certificate, it.current.key);
                    supply.give(&chain, &key).map_err(|error| error.to_string())
                });
                let error = outcome.err();
                if let Some(error) = error.as_ref().filter(|_| error != complaint) {
                    tracing::warn!("The webhook certificate is not up to date: {error}");
                }
                let (pause, next) = match error {
                    Some(_) => (retry, (retry * 2).min(LONGEST_POLL)),
                    None => (poll, FIRST_RETRY),
                };
                (retry, complaint) = (next, error);
                tokio::time::sleep(pause).await;
            }
        });
        certificate
    }

    async fn round(&mut self) -> Result<Succession, String> {
        let succession = self.stored().await?;
        let bundle = succession.bundle();
        for truster in &mut self.trusters {
            truster.trust(&self.client, &bundle).await?;
        }
        Ok(succession)
    }

    /// What the Secret holds, once it has been brought up to date.
    async fn stored(&self) -> Result<Succession, String> {
        let secrets = Api::<Secret>::namespaced(self.client.clone(), &self.namespace);
        let failed = |error| {
            describe(
                &format!("Secret {}/{}", self.namespace, self.secret),
                &error,
            )
        };
        let mut secret = secrets
            .get_opt(&self.secret)
            .await
            .map_err(failed)?
            .unwrap_or_default();
        let stored = secret.data.as_ref().and_then(Succession::read);
        let Some(due) =
            Succession::due(stored.as_ref(), &self.names, self.period, Timestamp::now())?
        else {
            return stored.ok_or_else(|| "none was issued".into());
        };
        secret.data = Some(due.data());
        let written = match secret.metadata.name.replace(self.secret.clone()) {
            Some(name) => {
                secrets
                    .replace(&name, &PostParams::default(), &secret)
                    .await
            }
            None => secrets.create(&PostParams::default(), &secret).await,
        };
        written.map_err(failed)?;
        tracing::info!(secret = self.secret, "Issued a webhook certificate");
        Ok(due)
    }
}

fn describe(object: &str, error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) if status.code == 403 => {
            format!("{object} is forbidden; bind the certificate roles that `manifests` prints")
        }
        kube::Error::Api(status) => format!("{object}: {}", status.message),
        // The parser's message could quote a key.
        kube::Error::SerdeError(_) => format!("{object} cannot be decoded"),
        other => format!("{object}: {other}"),
    }
}
