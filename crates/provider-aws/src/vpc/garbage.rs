//! The load balancers, target groups and security groups in a VPC that go with a cluster: its own,
//! and those that its Services left.
//!
//! The cloud controller's tags hold only the cluster's name. So they count only within the VPC,
//! where something shows that this object ran a cluster and nothing shows a namesake.

use capstan_aws::Tags;
use capstan_aws::balancers::{Balancer, TargetGroup};
use capstan_aws::vpc::{Filter, SecurityGroup, Subnet};
use capstan_reconcile::Fault;

use super::Site;
use crate::{marks, names};

const SERVICE: &str = "kubernetes.io/service-name";
/// On what EKS itself makes and removes.
const EKS_OWN: &str = "aws:eks:cluster-name";

#[derive(Default)]
pub(super) struct Doomed {
    pub balancers: Vec<Balancer>,
    pub target_groups: Vec<TargetGroup>,
    pub groups: Vec<SecurityGroup>,
}

#[derive(Default)]
pub(super) struct Survey {
    pub own: Doomed,
    pub garbage: Doomed,
}

#[derive(PartialEq)]
enum Sort {
    Own,
    Garbage,
    /// Made by a provider for another cluster of this name.
    Namesake,
    Other,
}

impl Site<'_> {
    pub(super) async fn survey(
        &self,
        vpc: &str,
        is_managed: bool,
        subnets: &[Subnet],
    ) -> Result<Survey, Fault> {
        let groups = self.aws.security_groups(&[Filter::vpc(vpc)]).await?;
        let mut balancers = self.aws.classic_balancers(None).await?;
        balancers.extend(self.aws.balancers(None).await?);
        balancers.retain(|it| it.vpc == vpc);
        let mut target_groups = self.aws.target_groups(None).await?;
        target_groups.retain(|it| it.vpc == vpc);
        let handles = balancers.iter().map(|it| it.handle().to_owned());
        let handles = handles.chain(target_groups.iter().map(|it| it.arn.clone()));
        let tags = self.aws.balancer_tags(handles.collect()).await?;

        let key = names::cloud_provider_key(&self.record.kubernetes_name);
        let mut has_namesake = subnets
            .iter()
            .any(|it| self.another_has_added(&it.tags, &key));
        let (mut survey, untagged) = (Survey::default(), Tags::new());
        let mut sort =
            |what: &str, tags: Option<&Tags>, task: &str, may_be_garbage: fn(&Tags) -> bool| {
                let tags = tags.unwrap_or(&untagged);
                let is_garbage =
                    may_be_garbage(tags) && self.record.garbage.iter().any(|it| it == task);
                let sort = self.sort(what, tags, vpc, is_garbage)?;
                has_namesake |= sort == Sort::Namesake;
                Ok::<_, Fault>(sort)
            };
        let serves = |tags: &Tags| tags.get(SERVICE).is_some_and(|name| !name.is_empty());
        for it in balancers {
            let sort = sort(&it.name, tags.get(it.handle()), "load-balancer", serves)?;
            if let Some(doomed) = survey.of(&sort) {
                doomed.balancers.push(it);
            }
        }
        for it in target_groups {
            let sort = sort(&it.name, tags.get(&it.arn), "target-group", serves)?;
            if let Some(doomed) = survey.of(&sort) {
                doomed.target_groups.push(it);
            }
        }
        for it in groups {
            let sort = sort(&it.name, Some(&it.tags), "security-group", |_| true)?;
            let is_kept = it.name == super::groups::DEFAULT_GROUP
                || (sort == Sort::Garbage && self.record.kept.contains(&it.id));
            if let Some(doomed) = survey.of(&sort).filter(|_| !is_kept) {
                doomed.groups.push(it);
            }
        }
        let ran_here = is_managed
            || !survey.own.groups.is_empty()
            || !survey.own.balancers.is_empty()
            || subnets.iter().any(|it| self.has_added_to(&it.tags));
        if has_namesake || !ran_here {
            survey.garbage = Doomed::default();
        }
        Ok(survey)
    }

    fn sort(
        &self,
        what: &str,
        tags: &Tags,
        vpc: &str,
        may_be_garbage: bool,
    ) -> Result<Sort, Fault> {
        let key = names::cloud_provider_key(&self.record.kubernetes_name);
        let is_marked = tags.keys().any(|key| marks::is_mark(key));
        Ok(if tags.contains_key(EKS_OWN) {
            Sort::Other
        } else if self.owns(what, tags, vpc).may_destroy()? {
            Sort::Own
        } else if names::is_owned(tags, &self.record.cluster) {
            Sort::Namesake
        } else if may_be_garbage && !is_marked && names::has(tags, &key, names::OWNED) {
            Sort::Garbage
        } else {
            Sort::Other
        })
    }
}

impl Survey {
    fn of(&mut self, sort: &Sort) -> Option<&mut Doomed> {
        match sort {
            Sort::Own => Some(&mut self.own),
            Sort::Garbage => Some(&mut self.garbage),
            Sort::Namesake | Sort::Other => None,
        }
    }
}
