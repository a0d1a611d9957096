use capstan_aws::Tags;
use capstan_aws::vpc::{Rule, SecurityGroup as Found, Source};
use capstan_aws_api::cluster::{IngressRule, PROTOCOLS, SecurityGroup, roles};
use capstan_reconcile::Fault;

use super::rules::{NLB_TRAFFIC, Rules};
use super::{Purpose, Run, Stop, invalid};
use crate::names;

const GROUP: &str = "security group";
pub(super) const DEFAULT_GROUP: &str = "default";

/// The rules of `these` that `those` lack.
fn lacking(these: &[Rule], those: &[Rule]) -> Vec<Rule> {
    let is_lacking = |rule: &&Rule| !those.iter().any(|it| it.is_same(rule));
    these.iter().filter(is_lacking).cloned().collect()
}

fn status_of(group: &Found) -> SecurityGroup {
    // The schema would refuse the whole status for a protocol that it does not list.
    let rules = group
        .ingress
        .iter()
        .filter(|it| PROTOCOLS.contains(&it.protocol.as_str()));
    let rules = rules.map(|rule| {
        let (from, to) = rule.ports.unwrap_or_default();
        let mut shown = IngressRule {
            description: rule.description.clone(),
            protocol: rule.protocol.clone(),
            from_port: from.into(),
            to_port: to.into(),
            ..IngressRule::default()
        };
        match rule.source.clone() {
            Source::Range(range) if range.contains(':') => shown.ipv6_cidr_blocks.push(range),
            Source::Range(range) => shown.cidr_blocks.push(range),
            Source::Group(id) => shown.source_security_group_ids.push(id),
        }
        shown
    });
    SecurityGroup {
        id: group.id.clone(),
        name: group.name.clone(),
        ingress_rule: rules.collect(),
        tags: group.tags.clone(),
    }
}

impl Run<'_> {
    pub(super) async fn security_groups(&mut self) -> Result<(), Stop> {
        if self.is_managed && !self.spec.security_group_overrides.is_empty() {
            let message = "spec.network.securityGroupOverrides needs an existing VPC; remove it";
            return Err(invalid(message).into());
        }
        let (site, filter, roles) = (self.site, self.in_vpc(), self.roles());
        let has_all = |found: &Vec<Found>| {
            roles
                .iter()
                .all(|role| self.group_of(found, role).is_some())
        };
        let found = site
            .look(GROUP, || site.aws.security_groups(&filter), has_all)
            .await?;
        // All are judged before any is made, so that a clash of names leaves nothing behind.
        for role in &roles {
            self.check_group(role, self.group_of(&found, role))?;
        }
        let mut own = Vec::new();
        for role in roles {
            let group = match self.group_of(&found, role) {
                Some(group) => group.clone(),
                None => self.create_group(role).await?,
            };
            self.status
                .security_groups
                .insert(role.into(), status_of(&group));
            if self.override_of(role).is_none() {
                own.push((role, group));
            }
        }
        for (role, mut group) in own {
            group.tags = site
                .retag(&group.id, &group.tags, &self.group_tags(role))
                .await?;
            self.admit(role, &mut group).await?;
            self.status
                .security_groups
                .insert(role.into(), status_of(&group));
        }
        Ok(self.empty_default_group(&found).await?)
    }

    fn roles(&self) -> Vec<&'static str> {
        let mut all = match self.wanted.purpose {
            Purpose::Eks { .. } => vec![roles::EKS_NODE],
            Purpose::Machines { .. } => {
                vec![
                    roles::API_SERVER_LB,
                    roles::LB,
                    roles::CONTROL_PLANE,
                    roles::NODE,
                ]
            }
        };
        all.extend(self.wanted.bastion.enabled.then_some(roles::BASTION));
        all
    }

    fn override_of(&self, role: &str) -> Option<&str> {
        Some(self.spec.security_group_overrides.get(role)?.trim())
    }

    fn group_of<'g>(&self, found: &'g [Found], role: &str) -> Option<&'g Found> {
        let name = names::security_group(&self.site.record.cluster, role);
        found.iter().find(|group| match self.override_of(role) {
            Some(id) => group.id == id,
            None => group.name.eq_ignore_ascii_case(&name),
        })
    }

    fn check_group(&self, role: &str, found: Option<&Found>) -> Result<(), Fault> {
        let vpc = &self.spec.vpc.id;
        match (self.override_of(role), found) {
            (Some(id), None) => Err(invalid(format!(
                "security group {id} is not in {vpc}; correct spec.network.securityGroupOverrides.{role}"
            ))),
            (None, Some(group)) => {
                let what = format!("security group {} in {vpc}", group.name);
                self.site.owns(&what, &group.tags, vpc).require()
            }
            _ => Ok(()),
        }
    }

    async fn create_group(&self, role: &str) -> Result<Found, Fault> {
        let (site, cluster) = (self.site, &self.site.record.cluster);
        let (name, tags) = (
            names::security_group(cluster, role),
            site.new_tags(&self.group_tags(role)),
        );
        let description = format!("Kubernetes cluster {cluster}: {role}");
        let call = site
            .aws
            .create_security_group(&self.spec.vpc.id, &name, &description, &tags);
        site.create(GROUP, call).await
    }

    /// The cloud controller fails on an instance with two groups that have its tag.
    fn group_tags(&self, role: &str) -> Tags {
        let (cluster, mut additional) = (&self.site.record.cluster, self.wanted.tags.clone());
        let key = names::cloud_provider_key(cluster);
        match role {
            roles::LB => additional.insert(key, names::OWNED.into()),
            _ => additional.remove(&key),
        };
        names::owned(
            cluster,
            &names::security_group(cluster, role),
            role,
            &additional,
        )
    }

    /// Adds before it removes, so that a change cuts nobody off.
    async fn admit(&self, role: &str, group: &mut Found) -> Result<(), Fault> {
        // The cloud controller keeps its own rules in the group with its tag, and the Go provider
        // never returns to that.
        let key = names::cloud_provider_key(&self.site.record.cluster);
        let is_joint = names::has(&group.tags, &key, names::OWNED);
        if is_joint && !self.site.is_marked(&group.tags) {
            return Ok(());
        }
        let wanted = Rules::of(role, self.wanted, self.spec, self.status)?;
        let missing = lacking(&wanted, &group.ingress);
        let mut surplus = lacking(&group.ingress, &wanted);
        surplus.retain(|rule| !is_joint || rule.description.starts_with(NLB_TRAFFIC));
        if !missing.is_empty() {
            self.site.aws.authorize_ingress(group, &missing).await?;
        }
        if !surplus.is_empty() {
            self.site.aws.revoke_ingress(group, &surplus).await?;
        }
        group.ingress.retain(|rule| !surplus.contains(rule));
        group.ingress.extend(missing);
        group.ingress.sort();
        Ok(())
    }

    /// Takes away only the rules that the group came with.
    async fn empty_default_group(&self, found: &[Found]) -> Result<(), Fault> {
        let is_asked = self.is_managed && self.spec.vpc.empty_routes_default_vpc_security_group;
        let Some(group) = found.iter().find(|it| is_asked && it.name == DEFAULT_GROUP) else {
            return Ok(());
        };
        let initial = |rules: &[Rule]| {
            let is_initial = |rule: &&Rule| match &rule.source {
                Source::Group(id) => rule.protocol == "-1" && *id == group.id,
                Source::Range(range) => rule.protocol == "-1" && range.ends_with("/0"),
            };
            rules.iter().filter(is_initial).cloned().collect::<Vec<_>>()
        };
        let (mut ingress, egress) = (initial(&group.ingress), initial(&group.egress));
        ingress.retain(|rule| matches!(rule.source, Source::Group(_)));
        if !ingress.is_empty() {
            self.site.aws.revoke_ingress(group, &ingress).await?;
        }
        if !egress.is_empty() {
            self.site.aws.revoke_egress(group, &egress).await?;
        }
        Ok(())
    }
}
