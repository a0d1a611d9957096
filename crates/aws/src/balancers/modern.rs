use std::collections::BTreeMap;

use aws_sdk_elasticloadbalancingv2::types::{
    self, IpAddressType, LoadBalancerAttribute, LoadBalancerTypeEnum, SubnetMapping, Tag,
};
use capstan_door::Fault;

use super::{Balancer, NewBalancer, sorted};
use crate::calls::{Call, ELBV2};
use crate::vpc::describe_tags;
use crate::{Aws, Reply, Tags, text};

pub type Attributes = BTreeMap<String, String>;

fn read(balancer: &types::LoadBalancer) -> Balancer {
    let zones = || balancer.availability_zones().iter();
    let state = balancer.state().and_then(|it| it.code());
    Balancer {
        name: text(balancer.load_balancer_name()),
        arn: text(balancer.load_balancer_arn()),
        sort: text(balancer.r#type().map(|it| it.as_str())),
        dns_name: text(balancer.dns_name()),
        scheme: text(balancer.scheme().map(|it| it.as_str())),
        vpc: text(balancer.vpc_id()),
        subnets: sorted(zones().map(|it| text(it.subnet_id()))),
        zones: sorted(zones().map(|it| text(it.zone_name()))),
        groups: sorted(balancer.security_groups().to_vec()),
        address_type: text(balancer.ip_address_type().map(|it| it.as_str())),
        state: text(state.map(|it| it.as_str())),
        ..Balancer::default()
    }
}

pub(super) fn wire_tags(tags: &Tags) -> Option<Vec<Tag>> {
    let tag = |(key, value)| Tag::builder().key(key).value(value).build();
    Some(tags.iter().map(tag).collect())
}

impl Aws {
    /// The one of that name, or all in the region. Classic load balancers are not among them.
    pub fn balancers<'a>(&'a self, name: Option<&'a str>) -> Reply<'a, Vec<Balancer>> {
        Box::pin(self.list(
            move |marker| {
                let request = self
                    .clients
                    .elbv2
                    .describe_load_balancers()
                    .set_marker(marker);
                let request = request.set_names(name.map(|it| vec![it.into()]));
                Call::new(ELBV2, "DescribeLoadBalancers", request.send())
            },
            |page| {
                (
                    page.load_balancers().iter().map(read).collect(),
                    page.next_marker,
                )
            },
        ))
    }

    pub fn create_network_balancer<'a>(&'a self, new: &NewBalancer) -> Reply<'a, ()> {
        let request = (self.clients.elbv2.create_load_balancer())
            .name(&new.name)
            .r#type(LoadBalancerTypeEnum::Network)
            .scheme(new.scheme.as_str().into())
            .set_security_groups((!new.groups.is_empty()).then(|| new.groups.clone()))
            .set_ip_address_type(new.is_dual_stack.then_some(IpAddressType::Dualstack))
            .set_tags(wire_tags(&new.tags));
        let mappings = new
            .subnets
            .iter()
            .zip(&new.allocations)
            .map(|(subnet, address)| {
                let mapping = SubnetMapping::builder().subnet_id(subnet);
                mapping.allocation_id(address).build()
            });
        let request = match new.allocations.is_empty() {
            true => request.set_subnets(Some(new.subnets.clone())),
            false => request.set_subnet_mappings(Some(mappings.collect())),
        };
        let call = Call::new(ELBV2, "CreateLoadBalancer", request.send());
        let reply = self.create(format!("load balancer {}", new.name), call);
        Box::pin(async move { reply.await.map(drop) })
    }

    pub fn balancer_attributes<'a>(&'a self, balancer: &Balancer) -> Reply<'a, Attributes> {
        let request = self.clients.elbv2.describe_load_balancer_attributes();
        let request = request.load_balancer_arn(&balancer.arn);
        Box::pin(async move {
            let call = Call::new(ELBV2, "DescribeLoadBalancerAttributes", request.send());
            let reply = self.read(call).await?;
            let attributes = reply.attributes().iter();
            Ok(attributes
                .map(|it| (text(it.key()), text(it.value())))
                .collect())
        })
    }

    pub fn set_balancer_attribute<'a>(
        &'a self,
        balancer: &Balancer,
        key: &str,
        value: &str,
    ) -> Reply<'a, ()> {
        let request = (self.clients.elbv2.modify_load_balancer_attributes())
            .load_balancer_arn(&balancer.arn)
            .attributes(
                LoadBalancerAttribute::builder()
                    .key(key)
                    .value(value)
                    .build(),
            );
        let call = Call::new(ELBV2, "ModifyLoadBalancerAttributes", request.send());
        Box::pin(self.update(format!("{key} of load balancer {}", balancer.name), call))
    }

    pub fn set_balancer_subnets<'a>(
        &'a self,
        balancer: &Balancer,
        subnets: &[String],
    ) -> Reply<'a, ()> {
        let request = self
            .clients
            .elbv2
            .set_subnets()
            .load_balancer_arn(&balancer.arn);
        let request = request.set_subnets(Some(subnets.to_vec()));
        let call = Call::new(ELBV2, "SetSubnets", request.send());
        Box::pin(self.update(format!("subnets of load balancer {}", balancer.name), call))
    }

    pub(super) async fn modern_tags(
        &self,
        arns: &[String],
    ) -> Result<Option<Vec<(String, Tags)>>, Fault> {
        let request = self.clients.elbv2.describe_tags();
        let request = request.set_resource_arns(Some(arns.to_vec()));
        let reply = self
            .find(Call::new(ELBV2, "DescribeTags", request.send()))
            .await?;
        let read = |it: &types::TagDescription| {
            let tags = it
                .tags()
                .iter()
                .map(|it| (text(it.key()), text(it.value())));
            (text(it.resource_arn()), tags.collect())
        };
        Ok(reply.map(|it| it.tag_descriptions().iter().map(read).collect()))
    }

    pub(super) async fn tag_modern(&self, arn: &str, tags: &Tags) -> Result<(), Fault> {
        let request = self.clients.elbv2.add_tags().resource_arns(arn);
        let call = Call::new(ELBV2, "AddTags", request.set_tags(wire_tags(tags)).send());
        self.update(describe_tags(arn, tags.keys()), call).await
    }

    pub(super) async fn untag_modern(&self, arn: &str, keys: &[String]) -> Result<(), Fault> {
        let request = self.clients.elbv2.remove_tags().resource_arns(arn);
        let request = request.set_tag_keys(Some(keys.to_vec()));
        let call = Call::new(ELBV2, "RemoveTags", request.send());
        self.update(describe_tags(arn, keys), call).await
    }

    pub(super) async fn set_modern_groups(
        &self,
        balancer: &Balancer,
        groups: &[String],
    ) -> Result<(), Fault> {
        let request = (self.clients.elbv2.set_security_groups())
            .load_balancer_arn(&balancer.arn)
            .set_security_groups(Some(groups.to_vec()));
        let call = Call::new(ELBV2, "SetSecurityGroups", request.send());
        self.update(
            format!("security groups of load balancer {}", balancer.name),
            call,
        )
        .await
    }

    pub(super) async fn delete_modern(&self, balancer: &Balancer) -> Result<(), Fault> {
        let request = self.clients.elbv2.delete_load_balancer();
        let request = request.load_balancer_arn(&balancer.arn);
        let call = Call::new(ELBV2, "DeleteLoadBalancer", request.send());
        self.delete(format!("load balancer {}", balancer.name), call)
            .await
    }
}
