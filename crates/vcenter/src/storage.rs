//! Storage policies, and the datastores that satisfy them.

use capstan_door::Fault;

use crate::faults::{NOT_FOUND, bad_reply};
use crate::properties::{listed_by, property_spec};
use crate::session::method;
use crate::xml::Element;
use crate::{Client, Reference};

impl Client {
    async fn pbm_service(&self, name: &str) -> Result<Reference, Fault> {
        let operation = "PbmRetrieveServiceContent";
        let call = method(
            operation,
            &Reference::new("PbmServiceInstance", "ServiceInstance"),
        );
        let reply = self.session.read_pbm(operation, &call).await?;
        Reference::read(reply.at("returnval").at(name))
            .ok_or_else(|| bad_reply(operation, format!("it names no {name}")))
    }

    /// The id of the storage policy of that name.
    pub async fn storage_policy(&self, name: &str) -> Result<String, Fault> {
        let manager = self.pbm_service("profileManager").await?;
        let query = method("PbmQueryProfile", &manager)
            .child(Element::new("resourceType").field("resourceType", "STORAGE"))
            .field("profileCategory", "REQUIREMENT");
        let ids = self.session.read_pbm("PbmQueryProfile", &query).await?;
        let missing =
            || Fault::rejected(NOT_FOUND, format!("storage policy {name:?} was not found"));
        if ids.children.is_empty() {
            return Err(missing());
        }
        let ids = ids.children.into_iter().map(|id| id.renamed("profileIds"));
        let retrieve = method("PbmRetrieveContent", &manager).children(ids);
        let policies = self
            .session
            .read_pbm("PbmRetrieveContent", &retrieve)
            .await?;
        let found = policies
            .all("returnval")
            .find(|policy| policy.at("name").text == name);
        Ok(found.ok_or_else(missing)?.string("profileId/uniqueId"))
    }

    /// The usable datastores of a compute cluster or host, the emptiest first.
    pub async fn datastores(&self, owner: &Reference) -> Result<Vec<Reference>, Fault> {
        let spec = [
            property_spec("Datastore", &["summary"]),
            listed_by(owner, "datastore"),
        ];
        let mut stores = self.session.retrieve(&spec).await?;
        stores.retain(|store| {
            let summary = store.properties.at("summary");
            summary.flag("accessible")
                && matches!(&*summary.at("maintenanceMode").text, "" | "normal")
        });
        stores.sort_by_key(|store| {
            std::cmp::Reverse(store.properties.number::<i64>("summary/freeSpace"))
        });
        Ok(stores.into_iter().map(|store| store.reference).collect())
    }

    /// Those of `candidates` that satisfy a policy, in the same order.
    pub async fn compatible(
        &self,
        policy: &str,
        mut candidates: Vec<Reference>,
    ) -> Result<Vec<Reference>, Fault> {
        let hub = |store: &Reference| {
            let hub = Element::new("hubsToSearch").field("hubType", &store.kind);
            hub.field("hubId", &store.id)
        };
        let kind = "PbmPlacementCapabilityProfileRequirement";
        let requirement = Element::typed("placementSubjectRequirement", kind)
            .child(Element::new("profileId").field("uniqueId", policy));
        let call = method(
            "PbmCheckRequirements",
            &self.pbm_service("placementSolver").await?,
        )
        .children(candidates.iter().map(hub))
        .child(requirement);
        let reply = self.session.read_pbm("PbmCheckRequirements", &call).await?;
        candidates.retain(|store| {
            let mut results = reply.all("returnval");
            results.any(|result| {
                result.at("hub/hubId").text == store.id && !result.at("error").exists()
            })
        });
        Ok(candidates)
    }
}
