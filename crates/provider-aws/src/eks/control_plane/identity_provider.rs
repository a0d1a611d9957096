//! The OpenID Connect provider whose users may log in. To change it is to remove and add it.

use capstan_aws::eks::IdentityProviderSettings as Settings;
use capstan_aws_api::eks::{
    AwsManagedControlPlane, IdentityProviderConfig, IdentityProviderStatus,
};
use capstan_reconcile::{Fault, Progress};

use super::Run;
use super::applied::Applied;
use crate::eks::tags;

const CHANGING: &str = "IdentityProviderChanging";

impl Run<'_> {
    pub async fn identity_provider(
        &self,
        object: &mut AwsManagedControlPlane,
        applied: &mut Applied,
    ) -> Result<Progress, Fault> {
        let config = object.spec.oidc_identity_provider_config.as_ref();
        if config.is_none() && applied.identity_provider.is_empty() {
            object.status.identity_provider_status = IdentityProviderStatus::default();
            return Ok(Progress::Done);
        }
        let (aws, wanted) = (&self.aws, config.map(settings));
        let no_tags = Default::default();
        let tags = config.map_or(&no_tags, |it| &it.tags);
        let Some(found) = aws.identity_provider(self.name).await? else {
            object.status.identity_provider_status = IdentityProviderStatus::default();
            let Some(wanted) = wanted else {
                applied.identity_provider.clear();
                return Ok(Progress::Done);
            };
            applied.identity_provider.clone_from(&wanted.name);
            let token = self.client_token(object.metadata.generation, &(&wanted, tags));
            let update = aws.associate_identity_provider(self.name, &wanted, tags, &token);
            let what = format!("identity provider {}", wanted.name);
            return self.follow(update.await?, CHANGING, &what);
        };
        // It bears no mark: the Go provider would fail for ever trying to remove tags it does not know.
        let name = &found.settings.name;
        if *name != applied.identity_provider && wanted.as_ref().is_none_or(|it| it.name != *name) {
            applied.identity_provider.clear();
            let message = format!(
                "the cluster has identity provider {name}, which was not made for this object, and \
                 EKS allows only one; disassociate it"
            );
            return wanted.map_or(Ok(Progress::Done), |_| {
                Err(Fault::rejected("NameClash", message))
            });
        }
        applied.identity_provider.clone_from(name);
        object.status.identity_provider_status = IdentityProviderStatus {
            arn: found.arn.clone(),
            status: found.status.clone(),
        };
        let changing = self.pending(
            CHANGING,
            format!("EKS is changing identity provider {name}"),
        );
        if found.status != "ACTIVE" {
            return Ok(changing);
        }
        if wanted.map(with_defaults) != Some(with_defaults(found.settings.clone())) {
            aws.disassociate_identity_provider(self.name, name).await?;
            return Ok(changing);
        }
        let lacking = tags::lacking(&found.tags, tags);
        if !lacking.is_empty() {
            aws.tag_eks(&found.arn, &lacking).await?;
        }
        Ok(Progress::Done)
    }
}

fn settings(config: &IdentityProviderConfig) -> Settings {
    Settings {
        name: config.identity_provider_config_name.trim().into(),
        issuer: config.issuer_url.trim().into(),
        client_id: config.client_id.trim().into(),
        username_claim: config.username_claim.trim().into(),
        username_prefix: config.username_prefix.clone(),
        groups_claim: config.groups_claim.trim().into(),
        groups_prefix: config.groups_prefix.clone(),
        required_claims: config.required_claims.clone(),
    }
}

/// EKS may or may not spell out what it uses in place of nothing.
fn with_defaults(mut settings: Settings) -> Settings {
    if settings.username_claim.is_empty() {
        settings.username_claim = "sub".into();
    }
    if settings.username_prefix.is_empty() && settings.username_claim != "email" {
        settings.username_prefix = format!("{}#", settings.issuer);
    }
    settings
}
