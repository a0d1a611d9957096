//! The three kinds of network, and how a NIC is tied to each.

use capstan_door::Fault;

use crate::faults::{self, NOT_FOUND};
use crate::paths::ambiguous;
use crate::properties::property_spec;
use crate::xml::Element;
use crate::{Client, Entity, Reference, Sought};

const PORT_GROUP: &str = "DistributedVirtualPortgroup";

/// What a new NIC is connected to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network {
    pub(crate) backing: Element,
}

impl Client {
    /// Takes what [`Self::find`] does, or an NSX segment id or logical switch UUID.
    pub async fn network(&self, datacenter: &Entity, name: &str) -> Result<Network, Fault> {
        let backing = match self.find(datacenter, Sought::Network, name).await {
            Ok(found) => match found.reference.kind.as_str() {
                PORT_GROUP => self.port_group(&found.reference).await?,
                "OpaqueNetwork" => self.opaque_network(&found.reference).await?,
                _ => Element::typed("backing", "VirtualEthernetCardNetworkBackingInfo")
                    .field("deviceName", found.name),
            },
            Err(fault) if faults::is(&fault, NOT_FOUND) => {
                self.port_group(&self.segment(name).await?.ok_or(fault)?)
                    .await?
            }
            Err(fault) => return Err(fault),
        };
        Ok(Network { backing })
    }

    async fn segment(&self, id: &str) -> Result<Option<Reference>, Fault> {
        let paths = ["config.logicalSwitchUuid", "config.segmentId"];
        let wanted = property_spec(PORT_GROUP, &paths);
        // vCenter has these properties from version 7.
        let groups = self.session.survey(&[PORT_GROUP], &wanted).await;
        let mut groups = faults::unless("InvalidProperty", groups)?.unwrap_or_default();
        groups.retain(|group| {
            !id.is_empty()
                && paths
                    .iter()
                    .any(|path| group.properties.at(path).text == id)
        });
        if groups.len() > 1 {
            let choices = groups.iter().map(|group| group.reference.to_string());
            return Err(ambiguous(&format!("network {id:?} has"), choices.collect()));
        }
        Ok(groups.pop().map(|group| group.reference))
    }

    async fn port_group(&self, group: &Reference) -> Result<Element, Fault> {
        let switch = "config.distributedVirtualSwitch";
        let properties = self.session.required(group, &["key", switch]).await?;
        let switch = Reference::read(properties.at(switch)).ok_or_else(|| {
            let message = format!("grant System.Read on the distributed switch of {group}");
            Fault::rejected("NoPermission", message)
        })?;
        let switch = self.session.required(&switch, &["uuid"]).await?;
        let port = Element::new("port")
            .field("switchUuid", switch.string("uuid"))
            .field("portgroupKey", properties.string("key"));
        let kind = "VirtualEthernetCardDistributedVirtualPortBackingInfo";
        Ok(Element::typed("backing", kind).child(port))
    }

    async fn opaque_network(&self, network: &Reference) -> Result<Element, Fault> {
        let properties = self.session.required(network, &["summary"]).await?;
        let summary = properties.at("summary");
        Ok(
            Element::typed("backing", "VirtualEthernetCardOpaqueNetworkBackingInfo")
                .field("opaqueNetworkId", summary.string("opaqueNetworkId"))
                .field("opaqueNetworkType", summary.string("opaqueNetworkType")),
        )
    }
}
