//! One revision of an object in a store. Most rest packed, and are decoded for each read.

use std::{
    collections::VecDeque,
    sync::{Arc, OnceLock, Weak},
};

use capstan_gate::wire;
use parking_lot::Mutex;
use serde_json::value::RawValue;

use crate::{
    Watched,
    object::decode,
    packed::{Packed, Packer},
};

/// How many of a kind's latest changes stay decoded. Tests have fewer, to meet both forms.
const DECODED: usize = if cfg!(test) { 2 } else { 64 };

/// It has one form at least.
pub struct Kept<T> {
    decoded: Mutex<Option<Arc<T>>>,
    /// Unset in the reply to a write, until the watch brings the same revision.
    packed: OnceLock<Packed>,
}

impl<T: Watched> Kept<T> {
    pub fn new(object: Arc<T>) -> Arc<Self> {
        Arc::new(Self {
            decoded: Mutex::new(Some(object)),
            packed: OnceLock::new(),
        })
    }

    pub fn decode(version: &str, json: &[u8]) -> Result<Arc<Self>, String> {
        Ok(Self::new(Arc::new(decode(version, json)?)))
    }

    /// Fails only if the decoder refuses what it took before.
    pub fn read(&self) -> Result<Arc<T>, String> {
        if let Some(object) = &*self.decoded.lock() {
            return Ok(Arc::clone(object));
        }
        let (version, json) = self.packed.get().ok_or("it was not kept")?.unpack()?;
        decode(version, &json).map(Arc::new)
    }

    /// As [`Self::read`], and leaves it decoded.
    pub fn open(&self) -> Result<Arc<T>, String> {
        let object = self.read()?;
        *self.decoded.lock() = Some(Arc::clone(&object));
        Ok(object)
    }
}

/// Packs what one watch brings.
pub struct Keeper<T> {
    packer: Packer,
    latest: VecDeque<Weak<Kept<T>>>,
}

impl<T: Watched> Keeper<T> {
    pub fn new() -> Self {
        Self {
            packer: Packer::default(),
            latest: VecDeque::new(),
        }
    }

    /// `held` is the store's copy of this same revision, if it has one.
    pub fn keep(
        &mut self,
        held: Option<Arc<Kept<T>>>,
        version: &str,
        raw: &RawValue,
    ) -> Result<Arc<Kept<T>>, String> {
        if let Some(packed) = held.as_ref().filter(|it| it.packed.get().is_some()) {
            return Ok(Arc::clone(packed));
        }
        let text = raw.get().as_bytes();
        // The decoder refuses what cannot be trimmed, and says why.
        let json = wire::object_text(text).unwrap_or_else(|_| text.into());
        let kept = held.map_or_else(|| Kept::decode(version, &json), Ok)?;
        kept.packed.get_or_init(|| self.packer.pack(version, &json));
        // Revisions that were replaced take no place, so a small store stays decoded whole.
        self.latest.retain(|it| it.strong_count() > 0);
        self.latest.push_back(Arc::downgrade(&kept));
        if self.latest.len() > DECODED
            && let Some(oldest) = self.latest.pop_front().and_then(|it| it.upgrade())
        {
            *oldest.decoded.lock() = None;
        }
        Ok(kept)
    }
}
