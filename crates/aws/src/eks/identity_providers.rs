use std::collections::BTreeMap;

use aws_sdk_eks::types as wire;
use capstan_door::Change;

use super::{Update, plain_map, wire_map};
use crate::calls::{Call, EKS};
use crate::{Aws, Reply, Tags, given, text};

/// None of these can be changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IdentityProviderSettings {
    pub name: String,
    pub issuer: String,
    pub client_id: String,
    pub username_claim: String,
    pub username_prefix: String,
    pub groups_claim: String,
    pub groups_prefix: String,
    pub required_claims: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IdentityProvider {
    pub settings: IdentityProviderSettings,
    pub arn: String,
    /// `CREATING`, `ACTIVE` or `DELETING`.
    pub status: String,
    pub tags: Tags,
}

impl Aws {
    /// A cluster has at most one.
    pub fn identity_provider<'a>(
        &'a self,
        cluster: &'a str,
    ) -> Reply<'a, Option<IdentityProvider>> {
        Box::pin(async move {
            let eks = &self.clients.eks;
            let page = |token| {
                let request = eks.list_identity_provider_configs().cluster_name(cluster);
                let request = request.set_next_token(token);
                Call::new(EKS, "ListIdentityProviderConfigs", request.send())
            };
            let listed = self.list(page, |it| {
                let configs = it.identity_provider_configs.unwrap_or_default();
                (configs, it.next_token)
            });
            let Some(config) = listed.await?.pop() else {
                return Ok(None);
            };
            let request = (eks
                .describe_identity_provider_config()
                .cluster_name(cluster))
            .identity_provider_config(config);
            let call = Call::new(EKS, "DescribeIdentityProviderConfig", request.send());
            let reply = self.find(call).await?;
            Ok(reply.and_then(|it| it.identity_provider_config()?.oidc().map(plain)))
        })
    }

    pub fn associate_identity_provider(
        &self,
        cluster: &str,
        settings: &IdentityProviderSettings,
        tags: &Tags,
        token: &str,
    ) -> Reply<'_, Update> {
        let oidc = wire::OidcIdentityProviderConfigRequest::builder()
            .identity_provider_config_name(&settings.name)
            .issuer_url(&settings.issuer)
            .client_id(&settings.client_id)
            .set_username_claim(given(&settings.username_claim))
            .set_username_prefix(given(&settings.username_prefix))
            .set_groups_claim(given(&settings.groups_claim))
            .set_groups_prefix(given(&settings.groups_prefix))
            .set_required_claims(wire_map(&settings.required_claims));
        let request = (self.clients.eks.associate_identity_provider_config())
            .cluster_name(cluster)
            .set_oidc(oidc.build().ok())
            .set_tags(wire_map(tags))
            .client_request_token(token);
        let call = Call::new(EKS, "AssociateIdentityProviderConfig", request.send());
        let target = target(cluster, &settings.name);
        let reply = self.change(
            Change::create("AssociateIdentityProviderConfig", target),
            call,
        );
        Box::pin(async move { Ok(Update::of(reply.await?.update())) })
    }

    pub fn disassociate_identity_provider(&self, cluster: &str, name: &str) -> Reply<'_, ()> {
        let config = wire::IdentityProviderConfig::builder();
        let request = (self.clients.eks.disassociate_identity_provider_config())
            .cluster_name(cluster)
            .set_identity_provider_config(config.r#type("oidc").name(name).build().ok());
        let call = Call::new(EKS, "DisassociateIdentityProviderConfig", request.send());
        Box::pin(self.delete(target(cluster, name), call))
    }
}

fn target(cluster: &str, name: &str) -> String {
    format!("identity provider {name} of EKS cluster {cluster}")
}

fn plain(config: &wire::OidcIdentityProviderConfig) -> IdentityProvider {
    IdentityProvider {
        settings: IdentityProviderSettings {
            name: text(config.identity_provider_config_name()),
            issuer: text(config.issuer_url()),
            client_id: text(config.client_id()),
            username_claim: text(config.username_claim()),
            username_prefix: text(config.username_prefix()),
            groups_claim: text(config.groups_claim()),
            groups_prefix: text(config.groups_prefix()),
            required_claims: plain_map(config.required_claims()),
        },
        arn: text(config.identity_provider_config_arn()),
        status: text(config.status().map(|it| it.as_str())),
        tags: plain_map(config.tags()),
    }
}
