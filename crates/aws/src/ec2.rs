use aws_sdk_ec2::types::{Filter, ResourceType, Tag, TagSpecification};

use crate::calls::{Call, EC2};
use crate::compute::tag_filters;
use crate::{Aws, Reply, Tags, text};

pub(crate) const PAGE_SIZE: i32 = 1000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Instance {
    pub id: String,
    pub zone: String,
}

impl Instance {
    pub fn provider_id(&self) -> String {
        format!("aws:///{}/{}", self.zone, self.id)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subnet {
    pub id: String,
    pub zone: String,
}

impl Aws {
    /// The pending and running instances that have all of these tags, by id. No tags match none.
    pub fn live_instances<'a>(&'a self, tags: &'a Tags) -> Reply<'a, Vec<Instance>> {
        if tags.is_empty() {
            return Box::pin(async { Ok(Vec::new()) });
        }
        let mut filters = tag_filters(tags);
        filters.push(filter("instance-state-name", &["pending", "running"]));
        self.instances(filters)
    }

    /// The instances of a VPC that are not terminated, by id.
    pub fn instances_in(&self, vpc: &str) -> Reply<'_, Vec<Instance>> {
        let states = ["pending", "running", "shutting-down", "stopping", "stopped"];
        let states = filter("instance-state-name", &states);
        self.instances(vec![filter("vpc-id", &[vpc]), states])
    }

    pub fn subnets_in<'a>(&'a self, vpc: &'a str) -> Reply<'a, Vec<Subnet>> {
        Box::pin(self.list(
            move |token| {
                let request = self.clients.ec2.describe_subnets();
                let request = request.filters(filter("vpc-id", &[vpc]));
                let request = request.max_results(PAGE_SIZE).set_next_token(token);
                Call::new(EC2, "DescribeSubnets", request.send())
            },
            |page| {
                let subnets = page.subnets().iter().map(|subnet| Subnet {
                    id: text(subnet.subnet_id()),
                    zone: text(subnet.availability_zone()),
                });
                (subnets.collect(), page.next_token)
            },
        ))
    }

    /// The region's availability zones, by name. Local and Wavelength zones are left out.
    pub fn zones(&self) -> Reply<'_, Vec<String>> {
        Box::pin(async move {
            let request = self.clients.ec2.describe_availability_zones();
            let request = request.filters(filter("zone-type", &["availability-zone"]));
            let call = Call::new(EC2, "DescribeAvailabilityZones", request.send());
            let reply = self.read(call).await?;
            let zones = reply.availability_zones().iter();
            let mut zones: Vec<_> = zones.map(|zone| text(zone.zone_name())).collect();
            zones.sort();
            Ok(zones)
        })
    }

    fn instances(&self, filters: Vec<Filter>) -> Reply<'_, Vec<Instance>> {
        let described = self.describe_instances(filters);
        Box::pin(async move {
            let instances = described.await?.into_iter().map(|it| Instance {
                id: it.id,
                zone: it.zone,
            });
            Ok(instances.collect())
        })
    }
}

/// Values stay text: in a filter, `*` and `?` would be wildcards.
pub(crate) fn filter(name: &str, values: &[&str]) -> Filter {
    let escape = |value: &&str| {
        let value = value.replace('\\', r"\\");
        value.replace('*', r"\*").replace('?', r"\?")
    };
    let values = values.iter().map(escape).collect();
    Filter::builder()
        .name(name)
        .set_values(Some(values))
        .build()
}

pub(crate) fn plain_tags(tags: &[Tag]) -> Tags {
    let pairs = tags.iter().map(|tag| (text(tag.key()), text(tag.value())));
    pairs.collect()
}

pub(crate) fn wire_tags(tags: &Tags) -> Vec<Tag> {
    let tag = |(key, value)| Tag::builder().key(key).value(value).build();
    tags.iter().map(tag).collect()
}

/// Tags for the call that creates a resource.
pub(crate) fn tag_specification(resource: ResourceType, tags: &Tags) -> TagSpecification {
    let specification = TagSpecification::builder().resource_type(resource);
    specification.set_tags(Some(wire_tags(tags))).build()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_filter_has_no_wildcards() {
        let filter = super::filter("tag:a", &[r"b*?\"]);
        assert_eq!(filter.values(), [r"b\*\?\\"]);
    }
}
