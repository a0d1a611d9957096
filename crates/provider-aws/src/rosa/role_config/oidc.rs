//! The OIDC configuration in OCM, and the provider by which IAM trusts its issuer.

use capstan_aws::OidcProvider;
use capstan_reconcile::Fault;

use super::blueprint::RED_HAT_MANAGED;
use super::{Run, roles::Found};
use crate::marks;
use crate::rosa::accounts::not_ocms;

const PROVIDER: &str = "oidc-provider/";

pub struct Issuer {
    pub config_id: String,
    pub url: String,
    /// The URL without its scheme, as IAM spells it.
    pub address: String,
    pub provider_arn: String,
}

impl Run<'_> {
    /// The id of the object's configuration, if it has one yet.
    ///
    /// OCM's configurations carry no mark, so the id is never taken from a stored record, which a
    /// tenant can edit. Where the status has lost it, our own roles' trust policies still tell it.
    pub(super) fn config_id(&self, roles: &[Found]) -> Option<String> {
        let token = &self.saved.proof.mark().token;
        let stored = Some(self.saved.record.oidc_id.clone()).filter(|id| !id.is_empty());
        // The address of an issuer that Red Hat hosts ends in the id.
        let trusted = || Some(trusted_provider(roles)?.rsplit_once('/')?.1.to_owned());
        let unstored = || self.unstored.lock().get(token).cloned();
        stored.or_else(trusted).or_else(unstored)
    }

    pub(super) async fn issuer(&self, id: &str) -> Result<Option<Issuer>, Fault> {
        Ok(self.ocm.oidc_config(id).await?.map(|config| {
            let url = config.issuer_url;
            let address = url
                .split_once("://")
                .map_or(url.as_str(), |it| it.1)
                .to_owned();
            Issuer {
                config_id: config.id,
                provider_arn: self.aws.iam_arn(&format!("{PROVIDER}{address}")),
                address,
                url,
            }
        }))
    }

    /// Another would not do: clusters keep the issuer that they were made with.
    pub(super) fn lost(&self, id: &str) -> Fault {
        let cure = match self.saved.record.managed_oidc {
            true => "delete this object and create it again",
            false => "see spec.operatorRoleConfig.oidcID",
        };
        let message = format!("this organisation has no OIDC configuration {id} in OCM; {cure}");
        Fault::rejected("OIDCConfigNotFound", message)
    }

    pub(super) async fn create_config(&self) -> Result<String, Fault> {
        let id = self.ocm.create_oidc_config().await?.id;
        let token = self.saved.proof.mark().token.clone();
        self.unstored.lock().insert(token, id.clone());
        Ok(id)
    }

    /// A provider that exists is used, whoever made it: there can be only one for an issuer.
    pub(super) async fn ensure_provider(&self, issuer: &Issuer) -> Result<(), Fault> {
        if self.provider(&issuer.provider_arn).await?.is_some() {
            return Ok(());
        }
        let mut tags = marks::tags(self.saved.proof.mark());
        tags.insert(RED_HAT_MANAGED.into(), "true".into());
        let provider = OidcProvider {
            url: issuer.url.clone(),
            client_ids: vec!["openshift".into(), "sts.amazonaws.com".into()],
            thumbprints: vec![self.ocm.oidc_thumbprint(&issuer.config_id).await?],
            tags,
        };
        self.aws
            .create_oidc_provider(&provider)
            .await
            .map_err(not_ocms)
    }

    /// Removes what is ours of it. The provider may have outlived the configuration.
    pub(super) async fn remove_issuer(
        &self,
        issuer: Option<&Issuer>,
        roles: &[Found],
    ) -> Result<(), Fault> {
        let is_managed = self.saved.record.managed_oidc;
        let arn = issuer
            .map(|it| it.provider_arn.as_str())
            .or(trusted_provider(roles));
        if let Some(arn) = arn
            && let Some(provider) = self.provider(arn).await?
        {
            // The Go provider removes only the provider of a configuration that it made.
            let claim =
                (is_managed && provider.tags.contains_key(RED_HAT_MANAGED)).then(|| arn.to_owned());
            if !marks::judge(&self.saved.proof, arn, &provider.tags, claim.as_slice())
                .may_destroy()?
            {
                return Ok(());
            }
            self.aws.delete_oidc_provider(arn).await.map_err(not_ocms)?;
        }
        match issuer.filter(|_| is_managed) {
            Some(issuer) => self.ocm.delete_oidc_config(&issuer.config_id).await,
            None => Ok(()),
        }
    }

    pub(super) fn forget_unstored(&self) {
        self.unstored.lock().remove(&self.saved.proof.mark().token);
    }

    async fn provider(&self, arn: &str) -> Result<Option<OidcProvider>, Fault> {
        self.aws.oidc_provider(arn).await.map_err(not_ocms)
    }
}

/// The ARN of the provider that our operators' roles trust.
fn trusted_provider(roles: &[Found]) -> Option<&str> {
    let operators = roles.iter().filter(|it| it.entry.is_operator());
    let roles = operators.filter_map(|it| it.role.as_ref());
    let mut strings = roles.flat_map(|role| role.trust_policy.split('"'));
    strings.find(|text| text.starts_with("arn:") && text.contains(PROVIDER))
}
