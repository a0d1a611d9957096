//! Launch templates and Auto Scaling groups.

mod groups;
mod hooks;
mod refreshes;
mod template_data;
mod templates;

pub use groups::{Distribution, Group, GroupSettings, Member, MixedPolicy, TemplateLink};
pub use hooks::Hook;
pub use refreshes::{Refresh, RefreshOptions, RefreshState};
pub use template_data::{Disk, DnsOptions, Market, MetadataOptions, TemplateData};
pub use templates::{Template, TemplateVersion};

use capstan_door::Change;

/// Whether running instances are replaced because of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    KeepsMachines,
    ReplacesMachines,
}

impl Effect {
    pub(crate) fn mark(self, change: Change) -> Change {
        match self {
            Self::KeepsMachines => change,
            Self::ReplacesMachines => change.replacing_machines(),
        }
    }
}

/// Leaves an empty text out of a request.
pub(crate) fn given<'a, T: From<&'a str>>(text: &'a str) -> Option<T> {
    (!text.is_empty()).then(|| text.into())
}

/// Leaves an empty list out of a request.
pub(crate) fn listed<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

/// The spelling of one of the SDK's enums.
pub(crate) fn word(value: Option<&impl AsRef<str>>) -> String {
    crate::text(value.map(AsRef::as_ref))
}
