//! Keeps stored objects in step with their CRD's versions, so that an old version can be retired.
//!
//! When a CRD changes, every object is written again at the storage version, `storedVersions` is
//! cut down to that version, and field ownership recorded at unserved versions is dropped.

mod crd;
mod migrator;
mod phases;

pub use migrator::Migrator;
pub use phases::Phases;
