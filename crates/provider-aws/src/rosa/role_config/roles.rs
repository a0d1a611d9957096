//! The roles in IAM. Faults here are AWS's, and must pass through `not_ocms`.

use capstan_aws::{Aws, Role};
use capstan_reconcile::{Fault, Ownership};
use serde_json::Value;

use super::Run;
use super::blueprint::{Blueprint, RED_HAT_MANAGED};
use super::catalog::{Entry, ROLES};
use super::oidc::Issuer;
use crate::marks;

/// Inline, so that it belongs to one role and goes with it.
const SHARED_VPC_POLICY: &str = "capstan-shared-vpc";
const ORGANIZATION: &str = "capstan.dev/ocm-organization";

pub struct Found {
    pub entry: &'static Entry,
    /// Only ever a role of ours.
    pub role: Option<Role>,
}

pub fn claim(name: &str) -> String {
    format!("role {name}")
}

impl Run<'_> {
    /// Looks at every role before any is touched. `keep` says what to make of each one's owner.
    pub(super) async fn survey(
        &self,
        keep: fn(Ownership) -> Result<bool, Fault>,
    ) -> Result<Vec<Found>, Fault> {
        let (record, mut found) = (&self.saved.record, Vec::new());
        for entry in &ROLES {
            let name = entry.name(&record.account_prefix, &record.operator_prefix);
            let mut role = self.aws.role(&name).await?;
            if let Some(Role { arn, tags, .. }) = &role {
                let claims = [arn.clone(), claim(&name)];
                let claims: &[_] = if tags.contains_key(RED_HAT_MANAGED) {
                    &claims
                } else {
                    &[]
                };
                if !keep(marks::judge(&self.saved.proof, &claim(&name), tags, claims))? {
                    role = None;
                }
            }
            role.iter()
                .try_for_each(|role| self.same_organization(role))?;
            found.push(Found { entry, role });
        }
        Ok(found)
    }

    /// Returns the role's ARN. Policies that others attached stay, and so does a permissions
    /// boundary that the spec does not mention: nothing here widens what a role may do unasked.
    pub(super) async fn ensure_role(
        &self,
        found: &Found,
        mut wanted: Blueprint,
        issuer: &Issuer,
    ) -> Result<String, Fault> {
        let (aws, name) = (&self.aws, &wanted.role.name.clone());
        let Some(role) = &found.role else {
            wanted
                .role
                .tags
                .extend(marks::tags(self.saved.proof.mark()));
            let organization = self.ocm.organization_id().to_owned();
            wanted.role.tags.insert(ORGANIZATION.into(), organization);
            let arn = aws.create_role(&wanted.role).await?;
            aws.attach_policy(name, &wanted.policy_arn).await?;
            if let Some(policy) = wanted.shared_vpc {
                aws.put_inline_policy(name, SHARED_VPC_POLICY, &policy.to_string())
                    .await?;
            }
            return Ok(arn);
        };
        if role.path != wanted.role.path {
            let message = format!(
                "IAM cannot move role {name}; set spec.accountRoleConfig.path back to {}",
                role.path
            );
            return Err(Fault::rejected("ImmutableField", message));
        }
        if found.entry.is_operator() && !role.trust_policy.contains(&issuer.provider_arn) {
            aws.set_trust_policy(name, &wanted.role.trust_policy)
                .await?;
        }
        if let Some(boundary) = &wanted.role.permissions_boundary
            && role.permissions_boundary.as_ref() != Some(boundary)
        {
            aws.set_permissions_boundary(name, boundary).await?;
        }
        let attached = aws.attached_policies(name).await?;
        if !attached.contains(&wanted.policy_arn) {
            aws.attach_policy(name, &wanted.policy_arn).await?;
        }
        if !found.entry.assumes.is_empty() {
            let wanted = wanted
                .shared_vpc
                .filter(|policy| !grants(aws, &attached, policy));
            self.set_shared_vpc(name, wanted).await?;
        }
        Ok(role.arn.clone())
    }

    /// To another organisation, the clusters that use a role would all look gone.
    fn same_organization(&self, role: &Role) -> Result<(), Fault> {
        match role.tags.get(ORGANIZATION) {
            Some(made_for) if made_for != self.ocm.organization_id() => {
                let message = format!(
                    "role {} was made for the OCM organisation {made_for}; use its credentials",
                    role.name
                );
                Err(Fault::rejected("OrganizationChanged", message))
            }
            _ => Ok(()),
        }
    }

    async fn set_shared_vpc(&self, role: &str, wanted: Option<Value>) -> Result<(), Fault> {
        let current = self.aws.inline_policy(role, SHARED_VPC_POLICY).await?;
        let current = current.map(|text| serde_json::from_str(&text).unwrap_or(Value::Null));
        match wanted {
            _ if wanted == current => Ok(()),
            Some(policy) => {
                self.aws
                    .put_inline_policy(role, SHARED_VPC_POLICY, &policy.to_string())
                    .await
            }
            None => self.aws.delete_inline_policy(role, SHARED_VPC_POLICY).await,
        }
    }

    /// The Go provider's policies for a shared VPC serve every role that needs them, and go with
    /// the last.
    pub(super) async fn remove_shared_policies(&self) -> Result<(), Fault> {
        for role in &self.saved.record.shared_vpc_roles {
            let Some(arn) = shared_policy_arn(&self.aws, role) else {
                continue;
            };
            let policy = self.aws.policy(&arn).await?;
            if policy
                .is_some_and(|it| it.attachments == 0 && it.tags.contains_key("hcp-shared-vpc"))
            {
                self.aws.delete_policy(&arn).await?;
            }
        }
        Ok(())
    }
}

fn shared_policy_arn(aws: &Aws, shared_role: &str) -> Option<String> {
    let path_and_name = shared_role.split_once(":role/")?.1;
    Some(aws.iam_arn(&format!("policy/{path_and_name}-assume-role")))
}

/// Whether the Go provider's policies already allow all that `policy` would.
fn grants(aws: &Aws, attached: &[String], policy: &Value) -> bool {
    let mut statements = policy["Statement"].as_array().into_iter().flatten();
    statements.all(|statement| {
        let arn = statement["Resource"]
            .as_str()
            .and_then(|role| shared_policy_arn(aws, role));
        arn.is_some_and(|arn| attached.contains(&arn))
    })
}
