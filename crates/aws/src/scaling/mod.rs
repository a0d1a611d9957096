//! Launch templates and Auto Scaling groups.

mod groups;
mod hooks;
mod refreshes;
mod template_data;
mod templates;

pub use groups::{Distribution, Group, GroupSettings, Member, MixedPolicy, TemplateLink};
pub use hooks::Hook;
pub use refreshes::{Refresh, RefreshOptions, RefreshState};
pub use template_data::{Disk, TemplateData};
pub use templates::{Template, TemplateVersion};

pub use crate::compute::{Market, MetadataOptions, NameOptions as DnsOptions};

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
