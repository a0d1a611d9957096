//! Describes: moto's whole list of a kind, amended, and then narrowed here.

use serde_json::{Value, json};

use super::{Viewer, World};
use crate::error::{Answer, require};
use crate::json::{Json, tag_list};
use crate::kinds::is_live;
use crate::{Kind, filters, images};

/// The parameters that select by id or by name.
const SELECTORS: [&str; 4] = ["Ids", "Names", "Arns", "PublicIps"];

impl World {
    /// Ended resources are included, for as long as moto lists them.
    pub async fn list(&mut self, kind: Kind) -> Answer<Vec<Value>> {
        let mut all = self.plain_list(kind).await?;
        match kind {
            Kind::NetworkInterface => all.extend(self.balancer_interfaces().await?),
            Kind::TargetGroup => self.link_target_groups(&mut all).await?,
            _ => {}
        }
        Ok(all)
    }

    pub(super) async fn plain_list(&mut self, kind: Kind) -> Answer<Vec<Value>> {
        let facts = kind.facts();
        let mut all = match self.kept.get(&kind) {
            Some(kept) => kept.clone(),
            None if facts.service != "ec2" && !self.changed.contains(facts.service) => Vec::new(),
            None => {
                let reply = self.read(facts.service, facts.action, &json!({})).await?;
                let listed = reply[facts.list].list().iter();
                match kind {
                    Kind::Instance => listed
                        .flat_map(|it| it["Instances"].list())
                        .cloned()
                        .collect(),
                    _ => listed.cloned().collect(),
                }
            }
        };
        if kind == Kind::Image {
            all.extend(
                images::PUBLIC
                    .iter()
                    .chain(&self.settings.lock().images)
                    .cloned(),
            );
        }
        for resource in &mut all {
            self.complete(kind, resource);
        }
        Ok(all)
    }

    pub(super) fn complete(&self, kind: Kind, resource: &mut Value) {
        let id = kind.id(resource).to_owned();
        if let Some(amendment) = self.amendments.get(&id) {
            json_patch::merge(resource, amendment);
        }
        if kind != Kind::AutoScalingGroup {
            resource["Tags"] = self.tags_of(&id);
        }
        match kind {
            Kind::NetworkInterface => resource["TagSet"] = resource["Tags"].clone(),
            Kind::Instance => self.complete_instance(resource),
            Kind::RouteTable => self.complete_routes(resource),
            Kind::SecurityGroup => self.complete_rules(resource),
            Kind::Address => {
                for member in ["InstanceId", "NetworkInterfaceId"] {
                    if resource[member] == "" {
                        *resource = resource.without(&[member]);
                    }
                }
            }
            _ => {}
        }
    }

    pub(super) fn tags_of(&self, id: &str) -> Value {
        self.tags.get(id).map_or(json!([]), tag_list)
    }

    pub(super) async fn find(&mut self, kind: Kind, id_or_name: &str) -> Answer<Option<Value>> {
        Ok(self
            .list(kind)
            .await?
            .into_iter()
            .find(|it| kind.is_called(it, id_or_name)))
    }

    pub(super) async fn need(&mut self, kind: Kind, id_or_name: &str) -> Answer {
        self.find(kind, id_or_name)
            .await?
            .ok_or_else(|| kind.missing(id_or_name))
    }

    /// The live resources that pass one filter.
    pub(super) async fn having(
        &mut self,
        kind: Kind,
        filter: &str,
        value: &str,
    ) -> Answer<Vec<Value>> {
        let (filters, mut all) = (
            json!([{"Name": filter, "Values": [value]}]),
            self.list(kind).await?,
        );
        all.retain(|it| is_live(it) && filters::passes(kind, it, &filters));
        Ok(all)
    }

    pub(super) async fn describe(&mut self, viewer: Viewer, kind: Kind, params: &Value) -> Answer {
        let mut all = self.list(kind).await?;
        if viewer == Viewer::Manager {
            all.retain(|it| match self.unseen.get_mut(kind.id(it)) {
                Some(describes @ 1..) => {
                    *describes -= 1;
                    false
                }
                _ => true,
            });
        }
        let members = params.as_object().into_iter().flatten();
        let selectors = members.filter(|it| SELECTORS.iter().any(|ending| it.0.ends_with(ending)));
        let asked: Vec<_> = selectors.flat_map(|it| it.1.strs()).collect();
        let may_page = asked.is_empty() || params["MaxResults"].is_null();
        require!(
            may_page || kind == Kind::LaunchTemplate,
            "InvalidParameterCombination",
            "Ids cannot be used with the parameter maxResults"
        );
        for id in &asked {
            let is_forgiving = matches!(kind, Kind::AutoScalingGroup | Kind::EgressOnlyGateway);
            if !is_forgiving && !all.iter().any(|it| kind.is_called(it, id)) {
                return Err(kind.missing(id));
            }
        }
        let balancer = params["LoadBalancerArn"].as_str();
        if let Some(arn) = balancer {
            self.need(Kind::Balancer, arn).await?;
        }
        let filters = params["Filters"].or(params["Filter"].clone());
        let owners = params["Owners"].strs();
        let is_owner = |image: &Value, owner: &str| {
            image["OwnerId"] == owner.replace("self", &self.place.account)
        };
        all.retain(|it| {
            (asked.is_empty() || asked.iter().any(|id| kind.is_called(it, id)))
                && (owners.is_empty() || owners.iter().any(|owner| is_owner(it, owner)))
                && balancer.is_none_or(|arn| it["LoadBalancerArns"].strs().contains(&arn))
                && filters::passes(kind, it, &filters)
        });
        if kind == Kind::Instance {
            all = all
                .into_iter()
                .map(|it| self.reservation(vec![it]))
                .collect();
        }
        Ok(json!({kind.facts().list: all}))
    }
}
