//! The healthy run, as a list of places at which a fault can strike.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::Mutex;

use super::run::{PHASES, Run};
use super::trials::Victim;
use super::{Effect, Fixtures, Phase};
use crate::plane::{condition, text};
use crate::proxy::{Action, Request, Rule, RuleHandle};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Api,
    Cloud,
}

impl Side {
    /// The name of a write or a mutation, with `*` for the tenant's name.
    pub fn call<F: Fixtures>(self, request: &Request, tenant: &str) -> Option<String> {
        let call = match self {
            Self::Cloud => F::mutation(request)?.call,
            Self::Api if F::CLOUD_IS_API && F::mutation(request).is_some() => return None,
            Self::Api if request.is_write() && !request.names("events") => {
                let (_, object) = request.path.split_once(&format!("/namespaces/{tenant}/"))?;
                format!("{} {object}{}", request.method, gist(request))
            }
            Self::Api => return None,
        };
        Some(call.replace(tenant, "*"))
    }
}

/// Tells apart the writes to one object.
fn gist(request: &Request) -> String {
    let body = request.json();
    let ready = text(condition(&body, "Ready"), "/reason");
    let has = |pointer| body.pointer(pointer).is_some();
    match request.method.as_str() {
        "PATCH" if !ready.is_empty() => format!(" ({ready})"),
        "PATCH" if has("/metadata/finalizers") => " (finalizers)".into(),
        "PATCH" if has("/spec") => " (spec)".into(),
        _ => String::new(),
    }
}

/// One write or mutation: the `nth` of its name within its phase.
#[derive(Clone, Debug)]
pub(super) struct Point {
    pub phase: Phase,
    pub side: Side,
    pub call: String,
    pub nth: usize,
    pub effect: Option<Effect>,
}

impl Point {
    pub fn creates(&self) -> bool {
        let makes = matches!(
            self.effect,
            Some(Effect::Create { .. } | Effect::Apply { .. })
        );
        makes && self.phase == Phase::Create && self.nth == 1
    }

    /// Sets a fault on this point. Its phase must be about to begin.
    pub fn arm<F: Fixtures>(&self, run: &Run<'_, F>, action: Action) -> RuleHandle {
        run.proxy(self.side)
            .add(self.rule(run).nth(self.nth), action)
    }

    /// Selects every call of this name.
    pub fn rule<F: Fixtures>(&self, run: &Run<'_, F>) -> Rule {
        let (side, call, tenant) = (self.side, self.call.clone(), run.tenant.name.clone());
        Rule::when(move |request| side.call::<F>(request, &tenant).as_ref() == Some(&call))
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} #{} in {:?}", self.call, self.nth, self.phase)
    }
}

#[derive(Default)]
pub(super) struct Trace {
    /// In the order in which they were sent.
    pub points: Vec<Point>,
    /// The plurals whose watches carried an event in each phase.
    pub events: BTreeSet<(Phase, String)>,
    /// What can be deleted out of turn.
    pub victims: Vec<Victim>,
}

/// The plural that a watch of the tenant's namespace follows.
pub(super) fn watched<'a>(request: &'a Request, tenant: &str) -> Option<&'a str> {
    request
        .path
        .rsplit('/')
        .next()
        .filter(|_| request.names(tenant))
}

pub(super) async fn record<F: Fixtures>(run: &Run<'_, F>) -> Result<Trace> {
    let mut trace = Trace {
        victims: Victim::all(&run.manifests),
        ..Trace::default()
    };
    let plurals = Arc::new(Mutex::new(BTreeSet::new()));
    let (seen, tenant) = (plurals.clone(), run.tenant.name.clone());
    let note = Rule::when(move |request| {
        seen.lock()
            .extend(watched(request, &tenant).map(str::to_owned));
        false
    });
    run.api.add(note, Action::DelayEvents(Duration::ZERO));
    for phase in PHASES {
        let began = Instant::now();
        run.play(phase).await?;
        let mut points: Vec<Point> = Vec::new();
        for (side, call, exchange) in run.calls_since(began) {
            // A write that lost a race is made again, and most runs have no such race.
            if side == Side::Api && exchange.status == Some(http::StatusCode::CONFLICT) {
                continue;
            }
            let mutation = F::mutation(&exchange.request).filter(|_| side == Side::Cloud);
            points.push(Point {
                phase,
                side,
                nth: points.iter().filter(|earlier| earlier.call == call).count() + 1,
                call,
                effect: mutation.map(|mutation| mutation.effect),
            });
        }
        ensure!(
            points.iter().any(|point| point.side == Side::Cloud),
            "{phase:?} made no mutation"
        );
        trace.points.extend(points);
        let plurals = std::mem::take(&mut *plurals.lock());
        trace
            .events
            .extend(plurals.into_iter().map(|plural| (phase, plural)));
    }
    ensure!(
        trace.points.iter().any(Point::creates),
        "no mutation was recognised as a create"
    );
    Ok(trace)
}
