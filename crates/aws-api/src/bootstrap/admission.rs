//! What a bootstrap configuration must keep to. The controllers check it too, since nodeadm's kinds
//! have no hooks.

use capstan_api::Admission;
use capstan_api::admission::Refusal;

use super::{EksConfig, EksConfigSpec, EksConfigTemplate, File, NodeadmConfigSpec, User};
use crate::Gates;
use crate::admission::rules::Rules;

/// Both ways of joining write the kubelet's flags into a file of systemd's, on one line.
const ONE_LINE: &str = "must be one line of text";

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    // There are no defaults, but hooks that the Go provider registered fail closed.
    admission
        .defaults::<EksConfig>(|_, _| {})
        .defaults::<EksConfigTemplate>(|_, _| {})
        .validates(
            |it: &EksConfig| it.spec.refusals("spec").into(),
            |_, _, _| Vec::new(),
        )
        .validates(
            |it: &EksConfigTemplate| it.spec.template.spec.refusals("spec.template.spec").into(),
            |_, _, _| Vec::new(),
        )
}

impl EksConfigSpec {
    /// `at` is the path of the spec.
    pub fn refusals(&self, at: &str) -> Vec<Refusal> {
        let mut rules = Rules::default();
        for (name, value) in &self.kubelet_extra_args {
            let field = format!("{at}.kubeletExtraArgs[{name:?}]");
            rules.require(is_line(name) && is_line(value), &field, ONE_LINE);
        }
        check_sources(&mut rules, at, &self.files, &self.users);
        rules.refusals()
    }
}

impl NodeadmConfigSpec {
    /// `at` is the path of the spec.
    pub fn refusals(&self, at: &str) -> Vec<Refusal> {
        let mut rules = Rules::default();
        for (index, flag) in self.kubelet.iter().flat_map(|it| &it.flags).enumerate() {
            let field = format!("{at}.kubelet.flags[{index}]");
            rules.require(is_line(flag), &field, ONE_LINE);
        }
        check_sources(&mut rules, at, &self.files, &self.users);
        rules.refusals()
    }
}

fn is_line(text: &str) -> bool {
    !text.trim().contains(char::is_control)
}

fn check_sources(rules: &mut Rules, at: &str, files: &[File], users: &[User]) {
    for (index, file) in files.iter().enumerate() {
        rules.require(
            file.content.is_empty() || file.content_from.is_none(),
            &format!("{at}.files[{index}].content"),
            "excludes contentFrom",
        );
    }
    for (index, user) in users.iter().enumerate() {
        rules.require(
            user.passwd.is_empty() || user.passwd_from.is_none(),
            &format!("{at}.users[{index}].passwd"),
            "excludes passwdFrom",
        );
    }
}
