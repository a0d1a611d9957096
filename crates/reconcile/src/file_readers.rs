//! Wakes the objects that read a file, which changes without any Kubernetes event.

use std::collections::HashMap;
use std::sync::{Arc, Once, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;

use crate::{Access, Waker};

const POLL: Duration = Duration::from_secs(2);
/// Longer than any back-off, so a reader that has been silent this long is gone or in no hurry.
const READER_KEPT: Duration = Duration::from_hours(24);

/// The objects that depend on some files, whose version is a `V`.
pub struct FileReaders<V> {
    version: Box<dyn Fn() -> V + Send + Sync>,
    /// Who read which version, and when.
    readers: Mutex<HashMap<Waker, (V, Instant)>>,
    polling: Once,
}

impl<V: PartialEq + Serialize + Send + 'static> FileReaders<V> {
    /// `version` is stored in fingerprints, so it must not derive from a secret's content.
    pub fn new(version: impl Fn() -> V + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self {
            version: Box::new(version),
            readers: Mutex::default(),
            polling: Once::new(),
        })
    }

    /// Call it before reading the files. A change in them then wakes the object, and ends its
    /// back-off.
    pub fn add(self: &Arc<Self>, access: &Access<'_>) {
        self.polling
            .call_once(|| drop(tokio::spawn(poll(Arc::downgrade(self)))));
        let version = (self.version)();
        access.depends_on(&version);
        let reading = (version, Instant::now());
        self.readers.lock().insert(access.waker(), reading);
    }
}

async fn poll<V: PartialEq>(files: Weak<FileReaders<V>>) {
    loop {
        tokio::time::sleep(POLL).await;
        let Some(files) = files.upgrade() else { return };
        let current = (files.version)();
        files.readers.lock().retain(|reader, (seen, at)| {
            if *seen != current {
                reader.wake();
            }
            *seen == current && at.elapsed() < READER_KEPT
        });
    }
}
