//! The command line, spelt as Go's pflag spells it.

pub(crate) mod common;
mod config;
mod flag;
mod gates;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ffi::OsString;

use clap::error::ErrorKind;

pub use config::Config;
pub use flag::Flag;
pub use gates::FeatureGate;
use gates::Gates;

use crate::Manager;
use crate::commands::Command;

pub(crate) struct Invocation {
    /// `None` runs the manager.
    pub command: Option<Command>,
    pub config: Config,
}

pub(crate) fn parse(
    manager: &Manager,
    args: impl IntoIterator<Item = impl Into<OsString>>,
) -> Result<Invocation, clap::Error> {
    let sections = sections(manager);
    let mut parser = clap::Command::new(manager.program())
        .version(env!("CARGO_PKG_VERSION"))
        .about(format!(
            "Cluster API's {} infrastructure provider. With no command, runs the manager.",
            manager.name
        ))
        .args_override_self(true)
        .disable_help_subcommand(true)
        .subcommands(Command::parsers(manager));
    for (heading, flags) in &sections {
        parser = parser.args(flags.iter().map(|flag| flag.arg().help_heading(*heading)));
    }
    let known_gates = gates::with_common(&manager.feature_gates);
    let parser = &mut parser.mut_arg(common::FEATURE_GATES.name, |arg| {
        arg.help(gates::help(&known_gates))
    });
    let args = args.into_iter().map(|arg| with_dashes(arg.into()));
    let matches = parser.try_get_matches_from_mut(args)?;

    let flags: Vec<_> = sections.into_iter().flat_map(|(_, flags)| flags).collect();
    let mut given = HashMap::new();
    for flag in &flags {
        if let Some(values) = matches.get_many::<String>(flag.name) {
            given.insert(flag.name, values.cloned().collect::<Vec<_>>().join(","));
        }
    }
    let requested = given.get(common::FEATURE_GATES.name);
    let gates = Gates::parse(known_gates, requested.map_or("", String::as_str))
        .map_err(|problem| parser.error(ErrorKind::InvalidValue, problem))?;
    let command = Command::chosen(parser, &matches);
    // A command runs at somebody's desk, where no pod says which namespace is the manager's.
    let home = command.is_some().then(|| manager.home());
    Ok(Invocation {
        config: Config::new(flags, given, gates, home),
        command,
    })
}

/// Every flag under its heading. A provider's flag replaces a common one of the same name.
fn sections(manager: &Manager) -> Vec<(&'static str, Vec<Flag>)> {
    let mut own = manager.flags.clone();
    own.extend(manager.concurrency.iter().map(|(_, flag)| *flag));
    own.dedup_by_key(|flag| flag.name);
    let adjust = |flag: &Flag| {
        let mut defaults = manager.flag_defaults.iter();
        match defaults.find(|(name, _)| *name == flag.name) {
            Some((_, value)) => flag.with_default(value),
            None if flag.name == common::LEASE_NAME.name => {
                flag.with_default(manager.lease.clone().leak())
            }
            None if flag.name == common::SKIP_MIGRATION.name && !manager.migrates_crds => {
                flag.unused("this provider's CRDs are not migrated")
            }
            None => *flag,
        }
    };
    let is_kept = |flag: &&Flag| own.iter().all(|own| own.name != flag.name);
    let mut sections: Vec<(_, Vec<_>)> = common::SECTIONS
        .iter()
        .map(|(heading, flags)| (*heading, flags.iter().filter(is_kept).map(adjust).collect()))
        .collect();
    sections.push(("This provider", own));
    sections
}

/// Kubernetes components read `--log_dir` as `--log-dir`.
fn with_dashes(arg: OsString) -> OsString {
    match arg.to_str().filter(|text| text.starts_with("--")) {
        Some(text) => {
            let (name, value) = text.split_at(text.find('=').unwrap_or(text.len()));
            format!("{}{value}", name.replace('_', "-")).into()
        }
        None => arg,
    }
}
