//! Creating exactly once, although lists lag and VPCs, internet gateways and addresses take no
//! client token.
//!
//! A list that lacks something is believed only once no create of that kind can still be on its way
//! into it. This process knows what it has sent. Of an object that it meets with a finalizer it knows
//! nothing, so everything is in doubt from then until the lag has passed.

use std::collections::BTreeMap;
use std::time::Duration;

use capstan_aws::error_code;
use capstan_reconcile::Fault;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, sleep_until};

use super::Site;

/// How often a list in doubt is read again.
const FURTHER_LOOKS: u32 = 3;
/// Being forgotten only puts an object in doubt once more.
const REMEMBERED: Duration = Duration::from_secs(6 * 3600);
const EVERY_KIND: &str = "";

/// By the object's token.
static OBJECTS: Mutex<BTreeMap<String, Memory>> = Mutex::new(BTreeMap::new());

struct Memory {
    last_met: Instant,
    /// When a create of each kind may last have taken effect.
    creates: BTreeMap<&'static str, Instant>,
    /// When a list of each kind was last believed.
    looks: BTreeMap<&'static str, Instant>,
}

pub(super) fn meet(token: &str, is_first: bool) {
    let (mut objects, now) = (OBJECTS.lock(), Instant::now());
    if let Some(memory) = objects.get_mut(token) {
        memory.last_met = now;
        return;
    }
    objects.retain(|_, memory| memory.last_met.elapsed() < REMEMBERED);
    let creates = (!is_first).then_some((EVERY_KIND, now));
    let memory = Memory {
        last_met: now,
        creates: creates.into_iter().collect(),
        looks: BTreeMap::new(),
    };
    objects.insert(token.into(), memory);
}

fn last_create(token: &str, kind: &str) -> Option<Instant> {
    let objects = OBJECTS.lock();
    let creates = objects.get(token)?.creates.iter();
    let bears = |sent: &str| sent == kind || sent == EVERY_KIND || kind == EVERY_KIND;
    creates
        .filter(|(sent, _)| bears(sent))
        .map(|(_, at)| *at)
        .max()
}

fn note_create(token: &str, kind: &'static str) {
    if let Some(memory) = OBJECTS.lock().get_mut(token) {
        memory.creates.insert(kind, Instant::now());
    }
}

fn last_look(token: &str, kind: &str) -> Option<Instant> {
    OBJECTS.lock().get(token)?.looks.get(kind).copied()
}

fn note_look(token: &str, kind: &'static str) {
    if let Some(memory) = OBJECTS.lock().get_mut(token) {
        memory.looks.insert(kind, Instant::now());
    }
}

fn may_have_acted(fault: &Fault) -> bool {
    match fault {
        Fault::Halted => true,
        Fault::Transient(why) => why.reason == "AWSUnavailable" || error_code(fault).is_none(),
        _ => false,
    }
}

/// Waits within the attempt, since ending it would count as progress and shorten a back-off.
async fn look<T, F: Future<Output = Result<T, Fault>>>(
    certain_at: Option<Instant>,
    describe: impl Fn() -> F,
    is_enough: impl Fn(&T) -> bool,
) -> Result<T, Fault> {
    let mut found = describe().await?;
    if let Some(certain_at) = certain_at {
        // Most lags are short, so the first pauses are too.
        for left in (0..FURTHER_LOOKS).rev() {
            if is_enough(&found) {
                break;
            }
            sleep(certain_at.saturating_duration_since(Instant::now()) / 5_u32.pow(left)).await;
            found = describe().await?;
        }
    }
    Ok(found)
}

impl Site<'_> {
    /// Reads a list. If it is not enough and a create of this `kind` is in doubt, reads it again
    /// until it is enough or can be believed.
    pub async fn look<T, F: Future<Output = Result<T, Fault>>>(
        &self,
        kind: &'static str,
        describe: impl Fn() -> F,
        is_enough: impl Fn(&T) -> bool,
    ) -> Result<T, Fault> {
        // One read is never believed, however late: it may have come from a replica that is behind.
        let token = &self.proof.mark().token;
        let certain_at = self
            .certain_at(kind)
            .filter(|at| Some(*at) > last_look(token, kind));
        let found = look(certain_at, describe, is_enough).await?;
        note_look(token, kind);
        Ok(found)
    }

    /// Sends a create, which puts its kind in doubt unless AWS refuses it.
    pub async fn create<T>(
        &self,
        kind: &'static str,
        call: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let token = &self.proof.mark().token;
        // The run may be cancelled while the request is out.
        let memory = OBJECTS.lock().remove(token);
        let reply = call.await;
        if let Some(memory) = memory {
            OBJECTS.lock().insert(token.clone(), memory);
        }
        if reply.as_ref().err().is_none_or(may_have_acted) {
            note_create(token, kind);
        }
        reply
    }

    /// Waits until everything that was created shows in lists.
    pub(super) async fn outwait_doubt(&self) {
        if let Some(certain_at) = self.certain_at(EVERY_KIND) {
            sleep_until(certain_at).await;
        }
    }

    fn certain_at(&self, kind: &str) -> Option<Instant> {
        last_create(&self.proof.mark().token, kind).map(|at| at + self.settings.lag)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    #[test]
    fn only_an_object_met_at_its_start_is_free_of_doubt() {
        meet("new", true);
        meet("new", false);
        assert_eq!(last_create("new", "VPC"), None);
        note_create("new", "VPC");
        assert!(last_create("new", "VPC").is_some() && last_create("new", EVERY_KIND).is_some());
        assert_eq!(last_create("new", "address"), None);
        meet("old", false);
        assert!(last_create("old", "address").is_some());
    }

    #[tokio::test]
    async fn a_list_in_doubt_is_read_again_until_it_can_be_believed() {
        let looks = async |certain_at, shows_at| {
            let count = AtomicU32::new(0);
            let describe = || async { Ok(count.fetch_add(1, Ordering::Relaxed) + 1) };
            look(certain_at, describe, |seen| *seen >= shows_at).await
        };
        assert_eq!(looks(None, 9).await, Ok(1));
        assert_eq!(
            looks(Some(Instant::now() + Duration::from_secs(5)), 2).await,
            Ok(2)
        );
        let certain_at = Instant::now() + Duration::from_millis(500);
        assert_eq!(looks(Some(certain_at), 9).await, Ok(1 + FURTHER_LOOKS));
        assert!(Instant::now() >= certain_at);
    }
}
