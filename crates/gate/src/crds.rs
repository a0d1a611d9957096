//! Which CRDs exist, from a watch on their metadata.

use std::{collections::HashMap, sync::Arc};

use kube::Client;

use crate::{
    Kind,
    feed::{self, Health, Sink, Source, Update},
    gate::Shared,
};

const CRD: Kind = Kind::cluster(
    "apiextensions.k8s.io",
    "CustomResourceDefinition",
    "customresourcedefinitions",
    &["v1"],
);

#[derive(Default)]
pub struct Crds {
    /// `None` until the watch has first succeeded or failed.
    pub health: Option<Health>,
    /// Resource versions by name.
    pub present: HashMap<String, String>,
}

pub async fn watch(client: Client, shared: Arc<Shared>) {
    let source = Source {
        client,
        path: CRD.path("v1", None, None),
        metadata_only: true,
    };
    feed::follow(
        source,
        &mut Tracker {
            shared,
            listing: HashMap::new(),
        },
        false,
    )
    .await;
}

struct Tracker {
    shared: Arc<Shared>,
    listing: HashMap<String, String>,
}

impl Sink for Tracker {
    fn update(&mut self, update: Update<'_>) {
        match update {
            Update::Listing => self.listing.clear(),
            Update::Listed(crd, _) => {
                self.listing.insert(crd.name, crd.resource_version);
            }
            Update::Complete(_) => {
                let new = std::mem::take(&mut self.listing);
                let old = std::mem::replace(&mut self.shared.crds.lock().present, new.clone());
                self.shared.stir(|name| old.get(name) != new.get(name));
            }
            Update::Applied(crd, _) => {
                self.shared
                    .crds
                    .lock()
                    .present
                    .insert(crd.name.clone(), crd.resource_version);
                self.shared.stir(|name| name == crd.name);
            }
            Update::Deleted(crd, _) => {
                self.shared.crds.lock().present.remove(&crd.name);
                self.shared.stir(|name| name == crd.name);
            }
            Update::Health(health) => {
                self.shared.crds.lock().health = Some(health);
                self.shared.stir(|_| true);
            }
            Update::Bookmark(_) | Update::NotServed => {}
        }
    }
}
