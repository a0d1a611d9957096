//! `--feature-gates`.

use std::collections::HashMap;

use super::flag::boolean;

/// A name in `--feature-gates`.
#[derive(Clone, Copy, Debug)]
pub struct FeatureGate {
    name: &'static str,
    default: bool,
    locked: bool,
    unused: Option<&'static str>,
}

impl FeatureGate {
    pub const fn off(name: &'static str) -> Self {
        Self {
            name,
            default: false,
            locked: false,
            unused: None,
        }
    }

    pub const fn on(name: &'static str) -> Self {
        Self {
            default: true,
            ..Self::off(name)
        }
    }

    /// On, and an error to turn off.
    pub const fn locked(name: &'static str) -> Self {
        Self {
            locked: true,
            ..Self::on(name)
        }
    }

    /// Accepts the gate for the sake of existing Deployments. Setting it logs `why` once.
    #[must_use]
    pub const fn unused(mut self, why: &'static str) -> Self {
        self.unused = Some(why);
        self
    }
}

const BY_NAME: &str = "gates are set by name only";
const ONE_LOGGER: &str = "log lines always carry their context, and have no other options";
const COMMON: &[FeatureGate] = &[
    FeatureGate::on("PriorityQueue").unused("changes always go ahead of resyncs"),
    FeatureGate::on("ReconcilerRateLimiting").unused("retries always back off"),
    FeatureGate::off("AllAlpha").unused(BY_NAME),
    FeatureGate::off("AllBeta").unused(BY_NAME),
    FeatureGate::on("ContextualLogging").unused(ONE_LOGGER),
    FeatureGate::off("LoggingAlphaOptions").unused(ONE_LOGGER),
    FeatureGate::on("LoggingBetaOptions").unused(ONE_LOGGER),
];

pub(super) fn with_common(own: &[FeatureGate]) -> Vec<FeatureGate> {
    let is_new = |gate: &&FeatureGate| own.iter().all(|own| own.name != gate.name);
    let common = COMMON.iter().filter(is_new);
    own.iter().chain(common).copied().collect()
}

pub(super) fn help(known: &[FeatureGate]) -> String {
    let used = known.iter().filter(|gate| gate.unused.is_none());
    let defaults: Vec<_> = used.map(|g| format!("{}={}", g.name, g.default)).collect();
    format!("Name=true or Name=false. [default: {}]", defaults.join(","))
}

#[derive(Clone, Debug)]
pub(super) struct Gates {
    known: Vec<FeatureGate>,
    given: HashMap<&'static str, bool>,
}

impl Gates {
    pub fn parse(known: Vec<FeatureGate>, text: &str) -> Result<Self, String> {
        let mut given = HashMap::new();
        for pair in text.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            let name = name.trim();
            let mut gates = known.iter();
            let Some(gate) = gates.find(|gate| gate.name.eq_ignore_ascii_case(name)) else {
                let names: Vec<_> = known.iter().map(|gate| gate.name).collect();
                return Err(format!(
                    "--feature-gates: unknown gate {name:?}; choose from {}",
                    names.join(", ")
                ));
            };
            let name = gate.name;
            match boolean(value.trim()) {
                Some(false) if gate.locked => {
                    return Err(format!("--feature-gates: {name} is always on; remove it"));
                }
                Some(value) => given.insert(name, value),
                None => {
                    return Err(format!(
                        "--feature-gates: cannot read {pair:?}; write {name}=true or {name}=false"
                    ));
                }
            };
        }
        Ok(Self { known, given })
    }

    pub fn is_on(&self, gate: FeatureGate) -> bool {
        self.given.get(gate.name).copied().unwrap_or(gate.default)
    }

    /// Turns on every gate that has a meaning, except those that the user set if `keep_given`.
    pub fn open(&mut self, keep_given: bool) {
        for gate in self.known.iter().filter(|gate| gate.unused.is_none()) {
            let value = self.given.entry(gate.name).or_insert(true);
            *value |= !keep_given;
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let given = self
            .known
            .iter()
            .filter(|g| self.given.contains_key(g.name));
        given.filter_map(|gate| {
            let (name, why) = (gate.name, gate.unused?);
            Some(format!("Feature gate {name} has no effect: {why}"))
        })
    }
}
