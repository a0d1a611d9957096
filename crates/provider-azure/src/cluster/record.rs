//! What is remembered of a cluster's resources.

use std::collections::BTreeSet;

use capstan_arm::Id;
use capstan_azure_api::Tags;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::stage::Stage;
use crate::identity::Binding;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub binding: Binding,
    /// The Cluster's name, as upstream's tags have it.
    pub cluster: String,
    pub group: Option<Id>,
    pub vnet: Option<Id>,
    /// Every resource and entry that the spec names or has named. Its tags say whose it is.
    pub parts: BTreeSet<Id>,
    /// Those that take no tags and did not exist before we came to make them.
    pub made: BTreeSet<Id>,
    /// The `additionalTags` that every resource was last brought to.
    pub tags: Tags,
    /// Whether the cluster was already being deleted when it was first seen. The Go provider then
    /// releases its machines, and leaves their VMs to go with the group.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_leaving: bool,
}

/// What one run has learnt for the record.
#[derive(Default)]
pub struct News(Mutex<Learnt>);

#[derive(Default)]
struct Learnt {
    to_make: Vec<Id>,
    gone: Vec<Id>,
    tags: Option<Tags>,
}

impl News {
    pub fn will_make(&self, id: &Id) {
        self.0.lock().to_make.push(id.clone());
    }

    pub fn gone(&self, id: &Id) {
        self.0.lock().gone.push(id.clone());
    }

    pub fn tagged(&self, tags: &Tags) {
        self.0.lock().tags = Some(tags.clone());
    }
}

impl Record {
    pub fn learn(&mut self, news: &News) {
        let news = news.0.lock();
        let is_gone = |id: &Id| {
            let is_entry = Stage::of(id).is_none();
            news.gone.contains(id)
                || (is_entry && id.parent().is_some_and(|it| news.gone.contains(&it)))
        };
        self.parts.retain(|id| !is_gone(id));
        self.made.extend(news.to_make.iter().cloned());
        if let Some(tags) = &news.tags {
            self.tags.clone_from(tags);
        }
    }

    /// Adds what the spec names. Since tenants edit records, whatever the spec can tell is taken
    /// from it, and a subnet that it has dropped is remembered only while something `vouches`.
    pub fn follow(&mut self, layout: &Layout<'_>, vouches: impl Fn(&Id) -> bool) {
        let is_storable = |id: &Id| id.is(&id.to_string());
        let wanted: BTreeSet<_> = layout.ids().filter(is_storable).collect();
        self.group = Some(layout.group.clone()).filter(is_storable);
        self.vnet = Some(layout.vnet.clone()).filter(is_storable);
        let subscription = layout.group.subscription_id();
        self.parts.retain(|id| {
            id.subscription_id().eq_ignore_ascii_case(subscription)
                && match Stage::of(id) {
                    Some(Stage::Subnet) => id.parent() == self.vnet && vouches(id),
                    Some(Stage::DnsRecord) => false,
                    _ => true,
                }
        });
        self.parts.extend(wanted);
        self.made.retain(|id| self.parts.contains(id));
    }

    /// Without a record, goes by upstream's rule for what has no tags: peerings and DNS records are
    /// the cluster's, and so are the subnets that Azure Service Operator manages for it.
    pub fn inherit(&mut self, is_managed: impl Fn(&Id) -> bool) {
        let made = self.parts.iter().filter(|id| match Stage::of(id) {
            Some(Stage::Subnet) => is_managed(id),
            stage => stage.is_some_and(|it| !it.has_tags()),
        });
        self.made = made.cloned().collect();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cluster::layout::Setting;

    const NET: &str =
        "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks";

    #[test]
    fn a_stored_record_opens() {
        let stored = json!({
            "binding": {
                "subscription": "s", "environment": "AzurePublicCloud",
                "identity": {"namespace": "a", "name": "b"},
                "secret": {"namespace": "c", "name": "d"},
            },
            "cluster": "c",
            "group": "/subscriptions/s/resourceGroups/g",
            "vnet": format!("{NET}/n"),
            "parts": [format!("{NET}/n"), format!("{NET}/n/subnets/a")],
            "made": [format!("{NET}/n/subnets/a")],
            "tags": {"team": "a"},
        });
        let record: Record = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(json!(record), stored);
    }

    #[test]
    fn a_forged_record_gives_no_title_to_another_subnet() {
        let spec = json!({"resourceGroup": "g", "networkSpec": {
            "vnet": {"name": "n", "resourceGroup": "g"},
            "subnets": [{"name": "listed", "role": "node"}, {"name": "a/b", "role": "node"}],
        }});
        let spec = serde_json::from_value(spec).unwrap();
        let setting = Setting {
            subscription: "s".into(),
            cluster: "c".into(),
            port: 1,
            has_ilb: false,
        };
        let ids = [
            "n/subnets/listed",
            "n/subnets/dropped",
            "n/subnets/theirs",
            "m/subnets/dropped",
        ]
        .map(|it| Id::parse(&format!("{NET}/{it}")).unwrap());
        let mut record = Record {
            parts: ids.clone().into(),
            made: ids.clone().into(),
            ..Record::default()
        };
        record.follow(&Layout::new(&spec, &setting, &[]), |id| {
            id.name() == "dropped"
        });
        assert_eq!(
            record.made,
            BTreeSet::from([ids[0].clone(), ids[1].clone()])
        );
        assert_eq!(record.parts.len(), 4);
    }
}
