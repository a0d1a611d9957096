//! ROSARoleConfig: the IAM roles and the OIDC issuer that ROSA clusters need.

mod blueprint;
mod catalog;
mod oidc;
mod roles;
pub mod trust;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use capstan_aws::Aws;
use capstan_aws_api::{OidcProviderType, ROLE_CONFIG_READY, RosaRoleConfig};
use capstan_reconcile::{
    Access, Contract, Declaration, Fault, Held, Infrastructure, Ownership, Pass, Progress, Reader,
    Role, Saved, Writer,
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::rosa::accounts::{self, Accounts, Credentials, Login, Organization, not_ocms};
use crate::{identity, marks};
use blueprint::Blueprints;
use catalog::ROLES;
use trust::TrustedHosts;

const FINALIZER: &str = "rosaroleconfigs.infrastructure.cluster.x-k8s.io";

pub struct RoleConfigs {
    poll: Duration,
    trusted: TrustedHosts,
    /// By token, the OIDC configurations whose ids the API server may not have yet. Nothing else
    /// could find them again.
    unstored: Mutex<HashMap<String, String>>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    account_prefix: String,
    operator_prefix: String,
    login: Login,
    /// Whether the OIDC configuration is this object's to delete.
    managed_oidc: bool,
    /// Always as the object itself says; see [`Run::config_id`].
    #[serde(skip_serializing_if = "String::is_empty")]
    oidc_id: String,
    /// Tells the account, once there is a role.
    #[serde(skip_serializing_if = "String::is_empty")]
    installer_arn: String,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    shared_vpc_roles: BTreeSet<String>,
}

impl Record {
    fn of(config: &RosaRoleConfig, previous: Option<&Self>) -> Self {
        let (spec, status) = (&config.spec, &config.status);
        let (account, operator) = (&spec.account_role_config, &spec.operator_role_config);
        let managed_oidc = spec.oidc_provider_type == OidcProviderType::Managed;
        let installer =
            Some(&status.account_roles_ref.installer_role_arn).filter(|it| !it.is_empty());
        let shared = [&account.shared_vpc_config, &operator.shared_vpc_config].into_iter();
        let shared = shared.flat_map(|it| [&it.route_role_arn, &it.vpc_endpoint_role_arn]);
        Self {
            account_prefix: account.prefix.clone(),
            operator_prefix: operator.prefix.clone(),
            login: Login::new(
                spec.credentials_secret_ref.as_ref(),
                spec.identity_ref.as_ref(),
                &identity::home_region(),
            ),
            managed_oidc,
            oidc_id: match managed_oidc {
                true => status.oidc_id.clone(),
                false => operator.oidc_id.trim().into(),
            },
            installer_arn: installer
                .or(previous.map(|it| &it.installer_arn))
                .cloned()
                .unwrap_or_default(),
            shared_vpc_roles: shared.filter(|arn| !arn.is_empty()).cloned().collect(),
        }
    }
}

/// What the steps of one run share.
struct Run<'a> {
    ocm: &'a Organization,
    aws: Aws,
    saved: &'a Saved<Record>,
    unstored: &'a Mutex<HashMap<String, String>>,
}

impl RoleConfigs {
    pub fn new(poll: Duration, trusted: TrustedHosts) -> Self {
        let unstored = Mutex::default();
        Self {
            poll,
            trusted,
            unstored,
        }
    }

    fn run<'a>(
        &'a self,
        accounts: &'a Accounts,
        saved: &'a Saved<Record>,
    ) -> Result<Run<'a>, Fault> {
        marks::same_account(&accounts.aws, &saved.record.installer_arn)?;
        Ok(Run {
            ocm: &accounts.ocm,
            aws: accounts.aws.for_controller("rosaroleconfig"),
            saved,
            unstored: &self.unstored,
        })
    }
}

impl Infrastructure for RoleConfigs {
    type Object = RosaRoleConfig;
    type Inputs = ();
    type Cloud = Accounts;
    type Record = Record;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<RosaRoleConfig>(Role::Standalone)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .progress_condition(ROLE_CONFIG_READY, Some(ROLE_CONFIG_READY));
        accounts::declare(own)
    }

    async fn inputs(&self, _: &Reader, _: &RosaRoleConfig) -> Result<(), Fault> {
        Ok(())
    }

    fn record(
        &self,
        config: &RosaRoleConfig,
        (): &(),
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        Ok(Record::of(config, previous))
    }

    async fn recover(&self, _: &Reader, config: &RosaRoleConfig) -> Result<Record, Fault> {
        Ok(Record::of(config, None))
    }

    fn amend(&self, _: &Reader, config: &RosaRoleConfig, record: &mut Record) {
        *record = Record::of(config, Some(record));
    }

    async fn credentials(
        &self,
        access: &Access<'_>,
        record: &Record,
    ) -> Result<Credentials, Fault> {
        record.login.credentials(access).await
    }

    fn holds(record: &Record) -> Vec<Held> {
        record.login.holds()
    }

    /// A role's ARN where the status has it, since other accounts may use the same names. The
    /// names too, so that an object which knows no ARN cannot take another's roles unopposed.
    fn claims(config: &RosaRoleConfig) -> Vec<String> {
        let (record, mut status) = (Record::of(config, None), config.status.clone());
        let mut claims = vec![status.oidc_provider_arn.clone()];
        for entry in &ROLES {
            let name = entry.name(&record.account_prefix, &record.operator_prefix);
            claims.extend([(entry.arn)(&mut status).clone(), roles::claim(&name)]);
        }
        claims.retain(|claim| !claim.is_empty());
        claims
    }

    async fn converge(
        &self,
        pass: &Pass,
        accounts: &Accounts,
        saved: &Saved<Record>,
        config: &mut RosaRoleConfig,
        (): &(),
    ) -> Result<Progress, Fault> {
        let run = self.run(accounts, saved)?;
        // The manager's own credentials are the operator's choice already.
        if saved.record.login.secret.is_some() {
            self.trusted.require(run.ocm, run.ocm.host())?;
        }
        let RosaRoleConfig { spec, status, .. } = config;
        let only_ours = |ownership: Ownership| ownership.require().map(|()| true);
        let roles = run.survey(only_ours).await.map_err(not_ocms)?;
        let blueprints = Blueprints::fetch(run.ocm, &run.aws, spec).await?;
        let Some(id) = run.config_id(&roles) else {
            if !saved.record.managed_oidc {
                return Err(run.lost("without an id"));
            }
            status.oidc_id = run.create_config().await?;
            pass.event(
                "Created",
                format!("Created OIDC configuration {}", status.oidc_id),
            );
            // Ends the run, which stores the id before anything else can go wrong.
            return Ok(Progress::pending(
                "Creating",
                "the roles are being created",
                Duration::ZERO,
            ));
        };
        let issuer = run.issuer(&id).await?.ok_or_else(|| run.lost(&id))?;
        if status.oidc_id == id {
            run.forget_unstored();
        }
        status.oidc_id = id;
        run.ensure_provider(&issuer).await?;
        status.oidc_provider_arn.clone_from(&issuer.provider_arn);
        for found in &roles {
            let wanted = blueprints.of(found.entry, &issuer)?;
            let arn = run.ensure_role(found, wanted, &issuer).await;
            *(found.entry.arn)(status) = arn.map_err(not_ocms)?;
        }
        Ok(Progress::Done)
    }

    async fn destroy(
        &self,
        _: &Writer,
        accounts: &Accounts,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        let run = self.run(accounts, saved)?;
        let found = run.survey(Ownership::may_destroy).await.map_err(not_ocms)?;
        let roles: Vec<_> = found.iter().filter_map(|it| it.role.as_ref()).collect();
        let issuer = match run.config_id(&found) {
            Some(id) => run.issuer(&id).await?,
            None => None,
        };

        // Without them a cluster stops working, and cannot even be uninstalled.
        let mut users = match &issuer {
            Some(issuer) => run.ocm.clusters_using_issuer(&issuer.url).await?,
            None => Vec::new(),
        };
        let is_issuer_used = !users.is_empty();
        if !saved.record.managed_oidc {
            users.clear();
        }
        for role in &roles {
            if users.is_empty() {
                users = run.ocm.clusters_using_role(&role.arn).await?;
            }
        }
        if !users.is_empty() {
            users.sort();
            let message = format!(
                "still used by {}; delete those clusters first",
                users.join(", ")
            );
            return Ok(Progress::pending("InUse", message, self.poll));
        }

        // The issuer goes first, since the roles may be all that names it.
        if !is_issuer_used {
            run.remove_issuer(issuer.as_ref(), &found).await?;
        }
        for role in roles {
            run.aws.delete_role(&role.name).await.map_err(not_ocms)?;
        }
        if saved.proof.is_recovered() {
            run.remove_shared_policies().await.map_err(not_ocms)?;
        }
        run.forget_unstored();
        Ok(Progress::Done)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_of_the_record_opens() {
        let stored = r#"{"accountPrefix":"a","installerArn":"arn","login":{"region":"r","secret":"s"},
            "managedOidc":true,"oidcId":"2a","operatorPrefix":"b","sharedVpcRoles":["arn"]}"#;
        let record: Record = serde_json::from_str(stored).unwrap();
        let stored: serde_json::Value = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::json!(record), stored);
    }
}
