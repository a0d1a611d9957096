//! What a control plane reads from other objects.
//!
//! A missing one is kept as a value, and holds up only the step that needs it: a running cluster
//! still gets its kubeconfig after its ROSARoleConfig has gone.

use capstan_aws_api::{
    OperatorRoles, RosaControlPlane, RosaControlPlaneSpec, RosaNetwork, RosaRoleConfig,
};
use capstan_reconcile::{Fault, Reader, SecretData};
use serde::Serialize;

use super::{break_glass, external_auth, kubeconfig};
use crate::meta;

#[derive(Serialize)]
pub struct Inputs {
    /// The Cluster's name, which begins those of the Secrets.
    pub cluster: String,
    pub roles: Result<Roles, Missing>,
    pub placement: Result<Placement, Missing>,
    pub access: ClusterAccess,
}

#[derive(Serialize)]
pub enum ClusterAccess {
    Password {
        password: Option<SecretData>,
        kubeconfig: Option<SecretData>,
    },
    External {
        referenced: Result<external_auth::Referenced, Missing>,
        has_bootstrap_kubeconfig: bool,
    },
}

#[derive(Serialize)]
pub struct Missing {
    pub reason: &'static str,
    pub message: String,
}

impl Missing {
    pub fn new(reason: &'static str, message: String) -> Self {
        Self { reason, message }
    }
}

impl From<&Missing> for Fault {
    fn from(missing: &Missing) -> Self {
        Self::waiting(missing.reason, &missing.message)
    }
}

#[derive(Serialize)]
pub struct Roles {
    pub installer: String,
    pub support: String,
    pub worker: String,
    pub operators: OperatorRoles,
    pub oidc_id: String,
}

#[derive(Serialize)]
pub struct Placement {
    pub subnets: Vec<String>,
    pub zones: Vec<String>,
}

impl Inputs {
    pub async fn read(reader: &Reader, object: &RosaControlPlane) -> Result<Self, Fault> {
        let cluster = meta::name(&reader.cluster()?.metadata).to_owned();
        let spec = &object.spec;
        let access = if spec.enable_external_auth_providers {
            let bootstrap = reader.secret(&break_glass::secret_name(&cluster)).await?;
            ClusterAccess::External {
                referenced: external_auth::Referenced::read(reader, spec).await?,
                has_bootstrap_kubeconfig: bootstrap.is_some(),
            }
        } else {
            ClusterAccess::Password {
                password: reader.secret(&kubeconfig::password_name(&cluster)).await?,
                kubeconfig: reader
                    .secret(&capstan_workload::secret_name(&cluster))
                    .await?,
            }
        };
        Ok(Self {
            roles: roles(reader, spec),
            placement: placement(reader, spec),
            access,
            cluster,
        })
    }
}

fn roles(reader: &Reader, spec: &RosaControlPlaneSpec) -> Result<Roles, Missing> {
    let Some(reference) = &spec.rosa_role_config_ref else {
        return Ok(Roles {
            installer: spec.installer_role_arn.clone(),
            support: spec.support_role_arn.clone(),
            worker: spec.worker_role_arn.clone(),
            operators: spec.roles_ref.clone(),
            oidc_id: spec.oidc_id.clone(),
        });
    };
    let name = &reference.name;
    let config = reader.require::<RosaRoleConfig>(name);
    let config =
        config.map_err(|fault| Missing::new("ROSARoleConfigNotFound", fault.why().message))?;
    let status = &config.status;
    if meta::is_deleting(&config.metadata) || !config.is_ready() {
        let message = format!("ROSARoleConfig {name} is not ready; see its conditions");
        return Err(Missing::new("ROSARoleConfigNotReady", message));
    }
    Ok(Roles {
        installer: status.account_roles_ref.installer_role_arn.clone(),
        support: status.account_roles_ref.support_role_arn.clone(),
        worker: status.account_roles_ref.worker_role_arn.clone(),
        operators: status.operator_roles_ref.clone(),
        oidc_id: status.oidc_id.clone(),
    })
}

fn placement(reader: &Reader, spec: &RosaControlPlaneSpec) -> Result<Placement, Missing> {
    let Some(reference) = &spec.rosa_network_ref else {
        return Ok(Placement {
            subnets: spec.subnets.clone(),
            zones: spec.availability_zones.clone(),
        });
    };
    let name = &reference.name;
    let network = reader.require::<RosaNetwork>(name);
    let network =
        network.map_err(|fault| Missing::new("ROSANetworkNotFound", fault.why().message))?;
    let status = &network.status;
    if meta::is_deleting(&network.metadata) || !network.is_ready() {
        let message = format!("ROSANetwork {name} is not ready; see its conditions");
        return Err(Missing::new("ROSANetworkNotReady", message));
    }
    let (mut subnets, mut zones) = (Vec::new(), Vec::new());
    for pair in &status.subnets {
        // OCM refuses public subnets for a private cluster.
        if !super::request::is_private(spec) {
            subnets.push(pair.public_subnet.clone());
        }
        subnets.push(pair.private_subnet.clone());
        zones.push(pair.availability_zone.clone());
    }
    subnets.retain(|subnet| !subnet.is_empty());
    Ok(Placement { subnets, zones })
}
