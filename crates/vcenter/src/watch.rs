//! One long poll per session, over a list of the VMs and tasks that somebody follows.
//!
//! It asks only for a few small properties whose change tells that a VM must be read again. Until
//! then the last read is served from memory.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;
use std::time::Duration;

use capstan_door::Fault;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::faults::{self, NOT_AUTHENTICATED};
use crate::properties::{listed_by, property_spec};
use crate::session::{Session, Ticket, method};
use crate::xml::Element;
use crate::{Client, Reference, Vm};

/// Far below vCenter's 30 idle minutes, so that the poll keeps the session alive.
const POLL: Duration = Duration::from_secs(60);
/// Objects that are followed within this time join the list in one call.
const GATHER: Duration = Duration::from_millis(50);
const VM_SIGNALS: &[&str] = &[
    "config.changeVersion",
    "config.version",
    "guest.net",
    "guest.toolsRunningStatus",
    "name",
    "runtime.connectionState",
    "runtime.host",
    "runtime.powerState",
];

/// Called when a followed object may have changed. It must not block.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

#[derive(Default)]
pub struct View {
    state: Mutex<State>,
    list_changed: Notify,
}

#[derive(Default)]
struct State {
    objects: HashMap<Reference, Followed>,
    /// Those who want to know when the watch breaks or recovers.
    connection: HashMap<String, Wake>,
    is_broken: bool,
    clock: u64,
}

#[derive(Default)]
struct Followed {
    followers: HashMap<String, Wake>,
    /// The hashes of each signal's name and value. Empty until the watch has reported the object.
    signals: Vec<(u64, u64)>,
    changed_at: u64,
    /// Whether the keeper of the server's list has seen this entry.
    is_noted: bool,
    vm: Option<Arc<Vm>>,
}

impl State {
    fn invalidate(&mut self, object: &Reference) -> Vec<Wake> {
        self.clock += 1;
        let Some(followed) = self.objects.get_mut(object) else {
            return Vec::new();
        };
        (followed.vm, followed.changed_at) = (None, self.clock);
        followed.followers.values().cloned().collect()
    }

    /// Applies one `ObjectUpdate`.
    fn update(&mut self, update: &Element) -> Vec<Wake> {
        let Some(object) = Reference::read(update.at("obj")) else {
            return Vec::new();
        };
        let Some(followed) = self.objects.get_mut(&object) else {
            return Vec::new();
        };
        if update.at("kind").text == "leave" {
            return self.remove(&object);
        }
        let mut changed = update.at("missingSet").exists();
        for change in update.all("changeSet") {
            let signal = (hash(&change.at("name").text), hash(change.at("val")));
            if !followed.signals.contains(&signal) {
                followed.signals.retain(|(name, _)| *name != signal.0);
                followed.signals.push(signal);
                changed = true;
            }
        }
        if changed {
            self.invalidate(&object)
        } else {
            Vec::new()
        }
    }

    /// An object that was dropped and followed again before it left the server's list gets no first
    /// report, and what changed in between was told to nobody.
    fn note_newcomers(&mut self, listed: &HashSet<Reference>) -> Vec<Wake> {
        let mut returned = Vec::new();
        for (object, followed) in &mut self.objects {
            if !std::mem::replace(&mut followed.is_noted, true) && listed.contains(object) {
                returned.push(object.clone());
            }
        }
        returned
            .iter()
            .flat_map(|object| self.invalidate(object))
            .collect()
    }

    fn remove(&mut self, object: &Reference) -> Vec<Wake> {
        let followed = self.objects.remove(object).unwrap_or_default();
        followed.followers.into_values().collect()
    }
}

fn hash(value: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl View {
    fn change(&self, edit: impl FnOnce(&mut State) -> Vec<Wake>) {
        let woken = edit(&mut self.state.lock());
        woken.iter().for_each(|wake| wake());
    }

    /// Once broken, nothing in memory can be trusted, and nobody would be told of a change.
    fn set_broken(&self, is_broken: bool) {
        self.change(|state| {
            if std::mem::replace(&mut state.is_broken, is_broken) == is_broken {
                return Vec::new();
            }
            let mut woken: Vec<_> = state.connection.drain().map(|(_, wake)| wake).collect();
            if is_broken {
                for object in state.objects.keys().cloned().collect::<Vec<_>>() {
                    woken.extend(state.invalidate(&object));
                }
                (state.objects.values_mut()).for_each(|followed| followed.signals.clear());
            }
            woken
        });
    }

    pub fn is_broken(&self) -> bool {
        self.state.lock().is_broken
    }

    /// For a change of our own, which the watch may report only later.
    pub fn invalidate(&self, object: &Reference) {
        self.state.lock().invalidate(object);
    }

    /// The VM as last read, if nothing has changed since.
    pub fn recall(&self, object: &Reference) -> Option<Arc<Vm>> {
        self.state.lock().objects.get(object)?.vm.clone()
    }

    /// Taken before a read, so that [`Self::keep`] can tell whether a change overtook it.
    pub fn stamp(&self) -> u64 {
        self.state.lock().clock
    }

    pub fn keep(&self, vm: &Arc<Vm>, stamp: u64) {
        if let Some(followed) = self.state.lock().objects.get_mut(&vm.reference)
            && !followed.signals.is_empty()
            && followed.changed_at <= stamp
        {
            followed.vm = Some(vm.clone());
        }
    }
}

impl Client {
    /// Calls `wake` whenever the VM or task changes or goes. `follower` names the caller.
    pub fn follow(&self, object: &Reference, follower: &str, wake: Wake) {
        let mut state = self.view.state.lock();
        let followed = state.objects.entry(object.clone()).or_default();
        if followed.followers.is_empty() {
            self.view.list_changed.notify_one();
        }
        followed.followers.insert(follower.into(), wake);
    }

    pub fn unfollow(&self, object: &Reference, follower: &str) {
        let mut state = self.view.state.lock();
        if let Some(followed) = state.objects.get_mut(object) {
            followed.followers.remove(follower);
            if followed.followers.is_empty() {
                state.objects.remove(object);
                self.view.list_changed.notify_one();
            }
        }
    }

    /// Calls `wake` once, when contact with vCenter is next lost or regained.
    pub fn follow_connection(&self, follower: &str, wake: Wake) {
        self.view
            .state
            .lock()
            .connection
            .insert(follower.into(), wake);
    }
}

/// Never logs in: only callers do, under their back-off, so that it cannot lock the account.
pub async fn run(session: Arc<Session>, view: Arc<View>) {
    let mut tickets = session.current.subscribe();
    let mut pause = Duration::from_secs(1);
    loop {
        let current = tickets.borrow_and_update().clone();
        let Some(ticket) = current else {
            let _ = tickets.changed().await;
            continue;
        };
        let mut made = Vec::new();
        let ended = tokio::select! {
            Err(fault) = watch(&session, &ticket, &view, &mut made) => Some(fault),
            _ = tickets.changed() => None,
        };
        if !view.is_broken() {
            pause = Duration::from_secs(1);
        }
        let Some(fault) = ended else {
            view.set_broken(true);
            continue;
        };
        tracing::debug!(%fault, "The vCenter property watch ended");
        if faults::is(&fault, NOT_AUTHENTICATED) {
            session.expire(&ticket);
            made.clear();
        }
        view.set_broken(true);
        for (operation, object) in made {
            let _ = (session.read_as(&ticket, operation, &method(operation, &object))).await;
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(POLL);
    }
}

/// `made` collects what must be destroyed afterwards, each with the method that does so.
async fn watch(
    session: &Session,
    ticket: &Ticket,
    view: &View,
    made: &mut Vec<(&'static str, Reference)>,
) -> Result<Infallible, Fault> {
    let mut create = async |operation, service, destroy| {
        let call = method(operation, &ticket.service(service)?);
        let object = Reference::returned(&session.read_as(ticket, operation, &call).await?)?;
        made.push((destroy, object.clone()));
        Ok::<_, Fault>(object)
    };
    let collector = create(
        "CreatePropertyCollector",
        "propertyCollector",
        "DestroyPropertyCollector",
    )
    .await?;
    let list = create("CreateListView", "viewManager", "DestroyView").await?;
    let spec = Element::new("spec")
        .child(property_spec("VirtualMachine", VM_SIGNALS))
        .child(property_spec("Task", &["info.state"]))
        .child(listed_by(&list, "view"));
    let filter = method("CreateFilter", &collector).child(spec);
    let filter = filter.field("partialUpdates", false);
    session.read_as(ticket, "CreateFilter", &filter).await?;
    tokio::select! {
        ended = poll(session, ticket, view, &collector) => ended,
        ended = maintain(session, ticket, view, &list) => ended,
    }
}

async fn poll(
    session: &Session,
    ticket: &Ticket,
    view: &View,
    collector: &Reference,
) -> Result<Infallible, Fault> {
    let door = session.door.within(POLL + Duration::from_secs(30));
    let mut version = String::new();
    loop {
        // The first poll returns at once, which proves that the watch works.
        let patience = if view.is_broken() { 0 } else { POLL.as_secs() };
        let options = Element::new("options")
            .field("maxWaitSeconds", patience)
            .field("maxObjectUpdates", 100);
        let call = method("WaitForUpdatesEx", collector).field("version", &version);
        let call = call.child(options);
        let reply = door
            .read("WaitForUpdatesEx", session.send(ticket, &call))
            .await?;
        view.set_broken(false);
        let set = reply.at("returnval");
        if set.exists() {
            version = set.string("version");
        } else {
            // A server that ignored the wait must not be polled flat out.
            tokio::time::sleep(GATHER).await;
        }
        let updates = set
            .all("filterSet")
            .flat_map(|filter| filter.all("objectSet"));
        view.change(|state| updates.flat_map(|update| state.update(update)).collect());
    }
}

/// Keeps the list on the server equal to what is followed here.
async fn maintain(
    session: &Session,
    ticket: &Ticket,
    view: &View,
    list: &Reference,
) -> Result<Infallible, Fault> {
    let mut listed = HashSet::new();
    loop {
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        view.change(|state| {
            let wanted = &state.objects;
            added.extend(wanted.keys().filter(|it| !listed.contains(*it)).cloned());
            removed.extend(listed.extract_if(|it| !wanted.contains_key(it)));
            state.note_newcomers(&listed)
        });
        if !added.is_empty() || !removed.is_empty() {
            let call = method("ModifyListView", list)
                .children(added.iter().map(|new| new.element("add")))
                .children(removed.iter().map(|old| old.element("remove")));
            let reply = session.read_as(ticket, "ModifyListView", &call).await?;
            listed.extend(added);
            for gone in Reference::list(reply.all("returnval")) {
                listed.remove(&gone);
                view.change(|state| state.remove(&gone));
            }
        }
        view.list_changed.notified().await;
        tokio::time::sleep(GATHER).await;
    }
}
