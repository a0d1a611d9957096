use aws_sdk_iam::types::Tag;
use percent_encoding::percent_decode_str;

use crate::calls::{Call, IAM};
use crate::{Aws, Reply, Tags, text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Role {
    pub name: String,
    /// Ignored on creation.
    pub arn: String,
    pub path: String,
    pub trust_policy: String,
    pub permissions_boundary: Option<String>,
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Policy {
    pub attachments: i32,
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OidcProvider {
    pub url: String,
    pub client_ids: Vec<String>,
    /// Given none on creation, IAM fetches the issuer's own.
    pub thumbprints: Vec<String>,
    pub tags: Tags,
}

impl Aws {
    pub fn role<'a>(&'a self, name: &'a str) -> Reply<'a, Option<Role>> {
        Box::pin(async move {
            let request = self.clients.iam.get_role().role_name(name);
            let reply = self.find(Call::new(IAM, "GetRole", request.send())).await?;
            Ok(reply.and_then(|reply| reply.role).map(|role| Role {
                trust_policy: document(role.assume_role_policy_document().unwrap_or_default()),
                permissions_boundary: (role.permissions_boundary())
                    .map(|it| text(it.permissions_boundary_arn())),
                tags: plain_tags(role.tags()),
                name: role.role_name,
                arn: role.arn,
                path: role.path,
            }))
        })
    }

    /// Returns the role's ARN.
    pub fn create_role<'a>(&'a self, role: &'a Role) -> Reply<'a, String> {
        Box::pin(async move {
            let request = (self.clients.iam.create_role())
                .role_name(&role.name)
                .path(&role.path)
                .assume_role_policy_document(&role.trust_policy)
                .set_permissions_boundary(role.permissions_boundary.clone())
                .set_tags(Some(wire_tags(&role.tags)));
            let call = Call::new(IAM, "CreateRole", request.send());
            let reply = self.create(format!("role {}", role.name), call).await?;
            Ok(text(reply.role().map(|role| role.arn())))
        })
    }

    pub fn set_trust_policy(&self, role: &str, policy: &str) -> Reply<'_, ()> {
        let request = self.clients.iam.update_assume_role_policy();
        let request = request.role_name(role).policy_document(policy);
        let call = Call::new(IAM, "UpdateAssumeRolePolicy", request.send());
        Box::pin(self.update(format!("the trust policy of role {role}"), call))
    }

    pub fn set_permissions_boundary(&self, role: &str, policy_arn: &str) -> Reply<'_, ()> {
        let request = self.clients.iam.put_role_permissions_boundary();
        let request = request.role_name(role).permissions_boundary(policy_arn);
        let call = Call::new(IAM, "PutRolePermissionsBoundary", request.send());
        Box::pin(self.update(format!("the permissions boundary of role {role}"), call))
    }

    /// The ARNs of a role's managed policies.
    pub fn attached_policies<'a>(&'a self, role: &'a str) -> Reply<'a, Vec<String>> {
        Box::pin(self.list(
            move |marker| {
                let request = self.clients.iam.list_attached_role_policies();
                let request = request.role_name(role).set_marker(marker);
                Call::new(IAM, "ListAttachedRolePolicies", request.send())
            },
            |page| {
                let policies = page.attached_policies().iter();
                let arns = policies.map(|it| text(it.policy_arn())).collect();
                (arns, page.marker.filter(|_| page.is_truncated))
            },
        ))
    }

    pub fn attach_policy(&self, role: &str, arn: &str) -> Reply<'_, ()> {
        let request = self.clients.iam.attach_role_policy();
        let request = request.role_name(role).policy_arn(arn);
        let call = Call::new(IAM, "AttachRolePolicy", request.send());
        Box::pin(self.update(format!("role {role}, which gets {arn}"), call))
    }

    pub fn inline_policy(&self, role: &str, name: &str) -> Reply<'_, Option<String>> {
        let request = self.clients.iam.get_role_policy();
        let request = request.role_name(role).policy_name(name);
        let reply = self.find(Call::new(IAM, "GetRolePolicy", request.send()));
        Box::pin(async move { Ok(reply.await?.map(|it| document(it.policy_document()))) })
    }

    pub fn put_inline_policy(&self, role: &str, name: &str, policy: &str) -> Reply<'_, ()> {
        let request = self.clients.iam.put_role_policy().role_name(role);
        let request = request.policy_name(name).policy_document(policy);
        let call = Call::new(IAM, "PutRolePolicy", request.send());
        Box::pin(self.update(format!("policy {name} of role {role}"), call))
    }

    pub fn delete_inline_policy(&self, role: &str, name: &str) -> Reply<'_, ()> {
        let request = self.clients.iam.delete_role_policy();
        let request = request.role_name(role).policy_name(name);
        let call = Call::new(IAM, "DeleteRolePolicy", request.send());
        Box::pin(self.delete(format!("policy {name} of role {role}"), call))
    }

    pub fn detach_policy(&self, role: &str, arn: &str) -> Reply<'_, ()> {
        let request = self.clients.iam.detach_role_policy();
        let request = request.role_name(role).policy_arn(arn);
        let call = Call::new(IAM, "DetachRolePolicy", request.send());
        Box::pin(self.delete(format!("the attachment of {arn} to role {role}"), call))
    }

    pub fn tag_role(&self, role: &str, tags: &Tags) -> Reply<'_, ()> {
        let request = self.clients.iam.tag_role().role_name(role);
        let request = request.set_tags(Some(wire_tags(tags)));
        let call = Call::new(IAM, "TagRole", request.send());
        Box::pin(self.update(format!("the tags of role {role}"), call))
    }

    /// First takes the role's policies off it, as IAM demands.
    pub fn delete_role<'a>(&'a self, role: &'a str) -> Reply<'a, ()> {
        Box::pin(async move {
            for name in self.inline_policies(role).await? {
                self.delete_inline_policy(role, &name).await?;
            }
            self.delete_role_without_inline_policies(role).await
        })
    }

    /// Needs no permission for inline policies, of which clusterawsadm grants none.
    pub fn delete_role_without_inline_policies<'a>(&'a self, role: &'a str) -> Reply<'a, ()> {
        Box::pin(async move {
            for arn in self.attached_policies(role).await? {
                self.detach_policy(role, &arn).await?;
            }
            let request = self.clients.iam.delete_role().role_name(role);
            let call = Call::new(IAM, "DeleteRole", request.send());
            self.delete(format!("role {role}"), call).await
        })
    }

    pub fn policy(&self, arn: &str) -> Reply<'_, Option<Policy>> {
        let request = self.clients.iam.get_policy().policy_arn(arn);
        let reply = self.find(Call::new(IAM, "GetPolicy", request.send()));
        Box::pin(async move {
            Ok(reply.await?.and_then(|it| it.policy).map(|policy| Policy {
                attachments: policy.attachment_count().unwrap_or_default(),
                tags: plain_tags(policy.tags()),
            }))
        })
    }

    pub fn delete_policy(&self, arn: &str) -> Reply<'_, ()> {
        let request = self.clients.iam.delete_policy().policy_arn(arn);
        let call = Call::new(IAM, "DeletePolicy", request.send());
        Box::pin(self.delete(format!("policy {arn}"), call))
    }

    pub fn oidc_provider(&self, arn: &str) -> Reply<'_, Option<OidcProvider>> {
        let request = self.clients.iam.get_open_id_connect_provider();
        let request = request.open_id_connect_provider_arn(arn);
        let reply = self.find(Call::new(IAM, "GetOpenIDConnectProvider", request.send()));
        Box::pin(async move {
            Ok(reply.await?.map(|provider| OidcProvider {
                url: text(provider.url()),
                client_ids: provider.client_id_list().to_vec(),
                thumbprints: provider.thumbprint_list().to_vec(),
                tags: plain_tags(provider.tags()),
            }))
        })
    }

    pub fn create_oidc_provider(&self, provider: &OidcProvider) -> Reply<'_, ()> {
        let request = (self.clients.iam.create_open_id_connect_provider())
            .url(&provider.url)
            .set_client_id_list(Some(provider.client_ids.clone()))
            .set_thumbprint_list(Some(provider.thumbprints.clone()).filter(|it| !it.is_empty()))
            .set_tags(Some(wire_tags(&provider.tags)));
        let call = Call::new(IAM, "CreateOpenIDConnectProvider", request.send());
        let reply = self.create(format!("OIDC provider {}", provider.url), call);
        Box::pin(async move { reply.await.map(drop) })
    }

    pub fn delete_oidc_provider(&self, arn: &str) -> Reply<'_, ()> {
        let request = self.clients.iam.delete_open_id_connect_provider();
        let request = request.open_id_connect_provider_arn(arn);
        let call = Call::new(IAM, "DeleteOpenIDConnectProvider", request.send());
        Box::pin(self.delete(format!("OIDC provider {arn}"), call))
    }

    fn inline_policies<'a>(&'a self, role: &'a str) -> Reply<'a, Vec<String>> {
        Box::pin(self.list(
            move |marker| {
                let request = self.clients.iam.list_role_policies();
                let request = request.role_name(role).set_marker(marker);
                Call::new(IAM, "ListRolePolicies", request.send())
            },
            |page| (page.policy_names, page.marker.filter(|_| page.is_truncated)),
        ))
    }
}

/// IAM returns policies percent-encoded.
fn document(encoded: &str) -> String {
    percent_decode_str(encoded).decode_utf8_lossy().into_owned()
}

fn plain_tags(tags: &[Tag]) -> Tags {
    let pair = |tag: &Tag| (text(tag.key()), text(tag.value()));
    tags.iter().map(pair).collect()
}

/// Building a tag fails only where its key or value was never set.
fn wire_tags(tags: &Tags) -> Vec<Tag> {
    let tag = |(key, value)| Tag::builder().key(key).value(value).build().ok();
    tags.iter().filter_map(tag).collect()
}
