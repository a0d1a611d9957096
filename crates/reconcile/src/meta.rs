//! Small questions about an object's metadata.

use capstan_cache::{Key, ObjectMeta};
use capstan_contract::names::{CLUSTER_NAME_LABEL, DELETE_FOR_MOVE_ANNOTATION, PAUSED_ANNOTATION};

use crate::annotations::{ORPHAN, PROTECT};

pub(crate) trait Meta {
    fn metadata(&self) -> &ObjectMeta;

    fn annotation(&self, name: &str) -> Option<&str> {
        Some(self.metadata().annotations.as_ref()?.get(name)?)
    }

    fn label(&self, name: &str) -> Option<&str> {
        Some(self.metadata().labels.as_ref()?.get(name)?)
    }

    fn key(&self) -> Key {
        Key::of(self.metadata())
    }

    fn finalizers(&self) -> &[String] {
        self.metadata().finalizers.as_deref().unwrap_or_default()
    }

    fn has_finalizer(&self, finalizer: &str) -> bool {
        self.finalizers().iter().any(|each| each == finalizer)
    }

    fn is_deleting(&self) -> bool {
        self.metadata().deletion_timestamp.is_some()
    }

    fn is_moving(&self) -> bool {
        self.annotation(DELETE_FOR_MOVE_ANNOTATION).is_some()
    }

    fn has_pause_annotation(&self) -> bool {
        self.annotation(PAUSED_ANNOTATION).is_some()
    }

    /// `None` without the annotation. A doubtful value protects, since that loses nothing.
    fn protection(&self) -> Option<bool> {
        let value = self.annotation(PROTECT)?.trim();
        Some(!value.eq_ignore_ascii_case("false"))
    }

    fn is_orphaned(&self) -> bool {
        let value = self.annotation(ORPHAN);
        value.is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
    }

    fn cluster_label(&self) -> Option<&str> {
        self.label(CLUSTER_NAME_LABEL)
    }
}

impl Meta for ObjectMeta {
    fn metadata(&self) -> &ObjectMeta {
        self
    }
}
