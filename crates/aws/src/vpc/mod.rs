//! VPCs and what they are made of. Each list takes filters, and comes in the order of its ids.

/// Every item of one of EC2's lists, whose builders share no trait.
macro_rules! list {
    ($aws:ident, $filters:ident, $request:ident.$set_filters:ident, $call:expr, $items:ident, $read:expr) => {{
        let filters = $crate::vpc::wire_filters($filters);
        let items = $aws.list(
            move |token| {
                let request = $aws.clients.ec2.$request();
                let request = request.$set_filters(Some(filters.clone()));
                $call(request.set_next_token(token))
            },
            |page| (page.$items().iter().map($read).collect(), page.next_token),
        );
        Box::pin(async move {
            let mut items: Vec<_> = items.await?;
            items
                .sort_by(|a, b| $crate::vpc::Identified::id(a).cmp($crate::vpc::Identified::id(b)));
            Ok(items)
        })
    }};
}

mod addresses;
mod gateways;
mod groups;
mod networks;
mod routes;
mod subnets;

use aws_sdk_ec2::types::{self, Tag};

pub use addresses::{Address, Interface, NatGateway};
pub use gateways::{Endpoint, Gateway, GatewayKind};
pub use groups::{Rule, SecurityGroup, Source};
pub use networks::{Ipv4Source, Ipv6Range, Ipv6Source, Vpc};
pub use routes::{Route, RouteTable, Target};
pub use subnets::{NewSubnet, Subnet, SubnetSetting, Zone};

use crate::calls::{Call, EC2};
use crate::ec2::wire_tags;
use crate::{Aws, Reply, Tags};

/// A condition on a list. Any of its values may match, and `*` and `?` in them are wildcards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    pub name: String,
    pub values: Vec<String>,
}

impl Filter {
    /// Matches just this text.
    pub fn exact(name: &str, value: &str) -> Self {
        let escaped = crate::ec2::filter(name, &[value]);
        Self {
            name: name.into(),
            values: escaped.values().to_vec(),
        }
    }

    pub fn tag(key: &str, value: &str) -> Self {
        Self::exact(&format!("tag:{key}"), value)
    }

    pub fn vpc(id: &str) -> Self {
        Self::exact("vpc-id", id)
    }
}

pub(crate) fn wire_filters(filters: &[Filter]) -> Vec<types::Filter> {
    let wire = |it: &Filter| {
        let filter = types::Filter::builder().name(&it.name);
        filter.set_values(Some(it.values.clone())).build()
    };
    filters.iter().map(wire).collect()
}

/// Something of EC2's that has an id and tags.
pub trait Identified {
    fn id(&self) -> &str;
    fn tags(&self) -> &Tags;
}

macro_rules! identified {
    ($($name:ty),*) => {$(
        impl Identified for $name {
            fn id(&self) -> &str {
                &self.id
            }

            fn tags(&self) -> &Tags {
                &self.tags
            }
        }
    )*};
}
identified!(
    Address,
    Endpoint,
    Gateway,
    Interface,
    NatGateway,
    RouteTable,
    SecurityGroup,
    Subnet,
    Vpc
);

/// What a create returned, which AWS's model leaves optional.
fn made<T>(what: &str, found: Option<T>) -> Result<T, capstan_door::Fault> {
    let message = format!("AWS did not describe the {what} that it made");
    found.ok_or_else(|| capstan_door::Fault::transient("AWSUnavailable", message))
}

fn nonempty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

impl Aws {
    /// Sets tags on anything of EC2's.
    pub fn create_tags<'a>(&'a self, id: &str, tags: &Tags) -> Reply<'a, ()> {
        let request = self.clients.ec2.create_tags().resources(id);
        let request = request.set_tags(Some(wire_tags(tags)));
        let call = Call::new(EC2, "CreateTags", request.send());
        Box::pin(self.update(describe_tags(id, tags.keys()), call))
    }

    pub fn delete_tags<'a>(&'a self, id: &str, keys: &[String]) -> Reply<'a, ()> {
        // With no key named, EC2 would remove every tag.
        if keys.is_empty() {
            return Box::pin(async { Ok(()) });
        }
        let tags = keys.iter().map(|key| Tag::builder().key(key).build());
        let request = self.clients.ec2.delete_tags().resources(id);
        let request = request.set_tags(Some(tags.collect()));
        let call = Call::new(EC2, "DeleteTags", request.send());
        Box::pin(self.update(describe_tags(id, keys), call))
    }
}

pub(crate) fn describe_tags<'a>(of: &str, keys: impl IntoIterator<Item = &'a String>) -> String {
    let keys: Vec<_> = keys.into_iter().map(String::as_str).collect();
    format!("tags {} of {of}", keys.join(", "))
}

/// How `plan` and the log name something that has no id yet.
fn label(kind: &str, tags: &Tags) -> String {
    match tags.get("Name") {
        Some(name) => format!("{kind} {name}"),
        None => kind.into(),
    }
}
