//! A control plane's two kubeconfig Secrets.
//!
//! They have a controller of their own: a token lasts 15 minutes, and a control plane that has
//! been refused something waits up to 30 before it is looked at again.

mod file;

use std::time::Duration;

use capstan_aws::eks::Cluster as EksCluster;
use capstan_aws::{Aws, Credentials};
use capstan_aws_api::eks::AwsManagedControlPlane;
use capstan_contract::Cluster;
use capstan_reconcile::{
    Controller, Declaration, Fault, Pass, Progress, Proof, Reader, Role, SecretData,
};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use serde::Serialize;
use serde_json::json;

use super::control_plane::{self, ControlPlanes};
use super::secrets::{self, Content};
use crate::identity::{self, Account};
use crate::meta;
pub use capstan_workload::secret_name;
pub use file::{Endpoint, KEY, RENEW_AT, document, time_left, with_token};

const NAME: &str = "eks-kubeconfig";
const LONGEST_WAIT: Duration = Duration::from_secs(8 * 60);
const SHORTEST_WAIT: Duration = Duration::from_secs(10);

pub struct Kubeconfigs;

#[derive(Serialize)]
pub struct Inputs {
    cluster: String,
    proof: Proof,
    #[serde(skip)]
    credentials: Credentials,
    admin: Option<SecretData>,
    user: Option<SecretData>,
}

impl Controller for Kubeconfigs {
    type Object = AwsManagedControlPlane;
    /// Absent until the control plane has an endpoint. Its own conditions say why.
    type Inputs = Option<Inputs>;

    fn declare(&self) -> Declaration {
        let mut own = Declaration::observes::<AwsManagedControlPlane>().needs::<Cluster>();
        // The role is what has it pause with the Cluster.
        (own.name, own.role) = (NAME.into(), Role::ControlPlane);
        identity::declare(own).writes::<Secret>(&["create", "patch"])
    }

    async fn inputs(
        &self,
        reader: &Reader,
        object: &AwsManagedControlPlane,
    ) -> Result<Option<Inputs>, Fault> {
        let spec = &object.spec;
        let proof = reader.proof::<ControlPlanes>(object)?;
        let Some(proof) = proof.filter(|_| !spec.control_plane_endpoint.host.is_empty()) else {
            return Ok(None);
        };
        let cluster = meta::name(&reader.cluster()?.metadata).to_owned();
        let (access, region) = (reader.access(), control_plane::region(spec));
        Ok(Some(Inputs {
            proof,
            credentials: identity::credentials(&access, spec.identity_ref.as_ref(), &region)
                .await?,
            admin: reader.secret(&secret_name(&cluster)).await?,
            user: reader.secret(&user_secret_name(&cluster)).await?,
            cluster,
        }))
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        object: &mut AwsManagedControlPlane,
        inputs: &Option<Inputs>,
    ) -> Result<Progress, Fault> {
        let Some(inputs) = inputs else {
            return Ok(Progress::Done);
        };
        let (object, url) = (&*object, &object.spec.control_plane_endpoint.host);
        if let Some(left) = inputs
            .fresh_for(url)
            .filter(|_| inputs.serves_users(object, url))
        {
            pass.recheck_after(left);
            return Ok(Progress::Done);
        }
        let account = pass.connect::<Account>(&inputs.credentials).await?;
        let aws = account.for_controller(NAME);
        let found = aws.eks_cluster(&object.spec.eks_cluster_name).await?;
        let Some(found) = found.filter(|it| !it.endpoint.is_empty()) else {
            return Ok(Progress::Done);
        };
        // A token would let whoever wrote this object into the cluster that it names.
        control_plane::owns(&inputs.proof, &found, &inputs.cluster, aws.region()).require()?;
        match inputs.fresh_for(&found.endpoint) {
            Some(left) => pass.recheck_after(left),
            None => inputs.renew(pass, &aws, object, &found).await?,
        }
        if !inputs.serves_users(object, &found.endpoint) {
            let content = Content {
                name: &user_secret_name(&inputs.cluster),
                cluster: &inputs.cluster,
                data: &[(KEY, &file::for_users(&found, &object.spec.token_method)?)],
                annotations: &[],
                replaces_machines: false,
            };
            secrets::store(pass.writer(), object, inputs.user.as_ref(), &content).await?;
        }
        Ok(Progress::Done)
    }
}

impl Inputs {
    /// `None` if the token is due for renewal, or is not one for this server.
    fn fresh_for(&self, url: &str) -> Option<Duration> {
        let secret = self.admin.as_ref()?;
        let left = time_left(secret)?;
        (left <= LONGEST_WAIT && Endpoint::read(secret)?.url == url).then_some(left)
    }

    /// People adapt this Secret, or bring their own, so little is held against it.
    fn serves_users(&self, object: &AwsManagedControlPlane, url: &str) -> bool {
        self.user.as_ref().is_some_and(|secret| {
            secrets::require_owned(secret, object).is_err()
                || file::is_current(secret, url, &object.spec.token_method)
        })
    }

    async fn renew(
        &self,
        pass: &Pass,
        aws: &Aws,
        object: &AwsManagedControlPlane,
        cluster: &EksCluster,
    ) -> Result<(), Fault> {
        let token = aws.eks_token(&cluster.name).await?;
        let wait = (token.lifetime / 2).max(SHORTEST_WAIT);
        let relative = file::for_provider(cluster, json!({"tokenFile": "./token-file"}))?;
        let content = Content {
            name: &secret_name(&self.cluster),
            cluster: &self.cluster,
            data: &[
                (KEY, &with_token(cluster, &token.text)?),
                ("relative", &relative),
                ("token-file", &token.text),
            ],
            annotations: &[
                (RENEW_AT, &(Timestamp::now() + wait).to_string()),
                (file::SERVICE_CIDR, &cluster.service_cidr),
            ],
            replaces_machines: false,
        };
        secrets::store(pass.writer(), object, self.admin.as_ref(), &content).await?;
        pass.recheck_after(wait);
        Ok(())
    }
}

fn user_secret_name(cluster: &str) -> String {
    secret_name(&format!("{cluster}-user"))
}
