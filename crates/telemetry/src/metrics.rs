//! The process-wide metric registry.

use std::sync::Arc;

use parking_lot::Mutex;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

/// The media type of what [`encode`] returns.
pub const CONTENT_TYPE: &str = prometheus_text::CONTENT_TYPE;

// One small registry per registration, so that no lock is held while a collector runs: it may
// well touch a lazily registered metric.
static REGISTRIES: Mutex<Vec<Arc<Registry>>> = Mutex::new(Vec::new());

/// Publishes a metric. A counter is exposed with one `_total`, whether or not `name` has it.
pub fn register(name: &str, help: &str, metric: impl Metric) {
    let name = match metric.metric_type() {
        MetricType::Counter => name.strip_suffix("_total").unwrap_or(name),
        _ => name,
    };
    let mut registry = Registry::default();
    // The registry adds a full stop of its own.
    registry.register(name, help.trim_end_matches('.'), metric);
    REGISTRIES.lock().push(Arc::new(registry));
}

/// Publishes metrics that are computed at each scrape. Name its counters without `_total`.
pub fn register_collector(collector: Box<dyn Collector>) {
    let mut registry = Registry::default();
    registry.register_collector(collector);
    REGISTRIES.lock().push(Arc::new(registry));
}

/// A histogram of seconds, from 5 ms to 10 min.
pub fn duration_histogram() -> Histogram {
    Histogram::new([
        0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 150.0, 600.0,
    ])
}

/// Every published metric, in Prometheus's text format.
pub fn encode() -> String {
    let registries = REGISTRIES.lock().clone();
    let mut page = String::new();
    for registry in registries {
        let intact = page.len();
        // Half a family would make Prometheus reject the whole page.
        if prometheus_text::encode(&mut page, &registry).is_err() {
            page.truncate(intact);
        }
    }
    page
}

#[cfg(test)]
mod tests {
    use prometheus_client::metrics::counter::Counter;

    use super::*;

    #[test]
    fn a_counter_ends_in_one_total_however_it_is_named() {
        register("bare", "Bare.", Counter::<u64>::default());
        register("suffixed_total", "Suffixed", Counter::<u64>::default());
        let page = encode();
        assert!(page.contains("# HELP bare_total Bare.\n"), "{page}");
        assert!(page.contains("\nbare_total 0\n"), "{page}");
        assert!(page.contains("\nsuffixed_total 0\n"), "{page}");
    }
}
