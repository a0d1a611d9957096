//! The manager's shared credentials file, which changes without any Kubernetes event.

use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use capstan_aws::SharedFiles;
use capstan_reconcile::{Access, Fault, FileReaders};

static READERS: LazyLock<Arc<FileReaders<[Option<SystemTime>; 2]>>> =
    LazyLock::new(|| FileReaders::new(SharedFiles::version));

/// Reads the files, so that a change in them ends the object's back-off.
pub fn read(access: &Access<'_>) -> Result<SharedFiles, Fault> {
    READERS.add(access);
    SharedFiles::read()
}
