//! The values of flags and feature gates.

use std::collections::HashMap;
use std::time::Duration;

use capstan_reconcile::Options;
use capstan_telemetry::LogFormat;

use super::flag::{self, Flag};
use super::gates::{FeatureGate, Gates};
use crate::Manager;
use crate::exit::Error;
use crate::flags::common;

const SERVICE_ACCOUNT_NAMESPACE: &str = "/var/run/secrets/kubernetes.io/serviceaccount/namespace";
/// Stands for `--sync-period=0`.
const A_CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

/// What the command line said. Each value has been checked against its flag.
#[derive(Clone, Debug)]
pub struct Config {
    values: HashMap<&'static str, String>,
    given: Vec<Flag>,
    gates: Gates,
    own_namespace: Option<String>,
}

impl Config {
    pub(super) fn new(
        flags: Vec<Flag>,
        mut values: HashMap<&'static str, String>,
        gates: Gates,
        home: Option<String>,
    ) -> Self {
        let given = flags.iter().filter(|flag| values.contains_key(flag.name));
        let given = given.copied().collect();
        for flag in &flags {
            values
                .entry(flag.name)
                .or_insert_with(|| flag.default_text());
        }
        let own_namespace = values
            .get(common::MANAGER_NAMESPACE.name)
            .and_then(|name| filled(name))
            .or_else(|| variable("POD_NAMESPACE"))
            .or_else(|| filled(&std::fs::read_to_string(SERVICE_ACCOUNT_NAMESPACE).ok()?))
            .or(home);
        Self {
            values,
            given,
            gates,
            own_namespace,
        }
    }

    pub fn text(&self, flag: Flag) -> &str {
        self.values.get(flag.name).map_or("", String::as_str)
    }

    pub fn boolean(&self, flag: Flag) -> bool {
        flag::boolean(self.text(flag)).unwrap_or_default()
    }

    pub fn number(&self, flag: Flag) -> u32 {
        self.text(flag).parse().unwrap_or_default()
    }

    pub fn duration(&self, flag: Flag) -> Duration {
        capstan_api::duration::parse(self.text(flag)).unwrap_or_default()
    }

    pub fn list(&self, flag: Flag) -> Vec<String> {
        self.text(flag).split(',').filter_map(filled).collect()
    }

    pub fn enabled(&self, gate: FeatureGate) -> bool {
        self.gates.is_on(gate)
    }

    /// The namespace that the manager runs in.
    pub fn own_namespace(&self) -> Option<&str> {
        self.own_namespace.as_deref()
    }

    /// `--clustercache-client-qps`: requests a second to one workload cluster.
    pub fn workload_qps(&self) -> f64 {
        self.rate(common::WORKLOAD_QPS)
    }

    /// `--clustercache-client-burst`.
    pub fn workload_burst(&self) -> u32 {
        self.number(common::WORKLOAD_BURST)
    }

    pub(crate) fn rate(&self, flag: Flag) -> f64 {
        self.text(flag).parse().unwrap_or_default()
    }

    pub(crate) fn optional(&self, flag: Flag) -> Option<&str> {
        Some(self.text(flag)).filter(|text| !text.is_empty())
    }

    /// The host and port to listen on, if any. An empty host means every address.
    pub(crate) fn address(&self, flag: Flag) -> Option<(&str, u16)> {
        flag::host_and_port(self.text(flag))
    }

    pub(crate) fn is_given(&self, flag: Flag) -> bool {
        self.given.iter().any(|given| given.name == flag.name)
    }

    /// For what must cover every controller that could be running.
    pub(crate) fn with_every_gate_on(&self) -> Self {
        let mut config = self.clone();
        config.gates.open(false);
        config
    }

    pub(crate) fn with_unset_gates_on(&self) -> Self {
        let mut config = self.clone();
        config.gates.open(true);
        config
    }

    pub(crate) fn log_format(&self) -> LogFormat {
        match self.text(common::LOG_FORMAT) {
            "json" => LogFormat::Json,
            _ => LogFormat::Text,
        }
    }

    pub(crate) fn verbosity(&self) -> Option<u32> {
        self.is_given(common::VERBOSITY)
            .then(|| self.number(common::VERBOSITY))
    }

    pub(crate) fn lease_namespace(&self) -> Option<&str> {
        self.optional(common::LEASE_NAMESPACE)
            .or(self.optional(common::LEASE_NAMESPACE_ALIAS))
            .or(self.own_namespace())
    }

    pub(crate) fn replica_name(&self) -> String {
        filled(self.text(common::POD_NAME))
            .or_else(|| variable("POD_NAME"))
            .or_else(|| filled(&std::fs::read_to_string("/proc/sys/kernel/hostname").ok()?))
            .or_else(|| variable("HOSTNAME"))
            .unwrap_or_else(|| "manager".into())
    }

    /// One line for each flag and gate that was given and has no meaning here.
    pub(crate) fn notes(&self) -> Vec<String> {
        let flags = self.given.iter().filter_map(|flag| {
            let (name, why) = (flag.name, flag.unused?);
            Some(format!("--{name} has no effect: {why}"))
        });
        flags.chain(self.gates.notes()).collect()
    }

    pub(crate) fn runtime_options(&self, manager: &Manager) -> Result<Options, Error> {
        self.check_scope()?;
        let mut options = Options::new(manager.prefix);
        options.namespace = self.optional(common::NAMESPACE).map(Into::into);
        options.watch_filter = self.optional(common::WATCH_FILTER).map(Into::into);
        options.own_namespace.clone_from(&self.own_namespace);
        options.sync_period = match self.duration(common::SYNC_PERIOD) {
            Duration::ZERO => A_CENTURY,
            period => period,
        };
        for (controller, flag) in &manager.concurrency {
            let workers = self.number(*flag).max(1) as usize;
            options.concurrency.insert((*controller).into(), workers);
        }
        Ok(options)
    }

    /// A name that no namespace or label can have would select nothing, in silence.
    pub(crate) fn check_scope(&self) -> Result<(), Error> {
        let fits = |text: &str, allowed: fn(char) -> bool| {
            let is_edge = |c: char| c.is_ascii_alphanumeric();
            text.is_empty()
                || (text.len() <= 63
                    && text.chars().all(allowed)
                    && text.starts_with(is_edge)
                    && text.ends_with(is_edge))
        };
        let (namespace, filter) = (
            self.text(common::NAMESPACE),
            self.text(common::WATCH_FILTER),
        );
        if !fits(namespace, |c| matches!(c, 'a'..='z' | '0'..='9' | '-')) {
            return Err(Error::Invalid(format!(
                "--namespace: {namespace:?} cannot name a namespace; give one name, of lower-case \
                 letters, digits and '-'"
            )));
        }
        if !fits(filter, |c| c.is_ascii_alphanumeric() || "-_.".contains(c)) {
            return Err(Error::Invalid(format!(
                "--watch-filter: {filter:?} cannot be a label's value; give only the value of \
                 cluster.x-k8s.io/watch-filter"
            )));
        }
        Ok(())
    }
}

fn variable(name: &str) -> Option<String> {
    filled(&std::env::var(name).ok()?)
}

fn filled(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
