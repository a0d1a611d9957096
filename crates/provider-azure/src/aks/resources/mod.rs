//! Keeps the ASO objects of one `spec.resources` in being, for all three kinds that have one.
//!
//! An ASO object is ours if our object is its controller. Nothing else is ever deleted.

mod drift;
mod group;
mod kinds;
mod owned;
mod step;
mod wanted;

use std::sync::Arc;
use std::time::Duration;

use capstan_api::meta::controller_reference;
use capstan_api::{Kind, ObjectMeta, Watched};
use capstan_azure_api::{
    AzureASOManagedControlPlane, ClusterStatus, Embedded, ResourceName, ResourceStatus,
    is_aso_group,
};
use capstan_contract::Reference;
use capstan_reconcile::{
    Contract, Declaration, Fault, KindName, Progress, Reader, Role, Untyped, Why, Writer,
};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::aso::policy;
use crate::aso::{self, Metadata};
use group::{Shelter, shelter};
use owned::Owned;
pub use owned::{Leave, finalize, pause};
use step::Step;
pub use wanted::Wanted;

/// A write's own event brings the next step; this is in case it changed nothing.
const AFTER_A_WRITE: Duration = Duration::from_secs(1);

/// An object with `spec.resources`.
pub trait Owner: Watched {
    fn resources(&self) -> &[Embedded];

    fn common_status(&self) -> &ClusterStatus;

    fn reference(&self) -> Value {
        controller_reference(self, Self::KIND.preferred_version())
    }

    /// By name, since a restore from a backup changes UIDs.
    fn controls(&self, object: &Untyped) -> bool {
        object.controlled_by(&Self::KIND) == Some(self.name())
    }
}

pub fn declaration<O: Owner>(role: Role, finalizer: &'static str) -> Declaration {
    Declaration::new::<O>(role)
        .contract(Contract::V1beta1)
        .finalizer(finalizer)
        .delegates()
        .on_demand(is_aso_group, aso::GRANTS)
        .uses::<AzureASOManagedControlPlane>()
}

/// The name in one of the Cluster's references, which must be to this kind.
pub fn partner<'a>(
    reference: &'a Option<Reference>,
    field: &str,
    kind: &Kind,
) -> Result<&'a str, Fault> {
    match reference.as_ref().filter(|it| it.is(kind)) {
        Some(reference) => Ok(&reference.name),
        None => Err(Fault::waiting(
            "WrongClusterKinds",
            format!("the Cluster's spec.{field} must name an {}", kind.kind()),
        )),
    }
}

/// What is wanted beside what exists. It serializes as the work that is left to do.
#[derive(Serialize)]
pub struct Resources {
    #[serde(skip)]
    owner: ObjectMeta,
    items: Vec<Item>,
    surplus: Vec<Owned>,
    #[serde(serialize_with = "messages")]
    unreadable: Vec<Why>,
    /// The value of the annotation that lists the kinds that may have objects of ours.
    kinds: String,
}

struct Item {
    wanted: Wanted,
    /// Present if it exists and is ours, or may be taken.
    live: Option<Arc<Untyped>>,
    step: Step,
    /// Why it is not applied.
    obstacle: Option<Why>,
}

impl Item {
    fn unreadiness(&self, live: Option<&Untyped>) -> Option<Why> {
        let absent = || Some(Why::new("Creating", format!("creating {}", self.wanted)));
        (self.obstacle.clone()).or_else(|| live.map_or_else(absent, aso::unreadiness))
    }
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let unreadiness = self.unreadiness(self.live.as_deref());
        (&self.step, unreadiness.map(|why| why.message)).serialize(serializer)
    }
}

fn messages<S: Serializer>(causes: &[Why], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(causes.iter().map(|why| &why.message))
}

/// How far the ASO objects have got.
#[must_use]
pub struct Outcome {
    failure: Option<Fault>,
    unready: Option<Why>,
    wrote: bool,
}

impl Outcome {
    pub fn is_ready(&self) -> bool {
        self.failure.is_none() && self.unready.is_none()
    }

    /// The result of a reconcile, given what became of the work that follows the ASO objects.
    pub fn and(self, rest: Result<Progress, Fault>) -> Result<Progress, Fault> {
        match (self.failure, self.unready, rest) {
            (_, _, Err(Fault::Halted)) => Err(Fault::Halted),
            (Some(fault), ..) => Err(fault),
            (None, Some(why), Ok(_) | Err(Fault::Waiting(_))) if self.wrote => {
                Ok(Progress::Pending(why, AFTER_A_WRITE))
            }
            (None, Some(why), Ok(Progress::Pending(_, poll))) => Ok(Progress::Pending(why, poll)),
            (None, Some(why), Ok(_) | Err(Fault::Waiting(_))) => Err(Fault::Waiting(why)),
            (None, _, rest) => rest,
        }
    }
}

impl Resources {
    /// A kind that cannot be read holds up only its own objects, and the removal of any.
    pub async fn observe<O: Owner>(
        reader: &Reader,
        owner: &O,
        wanted: Vec<Wanted>,
    ) -> Result<Self, Fault> {
        let (mut items, mut kinds) = (Vec::new(), Vec::new());
        for wanted in wanted {
            let item = match reader.untyped(&wanted.kind, &wanted.name).await {
                Ok(live) => {
                    let mut guarded = reader.is_protected() || owner.is_orphaned();
                    if let Some(live) = live.as_ref().filter(|_| !guarded) {
                        guarded = match shelter(reader, &wanted.kind, live).await {
                            // Until it is known, the policy stays as it is.
                            Err(Fault::Waiting(_)) => live.annotation(policy::SAVED).is_some(),
                            shelter => shelter? != Shelter::Nobody,
                        };
                    }
                    step::plan(owner, wanted, live, guarded)
                }
                Err(Fault::Waiting(why)) => Item {
                    obstacle: Some(kinds::with_cure(&wanted.kind, why)),
                    wanted,
                    live: None,
                    step: Step::None,
                },
                Err(fault) => return Err(fault),
            };
            if item.live.is_some() || item.step != Step::None {
                kinds.push(item.wanted.kind.clone());
            }
            items.push(item);
        }
        let (mut surplus, mut unreadable) = (Vec::new(), Vec::new());
        for kind in kinds::to_search(owner) {
            let found = match owned::of_kind(reader, owner, &kind).await {
                Err(Fault::Waiting(why)) => {
                    unreadable.push(why);
                    kinds.extend(kinds::was_recorded(owner, &kind).then_some(kind));
                    continue;
                }
                found => found?,
            };
            for mut owned in found {
                kinds.push(owned.kind.clone());
                if !items.iter().any(|item| item.wanted.is(&owned)) {
                    owned.spare_if_shared(reader).await?;
                    surplus.push(owned);
                }
            }
        }
        Ok(Self {
            owner: owner.meta().clone(),
            items,
            surplus,
            unreadable,
            kinds: kinds::annotation(&kinds),
        })
    }

    /// The object of the list's first entry of that kind, if it is ours and is not going.
    pub fn live(&self, kind: &Kind) -> Option<&Arc<Untyped>> {
        let mut items = self.items.iter();
        let item = items.find(|item| aso::is_kind(&item.wanted.kind, kind))?;
        item.live.as_ref().filter(|live| !live.is_deleting())
    }

    /// What must be stored before anything is created.
    pub fn intent(&self) -> Vec<(&'static str, Option<String>)> {
        let kinds = Some(self.kinds.clone()).filter(|kinds| !kinds.is_empty());
        vec![(kinds::OWNED_KINDS, kinds)]
    }

    /// Takes each object one step further, and mirrors what is known into `status`.
    pub async fn converge(
        &self,
        writer: &Writer,
        status: &mut ClusterStatus,
    ) -> Result<Outcome, Fault> {
        let (mut statuses, mut unready, mut failure) = (Vec::new(), Vec::new(), None);
        let mut wrote = false;
        for item in &self.items {
            let why = match step::take(writer, item).await {
                Ok(written) => {
                    item.unreadiness(written.as_ref().or(item.live.as_ref()).map(|it| &**it))
                }
                Err(Fault::Halted) => return Err(Fault::Halted),
                Err(fault) => Some(failure.get_or_insert(fault).why()),
            };
            wrote |= item.step != Step::None;
            statuses.push(entry(&item.wanted.kind, &item.wanted.name, why.is_none()));
            unready.extend(why);
        }
        // An entry that cannot be applied may be the misspelt name of an object that must stay.
        let is_whole = failure.is_none() && self.items.iter().all(|it| it.obstacle.is_none());
        for owned in &self.surplus {
            statuses.push(entry(&owned.kind, owned.object.name(), false));
            if is_whole {
                match owned.remove(writer, &self.owner).await {
                    Ok(()) => unready.push(owned.lingering()),
                    Err(Fault::Halted) => return Err(Fault::Halted),
                    Err(fault) => drop(failure.get_or_insert(fault)),
                }
            }
        }
        status.resources = statuses;
        unready.extend(self.unreadable.iter().cloned());
        // What ASO is merely working on is the least news.
        unready.sort_by_key(|why| match &*why.reason {
            "WaitingForASO" | "Creating" => 2,
            "ResourceRetrying" => 1,
            _ => 0,
        });
        Ok(Outcome {
            failure,
            unready: unready.into_iter().next(),
            wrote,
        })
    }
}

fn entry(kind: &KindName, name: &str, ready: bool) -> ResourceStatus {
    let resource = ResourceName {
        group: kind.group.clone(),
        version: kind.version.clone(),
        kind: kind.kind.clone(),
        name: name.into(),
    };
    ResourceStatus { resource, ready }
}
