//! ROSAControlPlane: one cluster in OCM.

mod break_glass;
mod external_auth;
mod inputs;
mod kubeconfig;
mod log_forwarders;
mod ownership;
mod parent;
mod request;
mod running;

use std::time::Duration;

use capstan_aws_api::{RosaControlPlane, RosaNetwork, RosaRoleConfig};
use capstan_ocm::{Cluster, ClusterState, Release};
use capstan_reconcile::{
    Access, Condition, Contract, Declaration, Fault, Held, Infrastructure, Pass, Progress, Reader,
    Role, Saved, Truth, Writer,
};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use serde::{Deserialize, Serialize};

use crate::meta;
use crate::rosa::accounts::{self, Accounts, Login};
use inputs::Inputs;
use ownership::Search;
pub use ownership::{mark_of, require_organization};
pub use parent::Parent;

const FINALIZER: &str = "rosacontrolplane.controlplane.cluster.x-k8s.io";
const FORCE_DELETE: &str = "controlplane.cluster.x-k8s.io/rosacontrolplane-force-delete";
/// Carries the cluster's OCM organisation to the record.
const ORGANIZATION: &str = "capstan.dev/ocm-organization";

const READY: &str = "ROSAControlPlaneReady";
const VALID: &str = "ROSAControlPlaneValid";
const ROLES_READY: &str = "ROSARoleConfigReady";

pub struct ControlPlanes {
    /// How often work under way in OCM is looked at.
    pub poll: Duration,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    name: String,
    /// Empty until OCM has given one.
    id: String,
    /// To others, OCM answers as if the cluster were gone.
    organization: String,
    login: Login,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    force: bool,
}

impl Record {
    fn of(object: &RosaControlPlane, previous: Option<&Self>) -> Self {
        let known = [Some(&object.status.id), previous.map(|record| &record.id)];
        let organization = meta::annotation(&object.metadata, ORGANIZATION)
            .or(previous.map(|record| record.organization.as_str()));
        let id = known.into_iter().flatten().find(|id| !id.is_empty());
        Self {
            name: object.spec.rosa_cluster_name.clone(),
            id: id.cloned().unwrap_or_default(),
            organization: organization.unwrap_or_default().into(),
            login: login(object),
            force: false,
        }
    }
}

/// Empty until the cluster has been seen.
pub fn organization(object: &RosaControlPlane) -> String {
    let known = meta::annotation(&object.metadata, ORGANIZATION);
    known.unwrap_or_default().into()
}

pub fn login(object: &RosaControlPlane) -> Login {
    let spec = &object.spec;
    Login::new(
        spec.credentials_secret_ref.as_ref(),
        spec.identity_ref.as_ref(),
        &spec.region,
    )
}

/// What the steps of one run share.
struct Run<'a> {
    pass: &'a Pass,
    accounts: &'a Accounts,
    saved: &'a Saved<Record>,
    inputs: &'a Inputs,
    poll: Duration,
}

impl Infrastructure for ControlPlanes {
    type Object = RosaControlPlane;
    type Inputs = Inputs;
    type Cloud = Accounts;
    type Record = Record;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<RosaControlPlane>(Role::ControlPlane)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .progress_condition(READY, Some(READY))
            .uses::<RosaRoleConfig>()
            .uses::<RosaNetwork>()
            .fetches::<ConfigMap>()
            .fetches::<Secret>()
            .writes::<Secret>(&["create", "patch"]);
        accounts::declare(own)
    }

    async fn inputs(&self, reader: &Reader, object: &RosaControlPlane) -> Result<Inputs, Fault> {
        Inputs::read(reader, object).await
    }

    fn record(
        &self,
        object: &RosaControlPlane,
        _: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        Ok(Record::of(object, previous))
    }

    async fn recover(&self, _: &Reader, object: &RosaControlPlane) -> Result<Record, Fault> {
        Ok(Record::of(object, None))
    }

    fn amend(&self, _: &Reader, object: &RosaControlPlane, record: &mut Record) {
        let force = meta::annotation(&object.metadata, FORCE_DELETE);
        record.force = force.is_some_and(|value| !value.trim().eq_ignore_ascii_case("false"));
        record.login = login(object);
    }

    async fn credentials(
        &self,
        access: &Access<'_>,
        record: &Record,
    ) -> Result<accounts::Credentials, Fault> {
        record.login.credentials(access).await
    }

    fn holds(record: &Record) -> Vec<Held> {
        record.login.holds()
    }

    fn claims(object: &RosaControlPlane) -> Vec<String> {
        ownership::claims(object)
    }

    async fn converge(
        &self,
        pass: &Pass,
        accounts: &Accounts,
        saved: &Saved<Record>,
        object: &mut RosaControlPlane,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let run = Run {
            pass,
            accounts,
            saved,
            inputs,
            poll: self.poll,
        };
        object.status.external_managed_control_plane = Some(true);
        run.report_roles(object);
        let cluster = match ownership::search(accounts, saved).await? {
            Search::Ours(cluster) => *cluster,
            Search::Foreign(why) => return Err(Fault::Rejected(why)),
            Search::Absent if saved.record.id.is_empty() => run.create(object).await?,
            Search::Absent => return Err(vanished(object, &saved.record)),
        };
        observe(object, &cluster);
        meta::annotate(
            &mut object.metadata,
            ORGANIZATION,
            accounts.ocm.organization_id(),
        );
        match cluster.state {
            ClusterState::Ready => run.maintain(object, &cluster).await,
            ClusterState::Error => Err(failed(object, &cluster)),
            state => {
                object.status.ready &= state == ClusterState::Updating;
                Ok(underway(&cluster, self.poll))
            }
        }
    }

    async fn destroy(
        &self,
        _: &Writer,
        accounts: &Accounts,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        let Search::Ours(cluster) = ownership::search(accounts, saved).await? else {
            return Ok(Progress::Done);
        };
        let force = saved.record.force;
        if cluster.state != ClusterState::Uninstalling {
            let deleted = accounts.ocm.delete_cluster(&cluster.id, force).await;
            deleted.map_err(|fault| undeletable(fault, &cluster, force))?;
        }
        let message = format!("OCM is removing cluster {}", cluster.name);
        Ok(Progress::pending("Uninstalling", message, self.poll))
    }
}

impl Run<'_> {
    async fn create(&self, object: &RosaControlPlane) -> Result<Cluster, Fault> {
        let ocm = &self.accounts.ocm;
        let release = self.validated(release(object))?;
        self.validated(ocm.require_version(&release).await)?;
        let body = self.validated(self.request(object, &release))?;
        self.pass
            .condition(Condition::new(VALID, Truth::True, "Valid"));
        let cluster = ocm.create_cluster(&body).await?;
        let message = format!("OCM is installing {} as {}", cluster.name, cluster.id);
        self.pass.event("Created", message);
        Ok(cluster)
    }

    /// Shows a refusal of the spec in upstream's condition too.
    fn validated<T>(&self, result: Result<T, Fault>) -> Result<T, Fault> {
        if let Err(Fault::Rejected(why)) = &result {
            let invalid = Condition::new(VALID, Truth::False, "InvalidConfiguration");
            self.pass.condition(invalid.message(&why.message).warning());
        }
        result
    }

    fn report_roles(&self, object: &RosaControlPlane) {
        if object.spec.rosa_role_config_ref.is_some() {
            self.pass.condition(match &self.inputs.roles {
                Ok(_) => Condition::new(ROLES_READY, Truth::True, "Ready"),
                Err(missing) => Condition::new(ROLES_READY, Truth::False, missing.reason)
                    .message(&missing.message),
            });
        }
    }
}

fn release(object: &RosaControlPlane) -> Result<Release, Fault> {
    let spec = &object.spec;
    Release::new(&spec.version, &spec.channel_group, &spec.channel)
}

fn observe(object: &mut RosaControlPlane, cluster: &Cluster) {
    let status = &mut object.status;
    status.id.clone_from(&cluster.id);
    status.console_url = cluster.console_url().into();
    status.oidc_endpoint_url = cluster.oidc_endpoint_url().into();
    status.version = cluster.version.raw().into();
    status.failure_message.clear();
}

fn underway(cluster: &Cluster, poll: Duration) -> Progress {
    let reason = match cluster.state {
        ClusterState::Pending
        | ClusterState::Validating
        | ClusterState::Waiting
        | ClusterState::Installing => "Installing",
        ClusterState::Uninstalling => "Uninstalling",
        _ => "NotRunning",
    };
    let mut message = format!("the cluster's state in OCM is {}", cluster.state);
    if !cluster.description().is_empty() {
        message = format!("{message}: {}", cluster.description());
    }
    Progress::pending(reason, message, poll)
}

fn failed(object: &mut RosaControlPlane, cluster: &Cluster) -> Fault {
    let (code, cause) = cluster.provision_error();
    let cause = [cause, cluster.description(), "OCM gives no cause"]
        .into_iter()
        .find(|text| !text.is_empty());
    let cause = format!("{code} {}", cause.unwrap_or_default());
    let cause = cause.trim();
    object.status.ready = false;
    object.status.failure_message = cause.into();
    let message = format!(
        "the cluster has failed in OCM ({cause}); mend the cause, then delete the Cluster and \
         create it again"
    );
    Fault::rejected("ClusterFailed", message)
}

/// A new cluster would be empty, with another endpoint, and billed without anybody's asking.
fn vanished(object: &mut RosaControlPlane, record: &Record) -> Fault {
    object.status.ready = false;
    let message = format!(
        "cluster {} ({}) is no longer in OCM, and is not made again; delete the Cluster, and \
         create it again if it is still wanted",
        record.name, record.id
    );
    Fault::rejected("ClusterVanished", message)
}

fn undeletable(fault: Fault, cluster: &Cluster, forced: bool) -> Fault {
    let Fault::Rejected(mut why) = fault else {
        return fault;
    };
    why.reason = "DeletionFailed".into();
    if cluster.delete_protected() {
        why.message += "; turn the cluster's delete protection off in OCM";
    } else if !forced {
        why.message += &format!(
            "; if that cannot be mended, annotate this object with {FORCE_DELETE}=true, which may \
             leave resources in AWS"
        );
    }
    Fault::Rejected(why)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_record_format_still_opens() {
        let stored = r#"{"id":"2a","login":{"identity":{"kind":"AWSClusterRoleIdentity","name":"team"},
            "region":"us-east-1","secret":"ocm"},"name":"web","organization":"1x"}"#;
        let record: Record = serde_json::from_str(stored).unwrap();
        let expected: serde_json::Value = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_value(record).unwrap(), expected);
    }
}
