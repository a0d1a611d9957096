//! The manager's shared credentials file, which changes without any Kubernetes event.

use std::collections::HashMap;
use std::sync::{LazyLock, Once};
use std::time::{Duration, Instant, SystemTime};

use capstan_aws::SharedFiles;
use capstan_reconcile::{Access, Fault, Waker};
use parking_lot::Mutex;

const POLL: Duration = Duration::from_secs(2);
/// Longer than any back-off, so only objects that are gone are forgotten.
const REMEMBERED_FOR: Duration = Duration::from_hours(24);

/// Each object that read the files, with the version that it saw and when.
type Readers = HashMap<Waker, ([Option<SystemTime>; 2], Instant)>;
static READERS: LazyLock<Mutex<Readers>> = LazyLock::new(Mutex::default);

/// Reads the files, so that a change in them ends the object's back-off.
pub fn read(access: &Access<'_>) -> Result<SharedFiles, Fault> {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| drop(tokio::spawn(watch())));
    let version = SharedFiles::version();
    access.depends_on(&version);
    READERS
        .lock()
        .insert(access.waker(), (version, Instant::now()));
    SharedFiles::read()
}

async fn watch() {
    loop {
        tokio::time::sleep(POLL).await;
        let version = SharedFiles::version();
        READERS.lock().retain(|waker, (seen, when)| {
            if *seen != version {
                waker.wake();
            }
            *seen == version && when.elapsed() < REMEMBERED_FOR
        });
    }
}
