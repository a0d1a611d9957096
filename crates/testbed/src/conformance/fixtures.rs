//! What a provider supplies to the suite.

use anyhow::Result;
use serde_json::Value;

use crate::plane::{MachineSpec, ManagerBuilder, Plane, PoolSpec, Ref};
use crate::proxy::{Proxy, Reply, Request};

/// One case's share of the plane and of the cloud. Many exist at once.
#[derive(Clone)]
pub struct Tenant {
    pub plane: Plane,
    /// The name of its namespace and of its cluster. Cloud resources should be named after it.
    pub name: String,
    /// Its own proxy in front of the cloud. The manager must use it; fixtures must not.
    pub cloud: Proxy,
}

/// The objects of one small cluster. The suite adds namespaces, owners, and core's part.
#[derive(Clone, Default)]
pub struct Manifests {
    /// Applied as they stand, on each plane: cluster-scoped identities and their Secrets.
    pub global: Vec<Value>,
    /// What the others refer to, such as Secrets. Each multiplies the orders of deletion.
    pub referenced: Vec<Value>,
    /// The infrastructure cluster, named as the tenant is.
    pub cluster: Value,
    pub control_plane: Option<Value>,
    pub machines: Vec<(Value, MachineSpec)>,
    pub pools: Vec<(Value, PoolSpec)>,
}

/// The steps of every case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Create,
    Change,
    Delete,
}

/// A request that changes the cloud.
#[derive(Clone, Debug)]
pub struct Mutation {
    /// Names the call alike in every run: without ids, though the tenant's name may appear.
    /// Give each step of a phase a name of its own, which lets more faults share a run.
    pub call: String,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Makes a resource, for the object of this kind and name. That object must hold its record.
    Create {
        kind: &'static str,
        name: String,
    },
    /// Makes a resource or changes it, and the request does not tell which.
    Apply {
        kind: &'static str,
        name: String,
    },
    Change,
    Destroy,
}

/// Something that exists in the cloud.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resource {
    /// Alike in every run but for the tenant's name.
    pub name: String,
    /// As requests spell it.
    pub id: String,
    /// Anything that would show that it was touched.
    pub state: String,
}

/// Credentials that exist, and that the tenant may not use.
pub struct ForeignIdentity {
    /// Fields that make a record name them. They replace the record's own top-level fields.
    pub record: Value,
    /// A word, such as the user name, that appears in a request if they are used.
    pub giveaway: String,
}

/// A provider and its cloud, as the suite sees them.
#[allow(async_fn_in_trait, reason = "the cases share one task")]
pub trait Fixtures: 'static {
    /// The binary, as [`crate::tools::manager`] finds it.
    const MANAGER: &'static str;
    /// Whether [`Self::foreign_identity`] is implemented.
    const HAS_IDENTITIES: bool = false;
    /// The annotation that must precede a create. Another than Capstan's own is opaque, and is
    /// forged only by copying.
    const RECORD: &'static str = super::RECORD;
    /// Whether the resources are objects in the management cluster. [`Self::proxy`] must then be
    /// in front of the API server, and carries all of the manager's requests.
    const CLOUD_IS_API: bool = false;
    /// For every manager, the one that serves webhooks included.
    const FLAGS: &'static [&'static str] = &[];

    /// Runs once on each plane, before the provider is installed.
    async fn prepare(&self, _plane: &Plane) -> Result<()> {
        Ok(())
    }

    /// With [`Self::CLOUD_IS_API`], the kinds of the resources, which a move takes along.
    fn cloud_kinds() -> Vec<Ref> {
        Vec::new()
    }

    /// A new proxy in front of the cloud.
    fn proxy(&self, plane: &Plane) -> Result<Proxy>;

    /// Adds what a manager needs to reach `tenant.cloud`, if the manifests do not say.
    fn configure(&self, _tenant: &Tenant, manager: ManagerBuilder) -> ManagerBuilder {
        manager
    }

    /// Called before [`Self::manifests`] for the neighbour, and for each tenant that will forge its
    /// record. These must share a cloud account. The others may each have one, if that is cheaper.
    fn meets_neighbour(&self, _tenant: &Tenant) {}

    async fn manifests(&self, tenant: &Tenant) -> Result<Manifests>;

    /// Edits the objects so that the cloud must change, with no resource made or destroyed.
    async fn change(&self, tenant: &Tenant) -> Result<()>;

    /// Succeeds if the cloud is as it should be after `Create` or `Change`. It is polled, so it
    /// may also do what a simulator leaves undone, such as giving a VM its address.
    async fn verify(&self, tenant: &Tenant, after: Phase) -> Result<()>;

    /// `None` for reads and logins.
    fn mutation(request: &Request) -> Option<Mutation>;

    /// The cloud's answer to a create that is wrong, and will stay so.
    fn rejection(request: &Request) -> Reply;

    /// The cloud's form of a passing failure: 409, 429 or 500.
    fn failure(code: u16, _request: &Request) -> Reply {
        Reply::failure(code)
    }

    /// Everything that was made for the tenant, decoys aside.
    async fn inventory(&self, tenant: &Tenant) -> Result<Vec<Resource>>;

    /// Makes resources that look like the tenant's and are not.
    async fn plant_decoys(&self, tenant: &Tenant) -> Result<()>;

    async fn decoys(&self, tenant: &Tenant) -> Result<Vec<Resource>>;

    async fn foreign_identity(&self, _tenant: &Tenant) -> Result<ForeignIdentity> {
        anyhow::bail!("this provider has no identities")
    }

    /// Removes the decoys, and whatever else is left.
    async fn clean(&self, tenant: &Tenant) -> Result<()>;
}
