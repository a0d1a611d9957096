//! A pool's Secret that the Go provider wrote. Where that provider has a bug our data differs from
//! its data, and to correct it unasked would replace the nodes of a managed node group. So the
//! Secret stays until something that it is made from changes.

use capstan_api::ObjectMeta;

use super::Bootstrap;
use crate::{meta, names};

/// On a Secret: a digest of the data that we last wrote, which outlives a hand-back.
pub const WRITTEN: &str = "capstan.dev/data-digest";
/// On a config: digests of the data that it was found with, and of what it then asked for.
const INHERITED: &str = "capstan.dev/inherited-data";

pub fn digest(data: &str) -> String {
    names::hash(data, 32)
}

pub struct Inherited {
    stored: String,
    asked: String,
}

impl Inherited {
    /// `None` if we wrote what is `stored`. `asked` changes when the spec or its inputs do.
    pub fn of(secret: &ObjectMeta, stored: &str, asked: &str) -> Option<Self> {
        let (stored, asked) = (digest(stored), digest(asked));
        (meta::annotation(secret, WRITTEN) != Some(&stored)).then_some(Self { stored, asked })
    }

    pub fn still_holds(&self, config: &impl Bootstrap) -> bool {
        let noted = meta::annotation(config.meta(), INHERITED).and_then(|it| it.split_once(' '));
        match noted.filter(|(stored, _)| *stored == self.stored) {
            Some((_, asked)) => asked == self.asked,
            // The spec may have been edited while no provider ran. A move drops the status.
            None => [0, config.meta().generation.unwrap_or_default()].contains(&config.observed()),
        }
    }
}

pub fn note(config: &mut ObjectMeta, inherited: Option<Inherited>) {
    match inherited {
        Some(it) => meta::annotate(config, INHERITED, format!("{} {}", it.stored, it.asked)),
        None => meta::remove_annotation(config, INHERITED),
    }
}
