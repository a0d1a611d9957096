//! Switches logs, traces and process metrics on.

use std::sync::atomic::{AtomicU32, Ordering};

use tracing::{Level, Metadata};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;

use crate::logs::{DEBUG_VERBOSITY, LogFormat, Logs, TRACE_VERBOSITY};
use crate::process::Process;
use crate::traces::Traces;

static VERBOSITY: AtomicU32 = AtomicU32::new(0);

/// What [`start`] needs to know.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The program's name, such as `example-manager`. It names the service in traces.
    pub program: String,
    pub format: LogFormat,
    /// klog's `-v`. `None` logs warnings and errors only, which suits a command at a terminal.
    pub verbosity: Option<u32>,
}

/// Flushes traces when dropped.
pub struct Telemetry {
    _traces: Option<Traces>,
}

/// Call once, before any async runtime starts: the trace exporter blocks.
pub fn start(settings: Settings) -> Telemetry {
    set_verbosity(settings.verbosity.unwrap_or(0));
    let (traces, problem) = match Traces::from_environment(&settings.program) {
        Ok(traces) => (traces, None),
        Err(problem) => (None, Some(problem)),
    };

    let program = settings.program.replace('-', "_");
    let ours = move |site: &Metadata<'_>| {
        site.target().starts_with("capstan") || site.target().starts_with(&program)
    };
    let traced = ours.clone();
    let spans = traces.as_ref().map(|traces| {
        tracing_opentelemetry::layer()
            .with_tracer(traces.tracer())
            .with_location(false)
            .with_threads(false)
            .with_filter(filter_fn(move |site| {
                traced(site) && *site.level() <= Level::INFO
            }))
    });
    let quiet = settings.verbosity.is_none();
    let logs = Logs::new(settings.format, std::io::stderr).with_filter(filter_fn(move |site| {
        let verbosity = VERBOSITY.load(Ordering::Relaxed);
        shown(*site.level(), ours(site), (!quiet).then_some(verbosity))
    }));
    let subscriber = tracing_subscriber::registry().with(logs).with(spans);
    if tracing::subscriber::set_global_default(subscriber).is_ok() {
        crate::register_collector(Box::new(Process::new()));
        // The default hook would put several lines of plain text into a JSON log.
        std::panic::set_hook(Box::new(|panic| {
            let at = panic.location().map(ToString::to_string);
            let cause = panic.payload_as_str();
            tracing::error!(at, cause, "A task panicked");
        }));
    }
    if let Some(problem) = problem {
        tracing::warn!("Traces are off: {problem}");
    }
    Telemetry { _traces: traces }
}

/// Changes klog's `-v` in a running process.
pub fn set_verbosity(verbosity: u32) {
    VERBOSITY.store(verbosity, Ordering::Relaxed);
    tracing::callsite::rebuild_interest_cache();
}

fn shown(level: Level, ours: bool, verbosity: Option<u32>) -> bool {
    if !ours {
        // Libraries log every failed request as an error, and request bodies below that.
        return level <= Level::WARN && verbosity >= Some(TRACE_VERBOSITY);
    }
    match level {
        Level::TRACE => verbosity >= Some(TRACE_VERBOSITY),
        Level::DEBUG => verbosity >= Some(DEBUG_VERBOSITY),
        Level::INFO => verbosity.is_some(),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn verbosity_follows_klog() {
        assert!(shown(Level::WARN, true, None));
        assert!(!shown(Level::INFO, true, None));
        assert!(shown(Level::INFO, true, Some(0)));
        assert!(!shown(Level::DEBUG, true, Some(3)));
        assert!(shown(Level::DEBUG, true, Some(4)));
        assert!(!shown(Level::TRACE, true, Some(5)));
        assert!(shown(Level::TRACE, true, Some(6)));
    }

    #[test]
    fn libraries_never_log_payloads() {
        assert!(!shown(Level::ERROR, false, Some(4)));
        assert!(shown(Level::ERROR, false, Some(6)));
        assert!(!shown(Level::DEBUG, false, Some(u32::MAX)));
    }
}
