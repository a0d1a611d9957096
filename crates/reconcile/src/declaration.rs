//! The one statement of what a controller touches. Watches, the gate, RBAC and `doctor` derive
//! from it.

use capstan_cache::{Kind, ObjectMeta, Watched};
use capstan_contract::{Cluster, Contract, Machine, MachinePool};
use k8s_openapi::api::core::v1::Secret;

use crate::sources::{Start, start_sparse, start_store};

/// An object's place in a cluster, which decides the owner that it waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Owned by a Cluster, and deleted only after that cluster's machines, pools and parts.
    Cluster,
    /// Owned by a Cluster.
    ControlPlane,
    Machine,
    MachinePool,
    /// Belongs to the cluster that its label names, if any: a VM under an infrastructure machine.
    Part,
    /// Belongs to no cluster: a template, an identity, a zone.
    Standalone,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Need {
    pub kind: Kind,
    /// RBAC verbs on the kind itself.
    pub verbs: Vec<&'static str>,
    /// Whether the controller waits for it. Otherwise only the objects that read it do.
    pub required: bool,
    /// The finalizer that holds objects of this kind while they serve as credentials.
    pub hold: Option<&'static str>,
    pub(crate) signature: Option<Signature>,
    pub(crate) start: Start,
}

/// From a user's namespace and name to what follows the slash in its finalizer on an identity.
pub(crate) type Signature = fn(&str, &str) -> String;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// The lowercase kind, as in upstream's metrics and concurrency flags.
    pub name: String,
    /// The controller also patches this kind's `status` subresource, and records Events on it.
    pub kind: Kind,
    pub role: Role,
    pub contract: Contract,
    pub finalizer: Option<&'static str>,
    /// Every kind that it touches, its own first.
    pub needs: Vec<Need>,
    /// Groups and resources that the role allows to read and write, for [`Self::on_demand`].
    pub grants: &'static [(&'static str, &'static [&'static str])],
    /// Whether the kind is another operator's; see [`Self::observes`].
    pub foreign: bool,
    pub(crate) on_demand: Option<fn(&str) -> bool>,
    pub(crate) delegates: bool,
    pub(crate) lifts_move_block: bool,
    /// The credentials that an object holds, if objects of this kind store a record.
    pub(crate) uses: Option<fn(&ObjectMeta) -> Vec<String>>,
    pub(crate) progress: Option<(&'static str, Option<&'static str>)>,
    pub(crate) connection: Option<&'static str>,
}

impl Declaration {
    /// Declares the controller's own kind and the core kinds that its role implies.
    pub fn new<T: Watched>(role: Role) -> Self {
        let own = Self {
            name: T::KIND.kind().to_lowercase(),
            kind: T::KIND,
            role,
            contract: Contract::V1beta2,
            finalizer: None,
            needs: Vec::new(),
            grants: &[],
            foreign: false,
            on_demand: None,
            delegates: false,
            lifts_move_block: false,
            uses: None,
            progress: None,
            connection: None,
        }
        .needs::<T>()
        .writes::<T>(&["patch"]);
        match role {
            Role::Cluster | Role::ControlPlane | Role::Part => own.needs::<Cluster>(),
            Role::Machine => own.needs::<Cluster>().needs::<Machine>(),
            Role::MachinePool => own.needs::<Cluster>().needs::<MachinePool>(),
            Role::Standalone => own,
        }
    }

    /// Declares a controller for another operator's kind. Nothing is written on those objects:
    /// waits and failures become Events, and a restart forgets a back-off.
    pub fn observes<T: Watched>() -> Self {
        let mut own = Self::new::<T>(Role::Standalone);
        own.foreign = true;
        own.edit(T::KIND, start_store::<T>, |need| {
            need.verbs.retain(|verb| *verb != "patch")
        })
    }

    /// Lets objects name kinds at run time, in the API groups that pass `allows`. The generated
    /// role covers `grants`; administrators can grant more.
    #[must_use]
    pub fn on_demand(
        mut self,
        allows: fn(&str) -> bool,
        grants: &'static [(&'static str, &'static [&'static str])],
    ) -> Self {
        (self.on_demand, self.grants) = (Some(allows), grants);
        self
    }

    /// For a controller whose objects have another operator manage all or part of the cloud.
    /// They block `clusterctl move` until `pause` has stopped that operator.
    #[must_use]
    pub fn delegates(mut self) -> Self {
        self.delegates = true;
        self
    }

    /// For a kind on which the Go provider sets `block-move` and we have no need to. A pause
    /// removes it, or an object that was taken over could never be moved.
    #[must_use]
    pub fn lifts_move_block(mut self) -> Self {
        self.lifts_move_block = true;
        self
    }

    /// Upstream's finalizer for the kind, so that either provider can finish a deletion.
    #[must_use]
    pub fn finalizer(mut self, finalizer: &'static str) -> Self {
        self.finalizer = Some(finalizer);
        self
    }

    /// The contract of the version that the provider's type describes; v1beta2 unless stated.
    #[must_use]
    pub fn contract(mut self, contract: Contract) -> Self {
        self.contract = contract;
        self
    }

    /// A condition of upstream's that is to say the same as `Ready`, with its v1beta1 name.
    #[must_use]
    pub fn progress_condition(
        mut self,
        name: &'static str,
        legacy_name: Option<&'static str>,
    ) -> Self {
        self.progress = Some((name, legacy_name));
        self
    }

    /// A condition of upstream's that is to say whether the cloud accepts our credentials.
    #[must_use]
    pub fn connection_condition(mut self, name: &'static str) -> Self {
        self.connection = Some(name);
        self
    }

    /// A cached kind without which only deletions go ahead.
    #[must_use]
    pub fn needs<T: Watched>(self) -> Self {
        self.edit(T::KIND, start_store::<T>, |need| need.required = true)
    }

    /// A cached kind that holds up only the objects that read it.
    #[must_use]
    pub fn uses<T: Watched>(self) -> Self {
        self.edit(T::KIND, start_store::<T>, |_| {})
    }

    /// A kind that is read by name and never cached wholesale: Secrets, ConfigMaps, Namespaces.
    #[must_use]
    pub fn fetches<T: Watched>(self) -> Self {
        self.edit(T::KIND, start_sparse::<T>, |_| {})
    }

    /// Allows `create`, `patch` or `delete` on a kind. Declare `fetches` first where it applies.
    #[must_use]
    pub fn writes<T: Watched>(self, verbs: &[&'static str]) -> Self {
        self.edit(T::KIND, start_store::<T>, |need| {
            need.verbs.extend(verbs);
            need.verbs.sort_unstable();
            need.verbs.dedup();
        })
    }

    /// Holds objects of an identity kind by this finalizer while a record names them.
    #[must_use]
    pub fn holds<T: Watched>(self, finalizer: &'static str) -> Self {
        self.writes::<T>(&["patch"])
            .edit(T::KIND, start_store::<T>, |need| {
                need.hold = Some(finalizer);
            })
    }

    /// Adds to [`Self::holds`] a finalizer for each user, where upstream has those: this
    /// controller's own finalizer, a slash, and `signature` of the user's namespace and name. Any
    /// other with that beginning is removed.
    #[must_use]
    pub fn signs<T: Watched>(self, signature: fn(&str, &str) -> String) -> Self {
        self.edit(T::KIND, start_store::<T>, |need| {
            need.signature = Some(signature);
        })
    }

    /// As [`Self::holds`], for credential Secrets.
    #[must_use]
    pub fn holds_secrets(self, finalizer: &'static str) -> Self {
        self.fetches::<Secret>().holds::<Secret>(finalizer)
    }

    pub(crate) fn need(&self, kind: &Kind) -> Option<&Need> {
        self.needs.iter().find(|need| need.kind == *kind)
    }

    fn edit(mut self, kind: Kind, start: Start, edit: impl FnOnce(&mut Need)) -> Self {
        if self.need(&kind).is_none() {
            self.needs.push(Need {
                kind: kind.clone(),
                verbs: vec!["get", "list", "watch"],
                required: false,
                hold: None,
                signature: None,
                start,
            });
        }
        if let Some(need) = self.needs.iter_mut().find(|need| need.kind == kind) {
            edit(need);
        }
        self
    }
}
