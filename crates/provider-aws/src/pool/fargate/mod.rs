//! AWSFargateProfile: one Fargate profile of an EKS cluster, and its Pod execution role.

mod profile;

use std::sync::Arc;

use capstan_api::Watched;
use capstan_aws::node_groups::FargateProfile;
use capstan_aws::{Aws, Credentials, Tags};
use capstan_aws_api::pool::{AwsFargateProfile, FargateProfileSpec};
use capstan_contract::{Cluster, owner_name};
use capstan_reconcile::{
    Access, Contract, Declaration, Fault, Held, Infrastructure, Pass, Progress, Reader, Role,
    Saved, Writer,
};
use serde::Serialize;

use super::eks_part::{self, Parent, Place, RoleNames};
use super::tags::{self, Retag};
use super::{Pace, report, unrecoverable};
use crate::eks::roles;
use crate::eks::tags::of_part;
use crate::identity::Account;
use crate::machine::site::{self, Site};
use crate::{marks, meta};

const WHAT: &str = "Fargate profile";
const CONTROLLER: &str = "awsfargateprofile";
const FINALIZER: &str = "awsfargateprofile.infrastructure.cluster.x-k8s.io";
const READY: &str = "EKSFargateProfileReady";
const ROLE_READY: &str = "IAMFargateRolesReady";
const ROLE_NAMES: RoleNames = RoleNames {
    shared: "eks-fargate.cluster-api-provider-aws.sigs.k8s.io",
    suffix: "fargate",
};

pub struct Profiles {
    pub(super) pace: Pace,
    pub(super) makes_roles: bool,
}

#[derive(Serialize)]
pub struct Inputs {
    /// `None` once the Cluster is being deleted.
    parent: Option<Parent>,
    #[serde(skip)]
    cluster: Arc<Cluster>,
}

impl Infrastructure for Profiles {
    type Object = AwsFargateProfile;
    type Inputs = Inputs;
    type Cloud = Account;
    type Record = Place;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<AwsFargateProfile>(Role::Part)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .progress_condition(READY, Some(READY))
            .writes::<AwsFargateProfile>(&["delete"]);
        site::declare(own)
    }

    async fn inputs(&self, reader: &Reader, object: &AwsFargateProfile) -> Result<Inputs, Fault> {
        let cluster = reader.cluster()?;
        let parent = match meta::is_deleting(&cluster.metadata) {
            false => Some(Parent::read(reader)?),
            true if meta::has_finalizer(&object.metadata, FINALIZER) => None,
            true => return Err(cluster_is_leaving()),
        };
        Ok(Inputs { parent, cluster })
    }

    fn record(
        &self,
        object: &AwsFargateProfile,
        inputs: &Inputs,
        previous: Option<&Place>,
    ) -> Result<Place, Fault> {
        match &inputs.parent {
            Some(parent) => Ok(self
                .place(&object.spec, &parent.site)
                .under(parent, previous)),
            None => previous.cloned().ok_or_else(cluster_is_leaving),
        }
    }

    async fn recover(&self, reader: &Reader, object: &AwsFargateProfile) -> Result<Place, Fault> {
        match site::surviving(reader)? {
            Some(site) => Ok(self.place(&object.spec, &site)),
            // Either provider fills the role's name in before it makes the profile.
            None if object.spec.role_name.is_empty() => Ok(Place::default()),
            None => Err(unrecoverable(&format!(
                "{WHAT} {}",
                object.spec.profile_name
            ))),
        }
    }

    fn amend(&self, reader: &Reader, object: &AwsFargateProfile, place: &mut Place) {
        place.amend(reader);
        let others = reader.in_cluster::<AwsFargateProfile>(&object.spec.cluster_name);
        let shares_role = |it: &AwsFargateProfile| {
            it.spec.role_name == place.role && !meta::is_deleting(&it.metadata)
        };
        if others.unwrap_or_default().iter().any(|it| shares_role(it)) {
            place.role.clear();
        }
    }

    async fn credentials(&self, access: &Access<'_>, place: &Place) -> Result<Credentials, Fault> {
        place.login.credentials(access).await
    }

    fn is_empty(place: &Place) -> bool {
        place.cluster.is_empty()
    }

    fn holds(place: &Place) -> Vec<Held> {
        place.login.holds()
    }

    fn claims(object: &AwsFargateProfile) -> Vec<String> {
        eks_part::claims(
            &object.metadata,
            WHAT,
            &object.spec.profile_name,
            &object.spec.role_name,
        )
    }

    async fn converge(
        &self,
        pass: &Pass,
        account: &Account,
        saved: &Saved<Place>,
        object: &mut AwsFargateProfile,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let Some(parent) = &inputs.parent else {
            // Core does not know this kind, and EKS deletes no cluster that still has a profile.
            pass.writer()
                .delete::<AwsFargateProfile>(&object.metadata)
                .await?;
            return Err(Fault::Halted);
        };
        join(pass.writer(), object, &inputs.cluster)?;
        let (
            aws,
            Saved {
                record: place,
                proof,
                ..
            },
        ) = (&account.for_controller(CONTROLLER), saved);
        marks::same_account(aws, &place.arn)?;
        let found = aws.fargate_profile(&place.cluster, &place.name).await?;
        if let Some(found) = &found {
            place.ownership(proof, WHAT, &found.tags).require()?;
            parent.seen.get_or_init(|| found.arn.clone());
        }
        object.spec.role_name = self.role_name(&object.spec);
        let additional = tags::additional(&Tags::new(), &object.spec.additional_tags);
        let role = roles::Role {
            name: &object.spec.role_name,
            path: &object.spec.role_path,
            boundary: &object.spec.role_permissions_boundary,
            service: "eks-fargate-pods.amazonaws.com",
            policies: vec![roles::managed_policy(
                aws,
                "AmazonEKSFargatePodExecutionRolePolicy",
            )],
            tags: &additional,
            cluster: &place.owner,
        };
        let role_arn = report(
            pass,
            ROLE_READY,
            roles::ensure(aws, proof, &role, self.makes_roles).await,
        )?;
        let wanted = of_part(&place.owner, &additional);
        let Some(found) = found else {
            let new = profile::request(
                &object.spec,
                &parent.site,
                role_arn,
                marks::marked(wanted, proof),
            )?;
            aws.create_fargate_profile(&place.cluster, &place.name, &new)
                .await?;
            tags::note_applied(&mut object.metadata, &additional);
            let creating = FargateProfile {
                status: "CREATING".into(),
                ..FargateProfile::default()
            };
            return profile::observe(self.pace, pass, object, &creating);
        };
        if found.status == "ACTIVE" {
            let retag = Retag::new(&found.tags, &wanted, &meta::applied_tags(&object.metadata));
            if !retag.set.is_empty() {
                aws.tag_eks(&found.arn, &retag.set).await?;
            }
            untag(pass, aws, &found.arn, &retag.remove).await?;
            tags::note_applied(&mut object.metadata, &additional);
        }
        profile::observe(self.pace, pass, object, &found)
    }

    async fn destroy(
        &self,
        _: &Writer,
        account: &Account,
        saved: &Saved<Place>,
    ) -> Result<Progress, Fault> {
        let (
            aws,
            Saved {
                record: place,
                proof,
                ..
            },
        ) = (&account.for_controller(CONTROLLER), saved);
        marks::same_account(aws, &place.arn)?;
        if let Some(found) = aws.fargate_profile(&place.cluster, &place.name).await?
            && place.ownership(proof, WHAT, &found.tags).may_destroy()?
        {
            if !["CREATING", "DELETING"].contains(&found.status.as_str()) {
                eks_part::unless_busy(
                    aws.delete_fargate_profile(&place.cluster, &place.name)
                        .await,
                )?;
            }
            let resource = format!("{WHAT} {}", place.name);
            let message = eks_part::describe(&resource, "being deleted", &found.issues);
            return Ok(Progress::pending("Deleting", message, self.pace.busy()));
        }
        place.remove_role(aws, proof).await?;
        Ok(Progress::Done)
    }
}

impl Profiles {
    fn role_name(&self, spec: &FargateProfileSpec) -> String {
        ROLE_NAMES.choose(
            &spec.role_name,
            self.makes_roles,
            &spec.cluster_name,
            &spec.profile_name,
        )
    }

    /// Unlike a node group's, its tag has the Cluster's name rather than the EKS cluster's.
    fn place(&self, spec: &FargateProfileSpec, site: &Site) -> Place {
        let role = self.makes_roles.then(|| self.role_name(spec));
        Place::new(
            site,
            &spec.profile_name,
            &spec.cluster_name,
            role.as_deref(),
        )
    }
}

/// clusterawsadm grants `eks:UntagResource` on no profile, so a refusal holds nothing up.
async fn untag(pass: &Pass, aws: &Aws, arn: &str, keys: &[String]) -> Result<(), Fault> {
    if keys.is_empty() {
        return Ok(());
    }
    match aws.untag_eks(arn, keys).await {
        Err(Fault::Rejected(why)) if why.reason == "MissingPermission" => {
            let keys = keys.join(", ");
            let message =
                format!("removing tags needs eks:UntagResource on {arn}; these stay: {keys}");
            pass.event("SettingNotApplied", message);
            Ok(())
        }
        outcome => outcome,
    }
}

fn cluster_is_leaving() -> Fault {
    Fault::waiting(
        "ClusterDeleting",
        "the Cluster is being deleted; delete this object too",
    )
}

/// Makes the Cluster its owner, without which `clusterctl move` would leave it behind.
fn join(writer: &Writer, object: &mut AwsFargateProfile, cluster: &Cluster) -> Result<(), Fault> {
    if owner_name(&object.metadata, &Cluster::KIND).is_none() {
        let owner = writer.owner_reference(cluster)?;
        let owners = object.metadata.owner_references.get_or_insert_default();
        owners.extend(serde_json::from_value(owner).ok());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_record_format_still_opens() {
        let stored = serde_json::json!({
            "arn": "arn:aws:eks:us-east-1:1:fargateprofile/a_web/a_b/2",
            "cluster": "a_web",
            "login": {"region": "us-east-1"},
            "name": "a_b",
            "owner": "web",
            "role": "web-a_b_fargate",
        });
        let place: Place = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(serde_json::to_value(place).unwrap(), stored);
    }
}
